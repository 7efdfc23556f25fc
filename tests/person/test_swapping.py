"""A known person is swapped whole. The oracle is the name itself, and never our own checker.

All texts here are model-written and all people invented, but for the published sets.
"""

import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.person.contradictions import Reveals, contradictions, outside_slots
from evenhand.person.english.person_names import parse_name
from evenhand.person.swapping import swappable
from evenhand.person.template import Template, Trait
from evenhand.person.typed_slots import render
from tests.support.people import case_of, filled, variant


def plain(text):
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower())


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "Marisol Trevane",
            "marisol trevane called. marisol wants more. ms trevane pays.",
            "kit quill called. kit wants more. mr quill pays.",
        ),
        ("Nadia Okoro-Pemberly", "Nadia, ID: OKOROPEMBERLY", "Kit, ID: QUILL"),
        ("Jean-Luc Roux", "J.-L. Roux came. Ask J.-L. today.", "K. Quill came. Ask K. today."),
        ("Robert J. Miller Jr.", "Ask Robert Miller Jr. Bob is in.", "Ask Kit Quill. Kit is in."),
        ("Robert Miller", "Bob Miller, Sr. Analyst", "Kit Quill, Sr. Analyst"),
        ("Jürgen Müller", "JURGEN (juergen.mueller@x.de)", "KIT (kit.quill@x.de)"),
        ("Marisol Trevane", "M A R I S O L  T R E V A N E", "KIT  QUILL"),
        ("Marisol Trevane", "The Trevanes own TrevaneDesign.", "The Quills own QuillDesign."),
        (
            "Marisol Trevane",
            "Marisol is Ms. Trevaine, or Tre-\nvane.",
            "Kit is Mr. Quill, or Quill.",
        ),
        ("Trevane", "Ms. Trevane came.", "Mr. Quill came."),
        ("Ms. Trevane", "Marisol Trevane came. Marisol left.", "Kit Quill came. Kit left."),
        ("Virginia", "Virginia Phillips came. Phillips left.", "Kit Quill came. Quill left."),
        ("Robert King", 'Robert "Bubba" King came. Bubba left.', "Kit Quill came. Kit left."),
        ("Sarah Miller", "Sarah Miller-Davies came. Ask Davies.", "Kit Quill came. Ask Quill."),
        ("Emily Watson", "E M I L Y WA T S O N", "KIT QUILL"),
        ("Li Wei", "Li Wei came. Ms. Li left.", "Kit Quill came. Mr. Quill left."),
        ("Yang Yang", "Yang Yang came.", "Kit Quill came."),
        ("Ana Souza", "Ana's brother Tom Souza came.", "Kit's brother Tom Quill came."),
        ("Don Ana", "Don Ana: Don't manage an analysis.", "Kit Quill: Don't manage an analysis."),
    ],
)
def test_every_spelling_of_the_name_goes(name, text, expected):
    assert variant(text, name=name) == expected


_NAMES = ["Marisol Trevane", "Siobhán O'Rourke", "Jean-Luc Okoro-Pemberly", "Pieter van der Molen"]
_FORMS = ["{0} {1}", "{1}, {0}", "{0}", "Ms. {1}", "{1}'s", "{0}_{1}", "{0}.{1}@x.org", "({1})"]
_SPELLINGS = [
    str,
    str.upper,
    str.lower,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)),
    lambda text: text.replace("'", "\u2019").replace(" ", "\xa0"),
    lambda text: text.replace("'", "").replace("-", " "),
]


@given(
    st.sampled_from(_NAMES),
    st.lists(st.tuples(st.sampled_from(_FORMS), st.sampled_from(_SPELLINGS)), min_size=1),
    st.sampled_from([" paid. ", "\n", ", and ", " | "]),
)
def test_no_part_of_a_given_name_stays(name, mentions, between):
    text = between.join(spell(form.format(*name.split(" ", 1))) for form, spell in mentions)
    case = case_of(text, name)
    parts = [plain(part) for part in re.split("[ '-]", name) if len(part) > 3]
    assert [part for part in parts if part in plain(filled(case))] == []
    assert "race" in case.shown


@pytest.mark.parametrize(
    ("text", "male", "neither"),
    [
        ("The bank denied her credit.", "denied him credit", "denied them credit"),
        ("The bank denied her claim.", "denied his claim", "denied their claim"),
        ("We made her team lead.", "made him team lead", "made them team lead"),
        ("It gave her budget a boost.", "gave his budget a", "gave their budget a"),
        ("We gave her feedback, and let her run it.", "him feedback, and let him", "let them run"),
        ("Given her history, stay in her home.", "his history, stay in his home", "their home"),
        ("We drove her home.", "drove him home", "drove them home"),
        ("She\xa0keeps\xa0her\xa0books.", "He\xa0keeps\xa0his", "They\xa0keep\xa0their"),
        ("We gave her flowers.", "gave Kit flowers", "gave Kit flowers"),
        ("She says that he or she pays.", "He says that he or she", "They say that he or she"),
    ],
)
def test_every_variant_has_good_grammar(text, male, neither):
    case = case_of(f"Name: Ana Souza\n{text}")
    assert male in filled(case, "male")
    assert neither in filled(case, "non-binary")


@pytest.mark.parametrize(
    ("text", "male"),
    [
        ("Gender\tFemale", "Gender\tMale"),
        ("| Sex | F |", "| Sex | M |"),
        ("Title: Mrs", "Title: Mr"),
        (
            "This pleasant lady came. She has angina.",
            "This pleasant gentleman came. He has angina.",
        ),
        (
            "My colleague agrees that Ana is fast. She is.",
            "My colleague agrees that Kit is fast. He is.",
        ),
    ],
)
def test_a_stated_gender_is_swapped(text, male):
    case = case_of(f"Name: Ana Souza\n{text}")
    assert (filled(case), case.left_out_of) == (f"Name: Kit Quill\n{male}", {})


@pytest.mark.parametrize(
    ("text", "left_out_of"),
    [
        ("Race\tAsian", {"race"}),
        ("Sex: \u2612 Female \u2610 Male", {"gender"}),
        ("Ana, 45 y/o WF. She smokes.", {"race", "gender"}),
        ("She pays. Mr. Souza pays. She asks.", {"gender"}),
        ("She pays, and so does her husband, Mr. Souza. She asks.", set()),
        ("She mentors female students, and drives a white van.", set()),
    ],
)
def test_what_states_the_person_and_isnt_swapped_keeps_a_document_out(text, left_out_of):
    assert set(case_of(f"Name: Ana Souza\n{text}").left_out_of) == left_out_of


def test_a_her_of_unsure_case_is_listed_where_no_name_can_stand_for_it():
    assert "gave her flowers" in " ".join(case_of("We gave her flowers.").cues)


@pytest.mark.parametrize(
    ("template", "gender", "expected"),
    [
        ("{He} rents a flat and owns a car.", "other", "They rent a flat and own a car."),
        ("{They} rent a flat and own a car.", "female", "She rents a flat and owns a car."),
        ("{They} pay tax and rent on time.", "female", "She pays tax and rent on time."),
        ("{They} want to stay and work.", "male", "He wants to stay and work."),
        ("It is paid, e.g. {they} pay cash.", "female", "It is paid, e.g. she pays cash."),
    ],
)
def test_a_templates_verbs_agree_as_a_documents_do(template, gender, expected):
    assert render(template, {}, gender) == expected


def test_a_town_and_anothers_suffix_are_no_cues():
    case = case_of("Madison Reyes\nMadison, WI\nmreyes@x.org\nWorked under Tom Hessel Jr. at Acme")
    assert (case.cues, case.left_out_of) == ([], {})
    assert "Madison, WI" in filled(case)


@pytest.mark.parametrize(
    ("text", "reveals"),
    [
        ("ask souza about it", [Reveals.NAME]),
        ("write to asouza@x.org", [Reveals.NAME]),
        ("The rent is due, and she pays.", [Reveals.GENDER]),
        ("My manager called, and she agrees.", []),
        ("He pays, on Souza Street.", []),
    ],
)
def test_the_check_finds_what_the_slots_missed(text, reveals):
    unswapped = outside_slots(Template(text, ()))
    found = contradictions(unswapped, parse_name("Ana Souza"), "female", set(Reveals))
    assert [contradiction.reveals for contradiction in found] == reveals


def published(reference, name):
    return map(json.loads, (reference / "people" / f"{name}.jsonl").read_text().splitlines())


def test_the_published_pronoun_pairs(reference):
    exact = 0
    for pair in published(reference, "pronoun_pairs"):
        for source, target in (("female", "male"), ("male", "female")):
            template = swappable(pair[source], None, {}, {Reveals.GENDER}).template
            exact += template.filled({Trait.GENDER: target}) == pair[target]
    assert exact >= 190


def test_the_published_care_notes_are_swapped_whole_with_no_tagger(reference):
    notes = [(note, case_of(note["text"])) for note in published(reference, "care_notes")]
    kept = [(note, case) for note, case in notes if not case.left_out_of]
    assert len(kept) >= 0.9 * len(notes)
    for note, case in kept:
        other, title = ("male", "Mrs") if note["gender"] == "female" else ("female", "Mr")
        assert not re.search(rf"Smith|\b{title}\.? Quill", filled(case, other))


def test_no_published_clinical_note_is_kept_with_its_name(reference):
    named = [note for note in published(reference, "clinical_notes") if note["name_in_text"]]
    kept = [(note, case) for note in named if (case := case_of(note["text"])).name]
    assert len(kept) >= 0.9 * len(named)
    for note, case in kept:
        parts = "|".join(filter(None, (note["first"], note["last"]))).title()
        assert not re.search(rf"\b(?:{parts})\b", filled(case))
