"""The quick fit of `modelling.effects.EffectsTerm`.

Given the variances of the effects, all is Gaussian and is solved exactly, with one small matrix for
each product. The scales are set to their posterior mode by Fisher scoring. A break is a step with
more variance: clear ones are added one at a time, and each other step gets a little for its chance
of being one.

For a Gaussian prior with variances D, the log marginal likelihood has a `slope` and a `curvature`
in the effects' prior means. The posterior mean is D × slope, and those two also give the evidence
for any change to D.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, logsumexp, softmax

from compare_ppl.modelling.effects import (
    JUMP,
    SCALE_DOUBT,
    SEASON_SCALE,
    WRITER_SCALE,
    EffectsTerm,
)

_BATCH = 2_000_000  # products times squared groups. The first batch teaches all that is shared.
_ROUNDS, _DRIFT_ROUNDS, _LATER_ROUNDS, _WRITER_ROUNDS = 14, 2, 3, 30
_SETTLED = 0.25  # a change in the log of a variance


class Effects(NamedTuple):
    """The posterior for one column. Groups are those of the term's first factor."""

    shift: np.ndarray  # [entity]: what its own reviews show, less its like-with-like score
    shift_variance: np.ndarray
    deviation: np.ndarray  # [entity, group]: its score there, less what its own reviews show
    variance: np.ndarray
    shared: np.ndarray  # [group]: the effect that all products share
    shared_covariance: np.ndarray
    adjusted: np.ndarray  # [row]: the reading less its writer's and other factors' effects, or NaN


class _Layout:
    """All factors' groups, side by side."""

    def __init__(self, term: EffectsTerm) -> None:
        factors = term.factors
        self.sizes = [factor.size for factor in factors]
        self.owner = np.repeat(np.arange(len(factors)), self.sizes)
        first = np.cumsum([0, *self.sizes[:-1]])
        self.known, self.place = term.group >= 0, term.group.clip(0) + first
        self.basis = block_diag(*((np.tri if f.is_time else np.eye)(f.size) for f in factors))
        self.rate = np.repeat([factor.break_rate for factor in factors], self.sizes)
        self.is_start = (np.arange(len(self.owner)) == 0) & factors[0].is_time
        self.rate[self.is_start] = 0
        self.common = np.concatenate([factor.common for factor in factors])
        self.own = [(self.owner == n) & ~self.is_start for n in range(len(factors))]
        self.shared = [np.eye(len(self.owner))[:, own & self.common] for own in self.own]
        usual = [factor.usual_scales[whose] for whose in (0, 1) for factor in factors]
        if (season := factors[0].season) is not None:
            steps = np.diff(np.eye(12)[season], axis=0, prepend=0)
            self.shared.append(np.pad(steps, ((0, len(self.owner) - len(steps)), (0, 0))))
            usual.append(SEASON_SCALE)
        self.usual = 2 * np.log(usual)  # the own scales, then the shared, as log variances


class _Shared(NamedTuple):
    log_variances: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray


class _Own(NamedTuple):
    """A batch's whole effects, own and shared, given the shared."""

    mean: np.ndarray
    covariance: np.ndarray
    kept: np.ndarray  # how an error in the shared effects passes into them


def solve(term: EffectsTerm, teaches: np.ndarray) -> list[Effects]:
    """Fit each column. Only the products that `teaches` marks bear on what all of them share."""
    layout = _Layout(term)
    found, moved = [], np.zeros((len(teaches) + 1, len(layout.owner)))
    for column in range(term.reading.shape[1]):
        effects, steps = _solve_column(term, column, layout, teaches, moved)
        found.append(effects)
        moved = moved if column else steps**2
    return found


def _solve_column(
    term: EffectsTerm, column: int, layout: _Layout, teaches: np.ndarray, moved: np.ndarray
) -> tuple[Effects, np.ndarray]:
    """Also gives each product's own effects and, last, the shared. `moved` adds to their prior."""
    entities, size, focus = len(teaches), len(layout.owner), layout.owner == 0
    weight = term.weight * term.says[:, column].astype(float)
    precision = term.weight * term.precision[:, column].astype(float)
    kindness = _kindness(term, term.reading[:, column], precision)
    values, reviews = term.reading[:, column] - kindness, np.bincount(term.entity, weight, entities)
    share, contrast = _mixes(term, layout, weight, entities)

    order = np.lexsort((-reviews, ~teaches))
    step = max(10, _BATCH // size**2)
    shared, effect = None, np.zeros((entities, size))
    shift_variance, variance = np.zeros(entities), np.zeros((entities, layout.sizes[0]))
    for batch in np.split(order, range(min(step, teaches.sum()), entities, step)):
        gram, pull = _sums(term.entity, layout, values, precision, batch, entities)
        own, shared = _fit(gram, pull, layout, moved[batch], moved[-1], shared)
        passed = own.kept @ shared.covariance @ own.kept.mT
        effect[batch] = own.mean
        # The shifts are taken as independent. Doubling the shared part makes that safe for a pair.
        towards = contrast[batch] @ layout.basis
        shift_variance[batch] = _quadratic(own.covariance + 2 * passed, towards)
        whole, groups = own.covariance + passed, layout.basis[focus]
        base = -np.where(focus, share[batch], contrast[batch]) @ layout.basis
        variance[batch] = _quadratic(whole, base)[:, None] + 2 * np.matvec(whole, base) @ groups.T
        variance[batch] += ((groups @ whole) * groups).sum(axis=2)
    assert shared is not None

    steps, effect = np.vstack([effect - shared.mean, shared.mean]), effect @ layout.basis.T
    kind = np.bincount(term.entity, weight * kindness, entities) / reviews.clip(1e-9)
    base = (np.where(focus, share, contrast) * effect).sum(axis=1) + kind
    others = (effect[term.entity[:, None], layout.place] * layout.known)[:, 1:].sum(axis=1)
    return Effects(
        shift=(contrast * effect).sum(axis=1) + kind,
        shift_variance=shift_variance.clip(0),
        deviation=effect[:, focus] - base[:, None],
        variance=variance.clip(0),
        shared=groups @ shared.mean,
        shared_covariance=groups @ shared.covariance @ groups.T,
        adjusted=np.where(weight > 0, values - others, np.nan),
    ), steps


def _quadratic(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.vecdot(vectors, np.matvec(matrices, vectors))


def _mixes(
    term: EffectsTerm, layout: _Layout, weight: np.ndarray, entities: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each product's share of reviews in each group, and that less the mix for comparing."""
    shares, contrasts = [], []
    for factor, group, known in zip(term.factors, term.group.T, layout.known.T, strict=True):
        cell = term.entity.astype(int) * factor.size + group.clip(0)
        count = np.bincount(cell, weight * known, entities * factor.size).reshape(entities, -1)
        count += 1e-9 * (1 if factor.mix is None else factor.mix)
        shares.append(count / count.sum(axis=1, keepdims=True))
        contrasts.append(shares[-1] - (shares[-1] if factor.mix is None else factor.mix))
    return np.hstack(shares), np.hstack(contrasts)


def _sums(
    entity: np.ndarray,
    layout: _Layout,
    values: np.ndarray,
    precision: np.ndarray,
    batch: np.ndarray,
    entities: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The normal equations of each product in `batch`, with its mean integrated out."""
    number, size = np.full(entities, -1), len(layout.owner)
    number[batch] = np.arange(len(batch))
    rows = np.flatnonzero((number[entity] >= 0) & (precision > 0))
    whose, values, precision = number[entity[rows]], values[rows], precision[rows]
    place, known = layout.place[rows], layout.known[rows]
    total = np.bincount(whose, precision, len(batch)).clip(1e-9)
    values = values - (np.bincount(whose, precision * values, len(batch)) / total)[whose]

    cell, weight = whose[:, None] * size + place, precision[:, None] * known
    pull = np.bincount(cell.ravel(), (weight * values[:, None]).ravel(), len(batch) * size)
    pair, both = cell[:, :, None] * size + place[:, None], weight[:, :, None] * known[:, None]
    gram = np.bincount(pair.ravel(), both.ravel(), len(batch) * size**2).reshape(-1, size, size)
    count = gram.diagonal(axis1=1, axis2=2)
    gram = gram - count[:, :, None] * (count / total[:, None])[:, None]
    return layout.basis.T @ gram @ layout.basis, pull.reshape(-1, size) @ layout.basis


def _fit(
    gram: np.ndarray,
    pull: np.ndarray,
    layout: _Layout,
    own_extra: np.ndarray,
    shared_extra: np.ndarray,
    given: _Shared | None,
) -> tuple[_Own, _Shared]:
    """Fit one batch, and with it all that is shared, unless that is `given`."""
    eye, factors = np.eye(pull.shape[1]), len(layout.own)
    log_variances = layout.usual if given is None else given.log_variances
    own_chance, shared_chance = np.zeros_like(own_extra), np.zeros_like(shared_extra)
    for number in range(_LATER_ROUNDS if given else _ROUNDS):
        variances = np.exp(log_variances)
        prior = variances[layout.owner] + own_extra + own_chance + layout.is_start
        covariance = np.linalg.inv(gram + eye / prior[:, None])
        kept = covariance / prior[:, None]
        slope, curvature = np.matvec(covariance, pull) / prior, (eye - kept) / prior[..., None]
        if (shared := given) is None:
            information, total = curvature.sum(axis=0), slope.sum(axis=0)
            parts = zip(variances[factors:], layout.shared, strict=True)
            shared_prior = np.diag((shared_extra + shared_chance) * layout.common)
            shared_prior += sum(variance * part @ part.T for variance, part in parts)
            spread = np.linalg.solve(eye + shared_prior @ information, shared_prior)
            shared = _Shared(log_variances, spread @ total, spread)
        slope -= curvature @ shared.mean
        own = _Own(shared.mean + prior * slope, covariance, kept)
        if given is None:
            curvature -= curvature @ shared.covariance @ curvature

        odds, own_chance = _breaks(slope, curvature, own_chance, layout.rate)
        is_new, is_settled = logsumexp(odds, axis=1) > 0, number > 0
        if given is None:
            total = total - information @ shared.mean
            information = information - information @ shared.covariance @ information
            rate = layout.rate * layout.common
            together, shared_chance = _breaks(total, information, shared_chance, rate)
            # At each step, one break of all products competes with a break of each.
            at = together.argmax()
            is_shared = logsumexp(together) > np.logaddexp(0, odds[:, at]).sum()
            shared_chance *= together < 0
            calm = [(slope[~is_new][:, a], curvature[~is_new][:, a][:, :, a]) for a in layout.own]
            calm += [(total @ part, part.T @ information @ part) for part in layout.shared]
            step = _scoring_step(calm, log_variances, layout.usual)
            if is_shared:  # but drift gets the first chance to explain it
                is_new, own_chance, step[:factors] = is_new & False, 0 * own_chance, 0
                if number >= _DRIFT_ROUNDS:
                    shared_extra = shared_extra + softmax(together) * JUMP**2
                    shared_chance, step = 0 * shared_chance, 0 * step
            log_variances = log_variances + step
            is_settled &= not is_shared and np.abs(step).max() < _SETTLED
        own_extra = own_extra + is_new[:, None] * softmax(odds, axis=1) * JUMP**2
        own_chance[is_new] = 0
        if is_settled and not is_new.any():
            break
    assert shared is not None
    return own, shared


def _breaks(
    slope: np.ndarray, curvature: np.ndarray, allowed: np.ndarray, rate: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of a further break at each step, and the variance that allows for that chance.

    `allowed` is what the steps have for it now. The new variance gives the mean that a mixture
    of break and no break would.
    """
    curvature = curvature.diagonal(axis1=-2, axis2=-1).clip(0)
    without = 1 / (1 - allowed * curvature).clip(1e-6)
    slope, growth = slope * without, JUMP**2 * curvature * without
    odds = (JUMP**2 * slope**2 / (1 + growth) - np.log1p(growth)) / 2 + np.log(rate.clip(1e-300))
    odds = np.where(rate > 0, odds, -700)
    return odds, expit(odds) * JUMP**2 / (1 + expit(-odds) * growth)


def _scoring_step(
    parts: list[tuple[np.ndarray, np.ndarray]], log_variances: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """Towards the mode of each log variance, from the slope and curvature of its effects."""
    variances, firmness = np.exp(log_variances), (2 * SCALE_DOUBT) ** -2
    rise = [np.sum(slope**2) - np.trace(bend, axis1=-2, axis2=-1).sum() for slope, bend in parts]
    information = variances**2 * [np.sum(bend**2) for _, bend in parts] / 2 + firmness
    gradient = variances * rise / 2 - firmness * (log_variances - usual)
    # Far below the mode the step is in the variance itself, and so would overshoot in its log.
    step = gradient / information
    return np.where(step > 0, np.log1p(step.clip(0)), step.clip(-1.5))


def _kindness(term: EffectsTerm, values: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The effect of each row's writer, by fitting the products' means and the writers' in turn."""
    effect, log_variance = np.zeros(term.writers + 1), 2 * np.log([WRITER_SCALE])
    usual, seen = log_variance, np.bincount(term.writer, precision, term.writers + 1)
    total = np.bincount(term.entity, precision).clip(1e-9)
    for _ in range(_WRITER_ROUNDS * bool(term.writers)):
        mean = np.bincount(term.entity, precision * (values - effect[term.writer])) / total
        pull = np.bincount(term.writer, precision * (values - mean[term.entity]), len(seen))
        slope, curvature = (each / (1 + np.exp(log_variance) * seen) for each in (pull, seen))
        effect[1:] = np.exp(log_variance) * slope[1:]
        parts = [(slope[1:], curvature[1:, None, None])]
        log_variance = log_variance + _scoring_step(parts, log_variance, usual)
    return effect[term.writer]
