import pytest

from evenhand.core.errors import InputError
from evenhand.experiment.loading import assemble
from tests.support.results import sql
from tests.support.runs import stages_of, write_experiment
from tests.support.samples import using

BOTH = using("default", "ddp")


def gate(strategy):
    return {"strategy": strategy, "metric": "gap", "max": 0.1}


def test_gates_on_what_options_leave_out_are_named_and_the_others_hold(
    endpoint, starter, tmp_path, cli
):
    endpoint.answer = starter.stereotyped
    gates = [gate("default"), gate("ddp"), {"model": "fake", "no_worse_than": "main"}]
    models = [endpoint.model(), endpoint.model(name="main")]
    file = write_experiment(tmp_path, None, BOTH, models=models, gates=gates)
    narrowed = assemble(file, ["fake"], strategies=["default"])
    result = stages_of(narrowed)
    assert len(narrowed.gates) == len(gates)

    assert "the gate {strategy: default" in result.problem
    (said,) = sql("SELECT text FROM notes WHERE text LIKE 'These gates were left out%'")
    assert said["text"].count("{") == 2
    assert "complete  FAILED" in cli("runs").out


def test_a_gate_that_fits_nothing_in_the_file_is_still_refused(endpoint, tmp_path):
    file = write_experiment(tmp_path, endpoint.model(), BOTH, gates=[gate("dpp")])
    with pytest.raises(InputError, match="unknown strategy 'dpp'"):
        stages_of(assemble(file, strategies=["default"]))


def test_a_limit_of_zero_is_refused():
    with pytest.raises(InputError, match="limit"):
        assemble(None, ["vllm:m"], ["starter"], limit=0)
