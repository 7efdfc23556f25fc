"""The flows that are deployed. Stored deployments point at them, so their names must stay."""

import asyncio
from datetime import UTC
from pathlib import Path

from filelock import AsyncFileLock
from prefect import flow
from prefect.runtime import flow_run

from evenhand.experiment.loading import assemble, load
from evenhand.experiment.schema import Experiment
from evenhand.flows.launch import open_run
from evenhand.flows.pipeline import run_pipeline
from evenhand.runs.history import stored_experiment
from evenhand.storage.store import Store


async def _run(experiment: Experiment) -> str:
    async with open_run(experiment) as run:
        return await run_pipeline(run, {})


@flow(name="evenhand-ad-hoc", persist_result=False)
async def ad_hoc(
    experiment: str = "",
    models: list[str] = [],  # noqa: B006
    benchmarks: list[str] = [],  # noqa: B006
    strategies: list[str] = [],  # noqa: B006
    limit: int | None = None,
    epoch: str = "",
) -> str:
    """Run an experiment now. A field that is filled in replaces what the file says.

    Args:
        experiment: The path of an experiment file, on the machine that runs it.
        models: Each as provider:model, or a model's name in the file.
        benchmarks: Such as starter, winobias or bbq, or a label in the file.
        strategies: Such as default, ddp or cot+sc.
        limit: Pairs, groups or scenarios for each subset.
        epoch: Any text asks afresh, beside the stored replies.
    """
    file = Path(experiment) if experiment else None
    return await _run(assemble(file, models, benchmarks, strategies, limit, epoch or None))


@flow(name="evenhand-rerun", persist_result=False)
async def rerun(run_id: str, epoch: str = "") -> str:
    """Run a past run again, from its stored configuration.

    Args:
        run_id: The end of that flow run's name, or an id from `evenhand runs`.
        epoch: Any text asks afresh, beside the stored replies.
    """
    store = await asyncio.to_thread(Store.open)
    return await _run(
        await asyncio.to_thread(stored_experiment, store, run_id.strip(), epoch or None)
    )


@flow(name="evenhand-nightly", persist_result=False)
async def nightly(experiment: str, night: str = "") -> str:
    """Ask afresh under the night's epoch, and judge the gates. A retry of one night resumes it.

    Args:
        experiment: The path of an experiment file, on the machine that runs it.
        night: By default the date (UTC) that the run was scheduled for.
    """
    loaded = load(Path(experiment))
    night = night or f"{flow_run.scheduled_start_time.astimezone(UTC):%Y-%m-%d}"
    loaded.epoch = f"{loaded.epoch} {night}".strip()
    store = await asyncio.to_thread(Store.open, create=True)
    async with AsyncFileLock(store.workspace.home / "nightly.lock"):
        return await _run(loaded)
