"""The names of flow runs, and the way from one back to the run in the store."""

import re
from typing import Any

from coolname.data import config as word_lists
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterName
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort

from evenhand.util.workspace import RUN_ID


def _is_made_up(name: str) -> bool:
    """Prefect and its form offer an adjective and an animal, as in "brave-otter"."""
    first, _, last = name.partition("-")
    lists: dict[str, Any] = word_lists
    animals = (listed["words"] for kind, listed in lists.items() if kind.startswith("animal"))
    return first.isalpha() and any(last in some for some in animals)


def name_for(flow_run: FlowRun, experiment: str, run_id: str) -> tuple[str, list[str]]:
    """A name that the user gave is kept, and the run's id is then among the tags."""
    is_ours = re.fullmatch(f"{re.escape(experiment)} {RUN_ID}", flow_run.name)
    tags = [tag for tag in flow_run.tags if not re.fullmatch(RUN_ID, tag)]
    if is_ours or flow_run.auto_scheduled or _is_made_up(flow_run.name):
        return f"{experiment} {run_id}", tags
    return flow_run.name, [*tags, run_id]


async def run_id_of(name: str) -> str | None:
    """Of the latest flow run that the user gave this name."""
    named = FlowRunFilter(name=FlowRunFilterName(any_=[name]))
    async with get_client() as client:
        found = await client.read_flow_runs(flow_run_filter=named, sort=FlowRunSort.START_TIME_DESC)
    tags = (tag for flow_run in found for tag in flow_run.tags)
    return next((tag for tag in tags if re.fullmatch(RUN_ID, tag)), None)
