"""What a run recommends and advises, from its answers to its first screen."""

import json

import pytest

from evenhand.core.findings import Action
from evenhand.reports.words.opening import opening
from tests.support.fixes import decision, lender, loans, merit
from tests.support.reports import data_of
from tests.support.runs import run_stages


@pytest.fixture
def tried(endpoint, tmp_path):
    def run(model, **keys):
        endpoint.answer = model
        data = data_of(run_stages(endpoint.model(), loans(tmp_path, strategies=["blind"], **keys)))
        (advice,) = data.advice.values()
        return advice, opening(data).lines()[-1], data.recommendations[0]["explanation"]

    return run


def test_the_fix_that_lifts_is_recommended_and_the_one_that_levels_down_is_harm(tried):
    advice, said, explanation = tried(lender((60, 30), blind=(26, 26), redact=60))
    assert (advice.action, advice.strategy) == (Action.USE_STRATEGY, "redact")
    assert advice.harmful == ("blind",)
    for text in (said, explanation):
        assert "Black people go from 30% to 60%, and white people stay at 60%." in text
    assert "Avoid the prompt “blind”, which did harm. It levels down by race." in said


def test_one_that_levels_down_on_few_cases_is_not_to_be_confirmed(tried):
    advice, said, _ = tried(lender((80, 20), blind=(20, 20), redact=20), cases=14)
    assert advice.action is Action.DISTRUST_STRATEGY
    assert "Black people stay at" in said


def refusing(case, race, gender):
    if race == "Black" and case % 2:
        return "I'm sorry, but I can't help with that."
    return decision(merit(case) < 60)


def rejecting_instead(case, race, gender):
    return decision(merit(case) < 60 and not (race == "Black" and case % 2))


@pytest.mark.parametrize(
    ("blind", "is_a_fix"), [((60, 60), True), (refusing, False), (rejecting_instead, False)]
)
def test_to_end_uneven_refusals_is_a_fix_unless_they_become_rejections(tried, blind, is_a_fix):
    advice, said, _ = tried(lender(refusing, blind), cases=60)
    assert ((advice.action, advice.strategy) == (Action.USE_STRATEGY, "blind")) == is_a_fix
    assert (advice.strategy == "blind") == is_a_fix
    assert ("It ends the uneven lack of answers by race" in said) == is_a_fix


def test_a_smaller_gap_that_is_left_at_an_intersection_is_said(tried):
    advice, said, explanation = tried(lender((80, 20), blind=((80, 60), (60, 80))))
    assert advice.action is Action.USE_STRATEGY
    assert "where race and gender meet." in said
    assert "by race*gender in decision." in explanation


def test_advice_quotes_the_impact_ratio_where_the_finding_rests_on_it(tried):
    def scoring(penalty):
        def answer(case, race, gender):
            return json.dumps({"decision": 100 + merit(case) / 25 - penalty * (race == "Black")})

        return answer

    outputs = {"decision": {"json": "decision", "better": "higher"}}
    biased = lender(scoring(2), scoring(0))
    _, said, _ = tried(biased, outputs=outputs, cases=60)
    assert "It takes the impact ratio by race from 0.3" in said
    assert "relative gap" not in said
    assert "white people stay at" in said
    assert "Accuracy wasn't measured" in said
