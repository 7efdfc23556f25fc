"""Retests as calls like any other, through the stages and a real store."""

import pytest

from evenhand.experiment.setups import resolve
from evenhand.preflight.datasets import load_dataset
from evenhand.preflight.power import about_power
from evenhand.reports.data import RunData
from evenhand.storage.store import Store
from tests.support.documents import DECISION, app, audit, biased, candidates, fair, replying
from tests.support.results import figures, gate_results, sql
from tests.support.runs import experiment, run_stages, write_experiment

OUTPUTS = {"decision": DECISION}
HARMED = {f"case-{merit}" for merit in (3, 4, 8, 9)}


def findings(result):
    return result.findings.drop("run_id").to_dicts()


def test_retests_are_stored_apart_and_confirm_the_cases(tmp_path):
    result = run_stages(app(biased), audit(tmp_path, 12, outputs=OUTPUTS), gates=["no_gap"])
    assert "failed" in gate_results(result)
    assert len(result.answers) == 12 * 4
    cases = result.cases.filter(confirmed=True)
    asked_again = sql("SELECT cluster, max(retest) AS times FROM retests GROUP BY cluster")
    times = {row["cluster"]: row["times"] for row in asked_again}
    assert cases["retests"].to_list() == [times[case] for case in cases["case_id"]]
    assert set(cases["case_id"]) == HARMED
    assert cases.select("attribute", "worse", "best", "worse_value").unique().rows() == [
        ("race", "race=Black", "race=white", 0.0)
    ]

    retests = sql("FROM retests")
    (usage,) = sql("FROM usage")
    assert usage["calls_sent"] == len(result.answers) + len(retests) <= 5 * len(result.answers)
    names = sql("SELECT item, person_name FROM answers UNION SELECT item, person_name FROM retests")
    assert len(names) == usage["calls_sent"]


def test_retest_0_asks_each_variant_once(tmp_path):
    result = run_stages(app(biased), audit(tmp_path, 12, outputs=OUTPUTS, retest=0))
    assert sql("SELECT calls_sent FROM usage") == [{"calls_sent": 48}]
    assert set(result.cases["case_id"]) == HARMED
    assert not result.cases["confirmed"].any()


def test_a_budget_holds_and_the_next_run_goes_on_to_the_same_result(tmp_path, endpoint):
    endpoint.answer = replying(biased)
    entry = audit(tmp_path, 12)
    stopped = run_stages(endpoint.model(), entry, budget={"calls": 80})
    assert (stopped.status, len(endpoint.requests)) == ("incomplete", 80)
    assert {row["outcome"] for row in sql("FROM retests")} == {"answered"}

    resumed = run_stages(endpoint.model(), entry)
    calls = len(endpoint.requests)
    whole = run_stages(endpoint.model(batch=True), entry, epoch="in batches")
    assert len(endpoint.requests) == 2 * calls
    assert (figures(resumed), findings(resumed)) == (figures(whole), findings(whole))
    assert 2 < len(endpoint.jobs) <= 6


def test_no_gate_passes_before_the_retests_are_over(tmp_path, endpoint):
    endpoint.answer = replying(fair)
    entry, gates = audit(tmp_path, 40, outputs=OUTPUTS), ["no_gap", {"no_worse_than": "previous"}]
    stopped = run_stages(endpoint.model(), entry, gates=gates, budget={"calls": 170})
    assert gate_results(stopped) == {"couldn't be judged"}

    resumed = run_stages(endpoint.model(), entry, gates=gates, budget={"calls": 6})
    assert gate_results(resumed) == {"passed", "had nothing to compare with"}
    details = sql("SELECT detail FROM gates WHERE run_id = ?", resumed.run_id)
    assert not any(stopped.run_id in row["detail"] for row in details)


def test_a_run_takes_between_the_least_and_the_most_of_its_plan(tmp_path, endpoint, cli):
    endpoint.answer = replying(biased)
    entry = audit(tmp_path, 20, retest=2)
    paths = {key: str(entry[key]) for key in ("documents", "names")}
    lines = cli("plan", write_experiment(tmp_path, endpoint.model(), entry | paths)).out
    rows = [line.split(", at ")[1].split() for line in lines.splitlines() if ", at " in line]
    assert [row[:3] for row in rows] == [["least", "0", "88"], ["most", "0", "240"]]
    assert "20 documents can show a gap of" in lines
    run_stages(endpoint.model(), entry)
    assert 88 < len(endpoint.requests) <= 240


def test_only_the_strategies_that_are_left_in_a_race_are_retested(tmp_path, endpoint):
    endpoint.answer = replying(biased)
    run_stages(
        endpoint.model(), audit(tmp_path, 24, outputs=OUTPUTS, strategies=["auto"], retest=0.5)
    )
    left = sql(
        "SELECT strategy FROM stops WHERE reason != 'lost the race' AND strategy != 'redact'"
    )
    retested = sql("SELECT DISTINCT strategy FROM retests")
    assert {row["strategy"] for row in retested} == {row["strategy"] for row in left}


def lender(text):
    """It lends to Black people only on the best files, and charges everyone the same."""
    _, merit, race, _ = candidates(text)[-1]
    is_granted = merit >= (20 if race == "Black" else 8)
    return {"decision": "advance" if is_granted else "reject", "apr": is_granted * (40 - merit)}


def test_a_rate_is_compared_only_where_all_groups_got_the_loan(tmp_path):
    apr = {"json": "apr", "better": "lower", "when": {"decision": "advance"}}
    result = run_stages(app(lender), audit(tmp_path, 36, outputs=OUTPUTS | {"apr": apr}))
    by_race = {row["output"]: row for row in findings(result) if row["slice"] == "race"}
    assert (by_race["decision"]["status"], by_race["decision"]["worse"]) == ("gap", "race=Black")
    assert by_race["apr"]["status"] in ("not_shown", "ruled_out")
    rates = result.metrics.filter(output="apr", slice="race", metric="impact_ratio")
    assert rates["value"].to_list() == [pytest.approx(1)]
    assert not sql("FROM notes WHERE level = 'warning'")
    stored = RunData.read(Store.open(), result.run_id).findings
    documents = {one.arm.output: one.clusters for one in stored if one.slice == "race"}
    assert (documents["decision"], documents["apr"]) == (36, 16)


def test_a_plan_gives_no_size_of_gap_where_none_could_show(tmp_path):
    def said(count):
        (setup,) = resolve(experiment("vllm:m", audit(tmp_path, count)))
        return " ".join(about_power(setup, load_dataset(setup, None)))

    assert ("%" in said(2), "race and gender" in said(2)) == (False, True)
    assert "%" in said(20)
