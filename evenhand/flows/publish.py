"""What a run shows in Prefect's UI: its name, its log, its progress, its results and its alarms."""

import asyncio
import logging
import platform
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client, get_run_logger
from prefect.artifacts import (
    acreate_markdown_artifact,
    acreate_progress_artifact,
    aupdate_progress_artifact,
)
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.exceptions import PrefectException
from prefect.runtime import flow_run as current

from evenhand.flows.naming import name_for
from evenhand.flows.progress import Tracker
from evenhand.flows.server.reports import address_of_report
from evenhand.reports.brief import Brief
from evenhand.reports.data import RunData
from evenhand.reports.exports import escape_markdown
from evenhand.runs.run import Run
from evenhand.util.text import printable

SECONDS_BETWEEN_UPDATES = 5
GATE_FAILED = "evenhand.gate.failed"
# The store has the results, so trouble with the UI is never a reason to stop paying calls midway.
UI_TROUBLE = (httpx.HTTPError, PrefectException)


async def describe_flow_run(run: Run, parameters: dict[str, Any] | None) -> None:
    """Without `parameters`, it keeps those that it was started with."""
    if (context := FlowRunContext.get()) and (flow_run := context.flow_run):
        name, tags = name_for(flow_run, run.experiment.name, run.id)
        async with get_client() as client:
            await client.update_flow_run(flow_run.id, name=name, parameters=parameters, tags=tags)


class _ToFlowRun(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._flow_log = get_run_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._flow_log.log(record.levelno, "%s", record.getMessage())


@contextmanager
def logging_to_flow_run() -> Iterator[None]:
    """What evenhand would say in a terminal goes to the flow run's log."""
    log = logging.getLogger("evenhand")
    log.addHandler(handler := _ToFlowRun())
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def quiet_tasks() -> Iterator[None]:
    """Prefect logs the end of each task, which the graph shows, and which buries our own lines."""
    own = str(current.id)

    def is_news(record: logging.LogRecord) -> bool:
        is_routine = record.getMessage().startswith(("Finished in state", "Task run failed with"))
        return not (is_routine and getattr(record, "flow_run_id", None) == own)

    log = logging.getLogger("prefect.task_runs")
    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)


@asynccontextmanager
async def progress(run: Run) -> AsyncIterator[None]:
    tracker, log, started = Tracker(run.clients.usage), get_run_logger(), time.monotonic()
    artifact: UUID | None = None

    async def show(share: float) -> None:
        nonlocal artifact
        description = "\n\n".join(map(escape_markdown, tracker.lines()))
        with suppress(*UI_TROUBLE):
            if artifact is None:
                artifact = await acreate_progress_artifact(100 * share, description=description)
            else:
                await aupdate_progress_artifact(artifact, 100 * share, description)

    async def keep_updating() -> None:
        logged_at = 0.0
        while True:
            await show(tracker.share_done(run.calls_foreseen))
            await asyncio.sleep(SECONDS_BETWEEN_UPDATES)
            # Ever more seldom, so that a long night's log stays short.
            if (seconds := time.monotonic() - started) > 1.2 * logged_at:
                logged_at = seconds
                for line in tracker.lines():
                    log.info("%s", line)

    updating = asyncio.create_task(keep_updating())
    try:
        yield
    finally:
        updating.cancel()
    await show(tracker.share_done(run.calls_foreseen) if run.shortfall else 1)


async def results(run: Run) -> str:
    """Show the findings in the log and as an artifact, and give the first of them."""
    brief = await asyncio.to_thread(lambda: Brief.of(RunData.read(run.store, run.id)))
    path = run.store.workspace.report(run.id)
    link = address_of_report(run.store.workspace, run.id)
    lines = [*brief.opening.lines(), *brief.details, f"Report: {link or path}"]
    get_run_logger().info("%s", printable("\n".join(lines)))

    where = escape_markdown(f"The report is {path}, on {platform.node()}.")
    where = f"**[Open the report]({link})**" if link else where
    with suppress(*UI_TROUBLE):
        await acreate_markdown_artifact(brief.markdown(where), "evenhand-results", where)
    return printable(lines[0])


def gate_failed(name: str, run_id: str, failures: str) -> None:
    resource = {"prefect.resource.id": f"evenhand.run.{run_id}", "prefect.resource.name": name}
    emit_event(GATE_FAILED, resource, payload={"run_id": run_id, "failures": failures})
