"""What the opinion reader makes of a batch of reviews."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np

from compare_ppl.language.cleaning import clean


class Unread(IntEnum):
    """Why a review yields nothing."""

    READ = 0
    BLANK = 1
    NO_OPINION = 2
    LANGUAGE = 3


@dataclass(frozen=True, eq=False)
class Opinions:
    """Arrays with an entry for each clause, in the order of the reviews, and for each review.

    A review that is blank or in a language that cannot be read has no clause.

    Attributes:
        review: ``[clause]``, the position of its review.
        start: ``[clause]``, in characters of the cleaned review.
        end: ``[clause]``.
        p_aspect: ``[clause, aspect]``. A clause may have several aspects, or none.
        p_opinion: ``[clause]``, that it judges the reviewed product.
        p_praise: ``[clause]``, that it praises, if it judges. The clauses around it count too.
        tone: ``[clause]``, by its own words: 0 is neutral, 1 "good", 3 "superb", -3 "bad".
        about_rival: ``[clause]``. Such a clause has no tone and is no opinion.
        quotable: ``[clause]``, from 0 to 1: how plainly it takes its side on its likeliest
            aspect, read on its own. From 0.5 up it is fit to quote.
        is_labelled: ``[clause]``, whether a label has overridden the reading.
        point: ``[clause]``, its place in the reader's `points`, or -1.
        review_tone: ``[review]``, on the scale of `tone`; NaN where it yields nothing.
        language: ``[review]``, a code such as "en"; "" where it is blank.
        unread: ``[review]``, an `Unread`.
    """

    review: np.ndarray
    start: np.ndarray
    end: np.ndarray
    p_aspect: np.ndarray
    p_opinion: np.ndarray
    p_praise: np.ndarray
    tone: np.ndarray
    about_rival: np.ndarray
    quotable: np.ndarray
    is_labelled: np.ndarray
    point: np.ndarray
    review_tone: np.ndarray
    language: np.ndarray
    unread: np.ndarray

    def __len__(self) -> int:
        return len(self.review)

    @property
    def p_general(self) -> np.ndarray:
        """The probability that each clause is about none of the aspects."""
        return np.prod(1 - self.p_aspect, axis=1)

    def take(self, clauses: np.ndarray) -> "Opinions":
        """These `clauses` only, by position or mask, with all the reviews."""
        return replace(self, **{name: getattr(self, name)[clauses] for name in _PER_CLAUSE})

    def texts(self, reviews: Sequence[str], clauses: np.ndarray | None = None) -> list[str]:
        """The text of the `clauses`, or of all, given the `reviews` that were read."""
        chosen = slice(None) if clauses is None else clauses
        review, start, end = (a[chosen].tolist() for a in (self.review, self.start, self.end))
        cleaned = {number: clean(reviews[number]) for number in set(review)}
        untidy = {n for n, t in cleaned.items() if "  " in t or "\n" in t or "\t" in t}
        return [
            " ".join(cleaned[n][a:b].split()) if n in untidy else cleaned[n][a:b]
            for n, a, b in zip(review, start, end, strict=True)
        ]

    @classmethod
    def unreadable(cls, language: np.ndarray, aspects: int) -> "Opinions":
        """The reading of reviews in a `language` that cannot be read, or blank where it is ""."""
        whole, real, flag = (np.zeros(0, kind) for kind in (np.int32, np.float32, bool))
        return cls(
            *(whole, whole, whole, real.reshape(0, aspects), real, real, real, flag, real, flag),
            np.zeros(0, np.int16),
            np.full(len(language), np.nan, np.float32),
            language,
            np.where(language == "", Unread.BLANK, Unread.LANGUAGE).astype(np.int8),
        )

    @classmethod
    def join(cls, batches: Sequence["Opinions"], rows: np.ndarray | None = None) -> "Opinions":
        """One or more `batches` as one. `rows` gives their reviews' places, if not in order."""
        offsets = np.cumsum([0, *(len(batch.unread) for batch in batches[:-1])], dtype=np.int32)
        arrays = {
            field.name: np.concatenate([getattr(batch, field.name) for batch in batches])
            for field in fields(cls)
        }
        arrays["review"] += np.repeat(offsets, list(map(len, batches)))
        if rows is None:
            return cls(**arrays)
        arrays["review"] = rows.astype(np.int32)[arrays["review"]]
        arrays |= {name: arrays[name][np.argsort(rows)] for name in _PER_REVIEW}
        return cls(**arrays).take(np.argsort(arrays["review"], kind="stable"))


_PER_REVIEW = ("review_tone", "language", "unread")
_PER_CLAUSE = tuple(field.name for field in fields(Opinions) if field.name not in _PER_REVIEW)
