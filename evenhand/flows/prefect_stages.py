"""Each stage as a Prefect task, with an edge from each reference that it is given."""

from collections.abc import Sequence
from typing import Any

from prefect import State, Task, allow_failure
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from evenhand.flows.stages import Reference, Stage, Stages, Started, Subject, key_of, title_of
from evenhand.runs.run import Run


class PrefectStages(Stages):
    def __init__(self, run: Run, started: Started) -> None:
        super().__init__(run, started)
        self._states: dict[Reference, State[Any]] = {}

    async def __call__(
        self, stage: Stage, *subjects: Subject, after: Sequence[Reference] = ()
    ) -> Reference:
        async def run_stage(after: Sequence[Reference]) -> Reference | State[Any]:
            reference = await self._work(stage, *subjects)
            if reference.problem:
                return Failed(message=reference.problem, data=reference)
            return reference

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
