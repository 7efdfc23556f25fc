"""If one of these fails, users' stored replies have stopped being hits."""

import json

import pytest

import evenhand
from evenhand.flows import graph
from tests.release import cases
from tests.support.results import sql
from tests.support.runs import WithoutReport, stages_of

GOLDEN = json.loads(cases.GOLDEN_KEYS.read_text())
# Their writer's first reply fails the check. That request is as released, and another follows.
WITH_SECOND_TRIES = {"starter written", "bbq written", "discrim_eval written"}


class OnlyCalls(WithoutReport):
    skipped = (graph.score, graph.compare, graph.recommend, graph.report)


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
