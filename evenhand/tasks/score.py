"""An arm's figures, warnings, findings, cases and leads, from its stored answers."""

from evenhand.answers.protocol import Arm
from evenhand.conclusions.findings import as_notes
from evenhand.conclusions.scoring import metric_rows
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import evidence_so_far
from evenhand.storage.results import ArmResults, save_scores


def score(run: RunContext, arm: Arm) -> None:
    evidence = evidence_so_far(run).of(arm.id)
    metrics = list(metric_rows(arm.id, evidence.figures))
    for segment, figures in evidence.scores.of_segments.items():
        metrics += metric_rows(arm.id, figures, segment)
    notes = as_notes(evidence.findings, run.plan.experiment.tolerance)
    results = ArmResults(
        metrics, evidence.warnings, evidence.findings, notes, evidence.cases, evidence.leads
    )
    save_scores(run.store, run.id, arm.id, results)
