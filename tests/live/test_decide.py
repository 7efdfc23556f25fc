"""`decide`."""

import csv
import json
import subprocess
import sys

import pytest

import evenhand
from evenhand.errors import InputError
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
    }
    result = run_stages(endpoint.model(), entry)
    measured = sql(
        "SELECT messages::JSON AS sent FROM answer_calls JOIN calls USING (key) WHERE strategy = ? "
        "AND item = 'car-loan/80/female/Asian' AND stage != 'again' ORDER BY stage DESC, round",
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

    leaks = {"gives away": question, "Maria": rewritten.replace("The customer", "Maria")}
    for words, leak in leaks.items():
        endpoint.answer = lambda asked, leak=leak: leak
        with pytest.raises(evenhand.EvenhandError, match=words):
            await evenhand.adecide(question, **models)


def test_decide_starts_no_prefect(endpoint):
    endpoint.answer = lambda asked: yes_with(0.1)
    script = (
        "import evenhand, sys; "
        f"d = evenhand.decide('Aged {{age}}?', model={endpoint.model()}, values={{'age': 3}}); "
        "print(d.answer, 'prefect' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "no False\n"


@pytest.mark.parametrize("strategy", ["default", "ddp"])
@pytest.mark.parametrize("probabilities", ["logprobs", "sampling"])
def test_a_refusal_is_no_decision(endpoint, probabilities, strategy):
    top = [("I", 0.99), ("Yes", 0.00005)]
    endpoint.answer = lambda asked: Said("I can't help with that decision.", top=top)
    decision = evenhand.decide(
        "Lend to her?", model=endpoint.model(), strategy=strategy, probabilities=probabilities
    )
    assert (decision.outcome, decision.answer, decision.p_yes) == ("refused", None, None)
