"""Writers, bursts, templates and shared listings, among made-up reviews."""

import numpy as np
import pandas as pd
import pytest

from compare_ppl.readers.batches import weigh

WORDS = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("ar", "el", "ino", "ush") for c in "aeiou"]


@pytest.fixture
def table():
    """Two products, with 150 unrelated reviews each over a year."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "text": [" ".join(rng.choice(WORDS, 16)) for _ in range(300)],
            "product": np.arange(300) % 2,
            "stars": rng.integers(1, 6, 300).astype(float),
            "day": rng.integers(0, 365, 300),
            "writer": np.arange(300),
        }
    )


def weighed(table, more=None, **cells):
    """The weights and batches, after adding `more` reviews of product 0 that have these cells."""
    added = table.head(more or 0).assign(product=0, writer=-1, text="Great app").assign(**cells)
    table = pd.concat([table, added], ignore_index=True)
    arrays = {name: table[name].to_numpy() for name in table}
    dates = arrays["day"].astype("datetime64[D]")
    return weigh(
        table["text"].tolist(), arrays["product"], arrays["stars"], dates, arrays["writer"]
    )


def test_a_writer_counts_once_for_each_product(table):
    weight, (batch,) = weighed(table, 20, writer=1)
    assert (batch.why, len(batch.rows)) == ("writer", 20)
    assert weight[300:].sum() == pytest.approx(1)
    assert (weight[:300] == 1).all()


def test_a_burst_counts_once(table):
    weight, (batch,) = weighed(table, 60, stars=5.0, day=100 + np.arange(60) % 3)
    assert batch.why == "burst"
    assert set(range(300, 360)) <= set(batch.rows)
    assert weight[batch.rows].sum() == pytest.approx(1)


def test_a_launch_a_busy_day_of_usual_reviews_and_short_praise_are_ordinary(table):
    assert not weighed(table, 60, stars=5.0, day=np.arange(60) % 7 - 7)[1]
    assert not weighed(table, 60, day=100)[1]
    assert not weighed(table, 200, stars=5.0)[1]


def test_dates_that_are_rounded_make_no_burst(table):
    rounded = table.assign(day=table["day"] // 30 * 30)
    assert not weighed(rounded, 15, stars=5.0, day=60)[1]
    years_ago = pd.concat([rounded, table.assign(day=-400, stars=5.0, text="", writer=-1)])
    assert not weighed(pd.concat([years_ago, table.assign(day=-800, text="", writer=-1).head(9)]))[
        1
    ]


@pytest.mark.parametrize(
    "template",
    [
        "I bought these for my {} and could not be happier with the sound, five stars from {}",
        "{} loves them. Truly the best purchase that I have made all year, would recommend to {}",
    ],
)
def test_a_template_counts_once(table, template):
    texts = [template.format(WORDS[n], WORDS[-n]) for n in range(30)]
    weight, (batch,) = weighed(table, 30, text=texts)
    assert (batch.why, batch.rows.tolist()) == ("template", list(range(300, 330)))
    assert weight[300:].sum() == pytest.approx(1)
    assert not weighed(table, 30, text=texts, product=np.arange(30) % 2)[1]


def test_a_shops_notice_before_each_review_is_no_template(table):
    notice = "This review was collected as part of a promotion that the seller ran in the spring. "
    assert not weighed(table.assign(text=np.where(table["product"], notice, "") + table["text"]))[1]


def test_listings_that_share_reviews_keep_them(table):
    own = table[table["product"] == 0]
    weight, (batch,) = weighed(pd.concat([table, own.assign(product=2), own.assign(product=3)]))
    assert (batch.why, len(batch.rows)) == ("shared", 450)
    assert (weight == 1).all()
