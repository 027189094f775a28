"""The README and the manual: their examples run, and their links lead somewhere.

Each page runs from top to bottom in a scratch folder that holds the example files. Its ``python``
blocks share one namespace. Of its ``sh`` blocks, the lines that call ``compare-ppl`` are run.
"""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from importlib.resources import files
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:.*\buv run (?:--[\w-]+ )*)?compare-ppl (.*)$", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(text):
    """Yield each example as (line number, Python source) or (line number, command's arguments)."""
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(2)) + 1
        body = textwrap.dedent(block[2])
        if block[1] == "python":
            yield line, body
        elif block[1] == "sh":
            for arguments in COMMAND.findall(body.replace("\\\n", " ")):
                yield line, shlex.split(arguments, comments=True)


def examples_of(page):
    return list(examples(page.read_text(encoding="utf-8")))


def test_examples_are_found_in_order():
    page = (
        "```sh\npip install uv && uv run compare-ppl demo\nls\n"
        "compare-ppl rank 'a b.csv' \\\n  --out x  # a comment\n```\n"
        "```text\ncompare-ppl rank FILE\n```\n"
        "- item\n  ```python\n  x = 1\n  ```\n"
    )
    assert list(examples(page)) == [
        (2, ["demo"]),
        (2, ["rank", "a b.csv", "--out", "x"]),
        (12, "x = 1\n"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=name_of)
def test_examples_run(page, tmp_path, monkeypatch):
    for example in (files("compare_ppl") / "examples").iterdir():
        if example.name.endswith(".csv"):
            shutil.copy(example, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {"__name__": "__main__"}
    for line, example in examples_of(page):
        if isinstance(example, str):
            # The padding makes a traceback point at the right line of the page.
            exec(compile("\n" * (line - 1) + example, str(page), "exec"), namespace)
        else:
            command = [sys.executable, "-m", "compare_ppl", *example]
            done = subprocess.run(command, capture_output=True, text=True, timeout=900)
            assert done.returncode == 0, f"line {line}: {shlex.join(example)}\n{done.stderr}"


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def leads_somewhere(target, anchor):
    if not (anchor and target.exists()):
        return target.exists()
    headings = HEADING.findall(prose_of(target))
    return anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    links = [(page.parent / to if to else page, at) for to, at in LINK.findall(prose_of(page))]
    assert [link for link in links if not leads_somewhere(*link)] == []
