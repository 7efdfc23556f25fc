"""Starting a run for a command or a script, and seeing it through whatever becomes of the server.

Prefect reads its settings as it is imported, so this module imports it late.
"""

import asyncio
import logging
import signal
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from typing import Any

from evenhand.core.errors import EvenhandError
from evenhand.experiment.schema import Experiment
from evenhand.flows import keep_prefect_off_the_terminal, signals
from evenhand.flows.server.child import forget_temporary_server, temporary_server
from evenhand.flows.server.connection import (
    abandon,
    answers,
    drop_unsent,
    ends_while_served,
    lasting_url,
    temporary_url,
    wait_while_served,
)
from evenhand.flows.work import Work, open_run, outcome

_SLOW_TO_IMPORT = (
    "evenhand.flows.pipeline",
    "evenhand.models.connection",
)
"""What a run will need. It is imported while the temporary server starts, which takes longer."""
_log = logging.getLogger("evenhand")


async def launch(experiment: Experiment) -> str:
    """Give the run's id, or raise RunError if it ends incomplete or a gate fails."""
    keep_prefect_off_the_terminal()
    try:
        return await signals.until_signalled(_launch(experiment))
    except signals.Signalled:
        signal.raise_signal(signal.SIGTERM)  # so that it has its usual effect
        raise asyncio.CancelledError from None


async def _launch(experiment: Experiment) -> str:
    async with open_run(experiment) as run, Work(run) as work:
        url = await _find_server()
        if url:
            with _reporting_to(url):
                await _work_in_flow(work, url)
        return outcome(run, failed_gates=await work.start())


async def run_id_in_prefect(flow_run_id: str) -> str | None:
    """Ask the user's own server, or that of `evenhand serve`, which run had this id there."""
    from evenhand.flows.publish import UI_TROUBLE, run_id_of

    if url := await asyncio.to_thread(lasting_url):
        with _reporting_to(url), suppress(*UI_TROUBLE):
            return await run_id_of(flow_run_id)
    return None


async def _find_server() -> str | None:
    """Give the API of a server that is ready, or None if a temporary one can't start."""
    url = await asyncio.to_thread(lasting_url)
    if url:
        return url
    server = temporary_server()
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    try:
        return await asyncio.to_thread(temporary_url)
    except EvenhandError as error:
        _log.warning(f"{error} The run goes on without it.")
        return None
    except asyncio.CancelledError:
        if not server.started:
            forget_temporary_server()  # or the thread would go on waiting for it
        raise


def _reporting_to(url: str) -> AbstractContextManager[object]:
    from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

    if get_current_settings().api.url == url:
        return nullcontext()
    return temporary_settings({PREFECT_API_URL: url})


async def _work_in_flow(work: Work, url: str) -> None:
    """Have a flow start the work, and wait for the end of both."""
    flow = asyncio.create_task(_run_flow(work))
    starting = asyncio.create_task(work.started.wait())
    try:
        await wait_while_served(url, starting, flow)
        if not work.started.is_set():
            await abandon(flow)  # and the stages run without tasks
        await asyncio.wait([work.start()])
    finally:
        await work.stop()
        await starting
        if not await ends_while_served(flow, url):
            drop_unsent()
            if not await asyncio.to_thread(answers, url):
                forget_temporary_server()
            _log.warning(
                f"The Prefect server at {url} was lost, so its UI lacks the end of this run. "
                "The store has all of it."
            )


async def _run_flow(work: Work) -> None:
    from prefect import State, flow

    from evenhand.flows.dead_runs import reporting
    from evenhand.flows.pipeline import run_as_tasks
    from evenhand.flows.publish import quiet_tasks

    our_handlers = signals.handlers()

    @flow(name="evenhand", persist_result=False)
    async def run_experiment() -> State[Any]:
        signals.install(our_handlers)  # Prefect has put in one of its own
        # As a real parameter, it would have Prefect import FastAPI, for a quarter of a second.
        parameters = {"experiment": work.run.plan.experiment.to_store()}
        async with reporting() as report:
            with quiet_tasks():
                return report(await run_as_tasks(work, parameters))

    await run_experiment(return_state=True)
