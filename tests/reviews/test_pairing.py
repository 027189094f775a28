import pytest

OVIA, ZEPHYR, KT9 = "Fenwick Ovia", "Delmar Zephyr", "Borealis KT-9"


@pytest.mark.parametrize(
    "text",
    [
        "Much quieter than my old Zephyr.",
        "It isn't as quick as the Zephyr.",
        "it isnt nearly as quick as my wife's old zephyr",
        "Twice as fast as the Zephyr.",
        "Less noise then the Zephyr.",
        "Beats the Zephyr hands down.",
        "A big improvement over the Zephyr.",
        "I prefer it to the Zephyr.",
        "The lid is superior to that of the Zephyr.",
        "Very loud compared to the Zephyr.",
        "The Zephyr has a longer cord.",
        "I tried the Zephyr but it was more expensive.",
        "Faster than other kettles in its class, like the Zephyr.",
        "As good as, if not better than, the Zephyr.",
        "<b>Lovely, and it is quieter than the <i>Zephyr</i>.</b>",
        "Bought at Shopmart and it is quieter than the Zephyr.",
        "The Zephyr wins on price.",
        "Bluetooth is steadier than on the Zephyr.",
    ],
)
def test_the_reviewed_product_is_the_implicit_first_side(pairs, text):
    assert pairs(text) == [(OVIA, ZEPHYR)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Better than the Zephyr and the KT-9.", [(OVIA, ZEPHYR), (OVIA, KT9)]),
        ("Better than the Hexley, Zephyr XS or KT9.", [(OVIA, ZEPHYR), (OVIA, KT9)]),
        ("Quieter than the Zephyr and faster than the KT-9.", [(OVIA, ZEPHYR), (OVIA, KT9)]),
        ("Quieter than the Zephyr and quieter than the Zephyr.", [(OVIA, ZEPHYR)]),
        ("The Zephyr and the KT-9 are slower than the Ovia.", [(ZEPHYR, OVIA), (KT9, OVIA)]),
        ("I tried the Zephyr and KT-9, but this is quieter.", [(ZEPHYR, OVIA), (KT9, OVIA)]),
        ("After the Zephyr and KT-9, the Ovia beats both.", [(ZEPHYR, OVIA), (KT9, OVIA)]),
        ("The Zephyr is slower than the KT-9.", [(ZEPHYR, KT9)]),
        ("I tried the Zephyr and it was slower than the KT-9.", [(ZEPHYR, KT9)]),
        ("Compared to the Zephyr it is wonderfully light.", [(ZEPHYR, OVIA)]),
        ("Compared to the KT-9, the Zephyr is noisy.", [(KT9, ZEPHYR)]),
        ("It is faster than the Zephyr, and the KT-9 is blue.", [(OVIA, ZEPHYR)]),
    ],
)
def test_lists_and_subjects(pairs, text, expected):
    assert pairs(text) == expected


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("My old Zephyr was louder than this kettle.", [ZEPHYR, OVIA, "Zephyr", "this kettle"]),
        ("It boils faster than the kt9.", [OVIA, KT9, "It", "kt9"]),
        ("Boils faster than the kt9.", [OVIA, KT9, "", "kt9"]),
        ("This beats the kt9.", [OVIA, KT9, "This", "kt9"]),
    ],
)
def test_mentions_are_quoted_in_order(read, text, row):
    table = read(text).comparisons
    assert table[["first", "second", "first_mention", "second_mention"]].to_numpy().tolist() == [
        row
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("  ", "empty reviews"),
        ("Is it quieter than the Zephyr?", "questions"),
        ("is the Zephyr faster than the KT-9", "questions"),
        ("I wish it were quieter than the Zephyr.", "wishes"),
        ("I expected it to be faster than the Zephyr.", "wishes"),
        ("It could have been lighter than the Zephyr.", "wishes"),
        ("If it were lighter than the Zephyr I'd keep it.", "wishes"),
        ("I own a Zephyr and a KT-9.", "compare nothing"),
        ("I compared it to the Zephyr.", "compare nothing"),
        ("I used the Zephyr for more than ten years.", "compare nothing"),
        ("Better than I expected after the Zephyr.", "compare nothing"),
        ("I sold the Zephyr to get a bigger kettle.", "compare nothing"),
        ("Faster than my last Ovia.", "itself"),
        ("Faster than the Hexley.", "outside the catalogue"),
        ("I had a Zephyr and a Nimbus, and it was slower than the KT-9.", "unclear"),
        ("Faster than the Zephyr " + "and so on " * 200, "too long"),
    ],
)
def test_what_is_left_out_and_why(read, text, reason):
    found = read(text)
    assert found.comparisons.empty
    ((given, count),) = found.left_out.items()
    assert reason in given
    assert count == 1


def test_it_may_mean_the_rival_of_the_sentence_before(pairs):
    assert pairs("I had a Zephyr. It was faster than the KT-9.") == []
    assert pairs("I had a cold. It was faster than the KT-9.") == [(OVIA, KT9)]


def test_without_a_reviewed_product_both_sides_must_be_named(pairs):
    assert pairs("Faster than the KT-9.", "The Zephyr beats the KT-9.", owner="") == [(ZEPHYR, KT9)]


def test_a_pronoun_is_never_a_product(pairs):
    found = pairs("I am trading this in for a either a Zephyr or a KT-9.")
    assert {name for pair in found for name in pair} <= {OVIA, ZEPHYR, KT9}
