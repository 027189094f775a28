"""Remake report.png: the top of one product's view in the demo's report.

Run it as ``python docs/make_report_picture.py``, with Playwright installed and Chromium on PATH.
"""

import io
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import compare_ppl
from compare_ppl.report import render_report

TOP_ONLY = """
    #aspects ~ *, footer, #portrait .lede { display: none; }
    body { padding-bottom: 1.5rem; }
"""


def main():
    chromium = shutil.which("chromium") or sys.exit("There is no chromium on PATH.")
    ranking = compare_ppl.rank(files("compare_ppl") / "examples" / "earbuds.csv")
    report = render_report(ranking, focus="Kinetto Pulse", title="Pulse against its rivals")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1100, "height": 800}, device_scale_factor=1.5)
        page.set_content(report)
        page.add_style_tag(content=TOP_ONLY)
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(Path(__file__).with_name("report.png"), optimize=True)


if __name__ == "__main__":
    main()
