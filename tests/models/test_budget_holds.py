"""Whatever goes wrong, a server does no more work than the budget allows."""

import asyncio
import random

import pytest

from evenhand.calls.clients import Clients
from evenhand.models.protocol import Request, opening
from evenhand.models.spec import Budget, ModelSpec
from tests.support.calls import fetch
from tests.support.endpoint import RESET, Endless, Failure, Said, error
from tests.support.seeds import seeds

pytestmark = pytest.mark.usefixtures("no_waiting")
PRICE = {"input": 100, "output": 1000}
LONGEST = {"prompt_tokens": 12, "completion_tokens": 10, "total_tokens": 22}
USD_A_CALL = (12 * 100 + 10 * 1000) / 1e6
HANG = Endless(b" ", seconds_between=1)
TURNED_AWAY = [error(429, "Slow down", {"retry-after-ms": "1"}), error(400, "No")]
AFTER_THE_WORK = [Failure(504), Failure(500), Failure(200, {"choices": []})]


@pytest.mark.parametrize("seed", seeds(20))
async def test_no_mix_of_troubles_passes_the_budget(endpoint, seed):
    chance, done = random.Random(seed), []
    trouble = chance.choice([0.2, 0.6, 1])

    def answer(asked):
        is_batch = not asked.headers
        troubles = [*AFTER_THE_WORK, None] if is_batch else [*AFTER_THE_WORK, HANG, RESET]
        if not is_batch and chance.random() < 0.1:
            return chance.choice(TURNED_AWAY)
        done.append(asked)
        if chance.random() < trouble:
            return chance.choice(troubles)
        return Said("Fine.", more={"usage": LONGEST | {"input_tokens": 12, "output_tokens": 10}})

    def sometimes(*outcomes):
        return lambda: chance.choice(outcomes) if chance.random() < trouble / 2 else None

    endpoint.answer = answer
    endpoint.cancels = sometimes(True)
    endpoint.after_creating = sometimes(RESET, Failure(502))
    endpoint.on_poll = sometimes(Failure(400), Failure(404), Failure(500), RESET)
    most = chance.randint(1, 30)
    budget = chance.choice([Budget(calls=most), Budget(usd=most * USD_A_CALL)])

    clients = Clients(None, budget=budget)
    lots = []
    for name in "ab":
        settings = {"name": name, "model": name, "price": PRICE, "batch": chance.random() < 0.5}
        settings["provider"] = chance.choice(["openai", "anthropic"])
        settings["timeout"] = 5 if settings["batch"] else 0.1
        client = clients.of(ModelSpec(**endpoint.model(**settings)))
        for lot in range(2):
            prompts = (f"{lot} {number}" for number in range(8))
            lots.append(client.fetch([Request(opening(None, text), 0, 10) for text in prompts]))
    await asyncio.gather(*lots)
    await clients.aclose()
    assert len(done) <= most


def test_a_server_that_outlasts_the_timeout_does_what_the_budget_allows(endpoint):
    endpoint.answer = lambda asked: HANG
    model = endpoint.model(timeout=0.3, price=PRICE, max_tokens=10)
    usage = fetch(model, 8, budget={"calls": 2}).usage
    assert len(endpoint.requests) == usage.wasted == 2
    assert usage.spent.usd == usage.assumed_usd >= 2 * USD_A_CALL


@pytest.mark.parametrize(("trouble", "tries"), [(HANG, 3), (Failure(504), 3), (Failure(503), 13)])
def test_a_try_that_costs_gets_few_retries(endpoint, trouble, tries):
    endpoint.answer = lambda asked: trouble
    assert fetch(endpoint.model(timeout=0.3), 1).faults
    assert len(endpoint.requests) == tries


def test_a_try_that_is_turned_away_uses_up_nothing(endpoint):
    endpoint.answer = lambda asked: TURNED_AWAY[0] if len(endpoint.requests) % 2 else "Fine."
    fetched = fetch(endpoint.model(), 4, budget={"calls": 4})
    assert (fetched.faults, fetched.usage.wasted) == ([], 0)
