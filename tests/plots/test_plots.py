import io
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import compare_ppl
from compare_ppl import Effort, InputError
from compare_ppl.plots import (
    plot_calibration,
    plot_convergence,
    plot_head_to_head,
    plot_rank_probabilities,
    plot_rankings,
)
from compare_ppl.ranking.result import fit_of

BY_ENTITY = [plot_rankings, plot_rank_probabilities, plot_head_to_head]
VOTES = files("compare_ppl") / "examples" / "votes.csv"


def rank_votes(rows, **options):
    columns = ["first", "second", "winner", "aspect"][: len(rows[0])]
    return compare_ppl.rank(pd.DataFrame(rows, columns=columns), engine="cavi", **options)


def row_names(figure):
    return [label.get_text() for label in figure.axes[0].get_yticklabels()]


def cells(figure):
    return figure.axes[0].images[0].get_array().filled(np.nan)


def title(axes):
    return axes.get_title(loc="left")


@pytest.fixture(scope="module")
def ranking():
    """Two aspects, and two groups: a, b and c; x and y."""
    votes = [("a", "b", "first", "cost"), ("b", "c", "first", "cost"), ("c", "a", "first", "size")]
    return rank_votes([*votes, ("x", "y", "second", "size")] * 4)


@pytest.fixture(scope="module")
def crowded():
    table = compare_ppl.simulate(sentences=6000, entities=500, labelled=1).comparisons
    return compare_ppl.rank(table.drop(columns="sentence"), engine="cavi")


def test_rankings_draw_the_table(ranking):
    figure = plot_rankings(ranking, "SIZE")
    table, (axes,) = ranking.rankings.query("aspect == 'size'"), figure.axes
    assert row_names(figure) == table["entity"].tolist()
    dots = axes.collections[1]
    np.testing.assert_allclose(dots.get_offsets()[:, 0], table["score"])
    colours = dict(zip(table["entity"], map(tuple, dots.get_edgecolors()), strict=True))
    verdicts = ranking.verdicts.query("aspect == 'size'").set_index("entity")["among_rivals"]
    assert len({(verdicts[name], colour) for name, colour in colours.items()}) == verdicts.nunique()
    ends = np.array(axes.collections[0].get_segments())[..., 0]
    np.testing.assert_allclose(ends, table[["score_low", "score_high"]])
    assert [text.get_text() for text in axes.texts] == ["group 1", "group 2"]
    assert tuple(map(title, plot_rankings(ranking).axes)) == ranking.aspects


def test_rank_probabilities_stop_at_the_size_of_the_group(ranking):
    expected = ranking.rank_probabilities().to_numpy().copy()
    expected[3:, 2] = np.nan
    np.testing.assert_allclose(cells(plot_rank_probabilities(ranking)), expected)


def test_rank_probabilities_gather_the_ranks_not_shown(crowded):
    figure = plot_rank_probabilities(crowded, top=5)
    assert figure.axes[0].get_xticklabels()[-1].get_text() == "6+"
    rest = crowded.rank_probabilities(top=500).iloc[:5, 5:].sum(axis=1)
    np.testing.assert_allclose(cells(figure)[:, -1], rest, atol=1e-9)


def test_head_to_head_is_beats_and_empty_across_groups(ranking):
    figure = plot_head_to_head(ranking, "size")
    table = pd.DataFrame(cells(figure), row_names(figure), row_names(figure))
    assert table.loc["y", "x"] == ranking.beats("y", "x", "size") > 0.8
    assert table.loc["a", "c"] == ranking.beats("a", "c", "size") < 0.5
    assert table.loc[["a", "b", "c"], ["x", "y"]].isna().all(axis=None)


@pytest.mark.parametrize("plot", BY_ENTITY)
def test_many_entities_are_cut_or_chosen(crowded, plot):
    figure = plot(crowded, top=7)
    assert row_names(figure) == crowded.rankings["entity"].head(7).tolist()
    assert title(figure.axes[0]) == "overall (7 of 500)"
    assert sorted(row_names(plot(crowded, entities=["E300", "e7"]))) == ["e300", "e7"]


@pytest.mark.parametrize("plot", BY_ENTITY)
def test_dollars_stay_text(plot):
    name = r"$\nonsense{ for $5"  # as mathematics it would not parse
    figure = plot(rank_votes([(name, "b", "first", name), (name, "b", "tie", "size")]), name)
    figure.savefig(io.BytesIO())
    assert name in row_names(figure)
    assert title(figure.axes[0]) == name


@pytest.mark.parametrize("plot", BY_ENTITY)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aspect": "taste"}, "not an aspect"),
        ({"entities": ["z"]}, "not among the entities"),
        ({"entities": "a"}, "a list"),
        ({"top": 0}, "top is 0"),
        ({"aspect": "cost", "entities": ["x"]}, "compared on 'cost'"),
    ],
)
def test_wrong_options_are_named(ranking, plot, options, message):
    with pytest.raises(InputError, match=message):
        plot(ranking, **options)


def test_calibration_by_hand():
    # Bin 1: says 0.2, happens 0.5. Bin 2: says 0.9, happens 2.5 in 3.
    figure = plot_calibration([0.1, 0.3, 0.8, 0.9, 1.0], [False, True, 0.5, 1, 1], bins=2)
    curve, counts = figure.axes
    np.testing.assert_allclose(curve.lines[0].get_xydata(), [[0.2, 0.5], [0.9, 2.5 / 3]])
    assert [bar.get_height() for bar in counts.patches] == [2, 3]
    assert title(curve) == "Calibration error 0.160 on 5 predictions"


@pytest.mark.parametrize(
    ("probability", "outcome"),
    [([], []), ([0.5], [1, 0]), ([np.nan], [1]), ([1.2], [1]), ([0.5], ["first"])],
)
def test_calibration_refuses_what_is_no_probability(probability, outcome):
    with pytest.raises(InputError):
        plot_calibration(probability, outcome)


@pytest.mark.parametrize("engine", ["cavi", "svi"])
def test_convergence_of_an_optimiser_is_its_bound(engine):
    fitted = compare_ppl.rank(VOTES, engine=engine)
    (axes,) = plot_convergence(fitted).axes
    np.testing.assert_array_equal(axes.lines[0].get_ydata(), fit_of(fitted).posterior.objective[0])
    assert title(axes).startswith(f"{engine} converged")


@pytest.mark.filterwarnings("ignore::compare_ppl.FitWarning")
@pytest.mark.parametrize("engine", ["nuts", "gibbs"])
@pytest.mark.slow
def test_convergence_of_a_sampler_shows_each_chain(engine):
    fitted = compare_ppl.rank(VOTES, engine=engine, effort=Effort(steps=50, draws=40, chains=2))
    figure = plot_convergence(fitted)
    figure.savefig(io.BytesIO())
    trace = figure.axes[2]
    scores = fitted.scores()[title(trace).removeprefix("overall score of ")]
    np.testing.assert_allclose(np.concatenate([line.get_ydata() for line in trace.lines]), scores)
    assert len(trace.lines) == 2


@pytest.mark.slow
def test_a_figure_shows_in_a_notebook_and_leaves_no_trace():
    pytest.importorskip("IPython")
    code = (
        "import sys, matplotlib\n"
        "from IPython.core.formatters import DisplayFormatter\n"
        "before = list(dict.items(matplotlib.rcParams))\n"
        "from compare_ppl.plots import plot_calibration\n"
        "shown, _ = DisplayFormatter().format(plot_calibration([0.2, 0.9], [0, 1]))\n"
        "assert 'image/png' in shown\n"
        "assert 'matplotlib.pyplot' not in sys.modules\n"
        "assert list(dict.items(matplotlib.rcParams)) == before\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
