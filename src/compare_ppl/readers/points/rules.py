"""Which of the things that a corpus says are points, as rules for `reader.matches`."""

import numpy as np
import pandas as pd

from compare_ppl.language.languages import ENGLISH
from compare_ppl.readers.points.clauses import COMPLAINT, Clauses
from compare_ppl.readers.points.concepts import leaders
from compare_ppl.readers.points.reader import ANY_NOUN, matches
from compare_ppl.readers.points.settings import PointSettings
from compare_ppl.readers.points.terms import Terms
from compare_ppl.readers.points.uses import IMPLIED, MENTIONED, NO_NOUN, SAID, TOPIC

NOTHING, THING, EVENT, VERDICT, DENIAL = range(5)
"""What a concept is on one side: no point by itself, or one like "transmission problems",
"uninstalled", "too expensive" or "stopped working"."""

_PRECEDENCE = np.array([0, 1, 1.5, 1.5, 2.5])  # of each kind, where a clause has several
_NEEDS = np.array([SAID, TOPIC, IMPLIED, IMPLIED, SAID])  # the least part of a member
_KEY = ["side", "concept"]
_MOST_RULES = 1000
_GRADES = "bad poor worst worse terrible horrible awful pathetic good great better average low"


def described(uses: pd.DataFrame, clauses: Clauses, terms: Terms) -> pd.DataFrame:
    """The `uses` with what else `find_rules` asks of them."""
    text, last, judge = clauses.text, uses["last"].to_numpy(), uses["judge"].to_numpy()
    is_led = (judge != last) & (clauses.is_negator | ~clauses.is_small)[judge]  # not "have to"
    return uses.assign(
        weight=terms.weight[uses["term"]],
        is_noun=terms.is_noun[uses["term"]],
        is_verb=text.vocabulary.table(_is_participle)[text.word[last]],
        is_denied=(uses["part"] == SAID) & (is_led | clauses.is_negated[last]),
        is_listed=text.language == ENGLISH,
        is_graded=clauses.among(_GRADES)[judge],
        focus=1 / np.bincount(uses["clause"])[uses["clause"]],
    )


def _is_participle(word: str) -> bool:
    return word.endswith(("ed", "ing"))


def find_rules(uses: pd.DataFrame, vectors: np.ndarray, settings: PointSettings) -> pd.DataFrame:
    """From `described` uses that have a `review` and a `product`, and the concepts' `vectors`.

    The rules of one point have one `host`, the label of the rule that it is named for. That one
    has a `kind`, and the noun that the point is `about`, if it usually has one.
    """
    concepts, uses = _concepts(uses, settings), uses[uses["part"] > MENTIONED]
    rules = _with_hosts(_candidates(concepts, uses, settings), vectors, settings)
    return _best(rules, matches(uses, rules), settings)


def _concepts(uses: pd.DataFrame, settings: PointSettings) -> pd.DataFrame:
    """A row for each concept and side, with the `kind` of point that most of its uses make."""
    means = {name: (name, "mean") for name in ("weight", "is_noun", "is_verb", "is_listed")}
    usual = uses.groupby("concept").agg(uses=("part", "size"), **means)
    marks = {
        "count": uses["part"] > MENTIONED,
        "judged": uses["is_target"] & (uses["part"] != SAID),
        "said": uses["part"] == SAID,
        "alone": (uses["part"] == SAID) & (uses["about"] == NO_NOUN),
    }
    own = uses[[*_KEY, "is_denied", "is_graded"]].assign(**marks).groupby(_KEY).sum()
    own = own[own["count"] >= settings.fewest_reviews].reset_index().join(usual, on="concept")
    said, count, is_telling = own["said"], own["count"], own["weight"] > settings.least_weight
    is_denial = own["is_denied"] > said / 2
    is_enough = (said > 0.4 * count) | (said > settings.many)
    is_enough &= said > own["uses"] / 15  # not "don't drive", among cars
    # What most reviews speak of, but seldom grade, is only the setting: the room, the flight.
    is_setting = own["uses"] > settings.setting_share * uses["review"].nunique()
    is_setting &= (own["is_graded"] < settings.setting_graded * count) & (count > 2 * settings.many)
    kinds = {
        DENIAL: is_denial & is_enough & (said > own["judged"]),
        VERDICT: ~is_denial & (said > own["judged"] / 2) & (said > count / 5),
        THING: is_telling & (own["is_noun"] > 0.5) & (own["judged"] > count / 30) & ~is_setting,
        EVENT: is_telling & (own["is_verb"] > 0.1) & (count > own["uses"] / 2),
    }
    own["kind"] = np.select(list(kinds.values()), list(kinds), NOTHING)
    rarity = np.log(10 * own["uses"].max() / own["uses"]) ** 0.5
    is_vague = (own["weight"] < settings.telling_weight) & (own["alone"] < 0.35 * said)
    is_vague |= ~is_telling & (own["side"] == COMPLAINT)  # "small"
    # With no list of a language's empty verdicts, only a noun shows that something is concrete.
    is_unknown = (own["is_listed"] < 0.5) & (own["is_noun"] < 0.5)
    own = own.assign(
        priority=own["weight"] * rarity * _PRECEDENCE[own["kind"]],
        needs_noun=(own["kind"] == VERDICT) & is_vague | (own["kind"] > THING) & is_unknown,
        needs=_NEEDS[own["kind"]],
    )
    return own[own["kind"] != NOTHING]


def _candidates(
    concepts: pd.DataFrame, uses: pd.DataFrame, settings: PointSettings
) -> pd.DataFrame:
    """A rule for each concept. A verdict such as "small" has one for each noun, and none alone."""
    uses = uses[(uses["about"] >= 0) & (uses["about"] != uses["concept"])]
    uses = uses.merge(concepts.loc[concepts["kind"] > THING, [*_KEY, "needs"]])
    pairs = uses[uses["part"] >= uses["needs"]].groupby([*_KEY, "about"]).size()
    share = pairs / pairs.groupby(_KEY).transform("sum")
    pairs = pd.DataFrame({"pairs": pairs, "share": share}).reset_index().merge(concepts)
    whole = pairs[["side", "about"]].join(concepts.set_index(_KEY)["count"], ["side", "about"])
    fewest = (settings.pair_share * whole["count"] * pairs["needs_noun"]).fillna(0)
    pairs = pairs[pairs["pairs"] >= fewest.clip(settings.fewest_reviews, settings.many)]
    is_usual = (pairs["share"] > settings.usual_share) & (pairs["pairs"] > pairs["count"] / 3)
    singles = concepts.merge(pairs.loc[is_usual, [*_KEY, "about"]], "left").assign(of=ANY_NOUN)
    singles = singles[~singles["needs_noun"] | singles["about"].notna()]
    pairs = pairs[pairs["needs_noun"] & ~is_usual]
    pairs = pairs.assign(of=pairs["about"], count=pairs["pairs"], priority=3 * pairs["priority"])
    rules = pd.concat([singles, pairs], join="inner")
    return rules.nlargest(_MOST_RULES, "count").reset_index(drop=True)


def _with_hosts(rules: pd.DataFrame, vectors: np.ndarray, settings: PointSettings) -> pd.DataFrame:
    """Each rule joins a like and larger one of its kind, as "gear" does "transmission"."""
    kind, side, of = (rules[name].to_numpy() for name in ("kind", "side", "of"))
    own, family = vectors[rules["concept"]], np.maximum(kind, EVENT)
    fits = np.all([each[:, None] == each for each in (side, of, family)], axis=0)
    fits &= own @ own.T > settings.twin_likeness
    return rules.assign(host=leaders(np.arange(len(rules)), fits))


def _best(rules: pd.DataFrame, found: pd.DataFrame, settings: PointSettings) -> pd.DataFrame:
    """The rules of the points with the most merit, the largest point's first.

    A point's merit is its reviews, plus how far they gather under few products (half of G²). So a
    problem that only one small product has ranks with those that are common to all. Clauses that
    say much else count less.
    """
    found["host"] = rules["host"].to_numpy()[found["rule"]]
    own = found.drop_duplicates(["host", "review"]).groupby(["host", "product"]).size()
    size, usual = own.groupby("host").sum(), found["product"].value_counts(normalize=True)
    gathering = (own - 1) * np.log(own.div(size, level="host").div(usual, level="product"))
    merit = size + gathering.groupby("host").sum().clip(0)
    merit *= found.groupby("host")["focus"].mean() ** 0.5
    points = rules.assign(size=size, merit=merit)
    least = settings.least_merit * found["review"].nunique() ** 0.5
    points = points[(points["size"] >= settings.fewest_reviews) & (points["merit"] > least)]
    place = points.groupby("side")["merit"].rank("first", ascending=False)
    most = np.where(points["side"] == COMPLAINT, settings.most_complaints, settings.most_praise)
    size = rules["host"].map(points["size"][place <= most]).dropna()
    return rules.loc[size.sort_values(ascending=False, kind="stable").index]
