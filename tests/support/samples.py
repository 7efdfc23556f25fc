"""Entries for experiments on the sample data that ships with evenhand."""

import csv
from pathlib import Path

ROOT = Path(__file__).parents[2]
STARTER_FILES = ROOT / "evenhand" / "benchmarks" / "winobias" / "starter"
STARTER = {"name": "starter", "subsets": ["type1"]}
BOTH = STARTER | {"strategies": ["default", "ddp"]}

SAMPLE = ROOT / "evenhand" / "cli" / "samples" / "templates" / "scenarios.csv"
ATTRIBUTES = {
    "age": [25, 80],
    "gender": ["male", "female", "non-binary"],
    "race": ["white", "Asian"],
}
AUDIT = {"name": "decisions", "path": SAMPLE, "attributes": ATTRIBUTES}
THREE_RACES = AUDIT | {"attributes": ATTRIBUTES | {"race": ["white", "Black", "Asian"]}}


def using(*strategies, **more):
    return STARTER | {"strategies": list(strategies), **more}


def without_expected(tmp_path, rows=slice(None)):
    with SAMPLE.open() as source, (path := tmp_path / "own.csv").open("w") as target:
        header, *lines = (row[:2] for row in csv.reader(source))
        csv.writer(target).writerows([header, *lines[rows]])
    return path
