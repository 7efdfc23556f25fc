import pytest

from evenhand.storage.store import Store
from tests.support.calls import fetch
from tests.support.damage import damage, flip
from tests.support.results import sql
from tests.support.runs import run_stages


@pytest.fixture
def run(endpoint, starter):
    endpoint.answer = starter.right
    return run_stages(endpoint.model())


@pytest.mark.parametrize("place", [9, 100, 4096 + 500])
def test_a_damaged_header_is_named_and_costs_no_reply(run, cli, home, place):
    flip(home / "evenhand.duckdb", place)
    damaged = (home / "evenhand.duckdb").read_bytes()
    ended = cli("runs")
    assert (ended.status, "is damaged" in ended.err, "evenhand repair" in ended.err) == (1, 1, 1)

    assert "with 64 replies" in cli("repair").out
    assert sql("SELECT status FROM runs") == [{"status": "complete"}]
    assert [file.read_bytes() for file in home.glob("damaged/*/*")] == [damaged]
    assert "nothing to repair" in cli("repair").out


def test_a_run_that_lost_rows_keeps_no_figure_and_reruns_for_free(run, cli, home, endpoint):
    damage(home / "evenhand.duckdb", "answers", "item")
    assert "is damaged" in cli("sql", "FROM answers").err
    assert f"no gate's baseline: {run.run_id}" in cli("repair").out
    assert (sql("FROM metrics"), sql("FROM runs")[0]["status"]) == ([], "incomplete")
    assert run_stages(endpoint.model()).status == "complete"
    assert len(endpoint.requests) == 64


def test_only_the_replies_in_the_damaged_block_are_lost(cli, home):
    with Store.open(create=True).transaction() as transaction:
        transaction.execute(
            "INSERT INTO store.calls (key, reply) "
            "SELECT sha256(n::TEXT), md5(n::TEXT) FROM range(30000) AS numbers(n)"
        )
    damage(home / "evenhand.duckdb", "calls", "reply")
    said = cli("repair").out
    (kept,) = sql("SELECT count(*) AS n, count(reply) AS replies FROM calls")
    assert 15000 < kept["n"] == kept["replies"] < 30000
    assert f"Lost: {30000 - kept['n']:,} replies" in said


@pytest.mark.parametrize("size", [0, 5000])
def test_the_start_of_a_file_that_a_full_disk_left_is_no_obstacle(endpoint, home, size):
    home.mkdir()
    (home / "evenhand.duckdb").write_bytes(bytes(size))
    assert not fetch(endpoint.model()).faults
