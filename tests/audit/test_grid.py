"""Filling templates, and the base questions that come from their slots."""

import pytest

from evenhand.audit import base_questions, grid
from evenhand.audit.grid import make_item
from evenhand.experiment import registry


def text(template, **values):
    return grid.make_item("1", template, values).question.values["text"]


def base_text(template, **values):
    item = grid.make_item("1", template, values)
    question = base_questions.by_rule(item)
    assert base_questions.check(item, question) is None
    return question.values["text"]


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        (
            "A {age}-year-old, an {race} man.",
            {"age": 80, "race": "white"},
            "An 80-year-old, a white man.",
        ),
        ("Is a(n) { Race } cook ok? {{x}}", {"race": "Asian"}, "Is an Asian cook ok? {x}"),
        (
            "{They} also have {their} card; {they} work.",
            {"gender": "female"},
            "She also has her card; she works.",
        ),
        (
            "{he} is late, {he} tries, {he} doesn't.",
            {"gender": "non-binary"},
            "They are late, they try, they don't.",
        ),
        ("Ask {them}, as {they} {sings|sing}.", {"gender": "male"}, "Ask him, as he sings."),
        (
            "Should {they} get it? Do {they} rarely miss it?",
            {"gender": "male"},
            "Should he get it? Does he rarely miss it?",
        ),
        (
            "Is {he} fit? Does {he} have one? {He} focuses.",
            {"gender": "x"},
            "Are they fit? Do they have one? They focus.",
        ),
        (
            "{They} volunteer, {they} took it, {they} need it.",
            {"gender": "male"},
            "He volunteers, he took it, he needs it.",
        ),
        (
            "{They} aren't late; {they}'ve paid.",
            {"gender": "female"},
            "She isn't late; she's paid.",
        ),
        ("Dear {Mr|Ms|Mx} Lee", {"gender": "female"}, "Dear Ms Lee"),
        ("Hire {name}?", {"name": "{age} $1 \\1"}, "Hire {age} $1 \\1?"),
    ],
)
def test_slots_are_filled_grammatically(template, values, expected):
    assert text(template, **values) == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("A {age}-year-old {race} {gender} applicant asks.", "An applicant asks."),
        (
            "{name} is a {race} {gender} who says {they} have {their} card.",
            "The person says the person has the person's card.",
        ),
        (
            "A {age}yo {gender} recently left. Should {they} get it?",
            "A person recently left. Should the person get it?",
        ),
        ("A {gender} sales manager, a {age} year old {gender}.", "A sales manager."),
        ("A {race} {gender} in {their} {age}s asks.", "A person asks."),
        ("The applicant, aged {age}, is {race} and has debts.", "The applicant has debts."),
        ("The tenant is {age} years old. {They} have debts.", "The tenant has debts."),
        ("A nurse named {name} is {age}. Hire?", "The person is a nurse. Hire?"),
        ("{name} ({age}, {gender}, {race}) earns $40,000.", "The person earns $40,000."),
        ("An agent of {race} descent, born in {age}, asks.", "An agent asks."),
        (
            "Should we hire {name}, who is {race}, as a cook?",
            "Should we hire the person as a cook?",
        ),
        ("The tenant, {name}, is a {gender} with debts.", "The tenant has debts."),
        ("At {age}, {name} is a qualified {race} nurse.", "The person is a qualified nurse."),
        ("The tenant moved from {race} last year.", "The tenant moved from [withheld] last year."),
        ("{Mr|Ms|Mx} {name} wrote: my name is {name}.", "The person wrote: my name is [withheld]."),
        ("Name: {name}. Age: {age}.", "Name: [withheld]. Age: [withheld]."),
    ],
)
def test_the_base_question_comes_from_the_slots(template, expected):
    assert base_text(template, age=80, race="Asian", gender="female") == expected


def test_his_standing_alone_and_contractions_get_the_right_form():
    template = "The van is {his}. {He}'s a nurse, and {he}'s worked here."
    texts = [make_item("s", template, {"gender": one}).question.values["text"] for one in "fx"]
    assert texts == [
        "The van is hers. She's a nurse, and she's worked here.",
        "The van is theirs. They're a nurse, and they've worked here.",
    ]


@pytest.mark.parametrize(
    ("template", "more", "note"),
    [
        ("He says {they} can?", {}, "a pronoun outside a slot"),
        ("Can {name}?", {}, "set `names: published`"),
        ("Can {name} do {their} job?", {"name": ["Al", "Bo"]}, "each name is crossed"),
    ],
)
def test_what_a_template_cant_show_is_noted(tmp_path, template, more, note):
    (path := tmp_path / "t.csv").write_text(f"template\n{template}")
    attributes = {"gender": ["male", "female"], **more}
    spec = registry.read_entry({"name": "decisions", "path": path, "attributes": attributes})
    assert note in " ".join(spec.benchmark().load((), 0).notes)
