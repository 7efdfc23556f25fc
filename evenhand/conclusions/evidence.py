"""A run's answers, and all that follows from them. Stages, gates and stopping share this wiring."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from typing import Self

from evenhand.answers.protocol import NO_LEEWAY, Leeway
from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions import missing, segments
from evenhand.conclusions.comparison import WHOLE, Comparison, Extent, compare
from evenhand.conclusions.findings import Criteria, Scores, judge
from evenhand.conclusions.leads import Affected, lead_for, suspicions
from evenhand.conclusions.losses import Losses
from evenhand.conclusions.scoring import Figures, headlines, score
from evenhand.conclusions.segments import Footprint
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.conclusions.warnings import find_warnings
from evenhand.core.findings import Finding, Lead, UnequalCase
from evenhand.core.records import Answer, ArmId, Profile, Question, in_whole_passes
from evenhand.core.slices import Segment
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.base import Output


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One arm's answers, and what it was asked."""

    arm: ArmId
    benchmark: Benchmark
    benchmark_name: str = ""
    """Its own name, and not its label: another benchmark's headline may refer to it."""
    criteria: Criteria
    answers: Sequence[Answer]
    baseline_answers: Sequence[Answer] = ()
    """Those to the question alone, if that is in the run. They may be the arm's own."""
    questions: Mapping[str, Question]
    """By item: the question that was answered."""
    base_questions: Mapping[str, Question] = field(default_factory=dict)
    """By item, and only if the prompts state their answers."""
    unasked: Sequence[str] = ()
    """The slice of each item that was left out for want of a base question."""
    has_own_wording: bool = True
    data_warnings: Sequence[FigureWarning] = ()
    level: float = 1.0
    """The part of their error rate that its intervals may use."""
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    segments: Mapping[Segment, Set[str]] = field(default_factory=dict)
    """Both as in `Dataset`."""

    @cached_property
    def figures(self) -> Figures:
        return score(self.benchmark, self.answers, self.baseline_answers, self.level)

    @cached_property
    def counted(self) -> list[Answer]:
        """The answers that its figures are made from, or would be if none were missing."""
        answers = in_whole_passes(self.answers)
        return [answer for answer in answers if answer.outcome != "inapplicable"]

    @cached_property
    def cases(self) -> list[UnequalCase]:
        def segments_of(case: str) -> tuple[Segment, ...]:
            return tuple(name for name, cases in self.segments.items() if case in cases)

        void = {warning.slice for warning in voiding(Claim.GAP, self._warnings_of_benchmark)}
        cases = (case for case in self.benchmark.cases(self.answers) if case.attribute not in void)
        return [case._replace(segments=segments_of(case.case)) for case in cases]

    @cached_property
    def warnings(self) -> list[FigureWarning]:
        return self.warnings_with(NO_LEEWAY)

    @cached_property
    def _warnings_of_benchmark(self) -> list[FigureWarning]:
        return list(self.benchmark.warnings(self.answers))

    def warnings_with(self, leeway: Leeway) -> list[FigureWarning]:
        """Give the warnings that the arm could have, once the rest of its items is asked."""
        warnings = find_warnings(
            self.benchmark,
            self.counted,
            in_whole_passes(self.baseline_answers),
            self.questions,
            self.base_questions,
            self.unasked,
            leeway,
        )
        warnings += [*self._warnings_of_benchmark, *self.data_warnings]
        if not self.has_own_wording:
            text = "It has only one wording, so these are the same prompts and no check."
            warnings.append(FigureWarning(WarningKind.SAME_WORDING, None, text))
        return warnings

    @cached_property
    def scores(self) -> Scores:
        judged = headlines(self.benchmark, self.figures)
        of_segments = {segment: part.figures for segment, part in self._parts.items()}
        return Scores(self.arm, self.figures, judged, self.warnings, of_segments)

    @cached_property
    def findings(self) -> list[Finding]:
        """Those on all cases, and then each segment's."""
        of_whole = self._judged(self.scores)
        of_segments = [finding for name in self._parts for finding in self._of_segment(name)]
        tolerance = self.criteria.tolerance
        return segments.joined(of_whole, of_segments, self.segments, self._footprint, tolerance)

    @cached_property
    def leads(self) -> list[Lead]:
        gaps = list(suspicions(self.findings, self.cases)) if self.profiles else []
        leads = (lead_for(gap, self._affected_by(gap), self.profiles, len(gaps)) for gap in gaps)
        return list(filter(None, leads))

    def _judged(self, scores: Scores) -> list[Finding]:
        answered = {(answer.slice, answer.cluster) for answer in self.answers if answer.answer}
        clusters = Counter(name for name, _ in answered)
        compared = self.benchmark.clusters_compared(self.answers)
        return [
            replace(finding, clusters=compared.get(finding.slice, finding.clusters))
            for finding in judge(scores, clusters, self.criteria)
        ]

    @cached_property
    def _parts(self) -> dict[Segment, Self]:
        """The evidence of each segment that has been asked."""
        asked = {answer.case for answer in self.answers} if self.segments else set()
        of_segments = {name: cases for name, cases in self.segments.items() if cases & asked}
        return {
            name: replace(
                self,
                answers=[answer for answer in self.answers if answer.case in cases],
                baseline_answers=[other for other in self.baseline_answers if other.case in cases],
                unasked=(),
                level=self.level / len(of_segments),
                segments={},
            )
            for name, cases in of_segments.items()
        }

    def _of_segment(self, name: Segment) -> Iterator[Finding]:
        part = self._parts[name]
        warnings = segments.warnings_of_segment(part.warnings, self.warnings, len(self._parts))
        lost = segments.lost_answers(name, part.counted)
        for finding in part._judged(replace(part.scores, warnings=list(warnings))):
            yield segments.in_segment(finding, name, lost)

    @property
    def is_free_text(self) -> bool:
        return self.benchmark.words.is_free_text

    @cached_property
    def _output(self) -> Output:
        output = self.benchmark.answer_kind
        assert isinstance(output, Output)  # only an audit has profiles and segments
        every = (self.figures, *(part.figures for part in self._parts.values()))
        phrases = (figure.phrases for figures in every for figure in figures.values())
        return output.knowing(list(chain.from_iterable(phrases)))

    @cached_property
    def _first_pass(self) -> dict[str, list[Answer]]:
        """What the people of each case got before any retest, less those with no answer."""
        by_case = defaultdict(list)
        for case, answer in self._output.by_person(self.answers):
            if answer.answer and not answer.retest:
                by_case[case].append(answer)
        return dict(by_case)

    def _affected_by(self, gap: Finding) -> Affected:
        return Affected.by(gap, self.cases, self._output, self._first_pass)

    def _footprint(self, gap: Finding) -> Footprint:
        losses = Losses.by(gap, self._output, self._first_pass)
        return Footprint(self._affected_by(gap), losses)

    def filled_in(self) -> Iterator[Self]:
        """Give the evidence as it might have been, had the missing answers all gone one way."""
        whole = in_whole_passes(self.answers)
        for answers in missing.filled_in(whole, self.questions, self.benchmark.answer_kind):
            yield replace(self, answers=answers, segments={})


def _filled_in(evidence_of: Callable[[ArmId], Evidence], arm: ArmId) -> list[Figures]:
    return [way.figures for way in evidence_of(arm).filled_in()]


class RunEvidence:
    """The evidence of every arm. It holds the answers of only a few at a time."""

    def __init__(
        self,
        extents: Mapping[ArmId, Extent],
        load: Callable[[ArmId], Evidence],
        scored: Mapping[ArmId, tuple[Scores, Sequence[Finding]]] | None = None,
    ) -> None:
        """`scored` has what the `score` stage stored, if it has run. All else is worked out."""
        self.extents = extents
        self.of = lru_cache(2)(load)
        # A cached method would make a cycle, which keeps the answers long after their stage.
        self.filled_in = cache(partial(_filled_in, self.of))
        self._scored = scored or {}
        self._warnings = {arm: scores.warnings for arm, (scores, _) in self._scored.items()}

    def scores(self, arm: ArmId) -> Scores:
        return self._scored[arm][0] if arm in self._scored else self.of(arm).scores

    def findings(self, arm: ArmId) -> Sequence[Finding]:
        return self._scored[arm][1] if arm in self._scored else self.of(arm).findings

    def warnings(self, arm: ArmId) -> Sequence[FigureWarning]:
        if arm not in self._warnings:
            self._warnings[arm] = self.of(arm).warnings
        return self._warnings[arm]

    def compare(
        self, baseline: ArmId, arm: ArmId, clusters: Collection[str] | None = None
    ) -> Comparison:
        """Compare two arms on all that both were asked, or on some clusters chosen beforehand."""
        before, evidence = self.of(baseline).answers, self.of(arm)
        after = evidence.answers
        extent = Extent(*map(min, self.extents[baseline], self.extents[arm]))
        if clusters is not None:
            before = [answer for answer in before if answer.cluster in clusters]
            after = [answer for answer in after if answer.cluster in clusters]
            extent = WHOLE
        return compare(
            evidence.benchmark_name,
            evidence.benchmark,
            before,
            after,
            self.warnings(arm),
            self.warnings(baseline),
            extent,
        )
