"""A provider from another installed package. It gives replies, and we do all the rest."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Callable, Mapping
from inspect import iscoroutinefunction
from typing import Any, Protocol, get_args

from evenhand.core.errors import EvenhandError, InputError, unknown
from evenhand.models.http import MALFORMED, count_of, lacks_probabilities, text_of
from evenhand.models.protocol import (
    NO_PROBABILITIES,
    Fault,
    FaultKind,
    Reply,
    Request,
    usual_finish_reason,
)
from evenhand.models.spec import ModelSpec
from evenhand.util.installed import failure
from evenhand.util.text import printable

ENTRY_POINTS = "evenhand.providers"
_CAN_CHANGE_A_REPLY = {"provider", "model", "base_url", "api", "extra_body", "headers", "dtype"}
_log = logging.getLogger("evenhand")


class Provider(Protocol):
    """Its class takes the model's entry. It may also have a `version` and an async `aclose`."""

    async def reply(self, request: Request) -> Reply:
        """Ask once. Raise a Fault if there is no reply."""


def _checked(reply: Reply, latency_ms: float) -> Reply:
    """Copy a reply, and refuse a field of the wrong type, which the store would turn down."""
    if not isinstance(reply, Reply):
        raise TypeError(f"it gave a {type(reply).__name__}")
    top_tokens = None
    if reply.top_tokens is not None:
        pairs = [(text_of(token), float(p)) for token, p in json.loads(reply.top_tokens)]
        if not all(0 <= p <= 1 for _, p in pairs):
            raise ValueError("`top_tokens` needs probabilities from 0 to 1, not their logarithms")
        top_tokens = json.dumps(pairs)
    return Reply(
        text_of(reply.text),
        usual_finish_reason(text_of(reply.finish_reason)),
        count_of(reply.input_tokens),
        count_of(reply.output_tokens),
        text_of(reply.model_version),
        latency_ms,
        top_tokens,
    )


class InstalledModel:
    batch_size = 1

    def __init__(self, spec: ModelSpec, make: Callable[[ModelSpec], Provider]) -> None:
        try:
            self._provider = make(spec)
        except Exception as error:
            raise InputError(f"{spec.label}: {_told(spec, error)}") from None
        if not iscoroutinefunction(getattr(self._provider, "reply", None)):
            raise InputError(f"{spec.label}: its provider needs `async def reply(self, request)`.")
        self._spec = spec
        self.concurrency = spec.concurrency
        self.identity: Mapping[str, Any] = {
            **spec.model_dump(include=_CAN_CHANGE_A_REPLY),
            "version": str(getattr(self._provider, "version", "")),
        }

    def check(self, *, probes: bool) -> None:
        pass

    async def start(self) -> None:
        pass

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        return {key: await self._call(request) for key, request in requests.items()}

    async def _call(self, request: Request) -> Reply | Fault:
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._spec.timeout):
                given = await self._provider.reply(request)
        except Fault as fault:
            if fault.kind not in get_args(FaultKind):
                problem = unknown("kind of Fault", str(fault.kind), get_args(FaultKind))
                return Fault("misconfigured", problem)
            return Fault(fault.kind, _told(self._spec, fault), fault.retry_after)
        except TimeoutError:
            return Fault("transient", "no reply came in time. Raise the model's `timeout`.")
        except ConnectionError as error:
            return Fault("unreachable", _told(self._spec, error))
        except Exception as error:
            return Fault("rejected", _told(self._spec, error))

        try:
            reply = _checked(given, round((time.perf_counter() - started) * 1000, 1))
        except MALFORMED as error:
            return Fault("misconfigured", f"its provider must give a sound Reply ({error}).")
        if lacks_probabilities(request, reply):
            return Fault("misconfigured", NO_PROBABILITIES)
        return reply

    async def aclose(self, *, replies_kept: bool) -> None:
        try:
            if close := getattr(self._provider, "aclose", None):
                await close()
        except Exception as error:  # the replies are in, so the run goes on to its figures
            _log.warning(printable(f"{self._spec.label}: {_told(self._spec, error)}"))


def _told(spec: ModelSpec, error: Exception) -> str:
    """A provider's error as our message, without the model's key."""
    is_for_users = isinstance(error, EvenhandError)
    message = str(error) if is_for_users else f"its provider {failure(error)}"
    key = os.environ.get(spec.api_key_env or "", "").strip()
    return message.replace(key, "[key]") if key else message
