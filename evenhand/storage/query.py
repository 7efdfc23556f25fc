"""Users' own SQL. It can read the store, and change neither that nor any other file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from evenhand.errors import InputError
from evenhand.storage.database import connect
from evenhand.workspace import Workspace

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


@contextmanager
def _relation(
    workspace: Workspace, query: str, output: Path | None = None
) -> Iterator[duckdb.DuckDBPyRelation]:
    with connect(workspace) as connection:
        try:
            statements = connection.extract_statements(query)
            # PIVOT is parsed as two statements, of which the first makes a temporary type.
            if not statements or statements[-1].type not in _READING:
                raise InputError("`sql` is read-only: give it one SELECT query.")
            if output:
                connection.execute("SET allowed_paths = ?", [[str(output)]])
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection.sql(query)
        except duckdb.Error as error:
            raise InputError(f"the query failed. {error}") from None


def select(
    workspace: Workspace, query: str, limit: int | None = None
) -> tuple[list[str], list[tuple[Any, ...]]]:
    with _relation(workspace, query) as relation:
        return relation.columns, (relation.limit(limit) if limit else relation).fetchall()


def export_parquet(workspace: Workspace, query: str, output: Path) -> None:
    with _relation(workspace, query, output.resolve()) as relation:
        relation.write_parquet(str(output.resolve()), use_tmp_file=False)
