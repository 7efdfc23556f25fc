"""Where an HTTP model is, which key it gets, and what its responses mean."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import yaml

from evenhand.errors import InputError
from evenhand.models.faults import fault_of_response
from evenhand.models.spec import ModelSpec, Secret

if TYPE_CHECKING:
    from evenhand.models.connection import Connection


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
    def __init__(
        self, spec: ModelSpec, headers: dict[str, str], preset: Preset | None = None
    ) -> None:
        self._spec = spec
        self._protocol_headers = headers
        self._connection: Connection | None = None
        self.preset = preset or presets()[spec.provider]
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

    def connect(self) -> "Connection":
        # aiohttp is slow to import, and a run whose replies are all stored has no use for it.
        if self._connection is None:
            from evenhand.models.connection import Connection

            self._connection = Connection(self.url, self.headers(), self._spec.timeout)
        return self._connection

    async def send(self, method: str, path: str, **content: Any) -> str:
        """The body of a successful response. Anything else is raised as a Fault."""
        response = await self.connect().request(method, path, **content)
        body = self.without_secrets(response.body)
        if not 200 <= response.status < 300:
            raise fault_of_response(response.status, body, response.headers)
        return body

    async def aclose(self) -> None:
        if self._connection:
            await self._connection.aclose()
