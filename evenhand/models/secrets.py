"""Keeping keys out of all that is stored or shown, and documents out of error messages."""

import html
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

HIDDEN = "[hidden]"
SHORTEST_KEY = 8
"""Local servers are given words such as "none" or "ollama" for keys."""
_SECRET_NAME = re.compile(
    r"(api|access|auth|private|subscription)[_-]?key|^(key|token|auth)$|secret|passw|credential"
    r"|(access|api|auth|bearer|refresh|session)[_-]?token|cookie|authorization|signature",
    re.I,
)
# "placeholder", "not-needed", "12345678"
_ORDINARY = re.compile(r"[A-Za-z][a-z]{,23}|[A-Z]{,24}|[A-Za-z _-]{,15}|\d{,12}")
_JSON_ESCAPE = re.compile(r"\\{1,8}(?:u00([2-7][0-9a-fA-F])|/)")
_SENT_AS_TYPED = ("headers", "extra_body", "body")
LONGEST_MESSAGE = 500
_TELLING_LENGTH = 24
_TELLING_WORDS = 3
_WORD = re.compile(r"\d+\.\d+|\w+")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_ordinary(key: str) -> bool:
    """Say whether a good reply may hold the key by chance."""
    return bool(_ORDINARY.fullmatch(key))


def typed_secrets(value: Any) -> Iterator[tuple[str, str]]:
    """Yield the name and the value of each secret that is typed out, at any depth."""
    if isinstance(value, list):
        for inner in value:
            yield from typed_secrets(inner)
    elif isinstance(value, dict):
        for name, inner in value.items():
            if _is_typed_secret(name, inner):
                yield name, inner
            else:
                yield from typed_secrets(inner)


def _is_typed_secret(name: str, value: Any) -> bool:
    if not (isinstance(value, str) and is_secret_name(name)):
        return False
    # A password may have a word in braces too, so only a place alone is taken for a column.
    return "{text}" not in value and not re.fullmatch(r"\{[^\W\d][\w ]*\}", value)


def _hidden(value: Any) -> Any:
    if isinstance(value, list):
        return [_hidden(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    return {
        name: HIDDEN if _is_typed_secret(name, inner) else _hidden(inner)
        for name, inner in value.items()
    }


def without_typed_secrets(settings: Any) -> Any:
    """Make an experiment, a model's entry or a call's settings fit to be stored."""
    if isinstance(settings, list):
        return [without_typed_secrets(inner) for inner in settings]
    if not isinstance(settings, Mapping):
        return settings
    return {
        name: _hidden(inner) if name in _SENT_AS_TYPED else without_typed_secrets(inner)
        for name, inner in settings.items()
    }


def keys_in(value: str) -> set[str]:
    """Find `KEY` in "Bearer KEY", and `A` and `B` in the cookie "id=A; csrf=B"."""
    parts = [part.split()[-1] for part in value.split(";") if part.strip()]
    keys = {*parts, *(part.partition("=")[2] for part in parts)}
    return {key for key in keys if len(key) >= SHORTEST_KEY}


def _without_json_escapes(text: str) -> str:
    """Decode them however often a gateway has escaped them again."""
    return _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1] or "2f", 16)), text)


def _without_backslashes(text: str) -> str:
    r"""For a key with a `"` or a `\`. It comes last, since it breaks the JSON around the key."""
    return re.sub(r"\\{1,8}(\W)", r"\1", text)


def without_keys(text: str, keys: Collection[str]) -> str:
    """Hide the keys, however they are escaped. A text that has none stays as it is."""
    if not keys:
        return text
    decoded = text
    for decode in (str, _without_json_escapes, unquote, html.unescape, _without_backslashes):
        decoded = decode(decoded)
        for key in sorted(keys, key=len, reverse=True):
            if key in decoded:
                text = decoded = decoded.replace(key, "[key]")
    return text


def _flat(text: str) -> str:
    return " ".join(re.sub(r"\\[nrt]", " ", text).split())


def without_echo(message: str, text: str) -> str:
    """Cut a message off where it begins to quote the text."""
    message = _flat(message[:LONGEST_MESSAGE])
    text = _flat(text)
    for start in range(len(message) - _TELLING_LENGTH + 1):
        if message[start : start + _TELLING_LENGTH] in text:
            return f"{message[:start]}[the text]"
    return message


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_TELLING_WORDS)), strict=False)


def without_quotes(message: str, sent: Iterable[str]) -> str:
    """Take out of a message each run of words that stands in one of the texts that were sent."""
    message = _flat(message)
    words = list(_WORD.finditer(message))
    runs = list(_runs([word[0] for word in words]))
    wanted = set(runs)
    echoed = {run for text in sent for run in _runs(_WORD.findall(_flat(text))) if run in wanted}
    starts = [start for start, run in enumerate(runs) if run in echoed]
    places = {start + more for start in starts for more in range(_TELLING_WORDS)}
    kept, end = [], 0
    for place in sorted(places):
        if place - 1 not in places:
            kept.append(f"{message[end : words[place].start()]}[...]")
        end = words[place].end()
    return "".join(kept) + message[end:]
