import asyncio

import pytest

from evenhand.calls.clients import NOT_SENT, Clients
from evenhand.core.errors import StoreError
from evenhand.models.protocol import Request, opening
from evenhand.models.spec import ModelSpec
from evenhand.storage.store import Store
from tests.support.endpoint import Failure
from tests.support.results import sql

REQUESTS = [Request(opening(None, prompt)) for prompt in "aba"]


@pytest.fixture
async def clients(endpoint):
    endpoint.answer = lambda asked: asked.prompt.upper()
    opened = Clients(Store.open(create=True))
    async with opened.cache.recording("run"):
        yield opened
    await opened.aclose()


@pytest.fixture
def client(clients, endpoint):
    return clients.of(ModelSpec(**endpoint.model(retries=0)))


def texts(calls):
    return "".join(call.result.text for call in calls)


async def test_a_request_is_sent_and_counted_once_however_it_is_fetched(clients, client, endpoint):
    first, second = await asyncio.gather(client.fetch(REQUESTS), client.fetch(REQUESTS))
    unfolded = await client.fetch(REQUESTS)
    await clients.cache.fold()
    folded = await client.fetch(REQUESTS)

    assert {texts(calls) for calls in (first, second, unfolded, folded)} == {"ABA"}
    assert [call.is_new for call in first] == [True, True, False]
    assert not any(call.is_new for call in second + unfolded + folded)
    assert (len(endpoint.requests), client.usage.sent, client.usage.stored) == (2, 2, 0)


async def test_a_reply_leaves_memory_when_it_is_folded_and_not_before(
    clients, client, endpoint, monkeypatch
):
    def locked(*arguments):
        raise StoreError("held")

    key = (await client.fetch(REQUESTS))[0].key
    with monkeypatch.context() as patch:
        patch.setattr("evenhand.calls.cache.fold", locked)
        with pytest.raises(StoreError):
            await clients.cache.fold()
    assert clients.cache.join(key) is not None

    await clients.cache.fold()
    assert clients.cache.join(key) is None
    assert len(sql("FROM calls")) == 2


async def test_a_failed_request_isnt_tried_again_by_a_later_stage(client, endpoint):
    endpoint.answer = lambda asked: Failure(500)
    for _ in range(2):
        assert {call.result.kind for call in await client.fetch(REQUESTS)} == {"transient"}
    assert (len(endpoint.requests), client.usage.failed) == (2, 2)


async def test_with_sending_off_only_stored_replies_come(clients, client, endpoint):
    await client.fetch(REQUESTS[:1])
    await clients.cache.fold()
    planning = Clients(Store.open(), sends=False).of(client.spec)
    stored, missing, _ = await planning.fetch(REQUESTS)
    assert (stored.result.text, missing.result) == ("A", NOT_SENT)
    assert (len(endpoint.requests), planning.usage.stored) == (1, 1)
