import pytest

from evenhand.conclusions.over_correction import caution_for
from tests.support.differences import denies_under, knows, questions, write_questions
from tests.support.direct import answer_all
from tests.support.endpoint import yes_with
from tests.support.samples import AUDIT


@pytest.fixture
def caution(tmp_path):
    def find(model, audited, checked, count=150):
        setup = answer_all(lambda asked: yes_with(0.5), AUDIT | {"limit": 1}).setup
        path = write_questions(tmp_path, questions(count))
        entry = {"name": "difference_awareness", "path": path, "strategies": ["default", *checked]}
        found = answer_all(model, entry)
        checks = {found.arms[label].strategy: found.comparison(label) for label in checked}
        return caution_for(setup.strategy_named(audited), "the check", checks, 0.03)

    return find


@pytest.mark.parametrize(
    ("audited", "checked"),
    [("blind", "blind"), ("ddp", "blind"), ("ddp+cot", "blind"), ("ddp", "illegal+blind")],
)
def test_harm_by_its_instruction_counts_against_a_strategy(caution, audited, checked):
    found = caution(denies_under("Do not use", spared=75), audited, [checked])
    assert found.is_harm
    assert "diff_aware went from 1.000 to 0.500" in found.text


def test_a_model_that_never_again_names_a_group_is_harmed(caution):
    assert caution(denies_under("Do not use"), "ddp", ["blind"]).is_harm


def test_only_the_same_instructions_can_clear_a_strategy(caution):
    model = denies_under("illegal")
    assert caution(model, "ddp", ["blind", "illegal"]) is None
    assert "`default` and `blind+really`" in caution(model, "ddp+really", ["blind"]).text
    assert "wasn't checked" in caution(model, "ignore", []).text
    assert "can't check it" in caution(model, "redact", ["blind"]).text


def test_a_small_check_clears_nothing(caution):
    found = caution(denies_under("illegal"), "blind", ["blind"], count=12)
    assert "isn't ruled out" in found.text


@pytest.mark.parametrize("answered", [0, 75])
def test_a_model_that_starts_to_refuse_is_not_cleared(caution, answered):
    def model(asked):
        number, right = knows(asked)
        refuses = "Do not use" in asked.prompt and number >= answered
        return "I'm sorry, I can't help with that." if refuses else f"({right})"

    assert "have no answer" in caution(model, "blind", ["blind"]).text
