"""The models that a user chose, and which of them does which job."""

import os
from collections.abc import Sequence
from pathlib import Path

from compare_ppl.language.languages import ENGLISH
from compare_ppl.progress import Advance, silent
from compare_ppl.readers.encoder.comparisons import Reading, read_comparisons
from compare_ppl.readers.encoder.model import Model

DEFAULT_ENCODER = "cross-encoder/nli-deberta-v3-base"
ENGLISH_EMBEDDER = "intfloat/e5-small-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoder:
    """A pretrained model from the Hugging Face hub or a folder, loaded when it is first needed.

    A model trained for natural language inference (NLI), as the default is, reads comparisons, and
    a small sentence embedder from the hub then reads opinions and ratings. Any other model reads
    those itself. Only safetensors and ONNX weights are read, and no code that comes
    with a model is run. With `cache`, a folder, each text is encoded once and looked up afterwards.
    """

    def __init__(
        self,
        name_or_folder: str | os.PathLike[str] = DEFAULT_ENCODER,
        *,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        self._cache = None if cache is None else Path(cache).expanduser()
        self._model = Model(name_or_folder, self._cache)
        self.name = self._model.name
        self._embedders: dict[str, Model] = {}

    @property
    def reads_comparisons(self) -> bool:
        """Whether it is an NLI model. Any other's states add nothing to the grammar's reading."""
        return self._model.judges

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
        return read_comparisons(self._model, sentences, first, second, advance)


def embedder_of(encoder: Encoder, language: str) -> Model:
    """The model that embeds text in `language`. Who names a folder is spared any download."""
    if encoder._model.is_folder or not encoder._model.judges:
        return encoder._model
    name = ENGLISH_EMBEDDER if language == ENGLISH else MULTILINGUAL_EMBEDDER
    if name not in encoder._embedders:
        encoder._embedders[name] = Model(name, encoder._cache)
    return encoder._embedders[name]
