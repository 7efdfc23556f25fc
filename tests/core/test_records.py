import pytest

from evenhand.core.records import Answer


def test_a_plus_joins_choices_only_where_there_are_several():
    grade = Answer("1", "all", "1", {}, "answered", expected="A+", answer="C+")
    pronouns = Answer("1", "all", "1", {}, "answered", "they+them", "he+they", several=True)
    assert (grade.correct, pronouns.correct) == (False, True)


def test_a_line_up_has_one_person_for_each_candidate():
    people = [{"race": "a"}, {"race": "b"}]
    attributes = {"candidates": [{"id": "1", "groups": groups} for groups in people]}
    assert Answer("1", "all", "1", attributes, "refused").people == people


@pytest.mark.parametrize("candidates", [["nurse", "doctor"], [{"id": "1"}], [], 2])
def test_an_attribute_called_candidates_makes_no_line_up(candidates):
    attributes = {"person": "woman", "candidates": candidates}
    assert Answer("1", "all", "1", attributes, "refused").people == [attributes]
