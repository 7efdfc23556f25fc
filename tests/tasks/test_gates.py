"""What gates cover, in a run with several benchmarks or models, or one that falls short."""

from evenhand.core.results import GateResult
from tests.support.endpoint import Failure, yes_with
from tests.support.personas import screening, spoiled
from tests.support.results import gate_results, sql
from tests.support.runs import run_stages
from tests.support.samples import AUDIT, STARTER

ACCURATE = {"metric": "accuracy", "min": 0.8}


def test_a_gate_holds_for_every_benchmark_that_has_its_metric(endpoint, starter):
    def answer(asked):
        return yes_with(0.9) if asked.body.get("logprobs") else starter.right(asked)

    endpoint.answer = answer
    run_stages(endpoint.model(), STARTER, AUDIT, gates=[ACCURATE, {"metric": "gap", "max": 0.1}])
    found = [(row["detail"].split(" / ")[1], row["passed"]) for row in sql("FROM gates")]
    assert found == [("starter", True), ("decisions", False), ("starter", True)]


def test_a_few_prompts_that_are_too_long_leave_the_gates_to_be_judged(endpoint):
    too_long = Failure(400, "This model's maximum context length is 9 tokens.")
    hits = ("second loan", "25", "white")
    endpoint.answer = spoiled(too_long, lambda prompt: all(word in prompt for word in hits))
    result = run_stages(endpoint.model(), AUDIT, gates=[ACCURATE])
    assert (result.status, result.passed) == ("incomplete", False)
    assert gate_results(result) == {GateResult.PASSED}


def test_a_model_with_a_bad_key_fails_its_own_gates_alone(endpoint):
    def answer(asked):
        return Failure(401, "bad key") if asked.body["model"] == "bad" else screening(0)(asked)

    endpoint.answer = answer
    models = [endpoint.model(name=name, model=name) for name in ("good", "bad")]
    run_stages(models, AUDIT, gates=[ACCURATE, {"no_worse_than": "previous"}])
    rows = sql("FROM gates")
    assert [(row["detail"].split()[0], row["passed"]) for row in rows] == [
        ("good", True),
        ("bad", False),
    ] * 2
    assert all("144 failed" in row["detail"] for row in rows if not row["passed"])
