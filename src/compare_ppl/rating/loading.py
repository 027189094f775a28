"""Opening a saved rater."""

from scipy import sparse

from compare_ppl.errors import InputError
from compare_ppl.files.storage import FilePath, load_archive
from compare_ppl.rating.base import KIND, VERSION, Rater
from compare_ppl.rating.majority import MajorityRater
from compare_ppl.rating.ordinal import OrdinalRater
from compare_ppl.rating.perceptrons import GoodGriefRater, PRankRater

_RATERS: tuple[type[Rater], ...] = (OrdinalRater, GoodGriefRater, PRankRater, MajorityRater)


def load_rater(path: FilePath) -> Rater:
    """Read what a rater's `save` or ``compare-ppl rate fit`` wrote. No code in the file is run."""
    _, meta, arrays = load_archive(path, KIND, VERSION)
    try:
        rater = {each._format_name: each for each in _RATERS}[meta["rater"]]._restore(meta, arrays)
        # Parts that do not fit together show in any prediction.
        blank = sparse.csr_array((1, rater._features), dtype="float32")
        rater._stars(rater._predict(blank, with_agreement=True))
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: its parts do not match. Fit it anew.") from error
    return rater
