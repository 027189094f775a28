"""Mentions, the positional bag of features, and reading by the lexicon."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from compare_ppl.files import read_table
from compare_ppl.language.mentions import find_mentions, fold
from compare_ppl.readers.comparisons import passages as passages_module
from compare_ppl.readers.comparisons.direction import absorbed_habit
from compare_ppl.readers.comparisons.features import (
    FeatureSet,
    feature_name,
    positional_ngrams,
    positional_words,
)
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.table import find_roles, read_comparisons


def read(sentences, first="Aro", second="Bex", own_words=None):
    found = [find_mentions(fold(text), fold(first), fold(second)) for text in sentences]
    spans = np.array([[*min(pair), *max(pair)] for pair in found])
    return Passages.read(sentences, spans, own_words)


@pytest.mark.parametrize(
    ("marked", "first", "second"),
    [
        ("[JavaScript] is looser than <Java>", "javascript", "java"),
        ("<JavaScript> is looser than [Java]", "java", "javascript"),
        ("[C++] beats <C>, and C# too", "C++", "C"),
        ("the <EOS 5D Mark II> outshoots the [EOS 5D].", "EOS 5D", "EOS 5D Mark II"),
        ("[.NET] or <Node.js>?", ".net", "node.js"),
        ("two [Aros] cost less than <Bex>'s one", "Aro", "Bex"),
        ("my [eos  5d] beats a <CR V>", "EOS 5D", "CR-V"),
        ("İİİ [ÉCLAIR] over <Straße>", "éclair", "straße"),
        ("Bex, Aro: I find [Aro] nicer than <Bex>", "Aro", "Bex"),
    ],
)
def test_mentions_are_found_whole(marked, first, second):
    text = marked.translate(dict.fromkeys(map(ord, "[]<>")))
    found = find_mentions(fold(text), fold(first), fold(second))
    marks = [(found.first[0], "["), (found.first[1], "]")]
    marks += [(found.second[0], "<"), (found.second[1], ">")]
    for position, mark in sorted(marks, reverse=True):
        text = text[:position] + mark + text[position:]
    assert text == marked


def test_a_name_inside_another_word_is_missing():
    assert find_mentions("javascript beats perl", "java", "perl") == "first"
    assert find_mentions("only the 5d mark ii", "5d mark ii", "5d") == "second"


def test_the_papers_bag_of_features():
    passages = read(["The 50D is sharper than my 40D, images and all images"], "50D", "40D")
    codes = positional_words(passages).code
    assert Counter(feature_name(code, passages.vocabulary.words) for code in codes) == {
        "the #1 #2": 1,
        "#1 be #2": 1,
        "#1 sharper #2": 1,
        "#1 than #2": 1,
        "#1 my #2": 1,
        "#1 #2 image": 2,
        "#1 #2 and": 1,
        "#1 #2 all": 1,
    }


def test_rare_features_are_dropped():
    assert FeatureSet.frequent(np.array([7, 3, 7, 9, 3, 7])).codes.tolist() == [7, 3]


@pytest.mark.parametrize(
    ("sentence", "favours_first"),
    [
        ("Aro is quieter than Bex", True),
        ("Aro is louder than Bex", False),
        ("Aro isn't quieter than Bex", False),
        ("Aro isnt as reliable as Bex", False),
        ("Aro is no harder to use than Bex", True),
        ("Aro is not only faster than Bex", True),
        ("Aro is less reliable than Bex", False),
        ("Aro is less expensive than Bex", True),
        ("Aro makes more noise than Bex", False),
        ("Aro has a higher price than Bex", False),
        ("Aro has higher quality than Bex", True),
        ("Aro costs $50 more than Bex", False),
        ("Aro lasts longer than Bex", True),
        ("Aro takes longer than Bex", False),
        ("Aro's battery dies faster than Bex's", False),
        ("Compared to Aro, Bex is sturdier", False),
        ("Aro is fine, but Bex is better", False),
        ("Aro is inferior to Bex", False),
        ("Aro outperforms Bex", True),
        ("I prefer Aro over Bex", True),
        ("Aro doesn't come close to Bex", False),
        ("Aro beats the clumsy Bex", True),
        ("Aro is beaten by Bex", False),
        ("Aro doesn't compare to Bex", False),
        ("Aro is a step down from Bex", False),
        ("Aro has nothing on Bex", False),
        ("Aro puts Bex to shame", True),
        ("Aro is a notch below Bex", False),
        ("Aro is the better Bex", True),
        ("Aro is like Bex but worse", False),
        ("Aro is harder to clean than Bex", False),
        ("Aro isn't as easy to clean as Bex", False),
        ("Aro's no Bex", False),
        ("Tea comes quicker from Aro than from Bex", True),
        ("I don't think Aro is faster than Bex", False),
        ("Unlike Aro, Bex cannot fold", True),
        ("I moved from Aro to Bex", False),
        ("Aro has Bex beat", True),
        ("Although Aro is quicker, Bex is better", False),
    ],
)
def test_the_lexicon_reads_direction(sentence, favours_first):
    assert (read([sentence]).facts["lean"][0] > 0) == favours_first


def test_a_wish_does_not_win():
    wishes = ["I hoped Aro would be quieter than Bex", "Aro seemed better than Bex but I was wrong"]
    assert not read(wishes).facts["lean"].any()


def test_own_words_overrule_the_lexicon():
    sentences = ["Aro is lighter than Bex", "Aro is not lighter than Bex"]
    assert np.sign(read(sentences).facts["lean"]).tolist() == [1, -1]
    assert np.sign(read(sentences, own_words={"lighter": -1}).facts["lean"]).tolist() == [-1, 1]


def test_a_sentence_reads_the_same_in_any_batch(monkeypatch):
    """Nothing leaks between neighbours, although they share one flat array."""
    rng = np.random.default_rng(0)
    words = (
        "not no if only as than over more less price dies faster better zorp but , . \x02".split()
        + "go for to like and then which twice".split()
    )
    sentences = [
        " ".join(
            np.insert(
                rng.choice(words, size), np.sort(rng.integers(size + 1, size=2)), ["Aro", "Bex"]
            )
        )
        for size in rng.integers(0, 7, 150)
    ]
    together = read(sentences)
    monkeypatch.setattr(passages_module, "BATCH", 1)
    alone = read(sentences)
    np.testing.assert_allclose(together.facts["lean"], alone.facts["lean"])


def test_taking_sentences_equals_reading_them_afresh(monkeypatch):
    monkeypatch.setattr(passages_module, "BATCH", 2)
    sentences = [f"Aro is {'not ' * (n % 2)}better than Bex {'by far ' * n}" for n in range(7)]
    whole, rows = read(sentences), np.array([1, 2, 5, 6])
    features = FeatureSet.frequent(positional_ngrams(whole).code)
    expected = features.matrix(whole, positional_ngrams)[rows].toarray()
    found = features.matrix(whole.take(rows), positional_ngrams).toarray()
    np.testing.assert_array_equal(found, expected)


def test_the_habit_of_naming_the_winner_first_is_not_counted_twice():
    pairs = [("Aro", "Bex")] * 3 + [("Aro", "Cly"), ("Cly", "Bex"), ("Dov", "Eli"), ("Eli", "Dov")]
    frame = read_table(pd.DataFrame(pairs, columns=["first", "second"]))
    table = read_comparisons(frame, find_roles(frame, {}))
    # Aro is first in all of its 4 rows and Bex in none, which counts for 4 / (4 + 6) each.
    expected = 0.7 * np.array([0.8, 0.8, 0.8, 0.4, 0.4, 0, 0])
    np.testing.assert_allclose(absorbed_habit(table, table, 0.7), expected)
