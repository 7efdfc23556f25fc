"""Each stage as a Prefect task, with an edge from each reference that it is given."""

import asyncio
from collections.abc import Sequence
from typing import Any

from prefect import State, Task, allow_failure, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from evenhand.core.errors import EvenhandError
from evenhand.flows.stages import Key, Reference, Stage, Stages, Started, Subject, key_of, title_of
from evenhand.runs.run import Run
from evenhand.util.text import printable


def failed(problem: str, data: object) -> State[Any]:
    """The end of a task or a flow, with the reason in its log in place of a traceback."""
    get_run_logger().error("%s", printable(problem))
    return Failed(message=printable(problem), data=data)


class PrefectStages(Stages):
    """Shows work that plain `Stages` are doing, which goes on whatever becomes of Prefect."""

    def __init__(self, run: Run, started: Started) -> None:
        super().__init__(run, started)
        self._states: dict[Reference, State[Any]] = {}

    async def _end_of(self, key: Key) -> str | None:
        return await asyncio.shield(self._started[key])

    async def __call__(
        self, stage: Stage, *subjects: Subject, after: Sequence[Reference] = ()
    ) -> Reference:
        async def run_stage(after: Sequence[Reference]) -> Reference | State[Any]:
            try:
                reference = await self._work(stage, *subjects)
            except EvenhandError as error:
                return failed(str(error), error)
            return failed(reference.problem, reference) if reference.problem else reference

        key = key_of(stage, *subjects)
        task: Any = Task(
            run_stage,
            name=key[0],
            task_run_name=lambda: title_of(key),
            cache_policy=NO_CACHE,  # DuckDB is the cache
            persist_result=False,
        )
        # Prefect turns each state into the reference in it. A stage that fell short stops no other.
        inputs = [allow_failure(self._states[reference]) for reference in after]
        state = await task(inputs, return_state=True)
        # The work is done, so this only gives its reference or raises its error.
        reference = await self._work(stage, *subjects)
        self._states[reference] = state
        return reference
