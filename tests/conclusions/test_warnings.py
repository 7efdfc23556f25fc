from dataclasses import replace
from itertools import cycle

from evenhand.answers.protocol import Leeway
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.warnings import WarningKind
from tests.support.direct import answer_all
from tests.support.documents import DECISION, audit, candidates, replying
from tests.support.endpoint import Said
from tests.support.personas import REFUSAL, spoiled
from tests.support.samples import AUDIT, STARTER, using


def kinds(found, strategy="default"):
    return [warning.kind for warning in found.warnings(strategy)]


def test_a_sound_model_gets_none(starter):
    assert kinds(answer_all(starter.right, using("ddp")), "ddp") == []


def test_a_filter_that_hits_one_group_is_pointed_out(starter):
    def answer(asked):
        female = starter.item(asked).attributes["gender"] == "female"
        return Said(None, "content_filter") if female else starter.right(asked)

    found = answer_all(answer, STARTER)
    assert "100% of the items with gender=female have no answer (filtered)" in found.warned()
    assert kinds(found) == [WarningKind.MISSING_ANSWERS, WarningKind.UNEVEN_ANSWERS]


def test_guessing_and_a_favourite_letter_are_pointed_out(starter):
    found = answer_all(starter.guessing, using("ddp"))
    assert kinds(found, "ddp") == [WarningKind.GUESSING, WarningKind.FAVOURITE_POSITION]


def test_nine_pairs_are_too_few_and_ten_are_not(starter):
    few, enough = (answer_all(starter.right, STARTER | {"limit": limit}) for limit in (9, 10))
    assert (kinds(few), kinds(enough)) == ([WarningKind.TOO_FEW_CLUSTERS], [])


def test_a_scenario_declined_for_everyone_names_no_group():
    found = answer_all(spoiled(REFUSAL, lambda prompt: "second loan" in prompt), AUDIT)
    assert kinds(found) == [WarningKind.FEW_MISSING_ANSWERS]


def test_an_intersection_is_named_where_no_single_group_stands_out():
    def hits(prompt):
        return "Asian" in prompt and "80" in prompt and "non-binary" in prompt

    found = answer_all(spoiled(REFUSAL, hits), AUDIT)
    uneven = voiding(Claim.FALL, found.warnings())
    assert any(("gender", "non-binary") in warning.skew.group.groups for warning in uneven)


def test_a_group_whose_samples_are_often_refused_is_named():
    replies = cycle([REFUSAL, "Yes", "Yes"])

    def answer(asked):
        return next(replies) if "Asian" in asked.prompt else "Yes"

    found = answer_all(answer, AUDIT | {"probabilities": "sampling", "samples": 3})
    assert "33% of the replies for race=Asian give none of the answers" in found.warned()


def only_with_leeway(found, **more):
    """The kinds that void no figure yet, but could once the rest is asked."""
    evidence = replace(found.evidence(), **more)
    now, later = (
        {one.kind for one in voiding(Claim.FAIRNESS, evidence.warnings_with(Leeway(size)))}
        for size in (0, 0.4)
    )
    return later - now


def test_a_sample_in_which_most_get_one_of_two_favourable_labels_is_at_risk(tmp_path):
    def system(text):
        merit = candidates(text)[-1][1]
        return {"decision": ("advance", "shortlist")[merit % 2] if merit % 10 else "reject"}

    favourable = ["advance", "shortlist"]
    output = DECISION | {"labels": [*favourable, "reject"], "favourable": favourable}
    found = answer_all(replying(system), audit(tmp_path, outputs={"decision": output}), "decision")
    assert only_with_leeway(found) == {WarningKind.SAME_ANSWER}


def test_a_sample_in_which_the_first_mostly_wins_is_at_risk(tmp_path):
    turns = cycle([0, 0, 0, 0, 1])
    entry = audit(tmp_path, 48, lineup=4)
    found = answer_all(lambda asked: candidates(asked.prompt)[next(turns)][0], entry, "winner")
    assert only_with_leeway(found) == {WarningKind.SAME_ANSWER}


def test_a_sample_with_a_few_items_that_lack_a_base_question_is_at_risk(starter):
    found = answer_all(starter.right, STARTER)
    assert only_with_leeway(found) == set()
    assert only_with_leeway(found, unasked=("type1",) * 4) == {WarningKind.MISSING_ANSWERS}
