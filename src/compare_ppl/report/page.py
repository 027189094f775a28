"""Filling in the templates."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

import numpy as np
from jinja2 import Environment, FunctionLoader, StrictUndefined
from scipy.special import expit

from compare_ppl import __version__, wording
from compare_ppl.diagnostics.trust import judge_evidence
from compare_ppl.diagnostics.verdict import of_engine
from compare_ppl.files.storage import FilePath, atomic_file
from compare_ppl.ranking.fitted import INTERVAL
from compare_ppl.ranking.result import Ranking, fit_of, verdicts_of
from compare_ppl.report import background, over_time
from compare_ppl.report.comparisons import times_said
from compare_ppl.report.data import Contents
from compare_ppl.summaries import sentences
from compare_ppl.summaries.findings import findings, upset_in_words
from compare_ppl.summaries.focus import find_focus
from compare_ppl.summaries.happenings import differences
from compare_ppl.summaries.masking import masked
from compare_ppl.summaries.verdicts import CLEAR, LIKELY

_SCRIPTS = ("parts.js", "chart.js", "product.js", "head_to_head.js", "reviews.js", "address.js")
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
    of_wording = ("as_percent", "counted", "percent", "shorten", "signed")
    environment.filters.update(
        {name: getattr(wording, name) for name in of_wording},
        full_bar=lambda shares: f"{np.nan_to_num(shares).max(initial=0.05):.3f}",
        masked=masked,
        thousands="{:,}".format,
        without_flags=background.without_flags,
    )
    environment.globals.update(version=__version__, say=sentences, background=background)
    environment.globals.update(clear=CLEAR, likely=LIKELY, interval=f"{INTERVAL:.0%}")
    return environment


def render_report(
    ranking: Ranking, *, focus: str | None = None, title: str | None = None, full_texts: bool = True
) -> str:
    """`ranking` as one HTML page that needs no network. The same ranking gives the same text.

    Args:
        ranking: From `rank` or `load`.
        focus: The product to open on: its name, or a part that only its name has.
        title: The page's heading.
        full_texts: False leaves out the view of the reviews, so that only short quotes travel.
    """
    fit, verdicts = fit_of(ranking), verdicts_of(ranking)
    figures, entity = verdicts.figures, find_focus(fit, focus)
    contents, is_alone = Contents(verdicts, entity, full_texts), len(figures.names) == 1
    usual_title = "What do the reviews say?" if is_alone else "Which is better at what?"
    script = "\n".join(['"use strict";', *map(_source, _SCRIPTS)])
    ends = (np.abs(figures.interval[board.rows, board.scale]).max() for board in contents.boards)
    page = _environment().get_template("page.html")
    return page.render(
        style="\n".join(map(_source, _STYLES)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=(title or "").strip() or usual_title,
        fit=fit,
        figures=figures,
        verdicts=verdicts,
        contents=contents,
        is_alone=is_alone,
        comparisons=int(times_said(fit).sum()),
        win_rate=round(100 * expit(1 if fit.in_log_odds else fit.priors.sensitivity)),
        findings=findings(verdicts, entity),
        upsets=[upset_in_words(figures, upset) for upset in verdicts.upsets[:30]],
        differences=differences(figures, 8),
        reach=max(0.1, *ends),
        grid=fit.segments and over_time.segment_ranks(fit, fit.segments, np.array(contents.glance)),
        trust=judge_evidence(ranking),
        converged=of_engine(fit).ok,
    )


def write_report(
    ranking: Ranking,
    path: FilePath,
    *,
    focus: str | None = None,
    title: str | None = None,
    full_texts: bool = True,
) -> None:
    """Write `render_report` to `path`, whole or not at all."""
    page = render_report(ranking, focus=focus, title=title, full_texts=full_texts)
    with atomic_file(path) as temporary:
        temporary.write_bytes(page.encode())
