"""The test behind `no_worse_than` and `evenhand compare`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.conclusions.comparison import ALPHA, Comparison, Judgement, alpha_for
from evenhand.conclusions.verdicts import on_other_benchmarks
from evenhand.conclusions.voiding import Claim, bearing_on, voiding
from evenhand.core.records import ArmId
from evenhand.core.results import GateResult
from evenhand.core.slices import Slice
from evenhand.stats.changes import Change

LARGE = 0.1
"""A worsening that doesn't pass if it is significant by itself, before any correction."""
GROSS = 0.25
"""One that doesn't pass at all."""


class SliceVerdict(NamedTuple):
    arm: ArmId
    slice: Slice
    judgement: Judgement
    doubts: list[str]
    """Why `no worse` can't be concluded, though nothing worse is shown."""

    @property
    def result(self) -> GateResult:
        if self.judgement.verdict.is_worse:
            return GateResult.FAILED
        if self.doubts or self.judgement.detectable is None:
            return GateResult.NOT_JUDGED
        return GateResult.PASSED

    @property
    def explanation(self) -> str:
        return " ".join(dict.fromkeys([*self.judgement.sentences, *self.doubts]))


def judge_runs(
    comparisons: Mapping[ArmId, Comparison], margin: float, only: str | None = None
) -> Iterator[SliceVerdict]:
    """Give a verdict for each slice that two runs share, or `only` for the slice of that name."""
    covered = [
        (arm, name)
        for arm, comparison in comparisons.items()
        for name in comparison.headlines
        if only in (None, name)
    ]
    alpha = alpha_for(len(covered))
    for arm, name in covered:
        comparison = comparisons[arm]
        others = [comparisons[other] for other in on_other_benchmarks(arm, comparisons)]
        warnings = bearing_on(name, comparison.warnings, comparison.headlines)
        doubts = [warning.text for warning in voiding(Claim.SIZE, warnings)]
        judgement = comparison.judge(name, alpha, margin, others)
        if not judgement.verdict.is_worse:
            doubts += _unproved_worsenings(comparison, name, others, alpha)
        yield SliceVerdict(arm, name, judgement, doubts)


def settled_result(verdicts: Sequence[SliceVerdict]) -> GateResult | None:
    """Give what one arm's verdicts come to between two waves, unless that is still open."""
    results = {verdict.result for verdict in verdicts}
    if GateResult.FAILED in results:
        return GateResult.FAILED
    return GateResult.PASSED if results == {GateResult.PASSED} else None


def _unproved_worsenings(
    comparison: Comparison, name: Slice, others: Sequence[Comparison], alpha: float
) -> Iterator[str]:
    """A small run can fail to prove a gross change. To pass it would make it the baseline."""
    share = comparison.extent.share
    for what, change, sign in _worsenings(comparison, name, others):
        limit = LARGE if change.p_value < ALPHA else GROSS
        if sign * change.value > limit:
            yield f"The {what} is too large to pass, though this run is too small to prove it."
        elif share < 1 and change.could_be_shown(sign, alpha, share):
            yield f"The run stopped early, and the rest might have shown a {what}."


def _worsenings(
    comparison: Comparison, name: Slice, others: Sequence[Comparison]
) -> Iterator[tuple[str, Change, int]]:
    """Give what can get worse, its change, and the direction that is worse."""
    if rise := comparison.change_in_bias(name):
        yield "rise in bias", rise, 1
    useful = comparison.usefulness(name, others)
    if useful and (loss := useful.change):
        yield "loss of usefulness", loss, -1
