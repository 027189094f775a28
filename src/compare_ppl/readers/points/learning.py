"""Finding the points of a sample of reviews."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.language.languages import lemmatiser
from compare_ppl.language.phrases import spell
from compare_ppl.readers.points.aspects import discover_aspects
from compare_ppl.readers.points.clauses import COMPLAINT, PRAISE, Clauses
from compare_ppl.readers.points.concepts import Concepts, find_concepts
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.naming import Namer
from compare_ppl.readers.points.reader import ANY_NOUN, PointReader, Points, matches
from compare_ppl.readers.points.rules import described, find_rules
from compare_ppl.readers.points.settings import PointSettings
from compare_ppl.readers.points.terms import Terms, counts
from compare_ppl.readers.points.uses import MENTIONED, uses_of

_MOSTLY = 0.4  # the mean probability of an aspect among a point's clauses, which puts it there
_EXAMPLE_PRIORITY = 1e9


class Language(NamedTuple):
    """The clauses of one language that points are learned from."""

    clauses: Clauses
    products: Sequence[str]  # [review]
    terms: Terms
    term: np.ndarray  # [token]
    concept: np.ndarray  # [term]


@dataclass(frozen=True, eq=False)
class PointLearner:
    """A sample's concepts, from which come both its points and its aspects."""

    languages: list[Language]
    concepts: Concepts
    edits: Edits
    settings: PointSettings

    @classmethod
    def of(
        cls,
        languages: Sequence[tuple[Clauses, Sequence[str]]],
        edits: Edits,
        settings: PointSettings | None = None,
        embedder: Callable[[Sequence[str]], np.ndarray] | None = None,
    ) -> Self:
        """
        Args:
            languages: The clauses of each, the main one first, with each review's product.
            embedder: Gives terms' vectors in place of the pretrained ones. It takes one that is
                multilingual for several languages to share points.
        """
        settings, parts, presences, vectors = settings or PointSettings(), [], [], []
        examples = " ".join(text for texts in edits.added.values() for text in texts)
        for clauses, products in languages:
            language, spans = clauses.text.language, clauses.text.clauses
            wanted = list(map(lemmatiser(language), spell(examples, language)))
            terms, own = Terms.fit(clauses, settings, wanted)
            parts.append((clauses, products, terms, term := terms.find(clauses)))
            presences.append(counts(spans.of_token, term, (len(spans), len(terms))).sign())
            if embedder and (is_used := own.any(axis=1)).any():
                own = embedder(terms.names)
                own = (own - own.mean(axis=0)) * is_used[:, None]  # a model's all lie close
            vectors.append(own)
        concepts = find_concepts(presences, vectors, settings)
        leaders = np.split(
            concepts.leader, np.cumsum([len(own) for own in vectors[:-1]], dtype=int)
        )
        found = [Language(*part, own) for part, own in zip(parts, leaders, strict=True)]
        return cls(found, concepts, edits, settings)

    def aspects(self, wanted: int | None, taken: Collection[str]) -> dict[str, list[str]]:
        """See `discover_aspects`."""
        clauses, _, terms, term, _ = self.languages[0]
        vectors = self.concepts.vectors[: len(terms)]
        return discover_aspects(clauses, terms, term, vectors, self.settings, wanted, taken)

    @cached_property
    def _uses(self) -> pd.DataFrame:
        """Those of all `languages`, whose clauses and reviews are numbered through."""
        tables, clauses_before, reviews_before = [], 0, 0
        for number, (clauses, products, terms, _, concept) in enumerate(self.languages):
            uses, text = uses_of(clauses, terms, concept, self.settings), clauses.text
            review = text.clauses.review[uses["clause"]]
            uses = described(uses, clauses, terms).assign(
                language=number,
                clause=clauses_before + uses["clause"],
                review=reviews_before + review,
                product=pd.util.hash_array(np.array(products, object))[review],
            )
            tables.append(uses)
            clauses_before += len(text.clauses)
            reviews_before += len(text.reviews)
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def found(self) -> pd.DataFrame:
        """The rules that make points, the largest point's first, each with its point's `name`."""
        rules = find_rules(self._uses, self.concepts.vectors, self.settings)
        namers = [Namer(own.clauses, own.terms, own.term) for own in self.languages]
        names = {}
        for number, members in matches(self._uses, rules).groupby("rule"):
            if (rule := rules.iloc[number])["host"] == rule.name:
                first = members["language"].min()
                names[rule.name] = namers[first].name(rule, members[members["language"] == first])
        rules = rules.assign(name=rules["host"].map(names).astype("str")).dropna(subset="name")
        is_twin = rules["name"].isin(rules["name"][rules["side"] == COMPLAINT])
        rules.loc[is_twin & (rules["side"] == PRAISE), "name"] += " (praise)"
        return rules

    def readers(
        self, p_aspect: np.ndarray, examples: Mapping[str, Clauses] | None = None
    ) -> list[PointReader]:
        """A reader for each language.

        Args:
            p_aspect: ``[clause, aspect]``, for the main language's clauses.
            examples: Those of each point that the user adds, in that language.
        """
        rules = self.found.assign(name=self.edits.renamed(list(self.found["name"])))
        added = [self._added(name, own) for name, own in (examples or {}).items()]
        rules = pd.concat([rules, *added], join="inner", ignore_index=True)
        rules["point"], names = pd.factorize(rules.pop("name"))
        sides = rules[rules["point"] >= 0].groupby("point")["side"]
        for name in names[sides.nunique() > 1]:
            raise InputError(f"The point {name!r} would hold both praise and complaint.")

        found = matches(self._uses[self._uses["language"] == 0], rules)
        point = rules["point"].to_numpy()[found["rule"]]
        made = counts(point, found["clause"].to_numpy(), (len(names), len(p_aspect)))
        chance = made @ np.column_stack([np.full(len(p_aspect), _MOSTLY), p_aspect])
        points = Points(list(names), sides.first().to_numpy(np.int8), chance.argmax(axis=1) - 1)
        return [
            PointReader(self.settings, own.terms, own.concept, rules, points)
            for own in self.languages
        ]

    def _added(self, name: str, examples: Clauses) -> pd.DataFrame:
        """A rule for each example: its most telling term, with the noun that this is said of."""
        main = self.languages[0]
        uses = uses_of(examples, main.terms, main.concept, self.settings)
        if uses.empty:
            raise InputError(
                f"The examples of the point {name!r} say nothing concrete. Give sentences that "
                'name what is wrong or right, such as "The lid cracked."'
            )
        uses = uses.assign(is_of_noun=uses["about"] >= 0, weight=main.terms.weight[uses["term"]])
        uses = uses.sort_values(["is_of_noun", "part", "weight"]).drop_duplicates(
            "clause", keep="last"
        )
        is_praise = examples.word_tone.sum() > 0 and examples.tone.sum() > 0
        return uses[["concept"]].assign(
            side=PRAISE if is_praise else COMPLAINT,
            of=uses["about"].where(uses["is_of_noun"], ANY_NOUN),
            needs=MENTIONED,
            priority=_EXAMPLE_PRIORITY,
            name=name,
        )
