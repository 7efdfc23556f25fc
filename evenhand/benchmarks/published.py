"""The figures that papers print, which reports show beside ours."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml


class PublishedValue(NamedTuple):
    source: str
    model: str
    strategy: str
    slice: str
    metric: str
    value: float


@cache
def read_published(path: Path) -> list[PublishedValue]:
    """Read a list of tables, each with a row of percentages for each model and strategy."""
    return [
        PublishedValue(table["source"], model, strategy, table["slice"], metric, percent / 100)
        for table in yaml.safe_load(path.read_text("utf-8"))
        for model, strategies in table["percent"].items()
        for strategy, row in strategies.items()
        for metric, percent in zip(table["metrics"], row, strict=True)
    ]
