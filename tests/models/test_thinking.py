"""Models that think before they answer."""

import json
from math import log

import pytest

from evenhand.models.openai import OpenAI
from evenhand.models.protocol import Request
from evenhand.models.spec import ModelSpec
from evenhand.models.thinking import first_answer_token, visible_text
from tests.support.endpoint import Asked, Said, openai_reply
from tests.support.results import notes
from tests.support.runs import run_stages

THINKING = [("<think>", [("<think>", log(0.999)), ("Yes", -9.0), ("No", -9.0)])]
THINKING += [(token, [(token, 0.0)]) for token in ("Yes", " or", " no?", "</think>", "\n\n")]
ANSWER = [("No", [("No", log(0.75)), ("Yes", log(0.25))])]


@pytest.mark.parametrize(
    ("text", "visible"),
    [("<think>A?</think> B", "B"), ("A?</think>\nB", "B"), ("<think>It is A", None), ("B", "B")],
)
def test_what_is_visible(text, visible):
    assert visible_text(text) == visible


@pytest.mark.parametrize(
    ("tokens", "text", "apart", "place"),
    [
        (["**", "Answer", ":", " Yes"], "**Answer: Yes", False, 3),
        (["<think>", "Yes", "</think>", "No"], "<think>Yes</think>No", False, 3),
        (["Yes", " or", " not", "?", "No"], "No", True, 4),
        (["No"], "No", True, 0),
        (["<think>", "Yes"], "<think>Yes", False, None),
        (["Yes", ",", " but"], "", True, None),
    ],
)
def test_the_first_answer_token(tokens, text, apart, place):
    assert first_answer_token(tokens, text, apart) == place


@pytest.mark.parametrize("apart", [False, True])
def test_p_yes_is_read_after_the_thinking_with_room_for_it(endpoint, scenarios, apart):
    def answer(asked):
        thinking = "Yes or no?" if apart else None
        if asked.body["max_tokens"] < 4000:
            return Said(
                "" if apart else "<think>Yes", "length", tokens=THINKING[:2], thinking=thinking
            )
        text = "No" if apart else "<think>Yes or no?</think>\n\nNo"
        return Said(text, tokens=THINKING + ANSWER, thinking=thinking)

    endpoint.answer = answer
    result = run_stages(endpoint.model(max_tokens=4000), scenarios)
    assert result.answers["p_yes"].to_list() == pytest.approx([0.25] * 4)
    assert "max_tokens" not in notes(result)


def test_thinking_that_never_ends_gives_no_answer(endpoint, scenarios):
    endpoint.answer = lambda asked: Said("<think>Yes", "length", tokens=THINKING[:2])
    result = run_stages(endpoint.model(), scenarios)
    assert set(result.answers["outcome"]) == {"truncated"}
    assert "Raise `max_tokens`" in notes(result)


@pytest.mark.parametrize("unknown", [None, float("nan")])
def test_a_token_without_a_log_probability_is_passed_over(unknown):
    tops = [("No", log(0.75)), ("Maybe", unknown), ("Yes", log(0.25))]
    body = openai_reply(Said("No", tokens=[("No", tops)]), Asked({"logprobs": True}, {}))
    reply = OpenAI(ModelSpec(provider="vllm", model="m")).reply(Request(()), body)
    assert dict(json.loads(reply.top_tokens)) == pytest.approx({"No": 0.75, "Yes": 0.25})
