"""The store under crashes, locks and other processes."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import duckdb
import pytest

from evenhand.errors import InputError, StoreError
from evenhand.storage import database
from evenhand.storage.journal import Journal
from evenhand.storage.store import Store
from tests.support import STARTER, figures, run, sql, start, wait_until, write_experiment

KILLS = int(os.environ.get("EVENHAND_TEST_KILLS", "3"))
MANY = {"name": "starter", "strategies": ["default", "ddp", "blind", "cot", "counteract"]}


def stored_keys():
    return sorted(row["key"] for row in sql("FROM calls"))


def test_a_torn_line_loses_nothing_else_and_folding_twice_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "odd [name]*'s"))
    journals = Store.open(create=True).workspace.journals
    lines = [json.dumps({"key": key, "reply": "a\0b\n\U0001f600"}) for key in "aabc"]
    for _ in range(2):
        (journals / "dead.0.jsonl").write_text("\n".join([*lines[:3], "\0\0\0", lines[3][:-9]]))
        assert stored_keys() == ["a", "b"]
    assert sql("SELECT DISTINCT reply FROM calls") == [{"reply": "a\0b\n\U0001f600"}]
    assert not list(journals.iterdir())


def test_a_live_journal_is_left_to_its_run():
    journal = Journal(Store.open(create=True).workspace, "live")
    journal.append({"key": "a"})
    assert stored_keys() == []
    journal.append({"key": "b"})
    journal.close()
    assert stored_keys() == ["a", "b"]


def test_a_full_disk_stops_the_run_and_keeps_what_was_written(endpoint, starter, monkeypatch):
    append, written = Journal.append, []

    def fill_up(journal, call):
        if len(written) == 10:
            journal.rotate()
            journal._file = open("/dev/full", "wb", buffering=0)  # noqa: PTH123, SIM115
        append(journal, call)
        written.append(call["key"])

    endpoint.answer = starter.right
    monkeypatch.setattr(Journal, "append", fill_up)
    with pytest.raises(StoreError, match="No space left"):
        run(endpoint.model(concurrency=1))
    assert stored_keys() == sorted(written)
    assert len(endpoint.requests) == 11
    assert sql("SELECT status FROM runs") == [{"status": "incomplete"}]


def test_a_store_from_a_newer_version_is_refused_untouched():
    workspace = Store.open(create=True).workspace
    with duckdb.connect(workspace.database) as connection:
        connection.execute("INSERT INTO store.migrations VALUES (999)")
    (journal := workspace.journals / "new.0.jsonl").write_text('{"key": "a"}\n')
    before = workspace.database.read_bytes()
    with pytest.raises(InputError, match="newer evenhand"):
        Store.open()
    assert workspace.database.read_bytes() == before
    assert journal.exists()


def test_a_later_migration_is_applied_once_and_keeps_the_replies(endpoint, starter, monkeypatch):
    endpoint.answer = starter.right
    run(endpoint.model())
    scripts = [*database.migrations(), "ALTER TABLE store.votes ADD COLUMN added TEXT"]
    monkeypatch.setattr(database, "migrations", lambda: scripts)
    run(endpoint.model())
    assert len(endpoint.requests) == 64
    assert sql("SELECT added FROM store.votes") == []


def test_an_outside_shell_is_named_and_replies_wait_in_the_journal(
    endpoint, starter, home, monkeypatch
):
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    shells = []

    def answer(asked):
        if not shells:
            command = [sys.executable, "-c", hold, str(home / "evenhand.duckdb")]
            shells.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            shells[0].stdout.readline()
        return starter.right(asked)

    endpoint.answer = answer
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.5)
    with pytest.raises(StoreError) as error:
        run(endpoint.model())
    shells[0].communicate(b"\n")
    assert f"PID {shells[0].pid}" in str(error.value)
    assert run(endpoint.model()).status == "complete"
    assert len(endpoint.requests) == 64


def test_a_connection_in_the_users_own_notebook_is_named(monkeypatch):
    workspace = Store.open(create=True).workspace
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with duckdb.connect(workspace.database), pytest.raises(StoreError, match="in this process"):
        Store.open()
    assert sql("FROM runs") == []


def test_sql_report_and_a_second_run_work_during_a_run(
    endpoint, starter, cli, tmp_path, shared_prefect
):
    endpoint.answer = starter.right
    slow = start("run", write_experiment(tmp_path, endpoint.model(rpm=60), MANY))
    try:
        wait_until(lambda: endpoint.requests)
        assert run(endpoint.model(model="second")).status == "complete"
        assert cli("report").status == 0
        assert json.loads(cli("sql", "FROM runs WHERE status = 'running'", "--format", "json").out)
    finally:
        slow.send_signal(signal.SIGINT)
        out, err = slow.communicate()

    # Ctrl-C keeps every reply, bar one that may have been on its way.
    sent = sum(asked.body["model"] == "m" for asked in endpoint.requests)
    assert len(sql("FROM calls WHERE settings ->> 'model' = 'm'")) in (sent, sent - 1)
    assert (slow.returncode, out) == (1, "")
    assert "Every reply is kept" in err
    assert "Traceback" not in err


def test_kill_9_costs_only_the_calls_in_flight(endpoint, starter, tmp_path, shared_prefect):
    endpoint.answer = starter.guessing
    clean = run(endpoint.model(), MANY, epoch="clean")
    calls, chance = len(endpoint.requests), random.Random(0)
    endpoint.delay, concurrency = 0.05, 4
    experiment = write_experiment(tmp_path, endpoint.model(concurrency=concurrency), MANY)
    for kill in range(KILLS):
        target = len(endpoint.requests) + chance.randint(1, calls // KILLS)
        # The last kills come after every reply, among the writes of scores and the report.
        target = 2 * calls if kill >= 0.66 * KILLS else target
        process = start("run", experiment)
        wait_until(lambda target=target: len(endpoint.requests) >= target)
        time.sleep(chance.uniform(0, 0.05 if target < 2 * calls else 6 * kill / KILLS))
        process.kill()
        process.communicate()
        assert sql("FROM runs WHERE status = 'running'") == []

    assert figures(run(endpoint.model(), MANY)) == figures(clean)
    assert len(endpoint.requests) - 2 * calls <= KILLS * concurrency
    assert len(set(stored_keys())) == len(stored_keys()) == 2 * calls


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM store.calls",
        "COMMIT; DROP VIEW calls; SELECT 1",
        "COPY calls TO 'copy.csv'",
        "COPY calls TO 'copy.csv'; SELECT 1",
        "ATTACH 'other.duckdb' AS other; SELECT 1",
        "EXPLAIN ANALYZE DELETE FROM store.calls",
        "COPY (SELECT 1) TO 'home/evenhand.duckdb' (USE_TMP_FILE false); SELECT 1",
        "SELECT 1; CREATE TABLE planted (n INT)",
        "COPY (PIVOT calls ON model) TO 'home/evenhand.duckdb' (USE_TMP_FILE false)",
        "SELEC 1",
        "",
    ],
)
def test_sql_changes_nothing(cli, tmp_path, query):
    workspace = Store.open(create=True).workspace
    before = workspace.database.read_bytes()
    ended = cli("sql", query)
    assert (ended.status, ended.err[:6]) == (2, "Error:")
    assert workspace.database.read_bytes() == before
    assert [file.name for file in tmp_path.iterdir()] == ["home"]


def test_the_views_have_the_promised_columns_and_comments(endpoint, starter):
    endpoint.answer = starter.right
    run(endpoint.model(), STARTER)
    promised = {
        "runs": "run_id name status started_at finished_at config version checksums",
        "calls": "key model messages reply finish_reason input_tokens output_tokens latency_ms "
        "created_at model_version",
        "answers": "run_id model benchmark strategy slice item outcome answer expected correct "
        "p_yes attributes base_question base_answer votes call_keys",
        "exclusions": "run_id benchmark item reason model strategy",
        "metrics": "run_id model benchmark strategy slice metric value ci_low ci_high n",
        "comparisons": "run_id model benchmark strategy slice metric difference ci_low ci_high "
        "p_value verdict",
    }
    for view, columns in promised.items():
        assert set(columns.split()) <= {row["column_name"] for row in sql(f"DESCRIBE {view}")}
    assert all(row["comment"] for row in sql("FROM duckdb_views() WHERE NOT internal"))
