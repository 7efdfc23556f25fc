"""What a run shows in Prefect's UI: its name, its progress, its results and its alarms."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx
from prefect import get_client
from prefect.artifacts import (
    acreate_progress_artifact,
    acreate_table_artifact,
    aupdate_progress_artifact,
)
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.exceptions import PrefectException

from evenhand.calls.usage import Usage
from evenhand.reports.data import RunData
from evenhand.reports.exports import escape_markdown
from evenhand.reports.tables import Table, summary_tables
from evenhand.storage.store import Store

SECONDS_BETWEEN_UPDATES = 5
GATE_FAILED = "evenhand.gate.failed"
# The store has the results, so trouble with the UI is never a reason to stop paying calls midway.
_UI_TROUBLE = (httpx.HTTPError, PrefectException)


async def describe_flow_run(name: str, parameters: dict[str, Any] | None) -> None:
    """Without `parameters`, it keeps those that it was started with."""
    if (context := FlowRunContext.get()) and context.flow_run:
        async with get_client() as client:
            await client.update_flow_run(context.flow_run.id, name=name, parameters=parameters)


@asynccontextmanager
async def progress_artifact(usages: Mapping[str, Usage]) -> AsyncIterator[None]:
    artifact = await acreate_progress_artifact(
        0, description="Calls answered, of those known so far"
    )

    async def update() -> None:
        wanted = sum(usage.expected for usage in usages.values())
        done = sum(usage.sent + usage.stored for usage in usages.values())
        with suppress(*_UI_TROUBLE):
            await aupdate_progress_artifact(artifact, 100 * done / max(wanted, 1))

    async def keep_updating() -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_UPDATES)
            await update()

    task = asyncio.create_task(keep_updating())
    try:
        yield
    finally:
        task.cancel()
    await update()


async def results_artifact(store: Store, run_id: str) -> None:
    def read() -> tuple[list[Table], list[str]]:
        data = RunData.read(store, run_id)
        return list(summary_tables(data, brief=True)), data.about_stops

    tables, about_stops = await asyncio.to_thread(read)
    for table in tables:
        rows = [
            dict(zip(table.header, map(escape_markdown, row), strict=True)) for row in table.rows
        ]
        description = "\n\n".join(map(escape_markdown, (table.title, *about_stops)))
        with suppress(*_UI_TROUBLE):
            await acreate_table_artifact(rows, key="evenhand-results", description=description)


def gate_failed(name: str, run_id: str, failures: str) -> None:
    resource = {"prefect.resource.id": f"evenhand.run.{run_id}", "prefect.resource.name": name}
    emit_event(GATE_FAILED, resource, payload={"run_id": run_id, "failures": failures})
