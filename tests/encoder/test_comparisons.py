import numpy as np
import pandas as pd
import pytest

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.readers.encoder import Encoder, cache, comparisons

# Made-up products: the sentence, its mentions, and whether the first one wins.
CASES = [
    ("The Norvik is much better than the Talo.", "Norvik", "Talo", True),
    ("The Norvik is far worse than the Talo.", "Norvik", "Talo", False),
    ("In every test that we ran last winter, Brisa beat Kelm easily.", "Brisa", "Kelm", True),
    ("Brisa is not as good as Kelm.", "Brisa", "Kelm", False),
    ("Much better than my old Talo.", "", "Talo", True),
    ("Much worse than my old Talo.", "", "Talo", False),
]
SENTENCES, FIRST, SECOND, FIRST_WINS = map(list, zip(*CASES, strict=True))


@pytest.mark.parametrize(
    ("sentence", "first", "second", "prompt", "sign"),
    [
        ("Kelm beats Talo.", "kelm", "talo", ("Alpha beats Omega.", "Alpha", "Omega"), 1),
        ("Kelm beats Talo.", "Talo", "Kelm", ("Alpha beats Omega.", "Alpha", "Omega"), -1),
        ("K++ beats K; K lags", "K++", "K", ("Alpha beats Omega; Omega lags", "Alpha", "Omega"), 1),
        ("Talo II beats Talo", "Talo II", "Talo", ("Alpha beats Omega", "Alpha", "Omega"), 1),
        (
            "Kelm's alpha tops Talo",
            "Kelm",
            "Talo",
            ("Omega's alpha tops Sigma", "Omega", "Sigma"),
            1,
        ),
        ("Beats the Talo.", "", "Talo", ("Beats the Omega.", "this one", "Omega"), 1),
        ("Talo is better.", "Talo", " ", ("Omega is better.", "this one", "Omega"), -1),
        ("Kelm wins.", "Kelm", "Talo", ("Kelm wins.", "Kelm", "Talo"), 1),
    ],
)
def test_mentions_become_neutral_names(sentence, first, second, prompt, sign):
    assert comparisons._frame(sentence, first, second) == (prompt, sign)


def test_the_lean_reads_direction_without_labels(nli):
    reading = nli.read(SENTENCES, FIRST, SECOND)
    assert reading.vectors.dtype == reading.lean.dtype == np.float32
    assert reading.vectors.shape == (len(CASES), 2 * 384)
    assert list(reading.lean > 0) == FIRST_WINS
    assert abs(reading.lean).min() > 0.5


def test_a_comparison_is_found_deep_in_a_long_text(nli):
    filler = "We drove to the coast and had lunch there. " * 500
    texts = [filler + sentence + " " + filler for sentence in SENTENCES[:2]]
    assert list(nli.read(texts, FIRST[:2], SECOND[:2]).lean > 0) == FIRST_WINS[:2]


def test_an_embedder_leaves_comparisons_to_the_grammar(onnx):
    table = pd.DataFrame({"sentence": SENTENCES, "first": FIRST, "second": SECOND})[:4]
    with pytest.warns(DataWarning, match="does not read comparisons"):
        found = read_evidence(table, Request(encoder=onnx)).comparisons.reading.logit
    np.testing.assert_array_equal(found, read_evidence(table, Request()).comparisons.reading.logit)


def test_a_linear_model_orders_unseen_sentences_by_direction(nli):
    from sklearn.linear_model import RidgeClassifier

    words = ["better", "nicer", "stronger", "safer", "worse", "uglier", "weaker", "poorer"]
    first_wins = [True] * 4 + [False] * 4

    def vectors(*patterns):
        texts = [pattern.format(word) for pattern in patterns for word in words]
        return nli.read(texts, ["Kelm"] * len(texts), ["Talo"] * len(texts)).vectors

    seen = vectors("Kelm is {} than Talo.", "My Kelm feels a lot {} than the Talo did.")
    model = RidgeClassifier(alpha=0.01).fit(seen, 2 * first_wins)
    scores = model.decision_function(vectors("We found Kelm {} than Talo, all in all."))
    assert scores[:4].min() > scores[4:].max()


def test_swapping_the_sides_negates_the_lean_and_the_signed_half(nli):
    given, swapped = nli.read(SENTENCES, FIRST, SECOND), nli.read(SENTENCES, SECOND, FIRST)
    signed, unsigned = np.hsplit(given.vectors, 2)
    assert signed.any(axis=1).all()
    np.testing.assert_array_equal(swapped.vectors, np.c_[-signed, unsigned])
    np.testing.assert_array_equal(swapped.lean, -given.lean)


def test_a_row_does_not_depend_on_the_others(nli, monkeypatch):
    together = nli.read(SENTENCES, FIRST, SECOND)
    monkeypatch.setattr(cache, "_BATCH_CHARACTERS", 1)
    alone = nli.read(SENTENCES, FIRST, SECOND)
    assert np.linalg.norm(together.vectors - alone.vectors, axis=1).max() < 0.05
    np.testing.assert_allclose(together.lean, alone.lean, atol=0.1)


def test_awkward_rows_give_finite_readings(nli):
    rows = [("", "", ""), ("", "A", "B"), ("凯姆比塔洛好 🙂", "凯姆", "塔洛"), ("A or A", "A", "A")]
    rows += [("x " * 5000 + "y", "x " * 4000, "y"), ("? " * 5000, "! " * 5000, ""), rows[0]]
    steps = []
    reading = nli.read(*zip(*rows, strict=True), steps.append)
    assert np.isfinite(np.c_[reading.vectors, reading.lean]).all()
    assert sum(steps) == len(rows)
    assert nli.read([], [], []).lean.shape == (0,)


def test_the_lean_equals_the_margins_of_the_model_run_by_hand(nli):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    network = AutoModelForSequenceClassification.from_pretrained(nli.name)
    tokenizer = AutoTokenizer.from_pretrained(nli.name)

    def margin(claim):
        tokens = tokenizer("Alpha is worse than the Omega.", claim, return_tensors="pt")
        contradiction, entailment, _ = network(**tokens).logits[0].tolist()
        return entailment - contradiction

    expected = 0.2 * (margin("Alpha is better than Omega.") - margin("Omega is better than Alpha."))
    lean = nli.read(["Kelm is worse than the Talo."], ["Kelm"], ["Talo"]).lean
    assert lean[0] == pytest.approx(expected, rel=0.05)


def test_columns_of_unequal_length_are_refused(extra):
    with pytest.raises(InputError, match="6 sentences, 6 first mentions and 1 second"):
        Encoder().read(SENTENCES, FIRST, ["Talo"])
