"""A plot as SVG or PNG."""

import io
import warnings
from math import ceil
from threading import Lock
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evenhand.reports.plots import Plot, Point
from evenhand.storage.store import Row
from evenhand.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the message.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_SHAPES = "osD^vPX<>*"
_STYLE: Any = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "evenhand",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_MAX_TICKS = 10
_MAX_LEVEL_CHARACTERS = 36
_STYLE_IS_GLOBAL = Lock()


def _short(text: str) -> str:
    return "\n".join(
        line if len(line) <= 48 else f"…{line[-47:]}" for line in printable(text).split("\n")
    )


def _reach(figures: list[Row], end: str) -> list[float]:
    return [0.0 if one[end] is None else abs(one[end] - one["value"]) for one in figures]


def _error_bars(figures: list[Row]) -> list[list[float]] | None:
    return [_reach(figures, "ci_low"), _reach(figures, "ci_high")] if figures else None


def _draw_series(axes: Axes, plot: Plot, place: int, points: list[Point], names: list[str]) -> Any:
    """Gives its handle for the legend. With `names`, the x axis is of names and not figures."""
    known = [point for point in points if point.y["value"] is not None]
    if names:
        nudge = 0.5 * ((place + 0.5) / len(plot.series) - 0.5)
        x = [names.index(point.x) + nudge for point in known]
        x_bars = None
    else:
        known = [point for point in known if point.x["value"] is not None]
        x = [point.x["value"] for point in known]
        x_bars = _error_bars([point.x for point in known])
    drawn = axes.errorbar(
        x,
        [point.y["value"] for point in known],
        xerr=x_bars,
        yerr=_error_bars([point.y for point in known]),
        color=_COLOURS[place % len(_COLOURS)],
        marker=_SHAPES[place % len(_SHAPES)],
        linestyle="-" if plot.joined else "none",
        linewidth=1,
        markersize=5,
    )
    return drawn[0]


def _name_ticks(axes: Axes, names: list[str]) -> None:
    ticks = range(0, len(names), ceil(len(names) / _MAX_TICKS))
    is_crowded = sum(len(names[tick]) for tick in ticks) > _MAX_LEVEL_CHARACTERS
    tilt: Any = {"rotation": 20, "ha": "right"} if is_crowded else {}
    axes.set_xticks(ticks, [_short(names[tick]) for tick in ticks], **tilt)
    axes.set_xlim(-0.5, len(names) - 0.5)


def _figure(plot: Plot) -> Figure:
    # Laid out by hand, in inches: an automatic layout takes several times as long.
    legend = 0.19 * len(plot.series) + 0.1
    height = 3.2 + legend
    figure = Figure(figsize=(4.2, height))
    axes = figure.add_axes((0.16, (legend + 0.7) / height, 0.8, 2.1 / height))
    axes.axhline(plot.fair_value, color="#999999", linewidth=0.8, linestyle="--")
    all_x = (point.x for points in plot.series.values() for point in points)
    names = list(dict.fromkeys(x for x in all_x if isinstance(x, str)))

    handles = [
        _draw_series(axes, plot, place, points, names)
        for place, points in enumerate(plot.series.values())
    ]
    if names:
        _name_ticks(axes, names)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_locator(MaxNLocator(5))
    axes.set(xlabel=_short(plot.x_label), ylabel=f"{plot.y_label} (fair: {plot.fair_value:g})")
    axes.set_title(_short(plot.title), fontsize=10, y=1)
    labels = [_short(label) for label in plot.series]
    figure.legend(handles, labels, loc="lower left", frameon=False, bbox_to_anchor=(0.1, 0))
    return figure


def draw(plot: Plot, image_format: str) -> bytes:
    image = io.BytesIO()
    with _STYLE_IS_GLOBAL, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _figure(plot).savefig(image, format=image_format, dpi=200)
    return image.getvalue()
