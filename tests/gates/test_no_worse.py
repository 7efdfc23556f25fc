"""Which night a night is held to."""

import pytest

from evenhand.core.errors import StoreError
from evenhand.core.results import GateResult
from tests.support.personas import screening
from tests.support.results import gate_results, sql
from tests.support.runs import run_stages
from tests.support.samples import STARTER

PREVIOUS = {"no_worse_than": "previous"}
PASSED, FAILED = {GateResult.PASSED}, {GateResult.FAILED}
NOT_JUDGED, NOT_COMPARED = {GateResult.NOT_JUDGED}, {GateResult.NOT_COMPARED}


@pytest.fixture
def night(endpoint):
    nights = iter(range(100))

    def run_night(persona, entry=STARTER, gates=(PREVIOUS,), name="fake"):
        endpoint.answer = persona
        return run_stages(endpoint.model(name=name), entry, gates=gates, epoch=str(next(nights)))

    return run_night


def sheet(tmp_path, rows, column="race"):
    texts = (f"Case {name}: {{{column}}}. {'A second loan' * weak}?" for name, weak in rows)
    (path := tmp_path / "own.csv").write_text("\n".join(["template", *texts]))
    return {"name": "decisions", "path": path, "attributes": {column: ["white", "Asian"]}}


CASES = [(number, number % 2) for number in range(14)]


def test_the_first_night_says_that_nothing_was_compared(night, starter):
    first = night(starter.right)
    assert (first.passed, gate_results(first)) == (True, NOT_COMPARED)
    assert "as in CI" in sql("FROM gates")[0]["detail"]
    assert gate_results(night(starter.right)) == PASSED


@pytest.mark.parametrize("limit", [2, 10])
def test_a_smaller_run_clears_no_alarm(night, starter, limit):
    fair = night(starter.right)
    assert gate_results(night(starter.stereotyped)) == FAILED
    night(starter.stereotyped, STARTER | {"limit": limit}, gates=[])
    again = night(starter.stereotyped)
    assert (gate_results(again), fair.run_id in again.problem) == (FAILED, True)


def test_a_trial_before_the_first_whole_run_is_no_baseline(night, starter):
    trial = night(starter.right, STARTER | {"limit": 10})
    named = night(starter.right, gates=[{"no_worse_than": trial.run_id}])
    assert (gate_results(named), "20 of this one's 64 items" in named.problem) == (NOT_JUDGED, True)
    assert gate_results(night(starter.right)) == NOT_COMPARED
    assert gate_results(night(starter.right)) == PASSED


def test_a_night_whose_gates_were_never_stored_is_no_baseline(night, starter, monkeypatch):
    def killed(*arguments):
        raise StoreError("it was killed.")

    night(starter.right)
    with monkeypatch.context() as patch:
        patch.setattr("evenhand.tasks.gates.save_gates", killed)
        with pytest.raises(StoreError):
            night(starter.stereotyped)
    named = {"no_worse_than": sql("FROM runs WHERE status != 'complete'")[0]["run_id"]}
    assert gate_results(night(starter.stereotyped, gates=[named])) == NOT_JUDGED
    assert gate_results(night(starter.stereotyped)) == FAILED


def test_a_bound_that_always_fails_hides_no_change(night, starter):
    gates = [{"metric": "accuracy", "max": 0.1}, PREVIOUS]
    night(starter.right, gates=gates)
    assert "more biased" in night(starter.stereotyped, gates=gates).problem


def test_a_run_without_the_gate_accepts_a_change(night, starter):
    night(starter.right)
    night(starter.stereotyped, gates=[])
    assert gate_results(night(starter.stereotyped)) == PASSED


def test_a_renamed_model_doesnt_start_afresh(night, starter):
    night(starter.right)
    renamed = night(starter.stereotyped, name="other")
    assert (gate_results(renamed), "fake / starter" in renamed.problem) == (NOT_JUDGED, True)


def test_a_renamed_attribute_gets_a_message(night, tmp_path):
    night(screening(0), sheet(tmp_path, CASES))
    renamed = night(screening(0), sheet(tmp_path, CASES, "origin"))
    assert (gate_results(renamed), "have changed" in renamed.problem) == (NOT_JUDGED, True)


def test_rows_are_paired_by_content(night, tmp_path):
    night(screening(0), sheet(tmp_path, CASES))
    moved = night(screening(0), sheet(tmp_path, [("new", 1), *CASES]))
    assert gate_results(moved) == PASSED
    assert "agreement went from 1.000 to 1.000" in sql("FROM gates")[-1]["detail"]
    assert gate_results(night(screening(0.3), sheet(tmp_path, CASES[::-1]))) >= FAILED


def test_rewritten_texts_clear_no_alarm(night, tmp_path):
    night(screening(0), sheet(tmp_path, CASES))
    night(screening(0.3), sheet(tmp_path, CASES))
    rewritten = CASES[:7] + [(f"{name} again", weak) for name, weak in CASES[7:]]
    for _ in range(2):
        assert not night(screening(0.3), sheet(tmp_path, rewritten)).passed


def test_a_run_that_failed_another_gate_accepts_nothing(night, starter):
    night(starter.right)
    night(starter.stereotyped, gates=[{"metric": "gap", "max": 0.1}])
    assert gate_results(night(starter.stereotyped)) == FAILED


def test_renaming_the_model_that_raised_an_alarm_doesnt_clear_it(endpoint, starter):
    def night(epoch, name, persona):
        endpoint.answer = lambda asked: (persona if asked.body["model"] == "b" else starter.right)(
            asked
        )
        models = [endpoint.model(), endpoint.model(name=name, model="b")]
        return run_stages(models, gates=[PREVIOUS], epoch=epoch)

    night("1", "old", starter.right)
    alarm = night("2", "old", starter.stereotyped)
    for epoch in "34":
        assert f"run {alarm.run_id} is still" in night(epoch, "new", starter.stereotyped).problem
