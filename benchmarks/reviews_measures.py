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


def calls(draws, truth):
    """The share of pairs that differ by 1.96 standard deviations, and how many `truth` bears out.

    `draws` maps each aspect to posterior draws with a column per product.
    """
    called, right = [], []
    for aspect, table in draws.items():
        rated = truth[aspect].dropna()
        first, second = np.triu_indices(len(rated), 1)
        values = table[rated.index].to_numpy()
        mean, covariance = values.mean(axis=0), np.cov(values.T)
        variance = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
        lead = mean[first] - mean[second]
        clear = np.abs(lead) > 1.96 * np.sqrt(variance[first, second])
        called.append(clear)
        right.append((lead * (rated.to_numpy()[first] - rated.to_numpy()[second]) > 0)[clear])
    return {"called": np.concatenate(called).mean(), "borne out": np.concatenate(right).mean()}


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
