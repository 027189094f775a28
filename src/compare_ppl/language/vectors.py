"""Pretrained vectors for words and clauses: things that mean much the same lie close together.

    price, cost, lid = unit(embed(["price", "cost", "lid"]))
    price @ cost > price @ lid

They are WordLlama's (Miller 2024), read from its wheel, so nothing is downloaded. A text's vector
is the sum of those of its pieces, and a piece's length is its weight: "the" is short, "refund"
long. They were trained on English, and know other languages far less well.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from scipy import sparse

from compare_ppl.language.text import Text

WIDTH = 256
_LONGEST = 200  # characters; nothing longer is a word or a name


def embed(phrases: Sequence[str]) -> np.ndarray:
    """[phrase, WIDTH]: the vectors of words or short phrases, such as `vocabulary.words`."""
    tokeniser, vectors = _pretrained()
    encoded = tokeniser.encode_batch([p[:_LONGEST] for p in phrases], add_special_tokens=False)
    pieces = [encoding.ids for encoding in encoded]
    flat = np.fromiter((piece for ids in pieces for piece in ids), np.int32)
    counts, used = _counts(flat, np.cumsum([0, *map(len, pieces)]))
    return counts @ vectors[used].astype(np.float32)


def clause_vectors(text: Text) -> np.ndarray:
    """[clause, WIDTH]: a unit vector for each clause. Each takes 1 kB."""
    bounds = np.append(0, np.cumsum(text.clauses.total(text.is_word)))
    counts, used = _counts(text.word[text.is_word], bounds)
    return unit(counts @ embed([text.vocabulary.words[number] for number in used]))


def unit(vectors: np.ndarray) -> np.ndarray:
    """`vectors` at length 1, so that their products are cosines. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _counts(numbers: np.ndarray, bounds: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """A row for each stretch of `numbers`, with a column for each number that is used."""
    is_used = np.bincount(numbers) > 0
    columns, used = (np.cumsum(is_used) - 1)[numbers], np.flatnonzero(is_used)
    ones = np.ones(len(numbers), np.float32)
    return sparse.csr_array((ones, columns, bounds), (len(bounds) - 1, len(used))), used


@cache
def _pretrained() -> tuple[Any, np.ndarray]:
    """Only the package's two data files are used: its code needs an old `tokenizers`."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    folder = distribution("wordllama").locate_file("wordllama")
    tokeniser = Tokenizer.from_file(f"{folder}/tokenizers/l2_supercat_tokenizer_config.json")
    if hasattr(tokeniser, "compile"):  # from tokenizers 1.0 on, only a compiled one encodes
        tokeniser = tokeniser.compile()
    weights = load_file(f"{folder}/weights/l2_supercat_256.safetensors")
    return tokeniser, weights["embedding.weight"]
