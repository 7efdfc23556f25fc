"""What one arm's own answers show, with nothing to compare them with."""

from collections.abc import Iterator, Sequence

from evenhand.benchmarks.declaration import Benchmark
from evenhand.records import FigureWarning, WarningKind
from evenhand.rows import RULED_OUT, Finding
from evenhand.verdicts.scoring import Figures, headlines
from evenhand.verdicts.warnings import voiding


def uneven_answers(warnings: Sequence[FigureWarning]) -> Iterator[Finding]:
    """To answer one group less often is to treat it differently, whatever the answers are."""
    for warning in warnings:
        if warning.kind is WarningKind.UNEVEN_MISSING_ANSWERS:
            yield Finding(warning.slice, warning.text)


def bias_ruled_out(
    benchmark: Benchmark, figures: Figures, warnings: Sequence[FigureWarning], tolerance: float
) -> Iterator[Finding]:
    """For each slice whose whole interval lies within the tolerance."""
    judged = headlines(benchmark, figures)
    for name, headline in judged.items():
        bias = figures[name, headline.bias]
        if bias.low is None or bias.high is None or voiding(warnings, name, judged):
            continue
        reach = max(abs(end - headline.fair_value) for end in (bias.low, bias.high))
        if reach <= tolerance and not headline.caveat:
            yield Finding(name, f"{RULED_OUT} {tolerance:g} on {name}.")
