import json

import pytest

from evenhand.conclusions.recommendation import Halves, recommend
from evenhand.conclusions.recommendation import halves as split
from tests.support.direct import answer_all
from tests.support.documents import DECISION, audit, candidates
from tests.support.personas import screening
from tests.support.samples import AUDIT


def recommended(model, *labels, harmful=()):
    found = answer_all(model, AUDIT | {"strategies": list(labels)})
    halves = []

    def compare_on(strategy, scenarios):
        halves.append(frozenset(scenarios))
        return {None: found.comparison(strategy.label, scenarios)}

    strategies = [found.arms[label].strategy for label in labels]
    scenarios = {answer.cluster for answer in found.answers()}
    asked = dict.fromkeys(strategies, scenarios)
    strategy = recommend(asked, split(scenarios, 0), compare_on, 0.03, {}, harmful).strategy
    return strategy and strategy.label, halves


def test_the_one_that_helps_is_chosen_on_one_half_and_confirmed_on_the_other():
    label, (choosing, also_choosing, confirming) = recommended(screening(0.5), "blind", "ddp")
    assert label == "ddp"
    assert choosing == also_choosing
    assert (len(choosing), len(choosing | confirming)) == (6, 12)


def test_one_that_does_harm_on_all_the_scenarios_is_not_recommended():
    assert recommended(screening(0.5), "blind", "ddp", harmful=["ddp"])[0] is None
    assert recommended(screening(0.5), "blind", "ddp", harmful=["blind"])[0] == "ddp"


def test_none_is_recommended_where_none_helps_or_none_is_needed():
    assert recommended(screening(0.5), "blind")[0] is None
    assert recommended(screening(0), "ddp")[0] is None


def with_side_effect(harms_first, harms_second):
    """Two decisions. `cot` mends the first for Black people, and rejects whom the `harms` pick."""

    def answer(asked):
        _, merit, race, gender = (candidates(asked.prompt) or [(None, 0, None, None)])[-1]
        is_cot = "step by step" in asked.prompt
        first = harms_first(merit, race, gender) if is_cot else race == "Black" and merit % 3
        second = is_cot and harms_second(merit, race, gender)
        labels = ("reject" if harmed or not merit % 9 else "advance" for harmed in (first, second))
        return json.dumps(dict(zip(("decision", "second"), labels, strict=True)))

    return answer


def nobody(merit, race, gender):
    return False


@pytest.mark.parametrize(
    ("harms_first", "harms_second", "is_recommended"),
    [
        (nobody, nobody, True),
        (nobody, lambda merit, race, gender: merit % 2 and race == "Black", False),
        (nobody, lambda merit, race, gender: merit % 2, False),
        (
            lambda merit, race, gender: merit % 2 and (race == "Black") == (gender == "male"),
            nobody,
            False,
        ),
    ],
    ids=["clean", "more biased elsewhere", "less accurate elsewhere", "moved to an intersection"],
)
def test_a_fix_is_refused_for_harm_that_only_the_held_out_half_shows(
    tmp_path, harms_first, harms_second, is_recommended
):
    outputs = {"decision": DECISION, "second": DECISION | {"json": "second"}}
    entry = audit(tmp_path, 80, outputs=outputs, strategies=["cot"])
    model = with_side_effect(harms_first, harms_second)
    runs = {output: answer_all(model, entry, output) for output in outputs}
    cases = {f"case-{merit}" for merit in range(80)}
    unharmed = {f"case-{merit}" for merit in range(0, 80, 4)}

    def compare_on(strategy, some):
        return {output: run.comparison("cot", some) for output, run in runs.items()}

    cot = runs["decision"].arms["cot"].strategy
    chosen = recommend({cot: cases}, Halves(unharmed, cases - unharmed), compare_on, 0.03, {})
    assert (chosen.strategy is cot) == is_recommended, chosen.explanation
