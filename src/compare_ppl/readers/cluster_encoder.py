"""An encoder that reads comparisons on a Dask cluster."""

from collections.abc import Sequence

import numpy as np

from compare_ppl.progress import Advance, silent
from compare_ppl.readers.encoder import Encoder, Reading
from compare_ppl.readers.workers import Scheduler, open_workers

_BATCH = 100  # sentences; some seconds of work


class _ClusterEncoder(Encoder):
    def __init__(self, encoder: Encoder, scheduler: Scheduler) -> None:
        vars(self).update(vars(encoder))
        self._local, self._scheduler = encoder, scheduler

    def read(
        self,
        sentences: Sequence[str],
        first: Sequence[str],
        second: Sequence[str],
        advance: Advance = silent,
    ) -> Reading:
        order = np.argsort([len(sentence) for sentence in sentences])  # alike need little padding
        batches = (
            (len(rows), tuple([column[n] for n in rows] for column in (sentences, first, second)))
            for rows in np.array_split(order, len(order) // _BATCH + 1)
        )
        parts = []
        with open_workers(None, self._scheduler) as workers:
            for count, part in workers.map(self._local.read, batches, characters=0):
                parts.append(part)
                advance(count)
        back = np.argsort(order)
        return Reading(*(np.concatenate(arrays)[back] for arrays in zip(*parts, strict=True)))


def on_cluster(encoder: Encoder | None, scheduler: Scheduler) -> Encoder | None:
    """`encoder`, reading on the workers of any `scheduler`. Each loads the model for itself."""
    return encoder if encoder is None or scheduler is None else _ClusterEncoder(encoder, scheduler)
