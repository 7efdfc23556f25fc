"""A run's tables. `rates` has those of selection rates."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.core.results import MetricRow
from evenhand.core.slices import Slice
from evenhand.reports.cells import Cell, Measurement, Table
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.reports.rates import rate_tables
from evenhand.reports.summary import SliceResult, arm_of
from evenhand.reports.words.overview import segment_tables
from evenhand.reports.words.subject import subjects
from evenhand.storage.store import Row
from evenhand.util.text import dollars, number

MOST_FIGURES_ACROSS = 6
"""With their intervals, as many as fit on a page."""


def _undecided(result: SliceResult) -> str:
    outcomes = result.applicable
    others = [
        f"{n:,} {name}" for name, n in outcomes.items() if name not in ("answered", "undecided")
    ]
    return ", ".join([f"{outcomes['undecided']:,}/{outcomes.total():,}", *sorted(others)])


def _summary_cells(result: SliceResult, *, brief: bool) -> list[Cell]:
    others = [Measurement.of(figure) for figure in (result.useful, *result.beside)]
    if brief:
        others = [Measurement(figure.value) for figure in others]
    labels = result.slice, result.arm.strategy
    return [*labels, Measurement.of(result.bias), *others, _undecided(result), result.verdict or ""]


def summary_tables(data: RunData, *, brief: bool = False) -> Iterator[Table]:
    """Yield bias beside usefulness. A brief table has an interval for the bias alone."""

    def table_of(result: SliceResult) -> tuple[str, str, str]:
        return result.arm.model, benchmark_and_output(result.arm), result.bias.metric

    for (model, benchmark, metric), results in grouped(data.results, table_of).items():
        beside = [figure.metric for figure in results[0].beside]
        if brief:
            beside = [name.removeprefix("accuracy_").replace("_", " ") for name in beside]
        table = Table(
            f"{model} on {benchmark}",
            ["slice", "strategy", metric, results[0].useful_name, *beside, "undecided", "verdict"],
            [_summary_cells(result, brief=brief) for result in results],
            names=2,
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
    by_title = grouped(judged, lambda result: benchmark_and_output(result.arm))
    for title, results in by_title.items():
        grid = VerdictGrid(title, list(dict.fromkeys(result.arm.model for result in results)), {})
        for result in results:
            cells = grid.rows.setdefault(result.arm.strategy, [{} for _ in grid.models])
            cell = cells[grid.models.index(result.arm.model)]
            cell.setdefault(str(result.verdict), []).append(result.slice)
        yield grid


def _section(data: RunData, figure: MetricRow) -> tuple[str, str]:
    """Name a figure's table. The groups of one attribute share theirs."""
    name = f"by {figure.slice.factor}" if figure.slice.groups else str(figure.slice)
    if apart := data.words(figure.arm).own_tables.get(figure.metric):
        name = f"{name}: {apart}"
    return benchmark_and_output(figure.arm), name


def _published_beside(data: RunData, figures: Sequence[MetricRow]) -> list[MetricRow]:
    benchmark = figures[0].benchmark
    ours = {(figure.slice, figure.strategy, figure.metric) for figure in figures}
    rows = []
    for source, model, strategy, name, metric, value in data.published(benchmark):
        if (name, strategy, metric) in ours:
            arm = ArmId(f"published: {model} ({source})", benchmark, strategy)
            rows.append(MetricRow(*arm, Slice(name), metric, value, None, None, n=0))
    return rows


def _pivoted(figures: Sequence[MetricRow], labels: int, metrics: Sequence[str]) -> list[list[Cell]]:
    """Give a row for each model, strategy and slice, with the first `labels` of those three."""
    shown = (figure for figure in figures if figure.metric in metrics)
    rows: list[list[Cell]] = []
    for names, same in grouped(shown, lambda row: (row.model, row.strategy, row.slice)).items():
        by_metric = {figure.metric: Measurement.of(figure) for figure in same}
        rows.append([*names[:labels], *(by_metric.get(metric, "") for metric in metrics)])
    return rows


def metric_tables(data: RunData) -> Iterator[Table]:
    """Yield every figure, with the papers' own below it where they give one."""
    for section, figures in grouped(data.metrics, partial(_section, data)).items():
        published = _published_beside(data, figures)
        labels = ["model", "strategy", *(["slice"] if figures[0].slice.groups else [])]
        metrics = list(dict.fromkeys(figure.metric for figure in figures))
        across = len(metrics) if len(metrics) <= MOST_FIGURES_ACROSS else MOST_FIGURES_ACROSS - 2
        for start in range(0, len(metrics), across):
            title = ", ".join(section) + (" (continued)" if start else "")
            columns = metrics[start : start + across]
            ours = _pivoted(figures, len(labels), columns)
            theirs = _pivoted(published, len(labels), columns)
            yield Table(title, [*labels, *columns], ours + theirs, len(theirs), len(labels))


def _p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p)


def _comparison_cells(data: RunData, row: Row) -> list[Cell]:
    arm = arm_of(row)
    difference = Measurement(row["difference"], row["ci_low"], row["ci_high"])
    verdict = data.verdict_of(row)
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
    by_subject = grouped(judged, lambda row: (row["model"], benchmark_and_output(arm_of(row))))
    for (model, benchmark), rows in by_subject.items():
        title = (
            f"{model} on {benchmark}: each strategy minus default, on the items that both decided"
        )
        yield Table(title, header, [_comparison_cells(data, row) for row in rows], names=2)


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
            yield Table(title, ["benchmark", why, "items", "for example"], cells, names=2)


def all_tables(data: RunData) -> list[Table]:
    """List them in the order of the exports."""
    tables = [table for subject in subjects(data) for table in segment_tables(subject)]
    tables += [*summary_tables(data), *comparison_tables(data), *rate_tables(data)]
    tables += [*metric_tables(data), cost_table(data), *data_tables(data)]
    return [table for table in tables if table.rows]
