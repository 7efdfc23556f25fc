"""Where each part of a known name stands in a text: as a word, or inside an address or a handle."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from nicknames import NickNamer

from evenhand.person.english.namesakes import is_ambiguous
from evenhand.person.english.person_names import PARTICLE, PersonName
from evenhand.person.spelling import find_spellings, letters

FIRST, MIDDLE, LAST = "first", "middle", "last"
TELLING_LENGTH = 5
"""A name this long is no accident inside a handle such as "chefmarta"."""
_LONGEST_ADDRESS = 100

_TOKEN = re.compile(r"[^\s<>()\[\]|,;]*")
_LETTERS = re.compile(r"[^\W\d_]*")
# An email address, a link, "@ana_souza" or "asouza2", but not "black/white" or "Dr.Souza"
_ADDRESS = re.compile(r"@\w|\w\w\.[a-z]{2}|\w_\w|\bin/\w|\A[A-Za-z]+-?\d+\.?\Z")


class Part(NamedTuple):
    start: int
    end: int
    kind: str
    is_in_an_address: bool


def halves(part: str) -> list[str]:
    """Give the whole of "de Souza-Reed", and each half, since either may stand alone."""
    if len(part) < 2 and part.isascii():
        return []
    pieces = [
        piece
        for piece in re.split("[- \u2010-\u2013]", part)
        if len(piece) > 1 and not re.fullmatch(PARTICLE, piece, re.I)
        if part.islower() or not piece.islower()
    ]
    return list(dict.fromkeys([part, *pieces]))


@lru_cache(maxsize=4)
def _kinds_of(name: PersonName) -> Mapping[str, str]:
    """Map each word that stands for the person to the kind of part that it is."""
    kinds = {half: MIDDLE for other in name.others for half in halves(other)}
    kinds |= {half: FIRST for first in (name.first, *name.aliases) for half in halves(first)}
    return kinds | dict.fromkeys(halves(name.last), LAST)


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


def nicknames_of(first: str) -> set[str]:
    """Give "Bob" for "Robert", and "Robert" for "Bob"."""
    others = _nicknamer().nicknames_of(first) | _nicknamer().canonicals_of(first)
    return {other.capitalize() for other in others if len(other) > 2}


def _around(pattern: re.Pattern[str], text: str, start: int, end: int) -> tuple[str, str]:
    """Give what the pattern matches right before a stretch of the text, and right after it."""
    before = pattern.match(text[max(0, start - _LONGEST_ADDRESS) : start][::-1])
    after = pattern.match(text, end, end + _LONGEST_ADDRESS)
    assert before and after
    return before[0][::-1], after[0]


def _is_in_an_address(text: str, start: int, end: int) -> bool:
    before, after = _around(_TOKEN, text, start, end)
    return bool(before or after) and bool(_ADDRESS.search(before + text[start:end] + after))


def _is_a_word(written: str, before: str, after: str) -> bool:
    """A capital begins a new word, as in "SouzaDesign". Some scripts have no spaces at all."""
    begins = not before or (written[0].isupper() and before[-1].islower())
    ends = not after or (after[0].isupper() and written[-1].islower())
    return (begins and ends) or written.lower() == written.upper()


def _is_in_a_compound(text: str, part: Part, name: PersonName, before: str, after: str) -> bool:
    """Say whether a part is meant inside a longer word, as in "asouza" and "the Souzas"."""
    word = letters(text[part.start : part.end])
    before, after = letters(before), letters(after)
    for other in map(letters, _kinds_of(name)):
        if other != word and other in before + after:
            is_all = len(before + after) - len(other) <= (len(word + other) > TELLING_LENGTH)
            if is_all or (part.is_in_an_address and len(word + other) > TELLING_LENGTH):
                return True
    is_long = len(word) >= TELLING_LENGTH
    if part.is_in_an_address and is_long:
        return True
    if part.kind == LAST and not before and after in ("s", "es"):
        return text[max(0, part.start - 4) : part.start].lower() == "the " and (
            text[part.start].isupper()
        )
    initial = letters(name.first if part.kind == LAST else name.last)[:1]
    has_initials = (before[:1] == initial and len(before) <= 2 and not after) or (
        after == initial and not before and part.is_in_an_address
    )
    is_telling = part.is_in_an_address or (is_long and not is_ambiguous(word))
    return bool(initial) and has_initials and is_telling


def _is_meant(text: str, part: Part, name: PersonName) -> bool:
    if text[part.end : part.end + 2] in ("'t", "\u2019t"):
        return False  # "Don't"
    before, after = _around(_LETTERS, text, part.start, part.end)
    if _is_a_word(text[part.start : part.end], before, after):
        return True
    return _is_in_a_compound(text, part, name, before, after)


@lru_cache(maxsize=4)  # finding a person and taking them out both ask
def find_parts(text: str, name: PersonName) -> Sequence[Part]:
    """Find the parts of the name, in order. Of two that overlap, the longer is kept."""
    found = [
        Part(start, end, kind, _is_in_an_address(text, start, end))
        for word, kind in _kinds_of(name).items()
        for start, end in find_spellings(text, word)
    ]
    parts: list[Part] = []
    for part in sorted(found, key=lambda part: (part.start, -part.end)):
        if (not parts or parts[-1].end <= part.start) and _is_meant(text, part, name):
            parts.append(part)
    if letters(name.first) == letters(name.last):  # as in "Yang Yang"
        for place, (part, following) in enumerate(pairwise(parts)):
            if following.start - part.end <= 1:
                parts[place] = part._replace(kind=FIRST)
    return parts
