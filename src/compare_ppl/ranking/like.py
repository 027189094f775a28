"""`--like`: the readers of a saved ranking, for a new export."""

from compare_ppl.errors import InputError
from compare_ppl.files.storage import FilePath
from compare_ppl.ranking.result import Ranking, fit_of, load
from compare_ppl.readers.evidence import Evidence

type Like = Ranking | FilePath | None


def evidence_like(like: Like) -> Evidence | None:
    """What the ranking `like` read, with the readers that read it."""
    if like is None:
        return None
    fit = fit_of(like if isinstance(like, Ranking) else load(like))
    if fit.from_release:
        raise InputError(
            "The ranking for --like was saved by an earlier version, which read reviews "
            "differently. Rank its file again with --save, and give that ranking."
        )
    if not fit.evidence.has_opinions:
        raise InputError("The ranking for --like read no opinions, so it has no reader to lend.")
    return fit.evidence
