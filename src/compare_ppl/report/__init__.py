"""report.html: a ranking as one page that works offline."""

from compare_ppl.report.page import render_report, write_report

__all__ = ["render_report", "write_report"]
