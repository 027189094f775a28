"""Good Grief epochs on tripadvisor's five usual aspects, or those of five scikit-learn perceptrons.

    python benchmarks/speed_rating.py ours|peer

Prints one line of JSON. Both sides get the same binary matrix, whose making is not timed, and
visit the rows in a new random order in each epoch. `cold_seconds` is the import, the compilation
and a first epoch. `warm_seconds` is one epoch: the median of several runs of ten epochs from zero
weights, divided by ten, so that the peer's checks of its input count for little.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EPOCHS, RUNS = 10, 9


def prepare(folder):
    """Runs in a process of its own, so that its imports and memory count for neither side."""
    import numpy as np
    from rating_data import load
    from scipy import sparse

    from compare_ppl.language.ngrams import Ngrams

    data = load("tripadvisor")
    sparse.save_npz(folder / "features.npz", Ngrams.learn(data.reviews, rich=False)[1], False)
    np.save(folder / "ranks.npy", data.stars.fillna(0).to_numpy(np.int32) - 1)


def ours(features, ranks):
    import jax
    import numpy as np

    from compare_ppl.goodgrief import prank
    from compare_ppl.goodgrief.decoding import Decoder
    from compare_ppl.goodgrief.meta_models import Group, Unanimity
    from compare_ppl.loops import on_cpu

    count, aspects = ranks.shape
    learner = prank.Learner(Decoder(Unanimity(), (Group(tuple(range(aspects)), 5),)), "between")
    random = np.random.default_rng(0)
    # The agreement model is trained before the epochs, and its scores do not change their work.
    agreement = random.normal(0, 20, (count, 1)).astype(np.float32)

    @on_cpu()  # as `Trainer.fit` is
    def train(epochs):
        rows = prank.Rows.from_scipy(features)
        state = prank.init(features.shape[1], np.full(aspects, 5), average=False)
        for _ in range(epochs):
            order = random.permutation(count).astype(np.int32)
            state = prank.epoch(learner, state, rows, order, count, ranks, agreement)
        jax.block_until_ready(state)

    return train


def peer(features, ranks):
    """Each perceptron is binary, four stars or more against fewer, which is its least work."""
    from sklearn.linear_model import Perceptron

    def train(epochs):
        for column in ranks.T:
            Perceptron(max_iter=epochs, tol=None, random_state=0).fit(features, column >= 3)

    return train


def measure(side):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, __file__, "prepare", folder], check=True)
        start = time.perf_counter()
        import numpy as np
        from scipy import sparse

        features, ranks = sparse.load_npz(f"{folder}/features.npz"), np.load(f"{folder}/ranks.npy")
    train = side(features, ranks)
    train(1)
    cold = time.perf_counter() - start
    runs = []
    for _ in range(RUNS):
        start = time.perf_counter()
        train(EPOCHS)
        runs.append((time.perf_counter() - start) / EPOCHS)
    warm = statistics.median(runs)
    return {"cold_seconds": cold, "warm_seconds": warm, "rows_per_second": len(ranks) / warm}


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["prepare", folder]:
            prepare(Path(folder))
        case ["ours" | "peer" as name]:
            print(json.dumps(measure({"ours": ours, "peer": peer}[name])))
        case _:
            sys.exit(__doc__)
