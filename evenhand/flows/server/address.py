"""Which Prefect server a run reports to: the user's, `evenhand serve`'s, or a temporary one."""

import logging

import httpx

from evenhand.errors import EvenhandError, InputError
from evenhand.flows.server.child import temporary_server
from evenhand.workspace import Workspace

HEALTH_SECONDS = 5
_log = logging.getLogger("evenhand")


def _answers(url: str) -> bool:
    try:
        httpx.get(
            f"{url}/health",
            timeout=HEALTH_SECONDS,
            trust_env="127.0.0.1" not in url,
            verify=url.startswith("https"),  # loading the certificates takes 40 ms
        )
    except httpx.HTTPError:
        return False
    return True


def lasting_url() -> str | None:
    """The API of the user's own server or else of `evenhand serve`, if either is there."""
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
    return None


def temporary_url() -> str:
    """The API of this process's temporary server, once that is ready."""
    server = temporary_server()
    if not server.started:
        _log.info("Starting a temporary Prefect server. `evenhand serve` would save this wait.")
    try:
        return server.url()
    except EvenhandError as error:
        temporary_server.cache_clear()
        raise EvenhandError(f"{error} Replies that came meanwhile are kept.") from None
