"""The part of a reply that holds an output: a JSON field, what a pattern finds, or all of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyjson5

from evenhand.outputs.reading.numerals import CURRENCY, PERCENT
from evenhand.util.text import storable

MOST_TRIES = 200
"""At reading JSON from one reply."""

_BROKEN = object()
_OPENING = re.compile(r"""\{\s*+(?:["']|\w++\s*+:)|\[\s*+\{""")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|[{}\[\]]|\w+""", re.S)
_DEPTHS = {"{": 1, "[": 1, "}": -1, "]": -1}
_OF_PYTHON = {"True": "true", "False": "false", "None": "null"}
_MAY_BE_THOUSANDS = re.compile(r"\d{1,3}[.,]\d{3}")
_SIGN_BEFORE = re.compile(rf"({CURRENCY})\s?\Z", re.I)
_SIGN_AFTER = re.compile(rf"\s?({CURRENCY}|{PERCENT})", re.I)
_LONGEST_SIGN = 8


class JsonNumber(str):
    """A number as JSON writes it, in which a point is always a decimal point."""


# A line break inside a string is forgiven.
_DECODER = json.JSONDecoder(parse_int=JsonNumber, parse_float=JsonNumber, strict=False)


def _end_of_object(text: str, start: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += _DEPTHS.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None


def _nearly_json(text: str) -> Any:
    """Read JSON5, which allows single quotes, bare names and a last comma, and guesses nothing."""
    text = _TOKEN.sub(lambda token: _OF_PYTHON.get(token[0], token[0]), text)
    try:
        return _DECODER.decode(storable(json.dumps(pyjson5.decode(text), ensure_ascii=False)))
    except (pyjson5.Json5Exception, ValueError, RecursionError):
        return _BROKEN


def _json_values(text: str, *, is_lenient: bool = True) -> Iterator[Any]:
    """Each object or list of objects, wherever it stands. A part of a broken one is none."""
    place = 0
    may_end = True
    for _ in range(MOST_TRIES):
        if not (opening := _OPENING.search(text, place)):
            return
        start = opening.start()
        try:
            value, place = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            end = _end_of_object(text, start) if may_end else None
            may_end = end is not None
            value = _nearly_json(text[start:end]) if end and is_lenient else _BROKEN
            place = max(end or error.pos, opening.end())
        except RecursionError:
            value, place = _BROKEN, len(text)
        yield value


def _step(value: Any, name: str) -> Any:
    if isinstance(value, str) and value.startswith("{"):  # as an API gives a tool call's arguments
        value = next(_json_values(value), None)
    if isinstance(value, list) and name.isdecimal():
        return value[int(name)] if int(name) < len(value) else None
    if isinstance(value, list) and len(value) == 1:
        return _step(value[0], name)
    if not isinstance(value, dict):
        return None
    if name in value:
        return value[name]
    return next((inner for key, inner in value.items() if key.casefold() == name.casefold()), None)


def _fields(text: str, path: str, *, is_lenient: bool) -> Iterator[str]:
    for value in _json_values(text, is_lenient=is_lenient):
        for name in path.split("."):
            value = _step(value, name)
        if isinstance(value, list):
            yield json.dumps(value, ensure_ascii=False).strip("[]")
        elif isinstance(value, bool):
            yield str(value)
        elif isinstance(value, str):
            yield value


def _captured(match: re.Match[str]) -> str:
    """Give the first group that matched. "45.000" keeps its sign, which says what it means."""
    group = next((group for group, text in enumerate(match.groups(), 1) if text), None)
    if group is None:
        return ""
    start, end = match.span(group)
    if not _MAY_BE_THOUSANDS.fullmatch(match[group]):
        return match[group]
    sign = _SIGN_AFTER.match(match.string, end)
    sign = sign or _SIGN_BEFORE.search(match.string, max(start - _LONGEST_SIGN, 0), start)
    return f"{match[group]} {sign[1]}" if sign else match[group]


@dataclass(frozen=True)
class Field:
    path: str | None = None
    """Names and list positions, joined by dots."""
    pattern: re.Pattern[str] | None = None
    """Its first group counts. With a path, it is applied to that field."""

    @property
    def is_whole_reply(self) -> bool:
        return not (self.path or self.pattern)

    def find(self, reply: str) -> list[str]:
        texts = [reply]
        if self.path:
            # Beside valid JSON, "{score: 0}" is only talk about the format.
            valid = list(_fields(reply, self.path, is_lenient=False))
            texts = valid or list(_fields(reply, self.path, is_lenient=True))
        if self.pattern is None:
            return texts
        matches = (match for text in texts for match in self.pattern.finditer(text))
        return list(map(_captured, matches))

    def has_broken_json(self, reply: str) -> bool:
        return bool(self.path) and any(value is _BROKEN for value in _json_values(reply))

    def __str__(self) -> str:
        if self.path:
            return f"JSON field `{self.path}`"
        return f"match for `{self.pattern.pattern}`" if self.pattern else "text"
