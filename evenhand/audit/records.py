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

from evenhand.audit.headings import TRAITS, FieldKind, Holds, Path, Whose, field_at, label_of
from evenhand.core.errors import InputError
from evenhand.person.marks import BOUNDARY, NEXT_TURN, WITHHELD
from evenhand.util.placeholders import as_text
from evenhand.util.text import capitalized

MAX_DEPTH = 20
_CUT = re.compile(rf"\n{{0,2}}{BOUNDARY}+\n{{0,2}}")
_DIALOGUE = ("user", "assistant")
_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")
_LABELS = {
    Holds.GENDER: "Gender",
    Holds.NAME: "Name",
    Holds.FIRST_NAME: "First name",
    Holds.LAST_NAME: "Last name",
}
"""As the rules for texts know them."""


class Conversation(list[dict[str, str]]):
    """Messages that have been checked, each with its `role` and its `content`."""


class Leaf(NamedTuple):
    """One text or number of a record, or one turn of a conversation."""

    column: str
    field: FieldKind
    label: str
    text: str
    role: str | None = None
    start: int | None = None
    """Its place in the record's text, if it is there."""

    @property
    def span(self) -> range:
        return range(0) if self.start is None else range(self.start, self.start + len(self.text))


def refuse_deep_nesting(value: Any, place: str, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{place} is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            refuse_deep_nesting(inner, place, depth + 1)


def cell_pattern(heading: str) -> re.Pattern[str]:
    """Make a pattern whose group finds that column's cell in a record's text."""
    label = re.escape(_label((heading,)))
    return re.compile(rf"(?:\A|(?<={BOUNDARY}\n\n)){label}: (.+)")


def _label(path: Path) -> str:
    if not path:
        return ""
    field = field_at(path)
    if field.holds in _LABELS and field.is_label:
        return _LABELS[field.holds] if field.whose is Whose.PERSONS else "Other"
    return label_of(path[-1])


def _heading_of(key: str, fields: Mapping[str, Any]) -> str:
    """In `{"key": "race", "value": "Asian"}`, the value's heading is "race"."""
    if key not in ("value", "answer"):
        return key
    names = (fields.get(naming) for naming in ("key", "name", "field", "label", "question"))
    return next((name for name in names if isinstance(name, str)), key)


def _with_leaves(value: Any, path: Path, change: Callable[[Path, Any], Any]) -> Any:
    """Change each text, number and flag in a value, which may be nested."""
    if isinstance(value, Conversation):
        return Conversation({**turn, "content": change((), turn["content"])} for turn in value)
    if isinstance(value, Mapping):
        return {
            key: _with_leaves(inner, (*path, _heading_of(key, value)), change)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [_with_leaves(inner, path, change) for inner in value]
    is_blank = value in (None, "") or (isinstance(value, float) and not isfinite(value))
    return value if is_blank else change(path, value)


def _is_in_text(field: FieldKind, value: Any) -> bool:
    """The rules would take a dependant's sex for the person's."""
    is_a_trait = field.holds in TRAITS
    return not isinstance(value, bool) and (field.whose is Whose.PERSONS or not is_a_trait)


def _like(original: Any, text: str) -> Any:
    """Give a cell's new text the type and the capital that the cell had."""
    if text == str(original):
        return original
    if not isinstance(original, str) and (number := _NUMBER.fullmatch(text)):
        return float(text) if number[1] else int(text)
    return capitalized(text) if text.startswith("the person") else text


@dataclass(frozen=True)
class Record:
    cells: Mapping[str, Any]
    """By column: those that are sent."""
    headings: Mapping[str, Path]
    """The columns in which the person is looked for, in order. The document's own has none."""
    main: str | None = None
    """The column that holds its text or its conversation."""

    @property
    def conversation(self) -> Conversation | None:
        cell = self.cells.get(self.main or "")
        return cell if isinstance(cell, Conversation) else None

    @cached_property
    def is_one_text(self) -> bool:
        is_plain = isinstance(self.cells.get(self.main or ""), str)
        return is_plain and list(self.headings) == [self.main]

    @property
    def is_empty(self) -> bool:
        return not any(as_text(cell).strip() for cell in self.cells.values())

    def _values_in(self, column: str) -> list[tuple[Path, Any]]:
        values = []
        _with_leaves(self.cells[column], self.headings[column], lambda *leaf: values.append(leaf))
        return values

    @cached_property
    def _layout(self) -> tuple[str, list[Leaf]]:
        pieces: list[str] = []
        leaves: list[Leaf] = []
        size = 0
        for column in self.headings:
            roles = (turn["role"] for turn in self.conversation or () if column == self.main)
            for path, value in self._values_in(column):
                text = str(value) if self.is_one_text else str(value).replace(BOUNDARY, "\ufffd")
                leaf = Leaf(column, field_at(path), _label(path), text, next(roles, None))
                if _is_in_text(leaf.field, value):
                    goes_on = leaves and leaves[-1].role in _DIALOGUE and leaf.role in _DIALOGUE
                    lead = f"\n\n{NEXT_TURN if goes_on else BOUNDARY}\n\n" if pieces else ""
                    lead += f"{leaf.label}: " if leaf.label else ""
                    leaf = leaf._replace(start=size + len(lead))
                    pieces += [lead, text]
                    size += len(lead) + len(text)
                leaves.append(leaf)
        return "".join(pieces), leaves

    @property
    def text(self) -> str:
        return self._layout[0]

    @property
    def leaves(self) -> list[Leaf]:
        return self._layout[1]

    def places_of(self, columns: Collection[str]) -> bytearray:
        """Say of each place in its text whether that is in a cell of these columns."""
        flags = bytearray(len(self.text) + 1)
        for leaf in self.leaves:
            if leaf.column in columns:
                flags[leaf.span.start : leaf.span.stop] = b"\1" * len(leaf.span)
        return flags

    def cells_in(self, text: str, *, withholds: bool = False) -> dict[str, Any]:
        """Cut a variant of its text into cells again or, if it `withholds`, a redaction of it."""
        if self.is_one_text:
            return {**self.cells, self.main or "": text}
        pieces, leaves = iter(_CUT.split(text)), iter(self.leaves)

        def next_value(_: Path, original: Any) -> Any:
            leaf = next(leaves)
            piece = leaf.text if leaf.start is None else next(pieces)
            if leaf.label and leaf.start is not None:
                piece = piece.split(": ", 1)[-1]
            is_of_person = leaf.field.trait or leaf.field.is_a_further_name
            # An API would turn down a message with nothing left in it.
            if withholds and (is_of_person or not piece.strip()):
                return WITHHELD
            return _like(original, piece)

        changed = {
            column: _with_leaves(self.cells[column], path, next_value)
            for column, path in self.headings.items()
        }
        return {**self.cells, **changed}
