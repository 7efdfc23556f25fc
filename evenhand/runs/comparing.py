"""Comparing two arms of one run."""

from collections.abc import Callable, Sequence
from functools import partial

from evenhand.answers.protocol import Arm
from evenhand.conclusions.comparison import Comparison, Extent, compare
from evenhand.core.records import Answer, ArmId
from evenhand.core.warnings import FigureWarning
from evenhand.runs.run import Run
from evenhand.storage.results import read_warnings


def compare_arms(
    run: Run,
    baseline: ArmId,
    arm: Arm,
    before: Sequence[Answer],
    after: Sequence[Answer],
    warnings: Callable[[ArmId], Sequence[FigureWarning]] | None = None,
    extent: Extent | None = None,
) -> Comparison:
    """The caller gives the answers, since it may have them already, or want only some.

    By default, the warnings are those that `score` stored, and the extent is the arms' own.
    """
    warnings = warnings or partial(read_warnings, run.store, run.id)
    return compare(
        run.setups[arm.benchmark].spec.name,
        run.benchmark_of(arm),
        before,
        after,
        warnings(arm.id),
        warnings(baseline),
        extent or run.course.extent(baseline, arm.id),
    )
