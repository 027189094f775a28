"""Each language's words for "not", for opinions and comparisons alike."""

_NEGATORS = {
    "ca": "no mai sense",
    "da": "ikke aldrig ingen",
    "de": "nicht kein keine keinen keiner nie nichts ohne",
    "en": """un not n't no never nothing none neither nor nowhere nobody hardly barely scarcely
        rarely seldom without cannot""",
    "es": "no nunca nada sin ni poco tampoco",
    "fr": "ne n pas jamais aucun aucune rien sans ni peu",
    "id": "tidak bukan kurang",
    "it": "non mai niente senza poco",
    "nl": "niet geen nooit niets zonder",
    "no": "ikke aldri ingen",
    "pl": "nie nigdy bez",
    "pt": "não nunca nada sem nem pouco",
    "ro": "nu niciodată fără",
    "ru": "не нет никогда без",
    "sv": "inte aldrig ingen",
    "uk": "не ніколи без",
}


def negators(language: str) -> frozenset[str]:
    """The words that deny what follows them. A language that is not listed has none."""
    return frozenset(_NEGATORS.get(language, "").split())
