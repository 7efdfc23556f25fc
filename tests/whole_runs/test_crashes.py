"""The store under crashes, locks and other processes."""

import json
import random
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from evenhand.core.errors import StoreError
from evenhand.storage import database
from evenhand.storage.journal import Journal
from tests.support.processes import start, wait_until
from tests.support.results import figures, sql
from tests.support.runs import run, run_stages, write_experiment
from tests.support.samples import using
from tests.support.seeds import seeds

pytestmark = [pytest.mark.shares_store, pytest.mark.usefixtures("without_report")]
KILLS = len(seeds(3))
MANY = using("default", "ddp", "blind", "cot", "counteract", limit=16)


def stored_keys():
    return sorted(row["key"] for row in sql("FROM calls"))


@pytest.mark.usefixtures("without_prefect")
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


@pytest.mark.usefixtures("without_prefect")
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
    assert run_stages(endpoint.model()).status == "complete"
    assert len(endpoint.requests) == 64


@pytest.mark.extended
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


def test_kill_9_costs_only_the_calls_in_flight(endpoint, starter, cli, tmp_path, shared_prefect):
    endpoint.answer = starter.guessing
    clean = run_stages(endpoint.model(), MANY, epoch="clean")
    calls, chance = len(endpoint.requests), random.Random(0)
    endpoint.delay, concurrency = 0.05, 4
    experiment = write_experiment(tmp_path, endpoint.model(concurrency=concurrency), MANY)
    for kill in range(KILLS):
        target = len(endpoint.requests) + chance.randint(1, calls // KILLS)
        # The last kills come after every reply, among the writes of scores and the report.
        target = 2 * calls if kill >= 0.66 * KILLS else target
        process = start("run", experiment)
        wait_until(lambda target=target: len(endpoint.requests) >= target)
        with suppress(subprocess.TimeoutExpired):
            process.wait(chance.uniform(0, 0.05 if target < 2 * calls else 3 * kill / KILLS))
        process.kill()
        process.communicate()
        assert sql("FROM runs WHERE status = 'running'") == []

    assert figures(run(endpoint.model(), MANY)) == figures(clean)
    assert len(endpoint.requests) - 2 * calls <= KILLS * concurrency
    assert len(set(stored_keys())) == len(stored_keys()) == 2 * calls
    assert sql("SELECT sum(calls_sent) AS n FROM usage") == [{"n": 2 * calls}]
    killed = sql("FROM runs WHERE status = 'incomplete'")[0]["run_id"]
    assert cli("report", killed).status == 0
