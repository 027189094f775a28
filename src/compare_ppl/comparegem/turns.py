"""NUTS under the paper's word model.

Its word distributions are conjugate, and far too many and too rugged for gradients. They take
turns with the other variables: `word_draws` moves them, and NUTS moves the rest given them.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from compare_ppl.comparegem.alignment import DrawAligner
from compare_ppl.comparegem.word_draws import WordSampler
from compare_ppl.inference import nuts
from compare_ppl.inference.plan import Plan
from compare_ppl.inference.posterior import Effort, Posterior
from compare_ppl.modelling.corpus import Corpus
from compare_ppl.progress import Advance
from compare_ppl.sparse import pad

_TURNS, _WORD_STEPS = 4, 2  # turns per draw, and steps of the words per turn


def fit(
    corpus: Corpus,
    plan: Plan,
    effort: Effort,
    seed: int,
    advance: Advance,
    options: Mapping[str, Any],
) -> Posterior:
    """Sample a plain `corpus`, from the close start in its `plan`."""
    term = corpus.comparisons
    words, wordless = term.words, corpus.with_comparisons(words=None)
    rest = replace(Plan.of(wordless, summed=True), guesses=plan.guesses)
    start, warmup, padded = nuts.Frame(*rest.start()), effort.steps or nuts.WARMUP, rest.target.data
    rows = padded.comparisons.rows
    loc, scale = plan.guesses["words"][:2]

    def run(rng: np.random.Generator) -> nuts.Draws:
        scatter = rng.uniform(-nuts.SCATTER, nuts.SCATTER, loc.shape).astype(np.float32)
        sampler = WordSampler(words, term.evidence, loc + scale * scatter)
        # Where the labels fix every row's cell, the words have no bearing on the rest.
        turns, word_steps = (_TURNS, _WORD_STEPS) if sampler.hidden else (1, 1)
        chain = nuts.Chain(rest.target, start, warmup * turns, options, rng)
        align, sites, draw = DrawAligner(corpus), rest.sites_at(chain.read()[0]), 0
        while True:
            diverged = np.zeros((), bool)
            for _ in range(turns):
                others = wordless.comparisons.log_joint(sites)
                for _ in range(word_steps):
                    sampler.step(others, rng)
                evidence = term.evidence + sampler.evidence
                # Each row's best is taken out, since float32 would lose the scores' part beside it.
                best = evidence.max(axis=(1, 2), keepdims=True)
                given = padded.with_comparisons(evidence=pad(evidence - best, rows))
                chain.step(replace(rest.target, data=given))
                position, stats = chain.read()
                sites, diverged = rest.sites_at(position), diverged | stats["diverging"]
            held = best.sum(dtype=float) + words.log_prior(sampler.parameters)
            stats |= {"lp": stats["lp"] + held, "energy": stats["energy"] - held}
            whole, draw = sites | {"words": sampler.parameters}, draw + 1
            yield align(whole) if draw > warmup else whole, stats | {"diverging": diverged}

    return nuts.sample(plan, run, effort, seed, advance, constrained=True)
