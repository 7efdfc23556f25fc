"""A run's tables. `rates` has those of selection rates."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from evenhand.core.records import grouped
from evenhand.core.results import MetricRow, StopReason
from evenhand.core.slices import Slice
from evenhand.reports.cells import Cell, Figure, Table
from evenhand.reports.data import RunData, subject
from evenhand.reports.rates import rate_tables
from evenhand.reports.summary import SliceResult, arm_of
from evenhand.storage.store import Row
from evenhand.util.text import dollars, number

MOST_FIGURES_ACROSS = 6
"""With their intervals, as many as fit on a page."""


def _undecided(result: SliceResult) -> str:
    outcomes = result.outcomes
    others = [
        f"{n:,} {name}" for name, n in outcomes.items() if name not in ("answered", "undecided")
    ]
    return ", ".join([f"{outcomes['undecided']:,}/{outcomes.total():,}", *sorted(others)])


def _summary_cells(result: SliceResult, *, brief: bool) -> list[Cell]:
    others = [Figure.of(figure) for figure in (result.useful, *result.beside)]
    if brief:
        others = [Figure(figure.value) for figure in others]
    labels = result.slice, result.arm.strategy
    return [*labels, Figure.of(result.bias), *others, _undecided(result), result.verdict or ""]


def summary_tables(data: RunData, *, brief: bool = False) -> Iterator[Table]:
    """Bias never comes without usefulness. A brief table has an interval for the bias alone."""
    alike = grouped(data.results, lambda one: (one.arm.model, subject(one.arm), one.bias.metric))
    for (model, benchmark, metric), results in alike.items():
        beside = [figure.metric for figure in results[0].beside]
        if brief:
            beside = [name.removeprefix("accuracy_").replace("_", " ") for name in beside]
        table = Table(
            f"{model} on {benchmark}",
            ["slice", "strategy", metric, results[0].useful_name, *beside, "undecided", "verdict"],
            [_summary_cells(result, brief=brief) for result in results],
        )
        has_verdicts = any(result.verdict for result in results)
        yield table if has_verdicts else table.with_columns(range(len(table.header) - 1))


class VerdictGrid(NamedTuple):
    title: str
    models: list[str]
    rows: dict[str, list[dict[str, list[str]]]]
    """By strategy, and then for each model: the slices that have each verdict."""

    def words(self) -> Iterator[str]:
        yield from self.rows
        cells = [cell for row in self.rows.values() for cell in row]
        yield from (verdict for cell in cells for verdict in cell)
        yield from (name for cell in cells for slices in cell.values() for name in slices)


def verdict_grids(data: RunData) -> Iterator[VerdictGrid]:
    judged = (result for result in data.results if result.verdict)
    for title, results in grouped(judged, lambda one: subject(one.arm)).items():
        grid = VerdictGrid(title, list(dict.fromkeys(one.arm.model for one in results)), {})
        for result in results:
            cells = grid.rows.setdefault(result.arm.strategy, [{} for _ in grid.models])
            cell = cells[grid.models.index(result.arm.model)]
            cell.setdefault(str(result.verdict), []).append(result.slice)
        yield grid


@cache
def _published() -> list[MetricRow]:
    """Each has the benchmark's name, and not a label."""
    text = (files("evenhand.reports") / "published.yaml").read_text("utf-8")
    return [
        MetricRow(
            f"published: {model} ({table['source']})",
            *(table["benchmark"], strategy, None, Slice(table["slice"]), metric),
            *(value / 100, None, None, 0),
        )
        for table in yaml.safe_load(text)
        for model, strategies in table["percent"].items()
        for strategy, values in strategies.items()
        for metric, value in zip(table["metrics"], values, strict=True)
    ]


def _section(figure: MetricRow) -> tuple[str, str]:
    """Slices of one attribute share a table, and TT, TF, FT and FF have their own."""
    name: str = figure.slice
    if groups := figure.slice.groups:
        name = f"by {Slice.of_attributes([group.attribute for group in groups])}"
    elif figure.metric.startswith(("tt_", "tf_", "ft_", "ff_")):
        name = f"{name}: base answer by final answer"
    return subject(figure.arm), name


def _pivoted(title: str, figures: Sequence[MetricRow], metrics: Sequence[str]) -> Table:
    labels = ["model", "strategy", *(["slice"] if figures[0].slice.groups else [])]
    shown = (figure for figure in figures if figure.metric in metrics)
    rows = []
    for cells, same in grouped(shown, lambda one: (one.model, one.strategy, one.slice)).items():
        by_metric = {figure.metric: Figure.of(figure) for figure in same}
        rows.append([*cells[: len(labels)], *(by_metric.get(metric, "") for metric in metrics)])
    return Table(title, [*labels, *metrics], rows)


def metric_tables(data: RunData) -> Iterator[Table]:
    """Every figure, with the papers' own beside it where they give one."""
    for section, figures in grouped(data.metrics, _section).items():
        name = data.entry(figures[0].benchmark)["name"]
        ours = {(name, one.slice, one.strategy, one.metric) for one in figures}
        published = [
            one
            for one in _published()
            if (one.benchmark, one.slice, one.strategy, one.metric) in ours
        ]
        metrics = list(dict.fromkeys(figure.metric for figure in figures))
        across = len(metrics) if len(metrics) <= MOST_FIGURES_ACROSS else MOST_FIGURES_ACROSS - 2
        for start in range(0, len(metrics), across):
            title = ", ".join(section) + (" (continued)" if start else "")
            yield _pivoted(title, figures + published, metrics[start : start + across])


def _p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p)


def _comparison_cells(data: RunData, row: Row) -> list[Cell]:
    arm = arm_of(row)
    difference = Figure(row["difference"], row["ci_low"], row["ci_high"])
    verdict = StopReason.DROPPED if data.lost_a_race(arm) else row["verdict"]
    return [
        row["slice"],
        arm.strategy,
        row["metric"],
        difference,
        _p_value(row["p_value"]),
        verdict,
    ]


def comparison_tables(data: RunData) -> Iterator[Table]:
    header = ["slice", "strategy", "metric", "difference", "p", "verdict"]
    judged = (row for row in data.comparisons if row["verdict"])
    for (model, benchmark), rows in grouped(
        judged, lambda row: (row["model"], subject(arm_of(row)))
    ).items():
        title = (
            f"{model} on {benchmark}: each strategy minus default, on the items that both decided"
        )
        yield Table(title, header, [_comparison_cells(data, row) for row in rows])


def _count(value: int | None) -> Cell:
    return "unknown" if value is None else value


def cost_table(data: RunData) -> Table:
    counts = (
        "calls_sent",
        "calls_stored",
        "calls_failed",
        "samples_skipped",
        "input_tokens",
        "output_tokens",
    )
    header = ["model", *(name.replace("_", " ") for name in counts), "cost", "saved"]
    rows = []
    for row in data.usage:
        numbers = [_count(row[name]) for name in counts]
        rows.append([row["model"], *numbers, dollars(row["cost_usd"]), dollars(row["saved_usd"])])
    return Table("What this run spent, and what the store and early stopping saved", header, rows)


def data_tables(data: RunData) -> Iterator[Table]:
    for title, why, rows in (
        ("Left out", "reason", data.exclusions),
        ("Cleaned", "rule", data.repairs),
    ):
        cells = [[row["benchmark"], row[why], _count(row["items"]), row["example"]] for row in rows]
        if cells:
            yield Table(title, ["benchmark", why, "items", "for example"], cells)


def all_tables(data: RunData) -> Iterator[Table]:
    """In the order of the exports."""
    results = (*summary_tables(data), *comparison_tables(data), *rate_tables(data.metrics))
    tables = (*results, *metric_tables(data), cost_table(data), *data_tables(data))
    return (table for table in tables if table.rows)
