"""Reading and writing rows."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from duckdb import DuckDBPyConnection

from evenhand.errors import InputError, unknown
from evenhand.storage.database import connect, migrate
from evenhand.storage.journal import recover
from evenhand.workspace import Workspace

Row = dict[str, Any]
_ROWS_AT_ONCE = 20_000


def _register(connection: DuckDBPyConnection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Make rows readable as `given`. A frame goes in hundreds of times faster than rows do."""
    import polars as pl

    frame = pl.DataFrame(rows, infer_schema_length=None, strict=False)
    frame = frame.drop(pl.selectors.by_dtype(pl.Null))  # DuckDB can't read a column without a type
    connection.register("given", frame.__arrow_c_stream__())


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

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
        return cls(workspace)

    def rows(self, query: str, *parameters: Any) -> list[Row]:
        with connect(self.workspace) as connection:
            cursor = connection.execute(query, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def frame(self, query: str, *parameters: Any) -> Any:
        import polars as pl

        with connect(self.workspace) as connection:
            return pl.DataFrame(connection.sql(query, params=parameters))

    def add(self, shared: Mapping[str, Any], **tables: Iterable[Mapping[str, Any]]) -> None:
        """Add rows to tables in one transaction. Every row also gets the `shared` columns."""
        with connect(self.workspace, write=True) as connection:
            for table, rows in tables.items():
                whole = ({**shared, **row} for row in rows)
                while some := list(islice(whole, _ROWS_AT_ONCE)):
                    _register(connection, some)
                    connection.execute(f"INSERT INTO store.{table} BY NAME FROM given")

    def replace_votes(self, votes: Sequence[Row]) -> None:
        with connect(self.workspace, write=True) as connection:
            _register(connection, votes)
            connection.execute("CREATE TEMP TABLE latest AS FROM given")
            connection.execute(
                "DELETE FROM store.votes WHERE (benchmark, item, annotator) IN "
                "(SELECT (benchmark, item, annotator) FROM latest)"
            )
            connection.execute("INSERT INTO store.votes BY NAME FROM latest")

    def replies(self, keys: Sequence[str]) -> list[tuple[Any, ...]]:
        """The stored ones among these keys: each key, then the fields of a Reply."""
        with connect(self.workspace) as connection:
            return connection.execute(
                "SELECT key, reply, finish_reason, input_tokens, output_tokens, model_version, "
                "latency_ms, top_tokens, note FROM store.calls "
                "WHERE key IN (SELECT unnest(string_split(?, ' ')))",
                [" ".join(keys)],
            ).fetchall()

    def finish_run(self, run_id: str, problem: str | None) -> None:
        with connect(self.workspace, write=True) as connection:
            connection.execute(
                "UPDATE store.runs SET status = ?, problem = ?, finished_at = now() "
                "WHERE run_id = ?",
                ["incomplete" if problem else "complete", problem, run_id],
            )

    def run(self, wanted: str | None = None) -> Row:
        """A run by its id or the start of it. By default, the latest that has figures."""
        runs = self.rows(
            "SELECT *, run_id IN (SELECT run_id FROM metrics) AS scored "
            "FROM runs ORDER BY started_at DESC"
        )
        if not runs:
            raise InputError("there are no runs yet. Start with `evenhand run`.")
        if wanted is None:
            return next((run for run in runs if run["scored"]), runs[0])
        matching = [run for run in runs if run["run_id"].startswith(wanted)]
        if len(matching) > 1:
            raise InputError(f"{len(matching)} runs start with '{wanted}'. See `evenhand runs`.")
        if not matching:
            raise InputError(unknown("run", wanted, [run["run_id"] for run in runs[:5]]))
        return matching[0]
