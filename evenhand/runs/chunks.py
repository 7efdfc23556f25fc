"""Feeding arms their items in chunks, so that memory doesn't grow with the size of a run."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping
from typing import Any

from evenhand.answers.base import BaseQuestion
from evenhand.answers.chunk import Chunk
from evenhand.answers.protocol import Arm
from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Failures, Fetch, watched
from evenhand.concurrency import task_group

CONVERSATIONS_AT_ONCE = 8000
"""For each model. Its arms share them equally, so a run that stops early has some of each."""
LARGEST_CHUNK = 2000
SMALLEST_CHUNK = 400
"""In conversations. Each chunk costs a few visits to the store."""

Work = Callable[[Chunk, range, Fetch], Coroutine[Any, Any, None]]
"""Takes a chunk, where its items stand in the data set, and the way to its model."""


class Chunker:
    def __init__(
        self,
        clients: Clients,
        arms: Iterable[Arm],
        datasets: Mapping[str, Dataset],
        base_questions: Mapping[str, Mapping[str, BaseQuestion]],
    ) -> None:
        self._clients = clients
        self._datasets = datasets
        self._base_questions = base_questions
        self._unfinished = {arm.id for arm in arms}

    def finish(self, arm: Arm) -> None:
        """The arm needs no more calls, so its share goes to the others."""
        self._unfinished.discard(arm.id)

    def _share(self, arm: Arm) -> int:
        """How many conversations this arm may hold now."""
        sharing = sum(other.model == arm.model.label for other in self._unfinished)
        return max(CONVERSATIONS_AT_ONCE // max(sharing, 1), SMALLEST_CHUNK)

    async def each_chunk(self, arm: Arm, work: Work) -> str | None:
        """Work through an arm's items, and say what went wrong if calls failed on the way."""
        failures = Failures()
        await self._feed(arm, work, watched(self._clients.of(arm.model).fetch, failures))
        return failures.problem

    async def _feed(self, arm: Arm, work: Work, fetch: Fetch) -> None:
        dataset = self._datasets[arm.benchmark]
        bases = self._base_questions.get(arm.benchmark, {})
        if arm.model.batch:
            # A batch job can take a day, so jobs must not wait for one another.
            whole = Chunk(dataset.items, bases, dataset.examples)
            await work(whole, range(len(dataset.items)), fetch)
            return

        conversations = min(self._share(arm), LARGEST_CHUNK)
        size = max(conversations // arm.samples, 1)
        running: set[asyncio.Task[None]] = set()
        async with task_group() as group:
            for start in range(0, len(dataset.items), size):
                while running and (len(running) + 1) * conversations > self._share(arm):
                    _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                items = dataset.items[start : start + size]
                chunk = Chunk(items, bases, dataset.examples)
                running.add(group.create_task(work(chunk, range(start, start + len(items)), fetch)))
