"""Running a stage's work, and the reference that it leaves for later stages."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import iscoroutinefunction
from typing import Any, Protocol

from evenhand.runs.context import RunContext

Stage = Callable[..., Any]
Key = tuple[str, ...]
"""A stage's name, and the labels of what it works on."""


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
    """Runs a run's stages. `pipeline.PrefectStages` makes each of these calls inside a task."""

    def __init__(self, run: RunContext) -> None:
        self.run = run

    async def __call__(
        self, stage: Stage, *subjects: Subject, after: Sequence[Reference] = ()
    ) -> Reference:
        """Do a stage's work. `after` are the stages that it reads from."""
        if iscoroutinefunction(stage):
            problem = await stage(self.run, *subjects)
        else:
            problem = await asyncio.to_thread(stage, self.run, *subjects)
        return Reference(key_of(stage, *subjects), problem)
