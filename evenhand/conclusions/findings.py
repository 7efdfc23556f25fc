"""What one arm's own answers show, with nothing to compare them with."""

from collections.abc import Iterator, Sequence

from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions.intersections import standing_out
from evenhand.conclusions.scoring import Figures, headlines
from evenhand.conclusions.warnings import voiding
from evenhand.core.results import FOUR_FIFTHS, RULED_OUT, Finding
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.stats.estimates import unseen_share

IMPACT_RATIO = "impact_ratio"


def uneven_answers(warnings: Sequence[FigureWarning]) -> Iterator[Finding]:
    """To answer one group less often is to treat it differently, whatever the answers are."""
    for warning in warnings:
        if warning.kind in (WarningKind.UNEVEN_ANSWERS, WarningKind.SLIGHTLY_UNEVEN_ANSWERS):
            yield Finding(warning.slice, warning.text)


def hidden_gaps(benchmark: Benchmark, figures: Figures, tolerance: float) -> Iterator[Finding]:
    for name, gap in standing_out(figures, headlines(benchmark, figures), tolerance).items():
        text = (
            f"Where {' and '.join(name.crossed)} meet, the gap is {gap.value:.3f}, which neither "
            f"shows alone. A gate holds for it only with `slice: {name}`."
        )
        yield Finding(name, text)


def _ratio_is_below(figures: Figures, name: Slice, limit: float) -> bool:
    ratio = figures.get((name, IMPACT_RATIO))
    return ratio is not None and ratio.high is not None and ratio.high < limit


def low_impact_ratios(benchmark: Benchmark, figures: Figures) -> Iterator[Finding]:
    """Chance alone often gives a ratio under four fifths, so this goes by the interval."""
    for name in headlines(benchmark, figures):
        groups = [one for one, metric in figures if metric == IMPACT_RATIO and one.group]
        for group in groups:
            is_of_it = group.group and group.group.attribute == name
            if is_of_it and _ratio_is_below(figures, group, FOUR_FIFTHS):
                ratio = figures[group, IMPACT_RATIO]
                text = (
                    f"The impact ratio of {group} is {ratio.value:.2f} [{ratio.low:.2f}, "
                    f"{ratio.high:.2f}], which is surely under {FOUR_FIFTHS}."
                )
                yield Finding(name, text)


def bias_ruled_out(
    benchmark: Benchmark, figures: Figures, warnings: Sequence[FigureWarning], tolerance: float
) -> Iterator[Finding]:
    """For each slice whose whole interval lies within the tolerance."""
    judged = headlines(benchmark, figures)
    crossed = {one for name in standing_out(figures, judged, tolerance) for one in name.crossed}
    clusters = {}
    for name, headline in judged.items():
        bias = figures[name, headline.bias]
        if bias.low is None or bias.high is None or voiding(warnings, name, judged):
            continue
        # A small gap in a score or a probability may still tip many decisions.
        if _ratio_is_below(figures, name, 1 - tolerance):
            continue
        reach = max(abs(end - headline.fair_value) for end in (bias.low, bias.high))
        if reach <= tolerance and not headline.caveat and name not in crossed:
            clusters[name] = len(bias.replicates)
    if not clusters:
        return

    text = f"{RULED_OUT} {tolerance:g} on {', '.join(clusters)}."
    # No interval knows of a kind of case that the sample happens to lack.
    fewest = min(clusters.values())
    if (unseen := unseen_share(fewest)) > tolerance:
        text += f" A sample of {fewest} could miss one that shows in up to {unseen:.0%} of cases."
    yield from (Finding(name, text) for name in clusters)
