"""Holding a workspace's store open, and looking into it past its views."""

import json
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

from evenhand.storage import database
from evenhand.storage.database import connect


@contextmanager
def store_kept_open():
    """Attach the store once. To do so for each job, as whole runs do, is a third of their time."""
    attach, detach = database._attach, database._detach
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:

        @cache
        def attach_once(engine, workspace):
            attach(engine, workspace, True, database.LOCK_WAIT_SECONDS)
            stack.callback(detach, engine)

        patch.setattr(database, "_attach", lambda engine, home, *_: attach_once(engine, home))
        patch.setattr(database, "_detach", lambda engine: None)
        yield


def tables_of(store):
    """All rows, by table and in their order."""
    listed = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store'"
    with connect(store.workspace) as connection:
        tables = {}
        for (table,) in connection.execute(listed).fetchall():
            rows = connection.execute(f"SELECT to_json(t) FROM store.{table} AS t ORDER BY rowid")
            tables[table] = [json.loads(row) for (row,) in rows.fetchall()]
        return tables


def on_disk(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
