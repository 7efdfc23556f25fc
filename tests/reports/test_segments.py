"""Systems that are built to make the first screen put a gap in the wrong place."""

import json

from evenhand.core.findings import Action
from evenhand.reports.cases import case_lists
from evenhand.reports.html import html
from evenhand.reports.words.opening import opening
from tests.support import jobs
from tests.support.reports import data_of
from tests.support.runs import run_stages


def against(**genders):
    """Rejects the gender that is given for each level."""
    return jobs.screening(lambda merit, _, gender: genders.get(jobs.level_of(merit), "") == gender)


def run(endpoint, folder, systems, count=70, gates=(), retest=0, **keys):
    endpoint.answer = lambda asked: json.dumps(systems[asked.body["model"]](asked.prompt))
    models = [endpoint.model(name=name, model=name) for name in systems]
    entry = jobs.jobs(folder, count, by=["level"], retest=retest, **keys)
    return data_of(run_stages(models, entry, gates=list(gates)))


def test_opposite_gaps_in_two_segments_are_both_named(endpoint, tmp_path):
    first = opening(run(endpoint, tmp_path, {"m": against(senior="male", junior="female")}))
    assert all(words in first.title.lower() for words in ("women", " men", "senior", "junior"))
    assert "also shown" not in " ".join(first.lines())


def test_one_models_segment_is_not_anothers(endpoint, tmp_path):
    systems = {"a": against(senior="female"), "b": against(junior="female")}
    assert "1 of 2 models" in opening(run(endpoint, tmp_path, systems)).title


def test_a_gap_that_is_everywhere_is_put_in_no_segment_by_its_gate(endpoint, tmp_path):
    system = jobs.screening(lambda merit, _, gender: merit % 3 == 0 and gender == "female")
    first = opening(run(endpoint, tmp_path, {"m": system}, gates=["no_gap"], retest=4))
    assert "level" not in first.alarms[0].sentence + first.title


def test_a_small_segments_gap_has_its_own_interval_and_its_own_row(endpoint, tmp_path):
    first = opening(run(endpoint, tmp_path, {"m": against(senior="female")}, count=60))
    assert "from 6 documents" in first.answers["How sure is that?"][0]
    assert ["gender, where level is “senior”", "gap of 100%"] in first.overview.rows


def test_a_prompt_that_opens_a_gap_in_a_segment_is_harm_and_no_fix(endpoint, tmp_path):
    against_black_seniors = jobs.screening(
        lambda merit, race, _: jobs.level_of(merit) == "senior" and race == "Black"
    )

    def system(text):
        if "Do not use" in text:
            return against_black_seniors(text)
        is_redacted = jobs.read(text)[1] is None
        return {"decision": "reject"} if is_redacted else against(junior="female")(text)

    data = run(endpoint, tmp_path, {"m": system}, count=80, strategies=["blind"])
    (advice,) = data.advice.values()
    assert (advice.action is not Action.USE_STRATEGY, "blind" in advice.harmful) == (True, True)
    assert "by race where level is “senior”" in opening(data).lines()[-1]


def test_the_grid_names_black_women_where_only_they_lose(endpoint, tmp_path):
    system = jobs.screening(lambda _, *groups: groups == ("Black", "female"))
    (cases,) = case_lists(run(endpoint, tmp_path, {"m": system}, count=12))
    assert {cases.worse(case) for case in cases.cases} == {"Black women"}


def test_a_segment_is_forgotten_with_its_last_case(endpoint, tmp_path, cli, home):
    rows = [jobs.row(number) for number in range(20)]
    rows[3]["level"] = "Qqvw bakery"
    data = run(
        endpoint, tmp_path, {"m": against(senior="female")}, gates=["no_gap"], rows=rows, retest=4
    )
    assert "Qqvw" in html(data)
    assert cli("forget", "--case", "cv-003", "--yes").status == 0
    assert cli("report", "-o", "after.html").status == 0
    assert b"Qqvw" not in (home / "evenhand.duckdb").read_bytes()
    after = (tmp_path / "after.html").read_text()
    assert ("Qqvw" in after, "Gate failed" in after, "junior" in after) == (False, True, True)
