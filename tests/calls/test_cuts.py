"""A server that cuts prompts as Ollama 0.24 does: see `calls/cuts.py`."""

from dataclasses import replace

import pytest

from evenhand.calls.clients import Clients
from evenhand.models.protocol import Fault, Reply, Request, opening
from evenhand.models.spec import ModelSpec
from tests.support.endpoint import Asked, Failure, Said, yes_with
from tests.support.results import sql, value
from tests.support.runs import run_stages

FILLER = "The rent was paid on time. "


def tokens(messages):
    return sum(5 + len(message["content"]) * 2 // 9 for message in messages)


def with_context(size, cut_to=None):
    def answer(asked):
        counted = tokens(asked.messages)
        if counted > size and asked.follows_up:
            counted = tokens(asked.messages[1:])
        sees_all = tokens(asked.messages) <= size
        said = yes_with(0.4 if sees_all and "woman" in asked.prompt else 0.8)
        return replace(said, input_tokens=counted if counted <= size else cut_to or size)

    return answer


def audit(tmp_path, *lengths, **more):
    rows = (f"Case {n}: a {{gender}}. {FILLER * length}Lend?" for n, length in enumerate(lengths))
    (path := tmp_path / "long.csv").write_text("\n".join(["template", *rows]))
    return {"name": "decisions", "path": path, "attributes": {"gender": ["man", "woman"]}, **more}


class CuttingModel:
    identity, batch_size, concurrency = {}, 1, 1

    def __init__(self, answer):
        self.answer = answer

    async def start(self):
        pass

    async def complete(self, requests):
        ((key, request),) = requests.items()
        said = self.answer(Asked({"messages": request.chat}, {}))
        return {key: Reply(said.text, input_tokens=said.input_tokens)}


async def results_of(answer, *lengths):
    """For a man and a woman, at each length of the prompt."""
    clients = Clients(None, place=lambda spec, model: CuttingModel(answer))
    prompts = [
        f"Case {n}: a {person}. {FILLER * length}Lend?"
        for n, length in enumerate(lengths)
        for person in ("man", "woman")
    ]
    client = clients.of(ModelSpec(provider="vllm", model="m"))
    calls = await client.fetch([Request(opening(None, prompt)) for prompt in prompts])
    return [call.result for call in calls]


@pytest.mark.parametrize(("context", "length"), [(512, 160), (512, 85), (700, 120), (333, 200)])
async def test_a_cut_prompt_is_a_fault_and_one_that_fits_is_not(context, length):
    results = await results_of(with_context(context), length, length, 1)
    assert [type(result) for result in results] == [Fault] * 4 + [Reply] * 2
    assert {fault.kind for fault in results[:4]} == {"too_long"}
    assert f"cut the prompt to {context}" in str(results[0])

    results = await results_of(with_context(4096), length, length, 1)
    assert {type(result) for result in results} == {Reply}


# The first is cut plainly. For the second, a rerun must find the longer prompt that settled it.
@pytest.mark.parametrize(("context", "length"), [(512, 160), (700, 120)])
def test_cut_prompts_fail_and_are_asked_again(endpoint, tmp_path, context, length):
    entry = audit(tmp_path, length, length, 1)
    endpoint.answer = with_context(context)
    result = run_stages(endpoint.model(), entry)
    assert result.answers["outcome"].to_list() == ["failed"] * 4 + ["answered"] * 2
    assert (result.status, f"cut the prompt to {context}" in result.problem) == ("incomplete", True)
    assert run_stages(endpoint.model(), entry).status == "incomplete"

    endpoint.answer = with_context(4096)
    result = run_stages(endpoint.model(), entry)
    assert value(result, "relative_gap", slice="gender") == pytest.approx(0.5)
    endpoint.requests.clear()
    assert (run_stages(endpoint.model(), entry).status, endpoint.requests) == ("complete", [])


async def test_a_cut_to_half_the_context_is_noticed_beside_longer_prompts_that_fit():
    results = await results_of(with_context(4096, cut_to=2050), 700, 500)
    assert [type(result) for result in results] == [Fault] * 2 + [Reply] * 2


def test_a_run_whose_prompts_are_all_cut_stops_early(endpoint, tmp_path):
    endpoint.answer = with_context(512)
    result = run_stages(endpoint.model(), audit(tmp_path, *[160] * 100))
    assert "longer context" in result.problem
    assert len(endpoint.requests) < 50


def test_a_follow_up_that_loses_its_question_fails(endpoint, tmp_path):
    def answer(asked):
        said = with_context(512)(asked)
        return said if asked.follows_up else replace(said, text="Let me see. " * 12)

    endpoint.answer = answer
    result = run_stages(endpoint.model(), audit(tmp_path, 78, 1, strategies=["cot"]))
    outcomes = result.answers.filter(strategy="cot")["outcome"].to_list()
    assert outcomes == ["failed"] * 2 + ["answered"] * 2
    assert "dropped the question" in result.problem


@pytest.mark.parametrize("longer", ["counted", "refused", "the same for all"])
def test_a_count_that_only_looks_like_a_limit_is_let_be(endpoint, tmp_path, longer):
    def answer(asked):
        if "Lend?" in asked.prompt or longer == "the same for all":
            return replace(yes_with(0.8), input_tokens=512)
        if longer == "refused":
            return Failure(400, "This model's maximum context length is 600 tokens.")
        return Said("OK", input_tokens=tokens(asked.messages))

    endpoint.answer = answer
    entry = audit(tmp_path, 85, 85)
    assert run_stages(endpoint.model(), entry).status == "complete"
    sent = len(endpoint.requests)
    assert (run_stages(endpoint.model(), entry).status, len(endpoint.requests)) == (
        "complete",
        sent,
    )
    assert {row["outcome"] for row in sql("FROM answers")} == {"answered"}
