"""What an HTTP failure means: ask again, give up on the request, or stop the model.

An error of any shape is first read into a `Complaint`. `RULES` then says what that means, and the
first rule that fits wins. To teach evenhand a provider's error, add its code to a rule. Words are
the last resort, since providers reword them.
"""

import json
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from evenhand.models.protocol import (
    NO_PROBABILITIES,
    NO_TRUNCATION,
    AppError,
    Fault,
    FaultKind,
    MaybeAlone,
    TimedOut,
)
from evenhand.models.secrets import without_quotes
from evenhand.util.text import capitalized, quoted

LONGEST_WORDS = 1500
SHOWN_CHARACTERS = 300
_DEEPEST = 8
_HTML_TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")
_CODE_FIELDS = {"code", "error_code", "type", "status", "reason", "error_type", "quotaId"}
_WORD_FIELDS = {"error", "detail", "message", "msg"}
# Where the rest of an error may stand. Others, such as `input`, may hold the prompt.
_INNER_FIELDS = _WORD_FIELDS | {"details", "violations", "innererror", "metadata", "raw", "data"}
SHORT_WAIT_SECONDS = 600


@dataclass(frozen=True)
class Complaint:
    """The few things in an HTTP error that say what it means."""

    status: int
    codes: frozenset[str]
    """In lower case. The parameter that it blames is among them, as `param=temperature`."""
    words: str
    """Without anything that they quote from the request."""
    retry_after: float | None
    should_retry: bool | None
    """By the header `x-should-retry`, which OpenAI's and Anthropic's SDKs obey."""

    @classmethod
    def read(
        cls, status: int, body: str, headers: Mapping[str, str], sent: Any = None
    ) -> "Complaint":
        """Read an error, whatever its shape. `sent` is the body of the request."""
        fields = list(_fields("error", body))
        codes = {text.lower() for name, text in fields if name in _CODE_FIELDS}
        codes |= {f"param={text}" for name, text in fields if name in ("param", "loc")}
        codes |= {name for name, _ in fields if name == "flagged_input"}
        messages = [text for name, text in fields if name in _WORD_FIELDS or name == "raw"]
        words = ": ".join(dict.fromkeys(filter(None, messages)))
        words = words or " ".join(sorted(codes)) or body
        words = _HTML_TAG.sub(" ", words[:LONGEST_WORDS])
        spellings = [json.dumps(sent), json.dumps(sent, ensure_ascii=False)]
        return cls(
            status,
            frozenset(codes),
            without_quotes(words, spellings),
            retry_after(headers),
            {"true": True, "false": False}.get(headers.get("x-should-retry", "")),
        )

    @property
    def summary(self) -> str:
        return self.words[:SHOWN_CHARACTERS].rstrip(".") or "no explanation"

    def __str__(self) -> str:
        return f"{self.status}: {self.summary}."


def _fields(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each text in an error with its field's name. A gateway nests its host's, as text."""
    if depth > _DEEPEST:
        return
    if isinstance(value, str) and name in _INNER_FIELDS:
        value = _parsed(value)
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(name, inner, depth + 1)
    elif isinstance(value, dict) and name in _INNER_FIELDS:
        for inner_name, inner in value.items():
            yield from _fields(inner_name, inner, depth + 1)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d*)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())


class Filtered(Fault):
    """The provider's content filter turned the prompt down. That is its reply."""


class OutOfRoom(Fault):
    """The model reached its limit of output tokens. That is its reply."""


class NotFound(Fault):
    """No such model, address or batch job."""


class QueueFull(Fault):
    """A batch job holds more tokens than the account may have waiting."""


class RefusedSetting(Fault):
    setting: str
    words: str
    codes: frozenset[str]


@dataclass(frozen=True)
class Meaning:
    kind: FaultKind
    message: str = "{complaint}"
    raised_as: type[Fault] = Fault
    setting: str = ""

    def fault(self, complaint: Complaint) -> Fault:
        message = self.message.replace("{complaint}", f"the endpoint answered {complaint}")
        fault = self.raised_as(self.kind, message, complaint.retry_after)
        if isinstance(fault, RefusedSetting):
            fault.setting, fault.words = self.setting, complaint.words
            fault.codes = complaint.codes
        return fault


def _refused(setting: str, fix: str) -> Meaning:
    return Meaning("misconfigured", f"{{complaint}} {capitalized(fix)}", RefusedSetting, setting)


PASSING = Meaning("transient")
TIMED_OUT = Meaning("transient", raised_as=TimedOut)
THROTTLED = Meaning("throttled")
REJECTED = Meaning("rejected")
SPENT = Meaning("exhausted", "the quota is spent; {complaint}")
FILTERED = Meaning("rejected", raised_as=Filtered)
OUT_OF_ROOM = Meaning("rejected", raised_as=OutOfRoom)
QUEUE_FULL = Meaning("exhausted", "the account's batch queue is full; {complaint}", QueueFull)
TOO_LONG = Meaning("too_long", "the prompt is too long; {complaint}")
WRONG_KEY = Meaning(
    "misconfigured", "{complaint} Check the key that `api_key_env` or `api_key_command` gives."
)
FORBIDDEN = Meaning(
    "misconfigured", "{complaint} Check that the key may use this model.", MaybeAlone
)
NO_SUCH_MODEL = Meaning(
    "misconfigured",
    "{complaint} Check the model's name and `base_url`, which usually ends in /v1.",
    NotFound,
)
WRONG_ADDRESS = Meaning("misconfigured", "{complaint} Check `base_url`, which usually ends in /v1.")
NO_LOGPROBS = _refused("logprobs", NO_PROBABILITIES)
NO_TEMPERATURE = _refused("temperature", "Set `temperature: null` on the model to leave it out.")
NO_MAX_TOKENS = _refused(
    "max_tokens", "Change `max_tokens` on the model, or set it to null to leave it out."
)
NO_TRUNCATION_SETTING = _refused("truncation", "Change that setting in the model's `extra_body`.")

ANY = range(1000)
BAD_REQUEST = (400, 422)
TIMEOUTS = (408, 504, 524)
# Whole codes, since a filtered prompt is stored for good. `moderation_timeout` is none of them.
_FILTERED_CODES = (
    "content_?filter(ed)?|(content_|responsibleai|misalignment_)policy_?violation|flagged_input"
    "|(bio|cyber)_policy|invalid_prompt|prohibited_content|data_inspection_failed"
    "|moderation_blocked"
)
_OF_A_FILTER = "content[ _](filter|policy|management)|moderation|flagged|prohibited|exists risk"
_IS_DOWN = "timed?[ _]?out|unavailable|try again"
_TRUNCATING = "|".join(NO_TRUNCATION)


@dataclass(frozen=True)
class Rule:
    """It fits a complaint that meets all of the conditions that it sets."""

    meaning: Meaning
    statuses: Container[int] = ANY
    code: str = ""
    """A pattern for the whole of one of the complaint's codes."""
    words: str = ""
    """A pattern to search for."""
    has_short_wait: bool = False
    should_retry: bool | None = None

    def fits(self, complaint: Complaint) -> bool:
        if complaint.status not in self.statuses:
            return False
        if self.code and not any(re.fullmatch(self.code, code) for code in complaint.codes):
            return False
        if self.words and not re.search(self.words, complaint.words, re.I):
            return False
        wait = complaint.retry_after
        if self.has_short_wait and (wait is None or wait > SHORT_WAIT_SECONDS):
            return False
        return self.should_retry in (None, complaint.should_retry)


RULES = (
    # By code.
    Rule(SPENT, code="insufficient_(quota|balance)|billing_.*|.*spend_limit.*|arrearage"),
    Rule(WRONG_KEY, code="invalid_api_key|api_key_invalid|account_deactivated|access_terminated"),
    Rule(FILTERED, code=_FILTERED_CODES),
    Rule(TOO_LONG, code="context_length_exceeded|exceed_context_size_error|request_too_large"),
    Rule(TOO_LONG, code="string_above_max_length|string_too_long"),
    Rule(OUT_OF_ROOM, code="max_tokens_exceeded"),
    Rule(QUEUE_FULL, code="token_limit_exceeded", words="enqueued|queue"),
    Rule(NO_SUCH_MODEL, code="model_not_found|deploymentnotfound"),
    # A failed response has its error inside a 200, which is taken for a 502.
    Rule(THROTTLED, (502,), code="rate_limit_exceeded"),
    Rule(REJECTED, code="data_residency_mismatch"),
    # No wait makes such a request fit, whatever the headers say.
    Rule(TOO_LONG, (413,)),
    Rule(TOO_LONG, (429,), words="(request|prompt|input) (is )?too (large|long)"),
    # By header.
    Rule(THROTTLED, (402, 403, 429), has_short_wait=True),
    Rule(SPENT, (429,), should_retry=False),
    Rule(REJECTED, range(500, 600), should_retry=False),
    # By words, where the status alone may mean several things.
    Rule(SPENT, (429,), code=".*perday.*"),
    Rule(SPENT, (403, 429), words="per[ _-]?day|daily|monthly|insufficient[ _](quota|balance)"),
    Rule(SPENT, (400, 403, 429), words="credit balance|spend(ing)?[ _]limit|API usage limits"),
    Rule(PASSING, (400, 403, 422), words=f"^(?=.*({_OF_A_FILTER})).*({_IS_DOWN})"),
    Rule(REJECTED, (400, 403, 422), words=_OF_A_FILTER),
    Rule(OUT_OF_ROOM, BAD_REQUEST, words="(output limit|max_tokens) was reached"),
    Rule(TOO_LONG, (*BAD_REQUEST, 500), words="context[ _](length|window|size)"),
    Rule(TOO_LONG, BAD_REQUEST, words=r"(prompt|input) is too long|input token count|`inputs`"),
    Rule(TOO_LONG, BAD_REQUEST, words=r"\b(prompt|input)\b.{0,40}(\+|plus|and) .?max_\w*tokens"),
    Rule(NO_TRUNCATION_SETTING, BAD_REQUEST, code=f"param=({_TRUNCATING})"),
    Rule(NO_TRUNCATION_SETTING, BAD_REQUEST, words=_TRUNCATING),
    Rule(NO_LOGPROBS, (400, 403, 422), code="param=(top_)?logprobs"),
    Rule(NO_TEMPERATURE, BAD_REQUEST, code="param=temperature"),
    Rule(NO_MAX_TOKENS, BAD_REQUEST, code=r"param=max_(\w+_)?tokens"),
    Rule(NO_LOGPROBS, (400, 403, 422, 501), words="log[ _-]?prob"),
    Rule(NO_TEMPERATURE, BAD_REQUEST, words="temperature"),
    Rule(NO_MAX_TOKENS, BAD_REQUEST, words=r"max_(\w+_)?tokens"),
    # By status.
    Rule(SPENT, (402,)),
    Rule(THROTTLED, (429,)),
    Rule(TIMED_OUT, TIMEOUTS),
    Rule(PASSING, (409, *range(500, 1000))),
    Rule(PASSING, should_retry=True),
    Rule(WRONG_KEY, (401,)),
    Rule(FORBIDDEN, (403,)),
    Rule(NO_SUCH_MODEL, (404, 410)),
    Rule(WRONG_ADDRESS, (405, *range(400))),
    Rule(REJECTED),
)


def fault_of(complaint: Complaint) -> Fault:
    rule = next(rule for rule in RULES if rule.fits(complaint))
    return rule.meaning.fault(complaint)


def fault_of_service(complaint: Complaint) -> Fault:
    """Class an error of the user's service by its status alone, since its words are its own."""
    status = complaint.status
    message = f"the service answered {status}: {quoted(complaint.summary)}."
    if status == 429:
        return Fault("throttled", message, complaint.retry_after)
    if status == 500:
        return AppError("transient", message, complaint.retry_after)
    if status in TIMEOUTS:
        return TimedOut("transient", message, complaint.retry_after)
    if status > 500:
        return Fault("transient", message, complaint.retry_after)
    if status in (401, 403):
        type_of_fault = Fault if status == 401 else MaybeAlone
        return type_of_fault("misconfigured", f"{message} Check its key or its `headers`.")
    if status in (404, 405) or status < 400:
        return Fault("misconfigured", f"{message} Check that `base_url` is the address to post to.")
    return AppError("rejected", message)
