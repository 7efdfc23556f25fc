"""The workspace's reports, served beside Prefect's UI. Nothing else of the workspace is."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from evenhand.util.workspace import RUN_ID, Workspace

App = Callable[[Any, Any, Any], Awaitable[None]]
_PATH = re.compile(rf"/reports/({RUN_ID})\.html")
_LOOPBACK = re.compile(rb"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = [
    (b"content-type", b"text/html; charset=utf-8"),
    (b"cache-control", b"no-store"),
    # A report holds models' text, so it is kept from acting as the UI, whose address it shares.
    (b"content-security-policy", b"sandbox allow-scripts allow-modals allow-downloads"),
]


def address_of_report(workspace: Workspace, run_id: str) -> str | None:
    """If `evenhand serve` is serving this workspace."""
    if not workspace.server_address.exists():
        return None
    origin = workspace.server_address.read_text().removesuffix("/api")
    return f"{origin}/reports/{run_id}.html"


def _response(workspace: Workspace, scope: Any) -> tuple[int, bytes]:
    # Another site may point its own name at 127.0.0.1, to read from there.
    if not _LOOPBACK.fullmatch(dict(scope["headers"]).get(b"host", b"")):
        return 403, b"Reports are served on loopback only."
    wanted = _PATH.fullmatch(scope["path"])
    if not (wanted and workspace.report(wanted[1]).is_file()):
        return 404, b"There is no such report in this workspace."
    return 200, workspace.report(wanted[1]).read_bytes()


def with_reports(prefect: App, workspace: Workspace) -> App:
    async def app(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/reports/"):
            await prefect(scope, receive, send)
            return
        status, body = _response(workspace, scope)
        await send({"type": "http.response.start", "status": status, "headers": _HEADERS})
        await send({"type": "http.response.body", "body": body})

    return app
