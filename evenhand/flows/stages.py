"""Running a stage's work, and the reference that it leaves for later stages."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from inspect import iscoroutinefunction
from typing import Any, Protocol

from evenhand.runs.run import Run

Stage = Callable[..., Any]
Key = tuple[str, ...]
"""A stage's name, and the labels of what it works on."""
Started = dict[Key, asyncio.Task[str | None]]
"""A run's work so far."""


class Subject(Protocol):
    """What a stage works on, if that isn't the whole run."""

    @property
    def id(self) -> tuple[str | None, ...]:
        """Its labels, such as those of a model and a benchmark."""


@dataclass(frozen=True)
class Reference:
    """Stands for a stage's output, which is in the store or, for a data set, with the run."""

    key: Key
    problem: str | None = None
    """How the stage fell short, if it did."""


def key_of(stage: Stage, *subjects: Subject) -> Key:
    name = stage.__name__.replace("_", " ")
    return name, *(label for subject in subjects for label in subject.id if label)


def title_of(key: Key) -> str:
    name, *labels = key
    return f"{name}: {' / '.join(labels)}" if labels else name


class Stages:
    """Runs each stage without Prefect. Two that share `started` do each piece of work once."""

    def __init__(self, run: Run, started: Started) -> None:
        self.run = run
        self._started = started

    async def __call__(
        self, stage: Stage, *subjects: Subject, after: Sequence[Reference] = ()
    ) -> Reference:
        """`after` are the stages that it reads from."""
        return await self._work(stage, *subjects)

    async def _work(self, stage: Stage, *subjects: Subject) -> Reference:
        """Start the work unless it is started, and wait for its end."""
        key = key_of(stage, *subjects)
        arguments = self.run, *subjects
        if key not in self._started:
            is_async = iscoroutinefunction(stage)
            work = stage(*arguments) if is_async else asyncio.to_thread(stage, *arguments)
            self._started[key] = asyncio.create_task(work)
        return Reference(key, await self._end_of(key))

    async def _end_of(self, key: Key) -> str | None:
        return await self._started[key]

    async def once(self, step: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Bookkeeping between stages, which the UI doesn't show."""
        key = (step.__name__,)
        if key not in self._started:
            self._started[key] = asyncio.create_task(step())
        await self._end_of(key)
