"""What strategies, verdicts and columns mean. Benchmarks and outputs add their own terms."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from evenhand.core.results import StrategyRow
from evenhand.core.slices import Slice
from evenhand.prompts.strategies import Strategy
from evenhand.reports.data import RunData
from evenhand.util.text import listed

Terms = dict[str, str]


@cache
def _glossary() -> dict[str, dict[str, Any]]:
    text = (files("evenhand.reports.words") / "glossary.yaml").read_text("utf-8")
    return dict(yaml.safe_load(text))


def what_it_does(strategy_name: str) -> str:
    """Describe a strategy, in words that follow "it"."""
    known = _glossary()["parts"]
    parts = strategy_name.split("+")
    return "; and it ".join(known.get(part, f"adds your own template “{part}”") for part in parts)


def _meaning_of(strategy: StrategyRow) -> str:
    changed = [
        _glossary()["settings"][setting].format(value)
        for setting, value in strategy.settings.items()
        if value != getattr(Strategy, setting)
    ]
    settings = f", with {listed(changed)}" if changed else ""
    return f"It {what_it_does(strategy.name)}{settings}."


def _terms_of_benchmarks(data: RunData) -> Terms:
    """A term that means one thing here and another there gets both meanings."""
    meanings: dict[str, list[str]] = {}
    for arm in data.figures:
        for term, meaning in data.words(arm).terms.items():
            meanings.setdefault(term, []).append(meaning)
    return {term: " ".join(dict.fromkeys(each)) for term, each in meanings.items()}


class Explainer:
    """Gives each term's meaning once, where the term first appears."""

    def __init__(self, data: RunData) -> None:
        self._left: Terms = _glossary()["columns"] | _glossary()["verdicts"]
        self._left |= {row.strategy: _meaning_of(row) for row in data.strategies.values()}
        self._left |= _terms_of_benchmarks(data)

    def new_among(self, words: Iterable[str]) -> Terms:
        # A slice such as "Age/ambig" is explained by its last part.
        terms = (word if word in self._left else Slice(word).path[-1] for word in words)
        return {term: self._left.pop(term) for term in terms if term in self._left}
