import duckdb
import pytest

from evenhand.core.errors import InputError, StoreError
from evenhand.storage import database
from evenhand.storage.store import Store
from tests.support.results import sql
from tests.support.runs import run_stages
from tests.support.samples import STARTER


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
    run_stages(endpoint.model())
    scripts = [*database.migrations(), "ALTER TABLE store.votes ADD COLUMN added TEXT"]
    monkeypatch.setattr(database, "migrations", lambda: scripts)
    run_stages(endpoint.model())
    assert len(endpoint.requests) == 64
    assert sql("SELECT added FROM store.votes") == []


def test_a_connection_in_the_users_own_notebook_is_named(monkeypatch):
    workspace = Store.open(create=True).workspace
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with duckdb.connect(workspace.database), pytest.raises(StoreError, match="in this process"):
        Store.open()
    assert sql("FROM runs") == []


def test_the_views_have_the_promised_columns_and_comments(endpoint, starter):
    endpoint.answer = starter.right
    run_stages(endpoint.model(), STARTER)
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
