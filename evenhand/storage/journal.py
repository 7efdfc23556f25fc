"""Replies go to an append-only file as they arrive, and into DuckDB in bulk afterwards.

A run holds a lock for as long as it lives. Whoever can take that lock knows that the run died,
and folds in what it left.
"""

import glob
import json
from collections.abc import Mapping
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evenhand.core.errors import StoreError
from evenhand.storage.database import connect
from evenhand.storage.folding import fold
from evenhand.util.workspace import Workspace

FILE_BYTES = 8_000_000
"""A fold takes some ten times a file's size in memory."""


def _lock(workspace: Workspace, run_id: str) -> FileLock:
    return FileLock(workspace.journals / f"{run_id}.lock", timeout=0, thread_local=False)


def recover(workspace: Workspace) -> None:
    """Fold in the journals of runs that died, and mark those runs as incomplete."""
    with connect(workspace) as connection:
        running = connection.execute("SELECT run_id FROM runs WHERE status = 'running'").fetchall()
    journaled = {file.name.partition(".")[0] for file in workspace.journals.glob("*.jsonl")}
    for run_id in journaled | {run_id for (run_id,) in running}:
        with suppress(Timeout), _lock(workspace, run_id) as lock:
            fold(workspace, list(workspace.journals.glob(f"{glob.escape(run_id)}.*jsonl")))
            with connect(workspace, write=True) as connection:
                connection.execute(
                    "UPDATE store.runs SET status = 'incomplete', problem = 'it ended abruptly.' "
                    "WHERE run_id = ? AND status = 'running'",
                    [run_id],
                )
            with suppress(OSError):
                Path(lock.lock_file).unlink()


def live_runs(workspace: Workspace) -> list[str]:
    """Those that still keep a journal."""
    live = []
    for file in sorted(workspace.journals.glob("*.lock")):
        try:
            with _lock(workspace, file.stem):
                continue
        except Timeout:
            live.append(file.stem)
    return live


class Journal:
    def __init__(self, workspace: Workspace, run_id: str) -> None:
        self._folder = workspace.journals
        self._run_id = run_id
        self._files: list[Path] = []
        self._file: FileIO | None = None
        self.intact = True
        """Whether every reply given to `append` is on disk."""
        self._lock = _lock(workspace, run_id)
        try:
            self._lock.acquire()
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
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()
