"""A sentence embedder run by ONNX Runtime, which needs no PyTorch."""

import json
import os
from pathlib import Path

import joblib
import numpy as np

from compare_ppl.readers.encoder.network import MAX_TOKENS, Output

_INPUTS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class OnnxNetwork:
    """A graph whose first output is the last layer's states."""

    def __init__(self, graph: Path, tokenizer: Path, config: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        settings = json.loads(config.read_text(encoding="utf-8"))
        self.width: int = settings.get("hidden_size") or settings["dim"]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding(pad_id=settings.get("pad_token_id") or 0)
        options = onnxruntime.SessionOptions()
        # Left alone, it counts the host's cores and not a container's.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdigit() else joblib.cpu_count()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        if len(self._session.get_outputs()[0].shape) != 3:
            raise ValueError("its ONNX graph gives no state for each token")

    def run(self, texts: list[str], claims: list[str] | None = None) -> Output:
        """Read `texts`. With no head to judge them, `claims` are passed over."""
        tokens = self._tokenizer.encode_batch(texts)
        inputs = {
            given.name: np.array([getattr(row, _INPUTS[given.name]) for row in tokens], np.int64)
            for given in self._session.get_inputs()
        }
        states = self._session.run(None, inputs)[0]
        return Output(tokens, states, states, None)
