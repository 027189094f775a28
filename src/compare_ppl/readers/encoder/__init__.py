"""Reading with pretrained models. Their libraries are extras, imported when a model has to run."""

from compare_ppl.readers.encoder.comparisons import Reading
from compare_ppl.readers.encoder.encoder import DEFAULT_ENCODER, Encoder

__all__ = ["DEFAULT_ENCODER", "Encoder", "Reading"]
