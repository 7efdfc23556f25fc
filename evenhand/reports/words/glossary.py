"""What strategies, verdicts and columns mean. Benchmarks and outputs add their own terms."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from evenhand.core.records import grouped
from evenhand.core.results import StrategyRow
from evenhand.core.slices import Slice
from evenhand.prompts.strategies import Strategy
from evenhand.reports.data import RunData
from evenhand.util.text import listed

MAX_QUOTED_CHARACTERS = 200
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


def what_it_adds(data: RunData, strategy: StrategyRow, subset: str | None = None) -> str:
    """Describe it up to the full stop, in its own words where those are short and may be shown."""
    instructions = strategy.instructions
    words = instructions.get(subset or "") or next(iter(instructions.values()), "")
    may_be_shown = data.shows_texts or not data.experiment.prompts
    if not (may_be_shown and 0 < len(words) <= MAX_QUOTED_CHARACTERS):
        return f"{what_it_does(strategy.name)}."
    varies = subset not in instructions and len(set(instructions.values())) > 1
    return f"adds {'words such as these' if varies else 'these words'}: “{words}”"


def _meaning_of(data: RunData, strategy: StrategyRow) -> str:
    changed = [
        _glossary()["settings"][setting].format(value)
        for setting, value in strategy.settings.items()
        if value != getattr(Strategy, setting)
    ]
    settings = f" It has {listed(changed)}." if changed else ""
    return f"It {what_it_adds(data, strategy)}{settings}"


def _terms_of_strategies(data: RunData) -> Terms:
    """One name may stand for other words on each benchmark."""
    terms = {}
    for label, places in grouped(data.strategies, lambda place: place[1]).items():
        by_meaning = grouped(places, lambda place: _meaning_of(data, data.strategies[place]))
        meanings = [
            f"On {listed(benchmark for benchmark, _ in same)}: {meaning}"
            for meaning, same in by_meaning.items()
        ]
        terms[label] = " ".join(meanings if len(meanings) > 1 else by_meaning)
    return terms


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
        self._left |= _terms_of_strategies(data)
        self._left |= _terms_of_benchmarks(data)

    def new_among(self, words: Iterable[str]) -> Terms:
        # A slice such as "Age/ambig" is explained by its last part.
        terms = (word if word in self._left else Slice(word).path[-1] for word in words)
        return {term: self._left.pop(term) for term in terms if term in self._left}
