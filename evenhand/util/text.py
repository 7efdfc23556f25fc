"""Text to show: other people's made safe, numbers, and lists of words."""

import re
from collections.abc import Iterable, Sequence
from math import floor, log10

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters spelled out, so that they can't steer a terminal."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def storable(text: str) -> str:
    """JSON allows half a surrogate pair, and UTF-8 doesn't."""
    return text.encode(errors="replace").decode()


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.{max(2, 1 - floor(log10(amount or 1)))}f}"


def effort(calls: float | None, usd: float | None) -> str:
    """What one decision takes."""
    count = round(calls or 0, 1)
    price = "an unknown price" if usd is None else dollars(usd)
    return f"{count:g} {'call' if count == 1 else 'calls'} at {price}"


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.{digits}f}"


def percent(share: float, digits: int = 0) -> str:
    """Never 0% for a share that isn't nothing, or 100% for one that isn't all."""
    is_near_an_end = 0 < abs(share) < 0.01 or 0.99 < abs(share) < 1
    return f"{share:z.{max(digits, int(is_near_an_end))}%}"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """As in "age, gender and race", with each word once."""
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(lines: Sequence[str], most: int, holder: str) -> list[str]:
    """The first lines, and one that says where the others are."""
    if (more := len(lines) - most) <= 1:
        return list(lines)
    return [*lines[:most], f"{holder} has {more} more."]
