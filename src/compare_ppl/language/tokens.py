"""The former home of `Vocabulary`."""

from compare_ppl.language.vocabulary import Vocabulary

__all__ = ["Vocabulary"]
