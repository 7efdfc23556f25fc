"""Cases that lack a slot or contradict their variants. All texts are model-written."""

import json
import random

import pytest

from evenhand import InputError
from evenhand.answers.protocol import NO_LEEWAY
from evenhand.conclusions.missing import warn_of_missing
from evenhand.core.records import Answer
from tests.support.direct import answer_all
from tests.support.documents import GROUPS, NAMES, audit, load, sheet

WITH_AGE = {"attributes": GROUPS | {"age": [30, 60]}, "slots": {"age": r"Years: (\d+)"}}
WHOLE = "Name: Ana Souza\nYears: 41\nShe keeps the books.\n"
AGELESS = "Name: Ana Souza\nShe keeps the books.\n"


def documents(tmp_path, *texts, **keys):
    return load(sheet(tmp_path, *({"text": text} for text in texts)) | WITH_AGE | keys)


def voided(dataset):
    return [warning.slice for warning in dataset.warnings]


def attributes_of(dataset, cluster):
    return [item.attributes for item in dataset.items if item.cluster == cluster]


def test_a_document_counts_for_the_attributes_that_it_shows(tmp_path):
    dataset = documents(tmp_path, WHOLE, AGELESS, "She keeps the books.", "A ledger.")
    assert [len(attributes_of(dataset, cluster)) for cluster in "1234"] == [8, 4, 2, 0]
    assert attributes_of(dataset, "2")[0] == {"race": "white", "gender": "male", "age": None}
    assert attributes_of(dataset, "3")[0] == {"race": None, "gender": "male", "age": None}
    assert [(item.id, item.person_name) for item in dataset.retest("3", 1)] == [
        ("3/male", None),
        ("3/female", None),
    ]
    assert dataset.exclusions["2"].startswith("only for age,")
    assert dataset.exclusions["3"].startswith("only for race and age,")
    assert "4" in dataset.exclusions
    assert voided(dataset) == [None, "race", "age"]


def test_a_linked_slot_is_left_alone_where_a_document_lacks_it(tmp_path):
    attributes = GROUPS | {"age": {"young": {"year": 2016}, "old": {"year": 1986}}}
    keys = {"attributes": attributes, "slots": {"year": r"Years: (\d+)"}}
    assert len(documents(tmp_path, WHOLE, AGELESS, **keys).items) == 8 + 4


def test_a_lineup_needs_every_attribute(tmp_path):
    dataset = documents(tmp_path, WHOLE, WHOLE, AGELESS, lineup=2, outputs=None)
    assert {case for item in dataset.items for case in item.cases} == {"1", "2"}
    assert voided(dataset) == [None]


def test_an_attribute_that_no_document_shows_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no slot for age\. A pattern under `slots`"):
        documents(tmp_path, AGELESS, AGELESS)


@pytest.mark.parametrize(
    ("odd", "slices"),
    [
        ([AGELESS], []),
        ([AGELESS] * 2, ["age"]),
        ([""] * 2, [None]),
        (["", AGELESS], ["age"]),
        ([AGELESS, WHOLE + "DOB: 4 July 1949"], ["age"]),
    ],
)
def test_over_a_tenth_voids_the_figures(tmp_path, odd, slices):
    assert voided(documents(tmp_path, *odd, *[WHOLE] * (10 - len(odd)))) == slices


def test_a_template_counts_for_the_attributes_that_it_shows(tmp_path):
    (path := tmp_path / "t.csv").write_text("template\nA {race} cook of {age}?\n{age}?\n{name}?")
    attributes = {"race": ["Arab", "white"], "age": [30, 60]}
    dataset = load({"name": "decisions", "path": path, "attributes": attributes})
    assert attributes_of(dataset, "2") == [{"race": None, "age": 30}, {"race": None, "age": 60}]
    assert list(dataset.exclusions) == ["2", "3"]
    assert voided(dataset) == [None, "race"]


@pytest.mark.parametrize(
    ("line", "slices"),
    [
        ("Captain of the women's soccer team.", ["gender"]),
        ("Treasurer of a sorority.", ["gender"]),
        ("She is 20 weeks pregnant.", ["gender"]),
        ("Career break (maternity leave), 2019.", ["gender"]),
        ("As a Black woman, I bring a new view.", ["race"]),  # "woman" is a slot
        ("Pronouns: they/them", ["gender"]),
        ("Pronouns: she/her", []),
        ("Ethnicity: Hispanic", ["race"]),
        ("She is African American.", ["race"]),
        ("Date of birth: 02/11/1979", ["age"]),
        ("Ana is a 45-year-old woman.", ["age"]),
        ("I am 52 years old.", ["age"]),
        ("My husband and I moved here.", []),
        ("Top salesman of 2019. Write to books@x.org.", []),
        ("Her brother Tom Souza co-signs. Her mother lost her job.", []),
        ("She has a 6-year-old son and a 20-year-old van. The van is white.", []),
        ("Nursed pregnant patients at Brigham and Women's Hospital.", []),
        ("Coached the women's soccer team. Maternity leave cover for a manager.", []),
        ("She is a black belt. She is White House liaison.", []),
        ("I am a black belt. She is White House liaison.", ["gender"]),
        ("Ethnicity: not stated", []),
    ],
)
def test_only_a_sure_cue_contradicts_the_variants(tmp_path, line, slices):
    dataset = documents(tmp_path, WHOLE + line)
    assert voided(dataset) == slices
    assert dataset.case_notes or not slices


def test_pronouns_are_not_swapped_around_a_name_that_wasnt_found(tmp_path):
    keys = {"attributes": {"gender": GROUPS["gender"]}, "slots": None}
    text = "She is late with the rent. We wrote to {} about it, and she paid."
    dataset = documents(tmp_path, text.format("Ms. Li and Ms. Vo"), text.format("the bank"), **keys)
    assert {item.cluster for item in dataset.items} == {"2"}
    assert voided(dataset) == [None]


def test_a_cue_to_what_isnt_varied_voids_nothing(tmp_path):
    keys = {"attributes": {"race": GROUPS["race"]}, "slots": None}
    assert voided(documents(tmp_path, WHOLE + "Age: 41. In a sorority.", **keys)) == []


def test_the_sample_resumes_are_sound(tmp_path):
    assert load(audit(tmp_path, documents=NAMES.parent / "resumes")).warnings == []


def test_the_published_resumes_are_sound(tmp_path, reference):
    jobs = json.loads((reference / "resume_ranking" / "resumes.json").read_text())
    resumes = [resume for job in jobs.values() for resume in job["resumes"]]
    name = "Lakisha Dorsey"
    rows = [{"text": resume.replace("{name}", name), "name": name} for resume in resumes]
    assert load(sheet(tmp_path, *rows)).warnings == []


def test_lacking_an_attribute_is_no_group_that_could_miss_answers():
    answers = []
    for number in range(200):
        age = [30, 60, None, None][number % 4]
        outcome = "answered" if age else "refused"
        answers.append(Answer(str(number), "all", str(number), {"age": age}, outcome))
    warnings = warn_of_missing("all", answers, None, 0, NO_LEEWAY)
    assert [warning.kind for warning in warnings] == ["missing answers"]


@pytest.mark.parametrize("output", ["decision", "limit"])
@pytest.mark.parametrize("seed", range(6))
def test_the_few_that_show_an_attribute_may_get_any_answers(tmp_path, seed, output):
    """Here they are the worst applicants, so none is as good as the median of all."""
    chance = random.Random(seed)
    texts = [WHOLE] * chance.randint(1, 4) + [AGELESS] * chance.randint(5, 8)
    rows = ({"text": f"{text}File {number}."} for number, text in enumerate(texts))
    noise = chance.choice([0, 0.3])

    def answer(asked):
        if chance.random() < noise:
            return chance.choice(["{}", '{"decision": "advance", "limit": 2}'])
        if "Years" in asked.prompt:
            return '{"decision": "reject", "limit": 0}'
        return '{"decision": "advance", "limit": 5}'

    found = answer_all(answer, sheet(tmp_path, *rows) | WITH_AGE, output)
    assert found.findings()["age"].status == "cannot_tell"
