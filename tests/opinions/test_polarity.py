import numpy as np
import pytest

from compare_ppl.readers.guidance import Guidance
from compare_ppl.readers.opinions.learning import learn_opinions
from compare_ppl.readers.opinions.result import Unread

POOLED = Guidance(count=1)
PRAISE = [
    "Not bad at all 👍",
    "No problems so far.",
    "I couldn't be happier.",
    "Long battery life.",
    "The price is low.",
    "It is user-friendly.",
    "It has been nothing but great.",
    "It really helps with my stress.",
    "No side effects.",
    "No ads.",
    "Excelent kettle.",
    "No hidden fees.",
    "I can't fault it.",
    "I would love to buy it again.",
    "You would love the lid.",
    "Add to that a great lid.",
    "😍",
]
COMPLAINTS = [
    "It isn't very good.",
    "The lid could be better.",
    "I wish it were quieter.",
    "A long wait.",
    "The cord is too short.",
    "It doesn't boil.",
    "Very dissapointed.",
    "It stopped working.",
    "Less reliable.",
    "It is far from quiet.",
    "It is anything but sturdy.",
    "Add a better lid.",
    "Can you lower the price?",
    "I'd love a longer cord.",
    "Would love to see a nicer lid.",
    "👎",
]


def test_sides_with_no_corpus_to_learn_from(read):
    clauses = read(PRAISE + COMPLAINTS)
    assert clauses.index[clauses["p_praise"] > 0.6].tolist() == PRAISE
    assert clauses.index[clauses["p_praise"] < 0.4].tolist() == COMPLAINTS


def test_tone_is_graded(read):
    verdicts = ["superb", "great", "good", "fine", "blue", "mediocre", "bad", "atrocious"]
    tone = read([f"It is {verdict}." for verdict in verdicts])["tone"]
    assert (np.diff(tone) < 0).all()
    assert tone["It is blue."] == pytest.approx(0, abs=0.05)


def test_a_plain_complaint_stands_in_a_glowing_review(read):
    clauses = read(["Superb kettle. I love it. The best ever. The lid is flimsy. It came in blue."])
    assert clauses["p_praise"]["The lid is flimsy."] < 0.3
    assert clauses["p_opinion"]["It came in blue."] < 0.3 < clauses["p_opinion"]["I love it."]


def test_items_under_pros_and_cons_take_their_side(read):
    tone = read(["Pros:\n- the spout\n\nCons:\n- the cord\n\nI bought it in May."])["tone"]
    assert tone["- the spout"] > 1
    assert tone["- the cord"] < -1
    assert abs(tone["I bought it in May."]) < 0.2


@pytest.mark.parametrize("with_stars", [False, True])
def test_the_corpus_teaches_words_that_no_lexicon_has(kettles, with_stars):
    table = kettles(count=800)
    stars = table["stars"] if with_stars else None
    reader = learn_opinions(table["text"], table["product"], stars, POOLED)
    good, bad = reader.read(["The lid is zorpy.", "The lid is glumpish."]).tone
    assert good > 0.3
    assert bad < -0.3


def test_no_review_is_read_by_a_model_that_saw_its_stars():
    """Each review has its own words, so a leak would give its random stars away."""
    rng = np.random.default_rng(0)
    own = ["".join(rng.choice(list("bcdfgklmnp"), 7)) for _ in range(400)]
    texts = [f"Das ist {word}. Es ist {word}. Ganz {word}." for word in own]
    stars = rng.integers(1, 6, len(texts)).astype(float)
    opinions = learn_opinions(texts, None, stars, POOLED, language="de").read(texts)
    tone = np.bincount(opinions.review, opinions.tone)
    assert np.corrcoef(tone, stars)[0, 1] < 0.15


def test_random_stars_do_not_spoil_english(kettles):
    table = kettles()
    random = np.random.default_rng(1).permutation(table["stars"])
    tones = [
        learn_opinions(table["text"], table["product"], stars, POOLED)
        .read(table["text"])
        .review_tone
        for stars in (None, random)
    ]
    assert np.corrcoef(np.nan_to_num(tones))[0, 1] > 0.97


def test_a_product_is_not_judged_by_its_name(kettles):
    table = kettles()
    reader = learn_opinions(table["text"], table["product"], table["stars"], POOLED)
    texts = [f"My {name} is good, number {n}." for name in ("Zorax", "Tavo") for n in range(50)]
    zorax, tavo = reader.read(texts, ["Zorax"] * 50 + ["Tavo"] * 50).review_tone.reshape(2, -1)
    assert table.groupby("product")["stars"].mean().diff().iloc[1] > 0.5
    assert zorax.mean() == pytest.approx(tavo.mean(), abs=0.05)


def test_clauses_about_a_rival_are_no_opinion(read):
    texts = [
        "The Tavo is awful. This is great.",
        "Far better than the Tavo.",
        "My old kettle leaked.",
    ]
    clauses = read([*texts, "The Tavo is lovely."], products=["Zorax"] * 3 + ["Tavo"])
    rivals = clauses[clauses["about_rival"]]
    assert rivals.index.tolist() == ["The Tavo is awful.", *texts[1:]]
    assert not rivals[["tone", "p_opinion", "quotable"]].any(axis=None)


def test_the_users_words_hold_everywhere_or_on_one_aspect(read):
    words = {"good": ["sick"], "neutral": ["horrible"], "bass": {"good": ["heavy"]}}
    texts = ["It is sick.", "It is not sick.", "It is horrible.", "Heavy bass.", "A heavy case."]
    tone = read(texts, "bass", words)["tone"]
    assert np.sign(tone.round(1)).tolist() == [1, -1, 0, 1, -1]


def test_stars_teach_another_language(kettles):
    table = kettles("de")
    reader = learn_opinions(table["text"], table["product"], table["stars"], POOLED)
    verdicts = ["prima", "nicht schlecht", "schlecht", "nicht prima"]
    opinions = reader.read([f"Der Griff ist {verdict}." for verdict in verdicts])
    assert (opinions.p_praise > 0.5).tolist() == [True, True, False, False]
    assert set(opinions.language) == {"de"}


def test_english_words_mean_nothing_in_another_language(kettles):
    table = kettles("de")
    reader = learn_opinions(table["text"], table["product"], table["stars"], POOLED, language="de")
    opinions = reader.read(["Terrible", "Wonderful"])
    assert opinions.tone[0] == opinions.tone[1]


def test_what_cannot_be_read_is_explained_and_never_neutral(kettles):
    texts = [*kettles("de", 30)["text"], *kettles("en", 30)["text"]]
    reader = learn_opinions(texts, guidance=POOLED)
    chinese = "这个水壶非常好用，烧水很快，我很喜欢它的设计。"
    opinions = reader.read([texts[0], "Great!", " ", "...", "It came on Monday.", chinese])
    reasons = [Unread(reason).name for reason in opinions.unread]
    assert reasons == ["LANGUAGE", "READ", "BLANK", "BLANK", "NO_OPINION", "LANGUAGE"]
    assert np.isnan(opinions.review_tone).tolist() == [True, False, True, True, True, True]
    assert opinions.review.tolist() == [1, 4]
    assert any("German" in note and "stars" in note for note in reader.notes)


def test_a_word_may_praise_one_part_and_blame_another():
    sides = {("cord", "zorpy"): 5, ("lid", "zorpy"): 1, ("cord", "glum"): 1, ("lid", "glum"): 5}
    rows = [
        (f"The {a} is {b}, lot {n}.", stars) for (a, b), stars in sides.items() for n in range(60)
    ]
    texts, stars = zip(*rows, strict=True)
    reader = learn_opinions(texts, None, stars, POOLED, language="en")
    tone = reader.read(["A zorpy cord.", "A zorpy lid."]).tone
    assert tone[0] > tone[1] + 0.5


def test_stars_correct_a_word_that_the_lexicon_has_wrong(kettles):
    table = kettles(count=800)
    texts = table["text"].str.replace("zorpy", "sick").str.replace("glumpish", "cute")
    opinions = learn_opinions(texts, None, table["stars"], POOLED).read(
        ["It is sick.", "It is cute."]
    )
    assert (opinions.p_praise > 0.5).tolist() == [True, False]


def test_stars_that_count_from_best_to_worst_teach_nothing(kettles):
    table = kettles()
    plain, backwards = (
        learn_opinions(table["text"], None, stars, POOLED).read(table["text"]).review_tone
        for stars in (None, 6 - table["stars"])
    )
    assert np.corrcoef(plain, backwards)[0, 1] > 0.99


def test_the_writers_past_is_no_complaint(read):
    past = ["I suffer from terrible insomnia.", "I never slept well until I found this."]
    others = ["The lens suffers from glare.", "As someone who travels I hate it."]
    clauses = read(past + others)
    assert clauses.index[clauses["p_opinion"] > 0.4].tolist() == others
    assert (clauses["tone"][past] == 0).all()
