"""A run's work: one walk through the graph, and how it ended."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from evenhand.core.errors import InputError, RunError
from evenhand.experiment.schema import Experiment
from evenhand.flows.cluster import Cluster
from evenhand.flows.graph import run_stages
from evenhand.flows.progress import showing
from evenhand.flows.stages import Stages
from evenhand.preflight.checks import checked_run
from evenhand.runs import record
from evenhand.runs.context import RunContext
from evenhand.runs.overlap import being_present

INCOMPLETE = 1
GATE_FAILED = 3


@asynccontextmanager
async def open_run(experiment: Experiment) -> AsyncIterator[RunContext]:
    """Check the experiment. While the run is open, replies are kept and progress is shown."""
    place = Cluster(experiment.dask).place if experiment.dask else None
    run = await asyncio.to_thread(checked_run, experiment, place=place)
    with being_present(run):
        async with record.recording(run), showing(run.clients.usage):
            yield run


class Work:
    """The walk has an asyncio task of its own, so it can outlive a flow whose server is lost.

    It is stopped on leaving the `async with`.
    """

    def __init__(self, run: RunContext) -> None:
        self.run = run
        self.started = asyncio.Event()
        self._walk: asyncio.Task[str | None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    def start(self, stages: type[Stages] = Stages) -> asyncio.Task[str | None]:
        """Start the walk in the caller's context, unless it has been started, and give it.

        So the stages run in tasks if a flow calls this first, and otherwise without Prefect. The
        walk's result says which gates failed, if any did.
        """
        if self._walk is None:
            self._walk = asyncio.create_task(run_stages(stages(self.run)))
            self.started.set()
        return self._walk

    async def stop(self) -> None:
        """Cancel the walk. If it hasn't started, it never will."""
        walk = self.start()
        walk.cancel()
        await asyncio.gather(walk, return_exceptions=True)


def outcome(run: RunContext, failed_gates: str | None) -> str:
    """Give a finished run's id, or raise RunError if it is incomplete or a gate failed."""
    shortfall = record.shortfall(run)
    has_verdict = failed_gates and _has_replies(run)
    if shortfall and _is_misconfigured(run) and not has_verdict:
        raise RunError(shortfall, run.id, InputError.exit_status)
    if failed_gates:
        problem = "\n".join(filter(None, (shortfall, failed_gates)))
        raise RunError(problem, run.id, GATE_FAILED)
    if shortfall:
        raise RunError(shortfall, run.id, INCOMPLETE)
    return run.id


def _has_replies(run: RunContext) -> bool:
    return any(usage.sent or usage.stored for usage in run.clients.usage.values())


def _is_misconfigured(run: RunContext) -> bool:
    """Tell whether a model was turned away from its first call on, which is bad input."""
    for client in run.clients.opened:
        stop, usage = client.driver.stopped, client.usage
        if stop and stop.kind in ("misconfigured", "rejected") and not usage.sent:
            return True
        fault = usage.first_fault
        if fault and fault.kind == "misconfigured" and not (usage.sent or usage.stored):
            return True
    return False
