"""The opinion reader's tuned numbers."""

from dataclasses import dataclass, field

from compare_ppl.files.records import Record
from compare_ppl.readers.aspects.settings import AspectSettings


@dataclass(frozen=True)
class ReaderSettings(Record):
    """They are saved with a reader, so that it goes on reading as it did."""

    kind = "reader settings"

    aspects: AspectSettings = field(default_factory=AspectSettings)

    # The sample that it learns from
    most_reviews: int = 30_000
    most_characters: int = 6_000_000
