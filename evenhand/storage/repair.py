"""Copying all that can still be read from a damaged store into a new one.

DuckDB checks each block of its file against a checksum, and a row that lies in a block which
fails is lost. A run that lost any row keeps the others, and is marked, since part of a run would
be a false baseline.
"""

import shutil
from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from evenhand.core.errors import DamagedStore, StoreError
from evenhand.storage import rewriting
from evenhand.storage.database import attach_as, connect, migrate, new_engine, reason_of
from evenhand.storage.forcing import Opening, open_by_force
from evenhand.storage.rewriting import within
from evenhand.util.workspace import Workspace

ROWS_AT_ONCE = 2048
LOST_ROWS = "some of its rows were lost with a damaged store. `evenhand rerun` gives it again."
# Without the others, such as its prompt, a reply still saves its call.
_OF_A_REPLY = {"key", "reply", "finish_reason", "top_tokens", "input_tokens", "adapted"}
_OF_A_REPLY |= {"tool_calls"}
_NOT_RESULTS = ("runs", "calls", "usage", "builds", "reruns", "untagged_audits", "stale_reports")
# Rows lie in the order in which they were written. So if a lost row's own run can't be read, it is
# one that was under way between the rows on either side.
_RUNS_AROUND = """
WITH timed AS (
    SELECT run_id, started_at, coalesce(finished_at, 'infinity') AS ended_at FROM new.store.runs
), placed AS (SELECT run_id, rowid AS place FROM new.store.{table})
SELECT run_id FROM timed
WHERE ended_at >= ALL (SELECT started_at FROM timed JOIN placed USING (run_id) WHERE place = $1 - 1)
    AND started_at <= ALL (SELECT ended_at FROM timed JOIN placed USING (run_id) WHERE place = $1)
"""
_FORMAT = """
SELECT nullif(estimated_size, 0) FROM duckdb_tables()
WHERE database_name = 'old' AND table_name = 'migrations'
"""
# A run whose own record is lost is damaged too.
_MARK = """
INSERT INTO store.damaged_runs
SELECT unnest(?::TEXT[]) UNION SELECT run_id FROM store.answers ANTI JOIN store.runs USING (run_id)
EXCEPT FROM store.damaged_runs
RETURNING run_id
"""


class Salvage(NamedTuple):
    """What a repair saved and lost."""

    replies: int
    lost: dict[str, int | None]
    """Rows, by table. It is None where not even their number can be read."""
    damaged_runs: list[str]
    opening: Opening
    original: Path


def _is_sound(workspace: Workspace, draft: Workspace) -> bool:
    """Read every row, and say whether all could be read."""
    try:
        with connect(workspace, isolated=True) as connection:
            connection.commit()
            rewriting.bound_memory(connection, draft)
            for table in ("migrations", *rewriting.columns_by_table(connection, "evenhand")):
                rewriting.execute(connection, f"SELECT max(hash(t)) FROM store.{table} AS t")
    except DamagedStore:
        return False
    return True


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


class _Gap(NamedTuple):
    rows: range
    """Their ids in the old table, if those are known."""
    place: int
    """How many rows of the new table come before it."""


class _Copier:
    """Copies from the database `old` to `new`."""

    def __init__(self, engine: DuckDBPyConnection) -> None:
        self._engine = engine
        self.lost: dict[str, int | None] = {}
        self.damaged_runs: set[str] = set()

    def _read(self, query: str) -> list[tuple[Any, ...]] | None:
        """Give None if the query meets damage."""
        try:
            return rewriting.execute(self._engine, query)
        except (duckdb.OutOfMemoryException, duckdb.FatalException):
            raise
        except duckdb.Error:
            return None

    def _can_read(self, table: str, columns: Sequence[str], span: range) -> bool:
        rows = f"old.store.{table} WHERE {within(span)}"
        return self._read(f"SELECT max(hash({_listed(columns)})) FROM {rows}") is not None

    def _insert(self, table: str, columns: Sequence[str], span: range) -> bool:
        """Reading comes first, so that a failure to write is never taken for damage."""
        if not self._can_read(table, columns, span):
            return False
        rewriting.execute(
            self._engine,
            f"INSERT INTO new.store.{table} BY NAME "
            f"SELECT {_listed(columns)} FROM old.store.{table} WHERE {within(span)}",
        )
        return True

    def copy(self, table: str, columns: Sequence[str]) -> None:
        gaps = []
        try:
            spans = rewriting.row_spans(self._engine, f"old.store.{table}", ROWS_AT_ONCE)
        except duckdb.Error:
            self.lost[table] = None
            spans, gaps = [], [_Gap(range(0), place=0)]
        for span in spans:
            if not (self._insert(table, columns, span) or self._save_replies(table, columns, span)):
                gaps.append(self._copy_around_damage(table, columns, span))
        if spans and (shortfall := self._count("old", table) - self._count("new", table)):
            self.lost[table] = shortfall
        if "run_id" in columns and table not in _NOT_RESULTS:
            for gap in gaps:
                self.damaged_runs.update(self._runs_of(table, gap))

    def _count(self, database: str, table: str) -> int:
        query = f"SELECT count(*) FROM {database}.store.{table}"
        return int(self._engine.execute(query).fetchall()[0][0])

    def _save_replies(self, table: str, columns: Sequence[str], span: range) -> bool:
        if table != "calls":
            return False
        readable = [name for name in columns if self._can_read(table, [name], span)]
        has_replies = _OF_A_REPLY.intersection(columns).issubset(readable)
        return has_replies and self._insert(table, readable, span)

    def _copy_around_damage(self, table: str, columns: Sequence[str], span: range) -> _Gap:
        lost = self._unreadable_part(table, columns, span)
        self._insert(table, columns, range(span.start, lost.start))
        gap = _Gap(lost, self._count("new", table))
        self._insert(table, columns, range(lost.stop, span.stop))
        return gap

    def _unreadable_part(self, table: str, columns: Sequence[str], span: range) -> range:
        """Narrow the span from both ends, since a block may begin or end within it."""

        def is_damaged(start: int, stop: int) -> bool:
            return not self._can_read(table, columns, range(start, stop))

        first = bisect_left(span, True, key=lambda row: is_damaged(span.start, row + 1))
        after = bisect_left(span, True, key=lambda row: not is_damaged(row, span.stop))
        return span[first : max(first, after)]

    def _runs_of(self, table: str, gap: _Gap) -> list[str]:
        rows = self._read(f"SELECT DISTINCT run_id FROM old.store.{table} WHERE {within(gap.rows)}")
        if not rows:
            rows = self._engine.execute(_RUNS_AROUND.format(table=table), [gap.place]).fetchall()
        return [run_id for (run_id,) in rows]


def _copy_what_can_be_read(scratch: Workspace, draft: Workspace) -> tuple[_Copier, Opening]:
    with new_engine() as engine:
        rewriting.bound_memory(engine, draft)
        copier = _Copier(engine)
        if (opening := open_by_force(engine, scratch)) is Opening.IMPOSSIBLE:
            return copier, opening
        # In the damaged file's own format. It is brought up to date afterwards.
        formats = engine.execute(_FORMAT).fetchall()
        migrate(draft, up_to=formats[0][0] if formats else None)
        attach_as(engine, draft, "new", write=True)
        tables = rewriting.columns_by_table(engine, "new")
        for table in sorted(tables, key=lambda name: name != "runs"):
            copier.copy(table, tables[table])
        engine.execute("CHECKPOINT new; DETACH new")
    return copier, opening


def _salvage(scratch: Workspace, draft: Workspace, original: Path) -> Salvage:
    try:
        copier, opening = _copy_what_can_be_read(scratch, draft)
    except duckdb.Error as error:
        raise StoreError(f"can't write a repaired store: {reason_of(error)}.") from None
    migrate(draft)
    with connect(draft, write=True) as connection:
        marked = connection.execute(_MARK, [list(copier.damaged_runs)]).fetchall()
        connection.execute(
            "UPDATE store.runs SET status = 'incomplete', problem = ? "
            "WHERE run_id IN (FROM store.damaged_runs)",
            [LOST_ROWS],
        )
        ((replies,),) = connection.execute("SELECT count(*) FROM store.calls").fetchall()
    damaged_runs = sorted(run_id for (run_id,) in marked)
    return Salvage(replies, copier.lost, damaged_runs, opening, original)


def _copy_files(workspace: Workspace, copy: Workspace) -> None:
    copy.home.mkdir()
    for file in filter(Path.exists, (workspace.database, workspace.write_ahead_log)):
        shutil.copy(file, copy.home)


def repair(workspace: Workspace) -> Salvage | None:
    """Put a new store in a damaged one's place, which is kept as it is in `damaged/`.

    A sound store is left alone, and gives None.
    """
    with rewriting.drafting(workspace, "repairing") as draft:
        if _is_sound(workspace, draft):
            return None
        rewriting.refuse_while_running(workspace)
        written_at = workspace.database.stat().st_mtime_ns
        scratch, untouched = Workspace(draft.home / "scratch"), Workspace(draft.home / "untouched")
        _copy_files(workspace, scratch)
        _copy_files(workspace, untouched)
        kept = Workspace(workspace.damaged / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
        salvage = _salvage(scratch, draft, kept.database)

        if workspace.database.stat().st_mtime_ns != written_at:
            raise StoreError("another command wrote to the store meanwhile. Run `repair` again.")
        workspace.damaged.mkdir(exist_ok=True)
        untouched.home.rename(kept.home)
        rewriting.swap_in(draft, workspace)
    return salvage
