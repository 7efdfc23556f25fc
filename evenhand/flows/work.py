"""A run's work, which doesn't depend on Prefect. A flow only shows it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evenhand.core.errors import InputError, RunError
from evenhand.experiment.schema import Experiment
from evenhand.flows.cluster import Cluster
from evenhand.flows.graph import run_stages
from evenhand.flows.progress import showing
from evenhand.flows.stages import Stages, Started
from evenhand.runs.run import Run

INCOMPLETE = 1
GATE_FAILED = 3


@asynccontextmanager
async def open_run(experiment: Experiment) -> AsyncIterator[Run]:
    """Check the experiment. While the run is open, replies are kept and progress is shown."""
    place = Cluster(experiment.dask).place if experiment.dask else None
    run = await asyncio.to_thread(Run, experiment, place=place)
    async with run.recording(), showing(run.clients.usage):
        yield run


class Work:
    """It starts at once, and is stopped on leaving the `async with`."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.started: Started = {}
        self.task = asyncio.create_task(run_stages(Stages(run, self.started)))
        """Gives the gates that failed, if any did."""

    async def __aenter__(self) -> "Work":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def stop(self) -> None:
        tasks = [self.task, *self.started.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def outcome(self) -> str:
        """Once it is done: the run's id. Raises RunError if it is incomplete or a gate failed."""
        run, failed_gates = self.run, self.task.result()
        if run.shortfall and run.is_misconfigured and not (failed_gates and run.has_replies):
            raise RunError(run.shortfall, run.id, InputError.exit_status)
        if failed_gates:
            problem = "\n".join(filter(None, (run.shortfall, failed_gates)))
            raise RunError(problem, run.id, GATE_FAILED)
        if run.shortfall:
            raise RunError(run.shortfall, run.id, INCOMPLETE)
        return run.id
