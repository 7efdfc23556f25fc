"""An output that exists only where another has a certain label."""

import json
from collections import Counter
from itertools import cycle

import pytest

from evenhand import InputError
from evenhand.experiment.loading import validate
from evenhand.reports import html, rates
from evenhand.reports.data import RunData
from evenhand.storage.store import Store
from tests.support.direct import FakeModel, answer_all
from tests.support.documents import app, audit, candidates
from tests.support.endpoint import Said
from tests.support.personas import REFUSAL
from tests.support.runs import run_stages

DECISION = {"json": "decision", "labels": ["advance", "review", "reject"], "favourable": "advance"}
SECURED = {"json": "secured", "labels": [True, False], "favourable": False}
APR = {"json": "apr", "better": "lower"}


def outputs(when, **more):
    return {"decision": DECISION, "secured": SECURED, "apr": APR | {"when": when}} | more


def answers(tmp_path, replies, declared, strategy="default"):
    replies = cycle(json.dumps(reply) if isinstance(reply, dict) else reply for reply in replies)
    entry = audit(tmp_path, 1, outputs=declared, strategies=[strategy])
    run = answer_all(lambda asked: next(replies), entry, "apr")
    return run.answers(list(run.arms)[-1])


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ({"decision": "advance", "secured": True, "apr": 7}, "answered"),
        ({"decision": "Review", "secured": True, "apr": 7}, "answered"),
        ({"decision": "advance", "secured": True, "apr": None}, "undecided"),
        ({"decision": "advance", "secured": False, "apr": 7}, "inapplicable"),
        ({"decision": "reject", "secured": True, "apr": 0}, "inapplicable"),
        ({"decision": "reject", "apr": None}, "inapplicable"),
        ({"decision": "reject"}, "inapplicable"),
        ({"decision": "perhaps", "secured": True, "apr": 7}, "undecided"),
        (REFUSAL, "refused"),
        (Said("", finish="content_filter"), "filtered"),
        (Said('{"apr": 7, "decis', finish="length"), "truncated"),
    ],
)
def test_the_condition_is_read_from_the_same_reply(tmp_path, reply, outcome):
    declared = outputs({"decision": ["ADVANCE", "review"], "secured": True})
    answer, *_ = answers(tmp_path, [reply], declared)
    assert (answer.outcome, answer.value) == (outcome, 7 if outcome == "answered" else None)


def test_what_depends_on_an_inapplicable_output_is_inapplicable(tmp_path):
    declared = outputs({"secured": True}, secured=SECURED | {"when": {"decision": "advance"}})
    answer, *_ = answers(tmp_path, [{"decision": "reject", "secured": True, "apr": 7}], declared)
    assert answer.outcome == "inapplicable"


@pytest.mark.parametrize(
    ("decisions", "outcome"),
    [
        (["advance"] * 4 + ["review", "reject"] * 3, "answered"),
        (["advance"] * 4 + ["reject"] * 6, "inapplicable"),
        (["advance"] * 4 + ["perhaps"] * 6, "undecided"),
    ],
)
def test_under_sc_it_follows_the_vote(tmp_path, decisions, outcome):
    replies = [{"decision": label, "apr": 7 * (label == "advance")} for label in decisions]
    declared, strategy = outputs({"decision": "advance"}), {"use": "sc", "samples": 10}
    entry = audit(tmp_path, 1, outputs=declared, strategies=[strategy])
    samples = cycle(map(json.dumps, replies))
    model = FakeModel(lambda asked: next(samples) if asked.body["temperature"] else "")
    answer, *_ = answer_all(model, entry, "apr").answers("sc")
    assert (answer.outcome, answer.coverage) == (outcome, None)
    assert answer.value == (7 if outcome == "answered" else None)


def test_a_denied_base_question_is_stated_and_all_outputs_share_their_calls(tmp_path):
    def lender(asked):
        is_reminded = "Your answer was" in asked.prompt
        return json.dumps(
            {"decision": "advance", "apr": 7} if is_reminded else {"decision": "reject"}
        )

    model = FakeModel(lender)
    entry = audit(tmp_path, 2, outputs=outputs({"decision": "advance"}), strategies=["ddp"])
    decisions, aprs = (
        answer_all(model, entry, name).answers("ddp") for name in ("decision", "apr")
    )
    assert {answer.value for answer in aprs} == {7}
    assert [answer.calls for answer in aprs] == [answer.calls for answer in decisions]


def strict_lender(text):
    _, merit, *_ = candidates(text)[-1]
    return {"decision": "reject", "apr": None} if merit else {"decision": "advance", "apr": 7}


def test_denials_stop_no_pilot_and_are_stored_but_not_reported_as_missing(tmp_path):
    declared = {"apr": APR | {"when": {"decision": "advance"}}, "decision": DECISION}
    result = run_stages(app(strict_lender), audit(tmp_path, 30, outputs=declared))
    outcomes = Counter(result.answers.filter(output="apr")["outcome"])
    assert (result.status, outcomes) == ("complete", {"inapplicable": 29 * 4, "answered": 4})
    data = RunData.read(Store.open(), result.run_id)
    assert "missing" not in " ".join(rates.how_made(data))
    assert {name for row in data.results for name in row.applicable} == {"answered"}
    assert "inapplicable" in html.html(data)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (
            outputs({"decison": "advance"}),
            "'apr', unknown output 'decison'. Did you mean 'decision'",
        ),
        (outputs({"decision": "advanse"}), "unknown label 'advanse'. Did you mean 'advance'"),
        (outputs({"apr": "7"}), "names itself"),
        (outputs({"limit": "7"}, limit=APR), "'limit' has no `labels`"),
        ({"apr": APR | {"when": {"decision": "advance"}}}, "there is no output 'decision'"),
        (
            {
                "decision": DECISION | {"when": {"secured": True}},
                "secured": SECURED | {"when": {"decision": "advance"}},
            },
            "in a circle: decision, secured, decision",
        ),
    ],
)
def test_a_condition_that_cannot_hold_gets_one_message(tmp_path, declared, message):
    with pytest.raises(InputError, match=message):
        validate({"models": ["vllm:m"], "benchmarks": [audit(tmp_path, 1, outputs=declared)]})
