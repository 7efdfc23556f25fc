"""A Prefect server in a child process."""

import os
import subprocess
import sys
from threading import Lock, Thread

from evenhand.errors import EvenhandError
from evenhand.workspace import Workspace

_STARTING = Lock()
_TEMPORARY_SETTINGS = {
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}


class Server:
    """A server in a child process. It starts in the background, while the parent imports."""

    def __init__(self, port: int = 0, *, temporary: bool = True) -> None:
        self._log_file = Workspace.current().home / "prefect-server.log"
        kind = "temporary" if temporary else "lasting"
        with self._log_file.open("w") as log:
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
                    reason = self._log_file.read_text(errors="replace").strip().rpartition("\n")[2]
                    raise EvenhandError(f"Prefect's server didn't start: {reason[:300]}")
                self._url = url
        return self._url

    def stop(self) -> None:
        for pipe in (self.process.stdin, self.process.stdout):
            if pipe:
                pipe.close()
