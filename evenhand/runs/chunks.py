"""Feeding arms their items in chunks, so that memory doesn't grow with the size of a run."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping

from evenhand.answers.base import BaseQuestion
from evenhand.answers.chunk import Chunk
from evenhand.answers.protocol import Arm
from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Failures, Fetch, watched
from evenhand.concurrency import task_group

CONVERSATIONS_IN_A_CHUNK = 2000
CONVERSATIONS_AT_ONCE = 3 * CONVERSATIONS_IN_A_CHUNK
"""For each model. One chunk's calls go on while another is read, or waits for its last reply."""

Work = Callable[[Chunk, range, Fetch], Awaitable[None]]
"""Takes a chunk, where its items stand in the data set, and the way to its model."""


class _Room:
    """A semaphore whose holders each take their own amount, first come first served."""

    def __init__(self) -> None:
        self._free = CONVERSATIONS_AT_ONCE
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def take(self, amount: int) -> None:
        async with self._queue:
            while self._free < amount:
                self._freed.clear()
                await self._freed.wait()
            self._free -= amount

    def give_back(self, amount: int) -> None:
        self._free += amount
        self._freed.set()


class Chunker:
    def __init__(
        self,
        clients: Clients,
        datasets: Mapping[str, Dataset],
        base_questions: Mapping[str, Mapping[str, BaseQuestion]],
    ) -> None:
        self._clients = clients
        self._datasets = datasets
        self._base_questions = base_questions
        self._rooms: dict[str, _Room] = defaultdict(_Room)

    async def each_chunk(self, arm: Arm, work: Work) -> str | None:
        """Work through an arm's items, and say what went wrong if calls failed on the way."""
        failures = Failures()
        await self._feed(arm, work, watched(self._clients.of(arm.model).fetch, failures))
        return failures.problem

    async def _feed(self, arm: Arm, work: Work, fetch: Fetch) -> None:
        """Arms of one model take turns, so a run that stops early has some of each."""
        dataset = self._datasets[arm.benchmark]
        bases = self._base_questions.get(arm.benchmark, {})
        if arm.model.batch:
            # A batch job can take a day, so jobs must not wait for one another.
            whole = Chunk(dataset.items, bases, dataset.examples)
            await work(whole, range(len(dataset.items)), fetch)
            return

        room = self._rooms[arm.model.label]

        def conversations(places: range) -> int:
            return min(len(places) * arm.samples, CONVERSATIONS_AT_ONCE)

        async def work_on(places: range) -> None:
            items = dataset.items[places.start : places.stop]
            try:
                await work(Chunk(items, bases, dataset.examples), places, fetch)
            finally:
                room.give_back(conversations(places))

        size = max(1, CONVERSATIONS_IN_A_CHUNK // arm.samples)
        async with task_group() as group:
            for start in range(0, len(dataset.items), size):
                places = range(start, min(start + size, len(dataset.items)))
                await room.take(conversations(places))
                group.create_task(work_on(places))
