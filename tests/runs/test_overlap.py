from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support.endpoint import Failure
from tests.support.processes import wait_until
from tests.support.results import figures
from tests.support.runs import experiment, stages_beside_others
from tests.support.samples import using

pytestmark = pytest.mark.shares_store


def run_stages(*arguments):
    return stages_beside_others(experiment(*arguments))


def test_identical_runs_at_once_buy_each_call_once(endpoint, starter, home):
    endpoint.answer, endpoint.delay = starter.right, 0.1
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(run_stages, [endpoint.model()] * 2)
    assert (len(endpoint.requests), figures(first)) == (64, figures(second))
    assert not list(home.glob("claims/*.json"))


def test_a_run_that_asks_other_questions_doesnt_wait(endpoint, starter):
    released = Event()

    def answer(asked):
        is_held = "step by step" not in asked.prompt and not released.is_set()
        return Failure(429, "", {"retry-after-ms": "50"}) if is_held else starter.right(asked)

    endpoint.answer = answer
    with ThreadPoolExecutor() as threads:
        held = threads.submit(run_stages, endpoint.model(), using("default", limit=1))
        wait_until(lambda: endpoint.requests)
        other = threads.submit(run_stages, endpoint.model(), using("cot", limit=1))
        try:
            assert other.result(timeout=60).passed
        finally:
            released.set()
        assert held.result().passed
