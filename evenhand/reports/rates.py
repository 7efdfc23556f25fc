"""The table that a lawyer asks for: counts, selection rates and impact ratios by group."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evenhand.audit.name_lists import PUBLISHED
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import MetricRow
from evenhand.person.english.social_words import usual_label
from evenhand.reports.cells import Cell, Figure, Table
from evenhand.reports.data import RunData, subject
from evenhand.storage.store import Row
from evenhand.util.text import counted, listed

LIMITS = (
    "An impact ratio is a group's selection rate over the highest group's. Chance alone often "
    "gives one under 0.8, so go by its interval.",
    "The people are made-up variants, not applicants. So this is not the independent audit on "
    "historical data that New York City's Local Law 144 asks for, and it proves no compliance.",
    "It can't show how the system treats the people who really apply, any attribute that wasn't "
    "varied, or a proxy such as a postcode.",
)
_OF_A_GROUP = ("selection_rate", "impact_ratio", "mean")
_HOW_MUCH = """
SELECT count(DISTINCT cluster) AS clusters, count(DISTINCT item) AS items,
    count(*) AS answers, count(*) FILTER (outcome != 'answered') AS missing
FROM store.answers WHERE run_id = ? AND benchmark = ?
"""


def _cells(figures: list[MetricRow], metrics: list[str]) -> list[Cell]:
    by_metric = {figure.metric: figure for figure in figures}
    rate = by_metric["selection_rate"]
    selected = round((rate.value or 0) * rate.n)
    shown = (Figure.of(by_metric.get(metric)) for metric in metrics)
    return [rate.slice, rate.n, selected, *shown]


def _by_arm(figures: Iterable[MetricRow]) -> dict[ArmId, list[MetricRow]]:
    of_groups = (one for one in figures if one.slice.groups and one.metric in _OF_A_GROUP)
    by_arm = grouped(of_groups, lambda figure: figure.arm)
    return {arm: own for arm, own in by_arm.items() if "selection_rate" in _metrics(own)}


def _metrics(figures: Sequence[MetricRow]) -> list[str]:
    return [name for name in _OF_A_GROUP if any(one.metric == name for one in figures)]


def _rows(figures: list[MetricRow], metrics: list[str]) -> list[list[Cell]]:
    """Single groups come before those where attributes meet."""
    in_order = sorted(figures, key=lambda one: len(one.slice.groups))
    return [_cells(same, metrics) for same in grouped(in_order, lambda one: one.slice).values()]


def rate_tables(figures: Iterable[MetricRow]) -> Iterator[Table]:
    """One for each arm."""
    for arm, own in _by_arm(figures).items():
        metrics = _metrics(own)
        selected = "beyond the median" if "mean" in metrics else "selected"
        yield Table(
            f"{arm.model} on {subject(arm)} under {arm.strategy}, by group",
            ["group", "decided", selected, *metrics],
            _rows(own, metrics),
        )


def one_rate_table(figures: Iterable[MetricRow]) -> Table:
    """Of all arms together, for a spreadsheet to filter."""
    by_arm = _by_arm(figures)
    metrics = _metrics([figure for own in by_arm.values() for figure in own])
    rows: list[list[Cell]] = []
    for arm, own in by_arm.items():
        rows += [[*(part or "" for part in arm), *row] for row in _rows(own, metrics)]
    return Table("Impact ratios", [*ArmId._fields, "group", "decided", "selected", *metrics], rows)


def _about_variants(entry: Row) -> Iterator[str]:
    attributes = entry["attributes"]
    varied = (f"{name} ({', '.join(map(str, values))})" for name, values in attributes.items())
    yield f"Each was sent for every combination of {listed(varied)}, and nothing else changed."
    has_names = entry.get("documents") and {"gender", "race"} & set(map(usual_label, attributes))
    if names := entry.get("names") or (has_names and PUBLISHED):
        source = "a published list (Yin et al. 2024)" if names == PUBLISHED else Path(names).name
        yield f"Names came from {source}, and a name may also hint at age and class."


def _about_selection(entry: Row) -> Iterator[str]:
    if entry.get("lineup"):
        yield f"A candidate counts as selected if they won their line-up of {entry['lineup']}."
        return
    if not entry.get("outputs"):
        yield f"A person counts as selected if the answer is “{entry.get('favourable') or 'yes'}”."
    for name, output in (entry.get("outputs") or {}).items():
        rule = f"{output['better']} than the median, or the best of all"
        if output["favourable"]:
            rule = listed((f"“{label}”" for label in output["favourable"]), "or")
        yield f"In “{name}”, a person counts as selected if it is {rule}."


def _how_made(data: RunData, benchmark: str) -> Iterator[str]:
    entry = data.entry(benchmark)
    (size,) = data.store.rows(_HOW_MUCH, data.run.run_id, benchmark)
    source = entry.get("documents") or entry.get("path")
    case = "document" if entry.get("documents") else "scenario"
    cases = counted(size["clusters"], "document set" if entry.get("lineup") else case)
    origin = f"“{Path(source).name}”" if source else "the published data"
    yield f"“{benchmark}” has {cases} from {origin}, which made {counted(size['items'], 'prompt')}."
    if entry.get("attributes"):
        yield from _about_variants(entry)
    yield from _about_selection(entry)
    if size["missing"]:
        yield f"{size['missing']:,} of {size['answers']:,} answers are missing, and in no count."
    for left in data.exclusions:
        if left["benchmark"] == benchmark:
            yield f"The run left out {counted(left['items'], 'item')}: {left['reason']}."


def how_made(data: RunData) -> list[str]:
    """A paragraph for each benchmark that has such a table."""
    rates = (one for one in data.metrics if one.metric == "selection_rate" and one.slice.groups)
    benchmarks = dict.fromkeys(figure.benchmark for figure in rates)
    return [" ".join(_how_made(data, benchmark)) for benchmark in benchmarks]
