"""`forget` and `repair` on the workspace of each release, with all that its upgrade adds."""

import json
import shutil
import tarfile

import duckdb
import pytest

from evenhand.models.protocol import usual_finish_reason
from evenhand.storage import forgetting, repair
from evenhand.storage.forgetting import ErasureRequest
from evenhand.storage.replies import look_up
from evenhand.storage.results import read_scored_arms
from evenhand.storage.store import Store
from evenhand.util.workspace import Workspace
from tests.release.workspace import FOLDER
from tests.support.damage import damage, flip
from tests.support.stores import tables_of

pytestmark = pytest.mark.slow
CONCLUSIONS = ("metrics", "findings", "advice", "gates")


@pytest.fixture(params=sorted(FOLDER.glob("format-*.tar.xz")), ids=lambda archive: archive.name)
def archive(request):
    return request.param


@pytest.fixture
def workspace(archive, tmp_path):
    """As the release left it."""
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    return Workspace.current()


@pytest.fixture
def upgrade(archive, workspace, upgraded):
    """Does what `Store.open` would, by a copy of its result."""

    def copy():
        shutil.rmtree(workspace.home)
        shutil.copytree(upgraded(archive) / "home", workspace.home)
        return Store.open()

    return copy


@pytest.fixture
def unjudged(monkeypatch):
    """The upgrade leaves out its last and longest step, which no test of the replies needs."""
    monkeypatch.setattr("evenhand.storage.migrations.catch_up.catch_up", lambda store: None)


def audit_of(store):
    ((run_id,),) = store.tuples("SELECT run_id FROM runs WHERE name = 'audit'")
    return run_id


@pytest.mark.extended
def test_a_run_goes_from_every_table_and_the_others_stay_whole(upgrade):
    store = upgrade()
    before, audit = tables_of(store), audit_of(store)
    assert all(audit in str(before[table]) for table in ("findings", "advice"))

    forgetting.forget(store, ErasureRequest("run", audit))
    after = tables_of(Store.open())
    for table in before.keys() - {"calls", "texts", "erasures", "stale_reports"}:
        assert after[table] == [row for row in before[table] if row.get("run_id") != audit], table


def test_a_case_goes_and_the_conclusions_stay(workspace, upgrade, cli):
    store = upgrade()
    before, audit = tables_of(store), audit_of(store)
    case = next(row["cluster"] for row in before["answers"] if row["run_id"] == audit)
    of_case = "SELECT unnest(call_keys) FROM answers WHERE run_id = ? AND cluster = ?"
    keys = {key for (key,) in store.tuples(of_case, audit, case)}
    assert keys

    assert cli("forget", "--case", case, "--yes").status == 0
    after = tables_of(Store.open())
    assert store.tuples(of_case, audit, case) == []
    assert not keys & {row["key"] for row in after["calls"]}
    assert any(row["run_id"] == audit for row in after["answers"])
    for table in CONCLUSIONS:
        assert after[table] == before[table], table
    assert workspace.report(audit).exists()


@pytest.mark.usefixtures("unjudged")
def test_a_call_that_names_no_case_counts_as_untraced_only_if_its_run_named_none(workspace):
    with duckdb.connect(workspace.database, read_only=True) as connection:
        ((audit,),) = connection.sql("SELECT run_id FROM runs WHERE name = 'audit'").fetchall()
        names_cases = "cases" in connection.sql("FROM store.calls").columns
    request = ErasureRequest("case", "none")
    (workspace.journals / f"{audit}.0.jsonl").write_text(json.dumps({"key": "k", "run_id": audit}))
    assert forgetting.preview(Store.open(), request).calls_untraced == (0 if names_cases else 1)


@pytest.mark.extended
def test_a_store_is_repaired_to_the_same_rows_before_and_after_its_upgrade(workspace):
    flip(workspace.database, 100)
    assert not repair.repair(workspace).lost
    upgraded = tables_of(Store.open())
    assert (bool(upgraded["findings"]), bool(upgraded["advice"])) == (True, True)
    assert upgraded["unjudged_runs"] == []

    flip(workspace.database, 100)
    assert not repair.repair(workspace).lost
    assert tables_of(Store.open()) == upgraded


@pytest.mark.extended
@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_run_that_lost_rows_is_marked_and_no_baseline(workspace, upgrade, is_upgraded):
    if is_upgraded:
        upgrade()
    damage(workspace.database, *(("findings", "status") if is_upgraded else ("metrics", "metric")))
    harmed = repair.repair(workspace).damaged_runs
    assert harmed

    after = tables_of(Store.open())
    assert {row["status"] for row in after["runs"] if row["run_id"] in harmed} == {"incomplete"}
    assert not any(read_scored_arms(Store.open(), run_id) for run_id in harmed)


@pytest.mark.usefixtures("unjudged")
def test_a_providers_own_word_for_an_ending_is_read_as_the_usual_one(workspace):
    words = ["SAFETY", "content_filter: A\nB", "MAX_TOKENS", "aborted", "end_turn", "eos", None]
    stored = {f"stored{n}": word for n, word in enumerate(words)}
    journaled = {f"journaled{n}": word for n, word in enumerate(words)}
    with duckdb.connect(workspace.database) as connection:
        insert = "INSERT INTO store.calls (key, finish_reason) VALUES (?, ?)"
        connection.executemany(insert, list(stored.items()))
    lines = (json.dumps({"key": key, "finish_reason": word}) for key, word in journaled.items())
    (workspace.journals / "dead.0.jsonl").write_text("\n".join(lines))

    store, given = Store.open(), stored | journaled
    read = {key: reply.finish_reason for key, reply in look_up(store, given, None).items()}
    assert read == {key: usual_finish_reason(word) for key, word in given.items()}
    assert (
        dict(store.tuples("SELECT key, finish_reason FROM calls WHERE key ^@ 'stored'")) == stored
    )


@pytest.mark.usefixtures("unjudged")
def test_a_run_that_was_killed_gets_its_usage_and_an_unfinished_turn_is_no_answer(workspace):
    with duckdb.connect(workspace.database) as connection:
        connection.execute(
            "INSERT INTO store.runs BY NAME SELECT * REPLACE ('killed' AS run_id, 'incomplete' AS "
            "status) FROM store.runs LIMIT 1; "
            "INSERT INTO store.calls (key, run_id, model, cost_usd, finish_reason) "
            "VALUES ('a', 'killed', 'm', 1, 'stop'), ('b', 'killed', 'm', 2, 'pause_turn')"
        )
    store = Store.open()
    assert store.tuples("SELECT calls_sent, cost_usd FROM usage WHERE model = 'm'") == [(2, 3)]
    assert look_up(store, ["b"], None)["b"].is_broken_off


@pytest.mark.usefixtures("unjudged")
def test_a_reply_that_lost_its_tool_call_is_asked_again(workspace):
    with_tools = json.dumps({"extra_body": {"tools": []}})
    with duckdb.connect(workspace.database) as connection:
        connection.executemany(
            "INSERT INTO store.calls (key, reply, finish_reason, settings) VALUES (?, 'Yes', ?, ?)",
            [("said", "tool_use", "{}"), ("unsaid", "stop", with_tools), ("whole", "stop", "{}")],
        )
    workspace.journals.mkdir(exist_ok=True)
    unfolded = {"key": "unfolded", "reply": "Yes", "finish_reason": "tool_calls"}
    (workspace.journals / "killed.0.jsonl").write_text(json.dumps(unfolded) + "\n")

    store = Store.open()
    replies = look_up(store, ["said", "unsaid", "whole", "unfolded"], None)
    assert [key for key, reply in replies.items() if not reply.is_broken_off] == ["whole"]
    assert [reply.text for reply in replies.values()] == ["Yes"] * 4
    assert store.tuples("SELECT finish_reason FROM calls WHERE key = 'said'") == [("tool_use",)]
