"""Reading and writing rows."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection

from evenhand.core.errors import InputError
from evenhand.storage.database import connect, migrate
from evenhand.storage.journal import recover
from evenhand.util.workspace import Workspace

if TYPE_CHECKING:
    from polars import DataFrame

Row = dict[str, Any]
AMONG_RUNS = "run_id IN (SELECT unnest(string_split(?, ' ')))"
_UNNEST = """unnest(from_json(?, '["{type}"]')) AS "{name}" """
_ROWS_AT_ONCE = 2000
_CHARACTERS_AT_ONCE = 800_000
"""To read a JSON text, DuckDB takes some seventy times its size."""


def _batches(rows: Iterable[Mapping[str, Any]]) -> Iterator[list[Mapping[str, Any]]]:
    waiting = iter(rows)
    while some := list(islice(waiting, _ROWS_AT_ONCE)):
        characters = sum(len(cell) for row in some for cell in row.values() if type(cell) is str)
        size = ceil(len(some) / (1 + characters // _CHARACTERS_AT_ONCE))
        yield from (some[start : start + size] for start in range(0, len(some), size))


class Transaction:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection = connection

    def execute(self, statement: str, *parameters: Any) -> None:
        self._connection.execute(statement, parameters)

    def add(self, table: str, shared: Mapping[str, Any], rows: Iterable[Mapping[str, Any]]) -> None:
        """Add rows, each with the `shared` columns too. A JSON column is given as its text."""
        # A JSON list for each column goes in hundreds of times faster than rows of parameters do.
        for some in _batches(rows):
            types = self._types(table)
            names = sorted(set().union(*some))
            columns = (json.dumps([row.get(name) for row in some]) for name in names)
            listed = (_UNNEST.format(name=name, type=types[name]) for name in names)
            constant = (f'? AS "{name}"' for name in shared)
            self.execute(
                f"INSERT INTO store.{table} BY NAME SELECT {', '.join([*listed, *constant])}",
                *columns,
                *shared.values(),
            )

    def replace(
        self,
        table: str,
        scope: Mapping[str, Any],
        rows: Iterable[Mapping[str, Any]],
        among: list[str] | None = None,
    ) -> None:
        """Make these the only rows that have the values in `scope`, `among` some items or all."""
        conditions = [f'"{name}" IS NOT DISTINCT FROM ?' for name in scope]
        values = list(scope.values())
        if among is not None:
            conditions.append("item IN (SELECT unnest(?::JSON::TEXT[]))")
            values.append(json.dumps(among))
        self.execute(f"DELETE FROM store.{table} WHERE {' AND '.join(conditions)}", *values)
        self.add(table, scope, rows)

    def _types(self, table: str) -> dict[str, str]:
        columns = self._connection.execute(f"FROM store.{table} LIMIT 0").description
        return {name: str(kind).replace("JSON", "TEXT") for name, kind, *_ in columns}


class Store:
    def __init__(self, workspace: Workspace, held: DuckDBPyConnection | None = None) -> None:
        self.workspace = workspace
        self._held = held

    @classmethod
    def open(cls, *, create: bool = False) -> "Store":
        workspace = Workspace.current()
        if not create and not workspace.database.exists():
            raise InputError(
                f"there is no store in {workspace.home}. "
                "Start with `evenhand run`, or set EVENHAND_HOME to an existing workspace."
            )
        migrate(workspace)
        recover(workspace)
        store = cls(workspace)
        if store.tuples("FROM store.unjudged_runs LIMIT 1"):
            from evenhand.storage.migrations.catch_up import catch_up  # it imports the judge

            catch_up(store)
        return store

    @contextmanager
    def snapshot(self) -> Iterator["Store"]:
        """Give a store whose reads share one connection. No other can be used meanwhile."""
        with self._reader() as connection:
            yield Store(self.workspace, connection)

    def _reader(self) -> AbstractContextManager[DuckDBPyConnection]:
        return connect(self.workspace) if self._held is None else nullcontext(self._held)

    def tuples(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        with self._reader() as connection:
            return connection.execute(query, parameters).fetchall()

    def rows(self, query: str, *parameters: Any) -> list[Row]:
        with self._reader() as connection:
            cursor = connection.execute(query, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def frame(self, view: str, run_id: str) -> "DataFrame":
        import polars as pl

        with self._reader() as connection:
            return pl.DataFrame(connection.sql(f"FROM {view} WHERE run_id = ?", params=[run_id]))

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with connect(self.workspace, write=True) as connection:
            yield Transaction(connection)
