"""Reading an HTTP error, whatever its shape, into the few things that say what it means."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from evenhand.models.echoes import without_quotes

LONGEST_WORDS = 1500
SHOWN_CHARACTERS = 300
_DEEPEST = 8
_CODE_FIELDS = {"code", "type", "status", "reason", "error_type", "quotaId"}
_WORD_FIELDS = {"error", "detail", "message", "msg"}
# Where the rest of an error may stand. Others, such as `input`, may hold the prompt.
_INNER_FIELDS = _WORD_FIELDS | {"details", "violations", "innererror", "metadata", "raw", "data"}


@dataclass(frozen=True)
class Complaint:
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
        """`sent` is the body of the request."""
        fields = list(_fields("error", body))
        codes = {text.lower() for name, text in fields if name in _CODE_FIELDS}
        codes |= {f"param={text}" for name, text in fields if name in ("param", "loc")}
        codes |= {name for name, _ in fields if name == "flagged_input"}
        words = [text for name, text in fields if name in _WORD_FIELDS or name == "raw"]
        said = ": ".join(dict.fromkeys(filter(None, words))) or " ".join(sorted(codes)) or body
        said = re.sub(r"</?[a-zA-Z!][^<>]*>", " ", said[:LONGEST_WORDS])
        spellings = [json.dumps(sent), json.dumps(sent, ensure_ascii=False)]
        return cls(
            status,
            frozenset(codes),
            without_quotes(said, spellings),
            retry_after(headers),
            {"true": True, "false": False}.get(headers.get("x-should-retry", "")),
        )

    def __str__(self) -> str:
        return f"{self.status}: {self.words[:SHOWN_CHARACTERS].rstrip('.') or 'no explanation'}."


def _fields(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each text in an error with its field's name. A gateway nests its host's error, as text."""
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
