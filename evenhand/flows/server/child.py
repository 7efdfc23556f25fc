"""A Prefect server in a child process. This module imports little, so that one can start early."""

import atexit
import os
import subprocess
import sys
from functools import cache
from tempfile import TemporaryFile
from threading import Lock, Thread
from typing import IO

from evenhand.core.errors import EvenhandError
from evenhand.util.workspace import Workspace

_STARTING = Lock()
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
        Thread(target=self.process.wait, daemon=True).start()
        self._url: str | None = None

    @property
    def started(self) -> bool:
        return self._url is not None

    def url(self) -> str:
        """Its API's address, once it is ready."""
        assert self.process.stdout is not None
        with _STARTING:
            if self._url is None:
                url = self.process.stdout.readline().strip()
                if "ready\n" not in iter(self.process.stdout.readline, ""):
                    raise EvenhandError(f"Prefect's server didn't start: {self._last_words()}")
                self._url = url
        return self._url

    def _last_words(self) -> str:
        self._log.seek(0)
        log = self._log.read()
        path = Workspace.current().server_log
        path.write_text(log)  # a temporary server's log has no file until now
        last_line = log.strip().rpartition("\n")[2]
        return f"{last_line[:300]} See {path}."

    def stop(self) -> None:
        for file in (self.process.stdin, self.process.stdout, self._log):
            if file:
                file.close()


@cache
def temporary_server() -> Server:
    server = Server(TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    atexit.register(server.stop)
    return server


def start_early() -> None:
    """Start the temporary server now if a run will probably need it, since it takes seconds."""
    if not (os.environ.get("PREFECT_API_URL") or Workspace.current().server_address.exists()):
        temporary_server()
