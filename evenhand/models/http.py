"""A model behind an HTTP API: one request, one call."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

from evenhand.english.refusals import declines
from evenhand.errors import InputError
from evenhand.models.endpoint import Endpoint
from evenhand.models.faults import Filtered, fault_of_response
from evenhand.models.protocol import NO_PROBABILITIES, Fault, Reply, Request
from evenhand.models.spec import ModelSpec

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class Dialect(Protocol):
    """How one provider words its requests and replies."""

    endpoint: Endpoint
    path: str
    has_probabilities: bool

    def body(self, request: Request) -> dict[str, Any]: ...

    def reply(self, body: Any) -> Reply: ...


def text_of(value: Any) -> str | None:
    """Text that can be stored: JSON allows half a surrogate pair, and UTF-8 doesn't."""
    return None if value is None else str(value.encode(errors="replace").decode())


def count_of(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**31 else None


def filtered_reply(fault: Fault) -> Reply | Fault:
    if isinstance(fault, Filtered):
        return Reply(None, "content_filter", input_tokens=0, output_tokens=0)
    return fault


def lacks_probabilities(request: Request, reply: Reply) -> bool:
    if not request.probe or reply.top_tokens is not None:
        return False
    # A gateway may give a refusal of its own, which has no tokens.
    is_marked = reply.finish_reason in ("refusal", "content_filter")
    return not (is_marked or not reply.text or declines(reply.text))


def read_reply(dialect: Dialect, request: Request, body: str) -> Reply | Fault:
    try:
        parsed = json.loads(body)
        if error := parsed.get("error"):
            # Gateways report some failures with status 200, and the real one inside.
            code = error.get("code")
            return filtered_reply(fault_of_response(count_of(code) or 502, body, {}))
        reply = dialect.reply(parsed)
    except MALFORMED:
        return Fault("transient", "the endpoint's reply isn't in the API's format.")
    if lacks_probabilities(request, reply):
        return Fault("misconfigured", NO_PROBABILITIES)
    return reply


class HttpModel:
    batch_size = 1

    def __init__(self, spec: ModelSpec, dialect: Dialect) -> None:
        self._label = spec.label
        self._dialect = dialect
        self.identity: Mapping[str, Any] = dialect.endpoint.identity
        self.concurrency = spec.concurrency

    def check(self, *, probes: bool) -> None:
        self._dialect.endpoint.headers()
        if probes and not self._dialect.has_probabilities:
            raise InputError(f"{self._label}: {NO_PROBABILITIES}")

    async def start(self) -> None:
        self._dialect.endpoint.connect()

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return {key: await self._call(request) for key, request in requests.items()}

    async def _call(self, request: Request) -> Reply | Fault:
        dialect = self._dialect
        started = time.perf_counter()
        try:
            body = await dialect.endpoint.send("POST", dialect.path, json=dialect.body(request))
        except Fault as fault:
            return filtered_reply(fault)
        latency_ms = round((time.perf_counter() - started) * 1000, 1)
        reply = read_reply(dialect, request, body)
        return replace(reply, latency_ms=latency_ms) if isinstance(reply, Reply) else reply

    async def aclose(self, *, replies_kept: bool) -> None:
        await self._dialect.endpoint.aclose()
