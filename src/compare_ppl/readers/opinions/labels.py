"""A user's labels on clauses: checking them, learning from them, and choosing what to label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError
from compare_ppl.language.names import name_key
from compare_ppl.language.phrases import span_codes
from compare_ppl.language.text import Text
from compare_ppl.readers.aspects.reader import GENERAL
from compare_ppl.readers.opinions.result import Opinions

COLUMNS = ("text", "aspect", "opinion")
_SIDES = {"praise": 1.0, "complaint": -1.0, "none": 0.0, "": np.nan}
_NO_ASPECT = {GENERAL, "overall", "none", name_key("no particular aspect")}
_SHORTLIST = 20


def checked(labels: pd.DataFrame | None) -> pd.DataFrame:
    """The rows of `labels` that say something, as text, in an order of their own."""
    if labels is None:
        return pd.DataFrame(columns=list(COLUMNS), dtype=str)
    if "text" not in labels or not {"aspect", "opinion"} & {*labels}:
        raise InputError("Labels on opinions need the column text, and aspect or opinion or both.")
    table = labels.reindex(columns=list(COLUMNS)).astype(object).fillna("").astype(str)
    table = table.apply(lambda column: column.str.strip())
    table["opinion"] = table["opinion"].str.lower()
    for row, opinion in enumerate(table["opinion"], 2):
        if opinion not in _SIDES:
            raise InputError(
                f"Row {row} of the labels has the opinion {opinion!r}. "
                "Write praise, complaint or none, or leave it blank."
            )
    table = table[(table["aspect"] != "") | (table["opinion"] != "")]
    if (table["text"] == "").any():
        raise InputError("A label has no text. Put the clause that it is about in the column text.")
    return table.drop_duplicates().sort_values(list(COLUMNS), ignore_index=True)


def labelled_aspects(labels: pd.DataFrame) -> list[str]:
    """The aspects that checked `labels` name, each once."""
    names = {name_key(name): name for name in sorted({*labels["aspect"]} - {""})}
    return [name for key, name in names.items() if key not in _NO_ASPECT]


@dataclass(frozen=True, eq=False)
class Labels:
    """What is known of some texts, whatever their capitals and punctuation.

    Attributes:
        code: ``[text]``, from its words.
        side: ``[text]``: 1 for praise, -1 for complaint, 0 for neither, NaN if not known.
        aspect: ``[text, aspect]``: 1 or 0, or a row of NaN if not known.
    """

    code: np.ndarray
    side: np.ndarray
    aspect: np.ndarray

    @classmethod
    def of(cls, labels: pd.DataFrame, text: Text, aspects: Sequence[str]) -> "Labels":
        """A row for each of checked `labels`, whose `text` is given cut.

        Rows with the same words pool their aspects. If their sides differ, none is taken.
        """
        first_clause = np.searchsorted(text.clauses.review, np.arange(len(labels) + 1))
        code = span_codes(text, text.clauses.bounds[first_clause])
        keys = np.array([name_key(name) for name in labels["aspect"]], object)
        marks = 1.0 * (keys[:, None] == np.array([name_key(name) for name in aspects], object))
        marks[(labels["aspect"] == "").to_numpy()] = np.nan
        aspect = pd.DataFrame(marks).groupby(code).transform("max").to_numpy(np.float32)
        sides = labels["opinion"].map(_SIDES).astype(float).groupby(code)
        side = sides.transform("max").where(sides.transform("nunique") == 1)
        return cls(code, side.to_numpy(np.float32), aspect.reshape(marks.shape))

    def override(self, opinions: Opinions, text: Text) -> Opinions:
        """`opinions` of `text`, with the labels' word on each clause or sentence that has one."""
        if not len(self.code):
            return opinions
        codes, first = np.unique(self.code, return_index=True)
        of_clause, of_sentence = (
            pd.Index(codes).get_indexer(span_codes(text, spans.bounds))
            for spans in (text.clauses, text.sentences)
        )
        found = np.where(of_clause >= 0, of_clause, of_sentence[text.sentence_of_clause])
        side = np.where(found >= 0, self.side[first[found]], np.nan)
        aspect = np.where(found[:, None] >= 0, self.aspect[first[found]], np.nan)
        known, judges = ~np.isnan(side), np.abs(side) == 1
        tone = side * np.maximum(side * opinions.tone, 2)
        return replace(
            opinions,
            p_aspect=np.where(np.isnan(aspect), opinions.p_aspect, aspect),
            p_opinion=np.where(known, judges, opinions.p_opinion),
            p_praise=np.where(judges, side > 0, opinions.p_praise),
            tone=np.where(known, tone, opinions.tone),
            about_rival=opinions.about_rival & ~judges,
            quotable=np.where(known, judges, opinions.quotable),
            is_labelled=found >= 0,
        )


def worth_labelling(
    opinions: Opinions, reviews: Sequence[str], aspects: Sequence[str], count: int
) -> pd.DataFrame:
    """The `count` clauses whose labels would teach most, as a sheet to fill in.

    They judge, but their side or their aspect is in doubt. The aspects take turns, and a text
    comes once. The index is each clause's position in `opinions`.
    """
    if count < 1:
        raise InputError(f"The number of clauses to label is {count}; it must be 1 or more.")
    chances = np.column_stack([opinions.p_aspect, opinions.p_general])
    likeliest = chances.argmax(axis=1)
    side_doubt = 4 * opinions.p_praise * (1 - opinions.p_praise)
    aspect_doubt = (4 * chances * (1 - chances)).max(axis=1)
    worth = np.sqrt(opinions.p_opinion) * (side_doubt + aspect_doubt + 0.01)
    rows = np.flatnonzero(~opinions.is_labelled & ~opinions.about_rival)
    rows = rows[np.argsort(-worth[rows], kind="stable")[: _SHORTLIST * count]]
    sheet = pd.DataFrame({"text": opinions.texts(reviews, rows), "aspect": "", "opinion": ""}, rows)
    sheet["predicted_aspect"] = np.array([*aspects, GENERAL])[likeliest[rows]]
    sheet["p_praise"] = opinions.p_praise[rows]
    sheet = sheet[~sheet["text"].str.lower().duplicated()]
    turn = sheet.groupby("predicted_aspect").cumcount().to_numpy()
    return sheet.iloc[np.argsort(turn, kind="stable")[:count]]
