"""Requests through the one cached path, with no benchmark around them."""

import asyncio
from typing import NamedTuple

from evenhand.calls.clients import Clients
from evenhand.calls.usage import Usage
from evenhand.models.protocol import Fault, Request, opening
from evenhand.models.spec import Budget, ModelSpec
from evenhand.runs.plan import new_run_id
from evenhand.runs.record import usage_notes
from evenhand.storage.store import Store


class Fetched(NamedTuple):
    results: list
    usage: Usage
    stopped: Fault | None

    @property
    def faults(self):
        return [result for result in self.results if isinstance(result, Fault)]

    @property
    def notes(self):
        return " ".join(note.text for note in usage_notes({"model": self.usage}))


def fetch(model, count=4, budget=None, **of_requests):
    """`count` requests, whose prompts are "question 0" and so on, in a run of their own."""
    spec = ModelSpec(**model)
    settings = {"temperature": spec.temperature, "max_tokens": spec.max_tokens} | of_requests
    requests = [Request(opening(None, f"question {n}"), **settings) for n in range(count)]

    async def fetch_all():
        clients = Clients(Store.open(create=True), budget=budget and Budget(**budget))
        client = clients.of(spec)
        async with clients.cache.recording(new_run_id()):
            calls = await client.fetch(requests)
            await clients.aclose()
        return Fetched([call.result for call in calls], client.usage, client.driver.stopped)

    return asyncio.run(fetch_all())
