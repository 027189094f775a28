"""report.html."""

import html
from typing import Any


def render_report(ranking: Any) -> str:
    """The rankings as a page."""
    return f"<!doctype html><meta charset=utf-8><pre>{html.escape(ranking.rankings.to_string())}</pre>"
