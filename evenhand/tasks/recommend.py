"""For each audit and model: the strategy to use, how to apply it, and what a decision costs."""

from evenhand.runs.context import RunContext
from evenhand.runs.evidence import scored_evidence
from evenhand.runs.recommending import Contest
from evenhand.storage.results import save_recommendation


def recommend(run: RunContext) -> None:
    evidence = scored_evidence(run)
    audits = [setup for setup in run.plan.setups.values() if setup.benchmark.recommends]
    for setup in audits:
        for model in run.plan.experiment.models:
            contest = Contest(run, evidence, setup, model)
            save_recommendation(run.store, run.id, contest.row(), contest.notes())
