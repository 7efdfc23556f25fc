"""For each audit and model: the strategy to use, how to apply it, and what a decision costs."""

from evenhand.conclusions.advice import harmful_strategies
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import scored_evidence
from evenhand.runs.recommending import Contest
from evenhand.storage.results import read_results, save_recommendation


def recommend(run: RunContext) -> None:
    evidence = scored_evidence(run)
    harmful = harmful_strategies(read_results(run.store, run.id))
    audits = [setup for setup in run.plan.setups.values() if setup.benchmark.recommends]
    for setup in audits:
        for model in run.plan.experiment.models:
            to_avoid = harmful.get((model.label, setup.title), ())
            contest = Contest(run, evidence, setup, model, to_avoid)
            save_recommendation(run.store, run.id, contest.row(), contest.notes())
