"""Text to show: other people's made safe, and sums of money."""

import re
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
    return f"{calls or 0:.1f} calls at {'an unknown price' if usd is None else dollars(usd)}"
