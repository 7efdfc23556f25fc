"""Which Prefect server a run reports to: the user's, `evenhand serve`'s, or a temporary one."""

import logging
import ssl

import certifi
import httpx

from evenhand.core.errors import EvenhandError, InputError
from evenhand.flows.server.child import temporary_server
from evenhand.util.workspace import Workspace

HEALTH_SECONDS = 5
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
    """The API of the user's own server or else of `evenhand serve`, if either is there."""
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
    """The API of this process's temporary server, once that is ready."""
    server = temporary_server()
    if not server.started:
        _log.info("Starting a temporary Prefect server. `evenhand serve` would save this wait.")
    try:
        return server.url()
    except EvenhandError:
        temporary_server.cache_clear()
        raise
