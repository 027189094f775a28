"""Filling in the templates."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from scipy.special import expit

from compare_ppl import __version__
from compare_ppl.diagnostics.verdict import verdict
from compare_ppl.files.storage import FilePath, atomic_file
from compare_ppl.ranking.fitted import INTERVAL
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.readers.guidance import OVERALL
from compare_ppl.report import background, certainty, wording
from compare_ppl.report.graph import comparison_graph
from compare_ppl.report.pairs import head_to_head
from compare_ppl.report.standings import at_a_glance, find_standings


def _source(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is used once, so folding its constants only costs time
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        counted=wording.counted,
        percent=wording.percent,
        shorten=wording.shorten,
        signed=wording.signed,
        thousands="{:,}".format,
    )
    return environment


def render_report(ranking: Ranking, *, focus: str | None = None, title: str | None = None) -> str:
    """`ranking` as one HTML page that needs no network. The same ranking gives the same text."""
    fit = fit_of(ranking)
    standings = find_standings(fit)
    pairs = head_to_head(fit, standings)
    script = _source("report.js")
    template = _environment().get_template("page.html")
    return template.render(
        title=title or "Which is better at what?",
        version=__version__,
        style=_source("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        rule=certainty,
        interval=f"{INTERVAL:.0%}",
        win_rate=round(100 * expit(1 if fit.in_log_odds else fit.problem.priors.sensitivity)),
        names=[wording.shorten(name) for name in ranking.entities],
        aspects=ranking.aspects,
        unranked=[name for name, scale in fit.scales.items() if not scale.listed.any()],
        groups=int(fit.scales[OVERALL].group.max()) + 1,
        comparisons=int(fit.counted.sum()),
        noun="vote" if fit.problem.reader is None else "comparison",
        reviews=fit.extraction,
        verdict=verdict(ranking),
        standings=standings,
        reach=max(max(-row.low, row.high, 0.1) for one in standings for row in one.rows),
        rows_cut=len(fit.rankings) - sum(len(one.rows) for one in standings),
        glance=at_a_glance(standings),
        pairs=pairs,
        offered={entity: place for place, entity in enumerate(pairs.entities)},
        graph=comparison_graph(fit),
        words=background.aspect_words(fit),
        owners=background.owner_effect(ranking),
        left_out_of_reviews=background.left_out_of_reviews(fit),
        left_out_of_table=background.left_out_of_table(fit),
    )


def write_report(
    ranking: Ranking, path: FilePath, *, focus: str | None = None, title: str | None = None
) -> None:
    """Write `render_report` to `path`, whole or not at all."""
    page = render_report(ranking, focus=focus, title=title)
    with atomic_file(path) as temporary:
        temporary.write_bytes(page.encode())
