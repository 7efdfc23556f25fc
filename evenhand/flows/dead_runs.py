"""Closing flow runs whose process has died, which Prefect would show as Running for good.

Each flow run leaves a note in the workspace, under a lock that dies with its process. The note
also says how the run ended, in case the server wasn't there to hear it.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import UUID

from prefect import State, get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run as current
from prefect.states import Crashed

from evenhand.flows.publish import UI_TROUBLE
from evenhand.util.presence import Presence
from evenhand.util.workspace import Workspace

UNDER_WAY = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]
DIED = "Its process ended before the run did. Its replies are kept, and Retry goes on from there."


def presence_of(flow_run_id: object) -> Presence:
    return Presence(Workspace.current().flow_runs, str(flow_run_id))


@asynccontextmanager
async def reporting() -> AsyncIterator[Callable[[State[Any]], State[Any]]]:
    """Leave this flow run's note. The flow passes its last state through the function given."""
    with presence_of(current.id) as presence:
        presence.write(None)

        def report(state: State[Any]) -> State[Any]:
            note = {"type": state.type.value, "name": state.name, "message": state.message}
            with suppress(OSError):
                presence.write(note)
            return state

        closing = asyncio.create_task(close_dead_runs())
        try:
            yield report
            await asyncio.wait([closing], timeout=5)
        finally:
            closing.cancel()
            await asyncio.gather(closing, return_exceptions=True)


async def close(client: PrefectClient, flow_run: FlowRun) -> None:
    """End a flow run and its tasks, in the state that its note gives, or else as Crashed."""
    note = presence_of(flow_run.id).read()
    state: State[Any] = State(**note) if note else Crashed(message=DIED)
    await client.set_flow_run_state(flow_run.id, state, force=True)
    by_id = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run.id]))
    for task_run in await client.read_task_runs(flow_run_filter=by_id):
        if task_run.state_type in UNDER_WAY:
            lost: State[Any] = Crashed(message="The end of this stage wasn't reported.")
            await client.set_task_run_state(task_run.id, lost, force=True)


async def close_dead_runs() -> None:
    notes = Presence.all_in(Workspace.current().flow_runs)
    gone = [note for note in notes if not note.is_there]
    if not gone:
        return
    with suppress(*UI_TROUBLE):
        async with get_client() as client:
            for note in gone:
                with suppress(ObjectNotFound, ValueError):
                    flow_run = await client.read_flow_run(UUID(note.name))
                    # A retry is Pending until its new process takes the note over.
                    if flow_run.state_type == StateType.PENDING or note.is_there:
                        continue
                    if flow_run.state_type in UNDER_WAY:
                        await close(client, flow_run)
                note.remove()
