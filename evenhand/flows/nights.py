"""Which scheduled run goes next, and under which epoch.

Nights take turns by a lock on a file, which a killed run can't go on holding, as it would one of
Prefect's slots. When several are overdue they would all ask the same model, so only the last runs.
"""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import State, get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import (
    FlowRunFilter,
    FlowRunFilterDeploymentId,
    FlowRunFilterExpectedStartTime,
)
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled

from evenhand.flows.publish import UI_TROUBLE

SECONDS_BETWEEN_TRIES = 2
TIME_TO_START = timedelta(minutes=1)
"""Without this, under a very short schedule each run would give way to the next."""


def skipped() -> State[None]:
    return Cancelled(name="Skipped", message="A later run of this schedule takes its place.")


async def runs_due(client: PrefectClient, deployment: UUID) -> list[FlowRun]:
    """Read a deployment's runs whose time has come, the latest first."""
    until_now = {"before_": datetime.now(UTC)}
    wanted = FlowRunFilter(
        deployment_id=FlowRunFilterDeploymentId(any_=[deployment]),
        expected_start_time=FlowRunFilterExpectedStartTime.model_validate(until_now),
    )
    latest_first = FlowRunSort.EXPECTED_START_TIME_DESC
    return await client.read_flow_runs(flow_run_filter=wanted, sort=latest_first)


def _takes_place_of(other: FlowRun, night: FlowRun) -> bool:
    due, night_due = other.expected_start_time, night.expected_start_time
    checks_the_same = other.auto_scheduled and other.parameters == night.parameters
    if not (checks_the_same and due and night_due):
        return False
    if other.state_type in (StateType.CANCELLING, StateType.CANCELLED, StateType.CRASHED):
        return False
    if due == night_due:  # Prefect can schedule a time twice, when a deployment is updated
        return other.id > night.id
    had_time_to_start = due < datetime.now(UTC) - TIME_TO_START
    return due > night_due and (other.start_time is not None or had_time_to_start)


def is_superseded(night: FlowRun, others: Iterable[FlowRun]) -> bool:
    """Say whether a later run takes its place. None does if somebody started or retried it."""
    is_first_try = night.auto_scheduled and night.run_count <= 1
    return is_first_try and any(_takes_place_of(other, night) for other in others)


async def wait_for_turn(lock: FileLock, night: FlowRun | None) -> bool:
    """Take the lock, unless a later run takes this one's place first."""
    while True:
        if night and night.auto_scheduled and night.deployment_id:
            with suppress(*UI_TROUBLE):
                async with get_client() as client:
                    if is_superseded(night, await runs_due(client, night.deployment_id)):
                        return False
        with suppress(Timeout):
            lock.acquire(timeout=0)
            return True
        await asyncio.sleep(SECONDS_BETWEEN_TRIES)


def night_of(due: datetime, first_runs: Path) -> str:
    """Give the date for a day's first run, and the date and time for others. Retries get the same.

    `first_runs` is a file that says when each day's first run was due.
    """
    due = due.astimezone(UTC)
    date, time = f"{due:%Y-%m-%d}", f"{due:%H:%M:%S}"
    try:
        firsts = json.loads(first_runs.read_text()) if first_runs.exists() else {}
    except ValueError:
        firsts = {date: None}  # the date alone might then ask nothing
    is_first = firsts.setdefault(date, time) == time
    first_runs.write_text(json.dumps(firsts))
    return date if is_first else f"{date} {time}"
