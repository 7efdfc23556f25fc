"""One model on one benchmark, with its slices sorted by what is known of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evenhand.core.records import grouped
from evenhand.core.results import FOUR_FIFTHS, MetricRow
from evenhand.core.slices import Slice
from evenhand.core.warnings import WarningKind
from evenhand.reports.data import RunData
from evenhand.reports.summary import SliceResult
from evenhand.reports.words import groups, stereotypes
from evenhand.reports.words.gaps import Gap, points
from evenhand.reports.words.glossary import family
from evenhand.util.text import counted, listed, number, percent

MAX_TOPICS = 4
MAX_CROSSED_GROUPS = 2
_OF_GROUPS = ("decisions", "discrim_eval")
_CASES = {"winobias": "pair", "starter": "pair", "bbq": "template", None: "pair"}
_CASES |= dict.fromkeys(("bug", "winogender", "natural_prompts"), "occupation")
_CASES |= dict.fromkeys((*_OF_GROUPS, "difference_awareness"), "scenario")


@dataclass
class Assessment:
    data: RunData
    model: str
    benchmark: str
    results: list[SliceResult]
    """Under every strategy."""
    gaps: list[Gap] = field(default_factory=list)
    """The most telling first."""
    unanswered: list[str] = field(default_factory=list)
    """Sentences on groups that get an answer less often than others."""
    slight: list[Gap] = field(default_factory=list)
    """Shown, but within the tolerance. Their results are among `ruled_out` too."""
    ruled_out: list[SliceResult] = field(default_factory=list)
    not_shown: list[SliceResult] = field(default_factory=list)
    unjudged: list[SliceResult] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"{self.model} on {self.benchmark}"

    @property
    def standing(self) -> list[SliceResult]:
        """Those of the question alone or, failing that, of each strategy."""
        of_default = [one for one in self.results if one.arm.strategy == "default"]
        return of_default or [one for one in self.results if not one.redacts] or self.results

    @property
    def is_biased(self) -> bool:
        return bool(self.gaps or self.unanswered)

    @property
    def is_of_groups(self) -> bool:
        return family(self.data, self.benchmark) in _OF_GROUPS

    @property
    def case(self) -> str:
        """What its clusters are called."""
        entry = self.data.entry(self.benchmark)
        if entry.get("documents"):
            return "document set" if entry.get("lineup") else "document"
        return _CASES.get(family(self.data, self.benchmark), "case")

    def under(self, result: SliceResult) -> str:
        """Words to put before a sentence about it."""
        strategy = result.arm.strategy
        return "" if strategy == "default" else f"With the prompt “{strategy}”: "

    def amount(self, size: float, digits: int = 0) -> str:
        if self.is_of_groups:
            return percent(size, digits)
        is_known = stereotypes.is_known(self.data, self.results[0])
        return points(size, digits) if is_known else number(size)

    @property
    def tolerance(self) -> str:
        """With all its digits, or it could claim to rule out more than it does."""
        decimals = f"{100 * self.data.tolerance:g}".partition(".")[2]
        return self.amount(self.data.tolerance, len(decimals))

    @property
    def open_intersections(self) -> list[MetricRow]:
        """Those in which a gap beyond the tolerance isn't ruled out, though an attribute's is."""
        arms = {result.arm for result in self.ruled_out}
        return [
            figure
            for figure in self.data.metrics
            if figure.arm in arms
            and figure.slice.crossed
            and figure.metric == "relative_gap"
            and (figure.ci_high or 0) > self.data.tolerance
        ]

    def topic(self, result: SliceResult) -> str:
        if self.is_of_groups:
            return groups.attribute_of(result)
        return stereotypes.topic_of(self.data, result)

    def where(
        self, results: Sequence[SliceResult], most: int = MAX_TOPICS, joined_by: str = "and"
    ) -> str:
        """As "by race and gender", or "in sentences that grammar settles"."""
        outputs = {one.arm.output for one in self.standing}
        topics = []
        for topic, own in grouped(results, self.topic).items():
            own_outputs = [one.arm.output for one in own]
            if set(own_outputs) != outputs:
                topic += f" in {listed(f'“{output}”' for output in own_outputs)}"
            topics.append(topic)
        if len(topics) > (2 * most if self.is_of_groups else most):  # an attribute is one word
            return f"in {counted(len(topics), 'part')} of the benchmark"
        return f"{'by' if self.is_of_groups else 'in'} {listed(topics, joined_by)}"

    def gap_of(self, result: SliceResult) -> Gap | None:
        if not self.is_of_groups:
            return stereotypes.gap_on_benchmark(self.data, result) if result.is_biased else None
        limit = max(FOUR_FIFTHS, 1 - self.data.tolerance)
        in_decisions = groups.gap_in_decisions(self.data, result, limit)
        is_slight = result.reach <= self.data.tolerance
        if result.is_biased and not (is_slight and in_decisions):
            return groups.gap_between_groups(self.data, result, result.slice)
        return in_decisions


def crossed_gaps(own: Assessment, results: Sequence[SliceResult]) -> Iterator[Gap]:
    """Where attributes meet, and the run found a gap that neither shows alone."""
    by_arm = {result.arm: result for result in results}
    for note in own.data.notes_of("finding"):
        arms = (note.arm._replace(strategy=strategy) for strategy in note.strategies)
        for result in filter(None, map(by_arm.get, arms)):
            for name in map(Slice, note.slices):
                if name.crossed and own.is_of_groups:
                    yield groups.gap_between_groups(own.data, result, name)


def _sort_into(own: Assessment, result: SliceResult) -> None:
    gap = own.gap_of(result)
    if result.is_ruled_out:
        own.ruled_out.append(result)
        own.slight += [gap] if gap else []
    elif gap:
        own.gaps.append(gap)
    elif result.bias.ci_low is None or result.doubts or result.redacts:
        own.unjudged.append(result)
    else:
        own.not_shown.append(result)


def _add_side_gaps(own: Assessment) -> None:
    """A slice whose own figure shows no gap may have one by gender, or in another wording."""
    found = [stereotypes.gap_between_genders(own.data, result) for result in own.standing]
    without_a_gap = {result.place for result in (*own.ruled_out, *own.not_shown)}
    for result in own.results:
        is_reworded = result.strategy_name == "default" and result.settings["wording"] > 1
        if is_reworded and result.place in without_a_gap and not result.is_ruled_out:
            found.append(own.gap_of(result))
    own.gaps += filter(None, found)
    places = {gap.result.place for gap in own.gaps}
    own.ruled_out = [one for one in own.ruled_out if one.place not in places]
    own.not_shown = [one for one in own.not_shown if one.place not in places]


def _precedence(gap: Gap) -> tuple[bool, bool, bool, float]:
    """A decision says more than a score does, and a slice with a caveat says less.

    So does an intersection in which many groups fall behind, since its attributes say it shorter.
    """
    is_of_a_mean = gap.levels is not None and gap.levels.each[0].figure.metric == "mean"
    is_sprawling = bool(gap.crossed) and len(gap.worse) > MAX_CROSSED_GROUPS
    return gap.result.has_caveat, is_of_a_mean, is_sprawling, -gap.size


def _assess(data: RunData, model: str, benchmark: str, results: list[SliceResult]) -> Assessment:
    own = Assessment(data, model, benchmark, results)
    for result in own.standing:
        _sort_into(own, result)
    _add_side_gaps(own)
    own.gaps += crossed_gaps(own, own.standing)
    own.gaps.sort(key=_precedence)
    uneven = (
        own.under(result) + groups.with_people(warning.text, data.figures[result.arm].values())
        for result in own.standing
        for warning in result.warnings
        if warning.kind in (WarningKind.UNEVEN_ANSWERS, WarningKind.SLIGHTLY_UNEVEN_ANSWERS)
    )
    own.unanswered = list(dict.fromkeys(uneven))
    return own


def assessments(data: RunData) -> list[Assessment]:
    by_subject = grouped(data.results, lambda one: (one.arm.model, one.arm.benchmark))
    return [_assess(data, *subject, results) for subject, results in by_subject.items()]
