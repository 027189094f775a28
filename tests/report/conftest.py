import dataclasses
import functools
import itertools
import re
import shutil
import warnings
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import compare_ppl
from compare_ppl.ranking.result import Ranking, fit_of
from compare_ppl.report import write_report

EXAMPLES = files("compare_ppl") / "examples"
REPORT = re.compile(r"file://[^#]*/report-\d+\.html(#.*)?")


@pytest.fixture(scope="session")
def earbuds():
    """The demo's ranking, by country too. examples/README.md has its truth."""
    return compare_ppl.rank(EXAMPLES / "earbuds.csv", reviews={"by_column": "country"})


@pytest.fixture(scope="session")
def alone():
    """A file about one product."""
    table = pd.read_csv(EXAMPLES / "earbuds.csv").query("product == 'Kinetto Pulse'")
    return compare_ppl.rank(table, aspects=["sound", "battery"], evidence=["opinions", "stars"])


@pytest.fixture(scope="session")
def overtaken():
    """Old has the better stars in all, but New is ahead in the one year that they share.

    Only Old's earliest reviews speak of its battery.
    """
    rng, rows = np.random.default_rng(0), []
    for product, year, size, mean in [
        ("Old", 2022, 300, 4.8),
        ("Old", 2023, 300, 4.8),
        ("Old", 2024, 100, 1.8),
        ("New", 2024, 200, 3.4),
    ]:
        for number, stars in enumerate(np.rint(rng.normal(mean, 0.8, size)).clip(1, 5)):
            text = f"The sound is {'great' if stars > 2 else 'awful'}. Order {number} of {year}."
            text += " The battery is good." * (product == "New" or year == 2022)
            rows.append((product, np.datetime64(f"{year}-01-01") + rng.integers(365), stars, text))
    table = pd.DataFrame(rows, columns=["product", "date", "stars", "text"])
    with warnings.catch_warnings(action="ignore", category=compare_ppl.DataWarning):
        return compare_ppl.rank(table, aspects=["sound", "battery"], evidence=["opinions", "stars"])


@pytest.fixture(scope="session")
def from_reviews():
    """A ranking from the comparisons in reviews, and nothing else."""
    return compare_ppl.rank(EXAMPLES / "reviews.csv", evidence=["comparisons"])


@pytest.fixture(scope="session")
def with_reviews():
    """A copy of a ranking with some fields of its `Reviews` replaced."""

    def change(ranking, **fields):
        fit = fit_of(ranking)
        opinions = fields.pop("opinions", fit.evidence.opinions)
        reviews = dataclasses.replace(fit.reviews, **fields)
        evidence = dataclasses.replace(fit.evidence, reviews=reviews, opinions=opinions)
        return Ranking(dataclasses.replace(fit, evidence=evidence))

    return change


@pytest.fixture(scope="session")
def rank_votes():
    """Rank tuples of first, second, winner and, if given, aspect."""

    def rank(rows, **options):
        columns = ["first", "second", "winner", "aspect"][: len(rows[0])]
        return compare_ppl.rank(pd.DataFrame(rows, columns=columns), engine="cavi", **options)

    return rank


@pytest.fixture(scope="session")
def rank_sentences():
    """Rank tuples of sentence, first, second, winner and, if given, aspect."""

    def rank(rows):
        columns = ["sentence", "first", "second", "winner", "aspect"][: len(rows[0])]
        return compare_ppl.rank(pd.DataFrame(rows, columns=columns), engine="cavi")

    return rank


@pytest.fixture(scope="session")
def two_groups(rank_votes):
    """Ada beats Bo beats Cy; apart from them, Xi and Yu are level."""
    chain = [("Ada", "Bo", "first"), ("Cy", "Bo", "second")] * 20
    return rank_votes([*chain, *[("Xi", "Yu", "tie")] * 6])


@pytest.fixture(scope="session")
def with_posterior():
    """A copy of a ranking with some fields of its posterior replaced."""

    def change(ranking, **fields):
        fit = fit_of(ranking)
        posterior = dataclasses.replace(fit.posterior, **fields)
        return Ranking(dataclasses.replace(fit, posterior=posterior))

    return change


@pytest.fixture(scope="session")
def with_leads(rank_votes, with_posterior):
    """A ranking of p0, p1 and so on, in which each is the best in so many draws."""

    def make(leads, votes=3):
        names = [f"p{number}" for number in range(len(leads))]
        ranking = rank_votes([(names[0], name, "tie") for name in names[1:]] * votes)
        score = np.repeat(np.eye(len(leads), dtype=np.float32), leads, axis=0)[None, :, :, None]
        return with_posterior(ranking, draws=fit_of(ranking).posterior.draws | {"score": score})

    return make


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright's running event loop would get in other tests' way."""
    api = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if (path := next(found, None)) is None:
        pytest.skip("there is no Chromium or Chrome on PATH")
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def tabs(browser):
    """A tab for each set of options, since starting one costs more than most tests."""
    faults = []

    @functools.cache
    def tab(**options):
        page = browser.new_page(offline=True, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda ask: REPORT.fullmatch(ask.url) or faults.append(ask.url))
        return page

    return tab, faults


@pytest.fixture
def open_report(tabs, tmp_path):
    """Open a ranking's report. A script error, a dialog or a request fails the test."""
    (tab, faults), numbers = tabs, itertools.count()
    faults.clear()

    def open_page(
        ranking, address="", *, width=1200, focus=None, title=None, full_texts=True, **options
    ):
        path = tmp_path / f"report-{next(numbers)}.html"
        write_report(ranking, path, focus=focus, title=title, full_texts=full_texts)
        page = tab(**options)
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media="null")
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    assert faults == []
