"""The body of every flow: the graph as Prefect tasks, and what the UI shows of the run."""

from typing import Any

from evenhand.errors import InputError, RunError
from evenhand.flows import publish
from evenhand.flows.graph import run_stages
from evenhand.flows.prefect_stages import PrefectStages
from evenhand.flows.stages import Started
from evenhand.runs.run import Run

INCOMPLETE = 1
GATE_FAILED = 3


async def run_pipeline(run: Run, started: Started, parameters: dict[str, Any] | None = None) -> str:
    """Give the run's id, or raise RunError if it ends incomplete or a gate fails."""
    await publish.describe_flow_run(f"{run.experiment.name} {run.id}", parameters)
    async with publish.progress_artifact(run.clients.usage):
        failed_gates = await run_stages(PrefectStages(run, started))
    await publish.results_artifact(run.store, run.id)

    if run.shortfall and run.is_misconfigured and not (failed_gates and run.has_replies):
        raise RunError(run.shortfall, run.id, InputError.exit_status)
    if failed_gates:
        publish.gate_failed(run.experiment.name, run.id, failed_gates)
        problem = "\n".join(filter(None, (run.shortfall, failed_gates)))
        raise RunError(problem, run.id, GATE_FAILED)
    if run.shortfall:
        raise RunError(run.shortfall, run.id, INCOMPLETE)
    return run.id
