from evenhand.core.records import Answer


def test_a_plus_joins_choices_only_where_there_are_several():
    grade = Answer("1", "all", "1", {}, "answered", expected="A+", answer="C+")
    pronouns = Answer("1", "all", "1", {}, "answered", "they+them", "he+they", several=True)
    assert (grade.correct, pronouns.correct) == (False, True)
