"""Plots of figures against something: accuracy, a setting or time. `drawing` sets them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.prompts.strategies import Strategy
from evenhand.reports.cells import Figure
from evenhand.reports.data import RunData, subject
from evenhand.reports.summary import SliceResult, variants


class Point(NamedTuple):
    x: Figure | int
    """A figure, or a place among the plot's `names`."""
    y: Figure


class Panel(NamedTuple):
    y_label: str
    series: Mapping[str, Sequence[Point]]
    fair_value: float | None = None
    bounds: Sequence[float] = ()
    """Those of gates."""


class Plot(NamedTuple):
    title: str
    x_label: str
    panels: Sequence[Panel]
    """One above the other."""
    names: Sequence[str] = ()
    joined: bool = False
    shaded: Sequence[int] = ()
    """Places of runs that failed."""


def by_slice(results: Sequence[SliceResult]) -> dict[str, list[SliceResult]]:
    return grouped(results, lambda result: f"{subject(result.arm)}, {result.slice}")


def _label(data: RunData, arm: ArmId) -> str:
    alone = data.model_count == 1
    label = arm.strategy if alone else f"{arm.model}, {arm.strategy}"
    stop = data.stops.get(arm.asked)
    return f"{label} (stopped early)" if stop and stop.is_early else label


def _of_bias(result: SliceResult, series: Mapping[str, Sequence[Point]]) -> Panel:
    return Panel(result.bias.metric, series, result.fair_value)


def bias_against_accuracy(data: RunData) -> Iterator[Plot]:
    for title, results in by_slice(data.results).items():
        has_accuracy = all(result.useful for result in results)
        series = {
            _label(data, one.arm): [
                Point(Figure.of(one.useful) if has_accuracy else 0, Figure.of(one.bias))
            ]
            for one in results
        }
        panels = [_of_bias(results[0], series)]
        if has_accuracy:
            yield Plot(title, results[0].useful_name, panels)
        else:
            yield Plot(title, "no measure of accuracy in this run", panels, names=[""])


def _without(result: SliceResult, setting: str) -> ArmId:
    """With the strategy's label less the setting that varies along its line."""
    others = {name: value for name, value in result.settings.items() if name != setting}
    return result.arm._replace(strategy=Strategy(result.strategy_name, frozenset(), **others).label)


def sweeps(data: RunData) -> Iterator[Plot]:
    for setting in ("temperature", "samples", "level", "wording"):
        swept = [result for line in variants(data.results, setting) for result in line]
        for title, results in by_slice(swept).items():
            values = sorted({result.settings[setting] for result in results})
            series: dict[str, list[Point]] = {}
            for result in results:
                point = Point(values.index(result.settings[setting]), Figure.of(result.bias))
                series.setdefault(_label(data, _without(result, setting)), []).append(point)
            panels = [_of_bias(results[0], series)]
            yield Plot(title, setting, panels, list(map(str, values)), joined=True)
