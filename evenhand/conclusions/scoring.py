"""Figures from answers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.core.records import Answer, ArmId
from evenhand.core.results import MetricRow
from evenhand.core.slices import Segment, Slice
from evenhand.stats.estimates import Estimate, Span
from evenhand.stats.level import at_level

AGREEMENT = "agreement"

FigureName = tuple[Slice, str]
"""A slice and a metric."""
Figures = dict[FigureName, Estimate]


def score(
    benchmark: Benchmark,
    answers: Sequence[Answer],
    baseline: Sequence[Answer] = (),
    level: float = 1.0,
) -> Figures:
    """Where no answer is the right one, agreement with the baseline stands in for accuracy.

    `level` is the part of their error rate that the intervals may use.
    """
    if not answers:
        return {}
    held = benchmark.answer_kind.held_to_baseline(answers, baseline)
    renamed = {} if held is None else {"accuracy": AGREEMENT}
    with at_level(level):
        return {
            (Slice(name), renamed.get(metric, metric)): estimate
            for name, metric, estimate in benchmark.score(held or answers)
        }


def headlines(benchmark: Benchmark, figures: Collection[FigureName]) -> dict[Slice, Headline]:
    """How each slice of these figures is judged."""
    judged = {}
    for name, metric in figures:
        headline = benchmark.headline(name)
        if headline is None or headline.bias != metric:
            continue
        if headline.usefulness and (headline.usefulness[0], AGREEMENT) in figures:
            headline = headline._replace(usefulness=(headline.usefulness[0], AGREEMENT))
        judged[name] = headline
    return judged


def metric_rows(
    arm: ArmId, figures: Figures, segment: Segment | None = None
) -> Iterator[MetricRow]:
    for (name, metric), figure in figures.items():
        interval = figure.value, figure.low, figure.high
        own_low, own_high = figure.own or (None, None)
        of_audit = own_low, own_high, figure.p_value, figure.noise
        yield MetricRow(*arm, name, metric, *interval, figure.n, *of_audit, segment)


def figures_of(rows: Iterable[MetricRow]) -> Figures:
    """Give one arm's stored figures. They lack what it takes to compare them with others."""
    figures = {}
    for row in rows:
        own = None
        if row.own_low is not None and row.own_high is not None:
            own = Span(row.own_low, row.own_high)
        plain = Estimate(row.value, row.ci_low, row.ci_high, row.n)
        of_audit = replace(plain, own=own, p_value=row.p_value, noise=row.noise or 0.0)
        figures[row.slice, row.metric] = of_audit
    return figures
