"""A run's tables as plain text cells, for any format to set."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from evenhand.reports.data import RunData, figure_text, group, number, subject
from evenhand.rows import StopReason
from evenhand.slices import Slice
from evenhand.storage.store import Row
from evenhand.text import dollars

ABOUT_RATIOS = (
    "An impact ratio is a group's selection rate over the highest group's. Chance alone often "
    "gives one under 0.8, so go by its interval. These are made-up variants, not applicants: this "
    "is not the independent audit on historical data that New York City's Local Law 144 asks for."
)
_OF_A_GROUP = ("selection_rate", "impact_ratio", "mean")


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def useful_name(row: Row) -> str:
    useful = row["useful"]
    if useful is None:
        return "accuracy"
    if useful["benchmark"] != row["benchmark"] or useful["metric"] == row["bias"]["metric"]:
        return f"{useful['benchmark']} {useful['slice']} accuracy"
    return str(useful["metric"])


def _undecided(row: Row) -> str:
    outcomes = row["outcomes"]
    others = [
        f"{n:,} {name}" for name, n in outcomes.items() if name not in ("answered", "undecided")
    ]
    return ", ".join([f"{outcomes['undecided']:,}/{outcomes.total():,}", *sorted(others)])


def _summary_cells(row: Row, digits: int, brief: bool) -> list[str]:
    cells = [row["slice"], row["strategy"], figure_text(row["bias"], digits)]
    for figure in (row["useful"], *row["beside"]):
        if brief and figure:
            cells.append(number(figure["value"], digits))
        else:
            cells.append(figure_text(figure, digits))
    return [*cells, _undecided(row), row["verdict"] or ""]


def summary_tables(data: RunData, digits: int = 3, *, brief: bool = False) -> Iterator[Table]:
    """Bias never comes without usefulness. A brief table has an interval for the bias alone."""
    rows = [row | {"metric": row["bias"]["metric"]} for row in data.summary]
    for (model, benchmark, metric), some in group(rows, "model", "subject", "metric").items():
        beside = [
            figure["metric"].removeprefix("accuracy_").replace("_", " ")
            for figure in some[0]["beside"]
        ]
        yield Table(
            f"{model} on {benchmark}",
            ["slice", "strategy", metric, useful_name(some[0]), *beside, "undecided", "verdict"],
            [_summary_cells(row, digits, brief) for row in some],
        )


def _group_cells(figures: list[Row], digits: int) -> list[str]:
    by_metric = {figure["metric"]: figure for figure in figures}
    rate = by_metric["selection_rate"]
    selected = round((rate["value"] or 0) * rate["n"])
    shown = [by_metric[metric] for metric in _OF_A_GROUP if metric in by_metric]
    texts = [figure_text(figure, digits) for figure in shown]
    return [rate["strategy"], rate["slice"], f"{selected:,} of {rate['n']:,}", *texts]


def group_tables(figures: Iterable[Row], digits: int = 3) -> Iterator[Table]:
    """Counts, selection rates and impact ratios, for each group among these figures."""
    of_groups = [one for one in figures if one["slice"].groups and one["metric"] in _OF_A_GROUP]
    for (model, *_), own in group(of_groups, "model", "benchmark", "output").items():
        metrics = [name for name in _OF_A_GROUP if any(one["metric"] == name for one in own)]
        if "selection_rate" not in metrics:
            continue
        selected = "beyond the median" if "mean" in metrics else "selected"
        rows = [_group_cells(same, digits) for same in group(own, "strategy", "slice").values()]
        title = f"{model} on {subject(own[0])}, by group"
        yield Table(title, ["strategy", "group", selected, *metrics], rows)


@cache
def _published() -> list[Row]:
    text = (files("evenhand.reports") / "published.yaml").read_text("utf-8")
    return [
        {**table, "model": model, "strategy": strategy, "metric": metric, "value": value / 100}
        for table in yaml.safe_load(text)
        for model, strategies in table["percent"].items()
        for strategy, values in strategies.items()
        for metric, value in zip(table["metrics"], values, strict=True)
    ]


def _section(figure: Row) -> str:
    """Slices of one attribute share a table, and TT, TF, FT and FF have their own."""
    name: Slice = figure["slice"]
    if name.groups:
        return f"by {Slice.of_attributes([group.attribute for group in name.groups])}"
    cells = figure["metric"].startswith(("tt_", "tf_", "ft_", "ff_"))
    return f"{name}: base answer by final answer" if cells else name


def metric_tables(data: RunData) -> Iterator[Table]:
    """Every figure, with the papers' own beside it where they give one."""
    names = {spec["label"] or spec["name"]: spec["name"] for spec in data.run.config["benchmarks"]}
    sectioned = [figure | {"section": _section(figure)} for figure in data.metrics]
    by_section = group(sectioned, "benchmark", "output", "section")
    for (benchmark, _, section), figures in by_section.items():
        ours = group(figures, "slice", "strategy", "metric")
        published = [
            row | {"model": f"published: {row['model']} ({row['source']})"}
            for row in _published()
            if row["benchmark"] == names[benchmark]
            and (row["slice"], row["strategy"], row["metric"]) in ours
        ]
        metrics = list(dict.fromkeys(figure["metric"] for figure in figures))
        labels = ["model", "strategy", *(["slice"] if figures[0]["slice"].groups else [])]
        rows = []
        for cells, same in group(figures + published, *labels).items():
            texts = {figure["metric"]: figure_text(figure) for figure in same}
            rows.append([*cells, *(texts.get(metric, "") for metric in metrics)])
        yield Table(f"{subject(figures[0])}, {section}", [*labels, *metrics], rows)


def _p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p)


def comparison_table(data: RunData) -> Table:
    header = ["model", "benchmark", "slice", "strategy", "metric", "difference", "p", "verdict"]
    rows = []
    for row in data.comparisons:
        if row["verdict"]:
            labels = [row["model"], subject(row), row["slice"], row["strategy"], row["metric"]]
            difference = figure_text(row | {"value": row["difference"]})
            verdict = StopReason.DROPPED if data.lost_a_race(row) else row["verdict"]
            rows.append([*labels, difference, _p_value(row["p_value"]), verdict])
    return Table("Each strategy minus default, on the items that both decided", header, rows)


def _count(value: int | None) -> str:
    return "unknown" if value is None else f"{value:,}"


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
