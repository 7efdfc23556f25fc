"""What code that needs replies is given, and what it gets back."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from evenhand.models.protocol import Fault, Reply, Request


class Call(NamedTuple):
    key: str
    request: Request
    result: Reply | Fault
    is_new: bool
    """Whether it went to the model just now, and so was neither stored nor fetched before."""


Fetch = Callable[[Sequence[Request]], Awaitable[list[Call]]]
"""Gives a call for each request, in order."""
Watch = Callable[[Call], None]


def watched(fetch: Fetch, watch: Watch) -> Fetch:
    async def fetch_and_watch(requests: Sequence[Request]) -> list[Call]:
        calls = await fetch(requests)
        for call in calls:
            watch(call)
        return calls

    return fetch_and_watch


def once_each(fetch: Fetch) -> Fetch:
    """Wrap a fetch so that a request that was made before gets the same call."""
    made: dict[Request, Call] = {}

    async def fetch_new(requests: Sequence[Request]) -> list[Call]:
        if new := [request for request in dict.fromkeys(requests) if request not in made]:
            made.update(zip(new, await fetch(new), strict=True))
        return [made[request] for request in requests]

    return fetch_new


def describe_failures(count: int, first: Fault | None) -> str:
    return f"{count:,} calls failed, the first because {first}"


class Failures:
    """Watches for the calls that fail in one stage."""

    def __init__(self) -> None:
        self._count = 0
        self._first: Fault | None = None

    def __call__(self, call: Call) -> None:
        if call.is_new and isinstance(call.result, Fault):
            self._count += 1
            self._first = self._first or call.result

    @property
    def problem(self) -> str | None:
        return describe_failures(self._count, self._first) if self._count else None
