"""A plot as an SVG or PNG file."""

import io
import warnings
from collections.abc import Sequence
from textwrap import fill
from threading import Lock
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from evenhand.reports.bars import Bars
from evenhand.reports.cells import Measurement
from evenhand.reports.plots import COLOURS, Plot, Subplot
from evenhand.util.text import printable

_SHAPES = "osD^vPX<>*"
_STYLE: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "evenhand",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_LINE_INCHES = 0.17
_STYLE_IS_GLOBAL = Lock()


def _wrapped(text: str, width: int = 46) -> str:
    return fill(printable(text), width, max_lines=12)


def _lines(*texts: str) -> int:
    return sum(text.count("\n") + 1 for text in texts)


def _error_bars(figures: Sequence[Measurement]) -> list[list[float]] | None:
    def reach(end: float | None, value: float | None) -> float:
        return 0.0 if end is None or value is None else abs(end - value)

    below = [reach(figure.low, figure.value) for figure in figures]
    above = [reach(figure.high, figure.value) for figure in figures]
    return [below, above] if figures else None


def _draw_series(axes: Axes, plot: Plot, panel: Subplot, label: str) -> Any:
    """Draw one series, and give its handle for the legend."""
    place, points = plot.labels.index(label), plot.points(panel, label)
    xs, ys = [x for x, _ in points], [y for _, y in points]
    drawn = axes.errorbar(
        [x.value or 0.0 for x in xs],
        [y.value or 0.0 for y in ys],
        xerr=None if plot.names else _error_bars(xs),
        yerr=_error_bars(ys),
        color=COLOURS[place % len(COLOURS)],
        marker=_SHAPES[place % len(_SHAPES)],
        # Hollow and of different sizes, so that equal figures don't hide each other.
        markerfacecolor="none",
        markersize=5 if plot.names else 5 + 3 * (place % 4),
        linestyle="-" if plot.joined else "none",
        linewidth=1,
    )
    return drawn[0]


def _draw_marks(axes: Axes, plot: Plot, panel: Subplot) -> dict[str, Any]:
    """Draw the fair value, bounds and failed runs, and give their handles for the legend."""
    marks: dict[str, Any] = {}
    if panel.fair_value is not None:
        axes.axhline(panel.fair_value, color="#888888", linewidth=0.8, linestyle="--")
    for bound in panel.bounds:
        marks[plot.BOUND] = axes.axhline(bound, color="#D55E00", linewidth=1.2, linestyle=":")
    for place in plot.shaded:
        span = axes.axvspan(place - 0.45, place + 0.45, color="#D55E00", alpha=0.18, linewidth=0)
        marks[plot.SHADED] = span
    return marks


def _name_ticks(axes: Axes, plot: Plot, *, labelled: bool) -> None:
    tilt: Any = {"rotation": 30, "ha": "right"} if plot.is_crowded else {}
    names = [plot.names[tick] if labelled else "" for tick in plot.ticks]
    axes.set_xticks(plot.ticks, names, **tilt)
    axes.set_xlim(-0.5, len(plot.names) - 0.5)


def _canvas_of_plot(plot: Plot) -> Canvas:
    # Laid out by hand, in inches: an automatic layout takes several times as long.
    title, tall = _wrapped(plot.title), 2.1 if len(plot.panels) == 1 else 1.5
    marks = bool(plot.shaded) + plot.has_bounds
    below = 1.15 * _LINE_INCHES * (_lines(*map(_wrapped, plot.labels)) + marks) + (
        1.1 if plot.joined else 0.7
    )
    height = below + (tall + 0.15) * len(plot.panels) + _LINE_INCHES * _lines(title) + 0.1
    canvas = Canvas(figsize=(4.2, height))
    handles: dict[str, Any] = {}
    for row, panel in enumerate(reversed(plot.panels)):
        axes = canvas.add_axes((0.18, (below + row * (tall + 0.15)) / height, 0.78, tall / height))
        handles |= {label: _draw_series(axes, plot, panel, label) for label in plot.labels}
        handles |= _draw_marks(axes, plot, panel)
        if plot.names:
            _name_ticks(axes, plot, labelled=row == 0)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.yaxis.set_major_locator(MaxNLocator(5))
        axes.set(xlabel="" if row else _wrapped(plot.x_label), ylabel=_wrapped(panel.caption, 28))
    axes.set_title(title, fontsize=10, y=1)
    texts = list(map(_wrapped, handles))
    canvas.legend(
        list(handles.values()), texts, loc="lower left", frameon=False, bbox_to_anchor=(0.1, 0)
    )
    return canvas


def _canvas_of_bars(plot: Bars) -> Canvas:
    labels: list[str] = []
    rows = sum(len(bars) + 1 for bars in plot.blocks.values())
    canvas = Canvas(figsize=(7, 1.2 + 0.36 * rows), layout="constrained")
    axes = canvas.add_subplot(xlim=(plot.low, plot.high), ylim=(rows - 0.4, -0.6))
    for heading, bars in plot.blocks.items():
        axes.text(plot.low, len(labels), f" {_wrapped(heading, 60)}", va="center", weight="bold")
        labels.append("")
        for bar in bars:
            colour, hatch = ("#D55E00", "///") if bar.is_marked else ("#56B4E9", "")
            interval = _error_bars([bar.figure])
            axes.barh(
                len(labels), bar.figure.value or 0.0, 0.6, color=colour, hatch=hatch, xerr=interval
            )
            labels.append(_wrapped(f"{bar.label}: {bar.text}"))
    axes.set_yticks(range(rows), labels)
    axes.tick_params(axis="y", length=0)
    canvas.suptitle(_wrapped(plot.title, 80), fontsize=10)
    return canvas


def draw(plot: Plot | Bars, image_format: str) -> bytes:
    image = io.BytesIO()
    with _STYLE_IS_GLOBAL, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        canvas = _canvas_of_bars(plot) if isinstance(plot, Bars) else _canvas_of_plot(plot)
        canvas.savefig(image, format=image_format, dpi=200)
    return image.getvalue()
