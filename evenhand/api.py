"""Running experiments from Python."""

import asyncio
import logging
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from evenhand.core.errors import InputError, RunError
from evenhand.experiment.loading import load
from evenhand.experiment.schema import Experiment
from evenhand.flows.launch import launch
from evenhand.storage.runs import find_run
from evenhand.storage.store import Store
from evenhand.util.concurrency import wait_for

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True)
class Result:
    """A finished run. The frames are its rows of the SQL views of the same names."""

    run_id: str
    status: str
    """`complete`, or `incomplete` if some calls got no reply."""
    problem: str | None
    """Why the run is incomplete, and which gates failed."""
    report: Path
    _store: Store

    @property
    def passed(self) -> bool:
        """Whether the run is complete and no gate failed."""
        return self.status == "complete" and self.problem is None

    @cached_property
    def findings(self) -> "DataFrame":
        return self._store.frame("findings", self.run_id)

    @cached_property
    def cases(self) -> "DataFrame":
        return self._store.frame("cases", self.run_id)

    @cached_property
    def metrics(self) -> "DataFrame":
        return self._store.frame("metrics", self.run_id)

    @cached_property
    def comparisons(self) -> "DataFrame":
        return self._store.frame("comparisons", self.run_id)

    @cached_property
    def answers(self) -> "DataFrame":
        return self._store.frame("answers", self.run_id)

    @cached_property
    def recommendations(self) -> "DataFrame":
        return self._store.frame("recommendations", self.run_id)


async def arun(experiment: Experiment | str | PathLike[str]) -> Result:
    """The async twin of `run`."""
    if not isinstance(experiment, Experiment):
        experiment = load(Path(experiment))
    try:
        run_id, problem = await launch(experiment), None
    except RunError as error:
        if error.exit_status == InputError.exit_status:
            raise InputError(str(error)) from None
        run_id, problem = error.run_id, str(error)
        logging.getLogger("evenhand").warning("Run %s: %s", run_id, problem)
    store = await asyncio.to_thread(Store.open)
    status = (await asyncio.to_thread(find_run, store, run_id)).status
    return Result(run_id, status, problem, store.workspace.report(run_id), store)


def run(experiment: Experiment | str | PathLike[str]) -> Result:
    """Run an experiment, given as a file's path or an `Experiment`.

    Bad input raises `InputError`. A run that stops early or fails a gate still gives its result,
    with `problem` set.
    """
    return wait_for(arun(experiment))
