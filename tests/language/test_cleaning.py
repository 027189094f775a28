import pytest

from compare_ppl.language.cleaning import clean


@pytest.mark.parametrize(
    "mark", ["'", "’", "‘", "´", "`", "?", "\ufffd", "&#x27;", "&rsquo;", "&amp;#39;", "â€™"]
)
def test_every_apostrophe_is_mended(mark):
    assert clean(f"It isn{mark}t loud, it{mark}s fine") == "It isn't loud, it's fine"


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("than the [[ASIN:B00TEST123 Belmont Zorax]].", "than the Belmont Zorax."),
        ("[[VIDEOID:0a1b2c]] Quiet.", "Quiet."),
        ('the&nbsp;<a class="link" href="/dp/B0?ie=UTF8">Zorax</a>.', "the Zorax."),
        ("Quiet<br />A &#34;good&#34; lid", 'Quiet\n\nA "good" lid'),
        ("Quiet&lt;br&gt;Cheap", "Quiet\n\nCheap"),
        ("than the ZoraxREAD MORE", "than the Zorax"),
        ("It is quiet… Read more", "It is quiet…"),
        ("(Translated by Google) Very good\n\n(Original)\nMuy bueno", "Very good"),
        ("Muy bueno\n\n(Translated by Google)\nVery good", "Very good"),
        ("The media could not be loaded.\n Quiet.", "Quiet."),
        ("TrÃ¨s bon cafÃ©", "Très bon café"),
        ("cafe\u0301 \x1b[1mbold\x1b[0m\x00 zero\u200bwidth \ud83d", "café bold  zerowidth"),
    ],
)
def test_what_the_writer_did_not_type_goes(raw, cleaned):
    assert clean(raw) == cleaned
    assert clean(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "It costs <20 and lasts >5 years",
        "price <a tenner but sound> most",
        "cut&copy, R&D",
        "It makes me want to read more",
        "Why?So what?",
        "«Très bon», ça coûte 5 €. Größe: gut 👍🏽",
    ],
)
def test_what_the_writer_typed_stays(text):
    assert clean(text) == text
