"""Filling in the templates."""

import base64
import hashlib
from functools import cache, partial
from importlib.resources import files
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, FunctionLoader, StrictUndefined
from scipy.special import expit

from compare_ppl import __version__, wording
from compare_ppl.diagnostics.trust import judge_evidence, unit_of
from compare_ppl.diagnostics.verdict import data_advice, of_engine
from compare_ppl.files.storage import FilePath, atomic_file
from compare_ppl.ranking.fitted import INTERVAL
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.report import background, certainty, over_time
from compare_ppl.report.data import key_of, page_data
from compare_ppl.report.figures import Figures
from compare_ppl.report.findings import findings
from compare_ppl.report.focus import find_focus
from compare_ppl.report.graph import comparison_graph
from compare_ppl.report.pairs import times_said
from compare_ppl.report.standings import at_a_glance, find_standings

_SCRIPTS = ("parts.js", "chart.js", "product.js", "head_to_head.js", "address.js")
_STYLES = ("page.css", "views.css")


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
        share=wording.share,
        on_aspect=wording.on_aspect,
        quoted=partial(quote, safe=""),
        signed=wording.signed,
        thousands="{:,}".format,
    )
    return environment


def render_report(ranking: Ranking, *, focus: str | None = None, title: str | None = None) -> str:
    """`ranking` as one HTML page that needs no network. The same ranking gives the same text.

    Args:
        ranking: From `rank` or `load`.
        focus: The product to open on: its name, or a part that only its name has.
        title: The page's heading.
    """
    fit = fit_of(ranking)
    figures, entity = Figures(fit), find_focus(fit, focus)
    standings, glance = find_standings(figures), at_a_glance(figures, entity)
    is_alone, trends, segments = len(figures.names) == 1, fit.trends, fit.segments
    usual_title = "What do the reviews say?" if is_alone else "Which is better at what?"
    script = "\n".join(['"use strict";', *map(_source, _SCRIPTS)])
    template = _environment().get_template("page.html")
    return template.render(
        version=__version__,
        style="\n".join(map(_source, _STYLES)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=page_data(figures, standings, entity),
        title=(title or "").strip() or usual_title,
        source=background.source_name(fit),
        dates=background.date_range(fit),
        fit=fit,
        figures=figures,
        key_of=partial(key_of, figures),
        is_alone=is_alone,
        unit=unit_of(fit),
        noun="vote" if fit.evidence.comparison_reader is None else "comparison",
        comparisons=int(times_said(fit).sum()),
        rule=certainty,
        interval=f"{INTERVAL:.0%}",
        win_rate=round(100 * expit(1 if fit.in_log_odds else fit.priors.sensitivity)),
        findings=findings(figures, standings, entity),
        standings=standings,
        reach=max(0.1, *(np.abs(figures.interval[s.scale, s.rows]).max() for s in standings)),
        glance=glance,
        graph=comparison_graph(fit),
        changes=over_time.changes(fit, trends, entity) if trends else [],
        grid=segments
        and over_time.segment_grid(over_time.segment_ranks(fit, segments, np.array(glance))),
        trust=judge_evidence(fit),
        engine=of_engine(fit),
        advice=data_advice(fit),
        words=background.aspect_words(fit),
        owners=background.owner_effect(ranking),
        left_out={
            "Reviews that do not count": background.reviews_left_out(fit),
            "Reviews that count by their stars alone": background.only_stars(fit),
            "Sentences not taken as comparisons": background.sentences_left_out(fit),
            "Rows that were not used": background.rows_left_out(fit),
        },
    )


def write_report(
    ranking: Ranking, path: FilePath, *, focus: str | None = None, title: str | None = None
) -> None:
    """Write `render_report` to `path`, whole or not at all."""
    page = render_report(ranking, focus=focus, title=title)
    with atomic_file(path) as temporary:
        temporary.write_bytes(page.encode())
