"""Stars per aspect for any review: estimators that follow scikit-learn's conventions."""

from compare_ppl.rating.loading import load_rater
from compare_ppl.rating.majority import MajorityRater
from compare_ppl.rating.ordinal import OrdinalRater
from compare_ppl.rating.perceptrons import GoodGriefRater, PRankRater

__all__ = ["GoodGriefRater", "MajorityRater", "OrdinalRater", "PRankRater", "load_rater"]
