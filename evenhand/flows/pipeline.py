"""The body of every flow: the graph's stages as Prefect tasks, and the state that it ends in.

Prefect runs a task in this process and tells its server afterwards, from a queue. So the stages go
on when the server dies, and only the flow's own start and end wait for it.
"""

from collections.abc import Sequence
from contextlib import suppress
from traceback import format_tb
from typing import Any

from prefect import State, Task, allow_failure, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Crashed, Failed

from evenhand.core.errors import EvenhandError, RunError
from evenhand.flows import publish
from evenhand.flows.stages import Reference, Stage, Stages, Subject, key_of, title_of
from evenhand.flows.work import GATE_FAILED, Work, outcome
from evenhand.runs.context import RunContext
from evenhand.util.installed import failure


def stopped() -> State[Any]:
    message = "The run was stopped. Its replies are kept, and to run it again goes on from there."
    get_run_logger().warning(message)
    return Crashed(message=message)


def failed(problem: str, data: object) -> State[Any]:
    """End a task or a flow, with the reason in its log in place of a traceback."""
    get_run_logger().error("%s", publish.for_prefect(problem))
    return Failed(message=publish.for_prefect(problem), data=data)


def unexpected(error: Exception) -> State[Any]:
    """End as `failed` does. Prefect's own traceback would have the error's words too."""
    get_run_logger().error("%s", "".join(format_tb(error.__traceback__)))
    return failed(f"evenhand {failure(error)}", error)


class PrefectStages(Stages):
    """Runs each stage inside a task, with an edge from each reference that it is given."""

    def __init__(self, run: RunContext) -> None:
        super().__init__(run)
        self._states: dict[Reference, State[Any]] = {}

    async def __call__(
        self, stage: Stage, *subjects: Subject, after: Sequence[Reference] = ()
    ) -> Reference:
        do_work = super().__call__
        ending: Reference | Exception | None = None

        async def run_stage(after: Sequence[Reference]) -> Reference | State[Any]:
            nonlocal ending
            try:
                ending = await do_work(stage, *subjects)
            except EvenhandError as error:
                ending = error
                return failed(str(error), error)
            except Exception as error:
                ending = error
                return unexpected(error)
            return failed(ending.problem, ending) if ending.problem else ending

        key = key_of(stage, *subjects)
        task: Any = Task(
            run_stage,
            name=key[0],
            task_run_name=lambda: title_of(key),
            cache_policy=NO_CACHE,  # DuckDB is the cache
            persist_result=False,
            retries=0,  # whatever the user's default is, since each call has its own
        )
        state = None
        with suppress(Exception):  # Prefect's own errors are no reason to fail a run
            state = await task(self._inputs(after), return_state=True)
        if ending is None:  # Prefect never got as far as the work
            ending = await do_work(stage, *subjects)
        if isinstance(ending, Exception):
            raise ending
        if state is not None and state.is_final():
            self._states[ending] = state
        return ending

    def _inputs(self, after: Sequence[Reference]) -> list[Any]:
        """Give the states of earlier stages, which Prefect turns into edges and references."""
        states = [self._states[reference] for reference in after if reference in self._states]
        return [allow_failure(state) for state in states]  # one that fell short stops no other


async def run_as_tasks(work: Work, parameters: dict[str, Any] | None = None) -> State[Any]:
    """Do the work inside the current flow, and give the state for the flow to end in."""
    run = work.run
    walk = work.start(PrefectStages)
    await publish.follow(run, walk, parameters)
    if walk.cancelled():
        return stopped()

    try:
        outcome(run, failed_gates=walk.result())
    except RunError as error:
        if error.exit_status == GATE_FAILED:
            await publish.gate_failed(run, str(walk.result()))
        state = failed(str(error), error)
        await publish.results(run)
        return state
    except EvenhandError as error:
        return failed(str(error), error)
    except Exception as error:
        return unexpected(error)
    first_finding = await publish.results(run)
    return Completed(message=first_finding, data=run.id)
