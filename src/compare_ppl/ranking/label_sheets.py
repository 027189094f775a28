"""The user's labels: one sheet may hold them for comparisons and for opinions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, find_column, read_table, require_column
from compare_ppl.files.columns import source_of
from compare_ppl.language.names import name_key, text_key
from compare_ppl.ranking.inputs import read_pairs
from compare_ppl.readers.audit.sheets import each, labels_in, latest
from compare_ppl.readers.comparisons.table import ROLES, Comparisons, read_comparisons


def split_labels(
    labels: Source | Sequence[Source] | None,
) -> tuple[list[pd.DataFrame], pd.DataFrame]:
    """The sheets' rows on comparisons, and all their rows on opinions. A later sheet prevails.

    In a sheet with the column `opinion`, a row that has no `second` is an opinion.
    """
    compared, judged = [], []
    for source in each(labels):
        sheet = read_table(source, expect=[*ROLES, "text", "opinion"])
        is_opinion = np.zeros(len(sheet), bool)
        if (second := find_column(sheet, "second")) is None:
            is_opinion[:] = bool(find_column(sheet, "text") or find_column(sheet, "opinion"))
        elif find_column(sheet, "opinion"):
            is_opinion = (sheet[second].str.strip() == "").to_numpy()
        if not is_opinion.all() or not len(sheet):
            compared.append(sheet[~is_opinion])
        if is_opinion.any():
            judged.append(labels_in(sheet[is_opinion]))
    return compared, latest(judged)


def label_keys(
    frame: pd.DataFrame, roles: Mapping[str, str], clause: bool
) -> list[tuple[str, ...]]:
    """What a label is matched by: the sentence, the two names and, if asked, the `clause`."""
    texts = [frame[roles["sentence"]], *([frame["clause"]] if clause else [])]
    names = [map(name_key, frame[roles[side]].tolist()) for side in ("first", "second")]
    return list(zip(*(map(text_key, text.tolist()) for text in texts), *names, strict=True))


def _filled_in(
    frame: pd.DataFrame, roles: dict[str, str], labels: pd.DataFrame, theirs: Mapping[str, str]
) -> tuple[pd.DataFrame, dict[str, str], pd.Index]:
    """`frame` with the answers in `labels`, its roles, and the rows of `labels` that match none."""
    clause = "clause" in frame and "clause" in labels
    keys, their_keys = label_keys(frame, roles, clause), label_keys(labels, theirs, clause)
    frame, roles, known = frame.copy(), dict(roles), set(keys)
    for role in (role for role in ("winner", "aspect") if role in theirs):
        given = zip(their_keys, labels[theirs[role]], strict=True)
        filled = {key: value for key, value in given if value.strip()}
        column = roles.setdefault(role, role)
        old = frame[column].tolist() if column in frame else np.full(len(frame), "")
        frame[column] = [filled.get(key, value) for key, value in zip(keys, old, strict=True)]
    return frame, roles, labels.index[[key not in known for key in their_keys]]


def with_earlier_labels(frame: pd.DataFrame, earlier: Comparisons) -> pd.DataFrame:
    """The comparisons found in reviews, with the labels that the same ones had `earlier`."""
    return _filled_in(frame, earlier.roles, earlier.frame, earlier.roles)[0]


def with_labels(
    frame: pd.DataFrame, roles: dict[str, str], sources: Sequence[Source]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """`frame` with the winners and aspects that `sources` fill in; a later source prevails.

    Rows are matched by their sentence and two names.
    """
    if sources and "sentence" not in roles:
        raise InputError(f"Labels are matched by sentence, and {source_of(frame)} has none.")
    for source in sources:
        labels, theirs, *_ = read_pairs(source, {})
        for role in ("sentence", "winner"):
            require_column(labels, role)
        read_comparisons(labels, theirs)  # so that a wrong value is reported in its own file
        frame, roles, strays = _filled_in(frame, roles, labels, theirs)
        if len(strays):
            message = (
                f"{len(strays):,} of {len(labels):,} rows of {source_of(labels)}, from row "
                f"{strays[0]}, match no comparison. Change only their winner and aspect."
            )
            if len(strays) == len(labels):
                raise InputError(message)
            warn(message)
    return frame, roles
