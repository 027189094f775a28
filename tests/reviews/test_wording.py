"""Comparisons as people write them: what is found, and which way it is read."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.cli import main
from compare_ppl.files import read_table
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.readers.comparisons.table import find_roles, read_comparisons

CASES = Path(__file__).with_name("cases")
OWN, RIVAL = "Orvane Pika", "Belmont Zorax"

WORDINGS = {
    RIVAL: """
        uninstalling and going back to zorax
        use zorax instead
        Don't waste your time, download Zorax
        should have stuck with zorax
        I returned it and bought a Zorax
        Switched from Zorax, big mistake
        please make it like zorax
        why can't you be more like Zorax
        Zorax does it better
        Zorax is much much better then your app
        zorax never had this problem
        worst than zorax
        UI is not user friendly as zorax
        very slow compare to zorax
        uses more data than zorax
        twice the price of zorax
        Zorax > this
        You get better sound from the Zorax.
        It doesn't even come close to the Zorax.
        The Zorax was lovely, and this one is awful.
        The Zorax has the Pika beat on styling.
        Heavy compared to the Zorax.
        The Zorax is lighter.
    """,
    OWN: """
        never going back to zorax
        I traded in my Zorax for this one.
        no ads unlike zorax
        doesn't lag as much as zorax
        zorax is nothing compared to this
        not perfect but better than zorax
        can't believe how much better this is than zorax
        Tried the Zorax and two others, and this one is the best.
        It was between the Pika and the Zorax, and in the end I decided on the Pika.
        I tried the Zorax but it was more expensive.
        I looked at the Zorax, but this one is lovely.
        great alternative to zorax
        I bought this over the Zorax.
        I have owned a Zorax and this kettle has it beat.
    """,
    "tie": """
        It is just as quiet as the Zorax.
        About the same size as the Zorax.
        It is no better than the Zorax.
        On a par with the Zorax.
        The Pika and the Zorax are equally quick.
    """,
    "": """
        please add zorax integration
        I can't get it to sync with Zorax
        When I switch to Zorax the music stops
        I almost went with the Zorax.
        I figured that going from a Zorax to a Pika I'd have a quieter kettle, but I was wrong.
        It seemed quieter than the Zorax, but I was wrong.
        I want to use Zorax to pay
        I use it with my Zorax more than I expected
    """,
}


def winners(source, **options):
    """Each comparison's winner, by its wording alone."""
    request = Request(evidence="comparisons", aspects=1, owner_bias=False, reviews=options)
    table = read_evidence(source, request).comparisons
    rows = table.frame
    assert len(table.rows) == len(rows)
    names = np.where(
        (table.reading.logit[:, 0] > 0) != table.swapped, rows["first"], rows["second"]
    )
    return rows.assign(won=np.where(rows["winner"] == "tie", "tie", names))


@pytest.fixture(params=["at once", "from the table"])
def found(request):
    """The winners in some reviews, which must be the same by way of `extract`."""
    if request.param == "at once":
        return lambda source: winners(source, catalog=[RIVAL])
    return lambda source: winners(cp.extract(source, catalog=[RIVAL]).comparisons)


@pytest.fixture
def by_review(found):
    def run(source):
        rows = found(source)
        return rows.groupby(rows["review_row"].astype(int))["won"].agg("|".join)

    return run


def test_wordings(by_review):
    right = {line.strip(): won for won, lines in WORDINGS.items() for line in lines.splitlines()}
    reviews = pd.DataFrame({"text": [text for text in right if text], "product": OWN})
    reviews["won"] = by_review(reviews)
    assert {t: won for t, _, won in reviews.fillna("").to_numpy() if won != right[t]} == {}


def test_as_people_write(by_review):
    reviews = read_table(CASES / "as_people_write.csv")
    won = by_review(CASES / "as_people_write.csv").replace("tie", "")
    assert won.reindex(reviews.index, fill_value="").tolist() == reviews["right_winner"].tolist()


def test_apostrophes(by_review):
    assert by_review(CASES / "apostrophes.csv").tolist() == [RIVAL] * 14


def test_apostrophes_in_a_table_of_comparisons():
    sentences = [f"Aro {verb} as quiet as Bex" for verb in ("isnâ€™t", "isn&#x27;t", "isn`t")]
    table = pd.DataFrame({"sentence": sentences, "first": "Aro", "second": "Bex", "winner": ""})
    assert winners(table)["won"].tolist() == ["Bex"] * 3


def test_negation_stops_at_its_clause(by_review):
    assert by_review(CASES / "no_full_stops.csv").tolist() == [*[OWN] * 4, RIVAL, RIVAL, OWN, OWN]


@pytest.mark.parametrize(
    ("name", "catalog", "count"),
    [("shop_markup", None, 6), ("read_more", None, 6), ("alias", CASES / "alias.toml", 4)],
)
def test_counts(name, catalog, count):
    assert len(cp.extract(CASES / f"{name}.csv", catalog=catalog).comparisons) == count


def test_a_generic_phrase_links_to_no_listing():
    with pytest.raises(cp.InputError, match="no comparison"):
        cp.extract(CASES / "listing_titles.csv")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (
            "Quieter than the Zorax but more expensive.",
            [("Quieter than the Zorax", OWN), ("more expensive [than Zorax]", RIVAL)],
        ),
        (
            "As quiet as the Zorax, and cheaper.",
            [("As quiet as the Zorax", "tie"), ("cheaper [than Zorax]", OWN)],
        ),
        (
            "The Zorax is quieter, but this one is lighter.",
            [("The Zorax is quieter", RIVAL), ("this one is lighter [than Zorax]", OWN)],
        ),
        (
            "Although the Zorax has the Pika beat on styling, the Pika is the better value.",
            [
                ("Although the Zorax has the Pika beat on styling", RIVAL),
                ("the Pika is the better value [than Zorax]", OWN),
            ],
        ),
        ("Not as quiet or as quick as the Zorax.", [("", RIVAL)]),
        ("Better ride and handling than the Zorax.", [("", OWN)]),
        ("Cheaper than the Zorax, a good price.", [("", OWN)]),
    ],
)
def test_each_aspect_has_a_row_with_its_clause(found, text, rows):
    table = found(pd.DataFrame({"text": [text], "product": OWN}))
    assert list(table[["clause", "won"]].itertuples(index=False)) == rows


def test_a_share_must_be_a_fraction():
    table = pd.DataFrame({"first": ["A"], "second": "B", "first_mention": "", "second_mention": ""})
    table = read_table(table.assign(brand_share="3"))
    with pytest.raises(cp.InputError, match="'3' is not a share"):
        read_comparisons(table, find_roles(table, {}))


@pytest.mark.slow
def test_two_aspects_survive_the_extracted_file(tmp_path):
    assert main(["extract", str(CASES / "two_aspects.csv"), "--out", str(tmp_path / "a.csv")]) == 0
    for source in (tmp_path / "a.csv", CASES / "two_aspects.csv"):
        rows = cp.rank(source, aspects=["noise", "price"]).sentences
        rows = rows[rows["review_row"].astype(int) <= 5]
        assert rows["predicted_aspect"].tolist() == ["noise", "price"] * 4
        assert (rows["p_first"] > 0.5).tolist() == [True, False] * 4
