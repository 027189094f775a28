"""Whether more of a thing is better, as the reviews' own opinions of it tell.

The lexicon knows "more noise" and "more room". It does not know "more popups", but reviewers who
write "too many popups" and "the popups are awful" do.
"""

import numpy as np

from compare_ppl.language.english.valence import valence
from compare_ppl.language.text import Text
from compare_ppl.language.words import word_set
from compare_ppl.readers.comparisons.syntax import WANTED, Role, word_role

_AMOUNTS = word_set("more less fewer higher lower")
_FEWEST_OPINIONS = 3
_EXPLICIT = 3.0  # "too many" and "not enough" count as this many opinions
_UNWANTED, _WANTED = 0.2, 0.6  # shares of praise; any feature draws complaints, so the first is low


def wanted_things(text: Text) -> dict[str, float]:
    """Own words for the things that `text` has more or less of, and that the lexicon lacks."""
    if not len(text.word):
        return {}
    vocabulary, lemma = text.vocabulary, text.lemma
    is_unknown = (vocabulary.table(word_role) == Role.CONTENT)[text.word]

    def after(words: str, steps: int = 1) -> np.ndarray:
        return np.roll(text.is_in(word_set(words)), steps)

    measured = np.roll(text.is_in(_AMOUNTS), 1) & is_unknown
    measured |= np.roll(measured, 1) & is_unknown
    found = valence(text, np.full(len(text.word), np.nan, np.float32))
    judged = np.where(np.abs(found.value) >= 1.2, found.value, 0)
    praise = np.sign(text.clauses.total(judged))[text.clauses.of_token]
    praise = np.where(after("no without zero"), -praise, praise) * ~measured * ~found.unreal
    excess = after("many much") & after("too", 2) | after("of") & after("full rid tired sick", 2)
    lack = (
        after("enough")
        | after("of") & after("lack plenty", 2)
        | measured & found.unreal & after("more")
    )
    praise = np.select([excess, lack], [-_EXPLICIT, _EXPLICIT], praise)

    for_it, against = (np.bincount(lemma, (s * praise).clip(0), len(vocabulary)) for s in (1, -1))
    share = (for_it + 0.5) / (for_it + against + 1)
    polarity = np.select([share < _UNWANTED, share > _WANTED], [-0.8, 0.7], 0)
    polarity[for_it + against < _FEWEST_OPINIONS] = 0
    things = {
        vocabulary.words[w]: polarity[n]
        for w, n in zip(text.word[measured], lemma[measured], strict=True)
    }
    return {WANTED + word: float(things[word]) for word in sorted(things) if things[word]}
