"""HTTP requests to one address, with no cookies and no redirects."""

from collections.abc import Callable, Mapping
from io import BytesIO
from ssl import SSLContext
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from httpx import create_ssl_context

from evenhand.models.protocol import UNKNOWN_BILL, Fault, NoResponse, TimedOut

MAX_CONNECT_SECONDS = 10
KEEP_ALIVE_SECONDS = 5
MAX_REPLY_BYTES = 32_000_000
MAX_BULK_BYTES = 2_000_000_000


class Response(NamedTuple):
    status: int
    body: str
    headers: Mapping[str, str]

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300


def _proxy_for(url: str) -> str | None:
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme, proxies.get("all"))
    if not proxy or proxy_bypass(address.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _authorities() -> SSLContext:
    """Load certifi's authorities, or those in SSL_CERT_FILE."""
    try:
        return create_ssl_context()
    except OSError as error:
        raise Fault("misconfigured", f"can't read SSL_CERT_FILE: {error.strerror}.") from None


class Connection:
    """On aiohttp itself: a layer of httpx over it makes each call a third slower."""

    def __init__(
        self, url: str, headers: Mapping[str, str], timeout: float, *, bulk: bool = False
    ) -> None:
        """`timeout` bounds a whole call. For the `bulk` files of a batch, it bounds a silence."""
        self._url, _, query = url.partition("?")
        self._query = query and f"?{query}"
        self._max_bytes = MAX_BULK_BYTES if bulk else MAX_REPLY_BYTES
        proxy = _proxy_for(url)
        # Never the session's own headers: aiohttp would show those to the proxy, key and all.
        self._headers = {"user-agent": "evenhand", "accept-encoding": "identity", **headers}
        self._options: dict[str, Any] = {"proxy": proxy, "allow_redirects": False}
        is_secure = "https" in (urlsplit(url).scheme, urlsplit(proxy or "").scheme)
        connector = aiohttp.TCPConnector(
            limit=0,
            keepalive_timeout=KEEP_ALIVE_SECONDS,
            ssl=_authorities() if is_secure else True,
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(
                total=None if bulk else timeout,
                connect=MAX_CONNECT_SECONDS,
                sock_read=timeout if bulk else None,
            ),
        )

    async def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str],
        json: Any = None,
        form: Callable[[], aiohttp.FormData] | None = None,
    ) -> Response:
        """Send a request, and raise a Fault if no whole response comes.

        A form is made for each try, since sending uses it up.
        """
        # Azure's portal gives an address with the path at its end.
        url = self._url.removesuffix(path) + path + self._query
        options = {"headers": {**self._headers, **headers}, "json": json, "data": form and form()}
        try:
            async with self._session.request(method, url, **self._options, **options) as response:
                body = await self._read(response)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _fault_of(error, self._url) from None
        return Response(response.status, body.decode(errors="replace"), response.headers)

    async def _read(self, response: aiohttp.ClientResponse) -> bytearray:
        body = bytearray()
        while part := await response.content.readany():
            body += part
            if len(body) > self._max_bytes:
                limit = f"{self._max_bytes / 1e6:,g} MB"
                problem = f"the reply from {self._url} is over the limit of {limit}."
                raise Fault("rejected", problem).with_bill(UNKNOWN_BILL)
        return body

    async def aclose(self) -> None:
        await self._session.close()


def file_form(name: str, content: str, content_type: str, **fields: str) -> aiohttp.FormData:
    form = aiohttp.FormData(fields)
    form.add_field("file", BytesIO(content.encode()), filename=name, content_type=content_type)
    return form


def _fault_of(error: Exception, url: str) -> Fault:
    if isinstance(error, aiohttp.ClientSSLError):
        fix = "Check `base_url`; for a private authority, set SSL_CERT_FILE."
        return Fault("misconfigured", f"no secure connection to {url}. {fix}")
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        fix = "Check that the server is running, and `base_url`."
        return Fault("unreachable", f"can't connect to {url}. {fix}")
    if isinstance(error, TimeoutError):
        return TimedOut(
            "transient", f"no reply came from {url} in time. Raise the model's `timeout`."
        )
    return NoResponse("transient", f"the connection to {url} broke ({type(error).__name__}).")
