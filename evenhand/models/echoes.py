"""Keeping a document out of an app's error message, which goes to terminals and logs."""

import re

LONGEST_MESSAGE = 500
_TELLING_LENGTH = 24


def _flat(text: str) -> str:
    return " ".join(re.sub(r"\\[nrt]", " ", text).split())


def without_echo(message: str, text: str) -> str:
    """The message, up to where it begins to quote the text."""
    message, text = _flat(message[:LONGEST_MESSAGE]), _flat(text)
    for start in range(len(message) - _TELLING_LENGTH + 1):
        if message[start : start + _TELLING_LENGTH] in text:
            return f"{message[:start]}[the text]."
    return message
