"""Copying all that can still be read from a damaged store into a new one.

DuckDB checks each block of its file against a checksum, and a row that lies in a block which
fails is lost. The blocks that say where the rows lie are mostly empty, and without them nothing
can be read, so theirs is put right in a scratch copy. A run that lost any row loses all of its
figures, since part of a run would be a false baseline.
"""

import re
import shutil
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from evenhand.core.errors import DamagedStore, StoreError
from evenhand.storage.database import attach_as, connect, migrate, new_engine
from evenhand.util.workspace import Workspace

ROWS_AT_ONCE = 1024
MOST_CHECKSUMS = 20
LOST_FIGURES = "its figures were lost with a damaged store. `evenhand rerun` gives them again."
_WRONG_CHECKSUM = re.compile(r"computed checksum (\d+) .* at location (\d+)")
_MAGIC_BYTES = (8, b"DUCK")
# Without the others, such as its prompt, a reply still saves its call.
_OF_A_REPLY = {"key", "reply", "finish_reason", "top_tokens", "input_tokens", "adapted"}
_NOT_FIGURES = ("runs", "calls", "usage", "builds", "reruns", "untagged_audits")


class Salvage(NamedTuple):
    """What a repair saved and lost."""

    replies: int
    lost: Counter[str]
    """Rows, by table."""
    runs_without_figures: list[str]
    original: Path


def _columns(engine: DuckDBPyConnection, database: str) -> dict[str, list[str]]:
    query = """
    SELECT table_name, list(column_name) FROM duckdb_columns()
    WHERE database_name = ? AND schema_name = 'store' AND table_name != 'migrations' GROUP BY ALL
    """
    return dict(engine.execute(query, [database]).fetchall())


def is_sound(workspace: Workspace) -> bool:
    """Read every row, and say whether all could be read."""
    try:
        with connect(workspace, isolated=True) as connection:
            for table in ("migrations", *_columns(connection, "evenhand")):
                connection.execute(f"SELECT max(hash(t)) FROM store.{table} AS t").fetchall()
    except DamagedStore:
        return False
    return True


def _overwrite(file: Path, place: int, content: bytes) -> None:
    with file.open("r+b") as opened:
        opened.seek(place)
        opened.write(content)


def _open_by_force(engine: DuckDBPyConnection, scratch: Workspace) -> bool:
    _overwrite(scratch.database, *_MAGIC_BYTES)
    for _ in range(MOST_CHECKSUMS):
        try:
            attach_as(engine, scratch, "old", write=False)
        except duckdb.Error as error:
            if mismatch := _WRONG_CHECKSUM.search(str(error)):
                checksum, place = map(int, mismatch.groups())
                _overwrite(scratch.database, place, checksum.to_bytes(8, "little"))
            elif _log_of(scratch).exists():
                _log_of(scratch).unlink()
            else:
                return False
        else:
            return True
    return False


def _log_of(workspace: Workspace) -> Path:
    return workspace.database.with_suffix(".duckdb.wal")


class _Copier:
    def __init__(self, engine: DuckDBPyConnection) -> None:
        self._engine = engine
        self.lost: Counter[str] = Counter()
        self._harmed_runs: set[str] = set()

    def _works(self, statement: str) -> bool:
        try:
            self._engine.execute(statement).fetchall()
        except duckdb.Error as error:
            if "No space left" in str(error):
                raise StoreError("the disk is too full to hold a repaired store.") from None
            return False
        return True

    def _insert(self, table: str, columns: list[str], rows: str) -> bool:
        listed = ", ".join(f'"{name}"' for name in columns)
        return self._works(f"INSERT INTO new.store.{table} BY NAME SELECT {listed} FROM {rows}")

    def copy(self, table: str, columns: list[str], size: int) -> None:
        if self._insert(table, columns, f"old.store.{table}"):
            return
        for start in range(0, size, ROWS_AT_ONCE):
            end = min(start + ROWS_AT_ONCE, size)
            rows = f"old.store.{table} WHERE rowid >= {start} AND rowid < {end}"
            if self._insert(table, columns, rows):
                continue
            readable = [name for name in columns if self._works(f'SELECT "{name}" FROM {rows}')]
            has_replies = table == "calls" and _OF_A_REPLY & set(columns) <= set(readable)
            if has_replies and self._insert(table, readable, rows):
                continue
            self.lost[table] += end - start
            if "run_id" in columns and table not in _NOT_FIGURES:
                self._note_harm(rows, can_tell="run_id" in readable)

    def _note_harm(self, rows: str, *, can_tell: bool) -> None:
        source = rows if can_tell else "new.store.runs"
        harmed = self._engine.execute(f"SELECT DISTINCT run_id FROM {source}").fetchall()
        self._harmed_runs.update(run_id for (run_id,) in harmed)

    def drop_partial_runs(self, tables: dict[str, list[str]]) -> list[str]:
        harmed = self._engine.execute(
            "UPDATE new.store.runs SET status = 'incomplete', problem = ? "
            "WHERE list_contains(?::TEXT[], run_id) RETURNING run_id",
            [LOST_FIGURES, list(self._harmed_runs)],
        ).fetchall()
        unharmed = "SELECT run_id FROM new.store.runs WHERE problem IS DISTINCT FROM ?"
        for table, columns in tables.items():
            if "run_id" in columns and table not in _NOT_FIGURES:
                statement = f"DELETE FROM new.store.{table} WHERE run_id NOT IN ({unharmed})"
                self._engine.execute(statement, [LOST_FIGURES])
        return sorted(run_id for (run_id,) in harmed)


def _salvage(scratch: Workspace, draft: Workspace, original: Path) -> Salvage:
    with new_engine() as engine:
        if not _open_by_force(engine, scratch):
            migrate(draft)
            return Salvage(0, Counter(), [], original)
        listed = (
            "SELECT table_name, estimated_size FROM duckdb_tables() WHERE database_name = 'old'"
        )
        sizes = dict(engine.execute(listed).fetchall())
        # In the damaged file's own format. Opening it afterwards brings it up to date.
        migrate(draft, up_to=sizes.get("migrations") or None)
        attach_as(engine, draft, "new", write=True)

        copier = _Copier(engine)
        tables = _columns(engine, "new")
        for table in sorted(tables, key=lambda name: name != "runs"):
            copier.copy(table, tables[table], sizes.get(table) or 1)
        harmed = copier.drop_partial_runs(tables)
        ((replies,),) = engine.execute("SELECT count(*) FROM new.store.calls").fetchall()
        engine.execute("CHECKPOINT new; DETACH new")
    return Salvage(replies, copier.lost, harmed, original)


def repair(workspace: Workspace) -> Salvage:
    """Put a new store in the damaged one's place, which is kept as it is in `damaged/`."""
    folder = workspace.home / "repairing"
    scratch = Workspace(folder / "old")
    draft = Workspace(folder / "new")
    kept = Workspace(workspace.damaged / f"{datetime.now(UTC):%Y%m%d-%H%M%S}")
    shutil.rmtree(folder, ignore_errors=True)
    try:
        for copy in (scratch, kept):
            copy.home.mkdir(parents=True, exist_ok=True)
            for file in filter(Path.exists, (workspace.database, _log_of(workspace))):
                shutil.copy(file, copy.home)
        salvage = _salvage(scratch, draft, kept.database)
        shutil.copymode(workspace.database, draft.database)
        _log_of(workspace).unlink(missing_ok=True)
        draft.database.replace(workspace.database)
    except OSError as error:
        raise StoreError(f"can't rewrite {workspace.database}: {error.strerror}.") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return salvage
