"""The flow that runs one experiment."""

from prefect import flow

from evenhand.experiment.schema import Experiment
from evenhand.flows.pipeline import run_pipeline
from evenhand.tasks.ledger import new_run_id


@flow(name="evenhand", persist_result=False)
async def run_experiment(experiment: Experiment) -> str:
    run_id = new_run_id()
    await run_pipeline(experiment, run_id)
    return run_id
