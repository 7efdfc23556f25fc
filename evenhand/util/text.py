"""Text to show: other people's made safe, numbers, and lists of words."""

import json
import re
from collections.abc import Iterable, Sequence
from math import floor, log10
from unicodedata import normalize

from evenhand.core.errors import InputError

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_INNER_QUOTES = str.maketrans("«»", "\u2039\u203a")
_QUOTATION = re.compile("«[^»]*»?")  # a message may be cut short in the middle of one
canonical_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode
"""Stored keys and digests are hashes of this, so its output must never change."""


def printable(text: str) -> str:
    """Spell out control characters, so that they can't steer a terminal."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def quoted(text: str) -> str:
    """Mark a part of a document or a reply within a message, so that it can be taken out again."""
    return f"«{' '.join(text.translate(_INNER_QUOTES).split())}»"


def without_quotations(message: str) -> str:
    return _QUOTATION.sub("«…»", message)


def whole_characters(text: str, place: str) -> str:
    """Join the surrogate pairs in a user's text, and refuse half of one, which UTF-8 can't hold."""
    try:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except UnicodeDecodeError:
        raise InputError(f"{place}: half of a character, as a \\ud escape. Remove it.") from None


def as_compared(cell: str) -> str:
    """Give one form for the ways to type a value, as "Senior." and "senior", or 3.0 and 3."""
    return re.sub(r"(?<=\w)\.$|(?<=\d)\.0$", "", normalize("NFKC", cell).casefold())


def storable(text: str) -> str:
    """Put "?" for each half of a surrogate pair. A reply is paid for, so it is never refused."""
    return text.encode(errors="replace").decode()


def storable_json(text: str) -> str:
    """Do as `storable` does, to the strings that a JSON text spells."""
    return storable(json.dumps(json.loads(text), ensure_ascii=False))


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    decimals = max(2, 1 - floor(log10(amount or 1)))  # at least two significant digits
    return f"${amount:,.{decimals}f}"


def effort(calls: float | None, usd: float | None) -> str:
    """Say what one decision takes."""
    count = round(calls or 0, 1)
    price = "an unknown price" if usd is None else dollars(usd)
    return f"{count:g} {'call' if count == 1 else 'calls'} at {price}"


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.{digits}f}"


def percent(share: float, digits: int = 0) -> str:
    """Write a share, but never as 0% if it isn't nothing, or as 100% if it isn't all."""
    is_near_an_end = 0 < abs(share) < 0.01 or 0.99 < abs(share) < 1
    return f"{share:z.{max(digits, int(is_near_an_end))}%}"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """Join words as in "age, gender and race", with each word once."""
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(lines: Sequence[str], most: int, holder: str) -> list[str]:
    """Keep the first lines, and add one that says where the others are."""
    if (more := len(lines) - most) <= 1:
        return list(lines)
    return [*lines[:most], f"{holder} has {more} more."]
