"""Where an HTTP model is, which key it gets, and the client that reaches it."""

import os
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
import yaml
from httpx_aiohttp import AiohttpTransport

from evenhand.errors import InputError
from evenhand.models.faults import fault_of_error, fault_of_response
from evenhand.models.spec import ModelSpec, Secret

MAX_CONNECT_SECONDS = 10
_parsed = lru_cache(httpx.URL)


@dataclass(frozen=True)
class Preset:
    protocol: str
    base_url: str | None = None
    key_env: str | None = None
    key_header: str = "authorization"
    hosts: tuple[str, ...] = ()
    token_limit: str = "max_tokens"
    batch: bool = False


@cache
def presets() -> dict[str, Preset]:
    listed = yaml.safe_load((files("evenhand.models") / "presets.yaml").read_text("utf-8"))
    return {name: Preset(**fields) for name, fields in listed.items()}


class Endpoint:
    def __init__(self, spec: ModelSpec, headers: dict[str, str]) -> None:
        self._spec = spec
        self._protocol_headers = headers
        self.preset = presets()[spec.provider]
        url = spec.base_url or self.preset.base_url
        if url is None:
            raise InputError(f"{spec.label}: this provider has no fixed address. Set `base_url`.")
        self.url = url
        parts = urlsplit(url)
        self.is_providers_own = parts.scheme == "https" and any(
            f".{parts.hostname}".endswith(f".{host}") for host in self.preset.hosts
        )
        self._key_env = spec.api_key_env or (self.preset.key_env if self.is_providers_own else None)
        self._plain_headers = {k.lower(): v for k, v in spec.headers.items() if isinstance(v, str)}
        self.identity = {
            "provider": spec.provider,
            "address": url,
            "model": spec.model,
            "api": spec.api,
            "extra_body": spec.extra_body,
            "headers": self._plain_headers,
        }

    def _secret(self, variable: str) -> str:
        if value := os.environ.get(variable, "").strip():
            return value
        raise InputError(f"{self._spec.label} needs a key. Set the variable {variable}.")

    def headers(self) -> dict[str, str]:
        headers = {**self._protocol_headers, **self._plain_headers}
        if self._key_env:
            bearer = "Bearer " if self.preset.key_header == "authorization" else ""
            headers[self.preset.key_header] = bearer + self._secret(self._key_env)
        for name, value in self._spec.headers.items():
            if isinstance(value, Secret):
                headers[name.lower()] = self._secret(value.env)
        for name, text in headers.items():
            if not ((name + text).isascii() and (name + text).isprintable()):
                raise InputError(
                    f"{self._spec.label}: the header {name!r} must be one line of ASCII text. "
                    "Check its value, or the variable that it is read from."
                )
        return headers

    @cached_property
    def _secrets(self) -> list[str]:
        variables = [
            value.env for value in self._spec.headers.values() if not isinstance(value, str)
        ]
        values = (self._secret(name).split()[-1] for name in [self._key_env, *variables] if name)
        # Local servers are given words such as "none" or "ollama" for keys; those stay as they are.
        return [value for value in values if len(value) >= 8]

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    @cached_property
    def _transport(self) -> httpx.AsyncBaseTransport:
        # httpx's own pool collapses beyond a few dozen connections, and its client's cookies and
        # redirects, which we don't want, take a third of the time of a call.
        address, proxies = urlsplit(self.url), getproxies()
        proxy = (
            None
            if proxy_bypass(address.netloc)
            else proxies.get(address.scheme, proxies.get("all"))
        )
        return AiohttpTransport(
            limits=httpx.Limits(max_connections=None),
            proxy=httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}") if proxy else None,
        )

    @cached_property
    def _fixed(self) -> dict[str, Any]:
        timeout = httpx.Timeout(self._spec.timeout, connect=MAX_CONNECT_SECONDS)
        headers = httpx.Headers({"user-agent": "evenhand", "accept": "*/*"} | self.headers())
        return {"headers": headers, "extensions": {"timeout": timeout.as_dict()}}

    async def send(self, method: str, path: str, **content: Any) -> str:
        """The body of a successful response. Anything else is raised as a Fault."""
        request = httpx.Request(method, _parsed(self.url + path), **self._fixed, **content)
        try:
            response = await self._transport.handle_async_request(request)
            try:
                await response.aread()
            finally:
                await response.aclose()
        except Exception as error:  # the transport lets some of aiohttp's own errors through
            raise fault_of_error(error, self.url) from None
        body = self.without_secrets(response.content.decode(errors="replace"))
        if not response.is_success:
            raise fault_of_response(response.status_code, body, response.headers)
        return body

    async def aclose(self) -> None:
        if "_transport" in vars(self):
            await self._transport.aclose()
