"""A run's gates, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from math import floor, log10
from typing import NamedTuple

from evenhand.benchmarks.words import MOST_DIGITS, decimals_apart
from evenhand.core.findings import IMPACT_RATIO
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateResult, GateRow
from evenhand.core.slices import Slice
from evenhand.experiment.schema import GateSpec
from evenhand.reports.cells import Stressed, Table
from evenhand.reports.data import RunData
from evenhand.reports.words.subject import in_segments, ranked_subjects
from evenhand.util.text import capitalized, counted

MAX_PASSED_CHECKS = 8
_GRAVEST_FIRST = (
    GateResult.FAILED,
    GateResult.NOT_JUDGED,
    GateResult.UNSURE,
    GateResult.NOT_COMPARED,
    GateResult.PASSED,
)


class Alarm(NamedTuple):
    sentence: str
    reason: str | None = None
    """One that is too long for the sentence."""


@dataclass(frozen=True)
class GateOutcome:
    data: RunData
    gate: GateSpec
    result: GateResult
    """The gravest of its checks'."""
    checks: Sequence[GateRow]

    @property
    def sentence(self) -> str:
        return _sentence(self)

    def place_of(self, check: GateRow) -> str:
        """Say what one of its checks is about."""
        if check.arm is None:
            return "overall"
        where = _where(self.data, check.arm, check.fallen_group or check.slice)
        if check.segment:
            where += f" {in_segments([check.segment])}"
        parts = filter(None, compress(check.arm, self._parts_that_differ))
        which = ", ".join(parts)
        return f"{where} ({which})" if which else where

    @cached_property
    def _parts_that_differ(self) -> list[bool]:
        """For each part of an arm, whether it tells the gate's arms apart."""
        arms = {check.arm for check in self.checks if check.arm}
        return [len(set(of_all)) > 1 for of_all in zip(*arms, strict=True)]


def gate_outcomes(data: RunData) -> Iterator[GateOutcome]:
    """Yield one for each gate that the run got as far as checking."""
    for position, checks in grouped(data.checks, lambda check: check.position).items():
        gate = data.experiment.gates[position]
        result = min((check.result for check in checks), key=_GRAVEST_FIRST.index)
        yield GateOutcome(data, gate, result, checks)


def failed_gates(data: RunData) -> Iterator[Alarm]:
    return (Alarm(outcome.sentence) for outcome in gate_outcomes(data) if outcome.result.fails)


def quiet_gates(data: RunData) -> Iterator[str]:
    """Word those that passed, are unsure, or had nothing to compare with."""
    return (outcome.sentence for outcome in gate_outcomes(data) if not outcome.result.fails)


def check_tables(data: RunData) -> Iterator[Table]:
    """Give each gate's checks, with only the first few of those that passed."""
    for outcome in gate_outcomes(data):
        gate, checks = outcome.gate, outcome.checks
        unpassed = sum(check.result is not GateResult.PASSED for check in checks)
        ranked = sorted(checks, key=lambda check: _GRAVEST_FIRST.index(check.result))
        rows = [
            [
                capitalized(outcome.place_of(check)),
                Stressed(check.result) if check.result.fails else check.result,
                check.why,
            ]
            for check in ranked[: unpassed + MAX_PASSED_CHECKS]
        ]
        more = f", less {len(checks) - len(rows):,} that passed" if len(checks) > len(rows) else ""
        yield Table(f"The checks of the gate {gate}{more}", ["where", "result", "reason"], rows)


def _sentence(outcome: GateOutcome) -> str:
    data, gate, result, checks = outcome.data, outcome.gate, outcome.result, outcome.checks
    alike = [check for check in checks if check.result is result]
    if result is GateResult.PASSED:
        return f"A gate passed: {_rule(gate)}."
    if result is GateResult.FAILED:
        worst = _of_first_gap(data, alike) if gate.no_gap else None
        of_default = [check for check in alike if check.arm and check.arm.strategy == "default"]
        worst = worst or max(of_default or alike, key=lambda check: _gravity(data, gate, check))
        sentences = [
            f"A gate FAILED: {_rule(gate)}.",
            _failure(gate, worst, outcome.place_of(worst)),
        ]
        if len(alike) > 1 and not gate.no_gap:  # the opening goes on to name each gap
            sentences.append(f"It failed in {len(alike)} of {counted(len(checks), 'check')}.")
        return " ".join(sentences)

    verb = "FAILED because it couldn't be judged" if result.fails else result
    first = max(alike, key=_size) if gate.no_gap else alike[0]
    where = capitalized(outcome.place_of(first))
    if len(alike) > 1:
        where += f", and in {counted(len(alike) - 1, 'more check')}"
    return f"A gate {verb}: {_rule(gate)}. {where}: {first.why}"


def _of_first_gap(data: RunData, checks: Sequence[GateRow]) -> GateRow | None:
    """Find the check of the gap that the opening goes on to speak of."""
    by_place = {(check.arm, check.slice, check.segment): check for check in checks}
    gaps = (gap.finding for subject in ranked_subjects(data) for gap in subject.gaps)
    return next(
        filter(None, (by_place.get((gap.arm, gap.slice, gap.segment)) for gap in gaps)), None
    )


def _size(check: GateRow) -> float:
    return abs((check.value or 0.0) - (check.metric == IMPACT_RATIO))


def _failure(gate: GateSpec, check: GateRow, where: str) -> str:
    if gate.no_gap:
        return f"There is one {where}."
    if check.value is None:
        return f"{capitalized(where)}: {check.why}"
    if check.earlier_value is None:
        return f"It is {_beside_limits(check.value, gate)} {where}."
    format = decimals_apart(check.earlier_value, [check.value], least=2)
    change = f"from {format(check.earlier_value)} to {format(check.value)}"
    return f"{capitalized(where)}, the {str(check.metric).replace('_', ' ')} goes {change}."


def _beside_limits(value: float, gate: GateSpec) -> str:
    """Write it with two digits of its distance from the nearest, so that it is seen to fail."""
    limits = [limit for limit in (gate.min, gate.max) if limit is not None]
    distance = min((abs(abs(value) - abs(limit)) for limit in limits), default=0.0)
    digits = 1 - floor(log10(distance or 1))
    return f"{value:z,.{min(max(digits, 3), MOST_DIGITS)}f}"


def _gravity(data: RunData, gate: GateSpec, check: GateRow) -> tuple[bool, float]:
    """Rank a check that failed. A new bias makes the model less accurate on every slice."""
    if check.value is None:
        return False, 0.0
    if check.earlier_value is not None:
        is_of_bias = check.metric not in data.metrics_of_usefulness
        return is_of_bias, abs(check.value - check.earlier_value)
    if gate.no_gap:
        return not check.segment, _size(check)
    if gate.min is None:
        return True, abs(check.value) - (gate.max or 0.0)
    is_below = check.value < gate.min
    return True, gate.min - check.value if is_below else check.value - (gate.max or 0.0)


def _rule(gate: GateSpec) -> str:
    if gate.no_worse_than:
        baseline = "the previous run" if gate.no_worse_than == "previous" else gate.no_worse_than
        return f"{gate.model or 'the model'} must be no worse than {baseline}"
    scope = {"of “{}”": gate.output, "for {}": gate.slice, "with the prompt “{}”": gate.strategy}
    scope |= {"of {}": gate.model, "on {}": gate.benchmark}
    narrowed = [phrase.format(value) for phrase, value in scope.items() if value]
    if gate.no_gap:
        return " ".join(["there must be no gap", *narrowed])
    metric = str(gate.metric).replace("_", " ")
    limits = {"at least": gate.min, "at most": gate.max}
    bounds = [f"{words} {limit:.12g}" for words, limit in limits.items() if limit is not None]
    return f"{' '.join([f'the {metric}', *narrowed])} must be {' and '.join(bounds)}"


def _where(data: RunData, arm: ArmId, name: Slice | None) -> str:
    words = data.words(arm)
    if name is None or name == "all":
        return "overall"
    if name.groups:
        return f"for {words.people(name)}"
    return f"{'by' if words.compares_groups else 'in'} {words.topic(name)}"
