import numpy as np
import pandas as pd
import pytest

from compare_ppl.language.text import split_text
from compare_ppl.readers.guidance import Guidance, read_guidance
from compare_ppl.readers.opinions.learning import learn_opinions


def test_aspects_from_names_alone(read):
    expected = {
        "Very effective.": {"effectiveness"},
        "Far too expensive.": {"price"},
        "Much quieter and cheaper.": {"noise", "price"},
        "It gave me nausea.": {"Side effects"},
        "It is wobbly.": {"wobbliness"},
        "The best,": set(),
        "and far better than the rest.": set(),
    }
    texts = [*list(expected)[:-2], "The best, and far better than the rest."]
    found = read(texts, "effectiveness,price,noise,Side effects,wobbliness")["aspects"]
    assert found.to_dict() == expected


def test_a_vague_noun_belongs_to_the_word_before_it(read):
    found = read(["The sound quality is poor.", "The quality is poor."], "sound,quality")["aspects"]
    assert found.tolist() == [{"sound"}, {"quality"}]


def test_seeds_may_be_phrases_and_outrank_the_thesaurus(read):
    aspects = {"climate": ["air conditioning"], "price": [], "finish": ["cheap"]}
    texts = ["Weak air-conditioning.", "Fresh air.", "It is cheap."]
    assert read(texts, aspects)["aspects"].tolist() == [{"climate"}, set(), {"finish"}]


def test_the_corpus_widens_a_name_in_a_language_with_no_vectors():
    rng = np.random.default_rng(0)
    topics = [[f"{first}{a}{b}x" for a in "aeiou" for b in "bcdf"] for first in "bdfgklmnpr"]
    texts = [" ".join(rng.choice(topics[n], 4)) + "." for n in rng.integers(10, size=3000)]
    guidance = read_guidance([topics[0][0], topics[1][0]], None)
    reader = learn_opinions(texts, guidance=guidance, language="de")
    words = split_text(np.ravel(topics).tolist(), reader.readers["de"].vocabulary, "de")
    found = reader.readers["de"].terms.named(words).reshape(10, 20, 2) > 0.5
    assert found[0, :, 0].mean() > 0.5
    assert found[1, :, 1].mean() > 0.5
    assert found[2:].mean() < 0.02


def test_an_aspect_that_nobody_mentions_gets_a_note():
    reader = learn_opinions(["A fair price."], guidance=read_guidance("price,zest", None))
    assert reader.words() == {"price": ["price"], "zest": []}
    assert reader.notes == ["No review has a word for zest. Give seed words."]


@pytest.mark.parametrize(
    ("language", "nouns"),
    [("en", {"lid", "handle", "price", "spout"}), ("de", {"deckel", "griff", "preis", "schalter"})],
)
def test_discovery_finds_the_parts_and_not_the_product_or_brand(kettles, language, nouns):
    table = kettles(language)
    reader = learn_opinions(table["text"], table["product"], table["stars"])
    assert set(reader.aspects) == nouns
    assert reader.discovered == 4


def test_a_count_is_kept_to_and_one_pools(kettles):
    table = kettles(count=100)

    def learn(**guidance):
        return learn_opinions(table["text"], table["product"], guidance=Guidance(**guidance))

    assert len(learn(count=2).aspects) == 2
    assert learn(count=1).read(table["text"]).p_aspect.shape[1] == 0
    mixed = learn(count=3, seeds={"cost": []})
    assert (mixed.aspects[0], len(mixed.aspects), "price" in mixed.aspects) == ("cost", 3, False)
    assert "of the 30 aspects" in learn(count=30).notes[0]


def test_five_reviews_give_what_they_share():
    texts = [
        "The battery is great. The price is fair.",
        "Battery died on the first night.",
        "Not worth the money.",
        "The cost is high, and the box was dented.",
        "Lovely thing.",
    ]
    assert set(learn_opinions(texts).aspects) == {"battery", "price"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sedans", {"gas mileage", "transmission"}),
        ("hotels", {"room", "location", "service"}),
        ("insurers_fr", {"prix", "service", "sinistre"}),
    ],
)
def test_discovery_on_real_reviews(shared_data, name, expected):
    table = pd.read_csv(shared_data / f"reviews/{name}.csv.gz", keep_default_na=False)
    stars = pd.to_numeric(table["stars"]) if "stars" in table else None
    assert expected <= set(learn_opinions(table["text"], table["product"], stars).aspects)


def test_adjectives_alone_can_show_an_aspect():
    texts = ["Much quieter than mine.", "It is loud.", "It is lighter.", "Far too heavy.", "Blue."]
    assert set(learn_opinions(texts).aspects) == {"noise", "weight"}
