"""What the usual exports call their columns. In each list the likelier name comes first."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

BODY = """
    text review_text review_body review_content reviews.text review body content comment comments
    review_comment review_description customer_review user_review verified_reviews full_review
    text_review reviews feedback verbatim message description
    avis commentaire texte rezension kommentar reseña comentario texto recensione testo
""".split()
HALVES = "pros cons positive_review negative_review liked disliked".split()
"""Where a review has no body, it may come in two halves."""
TITLE = """
    review_title review_headline review_header review_heading review_summary reviews.title title
    headline heading summary subject titre titel título titolo
""".split()
PRODUCT = """
    product product_name product_title app app_name app_title application package_name app_id
    business_name business company_name company hotel_name hotel restaurant_name restaurant
    airline_name airline place_name item_name item entity webshop_name domain_url listing
    product_id parent_asin asin product_asin business_id hotel_id place_id listing_id item_id sku
    business_unit_id produit produkt producto prodotto produto
""".split()
KIND_OF_PRODUCT = "model model_name brand brand_name".split()
"""These serve where nothing better names the product, not even the file."""
STARS = """
    stars star_rating review_stars review_star review_rating reviews.rating rating overall_rating
    rating_overall ratings.overall overall_stars overall_score overall rating_value user_rating
    customer_rating review_score reviewer_score rating_score star score im:rating rate ratings
    note sterne bewertung estrellas puntuación valoración voto nota
""".split()
DATE = """
    date review_date reviews.date date_of_review review_submit_date_and_time review_created_utc
    review_created date_published published_date published_at published_at_date published
    created_at created_date date_created created posted_at posted_on date_posted posted reviewed_at
    reviewed_on submitted_at submission_time at datetime timestamp unix_review_time review_time
    review_timestamp time review_submit_millis_since_epoch updated updated_at last_updated
    date_of_experience datum fecha data
""".split()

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

_NOT_IN_KEY = re.compile(r"[\W_]+")


def loose_key(name: str) -> str:
    """The letters and digits of a name, so that `ReviewBody` and `review.body` are one."""
    return _NOT_IN_KEY.sub("", unicodedata.normalize("NFKC", name)).casefold()


def columns_called(columns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of `names`, in the order of `names`."""
    order = {loose_key(name): place for place, name in reversed(list(enumerate(names)))}
    found = [column for column in columns if loose_key(column) in order]
    return sorted(found, key=lambda column: (order[loose_key(column)], column not in names))


def aspect_star_names(aspect: str) -> list[str]:
    """What a column of stars for `aspect` may be called."""
    kinds = ("rating", "ratings", "stars", "score")
    return [*(n for kind in kinds for n in (f"{aspect}_{kind}", f"{kind}_{aspect}")), aspect]
