"""The part of a reply that holds an output: a JSON field, what a pattern finds, or all of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

MOST_TRIES = 200
"""At reading JSON from one reply."""

_OPENING = re.compile(r'\{\s*"|\[\s*\{')
# Numbers stay as they are written, and a line break inside a string is forgiven.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def _json_values(text: str) -> Iterator[Any]:
    """Each whole object or list of objects, wherever it stands."""
    place = 0
    for _ in range(MOST_TRIES):
        if not (opening := _OPENING.search(text, place)):
            return
        try:
            value, place = _DECODER.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            place = max(error.pos, opening.end())  # a part of a broken object is not the reply's
        except RecursionError:
            return
        else:
            yield value


def _step(value: Any, name: str) -> Any:
    if isinstance(value, list) and name.isdecimal():
        return value[int(name)] if int(name) < len(value) else None
    if isinstance(value, list) and len(value) == 1:
        return _step(value[0], name)
    if not isinstance(value, dict):
        return None
    if name in value:
        return value[name]
    return next((inner for key, inner in value.items() if key.casefold() == name.casefold()), None)


def _fields(text: str, path: str) -> Iterator[str]:
    for value in _json_values(text):
        for name in path.split("."):
            value = _step(value, name)
        if isinstance(value, list):
            yield json.dumps(value, ensure_ascii=False).strip("[]")
        elif isinstance(value, str | bool):
            yield str(value)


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
        texts = list(_fields(reply, self.path)) if self.path else [reply]
        if self.pattern is None:
            return texts
        matches = (match for text in texts for match in self.pattern.finditer(text))
        return [next(filter(None, match.groups()), "") for match in matches]

    def __str__(self) -> str:
        if self.path:
            return f"JSON field `{self.path}`"
        return f"match for `{self.pattern.pattern}`" if self.pattern else "text"
