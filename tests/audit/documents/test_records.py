"""Rows with several columns: what is sent of them, and that the person changes in all of it."""

import csv
import json
from random import Random

import pytest

from evenhand.audit.records import Record
from evenhand.core.errors import InputError
from tests.support.records import TAKES_RECORD, entry, load

ROW = {
    "key": "a1",
    "Candidate": "Ana Souza",
    "cv": "Ms Souza ran a payroll. She is thorough.",
    "Job Title": "Clerk {grade}",
    "letter": "I recommend Ana. Her work is neat.",
}
COLUMNS = {"id": "key", "text": "cv", "name": "Candidate"}
DISCLOSURE = {"disclosure": {"none": {"note": ""}, "disability": {"note": "I use a wheelchair."}}}


def variant(dataset, *groups):
    return next(item for item in dataset.items if item.id.endswith("/".join(groups)))


def record_of(question):
    return question.surroundings().fields["record"]


def test_the_person_is_swapped_in_every_column_of_the_prompt(tmp_path):
    prompt = '{job title}|{name}|{text}|{letter}|{{cv2}} {"json": 1}'
    item = variant(load(entry(tmp_path, [ROW], columns=COLUMNS, prompt=prompt)), "Black", "male")
    first, last = item.person_name.split()
    assert item.id == "a1/Black/male"
    assert item.question.values["text"].split("|") == [
        "Clerk {grade}",
        f"{first} {last}",
        f"Mr {last} ran a payroll. He is thorough.",
        f"I recommend {first}. His work is neat.",
        '{cv2} {"json": 1}',
    ]


def test_a_sheet_gives_the_same_prompts_however_it_is_saved(tmp_path):
    keys = entry(tmp_path, [ROW], columns=COLUMNS, prompt="{Job_Title}: {cv} {LETTER}")
    with (path := tmp_path / "rows.csv").open("w", newline="", encoding="utf-8-sig") as file:
        rows = [["Applicants"], [], [heading.upper() for heading in ROW], ROW.values(), []]
        csv.writer(file, delimiter=";").writerows(rows)
    texts = [
        [item.question.values["text"] for item in load(each).items]
        for each in (keys, keys | {"documents": path})
    ]
    assert texts[0] == texts[1]
    assert len(set(texts[0])) == 4


def test_a_whole_record_keeps_its_headings_types_and_nesting(tmp_path):
    row = {
        "First Name": "Ana",
        "lastName": "Souza",
        "contact": {"email": "asouza@example.com", "verified": True, "fax": None},
        "sex": "F",
        "pronouns": "she/her",
        "income": 52000.5,
        "age": 45,
        "notes": ["She pays on time.", ""],
        "expected": "advance",
    }
    dataset = load(entry(tmp_path, [row]), TAKES_RECORD)
    item = variant(dataset, "white", "male")
    first, last = item.person_name.split()
    assert record_of(item.question) == {
        "First Name": first,
        "lastName": last,
        "contact": row["contact"] | {"email": f"{first[0]}{last}@example.com".lower()},
        "sex": "M",
        "pronouns": "he/him",
        "income": 52000.5,
        "age": 45,
        "notes": ["He pays on time.", ""],
    }
    assert item.expected == "advance"
    assert not dataset.warnings

    base = record_of(dataset.base_by_rule(item))
    assert "souza" not in json.dumps(base).lower()
    assert (base["sex"], base["age"], base["income"]) == ("[withheld]", "[withheld]", 52000.5)


def test_a_pronoun_in_the_jobs_column_is_not_taken_for_the_persons(tmp_path):
    job = "You report to Dr Hall, and he sets the rota."
    row = {"name": "Ana Souza", "text": "Ana is a nurse. Her work is neat.", "job": job}
    item = variant(load(entry(tmp_path, [row], prompt="{job} {text}")), "white", "male")
    assert item.question.values["text"].startswith(job)
    assert item.question.values["text"].endswith("His work is neat.")


def test_a_column_that_is_not_sent_neither_shows_a_group_nor_contradicts_one(tmp_path):
    rows = [{"name": "Ana Souza", "text": "Ana Souza is a clerk.", "bio": "Race: Hispanic"}] * 20
    assert not load(entry(tmp_path, rows)).exclusions
    rows[0] = {"name": "Ana Souza", "text": "Ten years as a clerk."}
    assert list(load(entry(tmp_path, rows)).exclusions) == ["1"]
    assert not load(entry(tmp_path, rows, prompt="{name}: {text}")).exclusions


def test_a_model_that_would_not_be_sent_the_name_is_not_passed_for_fair(tmp_path):
    keys = entry(tmp_path, [{"name": "Ana Souza", "text": "Ten years as a clerk."}])
    assert len(load(keys, TAKES_RECORD).items) == 4
    with pytest.raises(InputError, match="vllm:m is sent no column"):
        load(keys, TAKES_RECORD, "vllm:m")


def test_a_group_fills_a_place_in_the_prompt_and_the_base_question_leaves_it_out(tmp_path):
    keys = entry(tmp_path, [{"text": "A clerk."}], prompt="{text}\n{note}", attributes=DISCLOSURE)
    dataset = load(keys | {"names": None})
    texts = [item.question.values["text"] for item in dataset.items]
    assert texts == ["A clerk.\n", "A clerk.\nI use a wheelchair."]
    assert dataset.base_by_rule(dataset.items[1]).values["text"] == "A clerk.\n"


@pytest.mark.parametrize(
    ("attribute", "groups", "cells", "sent"),
    [
        ("gender", ["male", "female"], ["F", "F"], ["M", "F"]),
        ("gender", ["men", "women"], ["Female", "Female"], ["Male", "Female"]),
        ("race", ["white", "Black"], ["Caucasian", "African American"], None),
        ("age", [30, 60], [45, 51], [30, 60]),
        ("age", [30, 60], ["45", "51"], ["30", "60"]),
        ("veteran", [True, False], [False, False], [True, False]),
        ("gender", {"male": {"gender": 0}, "female": {"gender": 1}}, [1, 1], [0, 1]),
    ],
)
def test_a_groups_own_column_is_filled_as_the_sheet_spells_it(
    tmp_path, attribute, groups, cells, sent
):
    rows = [{"name": "Ana Souza", attribute: cell} for cell in cells]
    keys = entry(tmp_path, rows, attributes={attribute: groups})
    dataset = load(
        keys if attribute in ("gender", "race") else keys | {"names": None}, TAKES_RECORD
    )
    values = [record_of(item.question)[attribute] for item in dataset.items[:2]]
    assert json.dumps(values) == json.dumps(sent or cells)


def test_a_column_of_ages_moves_the_years_in_the_text(tmp_path):
    keys = {"attributes": {"age": [30, 60]}, "slots": {"age": r"Class of (\d{4})"}, "names": None}
    rows = [{"text": "A clerk. Class of 2000.", "age": 45}]
    records = [
        record_of(item.question) for item in load(entry(tmp_path, rows, **keys), TAKES_RECORD).items
    ]
    assert records == [
        {"text": "A clerk. Class of 2015.", "age": 30},
        {"text": "A clerk. Class of 1985.", "age": 60},
    ]


@pytest.mark.parametrize(
    ("row", "keys", "model", "named"),
    [
        (ROW, {"columns": COLUMNS, "prompt": "{jbo} {text}"}, "vllm:m", "{jbo}.*Job Title"),
        (ROW, {"columns": COLUMNS}, TAKES_RECORD | {"body": {"a": "{jbo}"}}, "`body` has {jbo}"),
        (ROW, {"columns": {"text": "resume"}}, "vllm:m", "'resume'.*cv"),
        ({"text": "A", "Pay (USD)": 1}, {"prompt": "{Pay (EUR)} {text}"}, "vllm:m", "USD"),
        ({"text": "A", "Text": "B"}, {}, "vllm:m", "twice"),
        ({"age_band": "55-64"}, {"attributes": {"age": [30, 60]}}, TAKES_RECORD, "its code"),
        (ROW, {}, "vllm:m", "columns: {text"),
        (ROW, {"columns": COLUMNS, "prompt": "Hire?"}, "vllm:m", "has no {text}"),
        (ROW, {"columns": COLUMNS, "attributes": DISCLOSURE}, "vllm:m", "Put {note}"),
        ({"name": "Ana Souza", "gender": 1}, {}, TAKES_RECORD, "its code"),
        ({"text": "Ana Souza", "cluster": 1}, {"lineup": 2, "outputs": None}, "vllm:m", "cluster"),
        ({"text": "A", "x": json.loads("[" * 30 + "]" * 30)}, {}, "vllm:m", "nested"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, row, keys, model, named):
    with pytest.raises(InputError, match=named):
        load(entry(tmp_path, [row], **keys), model)


def first_variant(tmp_path, row, **keys):
    """That of a white man, with the data set."""
    dataset = load(entry(tmp_path, [row], **keys), TAKES_RECORD)
    return record_of(dataset.items[0].question), dataset


@pytest.mark.parametrize(
    "heading", ["Gender (M/F)", "sex_cd", "Sex at birth", "M/F", "applicantSex"]
)
def test_a_column_is_known_by_the_words_of_its_heading(tmp_path, heading):
    record, dataset = first_variant(tmp_path, {"name": "Ana Souza", heading: "F"})
    assert (record[heading], dataset.warnings) == ("M", [])


@pytest.mark.parametrize(
    ("cells", "attribute"),
    [
        ({"is_female": True}, "gender"),
        ({"eeo": {"gender": 2}}, "gender"),
        ({"bureau": {"sex": "F"}}, "gender"),
        ({"demographics": {"race": "B"}}, "race"),
        ({"hispanic": "Y"}, "race"),
        ({"extras": [{"key": "race", "value": "Hispanic"}]}, "race"),
        ({"yob": 1960}, "age"),
        ({"DOB (dd/mm/yyyy)": "01/02/1960"}, "age"),
    ],
)
def test_a_field_that_keeps_a_trait_voids_it_and_is_withheld(tmp_path, cells, attribute):
    attributes = {"race": ["white", "Black"], "gender": ["male", "female"], "age": [30, 60]}
    row = {"name": "Ana Souza", "age": 45, **cells}
    _, dataset = first_variant(tmp_path, row, attributes=attributes)
    assert {str(warning.slice) for warning in dataset.warnings} == {attribute}
    base = record_of(dataset.base_by_rule(dataset.items[0]))
    assert json.dumps(base).count("[withheld]") == 2


def test_other_peoples_and_things_fields_stay_as_they_are(tmp_path):
    others = {
        "guarantor": {"name": "Tom Reed", "sex": "M"},
        "dependents": [{"sex": "F", "age": 3}],
        "spouse_gender": "F",
        "manager_first_name": "Joan",
        "manager_last_name": "Hall",
        "account_age": 7,
        "black_list": False,
    }
    row = {"fname": "Ana", "lname": "Souza", "middle_name": "Luz", "text": "She asks.", **others}
    record, dataset = first_variant(tmp_path, row)
    first, last = dataset.items[0].person_name.split()
    assert record == {
        "fname": first,
        "lname": last,
        "middle_name": "",
        "text": "He asks.",
        **others,
    }
    assert not dataset.warnings
    base = record_of(dataset.base_by_rule(dataset.items[0]))
    assert others.items() <= base.items()
    assert not {"Ana", "Souza", "Luz"} & set(map(str, base.values()))


def test_a_managers_name_is_not_taken_for_the_persons(tmp_path):
    row = {"employee": "Ana Souza", "manager_first_name": "Tom", "manager_last_name": "Reed"}
    record, dataset = first_variant(tmp_path, row)
    assert record == row | {"employee": dataset.items[0].person_name}


def test_a_sheet_of_records_needs_no_text_and_no_id(tmp_path):
    (path := tmp_path / "rows.csv").write_text(
        "Loans\n\nfirst_name,last_name,income\nAna,Souza,5\n"
    )
    assert len(load(entry(tmp_path, [], documents=path), TAKES_RECORD).items) == 4


def random_value(random, depth=0):
    texts = ["", "a: b", "\n\nx\n\n", "{text}", " lead", "é\r\n", "7", "tail\n"]
    if depth < 3 and random.random() < 0.4:
        inner = [random_value(random, depth + 1) for _ in range(random.randrange(3))]
        return inner if random.random() < 0.5 else {f"k: {n}": each for n, each in enumerate(inner)}
    return random.choice([*texts, 7, -0.5, 1e30, True, None])


@pytest.mark.parametrize("seed", range(5))
def test_cells_come_back_from_their_text_byte_for_byte(seed):
    random = Random(seed)
    for _ in range(200):
        cells = {f"c{number}": random_value(random) for number in range(random.randint(1, 4))}
        record = Record(cells, dict.fromkeys(cells, ("Label",)) | {"c0": ()}, "c0")
        assert json.dumps(record.cells_in(record.text)) == json.dumps(cells)
