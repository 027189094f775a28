"""Each review's stars, tone and mentions, put in the units of the scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from compare_ppl.files.scales import Ratings
from compare_ppl.language.languages import language_name
from compare_ppl.modelling.opinions import in_score_units
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.evidence import FIRST_ASPECT, STARS, TONE
from compare_ppl.readers.opinions.by_review import USUAL_SPREAD, mentions
from compare_ppl.readers.opinions.result import Opinions
from compare_ppl.wording import listed

_USUAL_SPREAD_OF_RATINGS = 0.3  # as a share of their range
_RATING_PRECISION = 2.0  # a writer's own rating of an aspect is worth two plain mentions
_PRIOR_REVIEWS = 8.0
_FEWEST_IN_BOTH = 20


def _rated(product: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    known = ratings[(product != UNKNOWN) & ~np.isnan(ratings)]
    span = np.ptp(known) if len(known) else 0
    raw = np.where(product != UNKNOWN, ratings, np.nan)
    return in_score_units(product, raw, _USUAL_SPREAD_OF_RATINGS * (span or 1))


def _in_one_language(product: np.ndarray, language: np.ndarray, tone: np.ndarray) -> list[str]:
    """Put `tone` ``[review, aspect]`` on the commonest language's scale, in place.

    Each language's reader has a scale of its own, and only products that are reviewed in both can
    show the gap. Languages without enough of those become silent, and are returned.
    """
    said = ~np.isnan(tone) & (product != UNKNOWN)[:, None]
    codes, counts = np.unique(language[said.any(axis=1)], return_counts=True)
    if len(codes) < 2:
        return []
    review, aspect = np.nonzero(said)
    table = pd.DataFrame({"product": product[review], "aspect": aspect, "tone": tone[said]})

    def of(code: str) -> tuple[pd.DataFrame, float]:
        own = table[language[review] == code]
        cells = own.groupby(["product", "aspect"])["tone"].agg(["mean", "size"])
        return cells, float(np.hypot(own["tone"].std(ddof=0), USUAL_SPREAD / len(own) ** 0.5))

    main, *others = codes[np.argsort(-counts, kind="stable")].tolist()
    (theirs, unit), apart = of(main), []
    for code in others:
        (ours, spread), rows = of(code), language == code
        bridge = (1 / (1 / ours["size"] + 1 / theirs["size"])).dropna()
        if bridge.sum() < _FEWEST_IN_BOTH:
            tone[rows] = np.nan
            apart.append(code)
        else:
            gap = (theirs["mean"] - ours["mean"] * unit / spread)[bridge.index]
            tone[rows] = tone[rows] * unit / spread + np.average(gap, weights=bridge)
    return apart


def channels_of(
    product: np.ndarray, stars: np.ndarray, opinions: Opinions, rated: Mapping[int, Ratings]
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The `channels` and the `precision` of `Reviews`, and any doubts about them.

    `rated` has the stars for some aspects, by their numbers. They take the place of what the text
    says, once the reviews that have both have put the two on one level.
    """
    tone, precision = mentions(opinions)
    doubts = []
    if apart := _in_one_language(product, opinions.language, tone):
        doubts.append(
            f"Opinions in {listed(list(map(language_name, apart)))} are counted, but do not bear "
            "on the aspects' scores: too few products are also reviewed in the main language to "
            "put the two on one scale."
        )
    channels = np.empty((len(product), FIRST_ASPECT + tone.shape[1]), np.float32)
    channels[:, STARS] = _rated(product, stars)
    for number, raw in enumerate([opinions.review_tone, *tone.T], TONE):
        raw = np.where(product != UNKNOWN, raw, np.nan)
        channels[:, number] = in_score_units(product, raw, USUAL_SPREAD)
    for aspect, ratings in rated.items():
        said = channels[:, FIRST_ASPECT + aspect]
        rating = _rated(product, np.where(ratings.levels == UNKNOWN, np.nan, ratings.levels))
        gaps = (rating - said)[~np.isnan(rating + said)]
        said += gaps.sum() / (len(gaps) + _PRIOR_REVIEWS)
        has = ~np.isnan(rating)
        said[has], precision[has, aspect] = rating[has], _RATING_PRECISION
    precision *= ~np.isnan(channels[:, FIRST_ASPECT:])
    usual = precision.sum(axis=0) / np.maximum(np.count_nonzero(precision, axis=0), 1)
    return channels, (precision / np.maximum(usual, 1e-9)).astype(np.float32), doubts
