import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from compare_ppl import InputError
from compare_ppl.language.vectors import embed
from compare_ppl.readers.encoder import points as encoded
from compare_ppl.readers.guidance import read_guidance
from compare_ppl.readers.opinions.learning import learn_from
from compare_ppl.readers.opinions.sample import Sample
from compare_ppl.readers.points.edits import Edits
from compare_ppl.readers.points.novelty import new_points

WORDS = {"leak": "leak", "lid": "flimsy", "noise": "noisy", "rust": "rust", "handle": "handle"}


def made(reader, table):
    """Whether each review makes each point, by the point's name."""
    opinions = reader.read(table["text"], table["product"])
    pairs = pd.crosstab(opinions.review, np.array(reader.points.named(opinions.point)))
    return pairs.reindex(range(len(table)), columns=reader.points.names, fill_value=0) > 0


def called(reader, word):
    (name,) = (name for name in reader.points.names if word in name)
    return name


@pytest.fixture(scope="module")
def reader(learn):
    return learn()


@pytest.mark.parametrize("kind", WORDS)
def test_each_thing_said_is_one_point_with_its_own_reviews(reader, table, kind):
    found = made(reader, table)[called(reader, WORDS[kind])]
    assert not (found & ~table[kind]).any()
    assert found.sum() >= 0.9 * table[kind].sum()


def test_empty_verdicts_are_no_points(reader):
    assert len(reader.points) == 6
    assert (reader.read(["Worst product ever.", "Five stars.", "Do not buy."]).point == -1).all()


def test_a_mention_or_the_other_side_does_not_make_a_point(reader):
    texts = ["The lid is flimsy.", "The lid is sturdy and great.", "I put the lid on the table."]
    assert list(reader.points.named(reader.read(texts).point)) == [called(reader, "flimsy"), "", ""]


def test_the_order_of_rows_changes_nothing(learn, reader, table):
    shuffled = learn(reviews=table.sample(frac=1, random_state=1))
    pd.testing.assert_frame_equal(made(shuffled, table), made(reader, table))


def test_a_review_is_read_alike_alone_and_on_a_worker(reader, table):
    copy, texts = pickle.loads(pickle.dumps(reader)), table["text"][:15]
    alone = np.concatenate([copy.read([text]).point for text in texts])
    assert (alone == reader.read(table["text"]).point[: len(alone)]).all()


def test_a_problem_of_one_small_product_is_found(learn, kettles, table):
    few = kettles(12, rates={"Mirro": {"rust": 1}})
    reader = learn(reviews=pd.concat([table[table["product"] != "Quillo"], few]))
    assert made(reader, few)[called(reader, "rust")].all()


def test_each_point_goes_under_a_named_aspect_or_none(learn):
    reader = learn("handle,noise")
    aspect = dict(zip(reader.points.names, reader.points.aspect.tolist(), strict=True))
    assert [aspect[called(reader, word)] for word in ("handle", "noisy", "leak")] == [0, 1, -1]


@pytest.mark.parametrize("texts", [[""], ["..."], ["Good."] * 5, ["Leaks."], ["Bad lid."] * 2])
def test_too_little_text_gives_no_points(learn, texts):
    reader = learn(reviews=pd.DataFrame({"text": texts, "product": "A", "stars": np.nan}))
    assert len(reader.points) == 0
    assert (reader.read(["It leaks."]).point == -1).all()


def test_the_user_renames_merges_drops_and_adds(learn, reader, table, tmp_path):
    leak, lid, noise, rust = (called(reader, word) for word in ("leak", "flimsy", "noisy", "rust"))
    (path := tmp_path / "aspects.toml").write_text(f"""
        [points]
        rename = {{ "{lid.upper()}" = "weak lid", "to noisey" = "din" }}
        merge = {{ "not watertight" = ["{leak}", "{rust}"] }}
        drop = ["{noise}"]
        add = {{ "cord is short" = ["The cord is too short.", "It needs a longer cord."] }}
    """)
    edited = learn(path)
    before, after = made(reader, table), made(edited, table)
    assert after["weak lid"].equals(before[lid])
    assert after["not watertight"].equals(before[leak] | before[rust])
    assert set(after) & {leak, lid, noise, rust} == set()
    read = edited.read(["Sadly the cord is short.", "It is too noisy."])
    assert list(edited.points.named(read.point)) == ["cord is short", ""]
    assert edited.aspects == reader.aspects
    assert (
        f"No point is called 'to noisey', so that change is not made. Did you mean '{noise}'?"
        in (edited.notes)
    )


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"rename": ["a"]}, "write rename = "),
        ({"drop": ["a"], "renmae": {}}, "unknown key 'renmae'"),
        ({"drop": ["a"], "rename": {"A": "b"}}, "twice"),
        ({"add": {"x": []}}, "write add as"),
        ({"add": {"x": ["Terrible!"]}}, "nothing concrete"),
    ],
)
def test_a_bad_change_is_refused(learn, edits, message):
    with pytest.raises(InputError, match=message):
        learn({"points": edits})


def test_praise_and_complaint_cannot_be_merged(learn, reader):
    both = [called(reader, "leak"), called(reader, "handle")]
    with pytest.raises(InputError, match="both praise and complaint"):
        learn({"points": {"merge": {"all": both}}})


def test_an_aspect_may_be_called_points():
    assert read_guidance({"points": {"seeds": ["miles"]}}, None).seeds == {"points": ["miles"]}


def test_a_later_export_shows_only_the_point_that_is_new(learn, kettles, table):
    def sample(reviews):
        return Sample.of(reviews["text"], reviews["product"], language="en")

    old = table[table["product"] != "Quillo"]
    reader, later = learn(reviews=old), kettles(seed=1)
    (found,) = new_points(reader, sample(later), sample(old))
    assert ("rust" in found.name, found.side, found.before) == (True, -1, 0)
    assert found.reviews == pytest.approx(later["rust"].sum(), rel=0.1)
    assert new_points(reader, sample(later[later["product"] != "Quillo"]), sample(old)) == []


def test_a_verdict_that_needs_a_noun_is_a_point_for_each_thing(learn):
    said = ["The cord is too short.", "The spout is too short.", "It is hard to descale."]
    texts = [f"Order {number}. {said[number % 3]}" for number in range(60)]
    reader = learn(reviews=pd.DataFrame({"text": texts, "product": "A", "stars": np.nan}))
    expected = ["cord is too short", "spout is too short", "hard to descale"]
    assert list(reader.points.named(reader.read(said).point)) == expected


@pytest.mark.parametrize(
    "text", ["It stopped working.", "It does not work.", "It no longer works.", "Not working."]
)
def test_a_denial_is_one_point_however_it_is_put(learn, text):
    said = ["It stopped working.", "It stopped working today.", "It works well."]
    texts = [f"Order {number}. {said[number % 3]}" for number in range(60)]
    reader = learn(reviews=pd.DataFrame({"text": texts, "product": "A", "stars": np.nan}))
    assert list(reader.points.named(reader.read([text]).point)) == ["stopped working"]


def test_a_multilingual_encoder_gives_two_languages_the_same_points(monkeypatch):
    english = {"deckel": "lid", "griff": "handle"}
    said = ["The {} is {}.", "Der {} ist bei diesem Gerät wirklich {}."]
    grades = [("awful", "great"), ("furchtbar", "wunderbar")]
    rows = []
    for number in range(1200):
        german, noun, is_good = number % 2, list(english)[number // 2 % 2], number // 4 % 2
        text = said[german].format(
            noun.title() if german else english[noun], grades[german][is_good]
        )
        opening = ["I have had it for {} days.", "Ich habe ihn seit {} Tagen."][german]
        rows.append((f"{opening.format(number)} {text}", 1 + 4 * is_good))
    texts, stars = zip(*rows, strict=True)
    model = SimpleNamespace(
        is_multilingual=True, embed=lambda terms: embed([english.get(t, t) for t in terms])
    )
    monkeypatch.setattr(encoded, "embedder_of", lambda *_: model)
    sample = Sample.of(texts, stars=stars)
    reader = encoded.with_encoded_points(learn_from(sample), None, sample, Edits())
    point = reader.read(texts[:8]).point[1::2]
    assert (point[::2] == point[1::2]).all()
    assert len(set(point) - {-1}) == 4  # praise and complaint, of each thing
