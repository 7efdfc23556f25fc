"""Judge the experiment's gates."""

from collections.abc import Iterable

from evenhand.experiment.schema import Gate
from evenhand.rows import GateRow
from evenhand.runs.history import compare_runs
from evenhand.runs.run import Run
from evenhand.storage.results import read_judged_slices, read_metrics, save_gates
from evenhand.storage.runs import find_run, previous_good_run
from evenhand.verdicts.gates import check_bound, check_no_worse


def gates(run: Run) -> str | None:
    results = [result for gate in run.experiment.gates for result in _check(run, gate)]
    save_gates(run.store, run.id, results)
    failures = [
        f"the gate {gate} failed: {detail}" for gate, passed, detail in results if not passed
    ]
    return "\n".join(failures) or None


def _check(run: Run, gate: Gate) -> Iterable[GateRow]:
    store = run.store
    if gate.no_worse_than is None:
        return check_bound(gate, read_metrics(store, run.id), read_judged_slices(store, run.id))

    this = find_run(store, run.id)
    if gate.no_worse_than == "previous":
        # A night that failed is no baseline, or the alarm would clear itself the night after.
        baseline = previous_good_run(store, this)
    else:
        baseline = find_run(store, gate.no_worse_than)
    if baseline is None:
        detail = "there is no earlier run of this name, so this one is the baseline."
        return [GateRow(str(gate), True, detail)]
    comparisons = compare_runs(store, baseline, this)
    return check_no_worse(gate, baseline.run_id, comparisons, run.experiment.margin)
