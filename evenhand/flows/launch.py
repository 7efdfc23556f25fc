"""Starting a run for a command or a script."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib import import_module

import httpx

from evenhand.errors import EvenhandError
from evenhand.experiment.schema import Experiment
from evenhand.flows.cluster import Cluster
from evenhand.flows.graph import run_stages
from evenhand.flows.progress import showing
from evenhand.flows.server.address import lasting_url, temporary_url
from evenhand.flows.server.child import temporary_server
from evenhand.flows.stages import Stages, Started
from evenhand.runs.run import Run


@asynccontextmanager
async def open_run(experiment: Experiment) -> AsyncIterator[Run]:
    """Check the experiment. While the run is open, replies are kept and progress is shown."""
    place = Cluster(experiment.dask).place if experiment.dask else None
    run = await asyncio.to_thread(Run, experiment, place=place)
    async with run.recording(), showing(run.clients.usage):
        yield run


async def launch(experiment: Experiment) -> str:
    """Give the run's id, or raise RunError if it ends incomplete or a gate fails."""
    # The terminal is for progress and results. Prefect's logs still reach its server.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    async with open_run(experiment) as run:
        url = await asyncio.to_thread(lasting_url)
        if url is None:
            temporary_server()
        # Two threads that import Prefect at once may each find the other's modules half made.
        import_module("evenhand.flows.pipeline")
        started: Started = {}
        async with _head_start(run, started):
            url = url or await asyncio.to_thread(temporary_url)
            return await _run_flow(url, run, started)


@asynccontextmanager
async def _head_start(run: Run, started: Started) -> AsyncIterator[None]:
    """Work while the server and the flow start. The flow's tasks then take over that work."""
    work = asyncio.create_task(run_stages(Stages(run, started)))
    try:
        yield
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)  # the flow meets the same errors


async def _run_flow(url: str, run: Run, started: Started) -> str:
    from prefect import flow
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    from evenhand.flows.pipeline import run_pipeline

    @flow(name="evenhand", persist_result=False)
    async def run_experiment() -> str:
        # As a real parameter, it would have Prefect import FastAPI, for a quarter of a second.
        shown = {"experiment": run.experiment.to_store()}
        return await run_pipeline(run, started, shown)

    is_set = get_current_settings().api.url == url
    with nullcontext() if is_set else temporary_settings({PREFECT_API_URL: url}):
        try:
            return await run_experiment()
        except httpx.HTTPError as error:
            raise EvenhandError(
                f"the Prefect server at {url} failed ({type(error).__name__}). Every reply is "
                "kept: check the server, and run the command again."
            ) from None
