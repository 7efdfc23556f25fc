"""The `no_worse_than` gate where it names another model of the same run."""

from collections.abc import Iterator

from evenhand.answers.protocol import Arm
from evenhand.conclusions.comparison import Comparison
from evenhand.core.records import grouped
from evenhand.core.results import GateResult, GateRow
from evenhand.experiment.schema import Gate
from evenhand.gates.regression import judge_runs
from evenhand.runs.comparing import compare_arms
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers


def _compare(run: Run, arm: Arm, rival: str) -> Comparison:
    baseline = arm.id._replace(model=rival)
    before, after = (read_answers(run.store, run.id, one) for one in (baseline, arm.id))
    return compare_arms(run, baseline, arm, before, after)


def held_to_rival(gate: Gate, run: Run) -> list[Arm]:
    """Under a strategy that either model lost a race with, too little was asked to compare them."""
    rival = str(gate.no_worse_than)
    return [
        arm
        for arm in run.gated_arms
        if gate.covers(arm.id)
        and arm.model.label != rival
        and not run.course.is_dropped(arm.id._replace(model=rival))
    ]


def check_against_rival(gate: Gate, run: Run) -> Iterator[GateRow]:
    rival = str(gate.no_worse_than)
    arms = held_to_rival(gate, run)
    comparisons = {arm.id: _compare(run, arm, rival) for arm in arms}
    judged = judge_runs(comparisons, run.experiment.margin, gate.slice)
    verdicts = grouped(judged, lambda verdict: verdict.arm)

    for arm, comparison in comparisons.items():
        for verdict in verdicts.get(arm, ()):
            said = f"{verdict.judgement.verdict}, compared with {rival}; {verdict.explanation}"
            yield GateRow(str(gate), verdict.result, f"{arm} / {verdict.slice}: {said}", arm)
        # An arm with verdicts on other slices alone belongs to another benchmark.
        if arm not in verdicts and not (verdicts and comparison.headlines):
            said = f"it shares no answered item with {rival}."
            yield GateRow(str(gate), GateResult.NOT_JUDGED, f"{arm}: {said}", arm)
