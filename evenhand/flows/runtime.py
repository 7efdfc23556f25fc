"""Which Prefect server a run reports to: the user's, `evenhand serve`'s, or a temporary one."""

import asyncio
import atexit
import logging
import os
import subprocess
import sys
from functools import cache
from importlib import import_module
from threading import Lock, Thread

import httpx

from evenhand.errors import EvenhandError, InputError
from evenhand.experiment.schema import Experiment
from evenhand.tasks.preflight import preflight
from evenhand.workspace import Workspace

_log = logging.getLogger("evenhand")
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
                [sys.executable, "-P", "-m", "evenhand.flows.server", str(port), kind],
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


@cache
def _temporary_server() -> Server:
    _log.info("Starting a temporary Prefect server. `evenhand serve` would save this wait.")
    server = Server()
    atexit.register(server.stop)
    return server


def _answers(url: str) -> bool:
    try:
        httpx.get(f"{url}/health", timeout=5, trust_env="127.0.0.1" not in url)
    except httpx.HTTPError:
        return False
    return True


def api_url() -> str:
    from prefect.settings import get_current_settings

    if url := get_current_settings().api.url:
        if not _answers(url):
            raise InputError(
                f"can't reach the Prefect server at {url}. Start it, or unset PREFECT_API_URL "
                "(also in your Prefect profile) to use a temporary one."
            )
        return url
    served = Workspace.current().server_address
    if served.exists() and _answers(address := served.read_text()):
        return address
    server = _temporary_server()
    for module in ("evenhand.flows.run", "evenhand.reports.drawing", "polars"):
        import_module(module)  # free, while the server starts on another core
    try:
        return server.url()
    except EvenhandError:
        _temporary_server.cache_clear()
        raise


async def run_flow(experiment: Experiment) -> str:
    # The terminal is for progress and results. Prefect's logs still reach its server.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # What is quick to find wrong is found before the wait for a server.
    await asyncio.to_thread(preflight, experiment)
    url = await asyncio.to_thread(api_url)

    from prefect.settings import PREFECT_API_URL, temporary_settings

    from evenhand.flows.run import run_experiment

    with temporary_settings({PREFECT_API_URL: url}):
        try:
            return await run_experiment(experiment)
        except httpx.HTTPError as error:
            raise EvenhandError(
                f"the Prefect server at {url} failed ({type(error).__name__}). Every reply is "
                "kept: check the server, and run the command again."
            ) from None
