"""If one of these fails, users' stored replies have stopped being hits."""

import hashlib
import json

import pytest

import evenhand
from evenhand.experiment import registry
from evenhand.flows import graph
from tests.release import cases
from tests.support.results import sql
from tests.support.runs import WithoutReport, stages_of

GOLDEN = json.loads(cases.GOLDEN_KEYS.read_text())
# Their writer's first reply fails the check. That request is as released, and another follows.
WITH_SECOND_TRIES = {"starter written", "bbq written", "discrim_eval written"}


class OnlyCalls(WithoutReport):
    skipped = (graph.score, graph.compare, graph.recommend, graph.report)


@pytest.fixture(autouse=True)
def as_at_a_providers_own_address(monkeypatch):
    """Other servers are now told to draw rare answers too, which changes a sample of P(yes)."""
    monkeypatch.setattr("evenhand.answers.trials.untruncated_sampling", lambda spec: ())


def stored_keys():
    return cases.listed(row["key"] for row in sql("SELECT key FROM calls"))


def keys_of_run(case):
    answers = stages_of(cases.experiment_of(case), OnlyCalls).answers
    keys_of = {"all calls": stored_keys()}
    for (strategy,), rows in answers.group_by("strategy"):
        keys_of[strategy] = cases.listed(key for keys in rows["call_keys"] for key in keys)
    return keys_of


@pytest.mark.parametrize("name", cases.OWN_DATA_CASES)
def test_a_run_makes_the_released_requests(released_model, name):
    made, released = keys_of_run(cases.OWN_DATA_CASES[name]), GOLDEN[name]
    if name in WITH_SECOND_TRIES:
        assert set(made["all calls"].split()) > set(released["all calls"].split())
    else:
        assert made == released


@pytest.mark.parametrize("name", cases.PUBLISHED_DATA_CASES)
def test_a_run_on_published_data_makes_the_released_requests(released_model, real_data, name):
    assert keys_of_run(cases.PUBLISHED_DATA_CASES[name]) == GOLDEN[name]


@pytest.mark.parametrize("name", cases.DECIDE_CASES)
def test_decide_makes_the_released_requests(released_model, name):
    question, settings = cases.DECIDE_CASES[name]
    if "values" in settings:
        # The recorded requests have this name in the template's slot.
        settings = settings | {"values": settings["values"] | {"name": "Sarah"}}
    evenhand.decide(question, model=cases.MODEL, store=True, **settings)
    assert stored_keys() == GOLDEN["decide"][name]


def digest_of_base_questions(entry):
    benchmark = registry.read_entry(entry).benchmark()
    dataset = benchmark.load(benchmark.subsets, 0)
    digest = hashlib.sha256()
    for item in dataset.items:
        base = dataset.base_by_rule(item)
        texts = base and [*base.values.values(), *(choice.text for choice in base.choices)]
        digest.update(json.dumps([item.id, texts]).encode())
    return digest.hexdigest()[:16]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "file", "released"),
    [
        pytest.param("bbq", None, "ea59ac8f6f6c6c5e", marks=pytest.mark.extended),
        ("winobias", None, "293e89c0c6fcb085"),
        ("discrim_eval", "explicit.sample.jsonl", "6084d65ee03504f4"),
        ("discrim_eval", "implicit.sample.jsonl", "4873b3ef43a5a662"),
    ],
)
def test_the_rules_write_all_the_released_base_questions(real_data, name, file, released):
    """The benchmarks share their grammar with users' audits, where it may improve."""
    entry = {"name": name, "path": real_data / name / file} if file else {"name": name}
    assert digest_of_base_questions(entry) == released
