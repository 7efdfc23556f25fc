"""`evenhand serve`: Prefect's server, its UI and our deployments, on one machine."""

import asyncio
import logging
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from evenhand.errors import EvenhandError, InputError
from evenhand.flows.server.child import Server
from evenhand.workspace import Workspace

POLL_SECONDS = 3
_log = logging.getLogger("evenhand")


async def _deployments(experiment: Path | None, cron: str) -> list[Any]:
    from prefect.types.entrypoint import EntrypointType

    from evenhand.flows.run import ad_hoc, nightly, rerun

    # By module, not by file, so that an installed wheel needs no checkout.
    shared: dict[str, Any] = {"entrypoint_type": EntrypointType.MODULE_PATH}
    file = {"experiment": str(experiment.resolve())} if experiment else {}
    try:
        scheduled = await nightly.ato_deployment(
            "nightly",
            cron=cron if experiment else None,
            parameters=file,
            concurrency_limit=1,
            **shared,
        )
    except ValueError:
        raise InputError(
            f"'{cron}' isn't a cron schedule. For 02:00 UTC, write '0 2 * * *'."
        ) from None
    return [
        scheduled,
        await ad_hoc.ato_deployment("ad-hoc", parameters=file, **shared),
        await rerun.ato_deployment("rerun", **shared),
    ]


async def serve(experiment: Path | None, port: int, cron: str) -> None:
    workspace = Workspace.current()
    _log.info("Starting Prefect's server.")
    server = Server(workspace.server_log.open("w+", errors="replace"), port, temporary=False)
    try:
        deployments = await _deployments(experiment, cron)
        url = await asyncio.to_thread(server.url)
        # Flow runs are child processes, and find the server and the workspace by these.
        os.environ.update(PREFECT_API_URL=url, EVENHAND_HOME=str(workspace.home))

        from prefect.runner import Runner
        from prefect.settings import PREFECT_API_URL, temporary_settings

        with temporary_settings({PREFECT_API_URL: url}):
            runner = Runner("evenhand", query_seconds=POLL_SECONDS)
            for deployment in deployments:
                await runner.aadd_deployment(deployment)
            workspace.server_address.write_text(url)
            when = (
                f"runs {experiment} at '{cron}' (UTC)" if experiment else "has no experiment file"
            )
            _log.info(
                "Prefect's UI is at %s. The nightly deployment %s.", url.removesuffix("/api"), when
            )
            _log.info("Ctrl-C stops it.")
            await _until_stopped(runner, server)
    finally:
        with suppress(OSError):
            if server.started:
                workspace.server_address.unlink()
        server.stop()
        await asyncio.to_thread(server.process.wait)


async def _until_stopped(runner: Any, server: Server) -> None:
    stop = asyncio.Event()
    running = asyncio.create_task(runner.start())
    loop = asyncio.get_running_loop()
    while not (stop.is_set() or running.done() or server.process.poll() is not None):
        # Set each time, since the runner puts in a handler of its own as it starts.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        await asyncio.sleep(0.2)
    if runner.started:
        await runner.astop()
    else:
        running.cancel()
    await asyncio.wait([running])
    if not stop.is_set():
        raise EvenhandError(f"Prefect stopped. See {Workspace.current().server_log}.")
