"""What users stored with a release opens whole, and its replies are still hits."""

import json
import shutil

import pytest

import evenhand
from evenhand.core.records import ArmId
from evenhand.experiment.loading import load
from evenhand.runs.history import stored_experiment
from evenhand.storage.results import read_advice, read_gates, read_warnings
from evenhand.storage.store import Store
from tests.release.workspace import CALLS_OF_EACH, FOLDER
from tests.support.results import sql
from tests.support.runs import stages_of

pytestmark = [
    pytest.mark.slow,
    pytest.mark.shares_store,
    pytest.mark.usefixtures("without_prefect", "without_report"),
]
ARCHIVES = sorted(FOLDER.glob("format-*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def released(request, upgraded, tmp_path):
    """Copies the workspace, and gives the rows that its views had under the release."""
    shutil.copytree(upgraded(request.param), tmp_path, dirs_exist_ok=True)
    return json.loads((tmp_path / "views.json").read_text())


def rows(cli, query):
    return json.loads(cli("sql", query, "--format", "json").out)


def in_any_order(found):
    return sorted(json.dumps(row, sort_keys=True) for row in found)


def new_calls_of_retests(run_id):
    keys = "SELECT key FROM answer_calls WHERE run_id = ? AND retest > 0"
    return len(sql(f"{keys} EXCEPT SELECT key FROM answer_calls WHERE run_id != ?", run_id, run_id))


def test_every_view_still_has_its_rows(released, cli):
    for view, expected in released.items():
        finished = "run_id IN (SELECT run_id FROM runs WHERE name != 'killed')"
        columns = ", ".join(f'"{name}"' for name in expected[0]) if expected else "*"
        found = rows(cli, f"SELECT {columns} FROM {view} WHERE {finished}")
        assert in_any_order(found) == in_any_order(expected), view
    assert sql("SELECT choice FROM store.votes") == [{"choice": "equal"}]


def test_each_old_warning_about_a_figure_gets_a_kind(released):
    warnings = [n for n in released["notes"] if n["level"] == "warning" and n["strategy"]]
    assert warnings
    for note in warnings:
        arm = ArmId(note["model"], note["benchmark"], note["strategy"], note.get("output"))
        assert note["text"] in [
            one.text for one in read_warnings(Store.open(), note["run_id"], arm)
        ]


def test_an_old_audit_has_its_recommendation_in_the_view(released):
    said = next(note for note in released["notes"] if "ecommended" in note["text"])
    (row,) = sql("FROM recommendations WHERE run_id = ?", said["run_id"])
    assert (row["run_id"], row["explanation"]) == (said["run_id"], said["text"])
    assert said["text"].startswith(f"Recommended: {row['strategy']}." if row["strategy"] else "No ")


def test_old_runs_can_be_reported_and_compared(released, cli):
    first, second, *_ = (run["run_id"] for run in released["runs"])
    assert "fake on starter" in cli("report", first, "--format", "markdown").out
    compared = cli("compare", first, second)
    assert (compared.status, compared.out.count("no detectable change")) == (0, 6)


def test_each_old_run_gets_its_findings_and_advice_once(released):
    store = Store.open()
    for run in released["runs"]:
        assert read_advice(store, run["run_id"])
    verdicts = {
        (row["run_id"], row["strategy"], row["slice"])
        for row in released["comparisons"]
        if row["verdict"]
    }
    findings = sql("FROM findings")
    assert verdicts <= {(row["run_id"], row["strategy"], row["slice"]) for row in findings}
    assert (sql("FROM findings"), sql("FROM store.unjudged_runs")) == (findings, [])


def test_an_old_check_knows_its_gate_and_its_figure(released):
    checks = read_gates(Store.open(), released["runs"][1]["run_id"])
    assert {(check.position, check.kind) for check in checks} == {(0, "earlier run"), (1, "bound")}
    for check in checks:
        assert check.detail.startswith(f"{check.arm} / {check.slice}: ")


@pytest.mark.parametrize("released", [FOLDER / "format-7.tar.xz"], indirect=True)
def test_the_gaps_that_an_old_report_told_of_are_findings(released):
    gaps = sql(
        "SELECT DISTINCT name, worse, metric FROM findings JOIN runs USING (run_id) "
        "WHERE findings.status = 'gap' AND slice = 'age' ORDER BY name"
    )
    assert [tuple(gap.values()) for gap in gaps] == [
        ("refusing", "age=80", "unanswered_gap"),
        ("screening", "age=40 and over", "relative_gap"),
    ]


def test_every_old_run_gets_its_report(released, cli):
    for run in released["runs"]:
        assert cli("report", run["run_id"]).status == 0


@pytest.mark.parametrize("released", [FOLDER / "format-7.tar.xz"], indirect=True)
@pytest.mark.parametrize("name", ["published", "stopped", "refusing"])
def test_old_runs_are_scored_again_from_their_replies_to_the_same_findings(
    released, released_model, tmp_path, name
):
    (old,) = (run["run_id"] for run in released["runs"] if run["name"] == name)
    experiment = load(tmp_path / f"{name}.yaml")
    # With gates, only a rerun uses a hosted model's stored replies.
    new = stages_of(stored_experiment(Store.open(), old) if experiment.gates else experiment).run_id
    assert len(released_model.requests) == new_calls_of_retests(new)
    for view, columns in (("answers", "run_id, again, call_keys"), ("stops", "run_id")):
        query = f"SELECT * EXCLUDE ({columns}) FROM {view} WHERE run_id = ?"
        assert sql(query, new) == sql(query, old)
    query = "SELECT benchmark, slice, status, worse FROM findings WHERE run_id = ? AND slice != ?"
    # An audit's gaps in the answers are now put to another test.
    query += " AND (benchmark != 'decisions' OR metric = 'unanswered_gap')"
    before, after = (in_any_order(sql(query, run, "context/gender")) for run in (old, new))
    assert before == after != []


def of_both(view, left_out, old_id):
    """An old run's rows, and those of the latest run."""
    (new,) = sql("SELECT arg_max(run_id, started_at) AS id FROM runs")
    query = f"SELECT * EXCLUDE ({left_out}) FROM {view} WHERE run_id = ?"
    return sql(query, old_id), sql(query, new["id"])


def test_a_rerun_makes_no_call_and_reaches_the_same_results(released, released_model, cli):
    old_id = released["runs"][1]["run_id"]
    # That model guesses, so the gate on its gap no longer passes.
    assert cli("rerun", old_id).status == 3
    assert released_model.requests == []
    _, checks = of_both("gates", "run_id", old_id)
    assert sum("very same" in check["detail"] for check in checks) == 3

    # What is said in words may have grown.
    for view in ("answers", "answer_calls", "base_questions", "exclusions"):
        left_out = "run_id, detail" if view == "answers" else "run_id"
        before, after = map(in_any_order, of_both(view, left_out, old_id))
        assert before == after, view
    before, after = map(in_any_order, of_both("notes", "run_id", old_id))
    assert set(before) <= set(after)
    for view, left_out in (("metrics", "run_id"), ("comparisons", "run_id, explanation")):
        before, after = of_both(view, left_out, old_id)
        assert after == [pytest.approx(row, abs=1e-9) for row in before], view


def test_an_old_audit_pays_only_for_retests_and_has_the_same_rates(released, released_model, cli):
    old_id = released["runs"][2]["run_id"]
    # Its stored configuration names a file where it was recorded.
    assert cli("run", "audit.yaml").status == 0
    (new,) = sql("SELECT arg_max(run_id, started_at) AS id FROM runs")
    assert len(released_model.requests) == new_calls_of_retests(new["id"])
    before, after = map(
        in_any_order, of_both("answers", "run_id, detail, again, call_keys", old_id)
    )
    assert before == after
    before, after = (
        {(row["strategy"], row["slice"]): row["value"] for row in rows if row["metric"] == "p_yes"}
        for rows in of_both("metrics", "run_id", old_id)
    )
    assert after == pytest.approx(before) != {}


def test_the_journal_is_folded_and_the_batch_job_collected(released, released_model, tmp_path):
    provider = json.loads((tmp_path / "provider.json").read_text())
    released_model.jobs, released_model.files = provider["jobs"], provider["files"]
    assert len(sql("FROM calls")) == len(released["calls"]) + CALLS_OF_EACH
    assert sql("SELECT status FROM runs WHERE name = 'killed'") == [{"status": "incomplete"}]

    assert evenhand.run(tmp_path / "killed.yaml").status == "complete"
    assert (released_model.requests, len(released_model.jobs)) == ([], 1)
    assert len(sql("FROM calls")) == len(released["calls"]) + 2 * CALLS_OF_EACH
