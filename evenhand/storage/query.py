"""Users' own SQL. It can read the store, and change neither that nor any other file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from evenhand.core.errors import InputError
from evenhand.storage.database import connect, raise_if_damaged
from evenhand.util.workspace import Workspace


def _only_reads(statement: duckdb.Statement) -> bool:
    if statement.type == duckdb.StatementType.SELECT:
        return True
    # A query with a PIVOT has no type of its own. COPY is the one that could write to a file.
    return statement.type.name == "MULTI" and not re.search(r"\bcopy\b", statement.query, re.I)


@contextmanager
def _relation(
    workspace: Workspace, query: str, output: Path | None = None
) -> Iterator[duckdb.DuckDBPyRelation]:
    with connect(workspace, isolated=True) as connection:
        try:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or not _only_reads(statements[0]):
                raise InputError("`sql` is read-only: give it one SELECT query.")
            if output:
                connection.execute("SET allowed_paths = ?", [[str(output)]])
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection.sql(query)
        except duckdb.Error as error:
            raise_if_damaged(error, workspace)
            raise InputError(f"the query failed. {error}") from None


def select(
    workspace: Workspace, query: str, limit: int | None = None
) -> tuple[list[str], list[tuple[Any, ...]]]:
    with _relation(workspace, query) as relation:
        return relation.columns, (relation.limit(limit) if limit else relation).fetchall()


def export_parquet(workspace: Workspace, query: str, output: Path) -> None:
    with _relation(workspace, query, output.resolve()) as relation:
        relation.write_parquet(str(output.resolve()), use_tmp_file=False)
