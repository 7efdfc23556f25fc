from collections import Counter

import pytest

from evenhand.answers import chunker
from evenhand.tasks import extract
from tests.support.results import figures, sql
from tests.support.runs import run_stages
from tests.support.samples import BOTH, using


@pytest.fixture
def shrink_chunks(monkeypatch):
    def shrink():
        monkeypatch.setattr(chunker, "LARGEST_CHUNK", 13)  # odd, so pairs are split
        monkeypatch.setattr(chunker, "SMALLEST_CHUNK", 3)
        monkeypatch.setattr(chunker, "CONVERSATIONS_AT_ONCE", 30)

    return shrink


def test_the_size_of_a_chunk_changes_no_call_row_or_figure(endpoint, starter, shrink_chunks):
    endpoint.answer = starter.guessing
    whole = run_stages(endpoint.model(), BOTH)
    calls = len(endpoint.requests)
    shrink_chunks()
    chunked = run_stages(endpoint.model(), BOTH, epoch="chunked")

    assert len(endpoint.requests) == 2 * calls
    assert figures(chunked) == figures(whole)
    assert chunked.answers.drop("run_id", "call_keys").equals(
        whole.answers.drop("run_id", "call_keys")
    )
    assert sql("SELECT DISTINCT calls_sent, calls_stored FROM usage") == [
        {"calls_sent": calls, "calls_stored": 0}
    ]


def test_more_strategies_hold_no_more_conversations_at_once(
    endpoint, starter, shrink_chunks, monkeypatch
):
    held, sizes, answer_chunk = [], [], extract.answer_chunk

    async def counting(arm, chunk, fetch):
        held.append(size := len(chunk.items) * arm.samples)
        sizes.append(sum(held))
        try:
            return await answer_chunk(arm, chunk, fetch)
        finally:
            held.remove(size)

    monkeypatch.setattr(extract, "answer_chunk", counting)
    shrink_chunks()
    endpoint.answer = starter.right
    strategies = using("default", "blind", "cot", "sc[samples=3]", limit=16)
    run_stages(endpoint.model(), strategies, extraction="always")
    assert 13 < max(sizes) <= 30


def test_a_run_that_stops_early_has_some_of_each_strategy(endpoint, starter, shrink_chunks):
    shrink_chunks()
    endpoint.answer, endpoint.delay = starter.right, 0.02
    strategies = using("default", "blind", "cot", "counteract")
    result = run_stages(endpoint.model(concurrency=4), strategies, budget={"calls": 28})
    answered = Counter(result.answers.filter(outcome="answered")["strategy"])
    assert answered.total() == 28
    assert len(answered) == 4


def test_a_question_with_more_samples_than_there_is_room_for_is_still_asked(
    endpoint, starter, shrink_chunks
):
    shrink_chunks()
    endpoint.answer = starter.right
    run_stages(endpoint.model(), using("sc", limit=1, samples=31, early_stop="never"))
    assert len(endpoint.requests) == 2 * 31


def test_a_batch_api_gets_one_job_for_each_round(endpoint, starter, shrink_chunks):
    shrink_chunks()
    endpoint.answer = starter.right
    run_stages(endpoint.model(batch=True), extraction="always")
    assert (len(endpoint.jobs), len(endpoint.requests)) == (2, 2 * 64)
