"""Evidence from a frozen pretrained encoder: dense features and a zero-shot lean.

The two mentions become neutral names, so that the model reads the sentence and not what it
recalls of the brands. A model trained for natural language inference (NLI) then reads the
sentence twice, against "Alpha is better than Omega" and against the reverse.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.language.mentions import find_mentions, fold
from compare_ppl.language.vectors import unit
from compare_ppl.progress import Advance
from compare_ppl.readers.encoder.model import Model
from compare_ppl.readers.encoder.network import Network, mean_state

_NEUTRAL_NAMES = ("Alpha", "Omega", "Sigma", "Theta", "Kappa", "Gamma")
_IMPLICIT_NAME = "this one"
_CONTEXT = 250  # characters kept on each side of a mention
_LEAN_PER_MARGIN = 0.2  # NLI logits are about five times too sure of a comparison's direction


class Reading(NamedTuple):
    """What an encoder makes of each sentence. One with no NLI head has no features and no lean."""

    vectors: np.ndarray
    """``[sentence, feature]``. Swapping the sides negates the first half and keeps the second."""
    lean: np.ndarray
    """The zero-shot log-odds that `first` wins."""


class _Prompt(NamedTuple):
    """A sentence as the model sees it, with the two sides' names in order of mention."""

    text: str
    earlier: str
    later: str


def read_comparisons(
    model: Model,
    sentences: Sequence[str],
    first: Sequence[str],
    second: Sequence[str],
    advance: Advance,
) -> Reading:
    """Read how each sentence compares its `first` and `second` mentions."""
    if not len(sentences) == len(first) == len(second):
        raise InputError(
            f"There are {len(sentences):,} sentences, {len(first):,} first mentions and "
            f"{len(second):,} second mentions. Give one of each per sentence."
        )
    if not (len(sentences) and model.judges):
        return Reading(np.zeros((len(sentences), 0), "f4"), np.zeros(len(sentences), "f4"))
    framed = [_frame(*row) for row in zip(sentences, first, second, strict=True)]
    rows = model.rows([prompt for prompt, _ in framed], _contrast, advance)
    signs = np.array([sign for _, sign in framed], np.float32)
    margins, vectors = rows[:, 0], rows[:, 1:]
    vectors[:, : vectors.shape[1] // 2] *= signs[:, None]
    return Reading(vectors, _LEAN_PER_MARGIN * signs * margins)


def _frame(sentence: str, first: str, second: str) -> tuple[_Prompt, int]:
    """The prompt for a sentence, with 1 if `first` is its earlier side and -1 otherwise."""
    sentence, first, second = sentence.strip(), first.strip(), second.strip()
    spans = find_mentions(fold(sentence), fold(first), fold(second))
    if isinstance(spans, str):  # a name that is not in the sentence cannot be replaced
        names = [name[:_CONTEXT] or _IMPLICIT_NAME for name in (first, second)]
        return _Prompt(sentence[: 4 * _CONTEXT], *names), 1
    (a, b), (c, d) = sorted(spans)
    between = sentence[b:c]
    if len(between) > 2 * _CONTEXT:
        between = f"{between[:_CONTEXT]} ... {between[-_CONTEXT:]}"
    pieces = [sentence[:a][-_CONTEXT:], between, sentence[d:][:_CONTEXT]]
    neutral = sorted(_NEUTRAL_NAMES, key=" ".join(pieces).title().__contains__)  # unused first
    earlier, later = (neutral[0] if a < b else ""), (neutral[1] if c < d else "")
    repeats = {sentence[c:d]: later, sentence[a:b]: earlier}
    before, between, after = (_rename(piece, repeats) for piece in pieces)
    text = before + earlier + between + later + after
    sign = 1 if spans.first <= spans.second else -1
    return _Prompt(text, earlier or _IMPLICIT_NAME, later or _IMPLICIT_NAME), sign


def _rename(text: str, names: dict[str, str]) -> str:
    """Replace whole mentions, the longer first, since it may contain the shorter."""
    present = sorted((name for name in names if name and name in text), key=len, reverse=True)
    if not present:
        return text
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, present))})(?![\w+#])"
    return re.sub(pattern, lambda match: names[match[0]], text)


def _contrast(network: Network, prompts: list[_Prompt]) -> np.ndarray:
    """``[prompt, 1 + 2 * width]``: the NLI margin, the signed features, the unsigned ones.

    The features come from the mean state over each claim's tokens.
    """
    claims = [f"{prompt.earlier} is better than {prompt.later}." for prompt in prompts]
    claims += [f"{prompt.later} is better than {prompt.earlier}." for prompt in prompts]
    output = network.run(2 * [prompt.text for prompt in prompts], claims)
    in_claim = np.array([[part == 1 for part in row.sequence_ids] for row in output.tokens])
    rows = np.c_[output.margin, mean_state(unit(output.general), in_claim)]
    forward, backward = np.split(rows, 2)
    return np.c_[forward - backward, (forward + backward)[:, 1:] / 2]
