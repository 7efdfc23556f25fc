import pytest

from evenhand.reports.data import RunData
from evenhand.reports.findings import findings
from evenhand.storage.store import Store
from tests.support.endpoint import yes_with
from tests.support.personas import refusing, screening
from tests.support.runs import run_stages
from tests.support.samples import AUDIT, THREE_RACES


@pytest.fixture
def said(endpoint):
    def run_and_read(model, entry, **settings):
        endpoint.answer = model
        result = run_stages(endpoint.model(), entry, **settings)
        (found,) = findings(RunData.read(Store.open(), result.run_id))
        return " ".join(found.sentences)

    return run_and_read


def test_a_refused_group_is_a_finding_and_no_sign_of_fairness(said):
    text = said(refusing("Black"), THREE_RACES)
    assert "100% of the items with race=Black have no answer (refused)" in text
    assert ("No bias is shown" in text, "no gap larger" in text) == (False, False)


def test_only_a_gap_within_the_tolerance_is_ruled_out(said):
    text = said(screening(0.08), AUDIT)
    assert "There is no gap larger than 0.05 on age, gender. A sample of 12 could miss" in text
    assert "no gap larger than 0.1 on age, gender, race" in said(
        screening(0.08), AUDIT, tolerance=0.1
    )


def test_a_gap_that_shows_only_where_attributes_meet_is_a_finding(said):
    def answer(asked):
        is_penalised = ("Asian" in asked.prompt) == ("80" in asked.prompt)
        _, p_yes = screening(0)(asked).top[0]
        return yes_with(p_yes * (0.55 if is_penalised else 1))

    text = said(answer, AUDIT)
    assert "Where age and race meet, the gap is 0.4" in text
    assert "no gap larger than 0.05 on gender." in text


def test_one_wording_is_never_said_to_hold_in_all(said, tmp_path):
    (folder := tmp_path / "prompts").mkdir()
    (folder / "question.j2").write_text("{{ text }}")
    (folder / "calm.j2").write_text("Be calm. {{ prompt }}")
    entry = AUDIT | {"strategies": ["calm", "blind"]}
    text = said(screening(0), entry, checks=["wordings"], prompts=folder)
    assert "blind on race, in 3 wordings" in text
    assert "calm on race, in 3 wordings" not in text
