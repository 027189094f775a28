"""Numbering the stretches of text between spaces, with no Python object for most of them.

A piece of up to eight bytes is its own key, read straight from the text as one integer. That is
several times quicker than ``str.split`` and a dictionary, which only the longer pieces go through.
"""

from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

_KEY_BYTES = 8
_MASKS = np.array([256**length - 1 for length in range(_KEY_BYTES + 1)], np.uint64)
_SPACES = bytes.maketrans(b"\0\t\n\v\f\r", b" " * 6)


class Found(NamedTuple):
    """The pieces of a text."""

    number: np.ndarray  # [piece]
    start: np.ndarray  # [piece], in characters
    new: list[str]  # those seen for the first time, in the order of their numbers


class Pieces:
    """Numbers for distinct pieces, given out from 0 on first sight."""

    def __init__(self) -> None:
        self._keys = pd.Index([], np.uint64)
        self._extra_bytes = np.zeros(0, np.int32)  # of each piece, beyond one a character
        # A long piece's key ends in a zero byte, as a short one's cannot.
        self._long_keys: dict[bytes, int] = defaultdict(count(step=256).__next__)

    def number(self, text: str) -> Found:
        """Find and number the pieces of `text`."""
        data = f" {text}{' ' * _KEY_BYTES}".encode().translate(_SPACES)
        is_space = np.frombuffer(data, np.uint8) == ord(" ")
        start, end = (np.flatnonzero(is_space[:-1] != is_space[1:]) + 1).reshape(-1, 2).T

        def cut(which: np.ndarray) -> list[bytes]:
            bounds = zip(start[which].tolist(), end[which].tolist(), strict=True)
            return [data[a:b] for a, b in bounds]

        windows = np.ndarray(len(data) - _KEY_BYTES + 1, "<u8", data, strides=1)
        keys = windows[start] & _MASKS.take(end - start, mode="clip")
        long = np.flatnonzero(end - start > _KEY_BYTES)
        keys[long] = np.fromiter(map(self._long_keys.__getitem__, cut(long)), np.uint64)

        numbers = self._keys.get_indexer(keys)
        unseen = np.flatnonzero(numbers < 0)
        order, new_keys = pd.factorize(keys[unseen])
        numbers[unseen] = len(self._keys) + order
        if len(new_keys):
            self._keys = self._keys.append(pd.Index(new_keys))
        first_sight = unseen[np.unique(order, return_index=True)[1]]
        new = [piece.decode() for piece in cut(first_sight)]

        extra = (end - start)[first_sight] - np.fromiter(map(len, new), int, len(new))
        self._extra_bytes = np.append(self._extra_bytes, extra.astype(np.int32))
        if not text.isascii():
            extra = self._extra_bytes[numbers]
            start = start - (np.cumsum(extra) - extra)
        return Found(numbers, start - 1, new)
