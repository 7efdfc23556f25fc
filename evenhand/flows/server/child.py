"""A Prefect server in a child process. This module imports little, so that one can start early."""

import atexit
import os
import subprocess
import sys
from functools import cache
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO

from evenhand.core.errors import EvenhandError
from evenhand.util.workspace import Workspace

READY = "ready at "
_TEMPORARY_SETTINGS = {
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
}


class Server:
    """It starts in the background, and ends when it is stopped or when this process does."""

    def __init__(self, log: IO[str], port: int = 0, *, temporary: bool = True) -> None:
        kind = "temporary" if temporary else "lasting"
        self._log = log
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "evenhand.flows.server.main", str(port), kind],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | (_TEMPORARY_SETTINGS if temporary else {}),
            start_new_session=True,  # Ctrl-C is for the run, which still has to report its end
            text=True,
        )
        self._url: str | None = None
        self._has_spoken = Event()
        Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        """Read the line in which it says that it is ready, and then wait for its end."""
        assert self.process.stdout is not None
        with self.process.stdout as output:
            for line in output:
                if line.startswith(READY):
                    self._url = line.removeprefix(READY).strip()
                    self._has_spoken.set()
        self._has_spoken.set()
        self.process.wait()

    @property
    def started(self) -> bool:
        return self._url is not None

    def url(self, timeout: float | None = None) -> str:
        """Give its API's address, once it is ready."""
        self._has_spoken.wait(timeout)
        if self._url is None:
            raise EvenhandError(f"Prefect's server didn't start: {self._last_words()}")
        return self._url

    def _last_words(self) -> str:
        if self._log.closed:
            return "it was stopped."
        self._log.seek(0)
        log = self._log.read()
        path = Workspace.current().server_log
        path.write_text(log)  # a temporary server's log has no file until now
        last_line = log.strip().rpartition("\n")[2]
        return f"{last_line[:300] or 'it gave no reason.'} See {path}."

    def stop(self) -> None:
        for file in (self.process.stdin, self._log):
            if file:
                file.close()
        self._has_spoken.set()


@cache
def temporary_server() -> Server:
    server = Server(TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    atexit.register(server.stop)
    return server


def forget_temporary_server() -> None:
    """Stop it, if there is one, so that the next run starts another."""
    if temporary_server.cache_info().currsize:
        temporary_server().stop()
        temporary_server.cache_clear()


def start_early() -> None:
    """Start the temporary server now if a run will probably need it, since it takes seconds."""
    if not (os.environ.get("PREFECT_API_URL") or Workspace.current().server_address.exists()):
        temporary_server()
