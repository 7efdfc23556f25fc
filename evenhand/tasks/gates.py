"""Judge the experiment's gates."""

from collections.abc import Iterable, Sequence
from functools import cache

from evenhand.answers.protocol import Arm
from evenhand.conclusions import missing
from evenhand.conclusions.scoring import FigureName, Figures, headlines, score
from evenhand.core.records import grouped
from evenhand.core.results import GateRow, MetricRow, alarms
from evenhand.experiment.schema import Gate
from evenhand.gates.bounds import Evidence, check_bound
from evenhand.gates.no_worse import check_no_worse
from evenhand.runs.looks import so_far
from evenhand.runs.rivals import check_against_rival
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers
from evenhand.storage.results import read_metrics, read_warnings, save_gates


def gates(run: Run) -> str | None:
    figures = grouped(read_metrics(run.store, run.id), lambda figure: figure.arm)
    arms = [_evidence(run, arm, figures.get(arm.id, [])) for arm in run.gated_arms]
    rows = [row for gate in run.experiment.gates for row in _check(run, gate, arms)]
    save_gates(run.store, run.id, rows)
    failures = (f"the gate {row.gate} {row.result}: {row.detail}" for row in alarms(rows))
    return "\n".join(failures) or None


def _check(run: Run, gate: Gate, arms: Sequence[Evidence]) -> Iterable[GateRow]:
    covered = [evidence for evidence in arms if gate.covers(evidence.arm)]
    if gate.no_worse_than is None:
        return check_bound(gate, covered)
    if gate.names_one_of([model.label for model in run.experiment.models]):
        return check_against_rival(gate, run)
    return check_no_worse(gate, covered, run.store, run.id, run.experiment.margin)


def _evidence(run: Run, arm: Arm, figures: Sequence[MetricRow]) -> Evidence:
    benchmark = run.benchmark_of(arm)

    @cache
    def may_be_uneven() -> bool:
        return missing.may_be_uneven(read_answers(run.store, run.id, arm.id), benchmark.groups)

    @cache
    def filled_in() -> list[Figures]:
        other = run.baseline_of(arm)
        baseline = read_answers(run.store, run.id, other.id) if other else []
        questions = run.questions_of(arm)
        ways = missing.filled_in(read_answers(run.store, run.id, arm.id), questions, arm.kind)
        return [score(benchmark, answers, baseline) for answers in ways]

    partial = cache(lambda: so_far(run, arm))

    def is_settled(gate: Gate, figure: FigureName) -> bool:
        if run.course.is_whole(arm.id):
            return True
        return run.course.has_had_a_look(arm.id) and partial().settles_bound(gate, figure)

    values = {(figure.slice, figure.metric): figure.value for figure in figures}
    warnings = read_warnings(run.store, run.id, arm.id)
    judged = headlines(benchmark, values)
    return Evidence(arm.id, values, judged, warnings, may_be_uneven, filled_in, is_settled)
