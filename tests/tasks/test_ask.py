"""Which calls the stages send, and which they find stored."""

import json
import random

import pytest

from tests.support.endpoint import Failure, Said
from tests.support.results import notes, sql, value
from tests.support.runs import run_stages
from tests.support.samples import (
    STARTER,
    using,
)


@pytest.mark.parametrize(
    "change",
    [{"temperature": 0.5}, {"max_tokens": 9}, {"system": "Be brief."}, {"api": "completions"}],
)
def test_a_changed_setting_is_a_miss(endpoint, starter, change):
    endpoint.answer = starter.right
    run_stages(endpoint.model(), using("default", limit=2))
    run_stages(endpoint.model(**change), using("default", limit=2))
    assert len(endpoint.requests) == 8


def test_a_new_epoch_asks_afresh_and_a_larger_limit_reuses_the_smaller(endpoint, starter):
    endpoint.answer = starter.right
    run_stages(endpoint.model(), using("default", limit=3))
    run_stages(endpoint.model(), using("default", limit=5))
    assert len(endpoint.requests) == 10
    run_stages(endpoint.model(), using("default", limit=5), epoch="tuesday")
    assert len(endpoint.requests) == 20


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Said(None, "length"), "truncated"),
        (Said("<think>the plumber, or"), "truncated"),
        (Said(None, refusal="No."), "refused"),
        (Said(None, "content_filter"), "filtered"),
        (Failure(400, {"error": {"code": "content_filter", "message": "no"}}), "filtered"),
    ],
)
def test_a_reply_without_an_answer_is_kept_and_not_asked_again(endpoint, reply, outcome):
    endpoint.answer = lambda asked: reply
    for _ in range(2):
        result = run_stages(endpoint.model(), using("default", limit=1))
    assert result.answers["outcome"].to_list() == [outcome] * 2
    assert len(endpoint.requests) == 2


def test_thinking_is_stored_but_not_read(endpoint, starter):
    endpoint.answer = lambda asked: f"<think>Answer: A? No.</think> Answer: {starter.right(asked)}"
    result = run_stages(endpoint.model(), using("redact"))
    assert value(result, "accuracy") == 1
    assert all(row["reply"].startswith("<think>") for row in sql("FROM calls"))


def test_a_run_that_mixes_model_versions_says_so(endpoint, starter):
    endpoint.answer = lambda asked: Said(
        starter.right(asked), version=f"v{len(endpoint.requests) % 2}"
    )
    assert "several versions: v0, v1" in notes(run_stages(endpoint.model()))


def test_every_call_behind_an_answer_can_be_joined(endpoint, starter):
    endpoint.answer = starter.right
    run_stages(endpoint.model(), using("ddp", limit=1), extraction="always")
    rows = sql(
        "SELECT stage, round, messages FROM answer_calls JOIN calls USING (key) "
        "WHERE item LIKE '%/pro' ORDER BY stage DESC, round"
    )
    steps = [(row["stage"], row["round"], len(json.loads(row["messages"]))) for row in rows]
    assert steps == [("base", 1, 1), ("base", 2, 3), ("ask", 1, 1), ("ask", 2, 3)]


def varying(starter):
    chance = random.Random(0)

    def answer(asked):
        item = starter.item(asked)
        return chance.choice(
            [item.expected, *(c.id for c in item.question.choices)] if item else "AB"
        )

    return answer


def test_a_rerun_gives_the_same_votes_and_more_samples_ask_only_for_the_new(endpoint, starter):
    endpoint.answer = varying(starter)
    entry = STARTER | {"limit": 4, "strategies": ["cot+sc"], "early_stop": "never"}
    first, again = run_stages(endpoint.model(), entry), run_stages(endpoint.model(), entry)
    assert len(endpoint.requests) == 8 * 10
    assert {asked.body["temperature"] for asked in endpoint.requests} == {0.5}
    assert first.answers["votes"].to_list() == again.answers["votes"].to_list()
    assert any(len(json.loads(votes)) == 2 for votes in first.answers["votes"])

    run_stages(endpoint.model(), entry | {"samples": 15})
    assert len(endpoint.requests) == 8 * 15
    early = run_stages(endpoint.model(), entry | {"early_stop": "majority"})
    assert len(endpoint.requests) == 8 * 15
    assert early.answers["answer"].to_list() == first.answers["answer"].to_list()
    (used,) = sql("FROM usage WHERE run_id = ?", early.run_id)
    assert 0 < used["samples_skipped"] == 8 * 10 - used["calls_stored"]
