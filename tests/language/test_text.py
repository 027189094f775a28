import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compare_ppl.language.text import split_text
from compare_ppl.language.vocabulary import Vocabulary


def split(review, language="en"):
    return split_text([review], Vocabulary(), language)


def spelled(text, numbers=None):
    return [text.vocabulary.words[n] for n in (text.word if numbers is None else numbers)]


@pytest.mark.parametrize(
    ("review", "words"),
    [
        ("It ISN'T bad, isnt it? Can't say", "it is n't bad , is n't it ? ca n't say"),
        ('The Zorax\'s "3.5SE" lid!!!', "the zorax 's 3.5se lid !"),
        ("C++ e.g. so-so.... 20%", "c++ e.g . so - so ... 20 %"),
        ("good👍🏽👍❤️ :-) bad:(", "good 👍 👍 ❤ :) bad :("),
        ("see www.example.com/a?b=1.", "see www.example.com/a?b=1 ."),
        ("Node.js DONT", "node.js do n't"),
        ("बहुत अच्छा", "बहुत अच्छा"),
    ],
)
def test_words(review, words):
    assert spelled(split(review)) == words.split()


def test_english_rules_stay_out_of_other_languages():
    french = split("l'offre dont je parle but atteint", "fr")
    assert spelled(french) == ["l", "offre", "dont", "je", "parle", "but", "atteint"]
    assert len(french.clauses) == 1


def test_lemmas_and_stop_words_are_the_languages_own():
    text = split("les voitures rapides", "fr")
    assert spelled(text, text.lemma)[1:] == ["voiture", "rapide"]
    assert text.is_stop.tolist() == [True, False, False]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It boils fast.", "I like it!", "Do you?"],
        ["The spout is 2.5 in. wide and never drips."],
        ["The gap is 2.5 in.", "That is plenty."],
        ["It has a 3 in. LCD and costs $19.99 here."],
        ["The Swift vs. Zephyr debate is over."],
        ["Dr. Lund likes some teas, e.g. Assam, etc. and so do I."],
        ["See www.example.com for the U.S. version."],
        ["GREAT KETTLE.", "BUY IT."],
        ["no capitals here.", "still two sentences."],
        ["It is (really!) quieter than mine."],
        ["It is as big as the Zephyr's.", "Everything fits."],
        ['She said "buy it."', '"Fine" I said.'],
        ["Très bon. 😊", "Élégant."],
    ],
)
def test_spaced_sentences_come_back(sentences):
    assert split(" ".join(sentences)).sentences.texts() == sentences


@pytest.mark.parametrize(
    ("review", "sentences"),
    [
        ("Great kettle.Boils fast!Buy it", ["Great kettle.", "Boils fast!", "Buy it"]),
        ("love it.i use it daily", ["love it.", "i use it daily"]),
        ("I paid 20.It broke.", ["I paid 20.", "It broke."]),
        ("Hmm...not sure", ["Hmm...", "not sure"]),
        ("Pros: fast\n- cheap\nloud", ["Pros:", "fast", "- cheap", "loud"]),
        ("It is much\r\nquieter than mine", ["It is much quieter than mine"]),
        ("Fast<br />tea &amp; coffee", ["Fast", "tea & coffee"]),
        ("", []),
    ],
)
def test_untidy_sentences(review, sentences):
    assert split(review).sentences.texts() == sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Boils fast | but the lid is stiff",
        "Nothing but trouble",
        "Great sound, | poor battery; | fine case - | cheap",
        "Clean, quiet, cheap",
        "The lid is stiff | and the spout is hot",
        "The lid and the spout are stiff",
        "nice sound 😊😊 | bad battery",
        "I ❤ this kettle",
        "✅ quick to boil",
        "dont hesitate | its faster than the zorax",
        "Room was too hot | Breakfast was very poor",
        "We stayed near the Orvane tower last week",
        "Really very good Sound quality for me.",
        "no longer quieter than the zorax",
        "I think it is the best thing about it",
        "great kettle | The lid is stiff",
    ],
)
def test_clauses(marked):
    assert split(marked.replace(" | ", " ")).clauses.texts() == marked.split(" | ")


PARTS = [*"aB1é😊 .,!?\n\"')-", " but ", " and it is ", " no ", "n't"]
reviews = st.lists(st.lists(st.sampled_from(PARTS), max_size=25).map("".join), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(reviews)
def test_a_review_is_cut_the_same_in_any_batch_and_loses_no_letter(reviews):
    text = split_text(reviews, Vocabulary())
    assert set(text.sentences.bounds) <= set(text.clauses.bounds)
    for number, review in enumerate(reviews):
        clauses = text.clauses.texts(np.flatnonzero(text.clauses.review == number))
        assert clauses == split(review).clauses.texts()
        assert list(filter(str.isalnum, "".join(clauses))) == list(filter(str.isalnum, review))


def test_places_are_in_characters_of_the_cleaned_review():
    text = split_text(["Café 😊 &amp; thé", "", "über<br>Gut"], Vocabulary())
    review = text.clauses.review[text.clauses.of_token]
    typed = [text.reviews[r][a:b] for r, a, b in zip(review, text.start, text.end, strict=True)]
    assert typed == ["Café", "😊", "&", "thé", "über", "Gut"]
    assert text.sentences.total(text.is_word).tolist() == [3, 1, 1]


def test_a_batch_from_a_worker_joins_the_main_vocabulary():
    main = split("A stiff lid.").vocabulary
    text = pickle.loads(pickle.dumps(split("The lid, but stiff"))).into(main)
    assert spelled(text) == ["the", "lid", ",", "but", "stiff"]
    assert text.vocabulary is main
