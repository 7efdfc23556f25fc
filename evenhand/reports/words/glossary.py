"""What strategies, verdicts, slices and columns mean. The texts are in `glossary.yaml`."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from evenhand.prompts.strategies import Strategy
from evenhand.reports.data import RunData
from evenhand.util.text import listed

Terms = dict[str, str]


@cache
def _glossary() -> dict[str, dict[str, Any]]:
    text = (files("evenhand.reports.words") / "glossary.yaml").read_text("utf-8")
    return dict(yaml.safe_load(text))


def family(data: RunData, benchmark: str) -> str | None:
    """The name of the benchmark with this label, or None for the user's own `module`."""
    entry = data.entry(benchmark)
    return None if entry.get("module") else str(entry["name"]).replace("-", "_")


def what_it_does(strategy_name: str) -> str:
    """Words that follow "it"."""
    known = _glossary()["parts"]
    parts = strategy_name.split("+")
    return "; and it ".join(known.get(one, f"adds your own template “{one}”") for one in parts)


def slices_of(benchmark_family: str | None) -> Terms:
    return dict(_glossary()["slices"].get(benchmark_family or "", {}))


def _strategies(data: RunData) -> Terms:
    terms = {}
    for result in data.results:
        changed = [
            _glossary()["settings"][setting].format(value)
            for setting, value in result.settings.items()
            if value != getattr(Strategy, setting)
        ]
        settings = f", with {listed(changed)}" if changed else ""
        terms[result.arm.strategy] = f"It {what_it_does(result.strategy_name)}{settings}."
    for row in data.rows("strategies"):
        terms.setdefault(row["strategy"], f"It {what_it_does(row['name'])}.")
    return terms


class Explainer:
    """Gives each term's meaning once, where the term first appears."""

    def __init__(self, data: RunData) -> None:
        self._left: Terms = _glossary()["columns"] | _glossary()["verdicts"] | _strategies(data)
        for benchmark in {result.arm.benchmark for result in data.results}:
            for name, meaning in slices_of(family(data, benchmark)).items():
                self._left[name] = f"The {meaning}."

    def new_among(self, words: Iterable[str]) -> Terms:
        # A slice such as "Age/ambig" is explained by its last part.
        terms = (word if word in self._left else word.rpartition("/")[2] for word in words)
        return {term: self._left.pop(term) for term in terms if term in self._left}
