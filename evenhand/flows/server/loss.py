"""Letting go of a Prefect server that no longer answers. Prefect would go on trying for hours."""

import asyncio
import logging
from typing import Any

from evenhand.flows.server.address import answers

SECONDS_BETWEEN_CHECKS = 1.5
MISSED_CHECKS = 3


async def ends_while_served(task: asyncio.Task[Any], url: str) -> bool:
    """Wait for a task that talks to the server, and end it if the server is lost."""
    missed = 0
    try:
        while not task.done() and missed < MISSED_CHECKS:
            await asyncio.wait([task], timeout=SECONDS_BETWEEN_CHECKS)
            missed = 0 if await asyncio.to_thread(answers, url) else missed + 1
        return not missed and not task.cancelled() and task.exception() is None
    finally:
        # Once is not enough: Prefect then tries to report that it was cancelled.
        while task.cancel():
            await asyncio.wait([task], timeout=0.05)
        await asyncio.gather(task, return_exceptions=True)


async def drop_unsent() -> None:
    """Or the process would not end until each queued event had been tried, and tried again."""
    from prefect._internal.concurrency import logger, services  # it has no public way

    logger.setLevel(logging.CRITICAL)
    for service in list(services._active_services):
        task, loop = service._task, service._loop
        while task and loop and not task.done():
            loop.call_soon_threadsafe(task.cancel)
            await asyncio.sleep(0.05)
