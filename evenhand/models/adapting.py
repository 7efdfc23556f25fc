"""Changing a setting that evenhand chose, once a model has turned it down.

A request keeps its key, so a rerun finds the reply without being turned down again. The reply says
what was changed. A setting that the user gave is never changed: its refusal stops the model.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from evenhand.models.faults import RefusedSetting
from evenhand.models.protocol import NO_TRUNCATION, Reply, Request
from evenhand.models.spec import ModelSpec

FEWER_TOP_LOGPROBS = 5
"""What to try when a refusal gives no number."""
SMALLEST_LIMIT = 16
LARGEST_MINIMUM = 1024
MOST_HOSTS_TO_AVOID = 16
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
TOKEN_LIMITS = (*_OTHER_NAME, "max_output_tokens")
_AT_LEAST = re.compile(r"at least|greater than or equal|>=|minimum", re.I)
_AT_MOST = re.compile(r"at most|less than|<=|too (large|high)|maximum|between|range", re.I)
_OF_ONE_PROMPT = re.compile(r"\b(prompt|input|messages|context|remaining)\b", re.I)
_NOT_KNOWN = re.compile(r"support|unrecognized|unknown|not (permitted|allowed)|\buse\b", re.I)

Body = dict[str, Any]


def _may_drop_temperature(spec: ModelSpec, request: Request) -> bool:
    is_the_models = request.temperature == spec.temperature
    is_given = is_the_models and not spec.is_default("temperature")
    return not (is_given or request.has_given_temperature)


def _may_change_limit(spec: ModelSpec, request: Request) -> bool:
    return request.max_tokens != spec.max_tokens or spec.is_default("max_tokens")


def _numbers(words: str) -> list[int]:
    """Find whole numbers that stand alone: 5 in "at most 5.", and none in "gpt-6.1"."""
    return [int(number) for number in re.findall(r"(?<![\w.-])\d{1,6}(?!\w|[.,-]\d)", words)]


def _token_limit(spec: ModelSpec, body: Body) -> str | None:
    """Name the field that holds the limit, unless the user set that field."""
    ours = (name for name in TOKEN_LIMITS if name in body and name not in spec.extra_body)
    return next(ours, None)


class Sent(NamedTuple):
    body: Body
    adapted: str | None
    """As in `Reply.adapted`."""


@dataclass(frozen=True)
class Adaptations:
    """What one model has turned down so far. Each is set only once, so the tries come to an end."""

    drops_temperature: bool = False
    renames_limit: bool = False
    least_tokens: int | None = None
    most_tokens: int | None = None
    top_logprobs: int | None = None
    hosts_without_logprobs: tuple[str, ...] = ()
    unknown_settings: tuple[str, ...] = ()
    """Of those in `Request.untruncated`."""

    def apply(self, spec: ModelSpec, request: Request, asked: Body) -> Sent:
        if self is NO_ADAPTATIONS:
            return Sent(asked, None)
        body = dict(asked)
        if self.drops_temperature and _may_drop_temperature(spec, request):
            body.pop("temperature", None)
        for name in set(self.unknown_settings) - spec.extra_body.keys():
            body.pop(name, None)
        if self.top_logprobs and "top_logprobs" in body.keys() - spec.extra_body:
            body["top_logprobs"] = self.top_logprobs
        if self.hosts_without_logprobs and request.probe:
            routing = body.get("provider") or {}
            ignored = [*routing.get("ignore", ()), *self.hosts_without_logprobs]
            body["provider"] = {"require_parameters": True, **routing, "ignore": ignored}
        self._apply_to_limit(spec, request, body)

        changed = [name for name in asked | body if body.get(name) != asked.get(name)]
        changes = {name: body.get(name) for name in changed}
        return Sent(body, json.dumps(changes) if changes else None)

    def _apply_to_limit(self, spec: ModelSpec, request: Request, body: Body) -> None:
        if (name := _token_limit(spec, body)) is None:
            return
        if _may_change_limit(spec, request):
            body[name] = max(body[name], self.least_tokens or 0)
            body[name] = min(body[name], self.most_tokens or body[name])
        if self.renames_limit and name in _OTHER_NAME:
            body.setdefault(_OTHER_NAME[name], body.pop(name))

    def after(self, refusal: RefusedSetting, spec: ModelSpec, sent: Body) -> "Adaptations":
        if refusal.setting == "temperature":
            return replace(self, drops_temperature=True)
        if refusal.setting == "truncation":
            blamed = " ".join((refusal.words, *refusal.codes))
            named = (name for name in NO_TRUNCATION if name in blamed)
            return replace(self, unknown_settings=tuple({*self.unknown_settings, *named}))
        if refusal.setting == "logprobs":
            return self._with_fewer_logprobs(refusal.words, sent.get("top_logprobs", 0))
        name = _token_limit(spec, sent)
        return self._with_other_limit(refusal.words, sent[name]) if name else self

    def _with_fewer_logprobs(self, words: str, sent: int) -> "Adaptations":
        allowed = [number for number in _numbers(words) if 2 <= number < sent]
        if not allowed and "top_logprobs" in words and sent > FEWER_TOP_LOGPROBS:
            allowed = [FEWER_TOP_LOGPROBS]
        if allowed and self.top_logprobs is None:
            return replace(self, top_logprobs=max(allowed))
        return self

    def _with_other_limit(self, words: str, sent: int) -> "Adaptations":
        above = [number for number in _numbers(words) if sent < number <= LARGEST_MINIMUM]
        below = [number for number in _numbers(words) if SMALLEST_LIMIT <= number < sent]
        if above and _AT_LEAST.search(words):
            return replace(self, least_tokens=self.least_tokens or min(above))
        if below and _AT_MOST.search(words):
            if _OF_ONE_PROMPT.search(words):
                return self  # other prompts leave more room
            return replace(self, most_tokens=self.most_tokens or max(below))
        return replace(self, renames_limit=True) if _NOT_KNOWN.search(words) else self

    def without_host(self, host: str) -> "Adaptations":
        hosts = dict.fromkeys((*self.hosts_without_logprobs, host))
        return replace(self, hosts_without_logprobs=tuple(hosts)[:MOST_HOSTS_TO_AVOID])


NO_ADAPTATIONS = Adaptations()


def as_sent(request: Request, reply: Reply) -> Request:
    if reply.adapted is None:
        return request
    changes = json.loads(reply.adapted)
    limits = (changes[name] for name in TOKEN_LIMITS if changes.get(name))
    return replace(
        request,
        temperature=changes.get("temperature", request.temperature),
        max_tokens=next(limits, request.max_tokens),
        untruncated=tuple(setting for setting in request.untruncated if setting[0] not in changes),
    )


def overrules_user(spec: ModelSpec, request: Request, reply: Reply) -> bool:
    """Say whether a stored reply was got by changing a default that the user has since set."""
    sent = as_sent(request, reply)
    if sent.temperature != request.temperature and not _may_drop_temperature(spec, request):
        return True
    return sent.max_tokens != request.max_tokens and not _may_change_limit(spec, request)
