"""A network run by Transformers and PyTorch, from safetensors weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from compare_ppl.readers.encoder.network import MAX_TOKENS, Output, verdict_columns


class TorchNetwork:
    """It runs on a GPU if there is one. No code that comes with the model is run."""

    def __init__(self, name: str, *, progress: bool) -> None:
        import torch

        with _quiet(progress):
            self._tokenizer, network = _load(name)
        self._verdicts = verdict_columns(network.config.id2label)
        self.width: int = network.config.hidden_size
        if torch.cuda.is_available():
            self._network = network.to("cuda", torch.float32).eval()
        else:  # bfloat16 is faster where the processor has it, and far slower where it is emulated
            native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
            self._network = network.to(torch.bfloat16 if native else torch.float32).eval()

    def run(self, texts: list[str], claims: list[str] | None = None) -> Output:
        """Read `texts`, each against its claim if there are any."""
        import torch

        limit = min(MAX_TOKENS, self._tokenizer.model_max_length)
        tokens = self._tokenizer(
            texts, claims, padding=True, truncation=True, max_length=limit, return_tensors="pt"
        )
        with torch.inference_mode():
            output = self._network(**tokens.to(self._network.device), output_hidden_states=True)
        # The last layer is given over to the model's own task; the one below transfers better.
        general, last = (states.float().cpu().numpy() for states in output.hidden_states[-2:])
        if self._verdicts is None:
            return Output(tokens.encodings, last, general, None)
        entailment, contradiction = output.logits.float().cpu().numpy().T[self._verdicts]
        return Output(tokens.encodings, last, general, entailment - contradiction)


def _load(name: str) -> tuple[Any, Any]:
    from transformers import (
        AutoConfig,
        AutoModel,
        AutoModelForSequenceClassification,
        AutoTokenizer,
    )

    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder or not tokenizer.is_fast or tokenizer.pad_token is None:
        raise ValueError("it is not an encoder of BERT's kind with a fast tokenizer")
    if len(tokenizer) < config.vocab_size / 2:  # Transformers makes up a blank one
        raise ValueError("its tokenizer's files are missing")
    tokenizer.padding_side = "right"
    judges = verdict_columns(config.id2label)
    kind: Any = AutoModelForSequenceClassification if judges else AutoModel
    network, report = kind.from_pretrained(
        name, trust_remote_code=False, use_safetensors=True, output_loading_info=True
    )
    if any("pooler" not in key for key in report["missing_keys"]):  # or they would be random
        raise ValueError("some of its weights are missing")
    return tokenizer, network


@contextmanager
def _quiet(progress: bool) -> Iterator[None]:
    """Hold back Transformers' notes on the weights, and its bars unless `progress`, for a while."""
    from transformers.utils import logging

    verbosity, hide = logging.get_verbosity(), logging.is_progress_bar_enabled() and not progress
    logging.set_verbosity_error()
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if hide:
            logging.enable_progress_bar()
