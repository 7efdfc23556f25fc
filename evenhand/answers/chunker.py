"""Feeding arms their items in chunks, so that memory doesn't grow with the size of a run."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Sequence
from dataclasses import replace
from typing import Any

from evenhand.answers import pilot
from evenhand.answers.chunk import Chunk
from evenhand.answers.protocol import Arm, Reading
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Call, Failures, Fetch, watched
from evenhand.core.records import ArmId, Item
from evenhand.models.spec import ModelSpec
from evenhand.util.concurrency import task_group

CONVERSATIONS_AT_ONCE = 20_000
"""For each model. Its arms share them equally, so a run that stops early has some of each."""
LARGEST_CHUNK = 2000
SMALLEST_CHUNK = 400
"""In conversations. Each chunk costs a few visits to the store."""
ORDINARY_CHARACTERS = 1500

Work = Callable[[Chunk, Sequence[int], Fetch], Coroutine[Any, Any, None]]
"""Takes a chunk, where its items stand in the data set, and the way to its model."""
Read = Callable[[Arm, Chunk, Fetch], Coroutine[Any, Any, Sequence[Reading]]]


def _weight(items: Sequence[Item]) -> int:
    """How many ordinary conversations one about these items counts for, by a few of them."""
    some = items[:: len(items) // 50 + 1]
    characters = sum(len(str(item.question.values.get("text", ""))) for item in some)
    return max(characters // (max(len(some), 1) * ORDINARY_CHARACTERS), 1)


class Chunker:
    def __init__(self, clients: Clients, arms: Iterable[Arm]) -> None:
        self._clients = clients
        self._unfinished = {arm.id for arm in arms}
        self.stops: dict[ArmId, str] = {}
        """Why each arm that failed its pilot was stopped."""
        self._stopped_fetch: dict[ArmId, Fetch] = {}

    def expect(self, arms: Iterable[Arm]) -> None:
        """These have another wave to come."""
        self._unfinished = {arm.id for arm in arms}

    def has_stopped(self, arm: Arm) -> bool:
        return arm.id.asked in self._stopped_fetch

    def finish(self, arm: Arm) -> None:
        """The arm needs no more calls, so its share goes to the others."""
        self._unfinished.discard(arm.id)

    def _share(self, arm: Arm) -> int:
        """How many conversations this arm may hold now."""
        sharing = sum(other.model == arm.model.label for other in self._unfinished)
        return max(CONVERSATIONS_AT_ONCE // max(sharing, 1), SMALLEST_CHUNK)

    async def try_out(self, readers: Sequence[Arm], candidates: Chunk, read: Read) -> str | None:
        """Read a few items, and stop if one of these arms can read none. Says what went wrong."""
        arm = readers[0]
        asked, base = arm.id.asked, replace(arm, strategy=arm.strategy.for_base).id.asked
        if base in self.stops and (arm.strategy.needs_base or arm.required_base_answer):
            self._stopped_fetch[asked] = self._stopped_fetch[base]
            return self.stops[base]

        calls: list[Call] = []
        failures = Failures()

        def fetch_from(model: ModelSpec) -> Fetch:
            return watched(watched(self._clients.of(model).fetch, calls.append), failures)

        fetch = fetch_from(arm.model)
        for reader in readers:
            items = pilot.pilot_items(reader, candidates.items)
            chunk = candidates._replace(items=items, fetch_from=fetch_from)
            if problem := pilot.why_hopeless(reader, await read(reader, chunk, fetch), calls):
                self.stops[asked] = problem
                self._stopped_fetch[asked] = pilot.fetch_no_more(calls, problem)
                return problem
        return failures.problem

    async def each_chunk(
        self, arm: Arm, whole: Chunk, places: Sequence[int], work: Work
    ) -> str | None:
        """Work through the items at these places, and say what went wrong if calls failed."""
        failures = Failures()

        def fetch_from(model: ModelSpec) -> Fetch:
            fetch = self._stopped_fetch.get(arm.id.asked) or self._clients.of(model).fetch
            return watched(fetch, failures)

        whole = whole._replace(fetch_from=fetch_from)
        await self._feed(arm, whole, places, work, fetch_from(arm.model))
        return failures.problem

    async def _feed(
        self, arm: Arm, whole: Chunk, places: Sequence[int], work: Work, fetch: Fetch
    ) -> None:
        items = [whole.items[place] for place in places]
        if arm.is_batched:
            # A batch job can take a day, so jobs must not wait for one another.
            await work(whole._replace(items=items), places, fetch)
            return

        conversations = min(self._share(arm), LARGEST_CHUNK)
        size = max(conversations // (arm.samples * _weight(items)), 1)
        running: set[asyncio.Task[None]] = set()
        async with task_group() as group:
            for start in range(0, len(items), size):
                while running and (len(running) + 1) * conversations > self._share(arm):
                    _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                part = slice(start, start + size)
                chunk = whole._replace(items=items[part])
                running.add(group.create_task(work(chunk, places[part], fetch)))
