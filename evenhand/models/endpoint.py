"""Where an HTTP model is, which key it gets, and what its responses mean."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from http import HTTPStatus
from importlib.resources import files
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import yaml

from evenhand.core.errors import InputError
from evenhand.models.faults import Complaint, fault_of
from evenhand.models.key_command import Key, KeyCommand, is_hopeless
from evenhand.models.protocol import NO_TRUNCATION
from evenhand.models.secrets import (
    is_ordinary,
    is_secret_name,
    keys_in,
    typed_secrets,
    without_keys,
)
from evenhand.models.spec import ModelSpec, Secret

if TYPE_CHECKING:
    from evenhand.models.connection import Connection, Response


@dataclass(frozen=True)
class Preset:
    protocol: str
    base_url: str | None = None
    key_env: str | None = None
    key_header: str = "authorization"
    token_header: str | None = None
    hosts: tuple[str, ...] = ()
    token_limit: str = "max_tokens"
    batch: bool = False
    truncates_by: tuple[str, ...] = ()

    def is_own_address(self, url: str) -> bool:
        parts = urlsplit(url)
        is_own_host = any(f".{parts.hostname}".endswith(f".{host}") for host in self.hosts)
        return parts.scheme == "https" and is_own_host


@cache
def presets() -> dict[str, Preset]:
    listed = yaml.safe_load((files("evenhand.models") / "presets.yaml").read_text("utf-8"))
    return {name: Preset(**fields) for name, fields in listed.items()}


def untruncated_sampling(spec: ModelSpec) -> tuple[tuple[str, int], ...]:
    """Give the settings that a share of sampled replies needs to estimate a probability.

    By their own defaults, servers such as vLLM and llama.cpp never draw a rare answer.
    """
    preset = presets().get(spec.provider)
    if preset is None:
        return ()
    is_known = preset.is_own_address(spec.base_url or preset.base_url or "")
    names = preset.truncates_by if is_known else NO_TRUNCATION
    return tuple((name, NO_TRUNCATION[name]) for name in names if name not in spec.extra_body)


def _carrying(key: str, header: str) -> dict[str, str]:
    return {header: f"Bearer {key}" if header == "authorization" else key}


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
        self.is_providers_own = self.preset.is_own_address(url)
        command = spec.api_key_command
        self._command = KeyCommand(spec.label, command) if command else None
        takes_own_key = self.is_providers_own and not self._command
        self._key_env = spec.api_key_env or (self.preset.key_env if takes_own_key else None)
        self._plain_headers = {
            name.lower(): value for name, value in spec.headers.items() if isinstance(value, str)
        }
        self.identity = {
            "provider": spec.provider,
            "address": url,
            "model": spec.model,
            "api": spec.api,
            "extra_body": spec.extra_body,
            "headers": self._plain_headers,
        }
        self._read_secrets: set[str] = set()

    def check(self) -> None:
        """Raise InputError if a key is missing, or can't be sent."""
        self._read_variables()
        if self._command:
            self._command.check()

    def _read_variables(self) -> None:
        self.headers()
        self.with_secrets([self._spec.extra_body, self._spec.body])

    def _secret(self, variable: str) -> str:
        if value := os.environ.get(variable, "").strip():
            self._read_secrets.add(value)
            return value
        raise InputError(f"{self._spec.label} needs a key. Set the variable {variable}.")

    def _does_without(self, variable: str) -> bool:
        """Say whether a token in `headers` stands in for the provider's key, as on Azure."""
        names = {name.lower() for name in self._spec.headers}
        has_other = bool(names & {"authorization", self.preset.key_header})
        return has_other and not (self._spec.api_key_env or os.environ.get(variable, "").strip())

    def headers(self) -> dict[str, str]:
        headers = {**self._protocol_headers, **self._plain_headers}
        if self._key_env and not self._does_without(self._key_env):
            headers |= _carrying(self._secret(self._key_env), self.preset.key_header)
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
    def extra_body(self) -> dict[str, Any]:
        return dict(self.with_secrets(self._spec.extra_body))

    def with_secrets(self, value: Any, name: str = "") -> Any:
        """Replace each `api_key: {env: VARIABLE}` in a body by that variable's value."""
        if isinstance(value, list):
            return [self.with_secrets(inner) for inner in value]
        if not isinstance(value, dict):
            return value
        if value.keys() == {"env"} and is_secret_name(name):
            return self._secret(str(value["env"]))
        return {field: self.with_secrets(inner, field) for field, inner in value.items()}

    @cached_property
    def _keys(self) -> set[str]:
        self._read_variables()
        typed = typed_secrets([self._plain_headers, self._spec.extra_body, self._spec.body])
        values = self._read_secrets | {value for _, value in typed}
        return {key for value in values for key in keys_in(value)}

    @cached_property
    def _unusual_keys(self) -> set[str]:
        """Without one such as "placeholder", which a good reply may hold by chance."""
        return {key for key in self._keys if not is_ordinary(key)}

    @property
    def _printed_keys(self) -> set[str]:
        return self._command.values if self._command else set()

    def without_secrets(self, error: str) -> str:
        return without_keys(error, self._keys | self._printed_keys)

    def reply_without_secrets(self, reply: str) -> str:
        printed = {key for key in self._printed_keys if not is_ordinary(key)}
        return without_keys(reply, self._unusual_keys | printed)

    def connect(self) -> "Connection":
        # aiohttp is slow to import, and a run whose replies are all stored has no use for it.
        if self._connection is None:
            from evenhand.models.connection import Connection

            spec = self._spec
            self._connection = Connection(self.url, self.headers(), spec.timeout, bulk=spec.batch)
        return self._connection

    def _header_for(self, key: Key) -> dict[str, str]:
        is_a_web_token = key.value.startswith("eyJ")  # as Entra's are, for any provider's models
        usual = self.preset.token_header or self.preset.key_header
        return _carrying(key.value, "authorization" if is_a_web_token else usual)

    async def request(self, method: str, path: str, **content: Any) -> "Response":
        """Send a request. After a 401, it goes again with a new key if a command gives those."""
        if self._command is None:
            return await self.connect().request(method, path, {}, **content)
        refused: list[Key] = []
        while True:
            key = await self._command.key(refused[-1] if refused else None)
            response = await self.connect().request(method, path, self._header_for(key), **content)
            if response.status != HTTPStatus.UNAUTHORIZED:
                key.has_worked = True
                return response
            refused.append(key)
            if is_hopeless(refused):
                return response

    async def send(self, method: str, path: str, **content: Any) -> str:
        """Give the body of a successful response, and raise any other as a Fault."""
        response = await self.request(method, path, **content)
        if response.is_success:
            return response.body
        error = self.without_secrets(response.body)
        sent = content.get("json")
        raise fault_of(Complaint.read(response.status, error, response.headers, sent))

    async def aclose(self) -> None:
        if self._connection:
            await self._connection.aclose()
