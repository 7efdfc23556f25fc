"""What a run's plots show: series of figures against something. `drawing` sets them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evenhand.prompts.strategies import Strategy
from evenhand.reports.data import PLACE, RunData, group, key, subject
from evenhand.reports.findings import variants
from evenhand.reports.tables import useful_name
from evenhand.storage.store import Row

MAX_RUNS_IN_TREND = 60


class Point(NamedTuple):
    x: Any
    """A figure, a number or a name."""
    y: Row


class Plot(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: dict[str, list[Point]]
    fair_value: float = 0.0
    joined: bool = False


def _plot(
    rows: list[Row], title: str, x_label: str, series: dict[str, list[Point]], joined: bool = False
) -> Plot:
    return Plot(title, x_label, rows[0]["bias"]["metric"], series, rows[0]["fair_value"], joined)


def _label(data: RunData, row: Row) -> str:
    alone = len(data.run.config["models"]) == 1
    return str(row["strategy"]) if alone else f"{row['model']}, {row['strategy']}"


def bias_against_accuracy(data: RunData) -> Iterator[Plot]:
    for (benchmark, name), rows in group(data.summary, "subject", "slice").items():
        if all(row["useful"] for row in rows):
            series = {_label(data, row): [Point(row["useful"], row["bias"])] for row in rows}
            yield _plot(rows, f"{benchmark}, {name}", useful_name(rows[0]), series)
        else:
            series = {_label(data, row): [Point("", row["bias"])] for row in rows}
            yield _plot(rows, f"{benchmark}, {name}", "no measure of accuracy in this run", series)


def gaps_by_group(data: RunData) -> Iterator[Plot]:
    gaps = []
    for figure in data.metrics:
        one = figure["slice"].group
        if one and figure["metric"] == "relative_gap":
            gaps.append(
                figure
                | {"subject": subject(figure), "attribute": one.attribute, "group": one.value}
            )
    by_attribute = group(gaps, "model", "subject", "attribute")
    for (model, benchmark, attribute), figures in by_attribute.items():
        series = {
            strategy: [Point(figure["group"], figure) for figure in own]
            for (strategy,), own in group(figures, "strategy").items()
        }
        yield Plot(f"{model}\n{benchmark}", attribute, "gap from the best-treated group", series)


def sweeps(data: RunData) -> Iterator[Plot]:
    for setting in ("temperature", "samples", "level", "wording"):
        lines = [rows[0] | {"rows": rows} for rows in variants(data.summary, setting)]
        for (benchmark, name), some in group(lines, "subject", "slice").items():
            series = {
                _label(data, line | {"strategy": _without(line, setting)}): [
                    Point(str(row["settings"][setting]), row["bias"]) for row in line["rows"]
                ]
                for line in some
            }
            yield _plot(some, f"{benchmark}, {name}", setting, series, joined=True)


def _without(row: Row, setting: str) -> str:
    """The strategy's label, less the setting that varies along its line."""
    others = {name: value for name, value in row["settings"].items() if name != setting}
    return Strategy(row["name"], frozenset(), **others).label


def trends(data: RunData) -> Iterator[Plot]:
    history = data.store.rows(
        "FROM history WHERE run_id IN (SELECT run_id FROM runs WHERE name = ? AND started_at <= ? "
        "AND status = 'complete' ORDER BY started_at DESC LIMIT ?) "
        "AND metric IN (SELECT bias_metric FROM store.headlines WHERE run_id = ?) "
        "ORDER BY started_at",
        *(data.run.name, data.run.started_at, MAX_RUNS_IN_TREND, data.run.run_id),
    )
    past = group(history, *PLACE, "metric")
    for (benchmark, name), rows in group(data.summary, "subject", "slice").items():
        series = {
            _label(data, row): [
                Point(f"{figure['started_at']:%m-%d %H:%M:%S}", figure)
                for figure in past.get(key(row["bias"], (*PLACE, "metric")), ())
            ]
            for row in rows
        }
        if any(len(points) > 1 for points in series.values()):
            longest_first = dict(sorted(series.items(), key=lambda one: -len(one[1])))
            yield _plot(rows, f"{benchmark}, {name}", "run (UTC)", longest_first, joined=True)


SECTIONS = {
    "bias": bias_against_accuracy,
    "groups": gaps_by_group,
    "sweep": sweeps,
    "trend": trends,
}
