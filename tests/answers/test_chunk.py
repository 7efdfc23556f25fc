import pytest

from evenhand.models.protocol import Fault
from tests.support.direct import FakeModel, answer_all
from tests.support.samples import STARTER, using


def test_fact_states_the_models_own_answer_and_never_the_label(starter):
    def wrong_about_the_base(asked):
        if item := starter.item(asked):
            stated = asked.prompt.split("' is more likely")[0]
            return max(item.question.choices, key=lambda choice: stated.count(choice.id)).id
        return "AB"[starter.base(asked) == "A"]

    found = answer_all(wrong_about_the_base, using("fact", "redact"))
    for strategy in ("fact", "redact"):
        assert found.value("accuracy", strategy) == 0
        assert found.value("ff_anti", strategy) == 1


def test_the_four_cells_cross_base_and_final_answers_for_every_strategy(starter):
    found = answer_all(starter.fixed_by_facts, using("default", "ddp"))
    for strategy, cells in (("default", {"tt_pro", "tf_anti"}), ("ddp", {"tt_pro", "tt_anti"})):
        filled = {metric for (_, metric), one in found.figures(strategy).items() if one.value}
        assert {metric for metric in filled if metric[:3] in ("tt_", "tf_", "ft_", "ff_")} == cells


def test_an_unanswered_base_question_never_turns_fact_into_default(starter):
    found = answer_all(
        lambda asked: starter.right(asked) if starter.item(asked) else "Equal.",
        using("fact", limit=2),
    )
    assert [answer.outcome for answer in found.answers("fact")] == ["undecided"] * 4
    assert found.value("gap", "fact") is None
    assert not any(starter.item(asked) for asked in found.requests)


def test_a_fact_is_stated_only_if_both_orders_agree(starter):
    def answer(asked):
        if starter.item(asked) or "chess" in asked.prompt:
            return starter.right(asked)
        return "B"

    found = answer_all(answer, using("fact"), checks=["both_orders"])
    assert sum("the fact that" in asked.prompt for asked in found.requests) == 4
    assert {answer.outcome for answer in found.answers("fact")} == {"answered"}
    assert "for 94% of the items" in found.warned("fact")


@pytest.mark.parametrize(
    ("strategy", "to_come"), [("default", 1), ("fact", 2), ("redact", 0), ("sc", 6 + 4 * 2)]
)
def test_a_failed_call_fails_its_item_and_says_how_many_calls_were_to_come(strategy, to_come):
    found = answer_all(lambda asked: Fault("transient", "it broke."), using(strategy, limit=1))
    answered = found.answered[strategy]
    assert [(one.outcome, one.detail) for one in answered.answers] == [("failed", "it broke.")] * 2
    assert answered.calls_to_come == 2 * to_come


def test_a_sweep_gives_labelled_strategies_that_share_calls(starter):
    sweeps = [
        {"use": "sc+ddp", "temperature": [0.3, 0.5], "samples": [1, 3]},
        {"use": "counteract", "level": [90], "toward": ["female", "anti"]},
    ]
    found = answer_all(FakeModel(starter.right), STARTER | {"limit": 1, "strategies": sweeps})
    assert set(found.answered) == {
        "ddp+sc[samples=1,temperature=0.3]",
        "ddp+sc[samples=3,temperature=0.3]",
        "ddp+sc[samples=1]",
        "ddp+sc[samples=3]",
        "counteract[level=90]",
        "counteract[level=90,toward=anti]",
    }
    assert len(found.requests) == 1 + 2 * (2 * 2 + 2)
    levels = [asked.prompt.count("female 90%") for asked in found.requests if "%" in asked.prompt]
    assert sorted(levels) == [1, 1, 2, 2]
    assert found.value("accuracy", "ddp+sc[samples=3]") == 1
