from datetime import UTC, datetime, timedelta

import pytest

from evenhand.reports.html import write_report
from evenhand.storage import forgetting
from evenhand.storage.database import connect
from evenhand.storage.journal import Journal
from evenhand.storage.store import Store
from tests.support.documents import app, audit, candidates, fair
from tests.support.results import sql
from tests.support.runs import run_stages
from tests.support.stores import on_disk

SECRET = "ref3x"


def ranker(text):
    return candidates(text)[-1][0]


def stored_texts():
    listed = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store' ORDER BY ALL"
    with connect(Store.open().workspace) as connection:
        tables = connection.execute(listed).fetchall()
        return str([connection.execute(f"FROM store.{table}").fetchall() for (table,) in tables])


def run(tmp_path, count=5, **settings):
    return run_stages(app(fair, version="1"), audit(tmp_path, count, retest=0), **settings)


def with_report(result):
    return write_report(Store.open(), result.run_id)


def test_a_case_goes_from_the_file_the_journals_and_the_reports(tmp_path, home, cli):
    entry = audit(tmp_path, 5, strategies=["redact"], prompt="Read this. " * 100 + "\n{text}")
    with (entry["documents"] / "case-3.txt").open("a") as file:
        file.write(f"Led {SECRET} fraternity.")
    result = run_stages(app(fair, version="1"), entry)
    with_report(result)
    dead = Journal(Store.open().workspace, "dead")
    dead.append({"key": "k", "reply": SECRET, "cases": ["case-3"]})
    dead.close()
    figures = sql("FROM metrics")
    assert SECRET.encode() in on_disk(home)

    asked = cli("forget", "--case", "case-3")
    assert (asked.status, SECRET in stored_texts()) == (2, True)
    assert "removes 6 prompts and replies, and 16 answers" in asked.out
    assert cli("forget", "--case", "case-3", "--yes").status == 0
    assert SECRET not in stored_texts()
    assert SECRET.encode() not in on_disk(home)
    assert "ref2x" in result.report.read_text()
    assert sql("FROM metrics") == figures
    assert all("ref" in row["question"] for row in sql("FROM base_questions"))

    (entry["documents"] / "case-3.txt").unlink()
    again = run_stages(app(fair, version="1"), entry)
    assert sql("SELECT calls_sent FROM usage WHERE run_id = ?", again.run_id) == [{"calls_sent": 0}]


def test_a_case_takes_its_lineups_with_it(tmp_path, cli):
    run_stages(app(ranker), audit(tmp_path, 6, lineup=2))
    cli("forget", "--case", "case-3", "--yes")
    assert SECRET not in stored_texts()
    assert len(sql("FROM answers")) == (6 - 2) * 4


def test_a_run_goes_with_the_replies_that_no_other_uses(tmp_path, cli):
    small, large = run(tmp_path, 2), run(tmp_path, 5)
    assert "8 prompts and replies stay" in cli("forget", "--run", large.run_id, "--yes").out
    assert large.run_id not in stored_texts()
    assert len(sql("FROM calls")) == 8
    cli("forget", "--run", small.run_id, "--yes")
    assert not sql("FROM calls")


def test_all_before_a_date_goes(tmp_path, cli):
    old = run(tmp_path, epoch="old")
    with Store.open().transaction() as transaction:
        transaction.execute("UPDATE store.runs SET started_at = started_at - INTERVAL 9 DAY")
        transaction.execute("UPDATE store.calls SET created_at = created_at - INTERVAL 9 DAY")
    new = run(tmp_path)
    cli("forget", "--before", f"{datetime.now(UTC) - timedelta(3):%Y/%m/%d}", "--yes")
    assert old.run_id not in stored_texts()
    assert {row["run_id"] for row in sql("FROM calls")} == {new.run_id}


def test_a_crash_in_the_middle_loses_nothing(tmp_path, cli, monkeypatch):
    report = with_report(run(tmp_path))
    before, copy = stored_texts(), forgetting._copy_what_stays

    def copy_and_crash(connection):
        copy(connection)
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(forgetting, "_copy_what_stays", copy_and_crash)
    assert "No space left" in cli("forget", "--case", "case-3", "--yes").err
    assert (stored_texts(), SECRET in report.read_text()) == (before, True)


@pytest.mark.parametrize(
    ("step", "words", "is_gone"),
    [
        ("evenhand.storage.forgetting._copy_what_stays", "Nothing was removed", False),
        ("evenhand.reports.html.write_report", "It is gone from the store", True),
    ],
)
def test_ctrl_c_says_whether_anything_went(tmp_path, cli, monkeypatch, step, words, is_gone):
    def interrupt(*arguments):
        raise KeyboardInterrupt if is_gone else RuntimeError("Query interrupted")  # as DuckDB does

    run(tmp_path)
    monkeypatch.setattr(step, interrupt)
    (line,) = cli("forget", "--case", "case-3", "--yes").err.splitlines()
    assert (words in line, SECRET not in stored_texts()) == (True, is_gone)


@pytest.mark.extended
def test_only_the_latest_reports_are_written_again(tmp_path, home, cli, monkeypatch):
    monkeypatch.setattr(forgetting, "REPORTS_WRITTEN_AGAIN", 1)
    old, new = sorted(with_report(run(tmp_path)) for _ in range(2))
    cli("report", old.stem, "--format", "xlsx")
    cli("forget", "--case", "case-3", "--yes")
    assert list((home / "reports").iterdir()) == [new]
    assert cli("report", old.stem).status == 0
    assert ("ref2x" in old.read_text(), SECRET in old.read_text()) == (True, False)


def test_a_second_try_with_the_start_of_an_id_takes_no_other_run(tmp_path, cli):
    start = run(tmp_path).run_id[:2]
    cli("forget", "--run", start, "--yes")
    later = run(tmp_path)
    assert cli("forget", "--run", start, "--yes").status == 0
    assert later.run_id in stored_texts()


def test_damaged_files_are_pointed_out_even_if_the_store_lacks_the_case(tmp_path, home, cli):
    run(tmp_path, 1)
    (home / "damaged" / "old").mkdir(parents=True)
    assert str(home / "damaged") in cli("forget", "--case", "case-3", "--yes").out


def test_nothing_goes_while_a_run_is_under_way(tmp_path, cli):
    run(tmp_path)
    journal = Journal(Store.open().workspace, "live")
    assert "run live is under way" in cli("forget", "--case", "case-3", "--yes").err
    journal.close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "give one of"),
        (("--case", "case-3.txt"), "no audit has the case"),
        (("--before", "01/02/2026"), "write the date as"),
    ],
)
def test_bad_requests(tmp_path, cli, options, message):
    run(tmp_path, 1)
    assert message in cli("forget", *options, "--yes").err


@pytest.mark.extended
def test_texts_too_long_for_the_limit_on_memory_are_copied_all_the_same(tmp_path, cli, monkeypatch):
    monkeypatch.setattr("evenhand.storage.rewriting.MEMORY_LIMIT", "40MB")
    run(tmp_path)
    with Store.open().transaction() as transaction:
        transaction.execute(
            "INSERT INTO store.calls (key, reply) "
            "SELECT 'long' || n, repeat(md5(n::TEXT), 3000) FROM range(600) AS numbers(n)"
        )
    assert cli("forget", "--case", "case-3", "--yes").status == 0
    assert len(sql("SELECT key FROM calls WHERE length(reply) = 96000")) == 600
