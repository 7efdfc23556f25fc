"""Check the experiment's gates."""

from evenhand.core.results import alarms
from evenhand.gates.gate import unless_cut_short
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import gated_run, interim_arms, scored_evidence
from evenhand.runs.retesting import cut_short
from evenhand.storage.results import save_gates


def gates(run: RunContext) -> str | None:
    evidence = scored_evidence(run)
    gated = gated_run(run, evidence, interim_arms(run, evidence))
    checks = [check for gate in run.plan.gates for check in gate.check(gated)]
    checks = list(unless_cut_short(checks, cut_short(run)))
    save_gates(run.store, run.id, checks)
    failures = (f"the gate {check.gate} {check.result}: {check.detail}" for check in alarms(checks))
    return "\n".join(failures) or None
