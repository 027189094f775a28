"""A peer for the opinion term: the same clauses, as contests that are summed out inside the fit.

A review has one contest on the whole product and one for each aspect. Each contest's aspect (this
one, or none) and outcome (praise or complaint) are enumerated, and so is the review's mood. The
scores are the posterior mode. `SLOPE` was chosen on development seeds.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.flatten_util import ravel_pytree
from scipy.optimize import minimize
from scipy.special import expit

SLOPE = 0.25  # log odds of praise for each unit of tone
OVERALL_SCALE, OWN_SCALE = 0.6, 0.35
MOODS, MOOD_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


def scores_of(point):
    return point["overall"][:, None] * (1 + point["following"]) + OWN_SCALE * point["own"]


@jax.jit
@jax.value_and_grad
def energy(point, product, about, praise):
    lead = (scores_of(point) + point["baseline"])[product]
    wins = jax.nn.sigmoid(lead + MOODS[:, None, None] * (1.5 + point["mood"]))
    contest = 1 - about + 2 * about * (praise * wins + (1 - praise) * (1 - wins))
    by_mood = jnp.log(contest).sum(axis=2) + np.log(MOOD_WEIGHTS)[:, None]
    scales = {"overall": OVERALL_SCALE, "own": 1, "following": 0.25, "baseline": 2, "mood": 0.5}
    prior = sum(jnp.sum((point[name] / scale) ** 2) / 2 for name, scale in scales.items())
    return prior - jax.nn.logsumexp(by_mood, axis=0).sum()


def enumerated_scores(opinions, products, aspects, slope=SLOPE):
    """A table of scores from an opinion reader's `opinions` of reviews of `products`."""
    product, names = pd.factorize(np.asarray(products))
    weight = opinions.p_aspect * np.sqrt(opinions.p_opinion)[:, None]
    lead = weight * (opinions.tone - opinions.tone.mean())[:, None]
    said, total = (
        np.column_stack([np.bincount(opinions.review, each, len(product)) for each in table.T])
        for table in (weight, lead)
    )
    whole = opinions.review_tone - np.nanmean(opinions.review_tone)
    about = np.column_stack([~np.isnan(whole), np.minimum(said, 1)])
    praise = expit(slope * np.column_stack([np.nan_to_num(whole), total / np.sqrt(said + 0.5)]))
    columns = about.shape[1]
    start, unflatten = ravel_pytree(
        {"overall": jnp.zeros(len(names)), "own": jnp.zeros((len(names), columns))}
        | dict.fromkeys(["following", "baseline", "mood"], jnp.zeros(columns))
    )

    def loss(flat):
        value, gradient = energy(unflatten(flat.astype("f4")), product, about, praise)
        return float(value), np.array(ravel_pytree(gradient)[0], float)

    found = minimize(loss, np.array(start, float), jac=True, method="L-BFGS-B", tol=1e-7)
    scores = scores_of(unflatten(found.x.astype("f4")))
    return pd.DataFrame(np.array(scores), names, ["overall", *aspects])
