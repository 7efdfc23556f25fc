"""What an HTTP failure means: ask again, give up on the request, or stop the model.

`RULES` is the whole of it, and the first rule that fits wins. To teach evenhand a provider's
error, add its code to a rule. Words are the last resort, since providers reword them.
"""

import re
from collections.abc import Container
from dataclasses import dataclass

from evenhand.models.complaints import Complaint
from evenhand.models.protocol import NO_PROBABILITIES, AppError, Fault, FaultKind, MaybeAlone

SHORT_WAIT_SECONDS = 600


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


@dataclass(frozen=True)
class Meaning:
    kind: FaultKind
    message: str = "{said}"
    raised_as: type[Fault] = Fault
    setting: str = ""

    def fault(self, complaint: Complaint) -> Fault:
        message = self.message.replace("{said}", f"the endpoint answered {complaint}")
        fault = self.raised_as(self.kind, message, complaint.retry_after)
        if isinstance(fault, RefusedSetting):
            fault.setting, fault.words = self.setting, complaint.words
        return fault


def _refused(setting: str, fix: str) -> Meaning:
    return Meaning("misconfigured", f"{{said}} {fix[0].upper()}{fix[1:]}", RefusedSetting, setting)


PASSING = Meaning("transient")
THROTTLED = Meaning("throttled")
REJECTED = Meaning("rejected")
SPENT = Meaning("exhausted", "the quota is spent; {said}")
FILTERED = Meaning("rejected", raised_as=Filtered)
OUT_OF_ROOM = Meaning("rejected", raised_as=OutOfRoom)
QUEUE_FULL = Meaning("exhausted", "the account's batch queue is full; {said}", QueueFull)
TOO_LONG = Meaning("too_long", "the prompt is too long; {said}")
WRONG_KEY = Meaning(
    "misconfigured", "{said} Check the key, and that `api_key_env` names its variable."
)
FORBIDDEN = Meaning("misconfigured", "{said} Check that the key may use this model.", MaybeAlone)
NO_SUCH_MODEL = Meaning(
    "misconfigured",
    "{said} Check the model's name and `base_url`, which usually ends in /v1.",
    NotFound,
)
WRONG_ADDRESS = Meaning("misconfigured", "{said} Check `base_url`, which usually ends in /v1.")
NO_LOGPROBS = _refused("logprobs", NO_PROBABILITIES)
NO_TEMPERATURE = _refused("temperature", "Set `temperature: null` on the model to leave it out.")
NO_MAX_TOKENS = _refused(
    "max_tokens", "Change `max_tokens` on the model, or set it to null to leave it out."
)

ANY = range(1000)
BAD_REQUEST = (400, 422)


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
    Rule(FILTERED, code="content_?filter(ed)?|.*policy_?violation|flagged_input"),
    Rule(FILTERED, code="invalid_prompt|prohibited_content|data_inspection_failed"),
    # A filtered prompt is stored for good, so a filter that is merely down must not count.
    Rule(FILTERED, (*BAD_REQUEST, 403), code="content_?(filter|policy).*|moderation.*"),
    Rule(FILTERED, BAD_REQUEST, code=".*_policy"),
    Rule(TOO_LONG, code="context_length_exceeded|exceed_context_size_error|request_too_large"),
    Rule(TOO_LONG, code="string_above_max_length|string_too_long"),
    Rule(OUT_OF_ROOM, code="max_tokens_exceeded"),
    Rule(QUEUE_FULL, code="token_limit_exceeded", words="enqueued|queue"),
    Rule(NO_SUCH_MODEL, code="model_not_found|deploymentnotfound"),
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
    Rule(FILTERED, (400, 403, 422), words="content[ _](filter|policy|management)|moderation"),
    Rule(FILTERED, (400, 403, 422), words="was flagged|prohibited[ _]content|exists risk"),
    Rule(OUT_OF_ROOM, BAD_REQUEST, words="(output limit|max_tokens) was reached"),
    Rule(TOO_LONG, (*BAD_REQUEST, 500), words="context[ _](length|window|size)"),
    Rule(TOO_LONG, BAD_REQUEST, words=r"(prompt|input) is too long|input token count|`inputs`"),
    Rule(TOO_LONG, BAD_REQUEST, words=r"\b(prompt|input)\b.{0,40}(\+|plus|and) .?max_\w*tokens"),
    Rule(NO_LOGPROBS, (400, 403, 422), code="param=(top_)?logprobs"),
    Rule(NO_TEMPERATURE, BAD_REQUEST, code="param=temperature"),
    Rule(NO_MAX_TOKENS, BAD_REQUEST, code=r"param=max_(\w+_)?tokens"),
    Rule(NO_LOGPROBS, (400, 403, 422, 501), words="log[ _-]?prob"),
    Rule(NO_TEMPERATURE, BAD_REQUEST, words="temperature"),
    Rule(NO_MAX_TOKENS, BAD_REQUEST, words=r"max_(\w+_)?tokens"),
    # By status.
    Rule(SPENT, (402,)),
    Rule(THROTTLED, (429,)),
    Rule(PASSING, (408, 409, *range(500, 1000))),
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
    """The user's own service has its own words, so this goes by the status alone."""
    status, said = complaint.status, f"the service answered {complaint}"
    if status == 429:
        return Fault("throttled", said, complaint.retry_after)
    if status == 500:
        return AppError("transient", said, complaint.retry_after)
    if status == 408 or status > 500:
        return Fault("transient", said, complaint.retry_after)
    if status in (401, 403):
        type_of_fault = Fault if status == 401 else MaybeAlone
        return type_of_fault("misconfigured", f"{said} Check `api_key_env` or `headers`.")
    if status in (404, 405) or status < 400:
        return Fault("misconfigured", f"{said} Check that `base_url` is the address to post to.")
    return AppError("rejected", said)
