"""Plots with a labelled bar for each figure, all on one scale. The page and `drawing` set them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evenhand.benchmarks.words import Level, Levels, apart, in_few_words
from evenhand.core.findings import UNANSWERED_GAP, Finding
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import MetricRow
from evenhand.core.slices import Slice
from evenhand.outputs.scoring import RELATIVE_GAP
from evenhand.reports.cells import Measurement
from evenhand.reports.data import RunData, benchmark_and_output
from evenhand.reports.words.advice import advice_for
from evenhand.reports.words.opening import Opening
from evenhand.reports.words.subject import Subject, in_segments, under
from evenhand.util.text import capitalized, percent

MOST_ON_FIRST_SCREEN = 10
LEAST_SPAN_OF_GAPS = 0.25
"""So that noise looks small, even where there is nothing else."""


class Bar(NamedTuple):
    label: str
    figure: Measurement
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

    @property
    def has_marks(self) -> bool:
        return any(bar.is_marked for bars in self.blocks.values() for bar in bars)

    def place(self, value: float) -> float:
        """Place a value along the scale, in percent."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)


def first_plot(opening: Opening) -> Bars | None:
    subject = opening.worst
    if subject is None:
        return None
    gap = subject.first_gap
    if gap and gap.words.levels:
        return _of_levels(subject, gap.finding, gap.words.levels)
    return _of_gaps(subject)


def gaps_by_group(data: RunData) -> Iterator[Bars]:
    """Yield a plot for each attribute, all on one scale."""
    of_groups = (row for row in data.metrics if row.slice.group and row.metric == RELATIVE_GAP)
    gaps = [gap for gap in of_groups if not data.lost_a_race(gap.arm)]
    low, high = _span(map(Measurement.of, gaps), LEAST_SPAN_OF_GAPS)
    of_whole = (finding for finding in data.findings if not finding.segment)
    worse = {(finding.arm, group) for finding in of_whole for group in _worse(finding)}

    def bar(gap: MetricRow) -> Bar:
        people = data.words(gap.arm).people(gap.slice)
        text = percent(gap.value or 0.0, 1)
        return Bar(people, Measurement.of(gap), text, (gap.arm, gap.slice) in worse)

    by_attribute = grouped(
        gaps, lambda gap: (gap.model, benchmark_and_output(gap.arm), gap.slice.factor)
    )
    for (model, benchmark, attribute), of_attribute in by_attribute.items():
        blocks = {
            strategy: [bar(gap) for gap in of_strategy if gap.value is not None]
            for strategy, of_strategy in grouped(of_attribute, lambda gap: gap.strategy).items()
        }
        what = "shortfall from the best-treated group"
        if not data.words(of_attribute[0].arm).has_direction:
            what = "how far each group is set apart"
        title = f"{model} on {benchmark}: {what}, by {attribute}"
        yield Bars(title, blocks, low, high, (percent(low), percent(high)))


def _worse(finding: Finding) -> Sequence[Slice]:
    """Give the groups whose bars to mark. No bar shows a lack of answers."""
    return () if finding.metric == UNANSWERED_GAP else finding.worse


def _span(figures: Iterable[Measurement], least: float) -> tuple[float, float]:
    numbers = [0.0, *(part for figure in figures for part in figure if part is not None)]
    low = min(numbers)
    return low, max(*numbers, least, low + 1e-9)


def _heading(data: RunData, arm: ArmId) -> str:
    prompt = "as it is" if arm.strategy == "default" else f"with the prompt “{arm.strategy}”"
    return capitalized(prompt) if data.model_count == 1 else f"{arm.model}, {prompt}"


def _counterparts(subject: Subject, first: Finding) -> list[Finding]:
    """Give the same slice under the strategy that the advice names, and for the other models.

    One that this strategy harms comes early, and under it too.
    """
    data, advised = subject.data, advice_for(subject).strategy
    harmed = {
        advice.model
        for advice in data.advice.values()
        if advice.benchmark == first.arm.benchmark and advised in advice.harmful
    }

    def is_counterpart(other: Finding) -> bool:
        is_advised = other.arm.strategy == advised and other.arm.model in {first.arm.model, *harmed}
        has_place = (other.arm.benchmark, other.place) == (first.arm.benchmark, first.place)
        has_strategy = is_advised or other.arm.strategy == first.arm.strategy
        return has_place and has_strategy and other.segment == first.segment

    def precedence(other: Finding) -> tuple[bool, bool, str, bool]:
        model, strategy = other.arm.model, other.arm.strategy
        return model != first.arm.model, model not in harmed, model, strategy != first.arm.strategy

    return sorted(filter(is_counterpart, data.findings), key=precedence)


def _of_levels(subject: Subject, first: Finding, levels: Levels) -> Bars:
    shown = list(levels.each)
    if len(shown) > MOST_ON_FIRST_SCREEN:
        shown = [level for level in shown if level.group in (*first.worse, first.best)]
    blocks = {
        _heading(subject.data, finding.arm): _block(subject.data, finding, levels, shown)
        for finding in _counterparts(subject, first)[: max(2, MOST_ON_FIRST_SCREEN // len(shown))]
    }
    if len(blocks) == 1 and first.arm.strategy == "default":
        blocks = {"": next(iter(blocks.values()))}
    figures = (bar.figure for bars in blocks.values() for bar in bars)
    low, high = _span(figures, least=float(levels.measure.is_share))
    title = levels.measure.title + (f" {in_segments([first.segment])}" if first.segment else "")
    return Bars(title, blocks, low, high, (levels.format(low), levels.format(high)))


def _block(data: RunData, finding: Finding, levels: Levels, shown: Sequence[Level]) -> list[Bar]:
    """Each block has the digits that its own differences need."""
    figures = data.figures_behind(finding)
    rows = {level: figures.get((level.figure.slice, level.figure.metric)) for level in shown}
    values = {
        level.group: row.value for level, row in rows.items() if row and row.value is not None
    }
    if not values:
        return []
    worse = [values[group] for group in _worse(finding) if group in values]
    best = values.get(finding.best or Slice("all"), max(values.values()))
    format = apart(best, worse, as_shares=levels.measure.is_share)
    return [
        Bar(level.people, Measurement.of(row), format(row.value), level.group in _worse(finding))
        for level, row in rows.items()
        if row and row.value is not None
    ]


def _distance(finding: Finding) -> Measurement:
    """Measure from the fair value, on the side on which the figure lies."""
    sign = -1 if (finding.value or 0) < finding.fair_value else 1
    ends = (end for end in (finding.ci_low, finding.ci_high) if end is not None)
    return Measurement(finding.size, *sorted(sign * (end - finding.fair_value) for end in ends))


def _of_gaps(subject: Subject) -> Bars | None:
    """Leave out what can't be judged, since a short bar looks like fairness."""
    words = subject.words

    def short(size: float) -> str:
        return in_few_words(words.amount(size))

    shown = [gap.finding for gap in (*subject.gaps, *subject.small_gaps)]
    others = sorted(subject.not_shown + subject.ruled_out, key=lambda finding: -finding.size)
    by_heading = grouped(shown + others, lambda finding: words.in_plot(finding.slice)[0])
    if not by_heading:
        return None
    heading, findings = next(iter(by_heading.items()))

    bars = []
    for finding in findings[:MOST_ON_FIRST_SCREEN]:
        (topic,) = subject.topics([finding])
        label = under(finding.arm) + (words.in_plot(finding.slice)[1] if heading else topic)
        bars.append(Bar(label, _distance(finding), short(finding.size), finding in shown))
    low, high = _span((bar.figure for bar in bars), LEAST_SPAN_OF_GAPS)
    title = "The size of each gap, where 0 is fair"
    if subject.data.model_count > 1:
        title += f", for {subject.model}"
    return Bars(title, {heading: bars}, low, high, (short(low), short(high)))
