"""The model of a table of reviews: its stars, opinions and comparisons on one set of scores."""

from dataclasses import replace

import numpy as np
import numpyro.distributions as dist
import pandas as pd

from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.modelling.following import USUAL_SCALE, FollowingScores
from compare_ppl.modelling.opinions import NOISE, OpinionTerm, speaking
from compare_ppl.modelling.priors import Priors
from compare_ppl.modelling.scores import score_prior
from compare_ppl.modelling.stars import StarTerm
from compare_ppl.modelling.term import ScorePrior, Term
from compare_ppl.readers.evidence import STARS, Reviews


def _following_scores(reviews: Reviews, entities: int, scale: object) -> ScorePrior:
    by_entity = pd.DataFrame(reviews.signal).groupby(reviews.product)
    total, count = (
        each.reindex(range(entities), fill_value=0).to_numpy(np.float32)
        for each in (by_entity.sum(), by_entity.count())
    )
    count = count + np.float32(NOISE / USUAL_SCALE) ** 2
    error = np.float32(NOISE) / np.sqrt(count)
    return FollowingScores(scale, total / count, error, entities=entities, columns=total.shape[1])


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
    terms: list[Term] = []
    star_counts = None
    if (rated := ~np.isnan(reviews.channels[:, STARS])).any():
        stars = StarTerm.of(reviews.product[rated], reviews.stars[rated], reviews.weight[rated])
        terms, star_counts = [stars], stars.counts(entities)
    if len(speaking(reviews)):
        terms.append(OpinionTerm.of(reviews, entities, star_counts))
    if comparisons is not None:
        learned = dist.LogNormal(np.log(1.5), 0.6)
        terms.append(
            comparisons if "sensitivity" in given else replace(comparisons, sensitivity=learned)
        )
    if given & {"score", "aspect_correlation"}:
        scores = score_prior(entities, reviews.channels.shape[1] - 1, priors)
    else:
        scale = priors.score_scale if "score_scale" in given else None
        scores = _following_scores(reviews, entities, scale)
    return Corpus(scores, tuple(terms))
