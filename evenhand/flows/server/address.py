"""Which Prefect server a run reports to: the user's, `evenhand serve`'s, or a temporary one."""

import atexit
import logging
from functools import cache
from importlib import import_module

import httpx

from evenhand.errors import EvenhandError, InputError
from evenhand.flows.server.child import Server
from evenhand.workspace import Workspace

_log = logging.getLogger("evenhand")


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
    for module in ("evenhand.flows.pipeline", "evenhand.reports.drawing"):
        import_module(module)  # free, while the server starts on another core
    try:
        return server.url()
    except EvenhandError:
        _temporary_server.cache_clear()
        raise
