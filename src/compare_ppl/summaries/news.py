"""What a new export says that a saved ranking's reviews did not. Both are read by one reader."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from compare_ppl.language.names import name_key
from compare_ppl.outcomes import UNKNOWN
from compare_ppl.readers.evidence import Evidence
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.points.novelty import new_points
from compare_ppl.wording import counted, listed, shorten

COLUMNS = ["kind", "entity", "about", "side", "new", "of_new", "before", "of_before"]

_BY_CHANCE = 0.05  # that any share is said to have moved, if none has
_SIDES = {1: "praise", -1: "complaint"}
_SHORT = 40  # characters
_EARLIER, _FEW = 5, 20  # earlier reviews for each new one, of which a product is given a few
_NAMED = 3  # in the sentences, of each kind


def _identities(evidence: Evidence, by_date: bool) -> pd.MultiIndex:
    """What tells a review from all others. Many people write the same short text."""
    reviews = evidence.reviews
    is_short = np.fromiter(map(len, reviews.texts), int, len(reviews)) < _SHORT
    dates = reviews.dates.astype(int) if by_date and reviews.dates is not None else 0
    rows = pd.DataFrame(
        {
            "product": np.array([*map(name_key, evidence.entities), ""], object)[reviews.product],
            "text": pd.util.hash_array(np.array(reviews.texts, object)),
            "stars": is_short * np.nan_to_num(reviews.stars),
            "date": is_short * dates,
        }
    )
    return pd.MultiIndex.from_frame(rows.assign(nth=rows.groupby(list(rows)).cumcount()))


def _tally(evidence: Evidence, weight: np.ndarray) -> pd.DataFrame:
    """The `weight` of each product's reviews that say each thing, and of those that could."""
    reviews, points = evidence.reviews, evidence.points
    rows = np.flatnonzero((reviews.product != UNKNOWN) & (weight > 0))
    shape = len(evidence.entities), len(reviews)
    owns = sparse.csr_array((weight[rows], (reviews.product[rows], rows)), shape)
    aspects = [("aspect", name, side) for side in _SIDES.values() for name in evidence.aspects]
    topics = aspects + [
        ("point", n, _SIDES[s]) for n, s in zip(points.names, points.side, strict=True)
    ]
    said = [*(owns @ (evidence.sides == side) for side in _SIDES), (owns @ evidence.made).toarray()]
    could = [owns @ evidence.readable] * 2 + [owns @ evidence.can_make_points] * len(points)
    index = [(name_key(name), *topic) for name in evidence.entities for topic in topics]
    return pd.DataFrame(
        {"said": np.hstack(said).ravel(), "of": np.column_stack(could).ravel()},
        pd.MultiIndex.from_tuples(index, names=["entity", "kind", "about", "side"]),
    )


def _moved(now: Evidence, is_new: np.ndarray, saved: Evidence) -> pd.DataFrame:
    """The shares that differ, by Fisher's exact test, the clearest first. A batch counts once."""
    from scipy.stats import hypergeom

    def both(new: np.ndarray, before: np.ndarray) -> pd.DataFrame:
        table = pd.concat([_tally(now, new), _tally(saved, before)], axis=1, join="inner")
        return table.round().astype(int).set_axis(COLUMNS[4:], axis=1)

    weighed = both(now.reviews.weight * is_new, saved.reviews.weight)
    weighed = weighed.query("of_new > 0 and of_before > 0 and new + before > 0")
    new, of_new, before, of_before = weighed.to_numpy().T
    by_chance = hypergeom(of_new + of_before, new + before, of_new)
    chance = 2 * np.minimum(by_chance.cdf(new), by_chance.sf(new - 1))
    clear = chance.argsort(kind="stable")[: np.sum(chance * len(chance) < _BY_CHANCE)]
    table = both(1.0 * is_new, np.ones(len(saved.reviews))).loc[weighed.index[clear]].reset_index()
    return table.assign(entity=table["entity"].map({name_key(n): n for n in now.entities}))


def _new_points(now: Evidence, is_new: np.ndarray, saved: Evidence) -> pd.DataFrame:
    """The earlier reviews are thinned to about the new ones' mix of products."""
    reader, fresh = now.opinion_reader, np.flatnonzero(is_new)
    assert reader is not None
    counts = pd.Series(np.array(now.entities)[now.reviews.product[fresh]]).value_counts()
    most = _EARLIER * np.maximum(counts.reindex(saved.entities, fill_value=0).to_numpy(), _FEW)
    old = np.random.default_rng(0).permutation(np.flatnonzero(saved.reviews.product != UNKNOWN))
    product = pd.Series(saved.reviews.product[old])
    old = old[product.groupby(product).cumcount() < most[product]]

    def sample(evidence: Evidence, rows: np.ndarray) -> Sample:
        reviews = evidence.reviews
        products = [evidence.entities[number] for number in reviews.product[rows]]
        return Sample.of([reviews.texts[row] for row in rows], products, language=reader.languages)

    found = new_points(reader, sample(now, fresh), sample(saved, old))
    rows = [("new point", "", name, _SIDES[side], *counts) for name, side, *counts in found]
    return pd.DataFrame(rows, columns=COLUMNS)


def news_of(now: Evidence, saved: Evidence) -> pd.DataFrame:
    """The table of ``news.csv``. A review is new if `saved` lacks it, whatever its date."""
    by_date = now.reviews.dates is not None and saved.reviews.dates is not None
    ours, theirs = _identities(now, by_date), _identities(saved, by_date)
    is_new = ~ours.isin(theirs) & (now.reviews.product != UNKNOWN)
    names = np.array(now.entities, object)[now.reviews.product[is_new]]
    had = theirs.get_level_values("product").value_counts()
    rows = [
        ("reviews", name, "", "", count, count, *[had.get(name_key(name), 0)] * 2)
        for name, count in pd.Series(names).value_counts().items()
    ]
    parts = [pd.DataFrame(rows, columns=COLUMNS)]
    if is_new.any() and now.has_opinions:
        parts += [_new_points(now, is_new, saved), _moved(now, is_new, saved)]
    table = pd.concat(parts, ignore_index=True)[COLUMNS]
    return table.astype(dict.fromkeys(COLUMNS[:4], "str") | dict.fromkeys(COLUMNS[4:], int))


def news_in_words(news: pd.DataFrame, entity: str | None) -> Iterator[str]:
    """The chief `news` of one `entity`, or of all."""
    news = news if entity is None else news[news["entity"].isin([entity, ""])]
    reviews = news.query("kind == 'reviews'")
    if reviews.empty:
        yield "No review is new since the saved ranking."
        return
    first = [shorten(name) for name in reviews.query("before == 0")["entity"]]
    newcomers = f", among them the first of {listed(first, _NAMED)}" * bool(first)
    yield f"Since the saved ranking: {counted(reviews['new'].sum(), 'new review')}{newcomers}."
    moved = news[news["kind"].isin(["point", "aspect"])].sort_values(
        "kind", ascending=False, kind="stable"
    )
    for row in pd.concat([news.query("kind == 'new point'")[:_NAMED], moved[:_NAMED]]).itertuples():
        counts = (
            f"{row.new:,} of {row.of_new:,}, against {row.before:,} of {row.of_before:,} before"
        )
        if row.kind == "new point":
            yield f"A new point of {row.side}: “{row.about}” ({counts})."
            continue
        more = "More" if row.new * row.of_before > row.before * row.of_new else "Fewer"
        what = "it" if row.about == "overall" else shorten(row.about)
        verb = f"{'praise' if row.side == 'praise' else 'fault'} {what}"
        verb = f"say “{row.about}”" if row.kind == "point" else verb
        yield f"{more} of {shorten(row.entity)}'s new reviews {verb}: {counts}."
    if (news["kind"] == "reviews").all():
        yield "They say nothing clearly different from the earlier ones."
