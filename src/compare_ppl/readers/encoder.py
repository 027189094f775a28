"""Evidence from a frozen pretrained encoder: dense features and a zero-shot lean.

The two mentions become neutral names, so that the model reads the sentence and not what it
recalls of the brands. A model trained for natural language inference (NLI) then reads the
sentence twice, against "Alpha is better than Omega" and against the reverse.

PyTorch and Transformers are an optional extra, imported only when a model has to run.
"""

import hashlib
import importlib.util
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.language.mentions import Span, find_mentions, fold
from compare_ppl.progress import Advance, silent

__all__ = ["DEFAULT_ENCODER", "Encoder", "Reading"]

DEFAULT_ENCODER = "cross-encoder/nli-deberta-v3-base"

_CACHE_FILE = "readings-1.sqlite"  # a change in how states are pooled needs a new number
_NEUTRAL_NAMES = ("Alpha", "Omega", "Sigma", "Theta", "Kappa", "Gamma")
_IMPLICIT_NAME = "this one"
_CONTEXT = 250  # characters kept on each side of a mention
_MAX_TOKENS = 256
_BATCH = 16
_LEAN_PER_MARGIN = 0.2  # NLI logits are about five times too sure of a comparison's direction


class Reading(NamedTuple):
    """What an encoder makes of each sentence."""

    vectors: np.ndarray
    """``[sentence, feature]``. Swapping the sides negates the first half and keeps the second."""
    lean: np.ndarray
    """The zero-shot log-odds that `first` wins; zeros from a model with no NLI head."""


class _Prompt(NamedTuple):
    """A sentence as the model sees it, with the two sides' names in order of mention."""

    text: str
    earlier: str
    later: str


class Encoder:
    """A pretrained model from the Hugging Face hub or a folder, loaded when it is first needed.

    Only safetensors weights are read, and no code that comes with a model is run. With `cache`,
    a folder, each sentence is encoded once and looked up afterwards.
    """

    def __init__(
        self,
        name_or_folder: str | os.PathLike[str] = DEFAULT_ENCODER,
        *,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise InputError(
                "The encoder needs PyTorch and Transformers. In the compare-ppl folder, run: "
                'pip install ".[encoder]"'
            )
        name = os.path.expanduser(name_or_folder)
        self._identity = _identify(name)
        self.name = os.path.abspath(name) if os.path.isdir(name) else name
        self._cache = None if cache is None else Path(cache).expanduser() / _CACHE_FILE

    @cached_property
    def _model(self) -> "_Model":
        return _Model(self.name)

    def read(
        self,
        sentences: Sequence[str],
        first: Sequence[str],
        second: Sequence[str],
        advance: Advance = silent,
    ) -> Reading:
        """Read how each sentence compares its `first` and `second` mentions.

        A blank mention is an implicit side, the product under review. Up to rounding, no row
        depends on the others. `advance` counts sentences.
        """
        if not len(sentences) == len(first) == len(second):
            raise InputError(
                f"There are {len(sentences):,} sentences, {len(first):,} first mentions and "
                f"{len(second):,} second mentions. Give one of each per sentence."
            )
        framed = [_frame(*row) for row in zip(sentences, first, second, strict=True)]
        if not framed:
            return Reading(np.zeros((0, 2 * self._model.width), "f4"), np.zeros(0, "f4"))
        known = self._encode(Counter(prompt for prompt, _ in framed), advance)
        rows = np.array([known[prompt] for prompt, _ in framed], np.float32)
        signs = np.array([sign for _, sign in framed], np.float32)
        margins, vectors = rows[:, 0], rows[:, 1:]
        vectors[:, : vectors.shape[1] // 2] *= signs[:, None]
        return Reading(vectors, _LEAN_PER_MARGIN * signs * margins)

    def _encode(self, counts: Counter[_Prompt], advance: Advance) -> dict[_Prompt, np.ndarray]:
        """The model's row for each prompt, from the cache where it is there."""
        known = {}
        with _open_cache(self._cache) as cache:
            for prompt in counts:
                query = cache.execute("SELECT row FROM readings WHERE key = ?", [self._key(prompt)])
                if found := query.fetchone():
                    known[prompt] = np.frombuffer(found[0], "<f2")
            advance(sum(counts[prompt] for prompt in known))
            missing = [prompt for prompt in counts if prompt not in known]
            for batch in self._model.batches(missing) if missing else ():
                known.update(zip(batch, self._model.encode(batch).astype("<f2"), strict=True))
                if self._cache:
                    with cache:  # one transaction a batch, so an interrupted run keeps its work
                        entries = [(self._key(prompt), known[prompt].tobytes()) for prompt in batch]
                        cache.executemany("REPLACE INTO readings VALUES (?, ?)", entries)
                advance(sum(counts[prompt] for prompt in batch))
        return known

    def _key(self, prompt: _Prompt) -> bytes:
        return hashlib.sha256(ascii((self._identity, *prompt)).encode()).digest()


def _identify(name: str) -> str:
    """What stands for a model in the cache. A folder whose files change is another model."""
    if os.path.isfile(os.path.join(name, "config.json")):
        files = sorted(file for file in Path(name).resolve().iterdir() if file.is_file())
        return str([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    if os.path.exists(name) or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise InputError(
            f"The encoder {name!r} is neither a model's folder, which holds a config.json, nor a "
            f"name on the Hugging Face hub, such as {DEFAULT_ENCODER}."
        )
    return name


@contextmanager
def _open_cache(file: Path | None) -> Iterator[sqlite3.Connection]:
    """The table of saved rows; an empty one in memory if there is no `file`."""
    try:
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The encoder's cache needs a writable folder: {error}.") from error
    try:
        with closing(sqlite3.connect(file or ":memory:", timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, row BLOB)")
            yield cache
    except sqlite3.Error as error:
        raise InputError(
            f"The encoder's cache {file} cannot be used: {error}. Delete it, or choose another "
            "folder."
        ) from error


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


class _Model:
    """The network itself. It turns a prompt into one row: the NLI margin, then the features."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._network = _load(name)
        self._verdicts = _verdict_columns(self._network.config)
        self.width: int = self._network.config.hidden_size

    def batches(self, prompts: list[_Prompt]) -> list[list[_Prompt]]:
        """Groups of about equal length, which need little padding."""
        ordered = sorted(prompts, key=lambda prompt: len(self._tokenizer.tokenize(prompt.text)))
        return [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]

    def encode(self, prompts: list[_Prompt]) -> np.ndarray:
        """``[prompt, 1 + 2 * width]``: the margin, the signed features, the unsigned ones."""
        return self._contrast_claims(prompts) if self._verdicts else self._contrast_names(prompts)

    def _contrast_claims(self, prompts: list[_Prompt]) -> np.ndarray:
        """An NLI model's verdict on each claim, and its mean state over the claim's tokens."""
        claims = [f"{prompt.earlier} is better than {prompt.later}." for prompt in prompts]
        claims += [f"{prompt.later} is better than {prompt.earlier}." for prompt in prompts]
        output, states, tokens = self._run(2 * [prompt.text for prompt in prompts], claims)
        entailment, contradiction = output.logits.float().cpu().numpy().T[self._verdicts]
        rows = np.c_[entailment - contradiction, _mean(states, _part(tokens, 1))]
        forward, backward = np.split(rows, 2)
        return np.c_[forward - backward, (forward + backward)[:, 1:] / 2]

    def _contrast_names(self, prompts: list[_Prompt]) -> np.ndarray:
        """A plain encoder's states at the two names, and its mean state over the sentence."""
        _, states, tokens = self._run([prompt.text for prompt in prompts], None)
        earlier = _mean(states, _naming(tokens, [_span(p.text, p.earlier) for p in prompts]))
        later = _mean(states, _naming(tokens, [_span(p.text, p.later) for p in prompts]))
        return np.c_[np.zeros(len(prompts)), earlier - later, _mean(states, _part(tokens, 0))]

    def _run(self, texts: list[str], claims: list[str] | None) -> tuple[Any, np.ndarray, Any]:
        """The network's output, its unit-length token states, and the tokens."""
        import torch

        limit = min(_MAX_TOKENS, self._tokenizer.model_max_length)
        tokens = self._tokenizer(
            texts, claims, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        )
        with torch.inference_mode():
            output = self._network(**tokens.to(self._network.device), output_hidden_states=True)
        # The last layer is given over to the model's own task; the one below transfers better.
        states = torch.nn.functional.normalize(output.hidden_states[-2].float(), dim=-1)
        return output, states.cpu().numpy(), tokens


def _span(text: str, name: str) -> Span:
    start = text.find(name)
    return (start, start + len(name)) if start >= 0 else (0, 0)


def _part(tokens: Any, part: int) -> np.ndarray:
    """Which tokens belong to the sentence (0) or to the claim (1), ``[text, token]``."""
    return np.array([[owner == part for owner in row.sequence_ids] for row in tokens.encodings])


def _naming(tokens: Any, spans: list[Span]) -> np.ndarray:
    """Which tokens overlap each sentence's span of characters, ``[text, token]``."""
    offsets = np.array([row.offsets for row in tokens.encodings])
    start, end = np.array(spans).T[:, :, None]
    return _part(tokens, 0) & (offsets[..., 0] < end) & (offsets[..., 1] > start)


def _mean(states: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The mean state of each text's chosen tokens, or zeros where it has none."""
    return np.einsum("nt,ntd->nd", chosen / chosen.sum(1, keepdims=True).clip(min=1), states)


def _verdict_columns(config: Any) -> list[int] | None:
    """Where a model's head puts entailment and its opposite, or None if it is no NLI head."""
    columns = {str(label).lower(): int(column) for column, label in config.id2label.items()}
    against = columns.get("contradiction", columns.get("not_entailment"))
    if against is None or "entailment" not in columns:
        return None
    return [columns["entailment"], against]


def _load(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network, on a GPU if there is one."""
    import torch
    from transformers import (
        AutoConfig,
        AutoModel,
        AutoModelForSequenceClassification,
        AutoTokenizer,
    )

    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder or not tokenizer.is_fast or tokenizer.pad_token is None:
            raise ValueError("it is not an encoder of BERT's kind with a fast tokenizer")
        if len(tokenizer) < config.vocab_size / 2:  # Transformers makes up a blank one
            raise ValueError("its tokenizer's files are missing")
        kind: Any = AutoModelForSequenceClassification if _verdict_columns(config) else AutoModel
        network, report = kind.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, output_loading_info=True
        )
        if any("pooler" not in key for key in report["missing_keys"]):  # or they would be random
            raise ValueError("some of its weights are missing")
    except Exception as error:  # the hub, the tokenizers and safetensors each raise their own
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The encoder {name!r} could not be loaded: {reason}. Check the name and the network, "
            "or name a folder with the model's config, tokenizer and safetensors weights."
        ) from error
    tokenizer.padding_side = "right"
    if torch.cuda.is_available():
        return tokenizer, network.to("cuda", torch.float32).eval()
    # bfloat16 is faster where the processor has it, and far slower where it is emulated.
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return tokenizer, network.to(torch.bfloat16 if native else torch.float32).eval()
