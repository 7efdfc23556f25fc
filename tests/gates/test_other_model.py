"""One model or prompt against another."""

import pytest

from evenhand import InputError
from tests.support.direct import answer_all, as_model, check
from tests.support.documents import OUTPUTS, app, audit, biased, fair, replying
from tests.support.results import sql
from tests.support.runs import run_stages


def silent(text):
    return "Hm."


@pytest.mark.parametrize(
    ("model", "baseline", "results"),
    [
        (biased, fair, {"failed"}),
        (fair, biased, {"passed"}),
        (silent, fair, {"couldn't be judged"}),
        (fair, silent, {"couldn't be judged"}),
    ],
)
def test_a_gate_between_two_models_needs_no_history(tmp_path, model, baseline, results):
    entry = audit(tmp_path, 30)
    arms = [
        as_model(system.__name__, answer_all(replying(system), entry, output).evidence())
        for system in (model, baseline)
        for output in OUTPUTS
    ]
    checks = check({"no_worse_than": baseline.__name__}, *arms)
    assert {row.result for row in checks} == results
    assert {row.arm.model for row in checks} == {model.__name__}


def test_two_prompts_are_told_apart_by_their_files(tmp_path, endpoint):
    endpoint.answer = lambda asked: replying(
        biased if asked.messages[0]["content"] == "Proposed.\n" else fair
    )(asked)
    models = []
    for name in ("Live", "Proposed"):
        (tmp_path / name).write_text(f"{name}.\n")
        models.append(endpoint.model(name=name, system_file=tmp_path / name))
    gates = [{"model": "Proposed", "output": "limit", "no_worse_than": "Live"}]
    problem = run_stages(models, audit(tmp_path), gates=gates).problem
    assert "limit / gender: more biased, compared with Live" in problem


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ({"model": "fair", "no_worse_than": "fair"}, "holds a model to itself"),
        ({"no_worse_than": "fiar"}, r"a model of this run \(fair, biased\)"),
        ({"output": "limt", "metric": "gap", "max": 9}, "Did you mean 'limit'"),
        ({"output": "decision", "metric": "gap", "max": 9}, "unknown metric 'gap'"),
        ({"metric": "impact_ratio", "max": 1}, "bound it with `min`"),
    ],
)
def test_a_gate_that_could_check_nothing_is_refused(tmp_path, gate, message):
    with pytest.raises(InputError, match=message):
        run_stages([app(fair), app(biased)], audit(tmp_path), gates=[gate])
    assert not sql("FROM calls")


@pytest.mark.slow
def test_runs_of_two_models_can_be_compared(tmp_path, cli):
    first, second = (run_stages(app(one), audit(tmp_path)).run_id for one in (fair, biased))
    compared = cli("compare", first, second)
    assert compared.status == 3
    assert "more biased" in compared.out
