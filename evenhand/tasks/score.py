"""An arm's figures, warnings, findings and cases, from its stored answers."""

from evenhand.answers.protocol import Arm
from evenhand.conclusions.findings import as_notes
from evenhand.conclusions.scoring import metric_rows
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import evidence_so_far
from evenhand.storage.results import save_scores


def score(run: RunContext, arm: Arm) -> None:
    evidence = evidence_so_far(run).of(arm.id)
    metrics = metric_rows(arm.id, evidence.figures)
    notes = as_notes(evidence.findings, run.plan.experiment.tolerance)
    warnings, findings = evidence.warnings, evidence.findings
    save_scores(run.store, run.id, arm.id, metrics, warnings, findings, notes, evidence.cases)
