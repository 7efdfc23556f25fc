import asyncio

import openai.types
import pytest

from evenhand.calls.clients import Clients
from evenhand.models.protocol import Reply, Request, opening
from evenhand.models.spec import ModelSpec
from tests.support.calls import fetch
from tests.support.endpoint import RESET, Failure


@pytest.fixture(params=["openai", "anthropic"])
def model(request, endpoint, no_waiting):
    return endpoint.model(provider=request.param, batch=True)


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


def test_a_cancelled_job_stops_the_model_and_keeps_what_it_did(endpoint, model):
    endpoint.cancels = lambda: True
    fetched = fetch(model)
    assert (len(endpoint.jobs), len(fetched.faults)) == (1, 3)
    assert "job-0 was cancelled" in str(fetched.stopped)

    endpoint.cancels = lambda: False
    assert not fetch(model).faults
    assert len(endpoint.requests) == 4


def test_a_cancelled_job_is_the_last_of_those_that_go_in_turn(endpoint):
    endpoint.queue_limit, endpoint.cancels = 4, lambda: True
    assert len(fetch(endpoint.model(batch=True), 8).faults) == 7
    assert len(endpoint.jobs) == 2


@pytest.mark.parametrize("trouble", [Failure(400), Failure(401), Failure(404), Failure(200, "?")])
def test_a_job_is_bought_once_whatever_its_polls_get(endpoint, model, trouble):
    endpoint.on_poll = lambda: trouble
    assert "Run again to collect it" in str(fetch(model).stopped)

    troubles = [trouble]
    endpoint.on_poll = lambda: troubles.pop() if troubles else None
    assert not fetch(model).faults
    assert len(endpoint.jobs) == 1


def test_a_job_whose_id_never_came_is_not_bought_again(endpoint, model):
    endpoint.after_creating = lambda: RESET
    assert "may have been started" in str(fetch(model).stopped)
    assert len(endpoint.jobs) == 1


async def test_a_stop_while_a_job_is_being_created_keeps_its_id(endpoint, model, home):
    clients, loop = Clients(None), asyncio.get_running_loop()
    fetching = asyncio.create_task(
        clients.of(ModelSpec(**model)).fetch([Request(opening(None, "?"))])
    )
    endpoint.cancels = lambda: not loop.call_soon_threadsafe(fetching.cancel)
    await asyncio.wait([fetching])
    await clients.aclose()
    assert (fetching.cancelled(), len(list(home.glob("batches/*/*.json")))) == (True, 1)


def test_a_jobs_files_go_only_once_its_replies_are_kept(endpoint, model, home, monkeypatch):
    with monkeypatch.context() as patch:  # as if the run were killed at its end
        patch.setattr("evenhand.calls.cache.ReplyCache.replies_kept", False)
        fetch(model)
    assert not endpoint.deleted

    assert fetch(model).usage.stored == 4
    assert not any(endpoint.files.values())
    assert not list(home.glob("batches/*/*"))


def test_a_job_that_got_a_5xx_may_be_running_so_it_is_counted_and_seldom_sent(endpoint, model):
    endpoint.after_creating = lambda: Failure(502)
    assert (fetch(model).usage.wasted, len(endpoint.jobs)) == (12, 3)
