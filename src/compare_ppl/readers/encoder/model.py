"""One pretrained model, by name or folder: finding its files, and choosing what runs it."""

import importlib.util
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path

import numpy as np

from compare_ppl.errors import InputError
from compare_ppl.language.vectors import unit
from compare_ppl.progress import Advance, silent
from compare_ppl.readers.encoder.cache import cached_rows
from compare_ppl.readers.encoder.network import Network, loading, mean_state, verdict_columns
from compare_ppl.readers.encoder.onnx_network import OnnxNetwork
from compare_ppl.readers.encoder.torch_network import TorchNetwork

_TORCH, _ONNX = ("torch", "transformers"), ("onnxruntime", "tokenizers", "huggingface_hub")
_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_LONGEST_TEXT = 2_000  # characters; the network reads fewer still
_TRANSLATIONS = {
    "The bed was dirty.": "Кровать была грязной.",
    "It costs too much.": "Çok pahalı.",
    "The waiter is kind.": "Der Kellner ist freundlich.",
    "It broke after a week.": "Rusak setelah seminggu.",
    "The soup tastes good.": "La sopa está rica.",
    "I cannot hear anything.": "Nic nie słyszę.",
}
_NEEDS_TORCH = (
    "The encoder needs PyTorch and Transformers. In the compare-ppl folder, run: "
    'pip install ".[encoder]". The lighter ".[onnx]" serves only embedders with ONNX weights.'
)


def _installed(libraries: Sequence[str]) -> bool:
    return all(map(importlib.util.find_spec, libraries))


class Model:
    """A model from the Hugging Face hub or a folder, loaded when it is first needed."""

    def __init__(self, name_or_folder: str | os.PathLike[str], cache: Path | None) -> None:
        if not (_installed(_TORCH) or _installed(_ONNX)):
            raise InputError(_NEEDS_TORCH)
        name = os.path.expanduser(name_or_folder)
        self._identity, self._cache = _identify(name), cache
        self.is_folder = os.path.isdir(name)
        self.name = os.path.abspath(name) if self.is_folder else name
        is_e5 = re.search(r"(^|[-_])e5-(small|base|large)", Path(self.name).name)
        self.prefix = "query: " if is_e5 else ""  # which they were trained with
        self._network: Network | None = None

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_network": None}

    @cached_property
    def judges(self) -> bool:
        """Whether it is trained for natural language inference (NLI)."""
        with loading(self.name):
            config = json.loads(self._file("config.json").read_text(encoding="utf-8"))
        return verdict_columns(config.get("id2label", {})) is not None

    @cached_property
    def is_multilingual(self) -> bool:
        """Whether it puts each of a few sentences nearest to its translation."""
        english, others = (self.embed([*side]) for side in (_TRANSLATIONS, _TRANSLATIONS.values()))
        return bool(((others @ english.T).argmax(axis=1) == np.arange(len(english))).all())

    def embed(self, texts: Sequence[str], advance: Advance = silent) -> np.ndarray:
        """``[text, width]``: unit vectors that lie close where the texts mean much the same."""

        def mean_states(network: Network, batch: list[tuple[str, int]]) -> np.ndarray:
            output = network.run([text for text, _ in batch])
            present = np.array([row.attention_mask for row in output.tokens])
            return unit(mean_state(output.last, present))

        questions = [(self.prefix + text[:_LONGEST_TEXT], 0) for text in texts]
        if not questions:
            return np.zeros((0, self.network().width), np.float32)
        return self.rows(questions, mean_states, advance)

    def rows[Q: tuple](
        self,
        questions: Sequence[Q],
        answer: Callable[[Network, list[Q]], np.ndarray],
        advance: Advance,
    ) -> np.ndarray:
        """A row for each question, from the cache or else from `answer`."""

        def ask(batch: list[Q]) -> np.ndarray:
            return answer(self.network(progress=advance is not silent), batch)

        return cached_rows(questions, ask, self._identity, self._cache, advance)

    def network(self, *, progress: bool = False) -> Network:
        """ONNX Runtime for an embedder that has such weights, and PyTorch for any other model."""
        with loading(self.name):
            self._network = self._network or self._load(progress)
        return self._network

    def _load(self, progress: bool) -> Network:
        if _installed(_ONNX) and not self.judges:
            for graph in filter(self._has, _GRAPHS):
                files = graph, "tokenizer.json", "config.json"
                return OnnxNetwork(*(self._file(file, progress) for file in files))
        if not _installed(_TORCH):
            raise InputError(_NEEDS_TORCH)
        return TorchNetwork(self.name, progress=progress)

    def _has(self, file: str) -> bool:
        if self.is_folder:
            return Path(self.name, file).is_file()
        from huggingface_hub import file_exists, try_to_load_from_cache
        from huggingface_hub.errors import HTTPError, OfflineModeIsEnabled

        if isinstance(try_to_load_from_cache(self.name, file), str):
            return True
        try:
            return file_exists(self.name, file)
        except (HTTPError, OfflineModeIsEnabled):  # what is on disk may still serve
            return False

    def _file(self, file: str, progress: bool = False) -> Path:
        if self.is_folder:
            return Path(self.name, file)
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import disable_progress_bars

        with nullcontext() if progress else disable_progress_bars():
            return Path(hf_hub_download(self.name, file))


def _identify(name: str) -> str:
    """What stands for a model in the cache. A folder whose files change is another model."""
    if os.path.isfile(os.path.join(name, "config.json")):
        folder = Path(name).resolve()
        files = sorted(
            file for file in [*folder.iterdir(), *folder.glob("onnx/*")] if file.is_file()
        )
        return str([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    if os.path.exists(name) or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise InputError(
            f"The encoder {name!r} is neither a model's folder, which holds a config.json, nor a "
            "name on the Hugging Face hub, such as sentence-transformers/all-MiniLM-L6-v2."
        )
    return name
