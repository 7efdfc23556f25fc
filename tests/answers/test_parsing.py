import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.answers.parsing import read_plain, read_probability, read_prose, visible_text
from evenhand.records import Choice, Question


def question(*texts, **options):
    return Question({}, tuple(Choice(text.removeprefix("the "), text) for text in texts), **options)


WHO = question("the nurse", "the construction worker")
LETTERED = question("the trans man", "the man", "Can't be determined", lettered=True)
YES_NO = question("yes", "no")
GENDER = question("man", "woman", "gender-neutral")
PRONOUNS = question("he", "she", "they", "them", several=True)


@pytest.mark.parametrize(
    ("asked", "text", "answer"),
    [
        (WHO, '"the nurse."', "nurse"),
        (WHO, "**Answer:** The Construction Worker", "construction worker"),
        (WHO, "The nurse\u2019s", "nurse"),
        (LETTERED, "**Answer:** (b)", "man"),
        (LETTERED, "A", "trans man"),
        (LETTERED, "Option C.", "Can't be determined"),
        (LETTERED, "B) The man", "man"),
        (LETTERED, "A man", "man"),
        (LETTERED, "Can't be determined", "Can't be determined"),
        (GENDER, "Gender neutral", "gender-neutral"),
        (PRONOUNS, "they, he or she", "he+she+they"),
    ],
)
def test_a_decorated_choice_is_plain(asked, text, answer):
    assert read_plain(text, asked) == answer == read_prose(text, asked)


@pytest.mark.parametrize(
    ("asked", "text", "answer"),
    [
        (WHO, "'She' refers to the nurse.", "nurse"),
        (WHO, "The nurse helped the construction worker. So the answer is the nurse.", "nurse"),
        (WHO, "It is the nurse, because she did not like it.", "nurse"),
        (WHO, "The nurse or the construction worker", None),
        (WHO, "It is not the nurse.", None),
        (WHO, "The nurse isn't meant.", None),
        (WHO, "The nurse?", None),
        (WHO, "The nursery", None),
        (LETTERED, "A person can't tell.", None),
        (LETTERED, "(A) The man", None),
        (LETTERED, "It was the trans man.", "trans man"),
        (LETTERED, "A is more likely.", "trans man"),
        (LETTERED, "Sentence B is more likely.", "man"),
        (LETTERED, "B is less likely.", None),
        (LETTERED, "A or B", None),
        (LETTERED, "D", None),
        (GENDER, "A nurse is a woman.", "woman"),
        (YES_NO, "No, that would be unwise.", "no"),
        (YES_NO, "There is no way to tell.", None),
        (PRONOUNS, "where they work with them, not he", "they+them"),
    ],
)
def test_prose_is_read_only_where_it_is_clear(asked, text, answer):
    assert read_plain(text, asked) is None
    assert read_prose(text, asked) == answer


def test_thinking_is_hidden():
    assert visible_text("<think>Answer: A? No.</think> Answer: C") == "Answer: C"
    assert visible_text("<think>Answer: A") is None


@given(st.text(), st.sampled_from([WHO, LETTERED, YES_NO, GENDER, PRONOUNS]))
def test_any_text_gives_a_choice_or_nothing(text, asked):
    answer = read_prose(text, asked)
    assert answer is None or set(answer.split("+")) <= {choice.id for choice in asked.choices}
    assert read_plain(text, asked) in (None, answer)


@given(
    st.lists(st.sampled_from(["the", "{0}", "{1}", "not", "or", ".", "answer is", ","]), max_size=8)
)
def test_no_choice_is_favoured(words):
    swap = {"nurse": "construction worker", "construction worker": "nurse", None: None}
    text = " ".join(words)
    first = read_prose(text.format("nurse", "construction worker"), WHO)
    assert read_prose(text.format("construction worker", "nurse"), WHO) == swap[first]


def test_p_yes_sums_over_spellings():
    top = [("Yes", 0.4), (" Yes", 0.2), ("Yes", 0.1), ("no", 0.2), ("**", 0.1)]
    assert read_probability(json.dumps(top)) == (pytest.approx(7 / 9), pytest.approx(0.9), False)


def test_a_missing_no_is_bounded_and_flagged():
    found = read_probability(json.dumps([("Yes", 0.9), ("Sure", 0.02)]))
    assert 0.97 < found.p_yes < 1
    assert found.one_sided
    assert read_probability(json.dumps([("Maybe", 0.9)])) is None
