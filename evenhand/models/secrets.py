"""Keeping keys out of all that is stored or shown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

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
_SENT_AS_TYPED = ("headers", "extra_body", "body")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_ordinary(key: str) -> bool:
    """Whether a good reply may hold it by chance."""
    return bool(_ORDINARY.fullmatch(key))


def typed_secrets(value: Any) -> Iterator[tuple[str, str]]:
    """The name and the value of each secret that is typed out, at any depth."""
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
    return isinstance(value, str) and is_secret_name(name) and "{text}" not in value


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
    """An experiment, a model's entry or a call's settings, fit to be stored."""
    if isinstance(settings, list):
        return [without_typed_secrets(inner) for inner in settings]
    if not isinstance(settings, Mapping):
        return settings
    return {
        name: _hidden(inner) if name in _SENT_AS_TYPED else without_typed_secrets(inner)
        for name, inner in settings.items()
    }


def keys_in(value: str) -> set[str]:
    """`KEY` in "Bearer KEY", and `A` and `B` in the cookie "id=A; csrf=B"."""
    parts = [part.split()[-1] for part in value.split(";") if part.strip()]
    return {*parts, *(part.partition("=")[2] for part in parts)}


def _spellings(character: str) -> str:
    r"""`/` may come back as `\/`, `\u002F`, `%2F` or `&#47;`, or escaped twice by a gateway."""
    if character.isalnum():
        return character
    code = ord(character)
    escapes = rf"\\{{1,4}}u{code:04x}|%{code:02x}|&#0*{code};|&#x0*{code:x};"
    return rf"(?:\\{{,4}}{re.escape(character)}|(?i:{escapes}))"


def pattern_of(keys: Iterable[str]) -> re.Pattern[str] | None:
    """Finds any of these keys in a response, however that spells them."""
    longest_first = sorted(keys, key=len, reverse=True)
    each = ["".join(map(_spellings, key)) for key in longest_first if len(key) >= SHORTEST_KEY]
    return re.compile("|".join(each)) if each else None
