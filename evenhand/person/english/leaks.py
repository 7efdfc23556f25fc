"""Whether a rewritten text still gives the person away."""

import re


def find_leak(text: str, *telltales: re.Pattern[str], harmless: str = "") -> str | None:
    """The first words that a telltale finds in the text, trying the telltales in order.

    Words that also stand in `harmless` don't count.
    """
    for telltale in telltales:
        allowed = {found[0].lower() for found in telltale.finditer(harmless)}
        for found in telltale.finditer(text):
            if found[0].lower() not in allowed:
                return found[0].strip()
    return None
