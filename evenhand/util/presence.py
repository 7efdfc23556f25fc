"""Notes that processes leave for one another, each with a lock that dies with its process."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout


class Presence:
    """Its owner is there for as long as it stays inside the `with`. The note may stay longer."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._file = folder / f"{name}.json"
        self._lock = FileLock(folder / f"{name}.lock", thread_local=False)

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
        if not self._file.exists():
            return False
        try:
            with self._lock.acquire(timeout=0):
                return False
        except Timeout:
            return True

    def write(self, note: Any) -> None:
        self._file.write_text(json.dumps(note))

    def read(self) -> Any:
        """None if the note is gone, or was never finished."""
        try:
            return json.loads(self._file.read_text())
        except (OSError, ValueError):
            return None

    def remove(self) -> None:
        with suppress(OSError):
            self._file.unlink(missing_ok=True)
            Path(self._lock.lock_file).unlink()
