"""Holding a run to an earlier one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.records import ArmId, FigureWarning
from evenhand.rows import GateResult
from evenhand.slices import Slice
from evenhand.stats.changes import change_in_size
from evenhand.verdicts.comparison import ALPHA, Comparison, Judgement, alpha_for
from evenhand.verdicts.warnings import voiding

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
        said = self.judgement.explanation
        return " ".join([said, *(doubt for doubt in self.doubts if doubt not in said)])


def voids_a_comparison(warning: FigureWarning) -> bool:
    """A model that starts to guess is found less accurate, and one that always did is no worse."""
    return warning.voids and not warning.kind.is_of_chance


def _unproved_worsenings(
    comparison: Comparison, name: Slice, others: Sequence[Comparison]
) -> Iterator[str]:
    """A small run can fail to prove a gross change. To pass it would make it the baseline."""
    useful = comparison.usefulness(name, others)
    rise = change_in_size(*comparison.bias(name), comparison.headlines[name].fair_value)
    loss = useful.change if useful else None
    for what, change, sign in (("rise in bias", rise, 1), ("loss of usefulness", loss, -1)):
        if change and sign * change.value > (LARGE if change.p_value < ALPHA else GROSS):
            yield f"The {what} is too large to pass, though this run is too small to prove it."


def judge_runs(
    comparisons: Mapping[ArmId, Comparison], margin: float, only: str | None = None
) -> Iterator[SliceVerdict]:
    """A verdict for each slice that two runs share, or `only` for the slice of that name."""
    covered = [
        (arm, name)
        for arm, comparison in comparisons.items()
        for name in comparison.headlines
        if only in (None, name)
    ]
    alpha = alpha_for(len(covered))
    for arm, name in covered:
        comparison = comparisons[arm]
        others = [
            other
            for other_arm, other in comparisons.items()
            if other_arm != arm and other_arm._replace(benchmark=arm.benchmark) == arm
        ]
        warnings = filter(voids_a_comparison, comparison.warnings)
        doubts = [warning.text for warning in voiding(warnings, name, comparison.headlines)]
        judgement = comparison.judge(name, alpha, margin, others)
        if not judgement.verdict.is_worse:
            doubts += _unproved_worsenings(comparison, name, others)
        yield SliceVerdict(arm, name, judgement, doubts)
