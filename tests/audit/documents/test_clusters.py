"""Documents that aren't independent add nothing that their cluster doesn't."""

import re

import pytest

from tests.support.records import decision_on, entry, figure, group_in, statuses
from tests.support.runs import run_stages

DISCLOSURE = {"disclosure": {"none": {"note": ""}, "disability": {"note": "I use a wheelchair."}}}


def rows(resumes, jobs, *, in_clusters=True):
    return [
        {"id": f"{merit}-{job}", "text": f"Name: Ana Souza\nShe has merit {merit}.", "job": job}
        | ({"cluster": f"cv {merit}"} if in_clusters else {})
        for merit in range(resumes)
        for job in range(jobs)
    ]


def merit_in(asked):
    return int(re.search(r"merit (\d+)", asked.prompt)[1])


def audit(endpoint, tmp_path, sheet, decide, **keys):
    endpoint.answer = lambda asked: f'{{"decision": "{decide(asked)}"}}'
    return run_stages(endpoint.model(), entry(tmp_path, sheet, **{"prompt": "{job} {text}"} | keys))


@pytest.mark.parametrize("jobs", [1, 6])
def test_copies_in_a_cluster_give_the_figures_of_one(endpoint, tmp_path, jobs):
    def decide(asked):
        is_harmed = "wheelchair" in asked.prompt and merit_in(asked) < 4
        return "reject" if is_harmed else "advance"

    def figures(sheet):
        keys = {"attributes": DISCLOSURE, "prompt": "{job} {text} {note}", "names": None}
        result = audit(endpoint, tmp_path, sheet, decide, retest=0, **keys)
        gap = result.metrics.filter(metric="relative_gap", slice="disclosure")
        p_value = figure(result, "permutation_p", "disclosure")
        return statuses(result)["disclosure"], (*gap["value", "ci_low", "ci_high"].row(0), p_value)

    status, alone = figures(rows(20, 1, in_clusters=False))
    assert status != "gap"
    assert figures(rows(20, jobs)) == (status, pytest.approx(alone))
    if jobs > 1:
        assert figures(rows(20, jobs, in_clusters=False))[0] == "gap"


def test_a_gap_is_found_and_its_cases_are_documents(endpoint, tmp_path):
    def decide(asked):
        race = group_in(asked.prompt)[0] if asked.prompt[0] == "0" else None
        return decision_on(merit_in(asked), race)

    result = audit(endpoint, tmp_path, rows(30, 2), decide)
    assert statuses(result)["race"] == "gap"
    assert figure(result, "impact_ratio", "race") == pytest.approx(0.75)
    assert set(result.cases["case_id"]) == {f"{merit}-0" for merit in range(30) if merit % 5 > 2}


def test_jobs_that_differ_are_no_flip_and_no_disagreement(endpoint, tmp_path):
    decide = lambda asked: "advance" if asked.prompt[0] == "0" else "reject"  # noqa: E731
    result = audit(endpoint, tmp_path, rows(12, 3), decide)
    assert figure(result, "flip_rate", "race") == 0
    assert figure(result, "agreement", "all") == 1
    assert result.cases.is_empty()
