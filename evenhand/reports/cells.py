"""A table as cells of text, counts and figures, for any format to set."""

from collections.abc import Iterator, Sequence
from math import floor, log10
from typing import NamedTuple

from evenhand.core.results import MetricRow
from evenhand.util.text import number

_NOTHING = 1e-9


class Measurement(NamedTuple):
    """A value with its interval."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, row: MetricRow | None) -> "Measurement":
        return cls(row.value, row.ci_low, row.ci_high) if row else cls(None)

    def _digits(self, usual: int) -> int:
        """Add some where every figure is tiny, as a mean may be."""
        largest = max(abs(part or 0.0) for part in self)
        return max(usual, usual - 2 - floor(log10(largest))) if largest > _NOTHING else usual

    def text(self, digits: int = 3) -> str:
        return number(self.value, self._digits(digits))

    def interval(self, digits: int = 3) -> str:
        if self.low is None:
            return ""
        low, high = (number(end, self._digits(digits)) for end in (self.low, self.high))
        return f"[{low}, {high}]"


class Stressed(str):
    """Bad news, which stands out where a format has a way to do that."""

    __slots__ = ()


Cell = str | int | Measurement


def cell_text(cell: Cell, digits: int = 3) -> str:
    if isinstance(cell, Measurement):
        return f"{cell.text(digits)} {cell.interval(digits)}".strip()
    return cell if isinstance(cell, str) else f"{cell:,}"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    published_rows: int = 0
    """How many of the last rows are a paper's, and not this run's."""
    names: int = 1
    """How many of the first columns name a row."""

    def texts(self, digits: int = 3) -> list[list[str]]:
        return [[cell_text(cell, digits) for cell in row] for row in self.rows]

    def words(self) -> Iterator[str]:
        """Yield those that may need explaining."""
        yield from self.header
        yield from (cell for row in self.rows for cell in row if isinstance(cell, str))

    def with_columns(self, places: Sequence[int]) -> "Table":
        header = [self.header[place] for place in places]
        rows = [[row[place] for place in places] for row in self.rows]
        return self._replace(header=header, rows=rows)

    def verdict_first(self) -> "Table":
        """Put it after the slice and the strategy, where a narrow screen still shows it."""
        if self.header[-1] != "verdict":
            return self
        return self.with_columns([0, 1, -1, *range(2, len(self.header) - 1)])
