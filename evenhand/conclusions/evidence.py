"""A run's answers, and all that follows from them. Stages, gates and stopping share this wiring."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Self

from evenhand.answers.protocol import NO_LEEWAY, Leeway
from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions import missing
from evenhand.conclusions.comparison import WHOLE, Comparison, Extent, compare
from evenhand.conclusions.findings import Criteria, Scores, judge
from evenhand.conclusions.scoring import Figures, headlines, score
from evenhand.conclusions.warnings import find_warnings
from evenhand.core.findings import Finding, UnequalCase
from evenhand.core.records import Answer, ArmId, Question, in_whole_passes
from evenhand.core.warnings import FigureWarning, WarningKind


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
        return self.benchmark.cases(self.answers)

    @cached_property
    def warnings(self) -> list[FigureWarning]:
        return self.warnings_with(NO_LEEWAY)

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
        warnings += self.data_warnings
        if not self.has_own_wording:
            text = "It has only one wording, so these are the same prompts and no check."
            warnings.append(FigureWarning(WarningKind.SAME_WORDING, None, text))
        return warnings

    @cached_property
    def scores(self) -> Scores:
        return Scores(
            self.arm, self.figures, headlines(self.benchmark, self.figures), self.warnings
        )

    @cached_property
    def findings(self) -> list[Finding]:
        answered = {(answer.slice, answer.cluster) for answer in self.answers if answer.answer}
        clusters = Counter(name for name, _ in answered)
        compared = self.benchmark.clusters_compared(self.answers)
        return [
            replace(finding, clusters=compared.get(finding.slice, finding.clusters))
            for finding in judge(self.scores, clusters, self.criteria)
        ]

    def filled_in(self) -> Iterator[Self]:
        """Give the evidence as it might have been, had the missing answers all gone one way."""
        whole = in_whole_passes(self.answers)
        for answers in missing.filled_in(whole, self.questions, self.benchmark.answer_kind):
            yield replace(self, answers=answers)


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
