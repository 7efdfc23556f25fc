"""One slice's bias, in words."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from evenhand.core.results import MetricRow
from evenhand.reports.summary import SliceResult
from evenhand.util.text import number, percent

Format = Callable[[float], str]
_POINTS = " percentage points"


def points(share: float, digits: int = 0) -> str:
    return percent(share, digits).replace("%", _POINTS)


class Level(NamedTuple):
    """How one group of people fares."""

    people: str
    figure: MetricRow
    is_worse: bool
    is_best: bool


class Levels(NamedTuple):
    measure: str
    each: Sequence[Level]
    format: Format = percent


class Gap(NamedTuple):
    result: SliceResult
    who: str
    """Those who are treated worse, in the plural."""
    sentence: str
    interval: str
    """A sentence on where the truth may lie, less its full stop."""
    size: float
    levels: Levels | None = None

    @property
    def worse(self) -> set[str]:
        """Each group that is treated worse, by itself."""
        if self.levels and self.levels.each[0].figure.slice.groups:
            return {level.people for level in self.levels.each if level.is_worse}
        return {self.who}

    @property
    def crossed(self) -> list[str]:
        """The attributes, if it is a gap where some meet."""
        groups = self.levels.each[0].figure.slice.groups if self.levels else ()
        return [group.attribute for group in groups] if len(groups) > 1 else []


def span(figure: MetricRow, format: Format = percent, *, as_size: bool = False) -> str:
    """The interval of a figure that has one, as "31% to 77%"."""
    assert figure.ci_low is not None
    assert figure.ci_high is not None
    ends = figure.ci_low, figure.ci_high
    low, high = sorted(map(abs, ends)) if as_size else ends
    return between(low, high, format)


def between(first: float, second: float, format: Format) -> str:
    if format(first) == format(second):
        return f"about {format(first)}"
    return f"{format(first).removesuffix(_POINTS)} to {format(second)}"


def apart(one: float, others: Sequence[float], *, as_shares: bool = True) -> Format:
    """A format with enough digits to tell one value from the others."""
    formats: list[Format] = [partial(percent, digits=digits) for digits in range(3)]
    if not as_shares:
        formats = [partial(number, digits=digits) for digits in range(1, 7)]
    telling = (format for format in formats if format(one) not in map(format, others))
    return next(telling, formats[-1])
