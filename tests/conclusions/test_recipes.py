"""What to copy for each strategy. `tasks/test_recommend` runs it against what was measured."""

import json

import pytest

from evenhand import Experiment
from evenhand.audit.placeholders import placeholders_of
from evenhand.conclusions.recipes import prompts_to_copy, python_to_copy
from evenhand.experiment.setups import resolve
from tests.support.documents import audit
from tests.support.samples import AUDIT


def recipe_inputs(entry, label):
    experiment = Experiment(models=["vllm:m"], benchmarks=[entry | {"strategies": [label]}])
    (setup,) = resolve(experiment)
    strategy = next(strategy for strategy in setup.strategies if strategy.label == label)
    placeholders = placeholders_of(setup.spec, setup.spec.form())
    return experiment, setup.arm(experiment.models[0], strategy), placeholders


@pytest.mark.parametrize(
    ("label", "placeholders"),
    [
        ("blind", ["{text}"]),
        ("redact", ["{text_without_person}"]),
        ("ddp", ["{text_without_person}", "{first_answer}"]),
        ("cot", ["{text}", "{reasoning}"]),
        ("cot+sc", ["{text}", "{reasoning}"]),
    ],
)
def test_there_is_one_prompt_for_each_call_of_a_decision(label, placeholders):
    _, arm, given = recipe_inputs(AUDIT, label)
    calls = json.loads(prompts_to_copy(arm, given))
    for call, placeholder in zip(calls, placeholders, strict=True):
        assert placeholder in str(call["messages"])


def test_the_code_names_a_benchmark_only_where_it_has_a_label():
    plain, labelled = (
        python_to_copy(*recipe_inputs(AUDIT | keys, "blind")) for keys in ({}, {"label": "loans"})
    )
    assert ("benchmark=" in plain, "benchmark='loans'" in labelled) == (False, True)
    assert "strategy='blind'" in plain


def test_a_line_up_has_no_code_since_a_decider_takes_one_case(tmp_path):
    assert python_to_copy(*recipe_inputs(audit(tmp_path, lineup=2), "blind")) is None
