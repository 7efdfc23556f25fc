"""From a model's entry in the experiment to the provider that serves it.

A provider from another installed package only gives replies. `InstalledModel` does all the rest.
"""

import asyncio
import json
import logging
import os
import time
from collections.abc import Callable, Mapping
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any, Protocol, get_args

from evenhand.core.errors import EvenhandError, InputError, unknown
from evenhand.models.anthropic import Anthropic
from evenhand.models.batches import BatchDialect, BatchModel
from evenhand.models.decisions import Decisions
from evenhand.models.endpoint import presets
from evenhand.models.exceptions import outage_behind
from evenhand.models.function import FunctionModel
from evenhand.models.hf import LocalModel
from evenhand.models.http import (
    MALFORMED,
    HttpModel,
    count_of,
    lacks_probabilities,
    text_of,
    tool_calls_of,
)
from evenhand.models.openai import OpenAI
from evenhand.models.protocol import (
    NO_PROBABILITIES,
    UNKNOWN_BILL,
    Fault,
    FaultKind,
    Model,
    Reply,
    Request,
    TimedOut,
    usual_finish_reason,
)
from evenhand.models.responses import Responses
from evenhand.models.secrets import without_keys
from evenhand.models.service import ServiceModel
from evenhand.models.spec import APPS, ModelSpec
from evenhand.util import installed
from evenhand.util.installed import failure
from evenhand.util.text import printable

_NO_BATCHES = "only openai and anthropic take `batch`. Remove it."
ENTRY_POINTS = "evenhand.providers"
_CAN_CHANGE_A_REPLY = {"provider", "model", "base_url", "api", "extra_body", "headers", "dtype"}
_log = logging.getLogger("evenhand")


def open_model(spec: ModelSpec, batch_jobs: Path) -> Model:
    """Pick the provider. Nothing is loaded or connected to until the model is used."""
    if spec.provider == "hf":
        return LocalModel(spec)
    if spec.is_app:
        return FunctionModel(spec) if spec.provider == "python" else ServiceModel(spec)
    if spec.provider not in presets():
        return _open_installed(spec)
    preset = presets()[spec.provider]
    dialect: BatchDialect
    if preset.protocol == "anthropic":
        dialect = Anthropic(spec)
    elif spec.api == "decisions":
        return HttpModel(spec, Decisions(spec))
    else:
        dialect = Responses(spec) if spec.api == "responses" else OpenAI(spec)
    if not spec.batch:
        return HttpModel(spec, dialect)
    if not preset.batch:
        raise InputError(f"{spec.label}: {_NO_BATCHES}")
    return BatchModel(spec, dialect, batch_jobs)


def _open_installed(spec: ModelSpec) -> Model:
    offered = installed.names(ENTRY_POINTS)
    if spec.provider not in offered:
        known = ["hf", *presets(), *APPS, *offered]
        raise InputError(f"{spec.label}: {unknown('provider', spec.provider, known)}")
    if spec.batch:
        raise InputError(f"{spec.label}: {_NO_BATCHES}")
    if spec.api_key_command:
        raise InputError(f"{spec.label}: this provider takes no `api_key_command`. Remove it.")
    return InstalledModel(spec, installed.load(ENTRY_POINTS, spec.provider))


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
        cache_read_tokens=count_of(reply.cache_read_tokens),
        cache_write_tokens=count_of(reply.cache_write_tokens),
        host=text_of(reply.host),
        tool_calls=tool_calls_of(reply.calls),
    )


class InstalledModel:
    batch_size = 1

    def __init__(self, spec: ModelSpec, make: Callable[[ModelSpec], Provider]) -> None:
        try:
            self._provider = make(spec)
        except Exception as error:
            raise InputError(f"{spec.label}: {_message_of(spec, error)}") from None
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
            return Fault(fault.kind, _message_of(self._spec, fault), fault.retry_after)
        except TimeoutError:
            return TimedOut("transient", "no reply came in time. Raise the model's `timeout`.")
        except ConnectionError as error:
            bill = None if isinstance(error, ConnectionRefusedError) else UNKNOWN_BILL
            return Fault("unreachable", _message_of(self._spec, error)).with_bill(bill)
        except Exception as error:
            message = _message_of(self._spec, error)
            rejection = Fault("rejected", message).with_bill(UNKNOWN_BILL)
            return outage_behind(error, message) or rejection

        try:
            reply = _checked(given, round((time.perf_counter() - started) * 1000, 1))
        except MALFORMED as error:
            problem = f"its provider must give a sound Reply ({error})."
            return Fault("misconfigured", problem).with_bill(UNKNOWN_BILL)
        if lacks_probabilities(request, reply):
            return Fault("misconfigured", NO_PROBABILITIES).with_bill(reply)
        return reply

    async def aclose(self, *, replies_kept: bool) -> None:
        try:
            if close := getattr(self._provider, "aclose", None):
                await close()
        except Exception as error:  # the replies are in, so the run goes on to its figures
            _log.warning(printable(f"{self._spec.label}: {_message_of(self._spec, error)}"))


def _message_of(spec: ModelSpec, error: Exception) -> str:
    """Word a provider's error as our message, without the model's key."""
    is_for_users = isinstance(error, EvenhandError)
    message = str(error) if is_for_users else f"its provider {failure(error)}"
    key = os.environ.get(spec.api_key_env or "", "").strip()
    return without_keys(message, [key] if key else [])
