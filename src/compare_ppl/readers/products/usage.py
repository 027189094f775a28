"""What the reviews themselves show about names.

Writers capitalise "Accord" and not "fit", they put "Regal" after "Buick" and after no other brand,
and they never compare anything with "GPS". Counting that needs no list for any kind of product.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from compare_ppl.files.records import Record
from compare_ppl.language.english.lexicon import STOP_WORDS
from compare_ppl.language.stream import SPACE
from compare_ppl.language.text import Text
from compare_ppl.language.tokeniser import LOWER, UPPER
from compare_ppl.language.words import FUNCTION_WORDS, is_code, is_ordinary, is_verb, word_set
from compare_ppl.readers.products.forms import NameIndex
from compare_ppl.readers.products.matches import Matches
from compare_ppl.readers.products.nearby import Nearby

_BEFORE_STANDARD = word_set("the my our a an old previous")
_BEFORE_KINDS = word_set("any most many some other small large big full size sized compact")


@dataclass(frozen=True)
class NameSettings(Record):
    """The tuned numbers of the finder of names.

    Attributes:
        likely: the share of capitals at which a dictionary word is a name, where its place in the
            sentence suggests one: "I prefer the focus".
        possible: the same where it allows one: "my focus".
        doubtful: the same where it speaks against one: "Focus on the road".
        frequent: the uses from which a word can be seen to be no rival.
        rival_share: of a rival's uses, at least this share follow "than".
        one_brand: of a model's uses after a brand, this share follow its own.
        adjective_share: of an adjective's uses with a capital, this share precede a noun.
        kind_share: of the uses of a kind of thing, this share follow "any", "small" or the like.
    """

    kind = "name settings"

    likely: float = 0.2
    possible: float = 0.5
    doubtful: float = 0.75
    frequent: int = 20
    rival_share: float = 0.02
    one_brand: float = 0.8
    adjective_share: float = 0.35
    kind_share: float = 0.08


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS and word not in STOP_WORDS


@dataclass(frozen=True)
class Usage(Record):
    """What a sample of reviews shows.

    Attributes:
        shares: how often each form has a capital in mid-sentence, in the reviews of other products
            and in those of its own.
        common: dictionary words that have a capital only now and then.
        features: words that look like names but describe: "GPS", "Japanese", "SUV", "XL".
        models: words that name a brand's models outside the catalogue.
        wider: lines of products that have models outside the catalogue.
    """

    kind = "name usage"

    shares: dict[str, list[float]] = field(default_factory=dict)
    common: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    wider: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, text: Text, index: NameIndex, found: Matches, own: np.ndarray, settings: NameSettings
    ) -> Self:
        """Count in `text`, where `own` tells which of the `found` fit the product under review."""
        review, capital = text.sentences.review[text.sentences.of_token], text.shape != LOWER
        capitals, tokens = (np.bincount(review, w, len(text.reviews)) for w in (capital, None))
        telling = ((capitals > 0) & (2 * capitals < tokens))[review]  # some write in one case
        telling[text.sentences.bounds[:-1]] = False
        keys = [form.key for form in found.forms]
        facts = (flags.tolist() for flags in (own, telling[found.start], capital[found.start]))
        seen = Counter(zip(keys, *facts, strict=True))

        def share(key: str, is_own: bool) -> float:
            plain, marked = (seen[key, is_own, True, case] for case in (False, True))
            return (marked + 0.5) / (plain + marked + 1)

        def count(where: np.ndarray) -> np.ndarray:
            return np.bincount(text.word[where], minlength=len(text.vocabulary))

        def words(where: np.ndarray) -> tuple[str, ...]:
            return tuple(sorted(text.vocabulary.words[n] for n in np.flatnonzero(where)))

        standard = np.flatnonzero(text.is_in(word_set("than"))[:-3]) + 1
        for _ in range(2):
            standard += text.at(standard).is_in(_BEFORE_STANDARD)
        uses, marked, compared = count(review >= 0), count(telling & capital), count(standard)
        is_feature = (uses >= settings.frequent) & (compared < settings.rival_share * uses)
        is_short = (text.vocabulary.table(len) <= 3) & text.vocabulary.table(str.isalpha)
        is_feature |= is_short & (count(text.shape == UPPER) > 0) & (compared == 0)  # "the UI"
        common = words((count(telling & ~capital) > marked) & (marked > 0))

        found = found.longest(found.stop < len(text.word))
        is_noun = text.vocabulary.table(_is_content)[text.word] & ~capital & (text.gap == SPACE)
        is_kind = count(capital & np.roll(is_noun, -1)) >= 1 + settings.adjective_share * marked
        is_kind |= count(text.follows(text.is_in(_BEFORE_KINDS))) >= 2 + settings.kind_share * uses
        editions = found.stop[~found.flag("lead") & (text.gap[found.stop] == SPACE)]
        is_kind |= count(editions[capital[editions]]) >= 2 + settings.kind_share * uses
        return cls(
            {key: [share(key, False), share(key, True)] for key in sorted(set(keys))},
            tuple(filter(is_ordinary, common)),
            words(is_feature | is_kind & (count(capital) > 0)),
            *_other_models(text, index, found, settings),
        )


def _other_models(
    text: Text, index: NameIndex, found: Matches, settings: NameSettings
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words that follow one brand and no other, and the lines that model numbers follow."""
    leads = found.take(np.flatnonzero(found.flag("lead") & (text.gap[found.stop] == SPACE)))
    after = Nearby(text, leads.stop - 1, 1).words()
    pairs = list(zip(Nearby(text, leads.stop - 1).words(), after, strict=True))
    after_any = Counter(after)
    named = Counter(np.array(after, object)[text.shape[leads.stop] != LOWER].tolist())
    models = {
        word
        for (_, word), uses in Counter(pairs).items()
        if uses >= max(2, settings.one_brand * after_any[word])
        if 4 * named[word] >= uses or (uses > 2 and len(index.brands) > 2 and not is_verb(word))
        if _is_content(word) and word not in index.words
    }
    lines = Counter(line for line, word in pairs if is_code(word) and word not in index.prefixes)
    wider = (line for line, uses in lines.items() if uses >= 2 and line not in index.brands)
    return tuple(sorted(models)), tuple(sorted(wider))
