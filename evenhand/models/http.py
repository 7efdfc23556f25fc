"""A model behind an HTTP API: one request, one call."""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from evenhand.core.errors import InputError
from evenhand.models.adapting import NO_ADAPTATIONS, Adaptations, Sent
from evenhand.models.endpoint import Endpoint
from evenhand.models.faults import (
    SHOWN_CHARACTERS,
    Complaint,
    Filtered,
    NotFound,
    OutOfRoom,
    RefusedSetting,
    fault_of,
)
from evenhand.models.protocol import (
    NO_PROBABILITIES,
    UNKNOWN_BILL,
    Adapted,
    Fault,
    MaybeAlone,
    Reply,
    Request,
)
from evenhand.models.refusals import declines
from evenhand.models.secrets import without_quotes
from evenhand.models.spec import ModelSpec
from evenhand.util.placeholders import as_text
from evenhand.util.text import quoted

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
_ESTIMATED = "got an error at the output limit, so their tokens are estimates"


class Dialect(Protocol):
    """How one provider words its requests and replies."""

    endpoint: Endpoint
    path: str
    has_probabilities: bool

    def body(self, request: Request) -> dict[str, Any]: ...

    def reply(self, request: Request, body: Any) -> Reply: ...

    def bill(self, body: Any) -> Reply:
        """Make a reply with nothing but what sets its price."""


def text_of(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"expected text, not {type(value).__name__}")


def name_of(value: Any) -> str | None:
    """Read a field that the reply can do without."""
    return value if isinstance(value, str) else None


def count_of(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**31 else None


def tool_calls_of(calls: Iterable[tuple[Any, Any]]) -> str | None:
    """Make `Reply.tool_calls` from names and arguments, which may be an object or its JSON."""
    listed = [{"name": text_of(name) or "", "arguments": as_text(given)} for name, given in calls]
    return json.dumps(listed) if listed else None


def lacks_probabilities(request: Request, reply: Reply) -> bool:
    if not request.probe or reply.top_tokens is not None or reply.tool_calls:
        return False
    # A gateway may give a refusal of its own, which has no tokens.
    is_marked = reply.finish_reason in ("refusal", "content_filter")
    return not (is_marked or not reply.text or declines(reply.text))


class HttpModel:
    batch_size = 1

    def __init__(self, spec: ModelSpec, dialect: Dialect) -> None:
        self._spec = spec
        self._dialect = dialect
        self._adaptations = NO_ADAPTATIONS
        self._has_given_logprobs = False
        self.identity: Mapping[str, Any] = dialect.endpoint.identity
        self.concurrency = spec.concurrency

    def check(self, *, probes: bool) -> None:
        self._dialect.endpoint.check()
        if probes and not self._dialect.has_probabilities:
            raise InputError(f"{self._spec.label}: {NO_PROBABILITIES}")

    async def start(self) -> None:
        self._dialect.endpoint.connect()

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return {key: await self._call(request) for key, request in requests.items()}

    def _to_send(self, request: Request, adaptations: Adaptations | None = None) -> Sent:
        asked = self._dialect.body(request) | dict(request.untruncated)
        return (adaptations or self._adaptations).apply(self._spec, request, asked)

    async def _call(self, request: Request) -> Reply | Fault:
        sent = self._to_send(request)
        started = time.perf_counter()
        try:
            body = await self._dialect.endpoint.send("POST", self._dialect.path, json=sent.body)
        except Fault as fault:
            return self._read_fault(request, sent, fault)
        latency_ms = round((time.perf_counter() - started) * 1000, 1)
        reply = self._read(request, sent, body)
        return replace(reply, latency_ms=latency_ms) if isinstance(reply, Reply) else reply

    def _read(self, request: Request, sent: Sent, body: str) -> Reply | Fault:
        """Read the body of a response with status 200."""
        result = self._read_as_reply(request, sent, body)
        if isinstance(result, Fault):
            with suppress(*MALFORMED):
                bill = self._dialect.bill(json.loads(body))
                if bill.input_tokens or bill.output_tokens:
                    result.bill = bill
        return result

    def _read_as_reply(self, request: Request, sent: Sent, body: str) -> Reply | Fault:
        try:
            parsed = json.loads(body)
            if error := parsed.get("error"):
                # Gateways report some failures with status 200, and the real one inside.
                status = count_of(error.get("code")) if isinstance(error, dict) else None
                return self._read_error(request, sent, status or 502, body)
            reply = self._dialect.reply(request, parsed)
        except MALFORMED:
            shown = self._start_of(body, request)
            return Fault("transient", f"the endpoint's reply isn't in the API's format: {shown}")
        if reply.is_broken_off:
            return Fault("transient", "the provider broke off its reply.")
        if lacks_probabilities(request, reply):
            return self._without_logprobs(request, sent, reply.host).with_bill(UNKNOWN_BILL)
        self._has_given_logprobs |= reply.top_tokens is not None
        hide = self._dialect.endpoint.reply_without_secrets
        return replace(
            reply,
            text=reply.text and hide(reply.text),
            model_version=reply.model_version and hide(reply.model_version),
            host=reply.host and hide(reply.host),
            adapted=sent.adapted,
            tool_calls=tool_calls_of((hide(name), hide(given)) for name, given in reply.calls),
        )

    def _start_of(self, body: str, request: Request) -> str:
        start = self._dialect.endpoint.without_secrets(body)[:SHOWN_CHARACTERS]
        shown = without_quotes(start, [request.plain_text])
        return quoted(shown) if shown else "it is empty."

    def _without_logprobs(self, request: Request, sent: Sent, host: str | None) -> Fault:
        if host:
            self._adaptations = self._adaptations.without_host(host)
            if self._to_send(request).body != sent.body:
                return Adapted("transient", f"the host {host} gives no log-probabilities.")
        if self._has_given_logprobs:
            return Fault("transient", "a reply came without its log-probabilities.")
        return Fault("misconfigured", NO_PROBABILITIES)

    def _read_error(self, request: Request, sent: Sent, status: int, body: str) -> Reply | Fault:
        body = self._dialect.endpoint.without_secrets(body)
        fault = fault_of(Complaint.read(status, body, {}, sent.body))
        return self._read_fault(request, sent, fault)

    def _read_fault(self, request: Request, sent: Sent, fault: Fault) -> Reply | Fault:
        """Turn an error that is the model's answer into a reply, and mend one that can be."""
        if isinstance(fault, Filtered):
            return Reply(None, "content_filter", 0, 0, adapted=sent.adapted)
        if isinstance(fault, OutOfRoom):
            counts = request.estimated_tokens, request.max_tokens
            return Reply(None, "length", *counts, note=_ESTIMATED, adapted=sent.adapted)
        if isinstance(fault, RefusedSetting):
            return self._adapt(request, sent, fault)
        if isinstance(fault, NotFound) and self._adaptations.hosts_without_logprobs:
            return Fault("misconfigured", f"on every host that was tried, {NO_PROBABILITIES}")
        return fault

    def _adapt(self, request: Request, sent: Sent, refusal: RefusedSetting) -> Fault:
        adaptations = self._adaptations.after(refusal, self._spec, sent.body)
        if self._to_send(request, adaptations).body != sent.body:
            self._adaptations = adaptations
            return Adapted("transient", refusal.message).with_bill(None)
        if refusal.setting == "max_tokens" or refusal.setting not in sent.body:
            # The room for a reply depends on the prompt, and a word may be quoted from that.
            return MaybeAlone(refusal.kind, refusal.message)
        return refusal

    async def aclose(self, *, replies_kept: bool) -> None:
        await self._dialect.endpoint.aclose()
