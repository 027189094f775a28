"""The engines against a known truth, against each other, and against peers."""

import gc

import choix
import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import optax
import pandas as pd
import pytest
from numpyro.infer import MCMC, NUTS, SVI, Trace_ELBO, TraceEnum_ELBO
from numpyro.infer.autoguide import AutoNormal
from scipy import stats
from scipy.special import expit

import compare_ppl as cp
from compare_ppl.inference import mean_field
from compare_ppl.inference import plan as plan_module
from compare_ppl.modelling.comparisons import ComparisonTerm
from compare_ppl.modelling.model import sample_sites
from compare_ppl.progress import silent
from compare_ppl.ranking.corpus import corpus_of
from compare_ppl.ranking.engines import plan_of
from compare_ppl.ranking.reading import read_evidence
from compare_ppl.ranking.request import Request
from compare_ppl.ranking.result import fit_of

EVEN = {"aspect_concentration": 20}  # so that no aspect is nearly empty
SHORT = cp.Effort(steps=200, draws=400, chains=2)


@pytest.fixture(scope="module")
def simulated():
    return cp.simulate(sentences=1500, aspects=2, priors=EVEN, seed=2)


@pytest.mark.parametrize(
    ("engine", "preset"), [("svi", "paper"), ("svi", "default"), ("cavi", "paper")]
)
def test_scores_outcomes_and_aspects_are_recovered(simulated, engine, preset):
    ranking = cp.rank(simulated.comparisons, engine=engine, preset=preset)
    hidden = simulated.comparisons["winner"] == ""
    found, truth = ranking.sentences[hidden], simulated.truth[hidden]
    assert (found["predicted_aspect"] == truth["aspect"]).mean() > 0.93
    assert ((found["p_first"] > 0.5) == (truth["winner"] == "first")).mean() > 0.82
    for aspect, scores in simulated.scores.items():
        assert ranking.scores(aspect).mean().corr(scores) > 0.93


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_aspects_are_discovered_with_no_aspect_label(simulated, preset):
    table = simulated.comparisons.drop(columns="aspect")
    found = cp.rank(table, aspects=2, preset=preset).sentences["predicted_aspect"]
    matches = pd.crosstab(found, simulated.truth["aspect"])
    assert matches.max(axis=1).sum() / len(table) > 0.9


@pytest.mark.parametrize("preset", [pytest.param("paper", marks=pytest.mark.slow), "default"])
def test_svi_agrees_with_nuts(preset):
    """Tolerance: means within 0.3 posterior standard deviations, widths within 20%."""
    table = cp.simulate(sentences=500, aspects=2, features=45, priors=EVEN, seed=4).comparisons
    quick = cp.rank(table, preset=preset)
    exact = cp.rank(table, preset=preset, engine="nuts", effort=SHORT)
    for aspect in exact.aspects:
        ours, theirs = quick.scores(aspect), exact.scores(aspect)
        assert ((ours.mean() - theirs.mean()).abs() / theirs.std()).max() < 0.3
        assert (ours.std() / theirs.std()).between(0.8, 1.2).all()
    assert (quick.sentences["p_first"] - exact.sentences["p_first"]).abs().mean() < 0.03


def test_the_bound_is_the_one_that_numpyro_estimates(simulated):
    table = simulated.comparisons.head(200).drop(columns="aspect")
    table["sentence"] = table["first"] + " is better than " + table["second"]
    corpus, _, start = corpus_of(read_evidence(table, Request()), Request())
    plan, rng = plan_of(corpus, start), np.random.default_rng(0)
    start = plan.start()
    bounds = mean_field.fit(plan, start, optax.sgd(0.0), 400, rng, silent)[1]

    def guide(corpus):
        loc, scale = map(plan.target.split, start)
        numpyro.sample("words", dist.Normal(loc["words"], scale["words"]).to_event(2))
        with numpyro.plate("entity", corpus.entities):
            numpyro.sample("score", dist.Normal(loc["score"], scale["score"]).to_event(1))

    elbo = Trace_ELBO(num_particles=400)
    loss = jax.jit(lambda key: elbo.loss(key, {}, cp.summed_model, guide, plan.target.data))
    error = bounds.std() * (1 / len(bounds) + 2 / 400) ** 0.5
    assert -bounds.mean() == pytest.approx(loss(jax.random.key(0)), abs=4 * error)


def test_the_short_path_for_large_corpora_ends_where_the_plain_one_does(simulated, monkeypatch):
    plain = cp.rank(simulated.comparisons)
    monkeypatch.setattr(mean_field, "LARGE", 0)
    short = cp.rank(simulated.comparisons)
    assert fit_of(short).posterior.objective.size < fit_of(plain).posterior.objective.size / 3
    for aspect in plain.aspects:
        ours, theirs = short.scores(aspect), plain.scores(aspect)
        assert ((ours.mean() - theirs.mean()).abs() / theirs.std()).max() < 0.2
    assert (short.sentences["p_first"] - plain.sentences["p_first"]).abs().mean() < 0.01


@pytest.mark.parametrize("engine", ["svi", "nuts", "cavi"])
def test_two_entities_match_the_posterior_on_a_grid(engine):
    votes = pd.DataFrame({"first": "A", "second": "B"}, range(20))
    votes["winner"] = ["first"] * 12 + ["second"] * 4 + ["tie"] * 4
    lead = np.linspace(-6, 6, 2001)
    weight = stats.norm(0, np.sqrt(2)).pdf(lead) * expit(lead) ** 14 * expit(-lead) ** 6
    mean = np.average(lead, weights=weight)
    spread = np.sqrt(np.average((lead - mean) ** 2, weights=weight))

    ranking = cp.rank(votes, engine=engine)

    draws = ranking.scores().eval("A - B")
    assert draws.mean() == pytest.approx(mean, abs=0.06)
    assert draws.std() == pytest.approx(spread, rel=0.08)
    assert ranking.beats("A", "B") == pytest.approx(weight[lead > 0].sum() / weight.sum(), abs=0.02)


@pytest.mark.slow
def test_the_enumerated_model_runs_in_numpyros_own_svi_and_mcmc():
    table = cp.simulate(sentences=120, entities=4, aspects=2, features=12, seed=0).comparisons
    corpus, entities, aspects = cp.prepare(table)
    ours = cp.rank(table)
    expected = np.stack([ours.scores(name)[list(entities)].mean() for name in aspects], axis=1)

    guide = AutoNormal(sample_sites)
    fitter = SVI(cp.model, guide, optax.adam(0.02), TraceEnum_ELBO())
    fitted = guide.median(fitter.run(jax.random.key(0), 1000, corpus, progress_bar=False).params)
    mcmc = MCMC(NUTS(cp.model), num_warmup=200, num_samples=400, progress_bar=False)
    mcmc.run(jax.random.key(0), corpus)

    for score in (fitted["score"], mcmc.get_samples()["score"].mean(axis=0)):
        np.testing.assert_allclose(score - score.mean(axis=0), expected, atol=0.25)


@pytest.mark.parametrize("aspects", [1, None])
def test_pooled_votes_are_ordered_as_choix_orders_them(shared_data, aspects):
    votes = pd.read_csv(shared_data / "comparisons/llmfao_votes.csv.gz", keep_default_na=False)
    ranking = cp.rank(votes, aspects=aspects)
    number = {name: n for n, name in enumerate(ranking.entities)}
    wins = np.zeros((len(number), len(number)))
    share = votes["winner"].map({"first": 1, "tie": 0.5, "second": 0})
    first, second = votes["first"].map(number), votes["second"].map(number)
    np.add.at(wins, (first, second), share)
    np.add.at(wins, (second, first), 1 - share)
    peer = choix.ilsr_pairwise_dense(wins)
    assert stats.spearmanr(ranking.scores().mean(), peer).statistic >= 0.99


def live_bytes():
    """JAX frees a finished call's arguments on its next call, so one is made before counting."""
    jax.effects_barrier()
    jax.block_until_ready(jax.live_arrays())
    jax.device_put(0).block_until_ready()
    gc.collect()
    return sum(array.nbytes for array in jax.live_arrays())


@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
@pytest.mark.parametrize("engine", ["svi", "cavi", pytest.param("nuts", marks=pytest.mark.slow)])
def test_refitting_compiles_nothing_and_keeps_no_arrays(engine):
    table = cp.simulate(sentences=200, features=30, labelled=1, seed=0).comparisons
    effort = cp.Effort(steps=100, draws=20, chains=1) if engine == "nuts" else None

    def refit(fold):
        hidden = table.assign(winner=table["winner"].where(table.index % 4 != fold, ""))
        cp.rank(hidden, engine=engine, seed=fold, effort=effort)
        return live_bytes()

    compiled = []

    def listen(event, duration, **_):
        if event.endswith("backend_compile_duration"):
            compiled.append(duration)

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        jax.jit(lambda x: x + len(engine))(np.ones(3))  # shows that the listener hears
        held = refit(0)
        assert compiled
        compiled.clear()
        # Other tests' arrays may be freed meanwhile, so the total may fall. It must not rise.
        assert max(refit(fold) for fold in (1, 2, 3)) <= held
        assert not compiled
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)


@pytest.mark.parametrize("engine", ["svi", "nuts"])
@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
def test_a_table_of_comparisons_is_fitted_by_the_declared_model(engine, monkeypatch):
    monkeypatch.delattr(ComparisonTerm, "log_likelihood")  # the summed form
    votes = pd.DataFrame({"first": "A", "second": "B", "winner": ["A"] * 30})
    effort = cp.Effort(steps=80, draws=50, chains=1)
    assert cp.rank(votes, engine=engine, effort=effort).beats("A", "B") > 0.9


def test_the_summed_form_of_large_tables_gives_the_same_fit(simulated, monkeypatch):
    declared = cp.rank(simulated.comparisons).rankings
    monkeypatch.setattr(plan_module, "LARGE", 0)
    monkeypatch.delattr(ComparisonTerm, "declare")
    pd.testing.assert_frame_equal(cp.rank(simulated.comparisons).rankings, declared, atol=0.01)


def test_too_few_steps_draw_a_warning():
    table = cp.simulate(sentences=200, features=30, seed=0).comparisons
    with pytest.warns(cp.FitWarning, match="had not converged"):
        ranking = cp.rank(table, effort=cp.Effort(steps=5))
    assert not fit_of(ranking).posterior.converged


@pytest.mark.parametrize("seed", range(4))
def test_a_tie_does_not_stop_the_lexicon_from_starting_the_papers_model(seed):
    sentences = ["Ax is better than Bo.", "Bo is worse than Ax.", "Ax is faster than Bo."] * 10
    table = pd.DataFrame({"sentence": [*sentences, "Ax is as good as Bo."], "first": "Ax"})
    table = table.assign(second="Bo", winner=[""] * len(sentences) + ["tie"])
    assert cp.rank(table, preset="paper", engine="cavi", seed=seed).beats("Ax", "Bo") > 0.9
