"""Short connections to the DuckDB file.

A writer locks out every other process and a reader locks out writers, so nobody holds on.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.resources import files
from textwrap import shorten
from threading import Lock

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_delay, wait_random

from evenhand.core.errors import DamagedStore, InputError, StoreError
from evenhand.util.workspace import Workspace

LOCK_WAIT_SECONDS = 60.0
_QUIET_WAIT_SECONDS = 3.0
# A write can rewrite a table's last group of rows, in memory. DuckDB's own size is 122,880.
_ROWS_IN_A_GROUP = 4096
# File locks keep out other processes, but not this one's other threads.
_ONE_AT_A_TIME = Lock()
_LONGEST_REASON = 500
_HEADER_BYTES = 3 * 4096
_DAMAGE = re.compile(
    "Corrupt database file|Corrupt WAL|not a valid DuckDB database|not read enough bytes"
    "|Serialization Error|Failure while replaying WAL"
)
_log = logging.getLogger("evenhand")


def migrations() -> list[str]:
    folder = files("evenhand.storage.migrations")
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return [script.read_text("utf-8") for script in sorted(scripts, key=lambda file: file.name)]


def _holder(error: BaseException) -> str | None:
    """Who has the file open, if that is what the error is about."""
    if isinstance(error, duckdb.ConnectionException) or "file handle conflict" in str(error):
        return "a DuckDB connection in this process"
    if not re.search(r"(set|Conflicting) lock|by another process", str(error)):
        return None
    named = re.search(r"(\S+ \(PID \d+\))", str(error))
    return named[1] if named else "another process"


def reason_of(error: duckdb.Error) -> str:
    return shorten(str(error), _LONGEST_REASON).rstrip(". ")


def raise_if_damaged(error: duckdb.Error, workspace: Workspace) -> None:
    if damage := _DAMAGE.search(str(error)):
        raise DamagedStore(
            f"{workspace.database} is damaged ({damage[0].lower()}). "
            "Run `evenhand repair`, which keeps every reply that can still be read."
        ) from None


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise Ctrl-C in a query as Python does anywhere else."""
    try:
        yield
    except RuntimeError as error:
        if "interrupted" not in str(error):
            raise
        raise KeyboardInterrupt from None


def new_engine() -> DuckDBPyConnection:
    # Extensions would be fetched from the network; all that we need is built in.
    engine = duckdb.connect(config={"autoinstall_known_extensions": False})
    return engine.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")


# Attaching the file to an engine that is running takes a tenth of the time of starting one.
_shared_engine = cache(new_engine)


def attach_as(engine: DuckDBPyConnection, workspace: Workspace, name: str, *, write: bool) -> None:
    path = str(workspace.database).replace("'", "''")
    options = f"TYPE duckdb, READ_ONLY {not write}, ROW_GROUP_SIZE {_ROWS_IN_A_GROUP}"
    engine.execute(f"ATTACH '{path}' AS {name} ({options})")


def _attach(engine: DuckDBPyConnection, workspace: Workspace, write: bool, wait: float) -> None:
    def tell_once(state: RetryCallState) -> None:
        waited = state.idle_for - state.upcoming_sleep
        if waited <= _QUIET_WAIT_SECONDS < state.idle_for and state.outcome:
            holder = _holder(state.outcome.exception() or Exception())
            _log.warning("Waiting up to %.0f s for %s to close the store.", wait, holder)

    while_held = Retrying(
        retry=retry_if_exception(lambda error: _holder(error) is not None),
        stop=stop_after_delay(wait),
        wait=wait_random(0.02, 0.1),
        before_sleep=tell_once,
        reraise=True,
    )
    try:
        while_held(attach_as, engine, workspace, "evenhand", write=write)
    except duckdb.Error as error:
        if (holder := _holder(error)) is None:
            raise
        raise StoreError(
            f"{workspace.database} is held by {holder}. Close it and run the command again: "
            "replies so far are safe in the journal. `evenhand sql` reads without holding on."
        ) from None


def _detach(engine: DuckDBPyConnection) -> None:
    engine.execute("DETACH evenhand")


@contextmanager
def connect(
    workspace: Workspace, *, write: bool = False, wait: float | None = None, isolated: bool = False
) -> Iterator[DuckDBPyConnection]:
    """A connection for one job. A writer's changes are kept whole or not at all.

    An isolated one may change the engine's settings, since no other job will use that engine.
    """
    try:
        with interruptible(), _ONE_AT_A_TIME, ExitStack() as stack:
            engine = stack.enter_context(new_engine()) if isolated else _shared_engine()
            _attach(engine, workspace, write, LOCK_WAIT_SECONDS if wait is None else wait)
            if not isolated:
                stack.callback(_detach, engine)
            connection = stack.enter_context(engine.cursor())
            connection.execute("USE evenhand; SET enable_progress_bar = false; BEGIN")
            yield connection
            if write:
                connection.commit()
    except duckdb.Error as error:
        raise_if_damaged(error, workspace)
        if not isinstance(error, duckdb.OperationalError | duckdb.FatalException):
            raise
        _shared_engine.cache_clear()
        raise StoreError(
            f"can't use {workspace.database}: {reason_of(error)}. Replies written so far are kept."
        ) from None


def _version(connection: DuckDBPyConnection) -> int:
    listed = "FROM duckdb_tables() WHERE schema_name = 'store' AND table_name = 'migrations'"
    if not connection.execute(listed).fetchall():
        return 0
    return len(connection.execute("FROM store.migrations").fetchall())


def _remove_if_never_made(workspace: Workspace) -> None:
    """A full disk can leave the start of a file, which holds nothing and can't be opened."""
    with suppress(OSError):
        if workspace.database.stat().st_size < _HEADER_BYTES:
            workspace.database.unlink()


def migrate(workspace: Workspace, up_to: int | None = None) -> None:
    """Create the store, or bring it up to date. One from a newer evenhand is left untouched."""
    scripts = migrations()[:up_to]
    if workspace.database.exists() and workspace.database.stat().st_size >= _HEADER_BYTES:
        with connect(workspace) as connection:
            version = _version(connection)
        if version > len(scripts):
            raise InputError(
                f"{workspace.database} was written by a newer evenhand. "
                "Upgrade evenhand, or set EVENHAND_HOME to another folder."
            )
        if version == len(scripts):
            return
    try:
        workspace.journals.mkdir(parents=True, exist_ok=True)
        # Or one process might take the file that another has just begun for a broken one.
        with FileLock(workspace.home / "migrating.lock"):
            _remove_if_never_made(workspace)
            _apply(workspace, scripts)
    except OSError as error:
        raise InputError(
            f"can't write to {workspace.home}: {error.strerror}. "
            "Set EVENHAND_HOME to another folder."
        ) from None


def _apply(workspace: Workspace, scripts: list[str]) -> None:
    with connect(workspace, write=True) as connection:
        connection.execute("CREATE SCHEMA IF NOT EXISTS store")
        connection.execute("CREATE TABLE IF NOT EXISTS store.migrations (number INTEGER)")
        for number, script in list(enumerate(scripts, 1))[_version(connection) :]:
            connection.execute(script)
            connection.execute("INSERT INTO store.migrations VALUES (?)", [number])
