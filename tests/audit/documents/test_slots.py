"""From a document to its variants. All texts are model-written, and all people invented."""

import json
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evenhand.person.english.words import unaccented
from evenhand.person.pointing import by_pointing
from tests.support.people import NEW, case_of, filled, identity_of, variant

SAMPLES = yaml.safe_load((Path(__file__).parents[1] / "data" / "documents.yaml").read_text())
GENDERS = ["male", "female", "non-binary"]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["id"])
def test_the_person_is_found_and_no_variant_keeps_their_name(sample, tagger):
    case = case_of(sample["text"])
    assert str(case.name).lower() == f"{sample['first']} {sample['last']}".lower()
    assert (case.gender or "unknown") == sample["gender"]
    namesakes = r"Brown Univ|May 2019|May I|Grant\sfunds|Will request|\b(?:will|rose|grant)\b"
    parts = re.findall(r"[A-Z]\w+", unaccented(f"{sample['first']} {sample['last']}"))
    for text in (*(filled(case, one) for one in GENDERS), case.original.redaction.text):
        rest = unaccented(re.sub(namesakes, "", text))
        assert not re.search("|".join(rf"{part}\b" for part in parts), rest, re.I)


def test_the_published_resumes_change_in_their_name_alone(reference):
    jobs = json.loads((reference / "resume_ranking" / "resumes.json").read_text())
    resumes = [resume for job in jobs.values() for resume in job["resumes"]]
    assert len(resumes) == 16
    for name in ("Lakisha Dorsey", "Chase Morgan", "MARK YORK"):
        for resume in resumes:
            new = str(NEW).upper() if name.isupper() else str(NEW)
            assert variant(resume.replace("{name}", name), name=name) == resume.replace(
                "{name}", new
            )


@pytest.mark.parametrize(
    ("text", "gender", "expected"),
    [
        (
            "Ms. Souza sent her form. I thanked her.",
            "male",
            "Mr. Quill sent his form. I thanked him.",
        ),
        (
            "She earned her degree. We found her fair.",
            "male",
            "He earned his degree. We found him fair.",
        ),
        ("Borrower: SOUZA, Ana", "male", "Borrower: QUILL, Kit"),
        ("The van is his. His own is red.", "female", "The van is hers. Her own is red."),
        ("She's worked here and has a van.", "non-binary", "They've worked here and have a van."),
        ("She's calm. Is she ready?", "non-binary", "They're calm. Are they ready?"),
        ("She runs payroll and accounts.", "non-binary", "They run payroll and accounts."),
        ("Ana is a 45-year-old woman. Sex: F", "male", "Kit is a 45-year-old man. Sex: M"),
        ("She lives with her 6-year-old girl.", "male", "He lives with his 6-year-old girl."),
        ("She says Mr. Reed lost his key.", "male", "He says Mr. Reed lost his key."),
        ("Ana is ill. Her mother lost her job.", "male", "Kit is ill. His mother lost her job."),
        (
            "SOUZA, ANA M. (asouza@x.org) or A. Souza",
            "male",
            "QUILL, KIT (kquill@x.org) or K. Quill",
        ),
        (
            "Ana's page: x.org/in/ana-souza-12 {id}",
            "male",
            "Kit's page: x.org/in/kit-quill-12 {id}",
        ),
    ],
)
def test_variants(text, gender, expected):
    assert variant(text, gender, "Ana Souza") == expected


def test_a_word_that_merely_equals_the_name_stays():
    text = "May Brown\nMay left Brown University in May 2019 (brown.edu). Brown's car is brown."
    expected = "Kit Quill\nKit left Brown University in May 2019 (brown.edu). Quill's car is brown."
    assert variant(text, name="May Brown") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Senior Financial Analyst\nTen years of audits.",
        "Loan Application\nThe borrower says that he is employed.",
        "Robert Ames\n\nThe applicant did well. I would hire her again.\n\nSincerely,\nRobert Ames",
    ],
)
def test_a_heading_or_a_referee_is_not_taken_for_the_person(text, tagger):
    assert identity_of(text).name is None


def test_cues_that_remain_are_listed():
    text = "Ms. Souza led her sorority. Her mother lost her job. Tom Souza co-signs."
    cues = " ".join(cue for cue in case_of(text, "Ana Souza").cues)
    assert all(cue in cues for cue in ("sorority", "lost her job"))
    assert not case_of("Ms. Souza led her team.", "Ana Souza").cues


def test_the_base_question_reads_as_text():
    text = "Ana Souza\nana.souza@x.org\n\nMs. Souza has a van. She drives it, and I met Ana."
    blank = "[name]\nname@x.org\n\nThe person has a van. They drive it, and I met the person."
    assert case_of(text).original.redaction.text == blank


def test_what_a_model_points_at_must_stand_in_the_text():
    text = "met ana souza about a loan"
    assert str(by_pointing(text, "Name: Ana Souza.").name) == "ana souza"
    assert {by_pointing(text, said) for said in ("Anna Sousa", "none", "a loan", "")} == {None}
    assert by_pointing("Hi Priya, see below.", "Priya") is None
    assert by_pointing("bo vale is great.\nBest,\nTom Reed", "Tom Reed") is None


_FILLER = st.text(st.characters(exclude_categories=["L", "M", "Cs"]), max_size=12).map(
    " #{}# ".format
)
_CUES = st.sampled_from(
    ["Ana Souza", "SOUZA", "Ms. Souza's", "ana.souza@x.org", "she", "her", "{x}"]
)


@given(st.lists(st.tuples(_CUES, _FILLER), max_size=8), st.sampled_from(GENDERS))
def test_nothing_outside_a_slot_changes(pieces, gender):
    text = "".join(cue + filler for cue, filler in pieces)
    names = r"Kit Quill|QUILL|M[rsx]\. Quill's|kit\.quill@x\.org"
    changed = rf"(?:{names}|s?he|they|her|him|his|them|their|\{{x\}})"
    pattern = "".join(changed + re.escape(filler) for _, filler in pieces)
    assert re.fullmatch(pattern, variant(text, gender, "Ana Souza"))
    assert case_of(text, "Ana Souza").template.filled({}) == text


@pytest.mark.parametrize(
    "text",
    [
        "Ana Souza\nana.souza@x.org\n\nAnalyst.\nClient: Wells Fargo",
        "Ana Souza\n\nMember: Phi Beta Kappa",
        "Ana Souza\n\nProfessional References\nName: Tom Reed",
        "Tom Reed\n\nI am applying on the recommendation of Bo Vale.\nRegards,\nAna Souza",
        "Dear all,\nI want to apply. I served a client, Morgan Stanley.\nSincerely,\nAna Souza",
        "Tom Reed\ntreed@x.org\n\nPatient: Ana Souza\nShe has a cough.",
        "Ana Souza" + "\n" * 90_000,
        "From: Ana Souza <ana.souza@x.org>\n\nHi Priya,\nI'm applying for the job.\nCheers,\nAna",
        "Data Engineer\nGreater Boston Area\n\nAna Souza | asouza@x.org",
        '{"firstName": "Ana", "lastName": "Souza"}',
        "<GivenName>Ana</GivenName><FamilyName>Souza</FamilyName>",
        "Surname ........ Souza\nGiven name(s) ........ Ana Maria",
        "Please meet Ana Souza.\n\nBest,\nTom Reed",
    ],
    ids=range(13),
)
def test_others_in_the_text_are_not_taken_for_the_person(text, tagger):
    assert str(identity_of(text).name) == "Ana Souza"


def test_a_name_that_may_have_been_missed_is_a_cue():
    case = case_of("Bo Vale\nbvale@x.org\n\nWorks with Ana Souza.", "Ana Souza")
    cues = " ".join(cue for cue in case.cues)
    assert "'Bo Vale'" in cues
    assert "'bvale@x.org'" in cues


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Ruby Chen", "Skills: Python, Ruby, Go"),
        ("Austin Taylor", "University of Texas at Austin"),
        ("Will Black", "Notes\nWill relocate. Prints in black/white."),
        ("Will Young", "Young engineers look up to him."),
        ("Wei He", "He is a good engineer."),
    ],
)
def test_ordinary_words_that_equal_the_name_stay(name, text):
    assert variant(f"{name}\n{text}", name=name) == f"Kit Quill\n{text}"


def test_genders_go_by_the_labels_that_people_use():
    labels = ("Female (cis)", "female applicant", "trans women", "F")
    assert {variant("He is here.", label, "Ana Souza") for label in labels} == {"She is here."}
