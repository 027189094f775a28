"""Finding the points of a sample of reviews."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.language.languages import lemmatiser
from compare_ppl.language.phrases import spell
from compare_ppl.language.vectors import unit
from compare_ppl.readers.opinions.wording import Wording
from compare_ppl.readers.points.aspects import discover_aspects
from compare_ppl.readers.points.clauses import COMPLAINT, MENTIONED, PRAISE, Clauses
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.grouping import Sample, find_groups, merit, totals
from compare_ppl.readers.points.groups import Groups, Statements
from compare_ppl.readers.points.meanings import Embedder, Meanings, counts
from compare_ppl.readers.points.naming import named_groups
from compare_ppl.readers.points.reader import PointReader, Points
from compare_ppl.readers.points.settings import PointSettings

_MOSTLY = 0.4  # the mean probability of an aspect among a point's clauses, which puts it there


@dataclass(frozen=True, eq=False)
class PointLearner:
    """A sample's clauses in groups, from which come both its points and its aspects."""

    samples: list[Sample]
    edits: Edits

    @classmethod
    def of(
        cls,
        languages: Sequence[tuple[Clauses, Sequence[str]]],
        edits: Edits,
        settings: PointSettings | None = None,
        embedder: Embedder | None = None,
    ) -> Self:
        """
        Args:
            languages: The clauses of each, the main one first, with each review's product.
            embedder: Gives words' vectors in place of the pretrained ones. It takes one that is
                multilingual for several languages to share points.
        """
        settings, samples = settings or PointSettings(), []
        examples = " ".join(text for texts in edits.added.values() for text in texts)
        for clauses, products in languages:
            language = clauses.text.language
            wanted = list(map(lemmatiser(language), spell(examples, language)))
            meanings = Meanings.fit(clauses, settings, wanted, embedder)
            product = pd.factorize(np.array(products, object))[0]
            samples.append(Sample(Statements(clauses, meanings, settings), product))
        return cls(samples, edits)

    def aspects(
        self, wording: Wording, wanted: int | None, taken: Collection[str]
    ) -> dict[str, list[str]]:
        """See `discover_aspects`. They are the same whether or not the file's stars are read."""
        statements, product = self.samples[0]
        statements = replace(statements, clauses=statements.clauses.by_lexicon(wording))
        return discover_aspects(
            statements, find_groups([Sample(statements, product)]), wanted, taken
        )

    @cached_property
    def found(self) -> tuple[Groups, list[str]]:
        """The groups that make points, the largest first, and their names."""
        groups, names = named_groups(self.samples, find_groups(self.samples))
        point, distinct = pd.factorize(np.array(names, object))
        settings, reviews, worth = self.samples[0].statements.settings, np.zeros(len(distinct)), 0
        for statements, product in self.samples:
            own = np.append(point, -1)[statements.join(groups)]
            review = statements.clauses.text.clauses.review
            made = counts(review, own, (len(product), len(distinct))).sign()
            reviews, worth = reviews + made.sum(axis=0), worth + merit(made, product)
        side = groups.side[np.unique(point, return_index=True)[1]]
        order = np.argsort(-worth, kind="stable")
        order = order[reviews[order] >= settings.fewest_reviews]
        most = {COMPLAINT: settings.most_complaints, PRAISE: settings.most_praise}
        best = np.concatenate([order[side[order] == own][: most[own]] for own in most])
        kept = np.flatnonzero(np.isin(point, best) & (groups.side == side[point]))
        kept = kept[np.argsort(-reviews[point[kept]], kind="stable")]
        return groups.take(kept), [names[number] for number in kept]

    def readers(
        self, judge: Callable[[list[str]], Clauses], p_aspect: np.ndarray
    ) -> list[PointReader]:
        """A reader for each language.

        Args:
            judge: Reads the user's examples, which are in the main language.
            p_aspect: ``[clause, aspect]``, for the main language's clauses.
        """
        groups, found = self.found
        names = self.edits.renamed(found)
        for name, examples in self.edits.added.items():
            added = self._added(name, judge(examples))
            groups, names = groups + added, names + [name] * len(added)
        point, distinct = pd.factorize(np.array(names, object))
        side = np.sign(totals(point, groups.side, len(distinct))).astype(np.int8)
        for number in point[(point >= 0) & (np.append(side, 0)[point] != groups.side)]:
            raise InputError(
                f"The point {distinct[number]!r} would hold both praise and complaint."
            )
        made = np.append(point, -1)[self.samples[0].statements.join(groups)]
        chance = totals(made, np.column_stack([np.full(len(made), _MOSTLY), p_aspect]), len(side))
        points = Points(list(distinct), side, chance.argmax(axis=1) - 1)
        return [
            PointReader(own.settings, own.meanings, groups, point, points)
            for own, _ in self.samples
        ]

    def _added(self, name: str, examples: Clauses) -> Groups:
        """A group around each example, and one around them all."""
        main, review = self.samples[0].statements, examples.text.clauses.review
        words = Statements(examples, main.meanings, main.settings).presence
        vectors = main.meanings.of(totals(review, words, len(examples.text.reviews)))
        if not vectors.any():
            raise InputError(
                f"The examples of the point {name!r} say nothing concrete. Give sentences that "
                'name what is wrong or right, such as "The lid cracked."'
            )
        centres = np.vstack([vectors[vectors.any(axis=1)], unit(vectors.sum(axis=0))])
        is_praise = examples.word_tone.sum() > 0 and examples.tone.sum() > 0
        return Groups.around(centres, PRAISE if is_praise else COMPLAINT, MENTIONED)
