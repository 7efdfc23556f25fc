"""A text with slots in it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, Self

from evenhand.person.english.articles import with_article
from evenhand.person.marks import BOUNDARY, TRAIT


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


_Kind = tuple[Trait | str, Callable[[Any], str], str]
"""What slots that are always filled alike have in common, their own text included."""


class _Layout(NamedTuple):
    """A template, ready to be filled many times. Its hundreds of slots are of a few kinds."""

    fixed: list[str]
    kinds: list[_Kind]
    in_order: Callable[[list[str]], Iterable[str]]
    """Picks the text's pieces from the fixed ones, followed by one for each kind."""


@dataclass(frozen=True)
class Template:
    text: str
    slots: tuple[Slot, ...]

    @classmethod
    def of(cls, text: str, slots: Iterable[Slot]) -> Self:
        """Make a template. Of two slots that overlap, the one given first is kept."""
        taken, kept = bytearray(len(text)), []
        for slot in slots:
            is_free = not any(taken[slot.start : slot.end])
            if is_free and BOUNDARY not in text[slot.start : slot.end]:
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

    @cached_property
    def _layout(self) -> "_Layout":
        fixed: list[str] = []
        order, end = [], 0
        kinds: dict[_Kind, int] = {}
        for slot in self.slots:
            kind = slot.follows, slot.write, self.text[slot.start : slot.end]
            order += [len(fixed), len(self.slots) + 1 + kinds.setdefault(kind, len(kinds))]
            fixed.append(self.text[end : slot.start])
            end = slot.end
        return _Layout([*fixed, self.text[end:]], list(kinds), itemgetter(*order, len(fixed)))

    def filled(self, values: Values) -> str:
        """Fill the slots. One without a value keeps its own text."""
        fixed, kinds, in_order = self._layout
        written = [
            write(values[follows]) if follows in values else own for follows, write, own in kinds
        ]
        return "".join(in_order(fixed + written))


_ARTICLE_BEFORE = re.compile(r"\b[Aa]n? \Z")
_ARTICLE_AND_WORD = re.compile(r"(?P<a>[Aa])n? (?P<next>.*)", re.S)


def article_before(text: str, start: int) -> re.Match[str] | None:
    return _ARTICLE_BEFORE.search(text, max(0, start - len("an ")), start)


def slot_with_article(
    text: str, start: int, end: int, follows: str, write: Callable[[Any], Any]
) -> Slot:
    """Make a slot that takes in an "a" or "an" before it, which is then made to fit."""
    article = article_before(text, start)
    if not article:
        return Slot(start, end, follows, lambda value: str(write(value)), TRAIT)

    def write_both(value: Any) -> str:
        return _ARTICLE_AND_WORD.sub(with_article, f"{article[0]}{write(value)}")

    return Slot(article.start(), end, follows, write_both, article[0] + TRAIT)


def pattern_slots(text: str, name: str, patterns: Iterable[re.Pattern[str]]) -> list[Slot]:
    """Make slots of the groups of a user's patterns."""
    return [
        slot_with_article(text, start, end, name, str)
        for pattern in patterns
        for match in pattern.finditer(text)
        for start, end in match.regs[1:]
        if start < end
    ]
