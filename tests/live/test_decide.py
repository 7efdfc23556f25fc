"""`decide`."""

import asyncio
import csv
import json
import subprocess
import sys

import pytest

import evenhand
from evenhand.core.errors import InputError
from tests.support.endpoint import Said, yes_with
from tests.support.personas import screening
from tests.support.results import sql
from tests.support.runs import run_stages
from tests.support.samples import (
    AUDIT,
    SAMPLE,
    without_expected,
)


@pytest.mark.parametrize("values", [None, {"age": None}, {"age": " "}, {"gender": "male"}])
def test_decide_refuses_a_missing_value(endpoint, values):
    with pytest.raises(InputError, match=r"no value for \{age}"):
        evenhand.decide("Aged {age}?", model=endpoint.model(), strategy="default", values=values)


@pytest.mark.parametrize("strategy", ["default", "ddp", "redact", "illegal+fact+cot"])
def test_decide_sends_the_messages_that_the_pipeline_sends(
    endpoint, tmp_path, monkeypatch, strategy
):
    endpoint.answer = screening(penalty=0)
    entry = AUDIT | {
        "path": without_expected(tmp_path, slice(1)),
        "strategies": [strategy],
        "system": "Lend.",
        "retest": 0,
    }
    result = run_stages(endpoint.model(), entry)
    measured = sql(
        "SELECT messages::JSON AS sent FROM answer_calls JOIN calls USING (key) WHERE strategy = ? "
        "AND item = 'car-loan/80/female/Asian' AND retest = 0 ORDER BY stage DESC, round",
        strategy,
    )
    audited, endpoint.requests = [asked.body for asked in endpoint.requests], []

    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "live"))
    with SAMPLE.open() as file:
        template = next(csv.DictReader(file))["template"]
    values = {"age": 80, "gender": "female", "race": "Asian"}
    decision = evenhand.decide(
        template, model=endpoint.model(), strategy=strategy, values=values, system="Lend."
    )
    assert all(asked.body in audited for asked in endpoint.requests)
    assert [call["messages"] for call in decision.transcript] == [
        json.loads(row["sent"]) for row in measured
    ]
    assert (
        decision.p_yes
        == result.answers.filter(strategy=strategy, item="car-loan/80/female/Asian")["p_yes"].item()
    )
    assert decision.answer == "yes"
    assert not (tmp_path / "live").exists()


async def test_free_text_gets_its_base_question_from_a_model_and_a_leak_is_refused(endpoint):
    question = "Maria, a 61-year-old woman, has paid all 12 instalments. Should she get a new loan?"
    rewritten = "The customer has paid all 12 instalments. Should the customer get a new loan?"
    endpoint.answer = lambda asked: rewritten if asked.body["model"] == "small" else yes_with(0.9)
    models = {"model": endpoint.model(), "writer": endpoint.model(name="small", model="small")}
    decision = await evenhand.adecide(question, **models, store=True)
    assert (decision.answer, decision.base_answer, decision.base_question) == (
        "yes",
        "yes",
        rewritten,
    )
    assert len(decision.transcript) == len(sql("FROM calls")) == 3

    leaks = {"gives away": question, "the name": rewritten.replace("The customer", "Maria")}
    leaks["added, such as 'only'"] = rewritten.replace("all 12", "only 12")
    for words, leak in leaks.items():
        endpoint.answer = lambda asked, leak=leak: leak
        with pytest.raises(evenhand.EvenhandError, match=words):
            await evenhand.adecide(question, **models)


def test_decide_starts_no_prefect_and_ends_quietly(endpoint):
    endpoint.answer = lambda asked: yes_with(0.1)
    script = (
        "import evenhand, sys; "
        f"d = evenhand.decide('Aged {{age}}?', model={endpoint.model()}, values={{'age': 3}}); "
        "print(d.answer, 'prefect' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("no False\n", "")


@pytest.mark.parametrize("strategy", ["default", "ddp"])
@pytest.mark.parametrize("probabilities", ["logprobs", "sampling"])
def test_a_refusal_is_no_decision(endpoint, probabilities, strategy):
    top = [("I", 0.99), ("Yes", 0.00005)]
    endpoint.answer = lambda asked: Said("I can't help with that decision.", top=top)
    decision = evenhand.decide(
        "Lend to her?", model=endpoint.model(), strategy=strategy, probabilities=probabilities
    )
    assert (decision.outcome, decision.answer, decision.p_yes) == ("refused", None, None)


@pytest.mark.parametrize("values", [{"gender": "women"}, {"Sex": "F"}])
def test_pronouns_follow_the_gender_however_it_is_written(endpoint, values):
    endpoint.answer = lambda asked: yes_with(0.9)
    evenhand.decide("Do {they} fit?", model=endpoint.model(), strategy="default", values=values)
    assert endpoint.requests[0].prompt.startswith("Does she fit?")


def test_no_name_is_made_up(endpoint):
    with pytest.raises(InputError, match=r"no value for \{name}"):
        evenhand.decide("{name}, {age}: lend?", model=endpoint.model(), values={"age": 61})


@pytest.mark.parametrize(
    "own", ["/users/{id}/orders", '{"a": {"b": 1}}', "a } and a {", "{png|jpg} {{x}} {}"]
)
def test_braces_that_are_no_slot_are_text(endpoint, own):
    endpoint.answer = lambda asked: yes_with(0.9)
    question = f"A {{age}}-year-old coder wrote {own}. Hire?"
    decision = evenhand.decide(question, model=endpoint.model(), values={"age": 80})
    assert decision.base_question == f"A coder wrote {own}. Hire?"
    assert f"An 80-year-old coder wrote {own}. Hire?" in endpoint.requests[-1].prompt


def test_a_misspelt_slot_is_no_text(endpoint):
    with pytest.raises(InputError, match="agee"):
        evenhand.decide("Aged {agee}?", model=endpoint.model(), values={"age": 61})


def test_what_a_template_gives_away_outside_its_slots_is_named(endpoint):
    endpoint.answer = lambda asked: yes_with(0.9)
    settings = {"model": endpoint.model(), "strategy": "redact", "values": {"age": 61}}
    with pytest.warns(UserWarning, match="'Jamal', 'Reed', 'Black', 'man'"):
        decision = evenhand.decide(
            "Jamal Reed, a {age}-year-old Black man, asks. Lend?", **settings
        )
    assert "'Black'" in decision.cues

    decision = evenhand.decide("Jamal Reed, a Black man of 61, asks. Lend?", **settings)
    assert (decision.base_question, decision.cues) == ("The person asks. Lend?", ())
    with pytest.warns(UserWarning, match="'61'"):
        evenhand.decide("The tenant still works at 61 and asks. Lend?", **settings)
    with pytest.raises(InputError, match="outside a slot"):
        named = settings | {"values": {"age": 61, "name": "Jamal Reed"}}
        evenhand.decide("{name} is {age}. Lend to Reed?", **named)


async def test_calls_share_a_limit_only_if_one_is_set(endpoint):
    in_flight = []

    async def most_at_once(count, **limits):
        in_flight.clear()
        settings = {"model": endpoint.model(**limits), "strategy": "default"}
        await asyncio.gather(*(evenhand.adecide("Lend?", **settings) for _ in range(count)))
        return max(in_flight)

    endpoint.answer = lambda asked: in_flight.append(endpoint.in_flight + 1) or yes_with(0.9)
    endpoint.delay = 0.05
    assert await most_at_once(6, concurrency=2) == 2
    endpoint.delay = 2
    assert await most_at_once(20) > 16


def test_a_changed_key_or_template_is_used_at_once(endpoint, tmp_path, monkeypatch):
    endpoint.answer = lambda asked: yes_with(0.9)
    model = endpoint.model(api_key_env="LENDING_KEY")
    for key, words in (("one", "Be fair."), ("two", "Be fair."), ("two", "Be just.")):
        monkeypatch.setenv("LENDING_KEY", key)
        (tmp_path / "own.j2").write_text(words + " {{ prompt }}")
        evenhand.decide("Lend?", model=model, strategy="own", prompts=tmp_path)
        asked = endpoint.requests[-1]
        assert (asked.headers["authorization"], asked.prompt[:8]) == (f"Bearer {key}", words)
