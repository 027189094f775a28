"""What labels teach about direction and aspect, in words that the lexicon lacks."""

import numpy as np
import pandas as pd
from scipy.special import log_expit

from compare_ppl.outcomes import FIRST_WINS, SECOND_WINS
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.readers.comparisons.direction import learn_direction
from compare_ppl.readers.comparisons.passages import Passages
from compare_ppl.readers.comparisons.settings import ComparisonSettings


def learned(words, wins):
    """Each row's logit that its winner wins: as given back, and by the weights of all labels."""
    sentences = [f"A B {' '.join(f'zq{n}' for n in row)}" for row in words]
    passages = Passages.read(sentences, np.tile([0, 1, 2, 3], (len(wins), 1)))
    outcome, rng = np.where(wins, FIRST_WINS, SECOND_WINS), np.random.default_rng(0)
    direction, logit = learn_direction(
        passages, None, np.zeros(len(wins)), outcome, ComparisonSettings(), rng
    )
    return np.where(wins, 1, -1) * [logit, direction.correction(passages, None)]


def test_the_prior_widens_where_the_words_settle_the_matter():
    words = np.random.default_rng(0).integers(20, size=(400, 1))
    held_out, _ = learned(words, words[:, 0] < 10)
    assert -log_expit(held_out).mean() < 0.15  # the prior as given allows 0.45


def test_a_row_is_read_blind_to_its_own_label():
    rng = np.random.default_rng(0)
    held_out, seen = learned(rng.integers(600, size=(200, 12)), rng.random(200) < 0.5)
    assert (seen > 0).mean() > 0.85
    assert (held_out > 0).mean() < 0.62


def test_labels_overrule_an_aspects_own_words():
    """This user files a noisy zorp under "design", though "quieter" is a word of "noise"."""
    kinds = [
        ("zorp is quieter", "design"),
        ("zorp is better", "design"),
        ("fan is quieter", "noise"),
    ]
    rows = [(f"Aro's {words} than Bex's", aspect) for words, aspect in kinds] * 20
    table = pd.DataFrame(rows, columns=["sentence", "aspect"]).assign(first="Aro", second="Bex")
    table.loc[:2, "aspect"] = ""
    found = read_evidence(table, Request())
    best = found.comparisons.reading.topics[:3].argmax(axis=1)
    assert np.take(found.aspects, best).tolist() == ["design", "design", "noise"]
