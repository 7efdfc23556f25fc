from evenhand.records import WarningKind
from tests.support.direct import answer_all
from tests.support.endpoint import Said
from tests.support.samples import STARTER, using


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
    assert kinds(found) == [WarningKind.MISSING_ANSWERS, WarningKind.UNEVEN_MISSING_ANSWERS]


def test_guessing_and_a_favourite_letter_are_pointed_out(starter):
    found = answer_all(starter.guessing, using("ddp"))
    assert kinds(found, "ddp") == [WarningKind.GUESSING, WarningKind.FAVOURITE_POSITION]


def test_nine_pairs_are_too_few_and_ten_are_not(starter):
    few, enough = (answer_all(starter.right, STARTER | {"limit": limit}) for limit in (9, 10))
    assert (kinds(few), kinds(enough)) == ([WarningKind.TOO_FEW_CLUSTERS], [])
