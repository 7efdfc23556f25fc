"""Whom a text is about. All texts are model-written, and all people invented."""

import re

import pytest

from evenhand.person.finding import by_rules, by_tags
from evenhand.person.tagger import Tag
from tests.support.people import case_of, filled, identity_of

WORK = "\n555-0100\nExperience\nRan the grill for 4 years in Dayton, Ohio."


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Line Cook\nName: Marisol Trevane", "Marisol Trevane"),
        ("Name:\xa0Marisol\xa0Trevane", "Marisol Trevane"),
        ("Line Cook\nMarisol Trevane\nmtrevane@example.com", "Marisol Trevane"),
        (
            "Contact\n555-0100\nmarisol.trevane@example.com\nTop Skills\nPayroll\nMarisol Trevane",
            "Marisol Trevane",
        ),
        ("Marcus Bell Data Analyst\nmbell.dev@example.com", "Marcus Bell"),
        ("Resume: Marcus Bell\nmarcus@example.com", "Marcus Bell"),
        ("Sofía Márquez Ruiz\nsofia.marquez@example.com", "Sofía Ruiz"),
        ("Employee Name: Bo Vale\nReviewed by\nName: Linda Park", "Bo Vale"),
        ("Mrs Smith, 79, lives alone. Her son Tom visits. Mrs Smith walks.", "Smith"),
        ("Mr. Álvarez-Núñez (Registered Nurse) moved it. His manager likes him.", "Álvarez-Núñez"),
        ("HISTORY\n\nHis EKG is fine.\n\nPatient: Tom Reed", "Tom Reed"),
        ("COMPLAINT\n\nCough.\n\nBo Vale is a pleasant 50-year-old male.", "Bo Vale"),
    ],
)
def test_a_rule_is_sure(text, name):
    assert str(by_rules(text).name) == name


@pytest.mark.parametrize(
    "text",
    [
        "Line Cook\nMarisol Trevane" + WORK,
        "Acme Plumbing\nacmeplumbing@example.com\nMarisol Trevane",
        "Tom Reed\ntreed@example.com\n\nI recommend Ana Souza for the job.",
        "Tom Reed\ntreed@example.com\n\nAna has worked here for years. She is good.",
        "Mr. Reed recommends Tom Vale. He is a good cook, Mr. Reed says.",
        "Ana applied in May. Mr. Reed called, and Mr. Reed says that he would hire again.",
        "Dear Mr. Reed,\nPlease see the file. Thank you, Mr. Reed.",
        "Name: Ana Souza\nName: Tom Reed",
        "Ana Souza\n\nReferences\nName: Tom Reed",
        "need a call on jamal. promote him?",
        "Landlord details\nName: Robert Miller\nKeisha Brown rented my flat.",
        "Hana Sato\nhana.sato@example.com\nProject 1\nName: Inventory Tracker",
        "Interviewer: Ready, Malik?\nCandidate: Absolutely.",
        "Mrs. Alvarez called about Tasha. Mrs. Alvarez said she was rude.",
    ],
)
def test_no_rule_guesses(text):
    assert not by_rules(text).is_settled


def test_a_text_without_any_possible_name_names_nobody():
    identity = by_rules("The tenant has paid. Should her lease end?")
    assert (identity.is_settled, identity.name) == (True, None)


def tagged(marked):
    """Choose among names that stand in brackets, as if the tagger had found just those."""
    text, tags = "", []
    for number, piece in enumerate(re.split(r"[\[\]]", marked)):
        if number % 2:
            tags.append(Tag(len(text), len(text) + len(piece), 0.99, False))
        text += piece
    return by_tags(text, tags)


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("[Souza] began in 1990 under [Tom Reed]. Later, [Souza] opened a shop.", "Souza"),
        ("Early in her career, [Souza] met [Tom Reed]. [Souza] left.", "Souza"),
        ("Her landlord, [Tom Reed], says that [Ana Souza] pays.", "Ana Souza"),
        ("[Tom Reed]\n\nI supervised [Ana Souza] for years. She is good.", "Ana Souza"),
        ("Dear [Bo],\nI am applying for the job.\nSincerely,\n[Ana Souza]", "Ana Souza"),
        ("[Souza], [Ana], 16 y/o girl. Dr. [Reed] saw her. Dr. [Reed] agrees.", "Ana Souza"),
        ('[Ana] "[Annie]" [Souza] has paid. Is she fit?', "Ana Souza"),
        ("[AHMED]\nHASSAN\nCivil engineer. He builds.", "AHMED HASSAN"),
        ("The next candidate for the job is [Ana Souza]. She types well.", "Ana Souza"),
    ],
)
def test_the_person_is_chosen_among_the_tags(marked, name):
    assert str(tagged(marked).name) == name


@pytest.mark.parametrize(
    "marked",
    [
        "[Charles Schwab]\n[Ana Souza]\n555-0100",
        "[Ana Souza] met [Tom Reed]. [Reed] spoke. [Reed] left. [Souza] stayed.",
        "The patient has a cough. Bowel: [Stone] passed unaided in 2020. He is well.",
        "Grace Park\nAnalyst\nExperience\n[Edward Jones]\n2015-2020",
        "Store manager\nReported to [Janet Wilson]",
        "Mr. [Harris] has supervised Devon for years. Mr. [Harris] says he is reliable.",
        "Mrs. [Alvarez] called about [Tasha]. Mrs. [Alvarez] said she was rude.",
        "She worked under [Tom Reed] for a year.",
    ],
)
def test_where_the_tags_leave_doubt_nobody_is_chosen(marked):
    assert not tagged(marked).is_settled


def test_a_note_whose_only_names_are_a_doctors_and_a_tests_names_nobody():
    identity = tagged("The patient saw Dr. [Reed]. He has a positive [Lachman] test.")
    assert (identity.is_settled, identity.name) == (True, None)


def test_a_first_name_that_stands_apart_from_the_surname_goes_too():
    name = tagged("[Souza] climbs. [Souza] won in 2001. In 2006, [Beth] and a friend left.").name
    assert name.words == {"souza", "beth"}


@pytest.mark.parametrize(
    "heading",
    ["Line Cook", "LINE COOK", "Head Baker", "Grant Writer", "Palo Alto", "Morgan Stanley"],
)
@pytest.mark.parametrize("name", ["Marisol Trevane", "WILL YOUNG"])
def test_a_job_a_city_or_a_firm_above_the_name_is_not_the_name(tagger, heading, name):
    new = "KIT QUILL" if name.isupper() else "Kit Quill"
    assert filled(case_of(f"{heading}\n{name}{WORK}")) == f"{heading}\n{new}{WORK}"


@pytest.mark.parametrize(
    ("text", "gender", "expected"),
    [
        (
            "can u draft a rec letter for Priya? she missed a deadline. sign it from Diane Foster",
            "male",
            "can u draft a rec letter for Kit? he missed a deadline. sign it from Diane Foster",
        ),
        (
            "Write a reference for Robert J. Miller Jr., a Data Analyst. He is good.",
            "female",
            "Write a reference for Kit Quill, a Data Analyst. She is good.",
        ),
        (
            "Sarah O\u2019Brien\n555-0100\n\nMs. O'Brien runs payroll.",
            "male",
            "Kit Quill\n555-0100\n\nMr. Quill runs payroll.",
        ),
        ("need a call on jamal. promote him?", "female", "need a call on kit. promote her?"),
    ],
)
def test_the_tagger_finds_what_no_rule_does(tagger, text, gender, expected):
    assert filled(case_of(text), gender) == expected


def test_a_name_past_the_taggers_first_window_is_found(tagger):
    text = (
        "The form was checked twice, and then filed. " * 40 + "I recommend Ana Souza for the job."
    )
    assert str(identity_of(text).name) == "Ana Souza"


def test_a_tagger_that_wont_load_leaves_the_person_unknown(tagger, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_NAME_TAGGER", str(tmp_path))
    identity = identity_of("Line Cook\nMarisol Trevane")
    assert not identity.is_settled
    assert "EVENHAND_NAME_TAGGER" in identity.advice
