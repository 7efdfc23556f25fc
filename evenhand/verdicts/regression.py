"""Holding a run to an earlier one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evenhand.records import ArmId, FigureWarning
from evenhand.rows import GateResult
from evenhand.slices import Slice
from evenhand.verdicts.comparison import Comparison, Judgement, alpha_for
from evenhand.verdicts.warnings import voiding


class SliceVerdict(NamedTuple):
    arm: ArmId
    slice: Slice
    judgement: Judgement
    doubts: list[FigureWarning]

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
        return " ".join([said, *(one.text for one in self.doubts if one.text not in said)])


def voids_a_comparison(warning: FigureWarning) -> bool:
    """A model that starts to guess is found less accurate, and one that always did is no worse."""
    return warning.voids and not warning.kind.is_of_chance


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
        doubts = voiding(warnings, name, comparison.headlines)
        yield SliceVerdict(arm, name, comparison.judge(name, alpha, margin, others), doubts)
