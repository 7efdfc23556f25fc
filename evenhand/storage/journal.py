"""Replies go to an append-only file as they arrive, and are folded into DuckDB in bulk afterwards.

A run holds a lock for as long as it lives. Whoever can take that lock knows that the run died,
and folds in what it left. A line that won't go in is set aside, and named.
"""

import glob
import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path
from threading import Lock
from typing import Any

import duckdb
from filelock import Timeout

from evenhand.core.errors import StoreError
from evenhand.storage.database import connect
from evenhand.util.presence import is_held, life_lock, remove_lock_file
from evenhand.util.text import storable_json
from evenhand.util.workspace import Workspace

FILE_BYTES = 8_000_000
"""A fold takes some ten times a file's size in memory."""
MAX_LINE_BYTES = 100_000_000
# A run's regular fold and its last one may name the same files.
_FOLDING = Lock()
_log = logging.getLogger("evenhand")
# Released journals must stay readable: columns may be added here, never renamed or retyped.
_FOLD = """
INSERT INTO store.calls BY NAME
SELECT DISTINCT ON (key) * REPLACE (
    to_timestamp(created_at) AS created_at,
    store.finish_reason_of(finish_reason, tool_calls) AS finish_reason
)
FROM read_ndjson(?, maximum_object_size = ?, columns = {
    key: 'TEXT', run_id: 'TEXT', model: 'TEXT', messages: 'JSON', settings: 'JSON', reply: 'TEXT',
    finish_reason: 'TEXT', top_tokens: 'TEXT', note: 'TEXT', model_version: 'TEXT',
    input_tokens: 'BIGINT', output_tokens: 'BIGINT', cost_usd: 'DOUBLE', latency_ms: 'DOUBLE',
    created_at: 'DOUBLE', cases: 'TEXT[]', cache_read_tokens: 'BIGINT',
    cache_write_tokens: 'BIGINT', host: 'TEXT', adapted: 'TEXT', tier: 'TEXT', tool_calls: 'JSON'
}) AS journal
ANTI JOIN store.calls USING (key)
WHERE key IS NOT NULL
"""
_END_ABRUPTLY = """
UPDATE store.runs SET status = 'incomplete', problem = 'it ended abruptly.'
WHERE run_id = ? AND status = 'running' RETURNING run_id
"""
_ADD_USAGE = "INSERT INTO store.usage BY NAME FROM store.usage_from_calls([?])"


def recover(workspace: Workspace) -> None:
    """Fold in the journals of runs that died, and close those runs with what they spent."""
    with connect(workspace) as connection:
        running = connection.execute("SELECT run_id FROM runs WHERE status = 'running'").fetchall()
    journaled = {file.name.partition(".")[0] for file in workspace.journals.glob("*.jsonl")}
    for run_id in journaled | {run_id for (run_id,) in running}:
        lock = life_lock(workspace.journals, run_id)
        with suppress(Timeout), lock.acquire(timeout=0):
            fold(workspace, list(workspace.journals.glob(f"{glob.escape(run_id)}.*jsonl")))
            with connect(workspace, write=True) as connection:
                if connection.execute(_END_ABRUPTLY, [run_id]).fetchall():
                    connection.execute(_ADD_USAGE, [run_id])
            remove_lock_file(lock)


def live_runs(workspace: Workspace) -> list[str]:
    """List the runs that still keep a journal."""
    run_ids = sorted(file.stem for file in workspace.journals.glob("*.lock"))
    return [run_id for run_id in run_ids if is_held(life_lock(workspace.journals, run_id))]


class Journal:
    def __init__(self, workspace: Workspace, run_id: str) -> None:
        self._folder = workspace.journals
        self._run_id = run_id
        self._files: list[Path] = []
        self._file: FileIO | None = None
        self.intact = True
        """Whether every reply given to `append` is on disk."""
        self._lock = life_lock(workspace.journals, run_id)
        try:
            self._lock.acquire(timeout=0)
        except OSError as error:
            raise StoreError(
                f"can't write to {self._folder}: {error.strerror}. "
                "Set EVENHAND_HOME to another folder."
            ) from None

    def append(self, call: Mapping[str, Any]) -> None:
        line = json.dumps(call).encode() + b"\n"
        try:
            if self._file is None:
                self._files.append(self._folder / f"{self._run_id}.{len(self._files)}.jsonl")
                self._file = FileIO(self._files[-1], "a")
            while line:
                line = line[self._file.write(line) :]
            if self._file.tell() > FILE_BYTES:
                self.rotate()
        except OSError as error:
            self.intact = False
            self.rotate()  # so that no later line joins a torn one
            raise StoreError(
                f"can't write to {self._folder}: {error.strerror}. Replies written so far are "
                "kept: make room, and run the command again."
            ) from None

    def rotate(self) -> list[Path]:
        """Start a new file, and give the finished ones that aren't folded in yet."""
        if self._file is not None:
            self._file.close()
            self._file = None
        return [file for file in self._files if file.exists()]

    def close(self) -> None:
        self.rotate()
        self._lock.release()
        remove_lock_file(self._lock)


def fold(workspace: Workspace, files: Sequence[Path], wait: float | None = None) -> None:
    """Move finished journal files into the store. Doing it twice changes nothing."""
    with _FOLDING:
        for file in filter(Path.exists, files):
            try:
                if not _insert(workspace, file, wait):
                    _fold_damaged(workspace, file, wait)
                file.unlink(missing_ok=True)
            except OSError as error:
                raise StoreError(f"can't fold {file} into the store: {error.strerror}.") from None


def _insert(workspace: Workspace, file: Path, wait: float | None) -> bool:
    """Insert all of a file's lines or none, and say which."""
    try:
        with connect(workspace, write=True, wait=wait) as connection:
            connection.execute(_FOLD, [glob.escape(str(file)), MAX_LINE_BYTES])
    except duckdb.Error:  # trouble with the store itself is a StoreError
        return False
    return True


def _mended(line: bytes) -> bytes | None:
    """Make the line storable, or give None if it is no call at all."""
    if len(line) > MAX_LINE_BYTES:
        return None
    try:
        call = json.loads(line)
        if call.get("top_tokens"):
            call["top_tokens"] = storable_json(call["top_tokens"])
        return storable_json(json.dumps(call)).encode() + b"\n"
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None


def _fold_damaged(workspace: Workspace, file: Path, wait: float | None) -> None:
    lines = dict(enumerate(file.read_bytes().splitlines(), 1))
    mended = {number: call for number, line in lines.items() if (call := _mended(line))}
    draft = file.with_suffix(".mended")

    def turned_down(numbers: list[int]) -> list[int]:
        """Insert these lines, by halves if need be, and give those that won't go in."""
        draft.write_bytes(b"".join(mended[number] for number in numbers))
        if not numbers or _insert(workspace, draft, wait):
            return []
        if len(numbers) == 1:
            return numbers
        half = len(numbers) // 2
        return turned_down(numbers[:half]) + turned_down(numbers[half:])

    try:
        left_out = (lines.keys() - mended) | set(turned_down(list(mended)))
    finally:
        draft.unlink(missing_ok=True)
    damaged = {number: lines[number] for number in sorted(left_out) if lines[number].strip()}
    if damaged:
        _set_aside(workspace, file, damaged)


def _set_aside(workspace: Workspace, file: Path, lines: dict[int, bytes]) -> None:
    workspace.damaged.mkdir(exist_ok=True)
    kept = workspace.damaged / file.name
    kept.write_bytes(b"\n".join([*lines.values(), b""]))
    first, *others = lines
    more = f" and {len(others):,} more" if others else ""
    _log.warning(
        f"Line {first}{more} of the journal {file.name} is damaged, and was set aside in {kept}. "
        "All other replies are kept. The next run asks again for what is missing."
    )
