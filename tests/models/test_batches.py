import asyncio

import openai.types

from evenhand.calls.clients import Clients
from evenhand.models.protocol import Reply, Request, opening
from evenhand.models.spec import ModelSpec
from tests.support.calls import fetch


async def test_jobs_past_the_accounts_queue_are_made_smaller_and_go_in_turn(endpoint):
    endpoint.queue_limit = 10
    clients = Clients(None)
    client = clients.of(ModelSpec(**endpoint.model(batch=True, retries=0)))
    lots = [[Request(opening(None, f"{size} {n}")) for n in range(size)] for size in (8, 30, 25)]
    fetched = await asyncio.gather(*map(client.fetch, lots))
    await clients.aclose()

    assert all(isinstance(call.result, Reply) for calls in fetched for call in calls)
    assert len(endpoint.requests) == 63
    assert len(endpoint.jobs) < 20
    for job in endpoint.jobs.values():
        openai.types.Batch.model_validate(job["ended"])


def test_a_queue_that_others_have_filled_stops_the_model(endpoint):
    endpoint.queue_limit = 0
    assert "batch queue is full" in str(fetch(endpoint.model(batch=True), 8).stopped)
    assert len(endpoint.jobs) == 4
