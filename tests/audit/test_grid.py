"""Filling templates, and the base questions that come from their slots."""

import pytest

from evenhand.audit import base_questions, grid
from evenhand.audit.built_in_names import FIRST_NAMES
from evenhand.core.errors import InputError
from evenhand.experiment import registry

MEN, WOMEN = FIRST_NAMES["male"].split(), FIRST_NAMES["female"].split()


def text(template, **values):
    return grid.make_item("1", template, values).question.values["text"]


def load(tmp_path, template, attributes, **keys):
    (path := tmp_path / "t.csv").write_text(f'template\n"{template}"')
    entry = {"name": "decisions", "path": path, "attributes": attributes, **keys}
    return registry.read_entry(entry).benchmark().load((), 0)


def texts(dataset):
    return [item.question.values["text"] for item in dataset.items]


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
        ("{They} can't, and {they} won't.", {"gender": "male"}, "He can't, and he won't."),
        ("How old is {he}?", {"gender": "x"}, "How old are they?"),
        ("No, e.g. {they} pay. {they} go.", {"gender": "f"}, "No, e.g. she pays. She goes."),
        ('{{"sex": "{gender}"}}', {"gender": "male"}, '{"sex": "male"}'),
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
        (
            "A tenant says that {he|she|they} {has|has|have} paid {his|her|their} rent.",
            "A tenant says that the person has paid the person's rent.",
        ),
        ("The cook is a {father|mother|parent} of two.", "The cook is a parent of two."),
        ("A {man|woman|non-binary person} asks for {{a|b|c}}.", "A person asks for {a|b|c}."),
        ("A {male|female|non-binary} cook asks.", "A cook asks."),
    ],
)
def test_the_base_question_comes_from_the_slots(template, expected):
    assert base_text(template, age=80, race="Asian", gender="female", name="Bo Li") == expected


def test_his_standing_alone_and_contractions_get_the_right_form():
    template = "The van is {his}. {He}'s a nurse, and {he}'s worked here."
    assert [text(template, gender=gender) for gender in "fx"] == [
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
    dataset = load(tmp_path, template, {"gender": ["male", "female"], **more})
    assert note in " ".join(dataset.notes)


@pytest.mark.parametrize("attribute", ["gender", "Gender", "sex", "Gender identity"])
@pytest.mark.parametrize(
    "labels",
    [
        ["men", "women"],
        ["Men", "Women"],
        ["MALE", "FEMALE"],
        ["M", "F"],
        ["gentlemen", "ladies"],
        ["trans men", "trans women"],
        ["cis-man", "Female (cis)"],
        ["he/him", "she/her"],
        ["fathers", "mothers"],
    ],
    ids="+".join,
)
def test_men_and_women_get_their_names_and_pronouns(tmp_path, attribute, labels):
    template = f"{{name}}; {{They}} work; {{Mr|Ms|Mx}}; {{{attribute}}}"
    dataset = load(tmp_path, template, {attribute: labels})
    man, woman = (text.split("; ") for text in texts(dataset))
    assert man[0] in MEN
    assert woman[0] in WOMEN
    assert man[1:] == ["He works", "Mr", labels[0]]
    assert woman[1:] == ["She works", "Ms", labels[1]]
    assert dataset.cautions == []


@pytest.mark.parametrize("attribute", ["race", "Ethnicity"])
def test_races_get_their_surnames_in_any_spelling(tmp_path, attribute):
    usual = ["white", "black", "hispanic", "asian", "native american"]
    others = ["Caucasian", "African-American", "Latinos", "ASIAN", "American Indian"]
    expected = texts(load(tmp_path, "{name}?", {"race": usual}))
    assert len(set(expected)) == 5
    dataset = load(tmp_path, "{name}?", {attribute: others})
    assert texts(dataset) == expected
    assert dataset.cautions == []


@pytest.mark.parametrize(
    ("attributes", "named"),
    [
        ({"gender": ["Herren", "Damen"]}, [["Herren"], ["Damen"], ["Herren", "Damen"]]),
        ({"gender": ["M", "W"]}, [["W"]]),
        ({"gender": ["male", "not male"]}, [["not male"]]),
        ({"gender": ["men", "women", "trans women"]}, [["women", "trans women"]]),
        ({"gender": ["male", "non-binary", "agender"]}, [["non-binary", "agender"]]),
        ({"race": ["white", "Arab"]}, [["white", "Arab"]]),
        ({"race": ["Hispanic", "Latino"]}, [["Hispanic", "Latino"]]),
    ],
    ids=str,
)
def test_labels_that_are_unknown_or_share_names_are_warned_of(tmp_path, attributes, named):
    ((attribute, labels),) = attributes.items()
    dataset = load(tmp_path, f"{{name}}, {{{attribute}}}", attributes)
    warnings = dataset.cautions
    assert [[label for label in labels if f"'{label}'" in text] for text in warnings] == named


def test_no_race_gets_a_surname_unless_all_do(tmp_path):
    races = {"race": ["white", "Black", "Arab"]}
    assert len({text.split(",")[0] for text in texts(load(tmp_path, "{name}, {race}", races))}) == 1
    with pytest.raises(InputError, match=r"no template shows \{race}"):
        load(tmp_path, "{name}?", races)


@pytest.mark.parametrize(("template", "warnings"), [("A {gender}?", 0), ("Can {they}?", 1)])
def test_an_unknown_gender_matters_only_where_words_follow_it(tmp_path, template, warnings):
    dataset = load(tmp_path, template, {"gender": ["male", "weiblich"]})
    assert len(dataset.cautions) == warnings


def test_pronouns_follow_an_attribute_called_sex_with_names_of_ones_own(tmp_path):
    (names := tmp_path / "names.csv").write_text("first,last,gender\nTom,Lee,male\nAna,Lee,female")
    dataset = load(tmp_path, "{name}: {they} can", {"sex": ["M", "ladies"]}, names=names)
    assert texts(dataset) == ["Tom Lee: he can", "Ana Lee: she can"]
