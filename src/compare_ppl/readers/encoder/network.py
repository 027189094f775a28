"""What a pretrained network gives, whichever library runs it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

import numpy as np

from compare_ppl.errors import InputError

MAX_TOKENS = 256


class Output(NamedTuple):
    """A network's reading of a batch of texts."""

    tokens: list[Any]  # each text's `tokenizers.Encoding`
    last: np.ndarray  # [text, token, width], the states of the last layer
    general: np.ndarray  # the same of the layer that transfers best to other tasks
    margin: np.ndarray | None  # [text], an NLI head's logit of entailment less that of its opposite


class Network(Protocol):
    """A network and its tokenizer."""

    width: int

    def run(self, texts: list[str], claims: list[str] | None = None) -> Output:
        """Read `texts`, each against its claim if there are any."""


def verdict_columns(labels: Mapping[Any, Any]) -> list[int] | None:
    """Where a model's head puts entailment and its opposite, or None if it is no NLI head."""
    columns = {str(label).lower(): int(column) for column, label in labels.items()}
    against = columns.get("contradiction", columns.get("not_entailment"))
    if against is None or "entailment" not in columns:
        return None
    return [columns["entailment"], against]


def mean_state(states: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The mean state of each text's chosen tokens, or zeros where it has none."""
    shares = (chosen / chosen.sum(1, keepdims=True).clip(min=1)).astype(states.dtype)
    return (shares[:, None] @ states)[:, 0]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn whatever goes wrong while a model is fetched and loaded into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub, the tokenizers and the runtimes each raise their own
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The encoder {name!r} could not be loaded: {reason}. Check the name and the network, "
            "or name a folder with the model's config, tokenizer, and safetensors or ONNX weights."
        ) from error
