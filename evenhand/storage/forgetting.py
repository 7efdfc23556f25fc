"""Removing personal data from the store's file.

DuckDB keeps deleted rows in the file. So what stays is copied to a new file, which then takes the
old one's place. The new file lists the reports that are now stale, and they go only after the swap.
So a command that is killed has either changed nothing, or left a list from which to go on.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, Literal, NamedTuple

from duckdb import DuckDBPyConnection

from evenhand.core.errors import StoreError
from evenhand.storage import rewriting
from evenhand.storage.database import attach_as, connect, migrate
from evenhand.storage.store import Store
from evenhand.util.workspace import Workspace

REPORTS_WRITTEN_AGAIN = 5
"""The latest. Each takes seconds, so the others are written when they are asked for."""
_ROWS_AT_ONCE = 8192
_FOLDER = "forgetting"
_SCRUBBED = "the reason may have quoted a case that was forgotten."
_STILL_COUNTED = "A case was forgotten after this run. Its figures still count that case."

# Each kind of request fills these temporary tables from the variable `wanted`.
_NO_ITEMS = "SELECT run_id, benchmark, item FROM store.items LIMIT 0"
_SELECTIONS = {
    "run": {
        "gone_runs": """
            FROM (SELECT run_id FROM store.runs UNION FROM store.damaged_runs)
            WHERE run_id = getvariable('wanted')
        """,
        "gone_items": _NO_ITEMS,
        "named_calls": "SELECT key FROM store.calls SEMI JOIN gone_runs USING (run_id)",
        "gone_tags": "SELECT digest FROM store.name_tags LIMIT 0",
    },
    "before": {
        "gone_runs": """
            SELECT run_id FROM store.runs WHERE started_at < getvariable('wanted')
            UNION SELECT run_id FROM store.damaged_runs ANTI JOIN store.runs USING (run_id)
            WHERE try_strptime(run_id[:8], '%Y%m%d') < getvariable('wanted')
        """,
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
                UNION SELECT run_id, benchmark, item FROM store.cases
                WHERE item = getvariable('wanted')
                UNION SELECT run_id, benchmark, item FROM store.segments
                WHERE item = getvariable('wanted')
                UNION SELECT run_id, benchmark, item FROM store.notes
                WHERE item = getvariable('wanted')
            )
            FROM named ANTI JOIN published USING (run_id, benchmark)
        """,
        "named_calls": "SELECT key FROM store.calls WHERE getvariable('wanted') IN cases",
        "gone_tags": "SELECT digest FROM store.name_tags WHERE item = getvariable('wanted')",
    },
}
_PUBLISHED = """
SELECT run_id, coalesce(entry ->> 'label', entry ->> 'name') AS benchmark
FROM (SELECT run_id, unnest(json_extract(config, '$.benchmarks[*]')) AS entry FROM store.runs)
WHERE (entry ->> 'name') != 'decisions'
"""
_IN_A_GONE_RUN = "run_id IN (FROM gone_runs)"
_A_GONE_ITEM = """EXISTS (
    FROM gone_items AS gone
    WHERE gone.run_id = stored.run_id AND gone.benchmark = stored.benchmark
        AND gone.item = stored.item
)"""
_IS_GONE = f"({_IN_A_GONE_RUN} OR {_A_GONE_ITEM})"
_KEYS = "SELECT unnest(json_extract_string(calls, '$[*].key')) AS key FROM"
_GONE_ANSWERS = """
SELECT calls FROM store.answers SEMI JOIN gone_runs USING (run_id)
UNION ALL SELECT calls FROM store.answers SEMI JOIN gone_items USING (run_id, benchmark, item)
"""
_CONCERNED = f"""
SELECT key FROM store.calls WHERE key IN (FROM named_calls UNION ALL {_KEYS} gone_answers)
"""
# A case's text goes whoever else uses it. A run's replies stay while another run rests on them.
_UNUSED = f"""
FROM concerned ANTI JOIN ({_KEYS} store.answers WHERE NOT {_IN_A_GONE_RUN}) USING (key)
"""
_UNTRACED = f"""
SELECT key FROM store.calls SEMI JOIN store.untagged_audits USING (run_id)
ANTI JOIN ({_KEYS} store.answers) USING (key)
"""
_TEXTS_THAT_STAY = " UNION ".join(
    f"SELECT digest FROM store.{table} AS stored WHERE digest IS NOT NULL AND NOT {_IS_GONE}"
    for table in ("answers", "base_questions")
)
_TOUCHED = "run_id IN (SELECT run_id FROM gone_items)"
# A segment's name is a cell of its cases, so it goes with the last of them.
_EMPTIED = f"""
SELECT run_id, segment FROM store.segments AS stored GROUP BY ALL HAVING bool_and({_A_GONE_ITEM})
"""
_EMPTIED_HERE = "EXISTS (FROM emptied WHERE emptied.run_id = stored.run_id AND {})"
_OF_EMPTIED = _EMPTIED_HERE.format("emptied.segment = stored.segment")
_NAMES_EMPTIED = _EMPTIED_HERE.format("contains(stored.{}, emptied.segment)")
_CHANGES = {
    # Phrases quote the replies.
    "findings": f"REPLACE (if({_TOUCHED}, '[]', phrases) AS phrases)",
    "gates": f"""REPLACE (
        if({_OF_EMPTIED}, NULL, segment) AS segment,
        if({_OF_EMPTIED}, '{_SCRUBBED}', detail) AS detail
    )""",
    "recommendations": f"""REPLACE (
        if({_NAMES_EMPTIED.format("explanation")}, '{_SCRUBBED}', explanation) AS explanation
    )""",
    "runs": f"REPLACE (if({_TOUCHED} AND problem IS NOT NULL, '{_SCRUBBED}', problem) AS problem)",
    "answers": f"REPLACE (if({_TOUCHED} AND outcome = 'failed', '{_SCRUBBED}', detail) AS detail)",
}


class ErasureRequest(NamedTuple):
    kind: Literal["run", "before", "case"]
    value: str | date
    typed: str = ""
    """What the user wrote for it, such as the start of a run's id."""

    @property
    def digest(self) -> str:
        """How it is remembered, since a case's id may be a person's name."""
        return hashlib.sha256(f"{self.kind} {self.typed or self.value}".encode()).hexdigest()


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
    tables = {
        "published": _PUBLISHED,
        **_SELECTIONS[request.kind],
        "gone_answers": _GONE_ANSWERS,
        "concerned": _CONCERNED,
        "gone_calls": "FROM concerned" if request.kind == "case" else _UNUSED,
    }
    for name, query in tables.items():
        connection.execute(f"CREATE TEMPORARY TABLE {name} AS {query}")

    def count(rows: str) -> int:
        return int(_column(connection, f"SELECT count(*) FROM {rows}")[0])

    may_have_untraced = request.kind == "case" and count("store.untagged_audits")
    return Erasure(
        _column(connection, "FROM gone_runs ORDER BY run_id"),
        _column(connection, "SELECT DISTINCT run_id FROM gone_items ORDER BY run_id"),
        count("gone_answers"),
        count("gone_calls"),
        count("concerned") - count("gone_calls"),
        count(f"({_UNTRACED})") if may_have_untraced else 0,
    )


@contextmanager
def _reading(workspace: Workspace, draft: Workspace) -> Iterator[DuckDBPyConnection]:
    rewriting.refuse_while_running(workspace)
    with connect(workspace, isolated=True) as connection:
        rewriting.bound_memory(connection, draft)
        yield connection


def preview(store: Store, request: ErasureRequest) -> Erasure:
    """Say what `forget` would remove."""
    workspace = store.workspace
    with rewriting.drafting(workspace, _FOLDER) as draft, _reading(workspace, draft) as connection:
        return _select(connection, request)


def was_forgotten(store: Store, request: ErasureRequest) -> bool:
    return bool(store.tuples("FROM store.erasures WHERE digest = ?", request.digest))


def _goes(table: str, columns: list[str]) -> str:
    """Give the condition on which a row goes. A table follows its `run_id` and `item`, if any."""
    if table == "calls":
        return "key IN (FROM gone_calls)"
    if table == "name_tags":
        return "digest IN (FROM gone_tags)"
    if table == "texts":
        return "digest NOT IN (FROM kept_texts)"
    if table == "leads":  # they quote the cases
        return f"({_IN_A_GONE_RUN} OR {_TOUCHED})"
    if table in ("findings", "metrics"):
        return f"({_IN_A_GONE_RUN} OR {_OF_EMPTIED})"
    if table == "notes":
        return f"({_IS_GONE} OR {_NAMES_EMPTIED.format('text')})"
    if "run_id" not in columns or table == "stale_reports":
        return "false"
    return _IS_GONE if "item" in columns else _IN_A_GONE_RUN


def _copy_what_stays(connection: DuckDBPyConnection) -> None:
    """Copy each table in parts, each a transaction of its own, so that memory stays bounded."""
    connection.execute(f"CREATE TEMPORARY TABLE emptied AS {_EMPTIED}")
    connection.execute(f"CREATE TEMPORARY TABLE kept_texts AS {_TEXTS_THAT_STAY}; COMMIT")
    for table, columns in rewriting.columns_by_table(connection, "draft").items():
        for span in rewriting.row_spans(connection, f"store.{table}", _ROWS_AT_ONCE):
            rewriting.execute(
                connection,
                f"INSERT INTO draft.store.{table} BY NAME SELECT * {_CHANGES.get(table, '')} "
                f"FROM store.{table} AS stored "
                f"WHERE {rewriting.within(span)} AND NOT {_goes(table, columns)} ORDER BY rowid",
            )


def _record(connection: DuckDBPyConnection, request: ErasureRequest, erasure: Erasure) -> None:
    connection.execute(
        "INSERT INTO draft.store.notes BY NAME "
        "SELECT run_id, benchmark, 'note' AS level, $1 AS text FROM gone_items "
        "EXCEPT SELECT run_id, benchmark, level, text FROM store.notes WHERE text = $1 "
        "ORDER BY ALL",
        [_STILL_COUNTED],
    )
    connection.execute("INSERT INTO draft.store.erasures VALUES (?)", [request.digest])

    damaged = _column(connection, "FROM store.damaged_runs")
    whole = [run_id for run_id in erasure.changed_runs if run_id not in damaged]
    connection.execute(
        "INSERT INTO draft.store.stale_reports "
        "SELECT run_id, list_contains(?::TEXT[], run_id) FROM unnest(?::TEXT[]) AS runs(run_id)",
        [whole[-REPORTS_WRITTEN_AGAIN:], erasure.runs + erasure.changed_runs],
    )


def forget(store: Store, request: ErasureRequest) -> None:
    """Rewrite the store without what the request names. `clearing_reports` must follow."""
    workspace = store.workspace
    with rewriting.drafting(workspace, _FOLDER) as draft:
        migrate(draft)
        # A reader keeps writers out until the new file is in place.
        with _reading(workspace, draft) as connection:
            erasure = _select(connection, request)
            attach_as(connection, draft, "draft", write=True)
            _copy_what_stays(connection)
            _record(connection, request, erasure)
            connection.execute("CHECKPOINT draft; DETACH draft")
            rewriting.swap_in(draft, workspace)


@contextmanager
def clearing_reports(store: Store) -> Iterator[list[str]]:
    """Delete the stale reports, and give the runs whose reports the caller is to write again."""
    stale = store.tuples("SELECT run_id, is_to_be_written FROM store.stale_reports")
    workspace = store.workspace
    try:
        for run_id, _ in stale:
            workspace.report(run_id).unlink(missing_ok=True)
            workspace.draft_of_report(run_id).unlink(missing_ok=True)
            if workspace.exports(run_id).exists():
                shutil.rmtree(workspace.exports(run_id))
    except OSError as error:
        problem = f"can't remove {error.filename}: {error.strerror}"
        raise StoreError(f"{problem}. Mend that, and run the same command again.") from None
    yield [run_id for run_id, is_to_be_written in stale if is_to_be_written]
    if stale:
        with store.transaction() as transaction:
            transaction.execute("DELETE FROM store.stale_reports")
