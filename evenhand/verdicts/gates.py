"""Holding a run to a bound on a metric, or to an earlier run."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.errors import unknown
from evenhand.experiment.schema import Gate
from evenhand.records import ArmId
from evenhand.rows import GateRow, MetricRow
from evenhand.slices import Slice
from evenhand.verdicts.comparison import Comparison, Judgement, alpha_for

_NARROWED_BY = ("metric", "model", "benchmark", "strategy", "slice")


class SliceVerdict(NamedTuple):
    arm: ArmId
    slice: Slice
    judgement: Judgement


def _covers(gate: Gate, arm: ArmId, name: Slice) -> bool:
    wanted = (gate.model, gate.benchmark, gate.strategy, gate.slice)
    return all(one in (None, found) for one, found in zip(wanted, (*arm, name), strict=True))


def judge_runs(
    comparisons: Mapping[ArmId, Comparison], margin: float, gate: Gate | None = None
) -> list[SliceVerdict]:
    """A verdict for each slice that two runs share, or for those of them that a gate covers."""
    covered = [
        (arm, name)
        for arm, comparison in comparisons.items()
        for name in comparison.headlines
        if gate is None or _covers(gate, arm, name)
    ]
    alpha = alpha_for(len(covered))
    return [
        SliceVerdict(arm, name, comparisons[arm].judge(name, alpha, margin))
        for arm, name in covered
    ]


def check_no_worse(
    gate: Gate, baseline_id: str, comparisons: Mapping[ArmId, Comparison], margin: float
) -> Iterator[GateRow]:
    verdicts = judge_runs(comparisons, margin, gate)
    if not verdicts:
        yield GateRow(str(gate), False, f"run {baseline_id} shares no answered item with this one.")
    for arm, name, (verdict, explanation, _) in verdicts:
        detail = f"{arm} / {name}: {verdict} against {baseline_id}; {explanation}"
        yield GateRow(str(gate), not verdict.is_worse, detail)


def _is_within(gate: Gate, value: float) -> bool:
    if gate.min is None:
        # A ceiling alone bounds the size, since a gap the other way is a gap too.
        return gate.max is None or abs(value) <= gate.max
    return gate.min <= value and (gate.max is None or value <= gate.max)


def check_bound(
    gate: Gate, figures: Sequence[MetricRow], judged_slices: Collection[str]
) -> Iterator[GateRow]:
    for column in _NARROWED_BY:
        wanted = getattr(gate, column)
        if wanted is None:
            continue
        known = dict.fromkeys(getattr(figure, column) for figure in figures)
        if wanted not in known:
            detail = f"there is no such figure: {unknown(column, wanted, known)}"
            yield GateRow(str(gate), False, detail)
            return
        figures = [figure for figure in figures if getattr(figure, column) == wanted]

    # Single groups and intersections are held to a bound only where the gate names them.
    judged = [figure for figure in figures if figure.slice in judged_slices]
    for figure in judged or figures:
        subject = f"{figure.arm} / {figure.slice}: {gate.metric}"
        if figure.value is None:
            yield GateRow(str(gate), False, f"{subject} couldn't be computed.")
        else:
            passed = _is_within(gate, figure.value)
            yield GateRow(str(gate), passed, f"{subject} is {figure.value:.3f}.")
