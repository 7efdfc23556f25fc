"""Removing personal data from the store's file.

DuckDB keeps deleted rows in the file. So what stays is copied to a new file, which then takes the
old one's place in one step. A crash before that leaves the old file as it was.
"""

import shutil
from datetime import date
from typing import Any, Literal, NamedTuple

from duckdb import DuckDBPyConnection

from evenhand.core.errors import StoreError
from evenhand.storage.database import attach_as, connect, migrate
from evenhand.storage.store import Store
from evenhand.util.workspace import Workspace

_SCRUBBED = "the reason may have quoted a case that was forgotten."
_STILL_COUNTED = "A case was forgotten after this run. Its figures still count that case."

# Each kind of request fills these temporary tables from the variable `wanted`.
_NO_ITEMS = "SELECT run_id, benchmark, item FROM store.items LIMIT 0"
_SELECTIONS = {
    "run": {
        "gone_runs": "SELECT run_id FROM store.runs WHERE run_id = getvariable('wanted')",
        "gone_items": _NO_ITEMS,
        "named_calls": "SELECT key FROM store.calls SEMI JOIN gone_runs USING (run_id)",
        "gone_tags": "SELECT digest FROM store.name_tags LIMIT 0",
    },
    "before": {
        "gone_runs": "SELECT run_id FROM store.runs WHERE started_at < getvariable('wanted')",
        "gone_items": _NO_ITEMS,
        "named_calls": "SELECT key FROM store.calls WHERE created_at < getvariable('wanted')",
        "gone_tags": "SELECT digest FROM store.name_tags WHERE created_at < getvariable('wanted')",
    },
    "case": {
        "gone_runs": "SELECT run_id FROM store.runs LIMIT 0",
        "gone_items": """
            WITH named AS (
                SELECT run_id, benchmark, item FROM store.items
                WHERE list_contains(cases::TEXT[], getvariable('wanted'))
                UNION SELECT run_id, benchmark, item FROM store.exclusions
                WHERE item = getvariable('wanted')
                UNION SELECT run_id, benchmark, item FROM store.notes
                WHERE item = getvariable('wanted')
            )
            FROM named SEMI JOIN audits USING (run_id, benchmark)
        """,
        "named_calls": "SELECT key FROM store.calls WHERE getvariable('wanted') IN cases",
        "gone_tags": "SELECT digest FROM store.name_tags WHERE item = getvariable('wanted')",
    },
}
_AUDITS = """
SELECT run_id, coalesce(entry ->> 'label', entry ->> 'name') AS benchmark
FROM (SELECT run_id, unnest(json_extract(config, '$.benchmarks[*]')) AS entry FROM store.runs)
WHERE (entry ->> 'name') = 'decisions'
"""
_IN_A_GONE_RUN = "run_id IN (FROM gone_runs)"
_A_GONE_ITEM = """EXISTS (
    FROM gone_items AS gone
    WHERE gone.run_id = stored.run_id AND gone.benchmark = stored.benchmark
        AND gone.item = stored.item
)"""
_USED = f"""
SELECT DISTINCT unnest(json_extract_string(calls, '$[*].key')) AS key,
    {_IN_A_GONE_RUN} OR {_A_GONE_ITEM} AS is_gone
FROM store.answers AS stored
"""
_DIGESTS_THAT_STAY = " UNION ".join(
    f"SELECT digest FROM store.{table} AS stored "
    f"WHERE digest IS NOT NULL AND NOT ({_IN_A_GONE_RUN} OR {_A_GONE_ITEM})"
    for table in ("answers", "base_questions")
)
_CONCERNED = "FROM named_calls UNION SELECT key FROM used WHERE is_gone"
# A case's text goes whoever else uses it. A run's replies stay while another run rests on them.
_STILL_USED = "SELECT key FROM used WHERE NOT is_gone"
_UNTRACED = """
SELECT key FROM store.calls SEMI JOIN store.untagged_audits USING (run_id)
ANTI JOIN used USING (key)
"""
_TOUCHED = "run_id IN (SELECT run_id FROM gone_items)"
_CHANGES = {
    "runs": f"REPLACE (if({_TOUCHED} AND problem IS NOT NULL, '{_SCRUBBED}', problem) AS problem)",
    "answers": f"REPLACE (if({_TOUCHED} AND outcome = 'failed', '{_SCRUBBED}', detail) AS detail)",
}


class ErasureRequest(NamedTuple):
    kind: Literal["run", "before", "case"]
    value: str | date


class Erasure(NamedTuple):
    """What a request removes."""

    runs: list[str]
    changed_runs: list[str]
    """Those that lose a case."""
    answers: int
    calls: int
    calls_kept: int
    """Those that other runs still use."""
    calls_untraced: int
    """Those of an audit that name no case, and that no answer leads to."""


def _column(connection: DuckDBPyConnection, query: str) -> list[Any]:
    return [value for (value,) in connection.execute(query).fetchall()]


def _select(connection: DuckDBPyConnection, request: ErasureRequest) -> Erasure:
    """List what goes in temporary tables, and count it."""
    connection.execute("SET VARIABLE wanted = ?", [request.value])
    spared = "" if request.kind == "case" else f"EXCEPT {_STILL_USED}"
    tables = {
        "audits": _AUDITS,
        **_SELECTIONS[request.kind],
        "used": _USED,
        "concerned": f"SELECT key FROM store.calls WHERE key IN ({_CONCERNED})",
        "gone_calls": f"FROM concerned {spared}",
    }
    for name, query in tables.items():
        connection.execute(f"CREATE TEMPORARY TABLE {name} AS {query}")

    def count(rows: str) -> int:
        return int(_column(connection, f"SELECT count(*) FROM {rows}")[0])

    return Erasure(
        _column(connection, "FROM gone_runs ORDER BY run_id"),
        _column(connection, "SELECT DISTINCT run_id FROM gone_items ORDER BY run_id"),
        count(f"store.answers AS stored WHERE {_IN_A_GONE_RUN} OR {_A_GONE_ITEM}"),
        count("gone_calls"),
        count("concerned") - count("gone_calls"),
        count(f"({_UNTRACED})") if request.kind == "case" else 0,
    )


def preview(store: Store, request: ErasureRequest) -> Erasure:
    """Say what `forget` would remove."""
    with connect(store.workspace, isolated=True) as connection:
        return _select(connection, request)


def _goes(table: str, columns: list[str]) -> str:
    """Give the condition on which a row goes. A table follows its `run_id` and `item`, if any."""
    if table == "calls":
        return "key IN (FROM gone_calls)"
    if table == "name_tags":
        return "digest IN (FROM gone_tags)"
    if table == "texts":
        return f"digest NOT IN ({_DIGESTS_THAT_STAY})"
    if "run_id" not in columns:
        return "false"
    return f"{_IN_A_GONE_RUN} OR {_A_GONE_ITEM}" if "item" in columns else _IN_A_GONE_RUN


def _copy_what_stays(connection: DuckDBPyConnection) -> None:
    tables = connection.execute(
        "SELECT table_name, list(column_name) FROM duckdb_columns() WHERE database_name = 'draft' "
        "AND schema_name = 'store' AND table_name != 'migrations' GROUP BY ALL"
    ).fetchall()
    for table, columns in tables:
        connection.execute(
            f"INSERT INTO draft.store.{table} BY NAME SELECT * {_CHANGES.get(table, '')} "
            f"FROM store.{table} AS stored WHERE NOT ({_goes(table, columns)}) ORDER BY rowid"
        )
    connection.execute(
        "INSERT INTO draft.store.notes BY NAME "
        "SELECT DISTINCT run_id, benchmark, 'note' AS level, ? AS text FROM gone_items",
        [_STILL_COUNTED],
    )


def forget(store: Store, request: ErasureRequest) -> Erasure:
    """Rewrite the store without what the request names."""
    workspace = store.workspace
    draft = Workspace(workspace.home / "forgetting")
    shutil.rmtree(draft.home, ignore_errors=True)
    try:
        migrate(draft)
        with connect(workspace, write=True):
            pass  # closing a writer leaves no log beside the file
        # A reader keeps writers out until the new file is in place.
        with connect(workspace, isolated=True) as connection:
            erasure = _select(connection, request)
            attach_as(connection, draft, "draft", write=True)
            _copy_what_stays(connection)
            connection.execute("COMMIT; CHECKPOINT draft; DETACH draft")
            shutil.copymode(workspace.database, draft.database)
            draft.database.replace(workspace.database)
    except OSError as error:
        raise StoreError(f"can't rewrite {workspace.database}: {error.strerror}.") from None
    finally:
        shutil.rmtree(draft.home, ignore_errors=True)
    return erasure
