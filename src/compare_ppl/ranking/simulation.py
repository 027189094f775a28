"""Drawing a corpus from the paper's model, with the truth behind it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from compare_ppl.arrays import exchangeable
from compare_ppl.comparegem.words import BACKGROUND
from compare_ppl.errors import InputError
from compare_ppl.ranking.presets import choose_priors, choose_seed


class Simulation(NamedTuple):
    """A simulated corpus.

    Attributes:
        comparisons: a table for `rank`, with the labels that were kept.
        truth: every row's true `winner` and `aspect`.
        scores: the true scores in log odds, a row per entity and a column per aspect.
    """

    comparisons: pd.DataFrame
    truth: pd.DataFrame
    scores: pd.DataFrame


def _sentence(features: np.ndarray, first: str, second: str) -> str:
    """A feature's number decides its place: before, between or after the mentions."""
    before, between, after = ([f"w{n}" for n in features if n % 3 == place] for place in range(3))
    return " ".join([*before, first, *between, second, *after])


def simulate(
    *,
    sentences: int = 1000,
    entities: int = 10,
    aspects: int = 1,
    features: int = 150,
    length: int = 15,
    labelled: float = 0.5,
    aspect_labelled: float | None = None,
    priors: Mapping[str, float] | None = None,
    seed: int | None = 0,
) -> Simulation:
    """Follow the generative process of §3.2, for pairs of entities drawn at random.

    Args:
        features: The size of the vocabulary. Its words are w0, w1 and so on.
        length: Words in a sentence, beside the two names.
        labelled: The share of rows that keep their `winner`.
        aspect_labelled: The share that keep their `aspect`; by default the same rows.
        priors: Changes to the hyperparameters of ``preset="paper"``.
    """
    aspect_labelled = labelled if aspect_labelled is None else aspect_labelled
    if min(sentences, entities - 1, aspects, features, length + 1) < 1:
        raise InputError("A simulation needs two entities, and a sentence, aspect and feature.")
    if not (0 <= labelled <= 1 and 0 <= aspect_labelled <= 1):
        raise InputError("The shares of labelled rows must be between 0 and 1.")
    prior = choose_priors("paper", "svi", priors or {})
    rng = np.random.default_rng(choose_seed(seed))
    if prior.distributions:
        raise InputError("A simulation's priors must be numbers.")

    share = rng.dirichlet(np.full(aspects, prior.aspect_concentration))
    theta = rng.dirichlet(np.full(features, prior.word_concentration), (aspects, 3))
    covariance = prior.score_scale**2 * exchangeable(aspects, prior.aspect_correlation)
    score = rng.multivariate_normal(np.zeros(aspects), covariance, entities, method="cholesky")

    first = rng.integers(entities, size=sentences)
    second = (first + rng.integers(1, entities, size=sentences)) % entities
    aspect = rng.choice(aspects, sentences, p=share)
    lead = prior.sensitivity * (score[first, aspect] - score[second, aspect])
    outcome = (rng.random(sentences) >= expit(lead)).astype(int)
    is_background = rng.random((sentences, length)) < prior.background_share
    source = np.where(is_background, BACKGROUND, outcome[:, None])
    words = np.zeros((sentences, length), int)
    for number, kind in np.ndindex(aspects, 3):
        drawn = (aspect[:, None] == number) & (source == kind)
        words[drawn] = rng.choice(features, drawn.sum(), p=theta[number, kind])

    names = np.array([f"e{number + 1}" for number in range(entities)])
    titles = np.array(
        [f"a{number + 1}" for number in range(aspects)] if aspects > 1 else ["overall"]
    )
    truth = pd.DataFrame(
        {"winner": np.array(["first", "second"])[outcome], "aspect": titles[aspect]}
    )
    turn = rng.permutation(sentences) / sentences
    comparisons = pd.DataFrame(
        {
            "sentence": list(map(_sentence, words, names[first], names[second])),
            "first": names[first],
            "second": names[second],
            "winner": truth["winner"].where(turn < labelled, ""),
            "aspect": truth["aspect"].where(turn < aspect_labelled, ""),
        }
    )
    log_odds = score * (prior.sensitivity or 1)
    return Simulation(comparisons, truth, pd.DataFrame(log_odds, names, titles))
