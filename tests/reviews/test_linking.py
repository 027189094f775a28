import pandas as pd
import pytest

from compare_ppl.language.names import name_key
from compare_ppl.readers.comparisons.table import number_names

OWNER = "Fenwick Ovia"
AMBIGUOUS = "comparisons with an ambiguous name"
PHONES = {"Pomo Tel 13": [], "Pomo Tel 13 Pro": [], "Sunda Orbix S21": [], "OneLeaf 9": []}


@pytest.mark.parametrize(
    ("mention", "product"),
    [
        ("Corvo Nimbus 40D", "Corvo Nimbus 40D"),
        ("40D", "Corvo Nimbus 40D"),
        ("Corvo 40d", "Corvo Nimbus 40D"),
        ("Nimbus", "Corvo Nimbus 40D"),
        ("KT-9", "Borealis KT-9"),
        ("kt9", "Borealis KT-9"),
        ("KT 9", "Borealis KT-9"),
        ("Borealis", "Borealis KT-9"),
        ("Elkin 3", "Elkin3"),
        ("Zephyrs", "Delmar Zephyr"),
        ("ZÉPHYR", "Delmar Zephyr"),
        ("Big Z", "Delmar Zephyr"),
        ("Swift", "Arden Swift"),
        ("arden focus", "Arden Focus"),
    ],
)
def test_forms_of_a_name(read, mention, product):
    table = read(f"It is quieter than my {mention}.").comparisons
    assert table[["second", "second_mention"]].to_numpy().tolist() == [[product, mention]]


def test_possessive(pairs):
    assert pairs("The lid is tighter than the Zephyr's.") == [(OWNER, "Delmar Zephyr")]


@pytest.mark.parametrize(
    "text",
    [
        "The focus on safety is stronger than on the KT-9.",
        "A swift boil makes it handier than the KT-9.",
        "THE FOCUS OF THE DESIGN IS BETTER THAN THE KT-9",
        "Swift and quiet, and lighter than the KT-9.",
    ],
)
def test_ordinary_words_are_not_products(pairs, text):
    assert pairs(text) == [(OWNER, "Borealis KT-9")]


def test_the_corpus_decides_about_a_word_in_lower_case(pairs):
    text = "It matters more than the focus."
    as_word = ["I like its focus on safety."] * 12
    as_name = ["We also own a Focus."] * 12
    assert pairs(text, *as_word) == []
    assert pairs(text, *as_name) == [(OWNER, "Arden Focus")]


def test_a_brand_is_spread_over_its_products(read):
    table = read("It is quieter than the Arden.", "Faster than my Delmar.").comparisons
    assert table[["second", "second_mention", "brand_share"]].to_numpy().tolist() == [
        ["Arden Focus", "Arden", "0.5"],
        ["Arden Swift", "Arden", "0.5"],
        ["Delmar Zephyr", "Delmar", "1"],
    ]


def test_a_model_name_that_two_brands_share_is_not_guessed(read):
    found = read("It is quieter than the Ixo.", catalog={"Arden Ixo": [], "Corvo Ixo": []})
    assert found.comparisons.empty
    assert found.examples[AMBIGUOUS] == ("It is quieter than the Ixo.",)


def test_the_brand_of_the_reviewed_product_stands_for_it(pairs):
    assert pairs("The Arden is quieter than the KT-9.", owner="Arden Swift") == [
        ("Arden Swift", "Borealis KT-9")
    ]
    assert pairs("My old Arden was quieter than the KT-9.", owner="Arden Swift") == []


def test_a_model_outside_the_catalogue_is_not_its_brand(pairs):
    assert pairs("It is quieter than my Delmar Mistral.") == []
    text = "quieter than my delmar bora"
    assert pairs(text, "I had a Delmar Bora.", "Mum has the Delmar Bora.") == []


@pytest.mark.parametrize(
    ("mention", "product"),
    [
        ("Tel 13", "Pomo Tel 13"),
        ("Tel 13 Pro", "Pomo Tel 13 Pro"),
        ("One Leaf 9", "OneLeaf 9"),
        ("Tel 13 mini", None),
        ("Tel 12", None),
        ("Orbix S22", None),
        ("Pomo S21", None),
    ],
)
def test_neighbouring_models(pairs, mention, product):
    found = pairs(f"Faster than the {mention}.", catalog=PHONES)
    assert found == ([(OWNER, product)] if product else [])


def test_names_with_punctuation_or_inside_others(pairs):
    catalog = dict.fromkeys(["C", "C++", "Java", "JavaScript", "Node.js"], ())
    found = pairs("C++ is faster than JavaScript and node.js.", owner="", catalog=catalog)
    assert found == [("C++", "JavaScript"), ("C++", "Node.js")]


def test_the_description_in_a_shop_listing_names_nothing(pairs):
    listing = "Gale JX45 Cordless Steel Kettle with Filter (Red)"
    assert pairs("Faster than the JX45.", catalog={listing: []}) == [(OWNER, listing)]
    assert pairs("Faster than my Cordless Steel Kettle.", catalog={listing: []}) == []


def test_a_number_links_only_as_a_name(pairs):
    catalog = {"Gale Jet 300": []}
    assert pairs("It is lighter than the 300.", catalog=catalog) == [(OWNER, "Gale Jet 300")]
    assert pairs("It holds more than 300 cups.", catalog=catalog) == []


def test_frequent_unknown_rivals_are_listed(read):
    found = read(
        "Faster than my old Hexley.",
        "Quieter than the Zephyr or the HEXLEY.",
        "Not as loud as a Hexley, and cheaper than one.",
        "Cheaper than the Ixon.",
        *["Sturdier than German kettles."] * 2,
    )
    assert dict(found.unknown_rivals) == {"Hexley": 3}


def test_a_frequent_feature_name_is_no_rival(pairs):
    text = "The LED is brighter than the Zephyr."
    assert pairs(text, *["I like the LED."] * 25) == [(OWNER, "Delmar Zephyr")]
    assert pairs("The Hexley is faster than the Zephyr.") == []


@pytest.mark.parametrize(
    ("mention", "product"),
    [
        ("Zephir", "Delmar Zephyr"),
        ("zepyhr", "Delmar Zephyr"),
        ("Zephyrr", "Delmar Zephyr"),
        ("Borelis", "Borealis KT-9"),
        ("Zefir", None),  # more than one slip
        ("Nimble", None),
        ("KT-8", None),
    ],
)
def test_a_name_may_be_one_letter_out(pairs, mention, product):
    assert pairs(f"Faster than my {mention}.") == ([(OWNER, product)] if product else [])


def test_a_listing_is_named_by_its_brand_or_its_line(pairs):
    listing = "2021 Belmont Zorax 1500W Cordless Glass Kettle with LED Light (Silver)"
    texts = "Faster than the Belmont.", "Faster than my zorax kettle.", "Beats any glass kettle."
    assert pairs(*texts, catalog={listing: []}) == [(OWNER, listing)] * 2


def test_a_brand_that_is_a_word_is_a_name_where_it_has_no_article(pairs):
    texts = "better than kite", "go for kite", "it flies better than a paper kite"
    assert pairs(*texts, catalog={"Kite Rocker 25": []}) == [(OWNER, "Kite Rocker 25")] * 2


def test_suggested_rivals_are_names(read):
    found = read(
        *["Faster than my Hexley.", "Holds more than an URN.", "Lower than the EEA."] * 3,
        *["Reaches further than 10m.", "Better than Expected.", "Nicer than the XS."] * 3,
        *(f"I had a big URN, or any URN. The EEA figures say {n}." for n in range(4)),
        *(f"I give the Zephyr XS a {n}." for n in range(4)),
    )
    assert list(found.unknown_rivals) == ["Hexley"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("CR-V", "cr v", True),
        ("Café Noir™", "cafe noir.", True),
        ("Llama 2 7B", "llama-2-7b", True),
        ("gpt-3.5", "gpt-35", False),
        ("C++", "C", False),
        ("C#", "C", False),
        ("A-", "A", False),
        ("?", "!", False),
        ("कल", "काल", False),
    ],
)
def test_one_rule_says_when_names_are_the_same(one, other, same):
    assert (name_key(one) == name_key(other)) == same
    assert len(number_names(pd.Series([one, other]))[1]) == 2 - same


def test_a_line_with_models_outside_the_catalogue_is_not_guessed(pairs):
    text = "It is quieter than my Nimbus."
    assert pairs(text, "I had a Nimbus 20D.", "Mum has the Nimbus 30D.") == []


def test_a_rival_is_suggested_once_with_its_brand(read):
    names = ["Hexley", "Sunda Hexley", "Sunda Hexley", "Ixon", "Ixon", "V6 Ixon"]
    found = read(*(f"Faster than the {name}." for name in names))
    assert dict(found.unknown_rivals) == {"Sunda Hexley": 3, "Ixon": 3}
