"""The English words that compare, and those around them. What praises or blames is in valence.toml.

Nothing here belongs to one kind of product.
"""

import re

from compare_ppl.language.languages import ENGLISH
from compare_ppl.language.negators import negators
from compare_ppl.language.words import word_set

# Adjectives that take -er and -est.
_SHORT_ADJECTIVES = """
    bland blurry brave bright buggy bulky bumpy calm cheap choppy classy clean clear clumsy clunky
    coarse cold comfy cool costly cosy cozy crappy crisp crude cute dark deep dim dirty dull dumb
    easy fair fancy fast fat faulty fine firm flaky flimsy fresh friendly full fussy gentle glitchy
    grainy greasy handy happy hard hardy harsh healthy heavy kind laggy lame lean light lively long
    loud lousy lovely messy muddy narrow nasty neat new nice nimble noisy old peppy plush poor
    pretty pricey pricy pure quick quiet rich risky roomy rough rude safe scary sexy shaky sharp
    shoddy short simple sleek slick slim sloppy slow smart smooth snappy soft speedy sporty stale
    steady steep stiff strong stupid sturdy sweet swift tall tasty thick thin thirsty tidy tight
    tinny tough tricky ugly warm weak wide wise wobbly yummy zippy
""".split()


def _inflect(adjective: str, ending: str) -> str:
    if re.search(r"[^aeiou]e?y$", adjective):
        return re.sub(r"e?y$", "i", adjective) + ending
    if re.fullmatch(r"[^aeiou]+[aeiou][gmnt]", adjective):
        return adjective + adjective[-1] + ending
    return adjective.removesuffix("e") + ending


BASE_FORMS = {_inflect(word, end): word for word in _SHORT_ADJECTIVES for end in ("er", "est")}
"""The adjective behind each regular comparative and superlative: "quieter" gives "quiet"."""

COMPARATIVES = word_set("better worse superior inferior preferable").union(
    word for word in BASE_FORMS if word.endswith("er")
)
SUPERLATIVES = word_set("best worst favorite favourite most least").union(BASE_FORMS) - COMPARATIVES

VERDICTS = word_set("""
    advantage advantages ahead excels improved improvement improvements improves superiority upgrade
    win winner wins won disadvantage disadvantages downgrade drawback lagged lags loser loses
""")
"""Words that state a result by themselves. Those that take an object are in phrases.toml."""

COMPARING_AMOUNTS = word_set("""more higher greater bigger larger longer increased less fewer lower
    smaller shorter lesser reduced""")
AMOUNTS = COMPARING_AMOUNTS | word_set("most least high low extra")

SPENDING = word_set("""
    $ £ € bucks dollars euros rs rupees money hundreds thousand thousands paid pay paying costing
    spend spent time weigh weighed weighs
""")
"""After "more" or "less", these are what a product costs its owner."""

NEGATORS = negators(ENGLISH) | {"doubt", "skeptical"}

PIVOTS = word_set("than unlike versus vs compared compare comparing comparison against")
"""Words that mark the next thing named as the standard of comparison."""

WEAK_PIVOTS = word_set("then den that over to from as like")
"""Words that do so only just after a comparing word: "better then", "superior to"."""

CONTRASTS = word_set("but however although though whereas while yet")
"""Words that start a clause with a new subject."""

STOPS = CONTRASTS | {";", ".", "...", "?", "!"}
PAUSES = frozenset([*",:()—", "because", "since"])

WISHES = word_set("wish wished wishing hoped hoping expected expecting figured assumed")
"""What follows these is not so."""

CONDITIONS = word_set("""
    hope hopefully expect want wanted wanting needed wonder wondering whether if should supposed
    maybe
""")
"""What follows these may not be so."""

NO_STANDARDS = word_set("""
    expected expect anticipated advertised ever before usual thought imagined needed enough happy
    pleased satisfied impressed adequate so when after until
""")
"""After one of these, "than" no longer leads to a product."""

REPORTING = word_set("""
    think thought believe imagine say said case time mean means sure convinced skeptical doubt find
    found see way like love enjoy recommend prefer pick choose call consider make makes
""")
"""Words whose negation carries on into what follows: "I don't think it is better"."""

STOP_WORDS = word_set("""
    a about above absolutely actually after again ago all almost along already also although always
    am among an and another any anyone anything are around as at away back be because been before
    being believe below best better between bit both but buy by can cannot come compare comparison
    could day definitely did do does down due during each either else enough especially even ever
    every everything fact far feel few find first for former from get give go good got great had
    half has have he her here him his how however i if in inferior instead into is it its just keep
    know last least less let like little look lot love make many may me might mine month more most
    much must my near nearly need neither never new next nice no nor not nothing noticeably now of
    off often old on once one only or other our out over overall own prefer pretty previous probably
    purchase put quite rather really same say second see seem several she should significantly since
    slightly so some something still such superior sure take tell than that the their them then
    there these they thing think this those though three through time to too try twice two under
    unlike until up us use very versus vs want was way we well were what when where whereas whether
    which while who why will with without worse would year yet you your brand choice choose consider
    decide happy model notice product recommend rent replace research sell shop switch test trade
""")
"""Lemmas that say nothing about a sentence's aspect."""
