"""The body of every flow: a run's work as Prefect tasks, and what the UI shows of it."""

import asyncio
from contextlib import suppress
from typing import Any

from prefect import State
from prefect.states import Completed, Crashed

from evenhand.core.errors import EvenhandError, RunError
from evenhand.flows import publish
from evenhand.flows.graph import run_stages
from evenhand.flows.prefect_stages import PrefectStages, failed
from evenhand.flows.work import GATE_FAILED, Work


async def show_work(work: Work, parameters: dict[str, Any] | None = None) -> State[Any]:
    """Follow the work to its end, and give the state for the flow to end in."""
    run = work.run
    stages = asyncio.create_task(_show_stages(work, parameters))
    try:
        await asyncio.wait([work.task])
        if work.task.cancelled():
            return Crashed(message="It was interrupted. Its replies are kept.")
        await asyncio.wait([stages])
    finally:
        stages.cancel()
        # The work has the same errors, and Prefect's own are no reason to fail a run.
        await asyncio.gather(stages, return_exceptions=True)

    try:
        work.outcome()
    except RunError as error:
        if error.exit_status == GATE_FAILED:
            publish.gate_failed(run.experiment.name, run.id, str(work.task.result()))
        state = failed(str(error), error)
        await publish.results(run)
        return state
    except EvenhandError as error:
        return failed(str(error), error)
    return Completed(message=await publish.results(run), data=run.id)


async def _show_stages(work: Work, parameters: dict[str, Any] | None) -> None:
    with suppress(*publish.UI_TROUBLE):
        await publish.describe_flow_run(work.run, parameters)
    async with publish.progress(work.run):
        with publish.quiet_tasks():
            await run_stages(PrefectStages(work.run, work.started))
