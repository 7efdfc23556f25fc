"""Running experiments from Python."""

import asyncio
import logging
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from evenhand.errors import InputError, RunError
from evenhand.experiment.loading import load
from evenhand.experiment.schema import Experiment
from evenhand.flows.runtime import run_flow
from evenhand.storage.store import Store

if TYPE_CHECKING:
    from polars import DataFrame

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    """A finished run. The frames are its rows of the SQL views of the same names."""

    run_id: str
    status: str
    """`complete`, or `incomplete` if some calls got no reply."""
    problem: str | None
    """Why the run is incomplete, or which gates failed."""
    report: Path
    _store: Store

    def _view(self, name: str) -> "DataFrame":
        frame: DataFrame = self._store.frame(f"FROM {name} WHERE run_id = ?", self.run_id)
        return frame

    @cached_property
    def metrics(self) -> "DataFrame":
        return self._view("metrics")

    @cached_property
    def comparisons(self) -> "DataFrame":
        return self._view("comparisons")

    @cached_property
    def answers(self) -> "DataFrame":
        return self._view("answers")


async def arun(experiment: Experiment | str | PathLike[str]) -> Result:
    """The async twin of `run`."""
    if not isinstance(experiment, Experiment):
        experiment = load(Path(experiment))
    try:
        run_id, problem = await run_flow(experiment), None
    except RunError as error:
        if error.exit_status == InputError.exit_status:
            raise InputError(str(error)) from None
        run_id, problem = error.run_id, str(error)
        logging.getLogger("evenhand").warning("Run %s: %s", run_id, problem)
    store = await asyncio.to_thread(Store.open)
    status = (await asyncio.to_thread(store.run, run_id))["status"]
    return Result(run_id, status, problem, store.workspace.report(run_id), store)


def run(experiment: Experiment | str | PathLike[str]) -> Result:
    """Run an experiment, given as a file's path or an `Experiment`.

    Bad input raises `InputError`. A run that stops early or fails a gate still gives its result,
    with `problem` set.
    """
    return wait_for(arun(experiment))


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, also where a loop is running already, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _wait_in_thread(work)
    return asyncio.run(work)


def _wait_in_thread(work: Coroutine[Any, Any, T]) -> T:
    tasks: list[asyncio.Task[T]] = []

    async def tracked() -> T:
        tasks.append(asyncio.create_task(work))
        return await tasks[0]

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, tracked()).result()
        except KeyboardInterrupt:
            with suppress(IndexError, RuntimeError):
                tasks[0].get_loop().call_soon_threadsafe(tasks[0].cancel)
            raise
