"""A Prefect server on loopback, as a child process that ends when its parent does.

Prefect's own temporary server writes tracebacks to the user's terminal and outlives a killed run.
"""

import asyncio
import gc
import os
import socket
import sys
import time
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

from evenhand.flows.server.reports import with_reports
from evenhand.util.workspace import Workspace

SHUTDOWN_SECONDS = 3

_migrating = Lock()
_serving = Event()
_orphaned = Event()


def _end_with_parent() -> None:
    sys.stdin.read()
    _orphaned.set()
    with _migrating:
        if _serving.is_set():
            time.sleep(SHUTDOWN_SECONDS)
        os._exit(0)


def _bound(port: int) -> socket.socket:
    # The server of a `serve` that was just killed takes a moment to end.
    deadline = time.monotonic() + SHUTDOWN_SECONDS + 1
    while time.monotonic() < deadline:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
        time.sleep(0.1)
    sys.exit(f"port {port} is taken. Choose another with --port.")


def _listen(port: int) -> socket.socket:
    listener = _bound(port)
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    os.environ["PREFECT_UI_API_URL"] = "/api"
    # Or any page open in the user's browser could start runs.
    os.environ["PREFECT_SERVER_CORS_ALLOWED_ORIGINS"] = origin
    os.environ.setdefault("PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT", "false")
    print(f"{origin}/api", flush=True)
    return listener


async def _serve(app: Any, listener: socket.socket) -> None:
    import uvicorn
    from filelock import FileLock
    from prefect.settings import get_current_settings

    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))

    async def serve() -> None:
        with suppress(SystemExit):  # uvicorn has logged why it can't start
            await server.serve([listener])

    # Two servers that start together would both migrate Prefect's database.
    with FileLock(get_current_settings().home / "evenhand-start.lock"), _migrating:
        serving = asyncio.create_task(serve())
        while not (server.started or serving.done()):
            await asyncio.sleep(0.01)
        _serving.set()
    gc.freeze()
    gc.enable()
    if server.started:
        os.write(sys.stdout.fileno(), b"ready\n")
    while not serving.done():
        server.should_exit |= _orphaned.is_set()
        await asyncio.wait([serving], timeout=0.1)
    await serving


def main(port: int, temporary: bool) -> None:
    gc.disable()  # what is made from here until it serves is all kept
    listener = _listen(port)
    Thread(target=_end_with_parent, daemon=True).start()

    from prefect.settings import get_current_settings

    if temporary and get_current_settings().api.url:
        sys.exit("the user's Prefect profile names another.")

    from prefect.server.api.server import create_app

    app = create_app(ephemeral=temporary)
    asyncio.run(_serve(app if temporary else with_reports(app, Workspace.current()), listener))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "temporary")
    os._exit(0)
