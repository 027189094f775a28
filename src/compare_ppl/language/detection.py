"""A quick check that text is in English, the only language that the readers of text know.

It looks for signs of another language and not for signs of English, which terse notes, stemmed
words and lists of product names lack.
"""

import re
import warnings
from collections.abc import Collection
from itertools import islice

from compare_ppl.errors import DataWarning

_TEXTS_SAMPLED = 300
_CHARACTERS_SAMPLED = 600
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile("[^\x00-\u024f]")

_ENGLISH = """
    the and is are was were than of to it its this that with for but not have has had i my we you
    they very much more less better worse best good bad great from at on be would
"""
# Frequent words that are neither English words nor common stems of them.
_OTHER_LANGUAGES = {
    "Dutch": "het een niet dan ik zijn maar voor ook veel heel erg goed beter geen deze naar",
    "French": """le les des du une est et que qui pas avec dans sur je nous mais très sont ce cette
        qu mieux meilleur meilleure moins beaucoup était bien trop""",
    "German": """der das und ist nicht ein eine einen als mit sehr ich wir auch aber für auf zu von
        dem viel besser schlechter sind nur noch deutlich""",
    "Indonesian": "yang lebih dari tidak ini itu dengan sangat untuk saya daripada bagus",
    "Italian": "il di che è più della del molto sono gli nel meglio migliore questo anche",
    "Polish": "jest nie się niż bardzo że jak ale lepszy lepiej od",
    "Portuguese": "é não muito uma os melhor pior com mas foi em da ao",
    "Scandinavian": "och og är er att inte ikke det än som på mycket meget bättre bedre jeg",
    "Spanish": "el la los las de es y una más muy pero por para con mejor peor mucho en se lo",
    "Turkish": "bir ve çok daha için değil bu iyi ama göre",
}
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_FOREIGN_WORDS = frozenset(" ".join(_OTHER_LANGUAGES.values()).split())


def warn_unless_english(texts: Collection[str], source: str) -> None:
    """Warn if most of an evenly spaced sample of `texts` is in some other language."""
    step = max(1, len(texts) // _TEXTS_SAMPLED)
    # Slicing spares a walk over a million texts; `take` does it by position for pandas and NumPy.
    if hasattr(texts, "take"):
        sample = texts.take(list(range(0, len(texts), step)))
    else:
        sample = islice(texts, 0, None, step)
    words = [_WORD.findall(text[:_CHARACTERS_SAMPLED].lower()) for text in sample]
    verdicts = [_is_foreign(text) for text in words if text]
    if 2 * sum(verdicts) > len(verdicts):
        warnings.warn(
            f"{source}: most of the text does not look like English ({sum(verdicts)} of "
            f"{len(verdicts)} texts sampled). compare-ppl knows only English words and grammar, "
            "so results may be poor. Translate the text first.",
            DataWarning,
            stacklevel=2,
        )


def _is_foreign(words: list[str]) -> bool:
    english = sum(word in _ENGLISH_WORDS for word in words)
    letters = "".join(words)
    if english < 2 and 3 * len(_OTHER_SCRIPT.findall(letters)) > len(letters):
        return True
    # One accent or one "de" is a dish or a name. Another language has them throughout.
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in words)
    return foreign >= max(2, 2 * english + 1, 0.12 * len(words))
