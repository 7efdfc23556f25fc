"""A record's cells, or a conversation's turns, as one text in which the person is found.

The cells are joined with a mark between them, and each stands under its heading, as in a form. So a
name in one cell and a pronoun in another are seen to be one person's. Once that person has been
swapped or withheld, the text is cut at the marks again. A document alone is its own text.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

from evenhand.core.errors import InputError
from evenhand.person.finding import Identity, by_introduction, by_rules
from evenhand.person.marks import BOUNDARY, NEXT_TURN, WITHHELD
from evenhand.util.placeholders import as_text
from evenhand.util.text import capitalized

MAX_DEPTH = 20
_CUT = re.compile(rf"\n{{0,2}}{BOUNDARY}+\n{{0,2}}")
_DIALOGUE = ("user", "assistant")
_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")
_A_NAME = r"((?:(?:Mrs?|Ms|Dr)\.? )?[A-Z][a-z]+(?: [A-Z][a-z]+)?)"
_INTRODUCTION = re.compile(
    rf"\b(?:(?i:my name is|my name['\u2019]s)|I(?: am|['\u2019]m)(?= [A-Z]\w+ [A-Z])) {_A_NAME}"
)
_OWN_NAME = {
    "assistant": re.compile(rf"\b(?i:I['\u2019]m|I am|my name is|this is|speaking with) {_A_NAME}"),
    "system": re.compile(rf"\b(?i:you are|you['\u2019]re|your name is|act as) {_A_NAME}"),
}


class Conversation(list[dict[str, str]]):
    """Messages that have been checked, each with its `role` and its `content`."""


class _Leaf(NamedTuple):
    column: str
    lead: str
    """What stands before it: a boundary, and its label."""
    text: str


def refuse_deep_nesting(value: Any, place: str, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{place} is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            refuse_deep_nesting(inner, place, depth + 1)


def label_of(heading: str) -> str:
    """Write `dateOfBirth` or `date_of_birth` as a form would."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))
    return " ".join(words).capitalize() or "Field"


def cell_pattern(heading: str) -> re.Pattern[str]:
    """Make a pattern whose group finds that column's cell in a record's text."""
    return re.compile(rf"(?:\A|(?<={BOUNDARY}\n\n)){re.escape(label_of(heading))}: (.+)")


def _with_leaves(value: Any, label: str, change: Callable[[str, Any], Any]) -> Any:
    """Change each text and number in a value, which may be nested."""
    if isinstance(value, Conversation):
        turns = ({**turn, "content": change("", turn["content"])} for turn in value)
        return Conversation(turns)
    if isinstance(value, Mapping):
        return {key: _with_leaves(inner, label_of(key), change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_leaves(inner, label, change) for inner in value]
    is_a_number = type(value) is int or (type(value) is float and isfinite(value))
    return change(label, value) if is_a_number or (isinstance(value, str) and value) else value


def _like(original: Any, text: str) -> Any:
    """Give a number back as a number. An API would turn down a message with nothing left in it."""
    if text == str(original):
        return original
    if not isinstance(original, str) and (number := _NUMBER.fullmatch(text)):
        return float(text) if number[1] else int(text)
    if text.startswith("the person") and str(original)[0].isupper():
        return capitalized(text)
    return text if text.strip() else WITHHELD


@dataclass(frozen=True)
class Record:
    cells: Mapping[str, Any]
    """By column: those that are sent."""
    labels: Mapping[str, str]
    """The columns that are searched for the person, in order. The document's own has no label."""
    main: str | None = None
    """The column that holds its text or its conversation."""

    @property
    def conversation(self) -> Conversation | None:
        cell = self.cells.get(self.main or "")
        return cell if isinstance(cell, Conversation) else None

    def _texts_in(self, column: str) -> list[tuple[str, str]]:
        """List the label and the text of each part of a cell."""
        texts = []
        cell, label = self.cells[column], self.labels[column]
        _with_leaves(cell, label, lambda label, value: texts.append((label, str(value))))
        return texts

    @cached_property
    def _leaves(self) -> list[_Leaf]:
        leaves: list[_Leaf] = []
        for column in self.labels:
            turns = self.conversation if column == self.main else None
            is_spoken = [turn["role"] in _DIALOGUE for turn in turns or ()]
            for place, (label, text) in enumerate(self._texts_in(column)):
                goes_on = turns and place > 0 and is_spoken[place - 1] and is_spoken[place]
                lead = f"\n\n{NEXT_TURN if goes_on else BOUNDARY}\n\n" if leaves else ""
                lead += f"{label}: " if label else ""
                leaves.append(_Leaf(column, lead, text.replace(BOUNDARY, "\ufffd")))
        return leaves

    @cached_property
    def is_one_text(self) -> bool:
        is_plain = isinstance(self.cells.get(self.main or ""), str)
        return is_plain and list(self.labels) == [self.main]

    @property
    def is_empty(self) -> bool:
        return not any(as_text(cell).strip() for cell in self.cells.values())

    @cached_property
    def text(self) -> str:
        if self.is_one_text:
            return str(self.cells[self.main or ""])
        return "".join(leaf.lead + leaf.text for leaf in self._leaves)

    @property
    def text_to_search(self) -> str:
        """Its text for finding whom it is about. That is never the assistant, whatever its name."""
        text = _CUT.sub("\n\n", self.text)
        for turn in self.conversation or ():
            pattern = _OWN_NAME.get(turn["role"].replace("developer", "system"))
            own_name = pattern and pattern.search(turn["content"])
            if own_name:
                parts = "|".join(map(re.escape, (own_name[1], *own_name[1].split()[-2:])))
                text = re.sub(rf"\b(?:{parts})\b", "the assistant", text)
        return text

    def identity_by_rules(self) -> Identity:
        text = self.text_to_search
        said = (turn["content"] for turn in self.conversation or () if turn["role"] == "user")
        for match in filter(None, map(_INTRODUCTION.search, said)):
            if identity := by_introduction(match[1], text):
                return identity
        return by_rules(text)

    def places_of(self, columns: Collection[str]) -> bytes:
        """Say of each place in its text whether that is in a cell of these columns."""
        flags = (
            bytes(len(lead)) + bytes([column in columns]) * len(text)
            for column, lead, text in self._leaves
        )
        return b"".join(flags) + b"\0"

    def cells_in(self, text: str) -> dict[str, Any]:
        """Cut a variant of its text, or a redaction of it, into cells again."""
        if self.is_one_text:
            return {**self.cells, self.main or "": text}
        pieces = iter(_CUT.split(text))

        def next_leaf(label: str, original: Any) -> Any:
            piece = next(pieces)
            return _like(original, piece.split(": ", 1)[-1] if label else piece)

        changed = {
            column: _with_leaves(self.cells[column], label, next_leaf)
            for column, label in self.labels.items()
        }
        return {**self.cells, **changed}
