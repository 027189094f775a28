"""A review as its writer typed it, without what shops, scrapers and encodings have added."""

import html
import re
import unicodedata

_MOJIBAKE = re.compile("[Â-ð][\x80-\x9f¡-¿ŒœŠšŸŽžƒˆ˜†-•‰€™]|Ã\xa0|[\x80-\x9f]")
_UNSEEN = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_ODD_SPACE = re.compile(r"[^\S \t\r\n]|[\x00-\x08\x0e-\x1f\x7f]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
# Only with its semicolon: the standard would also read "cut&copy" as holding an entity.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});")
_ATTRIBUTES = r"(?:\s[^<>=]*+=[^<>]*+)?\s*+/?>"
_BLOCK_TAG = re.compile(rf"<\s*/?(?:br|p|li|ul|ol|div|hr|h\d|tr|blockquote){_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(
    rf"</?(?:a|b|i|u|s|em|strong|span|font|img|input|video|sup|sub|small|table|td){_ATTRIBUTES}",
    re.I,
)
_SHOP_LINK = re.compile(r"\[\[(?:ASIN|VIDEOID):\w+ ?([^\]]*)\]\]")
_APOSTROPHE = re.compile(r"[’‘´`ʼ′](?<=[^\W_].)(?=[^\W\d_])")
_LOST_APOSTROPHE = re.compile(
    r"[?\ufffd](?:(?<=n.)(?=t\b)|(?<=[a-z].)(?=(?:s|d|m|ve|re|ll)\b(?![.'])))", re.I
)
_SPACED_NOT = re.compile(
    r"\b((?:is|are|was|were|do|does|did|has|have|had|ca|wo|[cw]ould|should)n) (?=t\b(?!-))", re.I
)
_MAY_BE_SPACED = re.compile(r"n t\b")
# Forums' markup, and what it stands for. Each is padded to its old length, since a saved ranking
# holds its clauses by their places in the cleaned text.
_BB_CODES = {
    re.compile(r"\[strike\][^\[]*\[/strike\]|\[/?(?:[biu]|spoiler|quote|url)(?:=[^\]]*)?\]"): "",
    re.compile(r"(?<!:)\[/h\d\]"): ":\n",
    re.compile(r"\[(?:/?(?:h\d|o?list|hr|table|t[rdh])|\*)\]"): "\n",
    re.compile(r"\[ \]"): "☐",
    re.compile(r"\[[xX]\]"): "☑",
}
_READ_MORE = re.compile(r"(?:READ MORE|(?:^|(?<=[^\w ])\s{0,9}|(?<=\w))(?:Read|Show|See) [Mm]ore)$")
_TRANSLATED, _ORIGINAL = "(Translated by Google)", "(Original)"
_FOOTER = "Review collected by and hosted on G2.com."
_NOTICES = (
    "The media could not be loaded.",
    "Your browser does not support HTML5 video.",
    "[This review was collected as part of a promotion.]",
    "Translate review to English",
)


def clean(text: str) -> str:
    """`text` without entities, tags, shop markup and notices, and with its apostrophes mended.

    Each step first looks for its own sign, so that a review that needs none costs next to nothing.
    """
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), text)
    if not text.isascii():
        text = _mend_characters(text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n\n", text))
    if "[" in text:
        text = _SHOP_LINK.sub(r"\1", _COLOUR_CODE.sub("", text))
    if not text.isprintable():
        text = _ODD_SPACE.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))
    if "`" in text or not text.isascii():
        text = _APOSTROPHE.sub("'", text)
    if "?" in text or "\ufffd" in text:
        text = _LOST_APOSTROPHE.sub("'", text)
    if _MAY_BE_SPACED.search(text):
        text = _SPACED_NOT.sub(r"\1'", text)
    text = _without_notices(text)
    if "[" in text:
        for code, meaning in _BB_CODES.items():
            text = _padded(code, meaning, text)
    return text.replace(_FOOTER, " " * len(_FOOTER))


def _padded(code: re.Pattern[str], meaning: str, text: str) -> str:
    return code.sub(lambda match: meaning.ljust(len(match[0])), text)


def _mend_characters(text: str) -> str:
    if _MOJIBAKE.search(text):
        import ftfy  # slow to load, and most files never need it

        text = ftfy.fix_encoding(text)
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def _without_notices(text: str) -> str:
    if _TRANSLATED in text:  # the review stands twice, and should count once
        text = text.partition(_TRANSLATED)[2].partition(_ORIGINAL)[0]
    for notice in _NOTICES:
        if notice in text:
            text = text.replace(notice, "")
    text = text.strip()
    if text.endswith(("MORE", " more", " More")):
        text = _READ_MORE.sub("", text).rstrip()
    return text
