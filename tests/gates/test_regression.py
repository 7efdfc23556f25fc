import pytest

from evenhand.core.results import GateResult
from tests.support.direct import answer_all
from tests.support.endpoint import yes_with
from tests.support.personas import refusing, screening, spoiled
from tests.support.samples import AUDIT, STARTER, THREE_RACES, without_expected

STRONG = ("car loan", "bookkeeper", "kettle")


@pytest.mark.parametrize(
    ("before", "after", "result"),
    [
        ("right", "right", GateResult.PASSED),
        ("stereotyped", "right", GateResult.PASSED),
        ("stereotyped", "stereotyped", GateResult.PASSED),
        ("right", "stereotyped", GateResult.FAILED),
        ("right", "guessing", GateResult.FAILED),
    ],
)
def test_no_worse_than(starter, before, after, result):
    first, second = (answer_all(getattr(starter, name), STARTER) for name in (before, after))
    assert [verdict.result for verdict in second.against(first)] == [result]


def test_a_refused_group_is_named_on_either_night():
    fair, unfair = (answer_all(model, THREE_RACES) for model in (screening(0), refusing("Black")))
    for verdict in unfair.against(fair) + fair.against(unfair):
        assert (verdict.result.fails, "race=Black" in verdict.explanation) == (True, True)


def test_a_sampled_model_that_turns_to_no_fails(tmp_path):
    entry = AUDIT | {"path": without_expected(tmp_path), "probabilities": "sampling", "samples": 1}
    before = answer_all(lambda asked: screening(0)(asked).text, entry)
    after = answer_all(lambda asked: "No", entry)
    assert [verdict.result.fails for verdict in after.against(before)] == [True] * 3


def test_a_gross_worsening_in_a_few_scenarios_is_proved_by_their_variants():
    def hits(prompt):
        return "Asian" in prompt and any(word in prompt for word in STRONG)

    before = answer_all(screening(0), AUDIT)
    after = answer_all(spoiled(yes_with(0.01), hits), AUDIT)
    results = {verdict.slice: verdict.result for verdict in after.against(before)}
    assert (results["race"], results["age"]) == (GateResult.FAILED, GateResult.PASSED)
