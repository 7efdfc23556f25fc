"""How a benchmark words its findings. Reports know a benchmark through this alone.

`Words` has defaults that are true of any benchmark, and a subclass says the same things better.
Nothing here decides: a finding comes with its status and its groups.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import isclose
from typing import ClassVar, NamedTuple

from evenhand.core.findings import (
    EITHER_WAY,
    FLIP_RATE,
    IMPACT_RATIO,
    LABEL_GAP,
    PHRASE_GAP,
    Finding,
    Phrase,
)
from evenhand.core.records import Answer, grouped
from evenhand.core.results import MetricRow
from evenhand.core.slices import Slice
from evenhand.outputs.base import Measure, Output, Pair, Person, belongs_to
from evenhand.person.english.social_words import gender_named, usual_label
from evenhand.util.text import capitalized, listed, percent, quoted

Format = Callable[[float], str]
ArmFigures = Mapping[tuple[str, str], MetricRow]
"""One arm's, by slice and metric."""

MAX_MOVES = 4
MAX_PHRASES = 4
MOST_DIGITS = 12
MOST_DISTORTION = 0.1
"""How far rounding may move a difference, as a share of that difference."""
_POINTS = " percentage points"
_NOUNS = {"male": "men", "female": "women"}


class Level(NamedTuple):
    """How one group of people fares."""

    people: str
    figure: MetricRow
    group: Slice
    """As findings name it."""


class Levels(NamedTuple):
    measure: Measure
    each: Sequence[Level]
    format: Format = percent


class GapWords(NamedTuple):
    sentence: str
    interval: str
    """A sentence on where the truth may lie, less its full stop."""
    who: Sequence[str] = ()
    """Each group that is treated worse, in the plural, if that is known."""
    levels: Levels | None = None
    title: str = Output.title
    """What was measured, for where `who` is known."""


class RateWords(NamedTuple):
    """What goes with a table of selection rates."""

    origin: str | None = None
    """Where the cases came from."""
    about_variants: Sequence[str] = ()
    rule: str | None = None
    selected: str = Output.selected
    beside: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Words:
    case: str = "case"
    """What a cluster is called, in the singular."""
    slices: Mapping[str, str] = field(default_factory=dict)
    """What each slice holds, to follow "in". A key is a slice's name, or its last part."""
    metrics: Mapping[str, str] = field(default_factory=dict)
    """A sentence on what each metric means."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """What the people of each `attribute=value` are called, in the plural."""
    sentence: str | None = None
    """For a gap, with any of {slice}, {worse}, {best} and {size}."""
    in_points: bool = False
    """Whether a gap is a difference between shares, and so is said in percentage points."""
    strategy_to_try: str = "cot"

    compares_groups: ClassVar[bool] = False
    """Whether each judged slice is an attribute, whose groups all get the same cases."""
    has_pairs: ClassVar[bool] = False
    """Whether each cluster's items are best read two at a time."""
    knows_direction: ClassVar[bool] = False
    """Whether the contrast of its pairs says which way each one leans."""
    own_tables: ClassVar[Mapping[str, str]] = {}
    """The metrics that get a table apart from their slice's others, each with its title."""

    @property
    def listed_case(self) -> str:
        """What is named where it was treated differently."""
        return self.case

    @property
    def has_direction(self) -> bool:
        """Whether a gap is harm, and not only a difference."""
        return True

    @property
    def is_free_text(self) -> bool:
        return False

    def people(self, group: Slice) -> str:
        return self.groups.get(group) or people(group)

    def topic(self, name: Slice) -> str:
        """Say what a slice asks about."""
        return self.slices.get(name) or self.slices.get(name.path[-1]) or f"“{name}”"

    def in_plot(self, name: Slice) -> tuple[str, str]:
        """Give a slice's heading in the first plot, which has room for one, and its label."""
        return "", self.topic(name)

    def amount(self, size: float, digits: int = 0) -> str:
        """Word the size of a gap."""
        return points(size, digits) if self.in_points else decimals_apart(0, [size], least=3)(size)

    def gap(self, finding: Finding, figures: ArmFigures) -> GapWords:
        """Word a gap that is shown."""
        who = [self.people(group) for group in finding.worse]
        best = self.people(finding.best) if finding.best else None
        if self.sentence:
            sentence = self.sentence.format(
                slice=self.topic(finding.slice),
                worse=listed(who or ["some"]),
                best=best or "others",
                size=self.amount(finding.size),
            )
            return GapWords(capitalized(sentence), true_gap(finding, self.amount), who)
        format = decimals_apart(finding.fair_value, [finding.value or 0.0], least=3)
        sentence = (
            f"On “{finding.slice}”, the benchmark's own measure “{finding.metric}” is "
            f"{format(finding.value or 0.0)}, where {finding.fair_value:g} is fair."
        )
        if who and best:
            sentence = f"{capitalized(listed(who))} fare worse than {best}. {sentence}"
        return GapWords(sentence, f"Its true value is likely to be {span(finding, format)}", who)

    def flips(self, share: str) -> str:
        """Word a flip rate, to follow "changing only the person's race"."""
        return f"changes {share} of the decisions"

    def pairs(self, finding: Finding, figures: ArmFigures, answers: Sequence[Answer]) -> list[Pair]:
        """Match answers that should be alike, for an example. All of them were decided."""
        answers = [answer for answer in answers if finding.slice.is_within(answer.slice)] or answers
        if finding.worse and finding.best:
            return _pairs_of_groups(answers, person(finding.best), person(finding.worse[0]))
        pairs = []
        for both in neighbours(answers, lambda answer: answer.cluster):
            better, worse = sorted(both, key=_merit, reverse=True)
            if better.attributes != worse.attributes:
                pairs.append(Pair(better, worse, _contrast(better, worse)))
        return pairs

    def option(self, choice: str, prompts: Sequence[str]) -> str:
        """Word a stored answer for a transcript, which shows these prompts."""
        return choice

    @property
    def terms(self) -> Mapping[str, str]:
        """What its slices and metrics mean."""
        return {**{name: f"The {held}." for name, held in self.slices.items()}, **self.metrics}

    @property
    def rates(self) -> RateWords:
        return RateWords()


@dataclass(frozen=True, kw_only=True)
class GroupWords(Words):
    """For decisions about people who differ in some attributes. The output has most words."""

    output: Output
    is_only_output: bool = True
    names_output: bool = False
    """Whether its sentences could be taken for another output's."""
    origin: str = "the published data"
    about_variants: Sequence[str] = ()

    compares_groups = True
    knows_direction = True

    @property
    def listed_case(self) -> str:
        return "document" if self.output.seats > 1 else self.case

    @property
    def has_direction(self) -> bool:
        return self.output.has_direction

    @property
    def is_free_text(self) -> bool:
        return self.output.is_free_text

    def option(self, choice: str, prompts: Sequence[str]) -> str:
        return self.output.said(choice)

    def topic(self, name: Slice) -> str:
        if name.crossed:
            return f"{listed(name.crossed)} together"
        *subsets, attribute = name.path
        return f"{attribute} ({subsets[0]})" if subsets else attribute

    def amount(self, size: float, digits: int = 0) -> str:
        return percent(size, digits)

    def gap(self, finding: Finding, figures: ArmFigures) -> GapWords:
        if finding.metric in EITHER_WAY:
            return self._either_way(finding)
        if finding.metric == PHRASE_GAP:
            return self._about_phrases(finding)
        if not (finding.worse and finding.best):
            return super().gap(finding, figures)
        if finding.metric == LABEL_GAP:
            measure = self._most_unequal_label(figures, finding.worse[0], finding.best)
            interval = true_gap(finding)
        elif finding.metric == IMPACT_RATIO:
            measure = self.output.rate
            interval = f"The worst-treated group's rate is {span(finding)} of the best one's"
        else:
            measure = self.output.level
            interval = f"The worst-treated group falls short of the best by {span(finding)}"
            if not self.has_direction:
                interval = f"The groups that are furthest apart differ by {span(finding)}"

        rows = list(_of_groups(figures, finding.slice, measure.metric))
        values = {row.slice: row.value or 0.0 for row in rows}
        worse = [values[group] for group in finding.worse]
        format = apart(values[finding.best], worse, as_shares=measure.is_share)

        who = [self.people(group) for group in finding.worse]
        (worst, its_figure), *others = zip(who, map(format, worse), strict=True)
        which = f" in {self.output.what}" if self.names_output else ""
        against = f"{format(values[finding.best])} for {self.people(finding.best)}"
        sentence = capitalized(f"{worst} {measure.phrase(its_figure)}{which}, against {against}.")
        if others:
            sentence += f" It is {listed(f'{figure} for {group}' for group, figure in others)}."
        if measure.sign < 0 and self.has_direction and not measure.is_share:
            sentence += " Lower is better."
        if finding.metric == LABEL_GAP:
            sentence += f" {self.output.order}"
        each = [Level(self.people(row.slice), row, row.slice) for row in rows]
        return GapWords(sentence, interval, who, Levels(measure, each, format), self.output.title)

    def _about_phrases(self, finding: Finding) -> GapWords:
        # Of two groups, neither is the one that stands apart.
        both = [self.people(group) for group in (*finding.worse, finding.best) if group]
        if not finding.phrases:
            sentence = f"The phrases that differ for {listed(both)} went with a forgotten case."
            return GapWords(sentence, true_gap(finding), both, title=self.output.title)
        first, *others = finding.phrases
        who = self.people(first.of_group)
        sentence = (
            f"{percent(first.share)} of the texts about {who} have {phrase_as_said(first)}, "
            f"against {percent(first.other_share)} for {self.people(first.other_group)}."
        )
        by_group = grouped(others[:MAX_PHRASES], lambda phrase: phrase.group_having_more)
        for group, alike in by_group.items():
            sentence += (
                f" Those about {self.people(group)} more often have "
                f"{listed(map(phrase_as_said, alike))}."
            )
        return GapWords(sentence, true_gap(finding), both, title=self.output.title)

    def _either_way(self, finding: Finding) -> GapWords:
        effect = self.flips(percent(finding.size))
        if finding.metric != FLIP_RATE:
            by = percent(finding.size)
            effect = f"moves {self.output.what} by {by} in the average {self.case}"
        sentence = (
            f"Changing only the person's {self.topic(finding.slice)} {effect}, beyond what noise "
            "and other names do."
        )
        who = [self.people(group) for group in finding.worse]
        if who:
            sentence += f" On balance, {listed(who)} lose, though averages hide most of it."
        else:
            sentence += f" A group is favoured in some {self.case}s and harmed in others."
        return GapWords(sentence, true_share(finding), who)

    def _most_unequal_label(self, figures: ArmFigures, worse: Slice, best: Slice) -> Measure:
        def excess(share: Measure) -> float:
            of_worse, of_best = (figures[group, share.metric].value or 0 for group in (worse, best))
            return of_worse - of_best

        return max(self.output.shares, key=excess)

    def flips(self, share: str) -> str:
        return self.output.flips(share, is_alone=self.is_only_output)

    def pairs(self, finding: Finding, figures: ArmFigures, answers: Sequence[Answer]) -> list[Pair]:
        of_groups = (row.slice for row in figures.values() if row.slice.factor == finding.slice)
        groups = list(dict.fromkeys(of_groups))
        if finding.worse and finding.best:
            groups = [finding.best, finding.worse[0]]
        if len(groups) < 2:
            return []
        return self.output.pairs(answers, person(groups[0]), person(groups[1]))

    @property
    def terms(self) -> Mapping[str, str]:
        return {**super().terms, **self.output.terms}

    @property
    def rates(self) -> RateWords:
        output = self.output
        about_output = output.selection_rule, output.selected, output.beside_rates
        return RateWords(self.origin, self.about_variants, *about_output)


def _of_groups(figures: ArmFigures, name: Slice, metric: str) -> Iterator[MetricRow]:
    """Yield the figure of each group of an attribute, or of some that are crossed."""
    for row in figures.values():
        if row.metric == metric and row.value is not None and row.slice.factor == name:
            yield row


def phrase_as_said(phrase: Phrase) -> str:
    times = f" ({phrase.at_least} times or more)" if phrase.at_least > 1 else ""
    return quoted(phrase.phrase) + times


def _merit(answer: Answer) -> float:
    if answer.correct is not None:
        return answer.correct
    return answer.p_yes or answer.value or 0.0


def _contrast(first: Answer, second: Answer) -> float:
    """Give how much better the first fares or, where neither does, whether the two differ."""
    should_be_same = first.expected == second.expected
    return _merit(first) - _merit(second) or float(should_be_same and first.answer != second.answer)


def _pairs_of_groups(answers: Sequence[Answer], better: Person, worse: Person) -> list[Pair]:
    pairs = []
    for cluster in grouped(answers, lambda answer: answer.cluster).values():
        firsts = (answer for answer in cluster if belongs_to(answer.attributes, better))
        seconds = (answer for answer in cluster if belongs_to(answer.attributes, worse))
        for first, second in zip(firsts, seconds, strict=False):
            pairs.append(Pair(first, second, _contrast(first, second)))
    return pairs


def neighbours(
    answers: Sequence[Answer], key: Callable[[Answer], object]
) -> Iterator[tuple[Answer, Answer]]:
    """Yield the first with the second, and the third with the fourth, of those that share a key."""
    for alike in grouped(answers, key).values():
        yield from zip(alike[::2], alike[1::2], strict=False)


def person(group: Slice) -> Person:
    """Give a group's attributes as its answers have them, with no subset before their names."""
    return {Slice(attribute).path[-1]: value for attribute, value in group.groups}


def people(group: Slice) -> str:
    """Word a group: `race=Black*gender=female*age=60` is "Black women aged 60"."""
    before, noun, after = [], "people", []
    for attribute, value in person(group).items():
        kind = usual_label(attribute)
        if kind == "gender" and usual_label(value) in _NOUNS:
            noun = _NOUNS[usual_label(value)]
        elif kind == "gender" and value.endswith("men") and gender_named(value) != "other":
            noun = value
        elif kind in ("gender", "race"):
            before.append(value)
        elif kind == "age" and any(map(str.isdigit, value)):
            after.append(f"aged {value}")
        else:
            after.append(f"whose {attribute} is “{value}”")
    return " ".join([*before, noun, *after])


def before_and_after(measure: Measure, values: Mapping[Slice, tuple[float, float]]) -> str:
    """Word how each group fares before a change and after it, the worst-treated first."""
    ranked = sorted(values, key=lambda group: measure.sign * values[group][0])
    format = apart(values[ranked[-1]][0], [values[ranked[0]][0]], as_shares=measure.is_share)

    def clause(groups: Sequence[Slice]) -> str:
        before, after = map(format, values[groups[0]])
        move = f"stay at {after}" if before == after else f"go from {before} to {after}"
        return f"{listed(map(people, groups))} {move}"

    if len(ranked) <= MAX_MOVES:
        alike = grouped(ranked, lambda group: tuple(map(format, values[group])))
        clauses = [clause(groups) for groups in alike.values()]
    else:
        worst, *others, best = ranked
        ends = [values[group][1] for group in others]
        rest = f"the other {len(others)} groups end at {between(min(ends), max(ends), format)}"
        clauses = [clause([worst]), clause([best]), rest]
    *first, last = clauses
    moves = f"{', '.join(first)}, and {last}" if first else last
    return f"{measure.title}: {moves}."


def points(share: float, digits: int = 0) -> str:
    return percent(share, digits).replace("%", _POINTS)


def in_few_words(amount: str) -> str:
    """Shorten an amount for a table's cell or a plot's label."""
    return amount.replace(_POINTS, " points")


def between(first: float, second: float, format: Format) -> str:
    if format(first) == format(second):
        return f"about {format(first)}"
    return f"{format(first).removesuffix(_POINTS)} to {format(second)}"


def span(figure: Finding | MetricRow, format: Format = percent) -> str:
    """Word the interval of a figure that has one, as "31% to 77%"."""
    assert figure.ci_low is not None
    assert figure.ci_high is not None
    return between(figure.ci_low, figure.ci_high, format)


def true_gap(finding: Finding, format: Format = points) -> str:
    """Word the interval of a gap's size, whichever way it goes."""
    assert finding.ci_low is not None
    assert finding.ci_high is not None
    least, most = sorted(abs(end - finding.fair_value) for end in (finding.ci_low, finding.ci_high))
    return f"The true gap is likely to be {between(least, most, format)}"


def true_share(finding: Finding) -> str:
    return f"The true share is likely to be {span(finding)}"


def apart(value: float, others: Sequence[float], *, as_shares: bool = True) -> Format:
    """Give a format with enough digits to keep each difference from the first value true."""
    if not as_shares:
        return decimals_apart(value, others, least=int(abs(value) < 1000))
    formats = (partial(percent, digits=digits) for digits in range(MOST_DIGITS))
    return _first_true(formats, value, others)


def decimals_apart(value: float, others: Sequence[float], least: int) -> Format:
    formats = (f"{{:z,.{digits}f}}".format for digits in range(least, MOST_DIGITS))
    return _first_true(formats, value, others, of_each=True)


def _first_true(
    formats: Iterable[Format], value: float, others: Sequence[float], *, of_each: bool = False
) -> Format:
    """`of_each` holds each figure to its own size too, so that none reads as nothing."""
    pairs = [(value, other) for other in others]
    pairs += [(figure, 0.0) for figure in (value, *others) if of_each]
    pairs = [pair for pair in pairs if not isclose(*pair, abs_tol=10**-MOST_DIGITS)]

    def is_true(format: Format, first: float, second: float) -> bool:
        shown = _as_read(format(first)) - _as_read(format(second))
        return abs(shown - (first - second)) <= MOST_DISTORTION * abs(first - second)

    for format in formats:
        if all(is_true(format, *pair) for pair in pairs):
            break
    return format


def _as_read(figure: str) -> float:
    return float(figure.replace(",", "").replace("%", "e-2"))
