"""A plot laid out for the page, which sets it as SVG. matplotlib would take most of its time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from evenhand.reports.cells import Measurement
from evenhand.reports.plots import COLOURS, Plot, Subplot

_LEFT, _RIGHT, _TOP = 52, 312, 6
_DIGIT_WIDTH = 6.5
_MOST_STEPS = 5
_MARGIN = 0.06
_NO_RANGE = 1e-9
# The corners of a square, a diamond, two triangles and an hourglass.
_SHAPES = (
    ((-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)),
    ((0, -1.1), (1.1, 0), (0, 1.1), (-1.1, 0)),
    ((0, -1.1), (1, 0.8), (-1, 0.8)),
    ((0, 1.1), (1, -0.8), (-1, -0.8)),
    ((-0.9, -0.9), (0.9, -0.9), (-0.9, 0.9), (0.9, 0.9)),
)


class Axis(NamedTuple):
    low: float
    high: float
    start: float
    end: float
    """`low` is drawn at `start`, and `high` here."""

    @classmethod
    def around(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        low, high = min(values, default=0), max(values, default=1)
        size = max(abs(low), abs(high))
        if high - low > _NO_RANGE * max(size, 1):
            margin = _MARGIN * (high - low)
        else:
            margin = _MARGIN * (size if size > _NO_RANGE else 1)
        return cls(low - margin, high + margin, start, end)

    def place(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Give the place and the text of a few round values."""
        least = (self.high - self.low) / _MOST_STEPS
        power = floor(log10(least))
        step = next(step for times in (1, 2, 5, 10) if (step := times * 10.0**power) >= least)
        digits = max(-floor(log10(step) + _NO_RANGE), 0)
        counts = range(ceil(self.low / step), floor(self.high / step) + 1)
        return [(self.place(count * step), f"{count * step:,.{digits}f}") for count in counts]


class Line(NamedTuple):
    """One series."""

    colour: str
    path: str


class Panel(NamedTuple):
    subplot: Subplot
    x: Axis
    y: Axis
    x_ticks: list[tuple[float, str]]
    lines: list[Line]


class Chart(NamedTuple):
    plot: Plot
    panels: list[Panel]
    legend: dict[str, Line]


def _marker(plot: Plot, place: int, x: float, y: float) -> str:
    """Hollow and of different sizes, so that equal figures don't hide each other."""
    radius = 3 if plot.names else 3 + 1.5 * (place % 4)
    shape = _SHAPES[place % len(_SHAPES)]
    return f"M{' '.join(f'{x + radius * dx:.1f},{y + radius * dy:.1f}' for dx, dy in shape)}Z"


def _extent(figure: Measurement) -> Iterator[float]:
    return (part for part in figure if part is not None)


def _strokes(plot: Plot, subplot: Subplot, place: int, x: Axis, y: Axis) -> Iterator[str]:
    centres = []
    for across, up in plot.points(subplot, plot.labels[place]):
        left, top = x.place(across.value or 0), y.place(up.value or 0)
        centres.append(f"{left},{top}")
        yield _marker(plot, place, left, top)
        if across.low is not None and across.high is not None:
            yield f"M{x.place(across.low)},{top}H{x.place(across.high)}"
        if up.low is not None and up.high is not None:
            yield f"M{left},{y.place(up.low)}V{y.place(up.high)}"
    if plot.joined:
        yield from (f"M{before} {after}" for before, after in pairwise(centres))


def _line(place: int, path: str) -> Line:
    return Line(COLOURS[place % len(COLOURS)], path)


def _points(plot: Plot, subplot: Subplot) -> list[tuple[Measurement, Measurement]]:
    return [point for label in subplot.series for point in plot.points(subplot, label)]


def _y_axis(plot: Plot, subplot: Subplot) -> Axis:
    heights = [value for _, up in _points(plot, subplot) for value in _extent(up)]
    heights += subplot.bounds
    if subplot.fair_value is not None:
        heights.append(subplot.fair_value)
    return Axis.around(heights, _TOP + (150 if len(plot.panels) == 1 else 110), _TOP)


def _panel(plot: Plot, subplot: Subplot, y: Axis, left: float) -> Panel:
    if plot.names:
        x = Axis(-0.5, len(plot.names) - 0.5, left, _RIGHT)
        ticks = [(x.place(place), plot.names[place]) for place in plot.ticks]
    else:
        values = [value for across, _ in _points(plot, subplot) for value in _extent(across)]
        x = Axis.around(values, left, _RIGHT)
        ticks = x.ticks()
    places = range(len(plot.labels))
    lines = [_line(place, "".join(_strokes(plot, subplot, place, x, y))) for place in places]
    return Panel(subplot, x, y, ticks, lines)


def chart(plot: Plot) -> Chart:
    legend = {
        label: _line(place, _marker(plot, place, 0, 0)) for place, label in enumerate(plot.labels)
    }
    axes = [_y_axis(plot, subplot) for subplot in plot.panels]
    longest = max(len(text) for y in axes for _, text in y.ticks())
    left = min(max(_LEFT, _DIGIT_WIDTH * (longest + 1)), _RIGHT / 2)
    panels = [_panel(plot, subplot, y, left) for subplot, y in zip(plot.panels, axes, strict=True)]
    return Chart(plot, panels, legend)
