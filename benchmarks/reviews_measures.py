"""How well a table of scores agrees with ratings, and the baselines' tables.

A table has a row per product, and the columns "overall" and one per aspect.
"""

import re

import numpy as np
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

_CLAUSE_END = re.compile(r"[.!?;\n]+|\bbut\b")


def _profile(table):
    standard = (table - table.mean()) / table.std()
    return standard.sub(standard.mean(axis=1), axis=0)


def agreement(scores, truth):
    """`overall` and `aspects` by Spearman; `profile` is better at what, so mean stars score 0."""
    scores = scores.reindex(index=truth.index, columns=truth.columns)
    scores = scores.fillna(scores.mean())
    spearman = scores.corrwith(truth, method="spearman").fillna(0)
    ours, theirs = (_profile(table.drop(columns="overall")) for table in (scores, truth))
    flat = ours.abs().max(axis=None) < 1e-9
    return {
        "overall": spearman["overall"],
        "aspects": spearman.drop("overall").mean(),
        "profile": 0.0 if flat else ours.corrwith(theirs).mean(),
    }


def ranked(ranking, aspect):
    """The products that have a rank on `aspect`; all, if it is not one of the ranking's."""
    rows = ranking.rankings.query("aspect == @aspect and basis == 'mentions'")
    return list(rows["entity"] if aspect in ranking.aspects else ranking.entities)


def _leads(draws):
    """Every pair of columns, and 1 or -1 where one leads by 1.96 standard deviations, else 0."""
    first, second = np.triu_indices(draws.shape[1], 1)
    mean, covariance = draws.mean().to_numpy(), draws.cov().to_numpy()
    variance = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
    lead = mean[first] - mean[second]
    return first, second, np.sign(lead) * (np.abs(lead) > 1.96 * np.sqrt(variance[first, second]))


def calls(draws, truth):
    """The share of pairs of ranked products that are called, and how many `truth` bears out.

    `draws` maps each aspect to posterior draws with a column per ranked product.
    """
    called, right = [], []
    for aspect, table in draws.items():
        rated = truth[aspect][table.columns].dropna()
        first, second, call = _leads(table[rated.index])
        called.append(call != 0)
        right.append((call * (rated.to_numpy()[first] - rated.to_numpy()[second]) > 0)[call != 0])
    return {"called": np.concatenate(called).mean(), "borne out": np.concatenate(right).mean()}


def calls_against_labels(ranking, data):
    """How many calls people's labels do not contradict, and how many plain differences we call."""
    totals = np.zeros(4)
    for aspect, side in zip(data.aspects, data.side.T, strict=True):
        said = pd.DataFrame({"praise": side > 0, "complaints": side < 0, "reviews": 1})
        counts = said.groupby(data.reviews["product"]).sum()
        praise, complaints, reviews = counts.to_numpy().T
        first, second, call = _leads(ranking.scores(aspect)[counts.index])
        has_rank = counts.index.isin(ranked(ranking, aspect))
        call *= has_rank[first] & has_rank[second]
        net, odds = (praise - complaints) / reviews, np.log((praise + 0.5) / (complaints + 0.5))
        net, odds = net[first] - net[second], odds[first] - odds[second]
        variance, enough = 1 / (praise + 0.5) + 1 / (complaints + 0.5), praise + complaints >= 10
        plain = np.abs(odds) > 1.96 * np.sqrt(variance[first] + variance[second])
        plain &= enough[first] & enough[second] & (net * odds > 0)
        unsound = (call * net < 0) & (call * odds < 0)
        totals += np.sum([call != 0, unsound, plain, plain & (call * odds > 0)], axis=1)
    called, unsound, plain, found = totals
    return {"calls": called, "sound": 1 - unsound / called, "plain": plain, "found": found / plain}


def vader_script(reviews, aspects):
    """Split clauses, score them with VADER, and average those that hold an aspect's word."""
    score = SentimentIntensityAnalyzer().polarity_scores
    clauses = pd.DataFrame(
        [
            (product, clause, score(clause)["compound"])
            for product, text in zip(reviews["product"], reviews["text"], strict=True)
            for clause in _CLAUSE_END.split(text)
            if clause.strip()
        ],
        columns=["product", "clause", "score"],
    )
    table = {"overall": clauses.groupby("product")["score"].mean()}
    for aspect, seeds in aspects.items():
        stems = [word.removesuffix("s") for word in (*aspect.split("_"), *seeds)]
        holds = clauses["clause"].str.contains(rf"\b(?:{'|'.join(stems)})", case=False)
        table[aspect] = clauses[holds].groupby("product")["score"].mean()
    return pd.DataFrame(table)


def mean_stars(reviews, aspects):
    """Each product's mean overall stars, as its score on every aspect."""
    means = reviews.groupby("product")["stars"].mean()
    return pd.DataFrame(dict.fromkeys(["overall", *aspects], means))
