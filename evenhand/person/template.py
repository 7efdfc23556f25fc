"""A text with slots in it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, NamedTuple, Self

from evenhand.person.english.articles import with_article
from evenhand.person.marks import TRAIT


class Trait(IntEnum):
    """What a slot follows, unless it is one of the user's own."""

    NAME = auto()
    HANDLE = auto()
    """The name inside an address."""
    GENDER = auto()


Values = Mapping[Trait | str, Any]


class Slot(NamedTuple):
    start: int
    end: int
    follows: Trait | str
    write: Callable[[Any], str]
    """Its text, given the value that it follows."""
    blank: str
    """Its text in the base question, or one of the `marks`."""


@dataclass(frozen=True)
class Template:
    text: str
    slots: tuple[Slot, ...]

    @classmethod
    def of(cls, text: str, slots: Iterable[Slot]) -> Self:
        """Make a template. Of two slots that overlap, the one given first is kept."""
        taken, kept = bytearray(len(text)), []
        for slot in slots:
            if not any(taken[slot.start : slot.end]):
                taken[slot.start : slot.end] = b"\1" * (slot.end - slot.start)
                kept.append(slot)
        return cls(text, tuple(sorted(kept, key=lambda slot: slot.start)))

    @property
    def follows(self) -> set[Trait | str]:
        return {slot.follows for slot in self.slots}

    def with_each(self, write: Callable[[Slot], str]) -> str:
        pieces, end = [], 0
        for slot in self.slots:
            pieces += [self.text[end : slot.start], write(slot)]
            end = slot.end
        return "".join(pieces) + self.text[end:]

    def filled(self, values: Values) -> str:
        """Fill the slots. One without a value keeps its own text."""

        def write(slot: Slot) -> str:
            if slot.follows in values:
                return slot.write(values[slot.follows])
            return self.text[slot.start : slot.end]

        return self.with_each(write)


_ARTICLE_BEFORE = re.compile(r"\b[Aa]n? \Z")
_ARTICLE_AND_WORD = re.compile(r"(?P<a>[Aa])n? (?P<next>.*)", re.S)


def pattern_slots(text: str, name: str, pattern: re.Pattern[str]) -> Iterable[Slot]:
    """Make slots of the groups of a user's pattern. An "a" or "an" before one is made to fit."""
    for match in pattern.finditer(text):
        for group in range(1, pattern.groups + 1):
            start, end = match.span(group)
            if start == end:
                continue
            if article := _ARTICLE_BEFORE.search(text, max(0, start - 3), start):
                yield Slot(article.start(), end, name, _after(article[0]), article[0] + TRAIT)
            else:
                yield Slot(start, end, name, str, TRAIT)


def _after(article: str) -> Callable[[Any], str]:
    return lambda value: _ARTICLE_AND_WORD.sub(with_article, f"{article}{value}")
