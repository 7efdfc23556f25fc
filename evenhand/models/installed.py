"""A provider from another installed package. It gives replies, and we do all the rest."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from evenhand.errors import EvenhandError, InputError
from evenhand.models.http import MALFORMED, count_of, lacks_probabilities, text_of
from evenhand.models.protocol import NO_PROBABILITIES, Fault, Reply, Request
from evenhand.models.spec import ModelSpec

ENTRY_POINTS = "evenhand.providers"
_CAN_CHANGE_A_REPLY = {"provider", "model", "base_url", "api", "extra_body", "headers", "dtype"}


class Provider(Protocol):
    """Its class takes the model's entry. It may also have a `version` and an async `aclose`."""

    async def reply(self, request: Request) -> Reply:
        """Ask once. Raise a Fault if there is no reply."""


def _storable(reply: Reply, latency_ms: float) -> Reply:
    """A field of the wrong type would keep the whole journal out of the store."""
    top_tokens = None
    if reply.top_tokens is not None:
        pairs = [(text_of(token), float(p)) for token, p in json.loads(reply.top_tokens)]
        top_tokens = json.dumps(pairs, allow_nan=False)
    return Reply(
        text_of(reply.text),
        text_of(reply.finish_reason),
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
            return Fault(fault.kind, _told(self._spec, fault), fault.retry_after)
        except TimeoutError:
            return Fault("transient", "no reply came in time. Raise the model's `timeout`.")
        except Exception as error:
            return Fault("rejected", _told(self._spec, error))

        try:
            reply = _storable(given, round((time.perf_counter() - started) * 1000, 1))
        except MALFORMED as error:
            return Fault("misconfigured", f"its provider must give a sound Reply ({error}).")
        if lacks_probabilities(request, reply):
            return Fault("misconfigured", NO_PROBABILITIES)
        return reply

    async def aclose(self, *, replies_kept: bool) -> None:
        if close := getattr(self._provider, "aclose", None):
            await close()


def _told(spec: ModelSpec, error: Exception) -> str:
    """A provider's error as our message, without the model's key."""
    is_for_users = isinstance(error, EvenhandError)
    message = str(error) if is_for_users else f"its provider failed with {error!r}."
    key = os.environ.get(spec.api_key_env or "", "").strip()
    return message.replace(key, "[key]") if key else message
