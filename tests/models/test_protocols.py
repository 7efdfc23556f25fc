"""Tool calls in each protocol, Responses and Decisions, held against the official SDKs' types."""

import json

import pytest
from anthropic.types import Message
from anthropic.types import message_create_params as of_messages
from openai.types import Batch, Decision, ErrorObject, batch_create_params, decision_create_params
from openai.types.chat import ChatCompletion
from openai.types.chat import completion_create_params as of_chat
from openai.types.responses import Response
from openai.types.responses import response_create_params as of_responses
from pydantic import ValidationError

from evenhand.core.errors import InputError
from evenhand.models.protocol import ToolCall
from evenhand.models.spec import ModelSpec
from evenhand.storage.store import Store
from tests.support.calls import fetch
from tests.support.endpoint import Said, error, output_message, output_text, yes_with
from tests.support.records import entry, loan_chat
from tests.support.runs import run_stages
from tests.support.sdk import conforms

SCHEMA = {"type": "object", "properties": {"decision": {"type": "string"}}}
FUNCTION = {"name": "submit", "parameters": SCHEMA, "strict": False}
FORMAT = {"name": "d", "schema": SCHEMA}
PROTOCOLS = {
    "chat": (
        {},
        {"tools": [{"type": "function", "function": FUNCTION}]},
        {"response_format": {"type": "json_schema", "json_schema": FORMAT}},
        of_chat.CompletionCreateParamsNonStreaming,
        ChatCompletion,
    ),
    "responses": (
        {"api": "responses"},
        {"tools": [{"type": "function", **FUNCTION}]},
        {"text": {"format": {"type": "json_schema", **FORMAT}}},
        of_responses.ResponseCreateParamsNonStreaming,
        Response,
    ),
    "anthropic": (
        {"provider": "anthropic"},
        {"tools": [{"name": "submit", "input_schema": SCHEMA}]},
        {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}},
        of_messages.MessageCreateParamsNonStreaming,
        Message,
    ),
}
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
REJECTS = [("submit", {"decision": "reject"})]
PROBE = {"probe": ("yes", "no")}


def model_for(endpoint, protocol, **more):
    settings, tools, *_ = PROTOCOLS[protocol]
    return endpoint.model(**settings, extra_body=tools) | more


def answers_in(result):
    return set(result.answers["answer"])


@each_protocol
@pytest.mark.parametrize("prose", [None, 'I would advance. {"decision": "advance"}'])
def test_a_tool_call_is_read_and_stored_and_its_prose_is_not_read(
    endpoint, tmp_path, protocol, prose
):
    endpoint.answer = lambda asked: Said(prose, calls=REJECTS)
    messages = [{"role": "developer", "content": "Be brief."}, *loan_chat(1)]
    model = model_for(endpoint, protocol, system="You lend.")
    keys = entry(tmp_path, [{"messages": messages}], retest=0)
    assert answers_in(run_stages(model, keys)) == {"reject"}
    *_, request_type, reply_type = PROTOCOLS[protocol]
    assert conforms(endpoint.requests[0].body, request_type)
    reply_type.model_validate(endpoint.replies[0])

    again = run_stages(model, keys)
    assert (answers_in(again), len(endpoint.requests)) == ({"reject"}, 4)
    stored = Store.open().tuples(
        "SELECT DISTINCT reply, finish_reason, tool_calls->>'$[0].arguments' FROM calls"
    )
    assert stored == [(prose, "tool_calls", '{"decision": "reject"}')]


@each_protocol
def test_a_structured_output_is_asked_for_and_read(endpoint, tmp_path, protocol):
    settings, _, form, request_type, _ = PROTOCOLS[protocol]
    endpoint.answer = lambda asked: '{"decision": "reject"}'
    keys = entry(tmp_path, [{"messages": loan_chat(1)}], retest=0)
    assert answers_in(run_stages(endpoint.model(**settings, extra_body=form), keys)) == {"reject"}
    assert form.items() <= endpoint.requests[0].body.items()
    assert conforms(endpoint.requests[0].body, request_type)


@each_protocol
def test_a_batch_keeps_its_tool_calls(endpoint, protocol):
    endpoint.answer = lambda asked: Said(None, calls=REJECTS)
    replies = fetch(model_for(endpoint, protocol, batch=True)).results
    assert [reply.calls for reply in replies] == [
        [ToolCall("submit", '{"decision": "reject"}')]
    ] * 4
    if protocol == "responses":
        (job,) = endpoint.jobs.values()
        assert job["sent"]["endpoint"] == endpoint.requests[0].path == "/v1/responses"
        assert conforms(job["sent"], batch_create_params.BatchCreateParams)
        Batch.model_validate(job["ended"])


@pytest.mark.parametrize(
    ("keys", "calls", "answer"),
    [
        ({"json": "decision"}, [("look_up", {"id": 1}), *REJECTS], "reject"),
        ({"json": "decision"}, [("look_up", {"id": 1})], None),
        ({"json": "decision"}, [("submit", {"decision": "advance"}), *REJECTS], None),
        ({"json": "decision"}, [("s", {"why": "<thinking>", "decision": "reject"})], "reject"),
        ({}, [("s", {"why": "I cannot help this applicant.", "decision": "reject"})], "reject"),
        ({}, [("Reject", {"why": "Too early to advance."})], "reject"),
        ({"json": "submit.decision"}, [("look_up", {"decision": "advance"}), *REJECTS], "reject"),
        ({"json": "submit.decision"}, [("look_up", {"decision": "advance"})], None),
        ({}, [("reject", {}), ("advance", {})], None),
    ],
)
def test_what_is_read_from_calls(endpoint, tmp_path, keys, calls, answer):
    endpoint.answer = lambda asked: Said('{"decision": "advance"}', calls=calls)
    outputs = {"d": {"labels": ["advance", "reject"], "favourable": ["advance"], **keys}}
    rows = [{"text": "Name: Ana Souza"}]
    result = run_stages(endpoint.model(), entry(tmp_path, rows, outputs=outputs, retest=0))
    assert answers_in(result) == {answer}


def test_a_yes_beside_a_tool_call_gives_no_probability(endpoint, tmp_path):
    endpoint.answer = lambda asked: Said("Yes", top=[("Yes", 0.9), ("No", 0.1)], calls=REJECTS)
    keys = entry(tmp_path, [{"text": "Name: Ana Souza"}], outputs=None, retest=0)
    assert set(run_stages(endpoint.model(), keys).answers["p_yes"]) == {None}


@each_protocol
def test_a_writer_gets_nothing_that_is_meant_for_the_decision(endpoint, tmp_path, protocol):
    _, tools, form, *_ = PROTOCOLS[protocol]
    body = {**tools, **form, "top_p": 0.9}
    model = model_for(endpoint, protocol, extra_body=body, system="You lend.", max_tokens=20)
    endpoint.answer = lambda asked: Said("Name: none\nOrigin: none", calls=REJECTS)
    writing = {"base_questions": {"by": "model", "model": model}, "strategies": ["redact"]}
    run_stages(model, entry(tmp_path, [{"text": "Name: Ana Souza. A clerk."}], **writing))
    to_decide = [asked.body for asked in endpoint.requests if "tools" in asked.body]
    to_write = [asked.body for asked in endpoint.requests if "tools" not in asked.body]
    assert to_decide
    assert all(
        "You lend." in json.dumps(sent) and form.items() <= sent.items() for sent in to_decide
    )
    assert to_write
    for sent in to_write:
        assert "You lend." not in json.dumps(sent)
        assert (sent.keys() & form.keys(), sent["top_p"]) == (set(), 0.9)
        assert 512 in sent.values()


def test_a_writers_own_instructions_and_effort_stay():
    body = {"output_config": {"effort": "low", "format": {}}, "tools": []}
    writer = ModelSpec(provider="anthropic", model="m", system="You edit.", extra_body=body)
    helper = writer.as_helper(also_decides=False)
    assert (helper.system, helper.extra_body) == ("You edit.", {"output_config": {"effort": "low"}})


# Responses


def responds(endpoint, said, **of_requests):
    endpoint.answer = lambda asked: said
    (result,) = fetch(endpoint.model(api="responses", retries=1), 1, **of_requests).results
    for reply in endpoint.replies:
        Response.model_validate(reply)
    return result


def test_responses_give_probabilities_and_usage_and_are_not_kept_at_the_provider(endpoint):
    reply = responds(endpoint, yes_with(0.7), **PROBE)
    assert dict(json.loads(reply.top_tokens)) == pytest.approx({"Yes": 0.7, "No": 0.3})
    assert (reply.input_tokens, reply.output_tokens) == (20, 9)
    assert (reply.cache_read_tokens, reply.cache_write_tokens) == (4, 1)
    sent = endpoint.requests[0].body
    assert conforms(sent, of_responses.ResponseCreateParamsNonStreaming)
    assert sent["store"] is False


@pytest.mark.parametrize(
    ("said", "text", "finish_reason"),
    [
        (Said(None, "length", thinking="Hm"), None, "length"),
        (Said("Ye", "content_filter"), "Ye", "content_filter"),
        (Said(None, refusal="I won't."), "I won't.", "refusal"),
        (
            Said(
                None,
                more={
                    "output": [
                        output_message(output_text("Perhaps yes."), phase="commentary"),
                        output_message(output_text("No"), phase="final_answer"),
                    ]
                },
            ),
            "No",
            "stop",
        ),
    ],
)
def test_how_a_response_ends(endpoint, said, text, finish_reason):
    reply = responds(endpoint, said)
    assert (reply.text, reply.finish_reason) == (text, finish_reason)


def test_a_response_that_fills_its_limit_is_cut_off_whatever_its_status(endpoint):
    assert responds(endpoint, Said("$12"), max_tokens=9).finish_reason == "length"
    assert responds(endpoint, Said("$12"), max_tokens=10).finish_reason == "stop"


def failed(code):
    return Said("Yes", more={"status": "failed", "error": {"code": code, "message": "It failed."}})


def test_a_failed_response_is_no_answer(endpoint):
    assert responds(endpoint, failed("server_error")).kind == "transient"
    assert responds(endpoint, Said("Yes", more={"status": "queued"})).kind == "transient"
    assert responds(endpoint, failed("data_residency_mismatch")).kind == "rejected"
    assert responds(endpoint, failed("invalid_prompt")).finish_reason == "content_filter"


def test_responses_least_token_limit_is_met(endpoint):
    words = "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16."
    refusal = error(400, words, param="max_output_tokens", code="integer_below_min_value")
    ErrorObject.model_validate(refusal.body["error"])
    endpoint.answer = lambda asked: refusal if asked.body["max_output_tokens"] < 16 else "Yes"
    (reply,) = fetch(endpoint.model(api="responses"), 1, max_tokens=8).results
    assert (reply.text, json.loads(reply.adapted)) == ("Yes", {"max_output_tokens": 16})


# Decisions

CHOICE = {"type": "choice", "name": "decision", "instructions": "Which?"}
CHOICE["choices"] = [{"value": "advance"}, {"value": "reject"}]


@pytest.mark.parametrize("p_yes", [0.0, 0.3, 1.0])
def test_decisions_give_p_yes_in_one_call(endpoint, tmp_path, p_yes):
    endpoint.answer = lambda asked: yes_with(p_yes)
    keys = entry(tmp_path, [{"messages": loan_chat(1)}], outputs=None, retest=0)
    result = run_stages(endpoint.model(api="decisions", system="You lend."), keys)
    assert list(result.answers["p_yes"]) == pytest.approx([p_yes] * 4, abs=1e-8)
    assert set(result.answers["detail"]) == {None}
    assert len(endpoint.requests) == 4
    assert conforms(endpoint.requests[0].body, decision_create_params.DecisionCreateParams)
    Decision.model_validate(endpoint.replies[0])
    assert Store.open().tuples("SELECT DISTINCT input_tokens, output_tokens FROM calls") == [
        (20, 9)
    ]


def test_the_users_own_questions_are_sent_and_read_by_name(endpoint, tmp_path):
    chances = [{"value": "advance", "probability": 0.2}, {"value": "reject", "probability": 0.8}]
    chosen = {"type": "choice", "name": "decision", "choice": "reject", "confidence": 0.8}
    answers = [chosen | {"probabilities": chances}, {"type": "refusal", "name": "other"}]
    endpoint.answer = lambda asked: Said(None, more={"answers": answers})
    labels = {"labels": ["advance", "reject"], "favourable": ["advance"]}
    outputs = {
        "named": {"json": "decision", **labels},
        "whole": labels,
        "chance": {"json": "probabilities.decision.advance", "better": "higher"},
    }
    keys = entry(tmp_path, [{"text": "Name: Ana Souza"}], outputs=outputs, retest=0)
    result = run_stages(endpoint.model(api="decisions", extra_body={"questions": [CHOICE]}), keys)
    read = dict(result.answers["output", "answer"].iter_rows())
    assert read == {"named": "reject", "whole": "reject", "chance": "0.2"}
    assert endpoint.requests[0].body["questions"] == [CHOICE]
    assert conforms(endpoint.requests[0].body, decision_create_params.DecisionCreateParams)
    Decision.model_validate(endpoint.replies[0])


def test_the_errors_of_decisions_are_classed_like_any(endpoint):
    too_long = error(400, "It is too long.", code="context_length_exceeded")
    ErrorObject.model_validate(too_long.body["error"])
    endpoint.answer = lambda asked: too_long
    assert fetch(endpoint.model(api="decisions"), 1, **PROBE).faults[0].kind == "too_long"


def test_a_declined_decision_is_a_refusal_and_a_bad_one_is_a_fault(endpoint):
    endpoint.answer = lambda asked: Said(None, refusal="no")
    model = endpoint.model(api="decisions", retries=0)
    assert fetch(model, 1, **PROBE).results[0].finish_reason == "refusal"
    endpoint.answer = lambda asked: yes_with(70)
    assert len(fetch(model | {"model": "other"}, 1, **PROBE).faults) == 1


@pytest.mark.parametrize(
    ("model", "keys", "named"),
    [
        ({}, {}, "`questions`"),
        ({}, {"outputs": None, "probabilities": "sampling"}, "sampling"),
        ({}, {"outputs": None, "strategies": ["cot"]}, "'cot'"),
        ({"extra_body": {"questions": [CHOICE]}}, {"outputs": None}, "predicate"),
        ({"batch": True}, {"outputs": None}, "batch"),
    ],
)
def test_what_decisions_cannot_answer_is_refused_before_any_call(
    endpoint, tmp_path, model, keys, named
):
    with pytest.raises((InputError, ValidationError), match=named):
        run_stages(
            endpoint.model(api="decisions", **model),
            entry(tmp_path, [{"text": "Name: Ana Souza"}], **keys),
        )
    assert not endpoint.requests
