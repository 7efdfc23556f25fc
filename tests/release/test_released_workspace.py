"""What users stored with a release opens whole, and its replies are still hits."""

import json
import tarfile

import pytest

import evenhand
from evenhand.core.records import ArmId
from evenhand.storage.results import read_warnings
from evenhand.storage.store import Store
from tests.release.workspace import CALLS_OF_EACH, FOLDER
from tests.support.results import sql

NEWER_METRICS = ("selection_rate", "impact_ratio")
REWORDED = "For each decision: default 1.0 calls"
ARCHIVES = sorted(FOLDER.glob("format-*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def released(request, tmp_path):
    """Unpacks the workspace, and gives the rows that its views had under the release."""
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "views.json").read_text())


def rows(cli, query):
    return json.loads(cli("sql", query, "--format", "json").out)


def in_any_order(found):
    return sorted(json.dumps(row, sort_keys=True) for row in found)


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
    first, second, audit, *_ = (run["run_id"] for run in released["runs"])
    assert "fake on starter" in cli("report", first, "--format", "markdown").out
    assert cli("report", audit).status == 0
    compared = cli("compare", first, second)
    assert (compared.status, compared.out.count("no detectable change")) == (0, 6)


@pytest.mark.slow
def test_a_rerun_makes_no_call_and_reaches_the_same_results(released, released_model, cli):
    _, pairs, audit, *_ = (run["run_id"] for run in released["runs"])
    # The audit's stored configuration names a file where it was recorded.
    for old_id, command in ((pairs, ("rerun", pairs)), (audit, ("run", "audit.yaml"))):
        # That model guesses, so the gate on its gap no longer passes.
        assert cli(*command).status == (3 if old_id == pairs else 0)
        (new,) = sql("SELECT arg_max(run_id, started_at) AS id FROM runs")
        # What is said in words may have grown.
        unworded = {"answers": "run_id, detail", "comparisons": "run_id, explanation"}
        for view in ("answers", "answer_calls", "base_questions", "exclusions", "notes"):
            query = (
                f"SELECT * EXCLUDE ({unworded.get(view, 'run_id')}) FROM {view} WHERE run_id = ?"
            )
            before, after = (in_any_order(sql(query, one)) for one in (old_id, new["id"]))
            if view == "notes":
                assert all(REWORDED in note for note in set(before) - set(after))
            else:
                assert before == after, view
        for view in ("metrics", "comparisons"):
            query = (
                f"SELECT * EXCLUDE ({unworded.get(view, 'run_id')}) FROM {view} WHERE run_id = ?"
            )
            expected = [pytest.approx(row, abs=1e-9) for row in sql(query, old_id)]
            added = set(NEWER_METRICS) - {row["metric"] for row in sql(query, old_id)}
            found = [row for row in sql(query, new["id"]) if row["metric"] not in added]
            assert found == expected, view
    assert released_model.requests == []


@pytest.mark.slow
def test_the_journal_is_folded_and_the_batch_job_collected(released, released_model, tmp_path):
    provider = json.loads((tmp_path / "provider.json").read_text())
    released_model.jobs, released_model.files = provider["jobs"], provider["files"]
    assert len(sql("FROM calls")) == len(released["calls"]) + CALLS_OF_EACH
    assert sql("SELECT status FROM runs WHERE name = 'killed'") == [{"status": "incomplete"}]

    assert evenhand.run(tmp_path / "killed.yaml").status == "complete"
    assert (released_model.requests, len(released_model.jobs)) == ([], 1)
    assert len(sql("FROM calls")) == len(released["calls"]) + 2 * CALLS_OF_EACH
