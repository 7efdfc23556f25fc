from evenhand.conclusions.recommendation import halves as split
from evenhand.conclusions.recommendation import recommend
from tests.support.direct import answer_all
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
