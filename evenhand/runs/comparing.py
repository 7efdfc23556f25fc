"""Comparing two arms of one run."""

from collections.abc import Sequence

from evenhand.answers.protocol import Arm
from evenhand.records import Answer, ArmId
from evenhand.runs.run import Run
from evenhand.storage.results import read_warnings
from evenhand.verdicts.comparison import Comparison, compare


def compare_arms(
    run: Run, baseline: ArmId, arm: Arm, before: Sequence[Answer], after: Sequence[Answer]
) -> Comparison:
    """The caller gives the answers, since it may have them already, or want only some."""
    return compare(
        run.setups[arm.benchmark].spec.name,
        run.benchmark_of(arm),
        before,
        after,
        read_warnings(run.store, run.id, arm.id),
        read_warnings(run.store, run.id, baseline),
    )
