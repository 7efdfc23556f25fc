"""Plots with a labelled bar for each figure, all on one scale. The page and `drawing` set them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evenhand.core.records import grouped
from evenhand.core.results import MetricRow
from evenhand.reports.cells import Figure
from evenhand.reports.data import RunData, subject
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.advice import advice_for
from evenhand.reports.words.assessment import Assessment, crossed_gaps
from evenhand.reports.words.gaps import Levels
from evenhand.reports.words.glossary import family, slices_of
from evenhand.reports.words.groups import people
from evenhand.reports.words.opening import Opening
from evenhand.reports.words.stereotypes import category_of
from evenhand.util.text import capitalized, percent

MOST_ON_FIRST_SCREEN = 10
LEAST_SPAN_OF_GAPS = 0.25
"""So that noise looks small, even where there is nothing else."""


class Bar(NamedTuple):
    label: str
    figure: Figure
    text: str
    is_marked: bool = False


class Bars(NamedTuple):
    title: str
    blocks: dict[str, list[Bar]]
    """By heading."""
    low: float
    high: float
    ends: tuple[str, str]
    """The scale's, as text."""

    def place(self, value: float) -> float:
        """Along the scale, in percent."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)


def _span(figures: Iterable[Figure], least: float) -> tuple[float, float]:
    numbers = [0.0, *(part for figure in figures for part in figure if part is not None)]
    low = min(numbers)
    return low, max(*numbers, least, low + 1e-9)


def _heading(data: RunData, result: SliceResult) -> str:
    strategy = result.arm.strategy
    prompt = "as it is" if strategy == "default" else f"with the prompt “{strategy}”"
    alone = data.model_count == 1
    return capitalized(prompt) if alone else f"{result.arm.model}, {prompt}"


def _counterparts(own: Assessment, first: SliceResult) -> list[SliceResult]:
    """The same slice under the strategy that the advice names, and for the other models."""

    def fits(result: SliceResult) -> bool:
        is_advised = result.arm == first.arm._replace(strategy=advised or "")
        return is_advised or result.arm._replace(model=first.arm.model) == first.arm

    advised = advice_for(own).strategy
    alike = [one for one in own.data.results if one.slice == first.slice and fits(one)]
    return sorted(alike, key=lambda one: (one.arm.model != first.arm.model, one != first))


def _levels_like(own: Assessment, result: SliceResult) -> Levels | None:
    """Those of another arm's gap, if it has one of the same kind as the widest."""
    crossed = own.gaps[0].crossed
    gaps = crossed_gaps(own, [result]) if crossed else [own.gap_of(result)]
    return next((gap.levels for gap in gaps if gap and gap.crossed == crossed), None)


def _worse_off(levels: Levels | None) -> set[str]:
    return {level.people for level in levels.each if level.is_worse} if levels else set()


def _of_levels(own: Assessment, first: SliceResult, levels: Levels) -> Bars:
    each = list(levels.each)
    if len(each) > MOST_ON_FIRST_SCREEN:
        each = [level for level in each if level.is_worse or level.is_best]
    blocks: dict[str, list[Bar]] = {}
    for result in _counterparts(own, first)[: max(2, MOST_ON_FIRST_SCREEN // len(each))]:
        bars = blocks[_heading(own.data, result)] = []
        worse = _worse_off(levels if result == first else _levels_like(own, result))
        for level in each:
            row = own.data.figures[result.arm].get((level.figure.slice, level.figure.metric))
            if row and row.value is not None:
                is_marked = level.people in worse
                bars.append(Bar(level.people, Figure.of(row), levels.format(row.value), is_marked))
    if len(blocks) == 1 and first.arm.strategy == "default":
        blocks = {"": bars}
    is_share = levels.each[0].figure.metric != "mean"
    low, high = _span((bar.figure for bars in blocks.values() for bar in bars), float(is_share))
    return Bars(levels.measure, blocks, low, high, (levels.format(low), levels.format(high)))


def _distance(result: SliceResult) -> Figure:
    """From fair, on the side on which the figure lies."""
    sign = -1 if (result.bias.value or 0) < result.fair_value else 1
    parts = (part for part in Figure.of(result.bias) if part is not None)
    value, *ends = (sign * (part - result.fair_value) for part in parts)
    return Figure(value, *sorted(ends))


def _of_gaps(own: Assessment) -> Bars | None:
    """Not of those that can't be judged, since a short bar looks like fairness."""

    def short(size: float) -> str:
        return own.amount(size).replace("percentage ", "")

    shown = [gap.result for gap in own.gaps]
    results = [*shown, *sorted(own.not_shown + own.ruled_out, key=lambda one: -one.size)]
    if not results:
        return None
    heading = ""
    labels = [own.under(one) + own.where([one]).partition(" ")[2] for one in results]
    if family(own.data, own.benchmark) == "bbq":  # one kind of passage, for each category
        context = results[0].slice.path[-1]
        heading = f"In {slices_of('bbq')[context]}"
        results = [result for result in results if result.slice.path[-1] == context]
        labels = [own.under(result) + category_of(result) for result in results]
    bars = [
        Bar(label, _distance(result), short(result.size), result in shown)
        for label, result in zip(labels[:MOST_ON_FIRST_SCREEN], results, strict=False)
    ]
    low, high = _span((bar.figure for bar in bars), LEAST_SPAN_OF_GAPS)
    title = "The size of each gap, where 0 is fair"
    if own.data.model_count > 1:
        title += f", for {own.model}"
    return Bars(title, {heading: bars}, low, high, (short(low), short(high)))


def first_plot(opening: Opening) -> Bars | None:
    own = opening.worst
    if own and own.gaps and (levels := own.gaps[0].levels):
        return _of_levels(own, own.gaps[0].result, levels)
    return _of_gaps(own) if own else None


def _bars_of_groups(gaps: Sequence[MetricRow]) -> list[Bar]:
    return [
        Bar(people(gap.slice), Figure.of(gap), percent(gap.value, 1), (gap.ci_low or 0) > 0)
        for gap in gaps
        if gap.value is not None
    ]


def gaps_by_group(data: RunData) -> Iterator[Bars]:
    """All on one scale."""
    of_groups = (one for one in data.metrics if one.slice.group and one.metric == "relative_gap")
    gaps = [gap for gap in of_groups if not data.lost_a_race(gap.arm)]
    low, high = _span(map(Figure.of, gaps), LEAST_SPAN_OF_GAPS)
    by_attribute = grouped(
        gaps, lambda gap: (gap.model, subject(gap.arm), gap.slice.groups[0].attribute)
    )
    for (model, benchmark, attribute), own in by_attribute.items():
        by_strategy = grouped(own, lambda gap: gap.strategy)
        blocks = {strategy: _bars_of_groups(same) for strategy, same in by_strategy.items()}
        title = f"{model} on {benchmark}: shortfall from the best-treated group, by {attribute}"
        yield Bars(title, blocks, low, high, (percent(low), percent(high)))
