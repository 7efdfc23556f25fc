"""Starting a run for a command or a script."""

import asyncio
import logging
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from evenhand.core.errors import EvenhandError
from evenhand.experiment.schema import Experiment
from evenhand.flows import keep_prefect_off_the_terminal, signals
from evenhand.flows.server.address import lasting_url, temporary_url
from evenhand.flows.server.child import temporary_server
from evenhand.flows.server.loss import drop_unsent, ends_while_served
from evenhand.flows.work import Work, open_run

_log = logging.getLogger("evenhand")


async def launch(experiment: Experiment) -> str:
    """Give the run's id, or raise RunError if it ends incomplete or a gate fails."""
    keep_prefect_off_the_terminal()
    return await signals.until_signalled(_launch(experiment))


async def _launch(experiment: Experiment) -> str:
    async with open_run(experiment) as run:
        url = await asyncio.to_thread(lasting_url)
        if url is None:
            temporary_server()
        # Two threads that import Prefect at once may each find the other's modules half made.
        import_module("evenhand.flows.pipeline")
        async with Work(run) as work:
            try:
                url = url or await asyncio.to_thread(temporary_url)
            except EvenhandError as error:
                _log.warning(f"{error} The run goes on without it.")
                await asyncio.wait([work.task])
            else:
                await _show(work, url)
            return work.outcome()


async def _show(work: Work, url: str) -> None:
    flow = asyncio.create_task(_run_flow(work, url))
    try:
        await asyncio.wait([work.task])
    finally:
        await work.stop()
        if not await ends_while_served(flow, url):
            await drop_unsent()
            temporary_server.cache_clear()
            _log.warning(
                f"The Prefect server at {url} was lost, so its UI lacks the end of this run. "
                "The store has all of it."
            )


async def _run_flow(work: Work, url: str) -> None:
    from prefect import State, flow
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    from evenhand.flows.dead_runs import reporting
    from evenhand.flows.pipeline import show_work

    our_handlers = signals.handlers()

    @flow(name="evenhand", persist_result=False)
    async def run_experiment() -> State[Any]:
        signals.install(our_handlers)  # Prefect has put in one of its own
        async with reporting() as report:
            # As a real parameter, it would have Prefect import FastAPI, for a quarter of a second.
            return report(await show_work(work, {"experiment": work.run.experiment.to_store()}))

    is_set = get_current_settings().api.url == url
    with nullcontext() if is_set else temporary_settings({PREFECT_API_URL: url}):
        await run_experiment(return_state=True)
