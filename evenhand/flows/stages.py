"""Running a stage's work, and the reference that it leaves for later stages."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from inspect import iscoroutinefunction
from typing import Any, Protocol

from evenhand.runs.run import Run

Stage = Callable[..., Any]
Started = dict[str, asyncio.Task[str | None]]
"""A run's work so far, by its title."""


class Subject(Protocol):
    """What a stage works on, if that isn't the whole run."""

    @property
    def title(self) -> str: ...


@dataclass(frozen=True)
class Reference:
    """Stands for a stage's output, which is in the store or, for a data set, with the run."""

    title: str
    problem: str | None = None
    """How the stage fell short, if it did."""


def name_of(stage: Stage) -> str:
    return stage.__name__.replace("_", " ")


def title_of(stage: Stage, subject: Subject | None) -> str:
    if subject is None:
        return name_of(stage)
    return f"{name_of(stage)}: {subject.title}"


class Stages:
    """Runs each stage without Prefect. Two that share `started` do each piece of work once."""

    def __init__(self, run: Run, started: Started) -> None:
        self.run = run
        self._started = started

    async def __call__(
        self, stage: Stage, subject: Subject | None = None, *, after: Sequence[Reference] = ()
    ) -> Reference:
        """`after` are the stages that it reads from."""
        return await self._work(stage, subject)

    async def _work(self, stage: Stage, subject: Subject | None) -> Reference:
        """Start the work unless it is started, and wait for its end."""
        title = title_of(stage, subject)
        arguments = (self.run,) if subject is None else (self.run, subject)
        if title not in self._started:
            is_async = iscoroutinefunction(stage)
            work = stage(*arguments) if is_async else asyncio.to_thread(stage, *arguments)
            self._started[title] = asyncio.create_task(work)
        return Reference(title, await self._started[title])

    async def once(self, step: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Bookkeeping between stages, which the UI doesn't show."""
        if step.__name__ not in self._started:
            self._started[step.__name__] = asyncio.create_task(step())
        await self._started[step.__name__]
