"""A run's gates, in words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateKind, GateResult, GateRow, alarms
from evenhand.core.slices import Slice
from evenhand.experiment.schema import GateSpec
from evenhand.reports.data import RunData
from evenhand.util.text import counted, number, shortened

MAX_DETAILS = 3


class Alarm(NamedTuple):
    sentence: str
    details: list[str]
    gate: str = ""
    """As the experiment has it."""

    @property
    def first_details(self) -> list[str]:
        """So few that they don't bury what follows."""
        return shortened(self.details, MAX_DETAILS, "The `gates` view")


class QuietGate(NamedTuple):
    """One that passed, is unsure, or had nothing to compare with."""

    sentence: str
    details: list[str]
    kind: GateKind


def failed_gates(data: RunData) -> Iterator[Alarm]:
    """Yield an alarm for each gate that failed, however many of its checks did."""
    for checks in _by_gate(data):
        if failing := alarms(checks):
            details = [f"{check.result.capitalize()}: {check.detail}" for check in failing]
            yield Alarm(_failure(data, checks), details, checks[0].gate)


def quiet_gates(data: RunData) -> Iterator[QuietGate]:
    for checks in _by_gate(data):
        if any(check.result.fails for check in checks):
            continue
        open_checks = [check for check in checks if check.result is not GateResult.PASSED]
        result = "passed."
        if open_checks:
            first, where = open_checks[0], f"in {len(open_checks)} of {len(checks)}"
            result = f"{first.result}, {where}. {first.detail}"
        details = [check.detail for check in checks]
        yield QuietGate(f"The gate {checks[0].gate} {result}", details, checks[0].kind)


def _by_gate(data: RunData) -> list[list[GateRow]]:
    return list(grouped(data.checks, lambda check: check.position).values())


def _failure(data: RunData, checks: Sequence[GateRow]) -> str:
    gate = data.experiment.gates[checks[0].position]
    failed = [check for check in checks if check.result is GateResult.FAILED]
    if not failed:
        return f"A gate FAILED because it couldn't be judged: {_rule(gate)}."

    sentence = f"A gate FAILED: {_rule(gate)}."
    if gate.no_gap:
        return sentence  # the opening goes on to say which gap
    worst = max(failed, key=lambda check: _breach(gate, check.value))
    if worst.value is not None and worst.arm and worst.slice:
        place = _where(data, worst.arm, worst.slice) + _which(worst.arm, checks)
        sentence += f" It is {number(worst.value)} {place}."
    if len(failed) > 1 or not gate.metric:
        sentence += f" It failed in {len(failed)} of {counted(len(checks), 'check')}."
    return sentence


def _breach(gate: GateSpec, value: float | None) -> float:
    """Give how far a value that failed lies beyond its bound."""
    if value is None:
        return 0.0
    if gate.min is None:
        return abs(value) - (gate.max or 0.0)
    return gate.min - value if value < gate.min else value - (gate.max or 0.0)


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
    bounds = [f"{words} {limit:g}" for words, limit in limits.items() if limit is not None]
    return f"{' '.join([f'the {metric}', *narrowed])} must be {' and '.join(bounds)}"


def _where(data: RunData, arm: ArmId, name: Slice) -> str:
    words = data.words(arm)
    if any((result.arm, result.slice) == (arm, name) for result in data.results):
        return f"{'by' if words.compares_groups else 'in'} {words.topic(name)}"
    if name.groups:
        return f"for {words.people(name)}"
    return "overall" if name == "all" else f"for {name}"


def _which(arm: ArmId, checks: Sequence[GateRow]) -> str:
    """Name the parts of an arm that tell it from the gate's others."""
    arms = [check.arm for check in checks if check.arm]
    telling = [
        part
        for part, of_all in zip(arm, zip(*arms, strict=True), strict=True)
        if part and len(set(of_all)) > 1
    ]
    return f" ({', '.join(telling)})" if telling else ""
