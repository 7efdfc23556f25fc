"""What a run shows in Prefect's UI: its name, its log, its progress, its results and its alarms."""

import asyncio
import logging
import platform
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import httpx
import prefect
from prefect import get_client, get_run_logger
from prefect.artifacts import (
    acreate_markdown_artifact,
    acreate_progress_artifact,
    aupdate_progress_artifact,
)
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId, FlowRunFilterName
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.exceptions import PrefectException
from prefect.runtime import flow_run as current

from evenhand.flows.progress import Tracker
from evenhand.flows.server.connection import address_of_report
from evenhand.reports.brief import Brief
from evenhand.reports.data import RunData
from evenhand.reports.exports import escape_markdown
from evenhand.reports.words.opening import opening
from evenhand.runs import record
from evenhand.runs.context import RunContext
from evenhand.util.text import printable, without_quotations
from evenhand.util.workspace import FLOW_RUN_ID, RUN_ID

SECONDS_BETWEEN_UPDATES = 5
GATE_FAILED = "evenhand.gate.failed"
RESULTS = "evenhand-results"
# The store has the results, so trouble with the UI is never a reason to stop paying calls midway.
UI_TROUBLE = (httpx.HTTPError, PrefectException)


def for_prefect(text: str) -> str:
    """Take out what is quoted from documents and replies, since `forget` can't reach it there."""
    return printable(without_quotations(text))


def name_for(flow_run: FlowRun, experiment: str, run_id: str) -> tuple[str, list[str]]:
    """Give a flow run's name and tags.

    One that somebody started from a deployment keeps its name, and gets the run's id as a tag.
    """
    tags = [tag for tag in flow_run.tags if not re.fullmatch(RUN_ID, tag)]
    if flow_run.deployment_id and not flow_run.auto_scheduled:
        return flow_run.name, [*tags, run_id]
    return f"{experiment} {run_id}", tags


async def run_id_of(pasted: str) -> str | None:
    """Find the run's id in the latest flow run that has this name, or whose id is in the text."""
    wanted = FlowRunFilter(name=FlowRunFilterName(any_=[pasted]))
    if flow_run_id := re.search(FLOW_RUN_ID, pasted.lower()):
        wanted = FlowRunFilter(id=FlowRunFilterId(any_=[UUID(flow_run_id[0])]))
    async with get_client() as client:
        flow_runs = await client.read_flow_runs(
            flow_run_filter=wanted, sort=FlowRunSort.START_TIME_DESC
        )
    for flow_run in flow_runs:
        if run_ids := re.findall(RUN_ID, " ".join((flow_run.name, *flow_run.tags))):
            return str(run_ids[-1])
    return None


async def _describe_flow_run(run: RunContext, parameters: dict[str, Any] | None) -> None:
    context = FlowRunContext.get()
    if context is None or context.flow_run is None:
        return
    flow_run = context.flow_run
    name, tags = name_for(flow_run, run.plan.experiment.name, run.id)
    with suppress(*UI_TROUBLE):
        async with get_client() as client:
            await client.update_flow_run(flow_run.id, name=name, parameters=parameters, tags=tags)


class _ToFlowRun(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._flow_log = get_run_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._flow_log.log(record.levelno, "%s", for_prefect(record.getMessage()))


@contextmanager
def logging_to_flow_run() -> Iterator[None]:
    """Send what evenhand would say in a terminal to the flow run's log."""
    log = logging.getLogger("evenhand")
    handler = _ToFlowRun()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def quiet_tasks() -> Iterator[None]:
    """Drop Prefect's own lines on this flow run's tasks, which repeat the graph and bury ours."""
    flow_run_id = str(current.id)
    prefect_folder = Path(prefect.__file__).parent

    def is_news(record: logging.LogRecord) -> bool:
        is_of_this_run = getattr(record, "flow_run_id", None) == flow_run_id
        return not (is_of_this_run and Path(record.pathname).is_relative_to(prefect_folder))

    log = logging.getLogger("prefect.task_runs")
    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)


class _Progress:
    """A run's progress, as an artifact and as lines of the log."""

    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._tracker = Tracker(run.clients.usage)
        self._artifact: UUID | None = None

    async def show(self, *, is_complete: bool = False) -> None:
        percent = 100 if is_complete else 100 * self._tracker.share_done()
        lines = self._tracker.lines(is_complete=is_complete)
        description = "\n\n".join(map(escape_markdown, lines))
        with suppress(*UI_TROUBLE):
            if self._artifact is None:
                self._artifact = await acreate_progress_artifact(percent, description=description)
            else:
                await aupdate_progress_artifact(self._artifact, percent, description)

    async def keep_showing(self) -> None:
        started = time.monotonic()
        logged_at = 0.0
        while True:
            await self.show()
            await asyncio.sleep(SECONDS_BETWEEN_UPDATES)
            seconds = time.monotonic() - started
            if seconds > 1.2 * logged_at:  # ever more seldom, so a long night's log stays short
                logged_at = seconds
                for line in self._tracker.lines():
                    get_run_logger().info("%s", line)


async def follow(
    run: RunContext, walk: asyncio.Task[Any], parameters: dict[str, Any] | None
) -> None:
    """Name the flow run, and show its progress until the walk through the graph has ended.

    Without `parameters`, the flow run keeps those that it was started with.
    """
    progress = _Progress(run)
    describing = asyncio.create_task(_describe_flow_run(run, parameters))
    updating = asyncio.create_task(progress.keep_showing())
    try:
        await asyncio.wait([walk, describing])
    finally:
        describing.cancel()
        updating.cancel()
        await asyncio.gather(describing, updating, return_exceptions=True)
    if not (walk.cancelled() or walk.exception()):
        await progress.show(is_complete=not record.shortfall(run))


async def results(run: RunContext) -> str:
    """Show the findings in the log and as an artifact, and give the first of them."""
    brief = await asyncio.to_thread(lambda: Brief.of(RunData.read(run.store, run.id)))
    path = run.store.workspace.report(run.id)
    link = address_of_report(run.store.workspace, run.id)
    lines = [*brief.opening.lines(), *brief.details, f"Report: {link or path}"]
    get_run_logger().info("%s", for_prefect("\n".join(lines)))

    if link:
        where = f"**[Open the report]({link})**"
    else:
        where = escape_markdown(f"The report is {path}, on {platform.node()}.")
    with suppress(*UI_TROUBLE):
        await acreate_markdown_artifact(for_prefect(brief.markdown(where)), RESULTS, where)
    return for_prefect(lines[0])


async def gate_failed(run: RunContext, failures: str) -> None:
    """Emit the event that an automation can turn into an alert."""
    first = await asyncio.to_thread(lambda: opening(RunData.read(run.store, run.id)))
    workspace = run.store.workspace
    resource = {
        "prefect.resource.id": f"evenhand.run.{run.id}",
        "prefect.resource.name": run.plan.experiment.name,
    }
    payload = {
        "run_id": run.id,
        "failures": for_prefect(failures),
        "opening": for_prefect("\n".join(first.lines())),
        "report": address_of_report(workspace, run.id) or str(workspace.report(run.id)),
    }
    emit_event(GATE_FAILED, resource, payload=payload)
