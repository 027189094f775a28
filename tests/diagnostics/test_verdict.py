import subprocess
import sys
from dataclasses import replace

import arviz as az
import numpy as np
import pandas as pd
import pytest

import compare_ppl as cp
from compare_ppl.diagnostics import verdict
from compare_ppl.ranking.convergence import chain_table
from compare_ppl.ranking.result import fit_of


def altered(ranking, **changes):
    fit = fit_of(ranking)
    return cp.Ranking(replace(fit, posterior=replace(fit.posterior, **changes)))


def test_sound_fits_need_no_advice(by_svi, by_nuts):
    for ranking in (by_svi, by_nuts):
        assert verdict(ranking).ok
        assert verdict(ranking).advice == ()


def test_chain_table_is_what_arviz_makes_of_the_datatree(by_nuts):
    tree, table = by_nuts.to_datatree(), chain_table(fit_of(by_nuts)).set_index("entity")
    for column, found in (("r_hat", az.rhat(tree)), ("ess_bulk", az.ess(tree))):
        expected = found["score"].sel(aspect="overall", entity=list(table.index))
        np.testing.assert_allclose(table[column], expected, rtol=1e-4)


def test_short_chains_warn_from_rank_and_say_what_to_do(votes):
    with pytest.warns(cp.FitWarning, match="Run again with --draws 1000") as caught:
        ranking = cp.rank(votes, engine="nuts", effort=cp.Effort(draws=11, chains=1))
    assert caught[0].filename == __file__
    assert not verdict(ranking).ok


def test_a_chain_elsewhere_is_caught(by_nuts):
    draws = fit_of(by_nuts).posterior.draws
    score = draws["score"].copy()
    score[0, :, 2] += 1
    found = verdict(altered(by_nuts, draws=draws | {"score": score}))
    assert not found.ok
    assert "chains disagree" in found.advice[0]


@pytest.mark.parametrize("moved", [0, 1])
def test_frozen_chains_are_caught_without_a_nan(by_nuts, moved):
    draws = fit_of(by_nuts).posterior.draws
    score = np.zeros_like(draws["score"])
    score[0, :, 0] = moved
    found = verdict(altered(by_nuts, draws=draws | {"score": score}))
    assert not found.ok
    assert "nan" not in str(found)


@pytest.mark.parametrize(("count", "ok"), [(1, True), (40, False)])
def test_divergences_are_counted(by_nuts, count, ok):
    diverging = np.arange(1200).reshape(4, 300) < count
    found = verdict(altered(by_nuts, sample_stats={"diverging": diverging}))
    assert found.ok == ok
    assert ("divergences: 1)" if ok else "40 of 1,200 draws diverged") in str(found)


def test_an_optimiser_that_stopped_early_is_not_ok(by_svi):
    found = verdict(altered(by_svi, converged=False))
    assert not found.ok
    assert "--steps" in found.advice[0]


def test_limits_of_the_data_are_advice_and_no_fault(votes):
    apart = pd.DataFrame({"first": ["x"], "second": ["y"], "winner": ["first"]})
    found = verdict(cp.rank(pd.concat([votes, apart])))
    assert found.ok
    assert "2 groups" in found.advice[0]
    assert "2 of 8 products have fewer than 5" in found.advice[1]


def test_the_verdict_on_an_optimiser_loads_no_heavy_library(by_svi, tmp_path):
    by_svi.save(tmp_path / "fit")
    code = (
        "import sys, compare_ppl, compare_ppl.diagnostics as checks\n"
        "assert checks.verdict(compare_ppl.load(sys.argv[1])).ok\n"
        "assert not {'arviz', 'xarray', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "fit"], check=True)
