"""Telling whether another process is alive, by a lock that dies with it, and leaving it notes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout


def life_lock(folder: Path, name: str) -> FileLock:
    """Make the lock that a process holds while it works. Any of its threads may release it."""
    return FileLock(folder / f"{name}.lock", thread_local=False)


def is_held(lock: FileLock) -> bool:
    """Say whether someone else holds the lock."""
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True


def remove_lock_file(lock: FileLock) -> None:
    with suppress(OSError):
        Path(lock.lock_file).unlink()


class Presence:
    """Its owner is there for as long as it stays inside the `with`. The note may stay longer."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._file = folder / f"{name}.json"
        self._lock = life_lock(folder, name)

    @classmethod
    def all_in(cls, folder: Path) -> Iterator[Self]:
        return (cls(folder, file.stem) for file in sorted(folder.glob("*.json")))

    def __enter__(self) -> Self:
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    @property
    def is_there(self) -> bool:
        return self._file.exists() and is_held(self._lock)

    def write(self, note: Any) -> None:
        self._file.write_text(json.dumps(note))

    def read(self) -> Any:
        """Give the note, or None if it is gone, or was never finished."""
        try:
            return json.loads(self._file.read_text())
        except (OSError, ValueError):
            return None

    def remove(self) -> None:
        with suppress(OSError):
            self._file.unlink(missing_ok=True)
            remove_lock_file(self._lock)
