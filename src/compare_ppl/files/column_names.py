"""What the usual exports call their columns. In each list the likelier name comes first."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache


def _of_review(first: str, others: str) -> list[str]:
    """The name `first`, then each name after "review", then each as it is."""
    given = [first, *others.split()]
    return [first, *(f"{of}_{name}" for of in ("review", "reviews") for name in given), *given]


def _pairs(heads: str, tails: str) -> str:
    """Each of `heads` with each of `tails`, in either order."""
    return " ".join(f"{a}_{b} {b}_{a}" for a in heads.split() for b in tails.split())


BODY = _of_review(
    "text",
    """review body content comment comments customer_review user_review verified_reviews
    full_review text_review reviews feedback verbatim message description
    avis commentaire texte rezension kommentar reseña comentario texto recensione testo""",
)
TITLE = _of_review("review_title", "title headline header heading summary subject")
TITLE += "titre titel título titolo".split()
PROS = _of_review(
    "pros", f"pro liked likes positives positive {_pairs('liked positive pros', 'text review')}"
)
PROS += "advantages avantages vorteile positiv ventajas".split()
CONS = _of_review(
    "cons",
    f"con disliked dislikes negatives negative {_pairs('disliked negative cons', 'text review')}",
)
CONS += "disadvantages inconvénients nachteile negativ desventajas contras".split()

_THINGS = "product app game business company hotel restaurant airline place item".split()
PRODUCT = [
    "product",
    *(f"{thing}{end}" for thing in _THINGS for end in ("_name", "_title", "")),
    *(f"{thing}_name" for thing in "package property location branch shop webshop".split()),
    *"product_handle application entity branch domain_url listing".split(),
    *"produit produkt producto prodotto produto".split(),
]
PRODUCT_ID = [
    *(f"{thing}_id" for thing in [*_THINGS, "location", "listing", "business_unit"]),
    *"parent_asin asin product_asin steam_appid sku".split(),
]
MAYBE_PRODUCT = ["parent_name", "name", "title"]
"""These name the product in one export, and the writer or the review in another."""
_KINDS = "model brand firm employer movie book drug course place_info".split()
KIND_OF_PRODUCT = [f"{kind}{end}" for kind in _KINDS for end in ("", "_name")]
"""These serve where nothing better names the product, not even the file."""

STARS = _of_review(
    "stars",
    f"""star_rating star rating
    {_pairs("overall user customer reviewer", "rating ratings stars score")}
    overall rating_value rating_score score im:rating rate ratings voted_up
    note sterne bewertung estrellas puntuación valoración voto nota""",
)
STARS += ["recommended", "is_recommended"]
_MOMENTS = "date at on time timestamp"
DATE = _of_review(
    "date",
    f"""date_of_review submit_date_and_time created_utc published_at_date
    {_pairs("review comment creation publish", "date time")}
    {_pairs("published created posted reviewed submitted recorded create submission", _MOMENTS)}
    created published posted at datetime datetime_utc timestamp unix_review_time time
    submit_millis_since_epoch date_of_experience datum fecha data""",
)
EDITED = _of_review(
    "last_update_date_and_time",
    f"{_pairs('updated edited modified update', _MOMENTS)} updated last_updated last_modified",
)
COLLECTED = _pairs(
    "scraped scrape crawled crawl collected retrieved retrieval exported", _MOMENTS
).split()

REVIEW_ID = (
    "review_id reviews_id id_review recommendationid response_id review_url review_link id".split()
)
_PEOPLE = "reviewer author user customer consumer guest profile reviews_user"
WRITER_ID = f"{_pairs(_PEOPLE, 'id steamid email url link')} steamid email".split()
WRITER = f"""{_pairs(_PEOPLE, "name display_name nickname title")} {_PEOPLE} review_username
    review_author nickname name""".split()
SOURCE = _of_review("source", "platform site")

REPLY = re.compile("repl[iy]|respon|answer|antwort|r[ée]ponse|respuesta|risposta|resposta", re.I)
"""Found in the name of a column that the seller wrote."""
PLAINLY_NAMED = re.compile("star|rating|score|overall|date", re.I)
"""Found in a name that promises stars or dates, where `note` or `location` may hold anything."""

PAIRS = [
    tuple(pair.split("/"))
    for pair in """
    model_a/model_b left/right item_a/item_b item_1/item_2 option_a/option_b product_a/product_b
    player_a/player_b player_1/player_2 team_a/team_b team_1/team_2 model_1/model_2 a/b
    home_team/away_team home/away white/black
    """.split()
]
"""The two sides of a vote."""
WINNER = "winner result outcome choice preference preferred vote label".split()

# JSON:API, GraphQL and Atom wrap each field, as in "attributes.rating" and "title.label".
_NOT_IN_KEY = re.compile(r"^(?:attributes|node)[./]|[./]label$|[\W_]+")


def loose_key(name: str) -> str:
    """The letters and digits of a name, so that `ReviewBody` and `review.body` are one."""
    return _NOT_IN_KEY.sub("", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(maxsize=64)
def _places_by_key(names: tuple[str, ...]) -> dict[str, int]:
    """Where the `loose_key` of each name first stands."""
    return {loose_key(name): place for place, name in reversed(list(enumerate(names)))}


def places_of(rows: Iterable[Iterable[str]], names: Sequence[str]) -> list[set[int]]:
    """For each row, where in `names` its cells are."""
    places = _places_by_key(tuple(names))
    return [{places[k] for cell in row if (k := loose_key(cell[:200])) in places} for row in rows]


def columns_called(columns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of `names`, in the order of `names`."""
    order = _places_by_key(tuple(names))
    found = [column for column in columns if loose_key(column) in order]
    return sorted(found, key=lambda column: (order[loose_key(column)], column not in names))


def aspect_star_names(aspect: str) -> list[str]:
    """What a column of stars for `aspect` may be called."""
    return [*_pairs(loose_key(aspect), "rating ratings stars score").split(), aspect]
