"""The model of a table of reviews: its stars, opinions and comparisons on one set of scores."""

from dataclasses import replace

import numpy as np
import numpyro.distributions as dist
import pandas as pd

from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.following import USUAL_SCALE, FollowingScores
from compare_ppl.modelling.opinions import (
    FIRST_ASPECT,
    NOISE,
    STARS,
    TONE,
    OpinionTerm,
    noise_covariance,
    overall_and_aspects,
    speaking,
)
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.scores import score_prior
from compare_ppl.modelling.stars import StarTerm
from compare_ppl.modelling.term import ScorePrior, Term
from compare_ppl.readers.evidence import Reviews


def _following_scores(
    entity: np.ndarray, channels: np.ndarray, covariance: np.ndarray, entities: int, scale: object
) -> ScorePrior:
    by_entity = pd.DataFrame(overall_and_aspects(channels)).groupby(entity)
    total, count = (
        each.reindex(range(entities), fill_value=0).to_numpy(np.float32)
        for each in (by_entity.sum(), by_entity.count())
    )
    count = count + (NOISE / USUAL_SCALE) ** 2
    whole = TONE if np.isnan(channels[:, STARS]).all() else STARS
    return FollowingScores(
        scale,
        (covariance[whole, FIRST_ASPECT:] / covariance[whole, whole]).astype(np.float32),
        total / count,
        (NOISE / np.sqrt(count)).astype(np.float32),
        entities=entities,
        columns=total.shape[1],
    )


def review_corpus(
    reviews: Reviews,
    entities: int,
    comparisons: ComparisonTerm | None = None,
    priors: Priors = Priors(),  # noqa: B008
    given: frozenset[str] = frozenset(),
) -> Corpus:
    """A corpus whose column 0 is the overall score.

    Args:
        given: The names of the `priors` that hold. In place of the others, the spread of the
            scores is learned, and so is how closely the comparisons follow them.
    """
    rows = reviews.counted
    entity, stars, channels = reviews.product[rows], reviews.stars[rows], reviews.channels[rows]
    terms: list[Term] = []
    star_values, covariance = None, noise_covariance(entity, channels)
    if (rated := ~np.isnan(stars)).any():
        terms.append(StarTerm.of(entity[rated], stars[rated]))
        star_values = np.unique(channels[rated, STARS])
        # Beside stars the tone adds nothing but a sum of the aspects' voices, counted again.
        channels = channels.copy()
        channels[rated, TONE] = np.nan
    if len(speaking(channels)):
        terms.append(OpinionTerm.of(entity, channels, covariance, star_values))
    if comparisons is not None:
        learned = dist.LogNormal(np.log(1.5), 0.6)
        terms.append(
            comparisons if "sensitivity" in given else replace(comparisons, sensitivity=learned)
        )
    if given & {"score", "aspect_correlation"}:
        scores = score_prior(entities, channels.shape[1] - 1, priors)
    else:
        scale = priors.score_scale if "score_scale" in given else None
        scores = _following_scores(entity, channels, covariance, entities, scale)
    return Corpus(scores, tuple(terms))
