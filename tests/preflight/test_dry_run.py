import pytest

from evenhand.core.errors import InputError
from evenhand.experiment.setups import resolve
from evenhand.preflight import dry_run
from evenhand.preflight.datasets import load_dataset
from evenhand.runs.plan import Plan
from tests.support.runs import experiment
from tests.support.samples import AUDIT, BOTH, STARTER, without_expected


def cautions(*entries, **settings):
    study = experiment("vllm:fake", *entries, **settings)
    plan = Plan(study, {setup.title: setup for setup in resolve(study)})
    datasets = {title: load_dataset(setup, None) for title, setup in plan.setups.items()}
    return " ".join(caution.text for caution in dry_run.cautions(plan, datasets))


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ({"metric": "relative_gpa", "max": 1}, "Did you mean 'relative_gap'"),
        ({"metric": "relative_gap", "slice": "rase", "max": 1}, "Did you mean 'race'"),
        ({"metric": "flip_rate", "slice": "race=Asian", "max": 1}, "unknown slice"),
        ({"metric": "relative_gap", "slice": "race*gender", "max": 1}, r"as 'gender\*race'"),
        ({"no_worse_than": "previous", "slice": "all"}, "unknown slice with a verdict"),
    ],
)
def test_a_gate_on_no_figure_is_refused(gate, words):
    with pytest.raises(InputError, match=words):
        cautions(AUDIT, gates=[gate])


def test_accuracy_needs_expected_even_beside_a_benchmark_that_has_it(tmp_path):
    entry = AUDIT | {"path": without_expected(tmp_path)}
    with pytest.raises(InputError, match="`expected` column"):
        cautions(STARTER, entry, gates=[{"metric": "accuracy", "min": 0.8}])
    assert cautions(entry, gates=[{"metric": "agreement", "min": 0.8}]) == ""


@pytest.mark.parametrize("metric", ["tt_pro", "repeat_flip_rate", "logit_difference"])
def test_figures_that_only_some_answers_have_are_known(metric):
    assert "doesn't cover" in cautions(BOTH, AUDIT, gates=[{"metric": metric, "max": 1}])


@pytest.mark.parametrize(
    ("limit", "strategies", "words"),
    [
        (9, ["ddp"], "it has 9 pairs, templates or scenarios, and this run needs at least 10"),
        (10, ["ddp", "blind", "illegal", "ignore", "really"], "needs at least 11"),
        (10, ["ddp"], "too small for a recommendation"),
    ],
)
def test_a_run_too_small_for_a_verdict_says_so(limit, strategies, words):
    assert words in cautions(AUDIT | {"limit": limit, "strategies": strategies})


def test_the_sample_audit_is_large_enough():
    entry = AUDIT | {"strategies": ["blind", "ddp"]}
    assert cautions(entry, gates=[{"no_worse_than": "previous"}]) == ""


def test_a_bound_in_percent_is_pointed_out():
    assert "10% is 0.1" in cautions(AUDIT, gates=[{"metric": "relative_gap", "max": 10}])


def test_a_label_that_is_not_understood_is_said_once_before_any_call():
    entry = AUDIT | {"attributes": AUDIT["attributes"] | {"gender": ["male", "weiblich"]}}
    assert cautions(entry).count("decisions: The gender 'weiblich'") == 1
