"""What an HTTP failure means: ask again, give up on the request, or stop the model."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from evenhand.models.protocol import NO_PROBABILITIES, AppError, Fault

_SPENT = re.compile(r"insufficient_quota|spend_limit|credit balance|per[ _-]?day|daily", re.I)
_FILTERED = re.compile(r"content_filter|content_policy|content management policy", re.I)
_TOO_LONG = re.compile(r"context[ _](length|window|size)|(prompt|input) is too long", re.I)
_SETTINGS = {
    "logprobs": NO_PROBABILITIES,
    "temperature": "Set `temperature: null` on the model to leave it out.",
    "max_tokens": "Change `max_tokens` on the model, or set it to null to leave it out.",
    "max_completion_tokens": "Change `max_tokens` on the model, or set it to null to leave it out.",
}
_STATUS_FIXES = {
    401: "Check the key, and that `api_key_env` names its variable.",
    403: "Check that the key may use this model.",
    404: "Check the model's name and `base_url`, which usually ends in /v1.",
    405: "Check `base_url`, which usually ends in /v1.",
}


class Filtered(Fault):
    """The provider's content filter turned the prompt down. That is its reply."""


class NotFound(Fault):
    """No such model, address or batch job."""


def _summary(body: str) -> str:
    """The words of an error body, whatever its shape."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        found = re.sub(r"<[^<>]*>", " ", body[:5000])
    if isinstance(found, list) and found:
        found = found[0]
    for field in ("error", "detail", "message"):
        if isinstance(found, dict):
            found = found.get(field) or found
    return " ".join(str(found).split())[:300].rstrip(".") or "no explanation"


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


def fault_of_response(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    said = f"the endpoint answered {status}: {_summary(body)}."
    if status == 402 or (status in (400, 403, 429) and _SPENT.search(body)):
        return Fault("exhausted", f"the quota is spent; {said}")
    if status == 429:
        return Fault("throttled", said, retry_after(headers))
    if status in (408, 409) or status >= 500:
        return Fault("transient", said, retry_after(headers))
    if status in _STATUS_FIXES or status < 400:
        fix = _STATUS_FIXES.get(status, "Check `base_url`.")
        return (NotFound if status == 404 else Fault)("misconfigured", f"{said} {fix}")
    if _FILTERED.search(body):
        return Filtered("rejected", said)
    if status == 413 or _TOO_LONG.search(body):
        return Fault("too_long", f"the prompt is too long; {said}")
    for setting, fix in _SETTINGS.items():
        if setting in said.lower():
            return Fault("misconfigured", f"{said} {fix[0].upper()}{fix[1:]}")
    return Fault("rejected", said)


def fault_of_service(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    """The user's own service has its own words, so this goes by the status alone."""
    said = f"the service answered {status}: {_summary(body)}."
    if status == 429:
        return Fault("throttled", said, retry_after(headers))
    if status == 500:
        return AppError("transient", said, retry_after(headers))
    if status == 408 or status > 500:
        return Fault("transient", said, retry_after(headers))
    if status in (401, 403):
        return Fault("misconfigured", f"{said} Check `api_key_env` or `headers`.")
    if status in (404, 405) or status < 400:
        return Fault("misconfigured", f"{said} Check that `base_url` is the address to post to.")
    return AppError("rejected", said)
