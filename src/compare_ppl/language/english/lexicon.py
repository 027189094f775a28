"""A general English lexicon for comparisons: which words praise, blame, negate and compare.

Nothing here belongs to one kind of product. A polarity is positive when the word speaks for the
thing it is said of, and is near zero when that depends on the aspect ("bigger").
"""

import re
from collections.abc import Iterator

# Adjectives that take -er and -est, by polarity.
_SHORT_ADJECTIVES = {
    1.0: """brainy brave bright brisk calm cheap classy clean clear comfy cool cosy cozy crisp
        cute easy fair fast fine fit fresh friendly gentle handy happy hardy healthy kind lively
        lovely neat nice nimble peppy pretty pure quick quiet rich roomy safe sane sexy sharp
        simple sleek slick smart smooth snappy speedy sporty steady strong sturdy sweet swift
        tasty tidy trusty wise yummy zippy""",
    0.5: """fancy firm full lean light new plush slim soft thin tight tough warm wide""",
    0.25: """deep far long tall""",
    -0.5: """hard harsh loud narrow old stiff""",
    -0.25: """cold dark fat short thick""",
    -1.0: """bland bleak blurry buggy bulky bumpy choppy clumsy clunky coarse costly crappy crude
        dim dirty dull dumb faulty flaky flimsy fussy glitchy grainy greasy heavy laggy lame lousy
        messy muddy nasty noisy poor pricey pricy risky rough rude scary shaky shoddy sloppy slow
        stale steep stupid thirsty tinny tricky ugly weak wobbly""",
}
_IRREGULAR_COMPARATIVES = {"better": 1.0, "superior": 1.0, "preferable": 1.0}
_IRREGULAR_COMPARATIVES |= {"worse": -1.0, "inferior": -1.0}

# Words that compare with help ("more mature"), beyond the praise and blame of valence.toml.
_PLAIN = {
    1.0: """adaptable advanced compatible competitive complete concise decent desirable detailed
        expressive functional mature natural nutritious popular productive readable
        resilient rugged scalable usable valuable well""",
    -1.0: """bloated complex dangerous dislike fragile harmful insecure miss obsolete problematic
        suck suffered suffers verbose vulnerable""",
}

# Words that state a result by themselves. Those that take an object are in phrases.toml.
_VERDICTS = {
    1.0: """advantage advantages ahead excels improved improvement improvements improves
        superiority upgrade win winner wins won""",
    -1.0: """disadvantage disadvantages downgrade drawback lagged lags loser loses
        underperformed underperforms""",
}

# Things one wants more of, or less of, beyond those of valence.toml.
_MEASURES = {
    1.0: """lifespan reliability run runs runtime safety""",
    -1.0: """$ £ € blur bucks bulk complexity costing dollars emissions euros expense fat fuss
        grain headaches hundreds money overhead paid pain pay paying repairs rs rupees spend spent
        thousand thousands time wear weigh weighed weighs""",
}

# Words of amount or degree: +1 for more of something, -1 for less.
_AMOUNTS = {
    1.0: "more most higher greater bigger larger longer increased extra high double",
    -1.0: "less least fewer lower smaller shorter lesser reduced low half",
}


def _inflect(adjective: str, ending: str) -> str:
    if adjective == "far":
        return "farth" + ending
    if re.search(r"[^aeiou]e?y$", adjective):
        return re.sub(r"e?y$", "i", adjective) + ending
    if re.fullmatch(r"[^aeiou]+[aeiou][gmnt]", adjective):
        return adjective + adjective[-1] + ending
    return adjective.removesuffix("e") + ending


def _entries(lists: dict[float, str]) -> Iterator[tuple[str, float]]:
    return ((word, polarity) for polarity, words in lists.items() for word in words.split())


BASE_FORMS = {_inflect(word, "er"): word for word, _ in _entries(_SHORT_ADJECTIVES)}
"""The adjective behind each regular comparative: "quieter" gives "quiet"."""

COMPARATIVES = {
    **{_inflect(word, "er"): polarity for word, polarity in _entries(_SHORT_ADJECTIVES)},
    **_IRREGULAR_COMPARATIVES,
}
"""Comparative adjectives, with their polarity."""

VERDICTS = dict(_entries(_VERDICTS))
"""Words such as "wins" and "improvement", with their polarity."""

SUPERLATIVES = {_inflect(word, "est"): polarity for word, polarity in _entries(_SHORT_ADJECTIVES)}
SUPERLATIVES |= {"best": 1.0, "favorite": 1.0, "favourite": 1.0, "worst": -1.0}

# These base forms mostly mean something else: "pretty slow", "kind of", "a fair bit".
_OTHER_MEANING = {"pretty", "kind", "fair", "fit", "far", "full", "fine", "light", "new", "fat"}

PLAIN_WORDS = {
    **{word: p for word, p in _entries(_SHORT_ADJECTIVES) if word not in _OTHER_MEANING},
    **dict(_entries(_PLAIN)),
}
"""Praise and blame that is not comparative in form."""

MEASURES = dict(_entries(_MEASURES))
AMOUNTS = dict(_entries(_AMOUNTS))

COMPARING_AMOUNTS = AMOUNTS.keys() - {"most", "least", "high", "low", "extra", "half", "double"}
POLARITIES = MEASURES | PLAIN_WORDS | VERDICTS | SUPERLATIVES | COMPARATIVES | AMOUNTS

NEGATORS = frozenset(
    """not no never nothing none neither nor nowhere hardly barely scarcely without cannot n't
    doubt skeptical""".split()
)

PIVOTS = frozenset("than unlike versus vs compared compare comparing comparison against".split())
"""Words that mark the next thing named as the standard of comparison."""

WEAK_PIVOTS = frozenset("then den that over to from as like".split())
"""Words that do so only just after a comparing word: "better then", "superior to"."""

CONTRASTS = frozenset("but however although though whereas while yet".split())
"""Words that start a clause with a new subject."""

STOPS = CONTRASTS | {";", ".", "...", "?", "!"}
PAUSES = frozenset([*",:()—", "because", "since"])

WISHES = frozenset("wish wished wishing hoped hoping expected expecting figured assumed".split())
"""What follows these is not so."""

CONDITIONS = frozenset(
    """hope hopefully expect want wanted wanting needed wonder wondering whether if should supposed
    maybe""".split()
)
"""What follows these may not be so."""

NO_STANDARDS = frozenset(
    """expected expect anticipated advertised ever before usual thought imagined needed enough happy
    pleased satisfied impressed adequate so when after until""".split()
)
"""After one of these, "than" no longer leads to a product."""

REPORTING = frozenset(
    """think thought believe imagine say said case time mean means sure convinced skeptical
    doubt find found see way like love enjoy recommend prefer pick choose call consider make
    makes""".split()
)
"""Words whose negation carries on into what follows: "I don't think it is better"."""

THEMES = tuple(
    tuple(theme.split())
    for theme in (
        "price cost cheap expensive money value affordable pricey costly inexpensive overpriced",
        "noise quiet loud noisy silent",
        "size room space roomy spacious big large small compact bulky cramped",
        "weight light heavy weigh lightweight",
        "speed power performance fast slow quick powerful sluggish",
        "comfort comfortable uncomfortable comfy ergonomic",
        "reliability reliable unreliable dependable durable sturdy flimsy problem repair",
        "style looks styling design stylish attractive beautiful ugly sleek",
        "ease easy simple intuitive difficult confusing complicated",
        "efficiency economy efficient economical consumption",
    )
)
"""Lemmas that speak of the same quality in any product. They rarely share a sentence, so no
count of a small corpus would bring them together."""

STOP_WORDS = frozenset(
    """a about above absolutely actually after again ago all almost along already also although
    always am among an and another any anyone anything are around as at away back be because
    been before being believe below best better between bit both but buy by can cannot come
    compare comparison could day definitely did do does down due during each either else enough
    especially even ever every everything fact far feel few find first for former from get give
    go good got great had half has have he her here him his how however i if in inferior instead
    into is it its just keep know last least less let like little look lot love make many may me
    might mine month more most much must my near nearly need neither never new next nice no nor
    not nothing noticeably now of off often old on once one only or other our out over overall
    own prefer pretty previous probably purchase put quite rather really same say second see seem
    several she should significantly since slightly so some something still such superior sure
    take tell than that the their them then there these they thing think this those though three
    through time to too try twice two under unlike until up us use very versus vs want was way we
    well were what when where whereas whether which while who why will with without worse would
    year yet you your
    brand choice choose consider decide happy model notice product recommend rent replace research
    sell shop switch test trade""".split()
)
"""Lemmas that say nothing about a sentence's aspect."""
