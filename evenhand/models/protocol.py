"""What every provider takes and gives."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple, Protocol, Self

from evenhand.core.errors import EvenhandError
from evenhand.util.text import canonical_json, storable, storable_json

NO_TRUNCATION = {"top_p": 1, "top_k": 0, "min_p": 0}
"""The sampling settings that can keep a rare token from being drawn, at values that don't."""


class Message(NamedTuple):
    role: str
    content: str


def opening(system: str | None, prompt: str) -> tuple[Message, ...]:
    if system:
        return Message("system", system), Message("user", prompt)
    return (Message("user", prompt),)


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    temperature: float | None = None
    max_tokens: int | None = None
    sample: int | None = None
    seed: int | None = None
    probe: tuple[str, ...] = ()
    """Words whose probability as the first answer token is wanted."""
    untruncated: tuple[tuple[str, int], ...] = ()
    """Settings that let every token be drawn, for a server that would leave out the rare ones."""
    attempt: int = 0
    """How many earlier runs got a useless reply to it. Theirs stay stored under their own keys."""
    is_conversation: bool = False
    """Whether an app is given the messages as a list, and not as a text."""
    form_tokens: int = field(default=0, compare=False)
    """An estimate for the tools or the schema that the model is sent with each request."""
    cases: tuple[str, ...] = field(default=(), compare=False)
    """The user's cases that it shows. They are stored with the reply, but not in the key."""
    has_given_temperature: bool = field(default=False, compare=False)
    """Whether the user set its temperature on a strategy."""

    def settings(self, identity: Mapping[str, Any], epoch: str) -> dict[str, Any]:
        """List all that can change the reply, apart from the messages."""
        named = {
            **identity,
            "temperature": None if self.temperature is None else float(self.temperature),
            "max_tokens": self.max_tokens,
            "sample": self.sample,
            "seed": self.seed,
            "probe": self.probe,
            "untruncated": dict(self.untruncated),
            "attempt": self.attempt or None,
            "is_conversation": self.is_conversation or None,
            "epoch": epoch,
        }
        # Leaving out empty fields lets new ones be added without changing any key.
        return {name: value for name, value in named.items() if value not in (None, "", (), {})}

    @property
    def chat(self) -> list[dict[str, str]]:
        return [{"role": role, "content": content} for role, content in self.messages]

    @property
    def plain_text(self) -> str:
        """The conversation for a model that has no chat format."""
        return "\n\n".join(message.content for message in self.messages)

    @property
    def estimated_tokens(self) -> int:
        sizes = (4 + len(message.content.encode()) // 4 for message in self.messages)
        return self.form_tokens + sum(sizes)


_SETTINGS = [one.name for one in fields(Request) if one.compare and one.name != "messages"]
_settings_of = attrgetter(*_SETTINGS)


def keys_of(requests: Iterable[Request], identity: Mapping[str, Any], epoch: str) -> list[str]:
    """Hash each request. Stored replies are found by this, so a change makes users pay again."""
    written: dict[object, str] = {}  # most requests have the same settings
    keys = []
    for request in requests:
        if (settings := _settings_of(request)) not in written:
            written[settings] = canonical_json(request.settings(identity, epoch))
        content = f"[{written[settings]}, {canonical_json(request.messages)}]"
        keys.append(hashlib.sha256(content.encode()).hexdigest())
    return keys


class ToolCall(NamedTuple):
    name: str
    arguments: str
    """As the model wrote them, which is mostly JSON."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str | None
    finish_reason: str | None = "stop"
    """In OpenAI's words (stop, length, content_filter, tool_calls), or `refusal`."""
    input_tokens: int | None = None
    """Cached ones included."""
    output_tokens: int | None = None
    """Thinking included."""
    model_version: str | None = None
    latency_ms: float | None = None
    top_tokens: str | None = None
    """For a probe: JSON pairs of token and probability, at the first answer token."""
    note: str | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    host: str | None = None
    """Who served it, where a gateway spreads its calls."""
    adapted: str | None = None
    """JSON: each field that was sent otherwise than asked for. One that was left out is null."""
    tier: str | None = None
    """The provider's name for the level of service, which sets the price."""
    tool_calls: str | None = None
    """JSON: the `name` and the `arguments` of each."""

    @property
    def calls(self) -> list[ToolCall]:
        listed = json.loads(self.tool_calls) if self.tool_calls else ()
        return [ToolCall(call["name"], call["arguments"]) for call in listed]

    @property
    def shown(self) -> str:
        """Its text and its tool calls, for a person to read."""
        calls = [f"{name}({arguments})" for name, arguments in self.calls]
        return "\n\n".join(filter(None, (self.text, *calls)))

    @property
    def is_broken_off(self) -> bool:
        """Whether the provider gave up midway, for reasons of its own."""
        return self.finish_reason == "error"

    @property
    def has_top_tokens(self) -> bool:
        return self.top_tokens not in (None, "[]")

    @property
    def is_empty(self) -> bool:
        """Whether it holds nothing, and gives no reason for that."""
        has_reason = self.finish_reason in ("length", "refusal", "content_filter")
        has_content = (self.text or "").strip() or self.tool_calls or self.has_top_tokens
        return not (has_content or has_reason)


_FINISH_REASONS = {
    "content_filter": "content_filter.*|safety|recitation|prohibited_content|blocklist|spii"
    "|sensitive|guardrail_intervened",
    "length": "length|max_tokens|model_length|model_context_window_exceeded",
    "error": "error|network_error|insufficient_system_resource|abort(ed)?|cancell?ed|timeout"
    "|schema_enforcement_failed|pause_turn|malformed_.*",
    "stop": "stop|end_turn|stop_sequence",
    "tool_calls": "tool_calls|tool_use|function_call",
}


@lru_cache(maxsize=64)
def usual_finish_reason(given: str | None) -> str | None:
    """Translate a provider's word into OpenAI's. One that is unknown stays as it is."""
    for usual, synonyms in _FINISH_REASONS.items():
        if given and re.fullmatch(synonyms, given, re.I | re.S):
            return usual
    return given


FaultKind = Literal[
    "transient",  # worth asking again
    "throttled",  # worth asking again, once every worker has paused
    "unreachable",  # nothing is listening
    "too_long",  # this prompt can never fit
    "rejected",  # this request was turned down
    "misconfigured",  # no request can succeed until the user changes something
    "exhausted",  # a quota or a budget is spent
]


UNKNOWN_BILL = Reply(None)
"""For a try that may have been billed, though no count of its tokens came back."""


class Fault(EvenhandError):
    """Why there is no reply. Faults are never stored, so the next run asks again."""

    def __init__(self, kind: FaultKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, retry_after)
        self.kind = kind
        self.message = message
        self.retry_after = retry_after
        self.bill = UNKNOWN_BILL if kind == "transient" else None
        """What the try cost. It is None only where the request was turned away, or never left."""

    def with_bill(self, bill: Reply | None) -> Self:
        self.bill = bill
        return self

    def __str__(self) -> str:
        return self.message

    @property
    def may_pass(self) -> bool:
        """Whether the same request may succeed a little later."""
        return self.kind in ("transient", "throttled", "unreachable")

    @property
    def is_costly(self) -> bool:
        """Whether the model did the work, and would most likely be paid for it again."""
        return self.bill not in (None, UNKNOWN_BILL)


class NoResponse(Fault):
    """The request was sent, and nothing says what became of it."""


class TimedOut(NoResponse):
    """Either we gave up waiting or a gateway did, while the model went on."""

    @property
    def is_costly(self) -> bool:
        return True


class AppError(Fault):
    """The user's own app failed on this text, which says little about its other texts."""

    def __init__(self, kind: FaultKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, retry_after)
        self.bill = UNKNOWN_BILL  # it may have called a model of its own first


class MaybeAlone(Fault):
    """It reads as if no request can succeed, but may hold for this one alone, as a 403 may."""


class Adapted(Fault):
    """A setting was turned down, and the next try sends another. It uses up no retry."""


_TEXT_FIELDS = ("text", "finish_reason", "model_version", "host", "tier")
_JSON_FIELDS = ("top_tokens", "adapted", "tool_calls")


def as_storable(result: Reply | Fault) -> Reply | Fault:
    """Mend the halves of surrogate pairs in what a model gave. JSON has them, UTF-8 can't."""
    if isinstance(result, Fault):
        result.message = storable(result.message)
        return result
    mended: dict[str, Any] = {}
    for name in _TEXT_FIELDS:
        if (text := getattr(result, name)) and not text.isascii():
            mended[name] = storable(text)
    for name in _JSON_FIELDS:
        if (text := getattr(result, name)) and "\\ud" in text:
            mended[name] = storable_json(text)
    return replace(result, **mended) if mended else result


class Model(Protocol):
    identity: Mapping[str, Any]
    """The settings that can change a reply, for the key."""
    batch_size: int
    """How many requests `complete` takes at once."""
    concurrency: int
    """How many calls of `complete` may be under way."""

    def check(self, *, probes: bool) -> None:
        """Raise InputError for whatever can be found wrong before the first call."""

    async def start(self) -> None:
        """Get ready, before requests are paced: any that waited for this would go in a burst."""

    async def complete(self, requests: Mapping[str, Request]) -> Mapping[str, Reply | Fault]:
        """Try each request once, by key. A Fault that is raised holds for all of them."""

    async def aclose(self, *, replies_kept: bool) -> None:
        """Release everything. `replies_kept` says that all replies given so far are on disk."""


NO_PROBABILITIES = (
    "the model gives no log-probabilities, so P(yes) can't be read. "
    "Set `probabilities: sampling` on the benchmark to estimate it from samples."
)
