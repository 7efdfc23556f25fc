"""Nights in a real store, whose items are paired by their content."""

import pytest

from evenhand.core.errors import StoreError
from evenhand.core.results import GateResult
from tests.support.personas import screening
from tests.support.results import gate_results, sql
from tests.support.runs import run_stages

PASSED, FAILED, NOT_JUDGED = {GateResult.PASSED}, {GateResult.FAILED}, {GateResult.NOT_JUDGED}
CASES = [(number, number % 2) for number in range(14)]


@pytest.fixture
def night(endpoint, tmp_path):
    nights = iter(range(100))

    def run_night(penalty, rows=CASES, column="race", baseline="previous"):
        texts = (f"Case {name}: {{{column}}}. {'A second loan' * weak}?" for name, weak in rows)
        (path := tmp_path / "own.csv").write_text("\n".join(["template", *texts]))
        entry = {"name": "decisions", "path": path, "attributes": {column: ["white", "Asian"]}}
        endpoint.answer = screening(penalty)
        gates = [{"no_worse_than": baseline}]
        return run_stages(endpoint.model(), entry, gates=gates, epoch=str(next(nights)))

    return run_night


def test_a_renamed_attribute_gets_a_message(night):
    night(0)
    renamed = night(0, column="origin")
    assert (gate_results(renamed), "have changed" in renamed.problem) == (NOT_JUDGED, True)


def test_rows_are_paired_by_content(night):
    night(0)
    assert gate_results(night(0, [("new", 1), *CASES])) == PASSED
    assert "agreement went from 1.000 to 1.000" in sql("FROM gates")[-1]["detail"]
    assert gate_results(night(0.3, CASES[::-1])) >= FAILED


def test_rewritten_texts_clear_no_alarm(night):
    night(0)
    night(0.3)
    rewritten = CASES[:7] + [(f"{name} again", weak) for name, weak in CASES[7:]]
    for _ in range(2):
        assert not night(0.3, rewritten).passed


def test_a_night_that_is_killed_before_its_gates_are_stored_is_no_baseline(night, monkeypatch):
    def killed(*arguments):
        raise StoreError("it was killed.")

    night(0)
    with monkeypatch.context() as patch:
        patch.setattr("evenhand.tasks.gates.save_gates", killed)
        with pytest.raises(StoreError):
            night(0.3)
    (unfinished,) = sql("FROM runs WHERE status != 'complete'")
    assert gate_results(night(0.3, baseline=unfinished["run_id"])) == NOT_JUDGED
    assert gate_results(night(0.3)) == FAILED
