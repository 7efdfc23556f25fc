"""Finding the Prefect server that a run reports to, and letting go of one that is lost.

It is the user's own, or else that of `evenhand serve`, or else a temporary one.
"""

import asyncio
import logging
import ssl
from typing import Any

import certifi
import httpx

from evenhand.core.errors import EvenhandError, InputError
from evenhand.flows.server.child import forget_temporary_server, temporary_server
from evenhand.util.workspace import Workspace

START_SECONDS = 90
HEALTH_SECONDS = 5
SECONDS_BETWEEN_CHECKS = 1.5
MISSED_CHECKS = 3
_log = logging.getLogger("evenhand")


def _why_unusable(url: str) -> str | None:
    from prefect.settings import get_current_settings

    api = get_current_settings().api
    headers = {"authorization": f"Bearer {api.key.get_secret_value()}"} if api.key else {}
    try:
        verify: bool | ssl.SSLContext = False  # loading the certificates takes 40 ms
        if url.startswith("https") and not api.tls_insecure_skip_verify:
            verify = ssl.create_default_context(cafile=api.ssl_cert_file or certifi.where())
        response = httpx.get(
            f"{url.rstrip('/')}/health",
            headers=headers,
            timeout=HEALTH_SECONDS,
            trust_env="127.0.0.1" not in url,
            verify=verify,
            follow_redirects=True,
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return "has a certificate that isn't trusted. Set PREFECT_API_SSL_CERT_FILE"
        return "can't be reached. Start it"
    except OSError as error:
        return f"needs PREFECT_API_SSL_CERT_FILE, which can't be read ({error}). Mend that"
    if response.status_code in (401, 403):
        return None  # a gateway's sign-in, which Prefect's own client may know how to pass
    if response.text.strip() != "true":
        return "answers, but not as Prefect's API does. Give the address that ends in /api"
    return None


def answers(url: str) -> bool:
    return _why_unusable(url) is None


def lasting_url() -> str | None:
    """Give the API of the user's own server or else of `evenhand serve`, if either is there."""
    from prefect.settings import get_current_settings

    if url := get_current_settings().api.url:
        if problem := _why_unusable(url):
            raise InputError(
                f"the Prefect server at {url} {problem}, or unset PREFECT_API_URL (also in your "
                "Prefect profile) to use a temporary one."
            )
        return url
    served = Workspace.current().server_address
    if served.exists() and answers(address := served.read_text()):
        return address
    return None


def temporary_url() -> str:
    """Give the API of this process's temporary server, once that is ready."""
    server = temporary_server()
    if not server.started:
        _log.info("Starting a temporary Prefect server. `evenhand serve` would save this wait.")
    try:
        return server.url(timeout=START_SECONDS)
    except EvenhandError:
        forget_temporary_server()
        raise


def address_of_report(workspace: Workspace, run_id: str) -> str | None:
    """Give a report's URL, if `evenhand serve` is serving this workspace."""
    if not workspace.server_address.exists():
        return None
    origin = workspace.server_address.read_text().removesuffix("/api")
    return f"{origin}/reports/{run_id}.html"


async def wait_while_served(url: str, *tasks: asyncio.Task[Any]) -> None:
    """Wait until any of the tasks ends, or the server is lost. Prefect would try for hours."""
    missed = 0
    while missed < MISSED_CHECKS:
        done, _ = await asyncio.wait(
            tasks, timeout=SECONDS_BETWEEN_CHECKS, return_when=asyncio.FIRST_COMPLETED
        )
        if done:
            return
        is_up = await asyncio.to_thread(answers, url)
        missed = 0 if is_up else missed + 1


async def ends_while_served(task: asyncio.Task[Any], url: str) -> bool:
    """Wait for a task that talks to the server, and say whether the server heard all of it."""
    try:
        await wait_while_served(url, task)
    finally:
        await abandon(task)
    if task.cancelled() or task.exception():
        return False
    return await asyncio.to_thread(answers, url)


async def abandon(task: asyncio.Task[Any]) -> None:
    """Cancel a task until it ends. After the first time, Prefect tries to report the crash."""
    while task.cancel():
        await asyncio.wait([task], timeout=0.05)
    await asyncio.gather(task, return_exceptions=True)


def drop_unsent() -> None:
    """Empty Prefect's queues for the current server.

    Or the process would not end until each event and log line had been tried, and tried again.
    """
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker.instance(), APILogWorker.instance()):
        # This is how Prefect has a child process disown what its parent has queued.
        worker.reset_for_fork()
