"""Plots of figures against something: accuracy, a setting or time.

`charts` sets them for the page, and `drawing` as files.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, isfinite
from typing import NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.prompts.strategies import Strategy
from evenhand.reports.cells import Measurement
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.reports.summary import SliceResult, variants

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the message.
COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MAX_TICKS = 12
_MAX_LEVEL_CHARACTERS = 40


class Point(NamedTuple):
    x: Measurement | int
    """A figure, or a place among the plot's `names`."""
    y: Measurement


class Subplot(NamedTuple):
    y_label: str
    series: Mapping[str, Sequence[Point]]
    fair_value: float | None = None
    bounds: Sequence[float] = ()
    """Those of gates."""

    @property
    def caption(self) -> str:
        fair = "" if self.fair_value is None else f" (fair: {self.fair_value:g})"
        return self.y_label + fair


def _finite(figure: Measurement) -> Measurement:
    """A plugin's metric may give any float."""
    return Measurement(*(part if part is not None and isfinite(part) else None for part in figure))


@dataclass(frozen=True)
class Plot:
    BOUND = "a gate's bound"
    SHADED = "failed a gate, or incomplete"

    title: str
    x_label: str
    panels: Sequence[Subplot]
    """One above the other."""
    names: Sequence[str] = ()
    joined: bool = False
    shaded: Sequence[int] = ()
    """Places of runs that failed."""

    @cached_property
    def labels(self) -> list[str]:
        """Those of the series. A series has the same place here in every panel."""
        return list(dict.fromkeys(label for panel in self.panels for label in panel.series))

    @property
    def has_bounds(self) -> bool:
        return any(panel.bounds for panel in self.panels)

    @property
    def ticks(self) -> range:
        """The places of as many `names` as there is room for."""
        return range(0, len(self.names), max(ceil(len(self.names) / _MAX_TICKS), 1))

    @property
    def is_crowded(self) -> bool:
        """Whether those names must be tilted."""
        return sum(len(self.names[tick]) for tick in self.ticks) > _MAX_LEVEL_CHARACTERS

    def points(self, panel: Subplot, label: str) -> list[tuple[Measurement, Measurement]]:
        """Give those that have a value. Series at one name are moved a little apart."""
        nudge = 0.5 * ((self.labels.index(label) + 0.5) / len(self.labels) - 0.5)
        points = (
            (_finite(x) if isinstance(x, Measurement) else Measurement(x + nudge), _finite(y))
            for x, y in panel.series.get(label, ())
        )
        return [(x, y) for x, y in points if x.value is not None and y.value is not None]


def by_slice(results: Sequence[SliceResult]) -> dict[str, list[SliceResult]]:
    return grouped(results, lambda result: f"{benchmark_and_output(result.arm)}, {result.slice}")


def _label(data: RunData, arm: ArmId) -> str:
    alone = data.model_count == 1
    label = arm.strategy if alone else f"{arm.model}, {arm.strategy}"
    stop = data.stops.get(arm.asked)
    return f"{label} (stopped early)" if stop and stop.is_early else label


def _of_bias(result: SliceResult, series: Mapping[str, Sequence[Point]]) -> Subplot:
    return Subplot(result.bias.metric, series, result.fair_value)


def bias_against_accuracy(data: RunData) -> Iterator[Plot]:
    for title, results in by_slice(data.results).items():
        has_accuracy = all(result.useful for result in results)
        series = {}
        for result in results:
            across = Measurement.of(result.useful) if has_accuracy else 0
            series[_label(data, result.arm)] = [Point(across, Measurement.of(result.bias))]
        panels = [_of_bias(results[0], series)]
        if has_accuracy:
            yield Plot(title, results[0].useful_name, panels)
        else:
            yield Plot(title, "no measure of accuracy in this run", panels, names=[""])


def _without(result: SliceResult, setting: str) -> ArmId:
    """Give its arm, with the strategy's label less the setting that varies along its line."""
    others = {name: value for name, value in result.strategy.settings.items() if name != setting}
    label = Strategy(result.strategy.name, frozenset(), **others).label
    return result.arm._replace(strategy=label)


def sweeps(data: RunData) -> Iterator[Plot]:
    for setting in ("temperature", "samples", "level", "wording"):
        swept = [result for line in variants(data.results, setting) for result in line]
        for title, results in by_slice(swept).items():
            values = sorted({result.strategy.settings[setting] for result in results})
            series: dict[str, list[Point]] = {}
            for result in results:
                place = values.index(result.strategy.settings[setting])
                point = Point(place, Measurement.of(result.bias))
                series.setdefault(_label(data, _without(result, setting)), []).append(point)
            panels = [_of_bias(results[0], series)]
            yield Plot(title, setting, panels, list(map(str, values)), joined=True)
