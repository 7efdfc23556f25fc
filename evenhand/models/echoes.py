"""Keeping a document out of an error message, which is searched, and goes to terminals and logs."""

import re
from collections.abc import Iterable, Iterator, Sequence

LONGEST_MESSAGE = 500
_TELLING_LENGTH = 24
_TELLING_WORDS = 3
_WORD = re.compile(r"\d+\.\d+|\w+")


def _flat(text: str) -> str:
    return " ".join(re.sub(r"\\[nrt]", " ", text).split())


def without_echo(message: str, text: str) -> str:
    """The message, up to where it begins to quote the text."""
    message, text = _flat(message[:LONGEST_MESSAGE]), _flat(text)
    for start in range(len(message) - _TELLING_LENGTH + 1):
        if message[start : start + _TELLING_LENGTH] in text:
            return f"{message[:start]}[the text]."
    return message


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_TELLING_WORDS)), strict=False)


def without_quotes(message: str, sent: Iterable[str]) -> str:
    """The message, less each run of words that stands in one of the texts that were sent."""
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
