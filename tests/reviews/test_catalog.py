import pandas as pd
import pytest

from compare_ppl import DataWarning, InputError
from compare_ppl.cli import main
from compare_ppl.files import read_table
from compare_ppl.readers.products.catalog import read_catalog
from compare_ppl.reviews import extract

EXPECTED = {"Delmar Zephyr": ["Big Z", "DZ"], "007": []}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "name,aliases\nDelmar Zephyr,Big Z|DZ\n007,\n"),
        ("c.csv", 'Product;Aliases\nDelmar Zephyr;"Big Z; DZ"\n007;\n'),
        ("c.csv", 'name,aliases\nDelmar Zephyr,"Big Z, DZ"\n007,\n'),
        ("c.csv", "name,alias\nDelmar Zephyr,Big Z\n007,\ndelmar  zephyr,DZ\n"),
        ("c.csv", "name,alias 1,alias 2\nDelmar Zephyr,Big Z,DZ\n007,,\n"),
        ("c.toml", '"Delmar Zephyr" = ["Big Z", "DZ"]\n007 = []\n'),
        ("c.toml", '\ufeff[products]\n"Delmar Zephyr" = ["Big Z", "DZ"]\n007 = []\n'),
        ("c.toml", '["Delmar Zephyr"]\naliases = ["Big Z", "DZ"]\n[007]\n'),
        (
            "c.toml",
            '[[product]]\nname="Delmar Zephyr"\naliases=["Big Z","DZ"]\n[[product]]\nname="007"',
        ),
    ],
)
def test_formats(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_catalog(tmp_path / name).aliases == EXPECTED


def test_python_values():
    assert read_catalog(EXPECTED).aliases == EXPECTED
    assert read_catalog(["NA", "null"]).aliases == {"NA": [], "null": []}
    assert read_catalog(pd.DataFrame({"name": ["NA"], "aliases": [None]})).aliases == {"NA": []}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "Delmar Zephyr\nArden Swift\n", "no column 'name'"),
        ("c.csv", "name,aliases\n", "lists no products"),
        ("c.csv", "name,aliases\nA1,\n,DZ\n", "row 3, column 'name'"),
        ("c.csv", "name\n???\n", "no letter or digit"),
        ("c.toml", "Delmar Zephyr = [", "not valid TOML"),
        ("c.toml", "Zephyr = 1.5", "needs a list of aliases"),
        ("c.toml", "[[product]]\ntitle = 'A1'", "has no name"),
        ("missing.toml", None, "cannot be read"),
    ],
)
def test_mistakes(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message) as error:
        read_catalog(tmp_path / name)
    assert name in str(error.value)


def test_a_shared_alias_warns_and_links_to_neither(pairs):
    with pytest.warns(DataWarning, match="'DZ'"):
        assert pairs("Faster than the DZ.", catalog={"A1": ["DZ"], "B2": ["DZ"]}) == []


def test_the_product_column_takes_the_catalogues_names():
    reviews = pd.DataFrame(
        {"text": "Faster than the 007.", "product": ["big z", "Zephyr", "KT-9", "kt9 ", "KT-9"]}
    )
    owners = extract(reviews, catalog=EXPECTED).comparisons["owner"]
    assert owners.tolist() == ["Delmar Zephyr"] * 2 + ["KT-9"] * 3


def test_a_brand_can_be_given():
    catalog = pd.DataFrame({"name": ["Ixo", "Jet 5", "Yy2"], "brand": ["Gale", "Gale", ""]})
    reviews = pd.DataFrame({"text": ["Faster than my Gale."], "product": "A1"})
    assert extract(reviews, catalog=catalog).comparisons["second"].tolist() == ["Ixo", "Jet 5"]
    assert read_catalog({"Ixo": {"brand": "Gale"}}).brands == {"Ixo": "Gale"}


@pytest.mark.parametrize("alias", ["blend it", "Blend", "the blender", "blendit pro", "B"])
def test_an_alias_loses_no_comparison(pairs, alias):
    texts = ["blendit is much better than this", "I recommend blendit over this"]
    texts += ["much quieter than Blendit", "go for blendit", "blendits are louder"]
    assert len(pairs(*texts, catalog={"Blendit": []})) == len(texts)
    assert len(pairs(*texts, catalog={"Blendit": [alias]})) == len(texts)


def test_a_draft_catalogue_can_be_given_back(tmp_path, example_path):
    draft = tmp_path / "catalog.csv"
    assert main(["extract", example_path, "--draft-catalog", str(draft)]) == 0
    table = read_table(draft).set_index("name")
    assert table.loc["Dunmore Titan", ["brand", "aliases"]].tolist() == ["Dunmore", "Titan"]
    assert "likely rival" in table.loc["Zentrix", "note"]

    def found(**options):
        rows = extract(example_path, **options).comparisons
        return set(rows[["review_row", "first", "second"]].itertuples(index=False))

    assert found() < found(catalog=draft)


def test_a_draft_is_written_when_nothing_compares(tmp_path):
    reviews, draft = tmp_path / "reviews.csv", tmp_path / "catalog.csv"
    reviews.write_text("text,product\nFaster than the Hexley.,A1\nbetter than hexley,A1\n")
    out = ["--out", str(tmp_path / "found.csv"), "--draft-catalog", str(draft)]
    assert main(["extract", str(reviews), *out]) == 2
    assert read_table(draft)["name"].tolist() == ["A1", "Hexley"]
