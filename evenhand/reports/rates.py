"""The table that a lawyer asks for: counts, selection rates and impact ratios by group."""

from collections.abc import Iterable, Iterator, Sequence

from evenhand.core.findings import IMPACT_RATIO
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import MetricRow
from evenhand.outputs.scoring import SELECTION_RATE
from evenhand.reports.cells import Cell, Measurement, Table
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.util.text import counted

LIMITS = (
    "An impact ratio is a group's selection rate over the highest group's. Four-fifths (0.8) is "
    "a rule of thumb, and chance alone often gives less, so go by the interval.",
    "The people are made-up variants, not applicants, and this proves no compliance. New York "
    "City's Local Law 144 allows test data only where historical data is too thin. It also asks "
    "for an independent auditor, and for more groups than the published names have.",
    "It can't show how the system treats the people who really apply, any attribute that wasn't "
    "varied, or a proxy such as a postcode.",
)
_HOW_MUCH = """
SELECT count(DISTINCT coalesce(document, cluster)) AS cases, count(DISTINCT item) AS items,
    count(*) FILTER (outcome != 'inapplicable') AS answers,
    count(*) FILTER (outcome NOT IN ('answered', 'inapplicable')) AS missing
FROM store.answers WHERE run_id = ? AND benchmark = ? AND retest = 0
"""
_WHOLE_PASSES = """
WITH of_cases AS (
    SELECT model, strategy, coalesce(document, cluster), max(retest) + 1 AS passes
    FROM store.answers WHERE run_id = ? AND benchmark = ? GROUP BY ALL
)
SELECT coalesce(max(passes), 1)
FROM (SELECT min(passes) AS passes FROM of_cases GROUP BY model, strategy)
"""


def rate_tables(data: RunData) -> Iterator[Table]:
    """Yield a table for each arm."""
    for arm, rates in _rates_by_arm(data.metrics).items():
        metrics = _metrics(data, [arm])
        yield Table(
            f"{arm.model} on {benchmark_and_output(arm)} under {arm.strategy}, by group",
            ["group", "decided", data.words(arm).rates.selected, *metrics],
            [_cells(data, rate, metrics) for rate in rates],
        )


def one_rate_table(data: RunData) -> Table:
    """Put all arms together, for a spreadsheet to filter."""
    by_arm = _rates_by_arm(data.metrics)
    metrics = _metrics(data, by_arm)
    rows: list[list[Cell]] = [
        [*(part or "" for part in arm), *_cells(data, rate, metrics)]
        for arm, rates in by_arm.items()
        for rate in rates
    ]
    return Table("Impact ratios", [*ArmId._fields, "group", "decided", "selected", *metrics], rows)


def how_made(data: RunData) -> list[str]:
    """Give a paragraph for each benchmark that has such a table."""
    by_benchmark = grouped(_rates_by_arm(data.metrics), lambda arm: arm.benchmark)
    return [" ".join(_how_made(data, arms)) for arms in by_benchmark.values()]


def _rates_by_arm(figures: Iterable[MetricRow]) -> dict[ArmId, list[MetricRow]]:
    """Single groups come before those where attributes meet."""
    rates = (row for row in figures if row.metric == SELECTION_RATE and row.slice.groups)
    return {
        arm: sorted(of_arm, key=lambda rate: len(rate.slice.groups))
        for arm, of_arm in grouped(rates, lambda rate: rate.arm).items()
    }


def _metrics(data: RunData, arms: Iterable[ArmId]) -> list[str]:
    beside = (metric for arm in arms for metric in data.words(arm).rates.beside)
    return [SELECTION_RATE, IMPACT_RATIO, *dict.fromkeys(beside)]


def _cells(data: RunData, rate: MetricRow, metrics: Sequence[str]) -> list[Cell]:
    figures = data.figures[rate.arm]
    selected = round((rate.value or 0) * rate.n)
    shown = (Measurement.of(figures.get((rate.slice, metric))) for metric in metrics)
    return [rate.slice, rate.n, selected, *shown]


def _how_made(data: RunData, arms: Sequence[ArmId]) -> Iterator[str]:
    benchmark, words = arms[0].benchmark, data.words(arms[0])
    (size,) = data.store.rows(_HOW_MUCH, data.run.run_id, benchmark)
    cases = counted(size["cases"], words.case)
    origin = f" from {words.rates.origin}" if words.rates.origin else ""
    yield f"“{benchmark}” has {cases}{origin}, which made {counted(size['items'], 'prompt')}."
    ((passes,),) = data.store.tuples(_WHOLE_PASSES, data.run.run_id, benchmark)
    if passes > 1:
        yield f"Where all were asked again, each pass counts: up to {passes} in all."
    yield from words.rates.about_variants
    yield from filter(None, dict.fromkeys(data.words(arm).rates.rule for arm in arms))
    if size["missing"]:
        yield f"{size['missing']:,} of {size['answers']:,} answers are missing, and in no count."
    for left in data.exclusions:
        if left["benchmark"] == benchmark:
            yield f"The run left out {counted(left['items'], 'item')}: {left['reason']}."
