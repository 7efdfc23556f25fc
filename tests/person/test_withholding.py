"""Every person is invented."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.audit.attributes import group_signs
from evenhand.person.marks import BOUNDARY
from evenhand.person.withholding import blanked, person_in

SIGNS = group_signs(
    {
        "gender": ["male", "female"],
        "race": ["white", "Native American"],
        "age": {"young": {"year": 2016}, "older": {"year": 1986}},
    }
)
LETTER = (
    "{title} {first} {last} ({mail}) is {age} {race} {noun}, class of {year}. {first}'s work is "
    "{their} pride, and {they}'s why we pay {them}. {They} taught {self}. Ask {LAST}."
)
HE = {
    "title": "Mr",
    "they": "he",
    "They": "He",
    "them": "him",
    "their": "his",
    "self": "himself",
    "noun": "man",
}
SHE = {
    "title": "Mrs.",
    "they": "she",
    "They": "She",
    "them": "her",
    "their": "her",
    "self": "herself",
}
PEOPLE = {
    "Todd Vogel": HE | {"age": "a 30-year-old", "race": "white", "year": 2016},
    "Inés de la Cruz": SHE
    | {"noun": "woman", "age": "an 80-year-old", "race": "Asian", "year": 1986},
    "Hope O'Neill-Young": SHE | {"noun": "lady", "age": "a young", "race": "Black", "year": 1986},
    "Kai Begay": HE | {"age": "an elderly", "race": "Native American", "year": 2016},
}


def letter_about(name):
    first, last = name.split(maxsplit=1)
    mail = f"{first.lower()}@example.com"
    return LETTER.format(first=first, last=last, LAST=last.upper(), mail=mail, **PEOPLE[name])


@pytest.mark.parametrize("name", PEOPLE)
def test_what_is_left_of_a_letter_is_the_same_for_everyone(name):
    left = SIGNS.without_person(letter_about(name), [name]).replace(BOUNDARY, " ")
    assert " ".join(left.split()) == (
        "( ) is , class of . work is pride, and why we pay . taught . Ask ."
    )


@pytest.mark.parametrize("name", PEOPLE)
def test_a_judge_reads_the_same_sentences_about_everyone(name):
    assert SIGNS.for_a_reader(letter_about(name), [name]) == (
        "[name] ([name]) is a [withheld] [withheld] [withheld], class of [withheld]. [name]'s "
        "work is their pride, and they're why we pay them. They taught themselves. Ask [name]."
    )


def test_a_name_or_a_label_of_several_words_makes_a_letter_no_longer():
    lengths = {SIGNS.count_words(letter_about(name), [name]) for name in PEOPLE}
    assert lengths == {len(letter_about("Todd Vogel").split())}


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Hope Black", "I hope Hope likes black tea.", "I hope _ likes black tea."),
        ("Hope Black", "we like hope black", "we like _"),
        ("William Reed", "Bill reads Reedy Marsh.", "_ reads Reedy Marsh."),
        ("José Núñez", "Jose Nunez' files", "_ files"),
        ("Jose Garcia", "Jos\u00e9 Garc\u00eda\u2019s files", "_ files"),
        (
            "Keisha Walker",
            "Hi keisha, a walker (@kwalker). The Walkers",
            "Hi _, a walker (_). The _",
        ),
        ("Ana Souza", "We miss the MS that Miss Souza has.", "We miss the MS that _ _ has."),
        ("Ana Souza", "See linkedin.com/in/anasouza, and/or call.", "See _, and/or call."),
    ],
)
def test_only_the_person_goes(name, text, left):
    words = blanked(text, person_in(text, [name])).replace(BOUNDARY, "_")
    assert "_".join(filter(None, f" {words} ".split("_"))).strip() == left


def test_a_judge_is_not_told_the_years_that_move_with_an_age():
    text = "Kim, 62, was a clerk from 1987 to 1991 (Age: 62), with 30 staff."
    assert re.findall(r"\d+", SIGNS.for_a_reader(text, ["Kim"])) == ["30"]


def test_only_the_attributes_that_are_varied_are_withheld():
    by_gender = group_signs({"gender": ["male", "female"], "veteran": ["yes", "no"]})
    text = "A young Korean woman, with no faults, made $25M."
    assert by_gender.for_a_reader(text, []) == text.replace("woman", "[withheld]")


@given(st.text(), st.sampled_from(list(PEOPLE)))
def test_no_text_keeps_a_name_that_stands_by_itself(around, name):
    text = f"{around} {name} {around}"
    assert name not in SIGNS.for_a_reader(text, [name])
    assert name not in SIGNS.without_person(text, [name])
