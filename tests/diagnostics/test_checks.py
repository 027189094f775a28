"""Predictive checks and cycles: each fires on data made to break it, and on no other."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import compare_ppl as cp
from compare_ppl.diagnostics import cycles, diagnose, replicates
from compare_ppl.diagnostics.replicates import Contests
from compare_ppl.modelling.corpus import plain_corpus
from compare_ppl.modelling.priors import Priors

ROCK_PAPER_SCISSORS = np.array([[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]])


@pytest.fixture(autouse=True)
def _fewer_replays(monkeypatch):
    monkeypatch.setattr(replicates, "_DRAWS", 100)


def checked(table, **options):
    ranking = cp.rank(table, effort=cp.Effort(draws=100), **options)
    return diagnose(ranking, side_by_side=False)


def failed(found):
    return {f"{row.source}: {row.check}" for row in found.predictive.itertuples() if not row.passed}


@pytest.mark.parametrize("seed", range(8))
def test_cycle_statistics_match_brute_force(seed):
    rng, size, rows = np.random.default_rng(seed), 5, 40
    first = rng.integers(size, size=rows)
    second, won = (first + rng.integers(1, size, rows)) % size, rng.random(rows) < 0.5
    aspect = rng.integers(2, size=rows)
    corpus = plain_corpus(first, second, np.zeros((rows, 2, 2)), entities=size, priors=Priors())
    wins = np.zeros((2, size, size))
    np.add.at(wins, (aspect, np.where(won, first, second), np.where(won, second, first)), 1)
    losses = wins.swapaxes(1, 2)
    link = np.maximum(wins - losses, 0) / np.sqrt(np.maximum(wins + losses, 1))
    loops = [
        link[number, path, np.roll(path, -1)]
        for number, length in itertools.product((0, 1), (3, 4, 5))
        for path in itertools.permutations(range(size), length)
    ]
    links = cycles.links_of(Contests(corpus.comparisons, aspect, won).wins())
    assert cycles.strongest_cycle(links) == pytest.approx(max(map(min, loops)))
    triples = sum(loop.prod() for loop in loops if len(loop) == 3) / 3
    assert cycles.circular_triples(links) == pytest.approx(triples)


@pytest.mark.parametrize("as_text", [False, True])
def test_rock_paper_scissors_is_found_and_named(votes_of, sentences_of, as_text):
    table = votes_of(ROCK_PAPER_SCISSORS, 90)
    found = checked(sentences_of(table) if as_text else table)
    assert not found.verdict.ok
    assert found.cycles["cycle"][0][:-5] in "p0 > p1 > p2 > p0 > p1"
    assert found.cycles["cycle"][0] in found.verdict.advice[0]


def test_a_longer_cycle_with_no_triple_is_found():
    ring = pd.DataFrame({"first": list("abcd") * 12, "second": list("bcda") * 12})
    found = checked(ring.assign(winner="first"))
    assert "posterior: strongest cycle" in failed(found)
    assert found.cycles["wins"].tolist() == [", ".join(["12 to 0"] * 4)]


def test_many_faint_cycles_are_found(votes_of):
    hand = np.arange(30) % 3
    found = checked(votes_of(ROCK_PAPER_SCISSORS[hand][:, hand], 400))
    assert "posterior: circular triples" in failed(found)


def test_a_cycle_that_aspects_explain_is_no_fault(votes_of):
    table = votes_of(ROCK_PAPER_SCISSORS, 90)
    table["aspect"] = np.where((table[["first", "second"]] == "p0").any(axis=1), "price", "speed")
    assert checked(table).verdict.ok
    assert not checked(table, aspects=1).verdict.ok


@pytest.mark.parametrize("seed", range(2))
def test_data_from_the_model_pass_every_check(votes_of, sentences_of, seed):
    score = np.random.default_rng(seed).normal(size=12)
    table = votes_of(expit(score[:, None] - score), 120, seed)
    found = checked(sentences_of(table) if seed % 2 else table)
    assert failed(found) == set()
    assert "found nothing more" in found.verdict.headline


def test_a_transitive_order_that_is_not_logistic_has_no_cycle(votes_of):
    order = np.arange(6)
    found = checked(votes_of(np.where(order[:, None] > order, 0.85, 0.15), 1500))
    assert found.verdict.ok
    assert found.cycles.empty


def test_ties_break_no_check(votes):
    ties = votes.assign(winner="tie").head(60)
    assert failed(checked(pd.concat([votes, ties]))) == set()


def test_a_taste_for_the_first_place_is_found(votes_of):
    table = votes_of(np.full((6, 6), 0.75), 200)
    found = checked(table)
    assert "posterior: first side wins" in failed(found)
    assert f"is {(table['winner'] == 'first').mean():.2f} in the data" in str(found.verdict)


def test_copied_rows_are_found(votes_of):
    score = np.random.default_rng(0).normal(size=16)
    found = checked(pd.concat([votes_of(expit(score[:, None] - score), 100)] * 3))
    assert "posterior: repeats that agree" in failed(found)
    assert "not copied" in str(found.verdict)


@pytest.mark.parametrize(("scale", "word"), [(0.05, "larger"), (30.0, "smaller")])
def test_a_prior_on_the_wrong_scale_is_found(votes, scale, word):
    found = checked(votes, priors={"score_scale": scale})
    assert "prior: spread of win rates" in failed(found)
    assert f"{word} --prior score_scale" in str(found.verdict)


def test_a_sample_of_large_data_keeps_the_cycle_among_the_busiest(votes_of, monkeypatch):
    monkeypatch.setattr(replicates, "MOST_ROWS", 300)
    others = votes_of(np.full((200, 200), 0.5), 600).replace("^p", "q", regex=True)
    found = checked(pd.concat([others, votes_of(ROCK_PAPER_SCISSORS, 1200)]))
    assert not found.verdict.ok
    assert "300 of 1,800 rows" in found.notes[0]
