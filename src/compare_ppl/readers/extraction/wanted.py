"""Whether more of a thing is better, as the reviews' own opinions of it tell.

The lexicon knows "more noise" and "more room". It does not know "more popups", but reviewers who
write "too many popups" and "the popups are awful" do.
"""

import numpy as np
import pandas as pd

from compare_ppl.language.english.valence import word_valence
from compare_ppl.language.negators import negators
from compare_ppl.language.text import Text
from compare_ppl.language.words import word_set
from compare_ppl.readers.comparisons.settings import ComparisonSettings
from compare_ppl.readers.comparisons.syntax import WANTED, Role, word_role
from compare_ppl.readers.products.nearby import Nearby

_AMOUNTS = word_set("more less fewer higher lower")
_FEWEST_OPINIONS = 3  # "too many" and "not enough" each count as this many


def wanted_things(text: Text, settings: ComparisonSettings) -> dict[str, float]:
    """Own words for the things that `text` has more or less of, and that the lexicon lacks."""
    measured = set(Nearby(text, np.flatnonzero(text.is_in(_AMOUNTS)), 1).words())
    at = np.flatnonzero(text.is_in(frozenset(w for w in measured if word_role(w) == Role.CONTENT)))
    if not len(at):
        return {}
    before, clauses = Nearby(text, at, -1), text.clauses
    tone = np.sign(clauses.total(np.trunc(text.vocabulary.table(word_valence))[text.word]))
    tone[clauses.total(text.is_in(negators(text.language))) > 0] = 0
    excess = before(word_set("many much")) & Nearby(text, at, -2)(word_set("too"))
    rules = [excess, before(word_set("enough")), before(_AMOUNTS)]
    praise = np.select(rules, [-_FEWEST_OPINIONS, _FEWEST_OPINIONS, 0], tone[clauses.of_token[at]])
    sums = pd.DataFrame({"for": praise.clip(0), "all": abs(praise)}, Nearby(text, at).words())
    sums = sums.groupby(level=0).sum().query(f"all >= {_FEWEST_OPINIONS}")
    share, (low, high) = (sums["for"] + 0.5) / (sums["all"] + 1), settings.wanted
    polarity = settings.learned * ((share > high).astype(float) - (share < low))
    return {WANTED + str(word): value for word, value in polarity.items() if value}
