"""Cut a review into sentences, however it was typed."""

import html
import re

from compare_ppl.language.words import is_ordinary, word_set

_LINE_BREAK_TAG = re.compile(r"<\s*(?:br|/?p|/?li)\s*/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,6}|amp|quot|apos|nbsp|lt|gt);")
_STOP = re.compile(r"""[.!?…]+["'”’)\]]*[ \t]*|[\r\n]\s*|•""")
_LAST_WORD = re.compile(r"[\w.'’]*$")
_NEXT_WORD = re.compile(r"[^\W_]*")

_NEVER_LAST = word_set("vs v e.g eg i.e ie cf mr mrs ms dr prof st mt approx appx esp incl")
_SHORT_FORMS = word_set("""
    in ft yd mi cm mm km oz lb lbs kg gal qt sq cu sec min mins hr hrs mo mos yr yrs etc no
    max avg est inc co corp ltd jr sr a.m p.m u.s u.k jan feb aug sept oct nov dec
""")
_OPENERS = word_set("""
    i it its the this that these those they we you he she my our there a an but and so if when
    after also however overall very not no what then now great good
""")
_CONTINUERS = word_set("than is was are were has had which with of")
_ADDRESS_ENDINGS = word_set("com net org edu gov io co js html jpg png pdf exe")
_CONTRACTIONS = word_set("s t d m ve re ll")


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`, in order, with white space tidied.

    A stop with no space after it still ends a sentence ("Great.Buy it"). Decimals, units
    ("2.5 in. wide"), initials and web addresses do not. Capitals are a hint, never a requirement.
    """
    if "<" in text:
        text = _LINE_BREAK_TAG.sub("\n", text)
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    pieces, start = [], 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, stop):
            pieces.append(text[start : stop.end()])
            start = stop.end()
    pieces.append(text[start:])
    tidy = (" ".join(piece.split()).rstrip("• ") for piece in pieces)
    return [sentence for sentence in tidy if any(map(str.isalnum, sentence))]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0] == ". " and text[stop.end() : stop.end() + 1].isupper():  # the usual case, quickly
        last = text[max(0, stop.start() - 12) : stop.start()].rpartition(" ")[2].lower()
        if (
            len(last) > 1
            and last.isalpha()
            and last not in _NEVER_LAST
            and last not in _SHORT_FORMS
        ):
            return True
    mark = stop[0].rstrip(" \t")
    before = _word(_LAST_WORD.search(text, max(0, stop.start() - 12), stop.start()))
    after = _word(_NEXT_WORD.match(text, stop.end()))
    spaced = mark != stop[0]
    if mark[0] in "\r\n":  # a line wrapped in mid-sentence goes on in lower case
        wrapped = after.islower() and after not in _OPENERS and mark.count("\n") < 2
        return not (wrapped and before)
    if text[stop.end() : stop.end() + 1] in (",", ";"):
        return False
    if mark[-1] in ")]" and after.islower():  # "(really!) better than"
        return False
    if mark == "?" and not spaced:  # an apostrophe lost in a change of encoding: "don?t"
        return after.lower() not in _CONTRACTIONS
    if mark != ".":
        return True
    return _is_full_stop(before, after, spaced)


def _is_full_stop(before: str, after: str, spaced: bool) -> bool:
    """Whether a single dot between the words `before` and `after` ends a sentence."""
    last, following = before.lower(), after.lower()
    if last in _NEVER_LAST and before != "V":
        return False
    if not spaced and after:
        if after[0].isdigit():
            return len(before) > 2 and before.isalpha()
        if following in _ADDRESS_ENDINGS or last == "www" or not before:
            return False
        if len(after) == 1 and (len(before) == 1 or "." in before or following not in _OPENERS):
            return False
    if last in _SHORT_FORMS or (len(before) == 1 and before.isalpha()):
        return after.istitle() and is_ordinary(following)
    # Any other short word may be an abbreviation, if the sentence plainly goes on.
    return not (len(last) <= 3 and last.isalpha() and last != "it" and after in _CONTINUERS)


def _word(match: re.Match[str] | None) -> str:
    return match[0] if match else ""
