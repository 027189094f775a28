"""The one tokeniser. It cuts each distinct piece of text once, and looks the others up."""

from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np
import regex

LOWER, TITLE, UPPER, MIXED = range(4)
"""How a token was typed: "lid" or "20", "Lid" or "I", "LID", "iPod"."""

_EMOJI = r"[\p{Extended_Pictographic}★☆--[©®™]]"
_SMILEY = r"(?<![\d:])(?:[:;=]-?[()]+|[:;]-?[DPp]|<3)(?![\p{L}\d])"
_TOKEN = rf"""
      (?P<address>(?i-f:https?://|www\.)\S*[\w/]
        | [\w.@-]{{1,64}}\.(?i-f:com|net|org|io|js|edu|gov|html|jpg|png|pdf|exe)\b(?:/\S*[\w/])?)
    | \d+(?:[.,]\d+)+[\p{{L}}\d]*                    # 2.5, 1,000, 3.5SE
    | \p{{L}}(?:\.\p{{L}})+(?![\p{{L}}'])            # e.g, U.S
    | [\p{{L}}\p{{N}}][\p{{L}}\p{{M}}\p{{N}}\u200c--\ufe0f]*(?:(?:\+\+?|\#)(?![\w+\#]))?  # C++
    | (?P<emoji>(?={_EMOJI}|\p{{Regional_Indicator}})\X)
    | (?P<smiley>{_SMILEY})
    | (?P<stop>[.!?…]+)
    | (?P<dash>--+|[–—]+)
    | [^\s\p{{M}}\p{{Cf}}\p{{Pi}}\p{{Pf}}'"„`´™®©_]
"""
_CONTRACTED = "is|are|was|were|do|does|did|has|have|had|ca|wo|[cw]ould|should|ai"
_CONTRACTIONS = rf"""
      \b(?i-f:{_CONTRACTED})(?=[nN][tT]\b) | (?<=\b(?i-f:{_CONTRACTED}))(?P<negation>[nN][tT]\b)
    | \p{{L}}+(?=[nN]['’][tT]\b) | (?P<negation>[nN]['’][tT]\b)
    | (?<=\w)['’](?i-f:s|d|m|ve|re|ll)\b |
"""
_FLAGS = regex.VERBOSE | regex.VERSION1  # ignoring case throughout would be three times slower
_ANY_LANGUAGE = regex.compile(_TOKEN, _FLAGS)
_ENGLISH = regex.compile(_CONTRACTIONS + _TOKEN, _FLAGS)
_EMOJI_STYLE = regex.compile(r"[\ufe0e\ufe0f\p{Emoji_Modifier}]")
_IS_EMOJI = regex.compile(rf"{_EMOJI}|\p{{Regional_Indicator}}|{_SMILEY}", _FLAGS)


def is_emoji(word: str) -> bool:
    """Whether `word` is an emoji, or a smiley made of punctuation."""
    return not word[:1].isalnum() and bool(_IS_EMOJI.match(word))


def is_word(word: str) -> bool:
    """Whether `word` is a word, number or emoji, and not punctuation or a tail such as "'s"."""
    return word[:1].isalnum() or is_emoji(word)


def _spelling(token: regex.Match[str]) -> str:
    """One spelling for all the ways to type a token."""
    typed = token[0]
    match token.lastgroup:
        case "negation":
            return "n't"
        case "emoji":
            return _EMOJI_STYLE.sub("", typed) or typed
        case "smiley":
            return ":(" if "(" in typed else typed if typed == "<3" else ":)"
        case "stop":
            return "?" if "?" in typed else "!" if "!" in typed else "." if typed == "." else "..."
        case "dash":
            return "—"
    return typed.lower().replace("’", "'")


def _shape(typed: str) -> int:
    if typed.islower() or typed == typed.lower():
        return LOWER
    return TITLE if typed.istitle() else UPPER if typed.isupper() else MIXED


class Cut(NamedTuple):
    """The tokens of a text. Places are in characters."""

    word: np.ndarray
    shape: np.ndarray
    start: np.ndarray
    end: np.ndarray
    outer_start: np.ndarray  # these two take in the quotation marks that touch the token
    outer_end: np.ndarray


class Tokeniser:
    """Cuts text into words, emoji and punctuation, which `number` turns into numbers.

    Quotation marks are passed over. In `english`, "isn't" and "isnt" are "is" and "n't".
    """

    def __init__(self, number: Callable[[str], int], *, english: bool) -> None:
        self._number = number
        self._pattern = _ENGLISH if english else _ANY_LANGUAGE
        self._pieces: dict[str, int] = defaultdict(count().__next__)  # the text between spaces
        self._lengths = np.zeros(0, np.int32)  # of each, with its space
        # The tokens of all known pieces, one after another, with places inside their piece.
        self._known = np.zeros((len(Cut._fields), 0), np.int32)
        self._bounds = np.zeros(1, np.int32)

    def cut(self, text: str) -> Cut:
        """The tokens of `text`."""
        typed = text.replace("\n", " ").replace("\t", " ").split(" ")
        piece = np.fromiter(map(self._pieces.__getitem__, typed), np.intp, len(typed))
        if len(self._pieces) > len(self._lengths):
            self._learn(list(self._pieces)[len(self._lengths) :])
        length = self._lengths[piece]
        first = self._bounds[piece]
        size = self._bounds[piece + 1] - first
        owner = np.repeat(np.arange(len(piece)), size)
        entry = (first - (np.cumsum(size) - size))[owner] + np.arange(len(owner))
        word, shape, *places = (column.take(entry) for column in self._known)
        offset = (np.cumsum(length, dtype=np.int32) - length)[owner]
        return Cut(word, shape.astype(np.int8), *(place + offset for place in places))

    def _learn(self, pieces: list[str]) -> None:
        rows: list[int] = []
        ends = []
        for piece in pieces:
            self._describe(piece, rows)
            ends.append(len(rows) // len(Cut._fields))
        known = np.array(rows, np.int32).reshape(-1, len(Cut._fields)).T
        self._known = np.concatenate([self._known, np.ascontiguousarray(known)], axis=1)
        self._bounds = np.append(self._bounds, self._bounds[-1] + np.array(ends, np.int32))
        self._lengths = np.append(self._lengths, np.fromiter(map(len, pieces), np.int32) + 1)

    def _describe(self, piece: str, rows: list[int]) -> None:
        """Add the fields of `Cut` for each token of `piece` to `rows`."""
        size = len(piece)
        word = piece[:-1] if piece.endswith((".", ",")) else piece
        if word.isalnum() and word[-2:].lower() != "nt":  # most pieces, quickly
            end = len(word)
            rows += self._number(word.lower()), _shape(word), 0, end, 0, end
            if end < size:
                rows += self._number(piece[-1]), LOWER, end, size, end, size
            return
        tokens = list(self._pattern.finditer(piece))
        edges = [0, *(token.start() for token in tokens[1:]), size]
        for n, token in enumerate(tokens):
            number = self._number(_spelling(token))
            rows += number, _shape(token[0]), *token.span(), edges[n], edges[n + 1]
