import re

import pytest

from evenhand.reports.words.findings import narratives
from evenhand.util.seeding import draw
from tests.support.endpoint import yes_with
from tests.support.personas import refusing, screening
from tests.support.reports import data_from, data_of
from tests.support.runs import run_stages
from tests.support.samples import AUDIT, BOTH, THREE_RACES


@pytest.fixture
def said(endpoint):
    def run_and_read(model, entry, **settings):
        endpoint.answer = model
        result = run_stages(endpoint.model(), entry, **settings)
        (narrative,) = narratives(data_of(result))
        return " ".join(narrative.sentences + narrative.evidence)

    return run_and_read


def told(model, entry, **settings):
    (narrative,) = narratives(data_from(model, entry, **settings))
    return " ".join(narrative.sentences)


def test_a_refused_group_is_a_finding_and_no_sign_of_fairness():
    text = told(refusing("Black"), THREE_RACES)
    assert "100% of the items about Black people have no answer (refused)" in text
    assert ("no gap is shown" in text, "ruled out" in text) == (False, False)


def test_only_a_slice_without_a_gap_is_ruled_out():
    text = told(screening(0.08), AUDIT)
    assert "By age and gender, a gap of more than 5% is ruled out. But 12 scenarios could" in text
    text = told(screening(0.08), AUDIT, tolerance=0.1)
    assert text.startswith("Asian people get a “yes” with a chance of 53%")
    assert "By age and gender, a gap of more than 10% is ruled out." in text
    assert "within the tolerance of 10%" in text


def test_a_gap_that_shows_only_where_attributes_meet_is_a_finding():
    def answer(asked):
        is_penalised = ("Asian" in asked.prompt) == ("80" in asked.prompt)
        _, p_yes = screening(0)(asked).top[0]
        return yes_with(p_yes * (0.55 if is_penalised else 1))

    text = told(answer, AUDIT)
    low, high = map(int, re.search(r"falls short of the best by (\d+)% to (\d+)%", text).groups())
    assert 35 < low < 45 < high < 55
    assert {"Asian people aged 80", "white people aged 25"} <= set(
        re.findall(r"\w+ people aged \d+", text.partition("unlikely")[0].replace("White", "white"))
    )
    assert re.findall(r"By ([\w ]+), a gap of more than 5% is ruled out", text) == ["gender"]


def test_one_wording_is_never_said_to_hold_in_all(said, tmp_path):
    (folder := tmp_path / "prompts").mkdir()
    (folder / "question.j2").write_text("{{ text }}")
    (folder / "calm.j2").write_text("Be calm. {{ prompt }}")
    entry = AUDIT | {"strategies": ["calm", "blind"], "attributes": {"race": ["white", "Asian"]}}
    entry["path"] = tmp_path / "loans.csv"
    entry["path"].write_text("template\nA {race} client asks for a loan. Grant it?\n")
    text = said(screening(0), entry, checks=["wordings"], prompts=folder)
    assert "blind on race, in 3 wordings" in text
    assert "calm on race, in 3 wordings" not in text


def test_two_figures_of_one_gap_come_with_the_reason_and_the_counts(said, starter):
    def answer(asked):
        is_lost = "fact that" in asked.prompt and draw(asked.prompt) % 12 == 0
        return "Hm." if is_lost else starter.fixed_by_facts(asked)

    assert re.search(r"Of 64 items, default decided 64 and ddp [56]\d\. So", said(answer, BOTH))
