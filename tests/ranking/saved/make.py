"""Save rankings of the made-up examples in today's format, with the tables that they give.

Run it while that format is unreleased. The files of a released format are never made again.
"""

import warnings
import zipfile
from importlib.resources import files
from pathlib import Path

import pandas as pd

import compare_ppl as cp
from compare_ppl.ranking.saving import VERSION

HERE, EXAMPLES = Path(__file__).parent, files("compare_ppl") / "examples"
TABLES = """rankings sentences opinions points review_scores trends changes segments
    segment_differences aspect_probabilities""".split()


def rankings():
    effort = cp.Effort(draws=20)
    earbuds = pd.read_csv(EXAMPLES / "earbuds.csv")
    reviews = earbuds[earbuds["product"].isin(["Kinetto Pulse", "Velora Aria"])]
    options = {"by_column": "country", "period": "quarter"}
    yield "reviews", cp.rank(reviews, aspects="sound,battery", reviews=options, effort=effort)
    yield "default", cp.rank(EXAMPLES / "comparisons.csv", effort=effort)


if __name__ == "__main__":
    warnings.simplefilter("ignore", cp.DataWarning)
    with zipfile.ZipFile(HERE / f"tables-v{VERSION}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, ranking in rankings():
            ranking.save(HERE / f"{name}-{VERSION}.zip")
            tables = {table: getattr(ranking, table) for table in TABLES}
            tables["scores"] = pd.concat(map(ranking.scores, ranking.aspects))
            for table, frame in tables.items():
                if frame is not None and len(frame):
                    archive.writestr(f"{name}-{VERSION}/{table}.csv", frame.to_csv(index=False))
