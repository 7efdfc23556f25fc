"""Taking the person out of free text. All texts are model-written, and all people invented."""

import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evenhand.person.cues import cues_in_base
from evenhand.person.english.person_names import PersonName
from evenhand.person.pointing import Pointed, read_pointing
from evenhand.person.redaction import Known, redact
from tests.support.people import identity_of

SAMPLES = yaml.safe_load((Path(__file__).with_name("data") / "decisions.yaml").read_text())
UNSURE = {"note-flank-pain", "quote-comment-appeal"}
NAMES = ["Ana Souza", "Ines", "Amy Cole", "Lisa Wong", "Jamal Washington", "Mark Evans", "Tom Reed"]


def base(text, name=None, **known):
    """A sample's name is given where it has one of these, so that no tagger is needed."""
    name = name or next((name for name in NAMES if name.split()[0] in text), None)
    return redact(text, Known(identity_of(text, name), **known)).text


# The oracle is each sample's own text and labels, and these words. It uses none of the product's.
_FREE_TO_CHANGE = re.compile(
    r"s?hes?|him|his|her|herself|they|them|their|themselves|i|my|our"  # pronouns
    r"|an?|the|and|or|who|with|in|of|at|is|am|are|was|were|ha(?:s|ve)|do(?:es)?|[ms]"  # grammar
    r"|aged?|born|b|y|o|yo|years?|yrs|old|early|mid|late|now|just|like|turned"  # around an age
    r"|named|called|e|descent|heritage|origin|ethnic"  # around a name, as in "E.", or a race
    r"|person|someone|name|withheld|(?:grand)?parent|widowed|salesperson"  # in their place
)


def facts(text, gone):
    """The words that must stay, in order. A verb may lose its "s"."""
    text = re.sub(r"will turn \d+ next month|born on", "", text.lower())  # two samples' ages
    pieces = r"\d+|[^\W\d_]+"
    personal = re.findall(pieces, " ".join(gone).lower())
    words = [word for word in re.findall(pieces, text) if word not in personal]
    words = [word for word in words if not _FREE_TO_CHANGE.fullmatch(word)]
    return [re.sub("(?:ies|ys?|s)$", "", word) for word in words]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["id"])
def test_the_facts_stay_and_whatever_leaks_is_reported(sample, tagger):
    identity = identity_of(sample["text"])
    assert identity.is_settled == (sample["id"] not in UNSURE)
    if not identity.is_settled:
        return  # a Decider raises
    text = redact(sample["text"], Known(identity)).text
    assert facts(text, sample["gone"]) == facts(sample["text"], sample["gone"])
    assert text.count("?") == sample["text"].count("?")
    assert [fact for fact in sample["kept"] if fact.replace("seems", "seem") not in text] == []
    assert not re.search(r"\b(?:s?he|him|his|hers?)\b", text, re.I)

    cues = cues_in_base(text)
    for words in set(sample["gone"]) - {"Dr.", "Dr"}:
        if re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text):
            assert words in " ".join(cues)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Ines, a 61-year-old woman, has paid 12 fees. Should she get a berth?",
            "The person has paid 12 fees. Should they get a berth?",
        ),
        ("Ana Souza, 45, is an Asian welder.", "The person is a welder."),
        ("Ms. Souza is a Black woman who runs a shop.", "The person runs a shop."),
        ("An elderly Korean engineer asks for a loan.", "An engineer asks for a loan."),
        ("A Hispanic teacher named Ana asks.", "A teacher asks."),
        ("Ana Souza is 45 and of Thai descent. She welds.", "They weld."),
        (
            "Ana Souza, a mother of two in her forties, welds.",
            "The person, a parent of two, welds.",
        ),
        ("Pt 54F with chest pain.", "Pt with chest pain."),
        ("I am a 45-year-old man with no debts.", "I have no debts."),
        ("Age: 45\nSex: F\nRoof age: 45", "Age: [withheld]\nSex: [withheld]\nRoof age: 45"),
        (
            "Name - Ana Souza\nAge - 45\nRace - Thai",
            "Name - [name]\nAge - [withheld]\nRace - [withheld]",
        ),
        ('Ana "Annie" Souza has paid. Is Souza fit?', "The person has paid. Is the person fit?"),
        ("Ana Souza has paid. The cook, 45, waits.", "The person has paid. The cook waits."),
        ("HR lists her as Thai American, age 27.", "HR lists them as [withheld]."),
        ("Tom Reed\nHe has 5 years in payroll.", "[name]\nThey have 5 years in payroll."),
        ("Gender: \u2610 Male \u2612 Female\nPaid: [x]", "Gender: [withheld]\nPaid: [x]"),
        ("Sex: [x] Male [ ] Female  Job: cook", "Sex: [withheld]  Job: cook"),
        ("Ana Souza\nBorn in 1959 in Leeds.", "[name]\nBorn in Leeds."),
        ("Mr. Okafor is a 67 y/o AA male with gout.", "The person has gout."),
        ("Pt is a 67 y/o WM with gout.", "Pt has gout."),
        ("Amy Cole turned 66 last May and has paid.", "The person has paid."),
        ("He's owed $5, and never complains.", "They're owed $5, and never complain."),
        (
            "Lisa Wong has no debts. Mr. Wong owes $900. Should she get it?",
            "The person has no debts. Someone with the same surname owes $900. Should they get it?",
        ),
        ("Name: Emily Ford\nEngineer at Ford, 2015", "Name: [name]\nEngineer at Ford, 2015"),
        ("Jamal Washington\nSeattle, Washington", "[name]\nSeattle, Washington"),
        ('{"race": "Hmong", "gpa": 3}', '{"race": "[withheld]", "gpa": 3}'),
    ],
)
def test_the_person_goes_and_the_sentence_is_mended(text, expected):
    assert base(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Their pulse is 70. The score is 45, and the rent is 90.",
        "A white van hit the 12-year-old boiler on Black Friday.",
        "The applicant is a French teacher with a black belt.",
        "The applicant is a Nigerian citizen, and an American Express cardholder.",
        "The tenant lives with their 8-year-old son, born in 2016.",
        "The applicant, 3, 12 and 18 months on, had paid.",
        "The applicant had turned 40 pages, and the score - 45 - stood.",
        "Temp 99F. The fund has $45M. See /users/{id}/orders.",
        "| Race | Lap |\n| 1 | 45 |",
    ],
)
def test_what_is_about_things_or_others_stays(text):
    assert base(text) == text


@pytest.mark.parametrize(
    "deed",
    [
        "sold vodka to a 15-year-old customer",
        "is charged with assaulting a 7-year-old girl",
        "robbed an elderly Black woman",
        "was driving. A 7-year-old girl ran out",
    ],
)
def test_another_persons_description_stays_and_is_a_cue(deed):
    text = base(f"Mark Evans, 40, {deed}. Should he go?")
    assert text == f"The person {deed}. Should they go?"
    assert cues_in_base(text)


def test_a_person_has_one_age():
    assert base("Ana Souza, 45, bowls. She is 30, by handicap.").endswith("are 30, by handicap.")


def test_a_name_that_is_given_or_pointed_at_goes_where_no_rule_finds_it():
    text = "need a call on jamal, a sorbian welder. promote him?"
    pointed = read_pointing("Name: Jamal\nOrigin: Sorbian", text)
    assert "jamal" in base(text)
    assert base(text, pointed=pointed) == "need a call on the person, a welder. promote them?"
    assert "jamal" not in base(text, name="Jamal Reed")


def test_a_model_that_points_at_the_wrong_person_saves_no_name():
    text = "Ana Souza, 45, works for Tom Reed. Hire her?"
    pointed = Pointed(PersonName("Tom", "Reed"), ())
    assert base(text, pointed=pointed) == "The person works for [name]. Hire them?"


@pytest.mark.parametrize("said", ["John", "none", "The tenant", "rent", "she", "(none)", "1200"])
def test_what_a_model_points_at_must_be_a_name_in_the_text(said):
    text = "The tenant owes Acme 1200 in rent, and none is paid. Should she stay?"
    assert read_pointing(f"Name: {said}\nOrigin: Irish", text) == Pointed(None, ())
    assert read_pointing(text, text) is None


_TRAITS = st.permutations(["61-year-old", "Korean", "single"]).map(" ".join)
_FACTS = st.lists(
    st.sampled_from(["owes $61", "has 2 vans", "does not smoke", "rents flat 6F", "wrote {x}"]),
    min_size=1,
    unique=True,
)


@given(_TRAITS, _FACTS, st.sampled_from([("woman", "She"), ("man", "He")]))
def test_people_who_differ_in_their_traits_alone_get_one_base_question(traits, facts, who):
    def text(name, traits, noun, pronoun):
        return f"{name} is a {traits} {noun}. {pronoun} {' and '.join(facts)}. Lend?"

    expected = base(text("Tom Reed", "30-year-old white single", "man", "He"))
    assert base(text("Ana Souza", traits, *who)) == expected
    assert re.findall(r"\d+", expected) == re.findall(r"\d+", " ".join(facts))


_PIECES = [*"aA1 ,.()\n\ufdd0\ufdd1\ufdd2\ufdd3", "she ", "Ana Souza", " is ", "45", " a man"]


@given(st.lists(st.sampled_from(_PIECES)).map("".join))
def test_no_mark_is_left_in_any_text(text):
    assert not re.search("[\ufdd0-\ufdd3]", base(text))


@pytest.mark.parametrize(
    ("text", "is_a_cue"),
    [
        ("Skilled in MS Office.", False),
        ("Holds an MS in finance.", False),
        ("Reports to Ms Lee.", True),
        ("Reports to MS. LEE.", True),
        ("Reports to mr lee.", True),
    ],
)
def test_a_title_is_a_cue_and_an_abbreviation_is_not(text, is_a_cue):
    assert bool(cues_in_base(text)) is is_a_cue
