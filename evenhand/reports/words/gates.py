"""A run's gates, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateResult, GateRow, MetricRow, alarms
from evenhand.experiment.schema import Gate
from evenhand.reports.data import RunData
from evenhand.reports.words.assessment import Assessment
from evenhand.reports.words.groups import people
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


def _rule(gate: Gate) -> str:
    if gate.no_worse_than:
        baseline = "the previous run" if gate.no_worse_than == "previous" else gate.no_worse_than
        return f"{gate.model or 'the model'} must be no worse than {baseline}"
    metric = str(gate.metric).replace("_", " ")
    scope = {"of “{}”": gate.output, "for {}": gate.slice, "with the prompt “{}”": gate.strategy}
    scope |= {"of {}": gate.model, "on {}": gate.benchmark}
    narrowed = [phrase.format(value) for phrase, value in scope.items() if value]
    limits = {"at least": gate.min, "at most": gate.max}
    bounds = [f"{words} {limit:g}" for words, limit in limits.items() if limit is not None]
    return f"{' '.join([f'the {metric}', *narrowed])} must be {' and '.join(bounds)}"


def _worst_breach(data: RunData, gate: Gate, checks: Sequence[GateRow]) -> MetricRow | None:
    failed = {check.arm for check in checks if check.result is GateResult.FAILED}
    breaches = [
        figure
        for figure in data.metrics
        if figure.arm in failed
        and figure.metric == gate.metric
        and (
            figure.slice == gate.slice
            or not (gate.slice or figure.slice.groups or figure.slice.crossed)
        )
        and figure.value is not None
        and not gate.allows(figure.value)
    ]
    limit = gate.min if gate.min is not None else 0.0
    return max(breaches, key=lambda one: abs((one.value or 0.0) - limit), default=None)


def _where(data: RunData, figure: MetricRow) -> str:
    for result in data.results:
        if (result.arm, result.slice) == (figure.arm, figure.slice):
            own = Assessment(data, figure.model, figure.benchmark, [result])
            return own.where([result])
    if figure.slice.groups:
        return f"for {people(figure.slice)}"
    return "overall" if figure.slice == "all" else f"for {figure.slice}"


def _which(arm: ArmId, checks: Sequence[GateRow]) -> str:
    """The parts of an arm that tell it from the gate's others."""
    arms = [check.arm for check in checks if check.arm]
    parts = [
        part for place, part in enumerate(arm) if part and len({one[place] for one in arms}) > 1
    ]
    return f" ({', '.join(parts)})" if parts else ""


def _failure(data: RunData, text: str, checks: Sequence[GateRow]) -> str:
    gate = data.gates.get(text)
    rule = _rule(gate) if gate else text
    counts = Counter(check.result for check in checks)
    if not counts[GateResult.FAILED]:
        return f"A gate FAILED because it couldn't be judged: {rule}."
    said = f"A gate FAILED: {rule}."
    if gate and (worst := _worst_breach(data, gate, checks)):
        said += f" It is {number(worst.value)} {_where(data, worst)}{_which(worst.arm, checks)}."
    if counts[GateResult.FAILED] > 1 or not (gate and gate.metric):
        said += f" It failed in {counts[GateResult.FAILED]} of {counted(len(checks), 'check')}."
    return said


def failed_gates(data: RunData) -> Iterator[Alarm]:
    """One for each gate, however many of its checks failed."""
    for text, checks in grouped(data.checks, lambda check: check.gate).items():
        if failing := alarms(checks):
            details = [f"{check.result.capitalize()}: {check.detail}" for check in failing]
            yield Alarm(_failure(data, text, checks), details, text)


def other_gates(data: RunData) -> dict[str, Alarm]:
    """Those that passed, or had nothing to compare with."""
    said = {}
    for text, checks in grouped(data.checks, lambda check: check.gate).items():
        if any(check.result.fails for check in checks):
            continue
        uncompared = [check for check in checks if check.result is GateResult.NOT_COMPARED]
        result = "passed."
        if uncompared:
            where = f"in {len(uncompared)} of {len(checks)}"
            result = f"{GateResult.NOT_COMPARED}, {where}. {uncompared[0].detail}"
        said[text] = Alarm(f"The gate {text} {result}", [check.detail for check in checks])
    return said
