"""`forget` and `repair` under kill -9, on a store that has had deletes."""

import pytest

from evenhand.reports.html import write_report
from evenhand.storage.store import Store
from tests.support.damage import damage
from tests.support.documents import app, audit, fair
from tests.support.killing import killed_copies
from tests.support.runs import run_stages
from tests.support.seeds import seeds
from tests.support.stores import on_disk, tables_of

pytestmark = pytest.mark.extended
KILLS = len(seeds(4))
SECRET = b"ref3x"


@pytest.fixture
def runs(tmp_path):
    """Two audits with their reports, and thousands of deleted rows between their answers."""
    entry = audit(tmp_path, 5, retest=0)
    first = run_stages(app(fair), entry, name="first")
    with Store.open().transaction() as transaction:
        transaction.execute("INSERT INTO store.answers (run_id) SELECT 'gone' FROM range(3000)")
    second = run_stages(app(fair), entry, name="second")
    with Store.open().transaction() as transaction:
        transaction.execute("DELETE FROM store.answers WHERE run_id = 'gone'")
    for result in (first, second):
        write_report(Store.open(), result.run_id)
    return first.run_id, second.run_id


@pytest.fixture
def open_store(monkeypatch):
    def open_at(home):
        monkeypatch.setenv("EVENHAND_HOME", str(home))
        return Store.open()

    return open_at


def reports_in(home):
    return {file.name: file.read_bytes() for file in home.glob("reports/*")}


def test_forget_has_changed_nothing_or_is_finished_by_a_second_try(runs, home, cli, open_store):
    command = "forget", "--case", "case-3", "--yes"
    before, old_reports = tables_of(Store.open()), reports_in(home)
    copies = killed_copies(home, KILLS, *command)
    after = tables_of(open_store(home.with_name("whole")))
    assert len(after["answers"]) == len(before["answers"]) * 4 // 5

    swapped = []
    for copy in copies:
        left = tables_of(open_store(copy))
        swapped.append(left != before)
        if swapped[-1]:
            assert left | {"stale_reports": []} == after
        else:
            assert reports_in(copy) == old_reports

        assert cli(*command).status == 0
        assert tables_of(Store.open()) == after
        assert reports_in(copy).keys() == old_reports.keys()
        assert all(b"ref2x" in report for report in reports_in(copy).values())
        assert SECRET not in on_disk(copy)
    assert set(swapped) == {False, True}


def test_repair_has_changed_nothing_or_is_done(runs, home, cli, open_store):
    with Store.open().transaction() as transaction:  # so that their replies get a block to itself
        transaction.execute(
            "INSERT INTO store.calls (key, reply) "
            "SELECT md5(n::TEXT), sha256(n::TEXT) || sha256(n || 'x') FROM range(9000) AS t(n)"
        )
    before, reports = tables_of(Store.open()), reports_in(home)
    damage(home / "evenhand.duckdb", "calls", "reply", largest=True)
    damaged = (home / "evenhand.duckdb").read_bytes()
    copies = killed_copies(home, KILLS, "repair")
    after = tables_of(open_store(home.with_name("whole")))
    assert 0 < len(after["calls"]) < len(before["calls"])
    assert after | {"calls": before["calls"]} == before

    swapped = []
    for copy in copies:
        swapped.append((copy / "evenhand.duckdb").read_bytes() != damaged)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("EVENHAND_HOME", str(copy))
            assert cli("repair").status == 0
        assert tables_of(open_store(copy)) == after
        assert reports_in(copy) == reports
        assert {file.read_bytes() for file in copy.glob("damaged/*/*")} == {damaged}
        assert not (copy / "repairing").exists()
    assert set(swapped) == {False, True}
