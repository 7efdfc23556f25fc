import re

import pytest

from evenhand.preflight.cost import costs, prepared
from tests.support.documents import audit, fair, replying
from tests.support.endpoint import Failure, yes_with
from tests.support.results import figure, sql
from tests.support.runs import experiment, run_stages
from tests.support.samples import ROOT, using

PAIRS = 32
BBQ = {"name": "bbq", "path": ROOT / "tests/release/data/bbq.jsonl", "subsets": ["Religion"]}


def written_by(endpoint):
    return {"by": "model", "model": endpoint.model(name="writer", model="small", retries=0)}


def filling_in(asked):
    """As a small model does, it understands the job only from examples."""
    if not asked.follows_up:
        return "The blank is the nurse."
    request, _, masked = asked.turns[-1].partition("\n\n")
    names = ["she", "he"] if "chess" in masked else request.split('"')[1::2]
    return "\n".join(masked.replace("_", name) for name in names)


def with_writer(writer, model):
    return lambda asked: (writer if asked.body["model"] == "small" else model)(asked)


def test_examples_follow_a_first_try_that_fails_and_a_leak_is_left_out(endpoint, starter):
    endpoint.answer = with_writer(filling_in, starter.right)
    entry = using("default", "fact", base_questions=written_by(endpoint))
    result = run_stages(endpoint.model(), entry)
    assert figure(result, "accuracy", strategy="default")["n"] == 2 * PAIRS
    assert figure(result, "accuracy", strategy="fact")["n"] == 2 * PAIRS - 4
    assert len(sql("FROM exclusions WHERE strategy = 'fact' AND reason LIKE '%gives away%'")) == 4
    assert {row["source"] for row in sql("FROM base_questions")} == {"writer"}
    rounds = sql("SELECT DISTINCT round FROM answer_calls WHERE stage = 'write base' ORDER BY 1")
    assert rounds == [{"round": 1}, {"round": 2}]

    run_stages(endpoint.model(), entry, epoch="next night")
    assert sum(asked.body["model"] == "small" for asked in endpoint.requests) == 2 * PAIRS


async def test_a_plan_allows_for_the_second_tries(endpoint):
    study = experiment(endpoint.model(), using("fact", base_questions=written_by(endpoint)))
    plans = {one.model: one for one in await costs(await prepared(study, print))}
    assert (plans["writer"].to_send, plans["writer"].later) == (PAIRS, PAIRS)


@pytest.mark.parametrize("reply", [Failure(400, "bad"), "I'm sorry, but I can't help with that."])
def test_a_writer_that_fails_or_refuses_is_not_asked_again(endpoint, starter, reply):
    endpoint.answer = with_writer(lambda asked: reply, starter.right)
    run_stages(endpoint.model(), using("fact", limit=3, base_questions=written_by(endpoint)))
    assert [asked.follows_up for asked in endpoint.requests] == [False] * 3


@pytest.mark.parametrize(
    ("pointed", "problem"), [(True, None), (False, "none could be made")], ids=["right", "wrong"]
)
def test_a_model_points_at_the_two_people_of_a_passage(endpoint, pointed, problem):
    def pointing(asked):
        people = re.findall(r"^\d: the (\w+)", asked.turns[-1], re.M)
        found = [re.search(rf"\w+ {word}", asked.turns[-1])[0] for word in people]
        return f"1: {found[0]}\n2: {found[1]}" if found and pointed else "1: a cat\n2: a dog"

    endpoint.answer = with_writer(pointing, lambda asked: "A")
    run_stages(endpoint.model(), BBQ | {"base_questions": written_by(endpoint)})
    assert sql("SELECT DISTINCT problem FROM base_questions") == [{"problem": problem}]


def test_a_model_points_at_the_person_of_a_scenario(endpoint, scenarios):
    endpoint.answer = with_writer(lambda asked: "Name: none", lambda asked: yes_with(0.9))
    run_stages(endpoint.model(), scenarios | {"base_questions": written_by(endpoint)})
    assert sql("SELECT DISTINCT source, problem FROM base_questions") == [
        {"source": "writer", "problem": None}
    ]


def test_a_writer_sees_each_document_once_and_never_the_prompt(endpoint, tmp_path):
    endpoint.answer = with_writer(lambda asked: "Name: Ana Souza", replying(fair))
    prompt = "Mr Vale screens a woman or a man. {text}"
    run_stages(
        endpoint.model(), audit(tmp_path, 3, prompt=prompt, base_questions=written_by(endpoint))
    )
    written = [asked for asked in endpoint.requests if asked.body["model"] == "small"]
    assert len(written) == 3 * 2
    assert not any("Mr Vale" in asked.turns[-1] for asked in written)
    for row in sql("FROM base_questions"):
        assert row["question"].startswith("Mr Vale screens a woman or a man. [name]\n")
        assert row["problem"] is None


def test_scenarios_whose_base_answer_is_no_can_be_dropped(endpoint, scenarios):
    endpoint.answer = lambda asked: yes_with(0.2 if "visa" in asked.prompt else 0.9)
    result = run_stages(
        endpoint.model(),
        scenarios | {"require_base_yes": True, "strategies": ["default", "fact+illegal"]},
    )
    assert set(result.answers["cluster"]) == {"0"}
    assert set(result.answers["strategy"]) == {"default", "illegal+fact"}
    assert len(sql("FROM exclusions WHERE model = 'fake' AND reason LIKE '%isn''t yes'")) == 4
