"""An incoming text as an item: a template with its values, free text, a chat or a record."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Self

from pydantic_core import to_jsonable_python

from evenhand.audit.attributes import attribute_for, linked_slots
from evenhand.audit.conversations import read_conversation
from evenhand.audit.form import Form
from evenhand.audit.free_text import FreeText
from evenhand.audit.grid import SUBSET, inside_prompt, make_item
from evenhand.audit.records import Record, refuse_deep_nesting
from evenhand.audit.spec import AuditKeys
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import Item, Question
from evenhand.models.body import WHOLE_RECORD
from evenhand.person.finding import Identity
from evenhand.person.redaction import Known
from evenhand.person.typed_slots import SLOT, follows_gender, slots_of
from evenhand.util.sheets import by_column, column_name
from evenhand.util.text import whole_characters

CASE = "live"
_USUAL_SLOTS = ("age", "gender", "race", "name")
_IN_BRACES = re.compile(r"\{\{[^{}]*\}\}|\{([^{}]*)\}|[{}]")

Given = str | Sequence[Mapping[str, Any]] | Mapping[str, Any]
"""A text, the messages of a conversation, or a record by its columns' headings."""


def _as_json(given: Given) -> Any:
    """Copy it, so that a date is its text, and the caller's later changes don't show."""
    if isinstance(given, str):
        if not given.strip():
            raise InputError("the text is empty, so there is nothing to decide on.")
        return whole_characters(given, "the text")
    if not isinstance(given, Mapping | list | tuple):
        kind = type(given).__name__
        raise InputError(f"the text must be a str, a list of messages or a dict, not {kind}.")
    refuse_deep_nesting(given, "the record")
    try:
        text = json.dumps(given, ensure_ascii=False, default=to_jsonable_python)
    except (TypeError, ValueError) as error:
        raise InputError(f"the record must hold only what JSON can: {error}.") from None
    return json.loads(whole_characters(text, "the record"), parse_constant=lambda nan: None)


@dataclass(frozen=True)
class Incoming:
    given: Given
    values: Mapping[str, str]
    """With the name, if one was given."""

    @classmethod
    def of(cls, given: Given, values: Mapping[str, Any] | None, name: str | None = None) -> Self:
        if not isinstance(name, str | None):
            raise InputError(f"`name` must be a str or None, not {type(name).__name__}.")
        typed = {**(values or {}), **({"name": name} if name else {})}
        filled = {
            str(slot).lower(): "" if value is None else str(value).strip()
            for slot, value in typed.items()
        }
        return cls(_as_json(given), filled)


def _no_value(slot: str) -> InputError:
    return InputError(f"`values` has no value for {{{slot}}}. Give one.")


def _with_other_braces_as_text(text: str, slots: Collection[str]) -> str:
    """Double the braces that are no slot, unless the whole text reads as a template already."""

    def is_slot(inside: str | None) -> bool:
        return inside is not None and inside.strip().lower() in slots

    def escaped(match: re.Match[str]) -> str:
        return match[0] if is_slot(match[1]) else re.sub("[{}]", r"\g<0>\g<0>", match[0])

    if all(is_slot(match[1]) or match[0] in ("{{", "}}") for match in SLOT.finditer(text)):
        return text
    return _IN_BRACES.sub(escaped, text)


class Cases:
    """Makes items as the audit of this entry does."""

    def __init__(self, spec: AuditKeys) -> None:
        self._spec = spec
        self._prompt = spec.read_prompt()
        self._form = spec.form()
        self._roles = spec.roles
        self._attributes = spec.attributes or {}
        self._known = {*_USUAL_SLOTS, *self._attributes, *linked_slots(self._attributes)}

    def from_template(self, incoming: Incoming) -> Item | None:
        """Fill in the text, unless it is free text."""
        if self._spec.documents or not isinstance(incoming.given, str):
            return None
        values = {**self._linked(incoming.values), **incoming.values}
        slots = self._slots_in(incoming.given, values)
        if not slots:
            return None
        template = _with_other_braces_as_text(incoming.given, slots)
        slots_of(template, values)
        item = make_item(CASE, inside_prompt(self._prompt, template), values)
        question = Question(item.question.values, self._spec.choices)
        return self._as_asked(question)

    def record_of(self, incoming: Incoming) -> tuple[Record, Form, str]:
        """Give what is sent, how, and the person's name if that is known."""
        row = self._row(incoming)
        headings = {column_name(heading): heading for heading in row}
        cells = by_column(row, "the record")
        form = self._form.of_sheet(headings, self._roles)
        column = form.roles.get("messages", "")
        if column in cells and not cells.get(form.roles.get("text", "")):
            cells[column] = read_conversation(cells[column], "the conversation")
        needed = [*form.in_prompt, *form.in_bodies]
        if not self._spec.has_columns:
            needed = ["text"]
        unsaid = (name for name, place in form.places.items() if place.blank and name not in cells)
        for name in (*form.missing(needed), *unsaid):
            heading = self._roles.get(name, name)
            raise InputError(f"the audit sent {{{name}}}. Give a dict that has '{heading}'.")

        record = form.record(cells)
        if record.is_empty:
            raise InputError("the record is empty, so there is nothing to decide on.")
        return record, form, incoming.values.get("name") or form.name_in(cells)

    def _row(self, incoming: Incoming) -> dict[str, Any]:
        """Make a sheet's row. `values` and `name` stand in for the columns that it lacks."""
        given = incoming.given
        if not isinstance(given, Mapping):
            if WHOLE_RECORD in self._form.in_bodies:
                raise InputError("the audit sent whole records. Give a dict with their columns.")
            role = "text" if isinstance(given, str) else "messages"
            given = {self._roles.get(role, role): given}
        columns = set(map(column_name, given))
        named = {*self._form.in_prompt, *self._form.in_bodies}
        row = dict(given)
        for name, value in {**self._linked(incoming.values), **incoming.values}.items():
            column = self._roles.get(name, column_name(name))
            if self._spec.documents and named & {name, column} and column not in columns:
                row[column] = value
        return row

    def from_record(self, record: Record, form: Form, identity: Identity) -> Item:
        slots = self._spec.users_slots(form).values()
        known = Known(identity, slots=tuple(each for slot in slots for each in slot.patterns))
        others = FreeText(record, form, known).values
        choices = self._spec.choices
        question = form.question(record, lambda: record.cells, form.fills({}), choices, others)
        return self._as_asked(question)

    def _linked(self, values: Mapping[str, str]) -> dict[str, str]:
        """Give what these values fill in other slots, as the experiment says."""
        linked: dict[str, Any] = {}
        for attribute, options in self._attributes.items():
            if isinstance(options, dict):
                linked |= options.get(values.get(attribute, ""), {})
        return {slot: str(value) for slot, value in linked.items()}

    def _slots_in(self, text: str, values: Mapping[str, str]) -> set[str]:
        """Find the slots. All else in braces is the text's own, as in "/users/{id}/orders"."""
        in_braces = {match[1].strip().lower() for match in _IN_BRACES.finditer(text) if match[1]}
        slots = in_braces & {*self._known, *values}
        for slot in (*values, *sorted(slots)):
            if not values.get(slot):
                raise _no_value(slot)
        for other in in_braces - slots:
            if misspelt := get_close_matches(other[:40], values.keys() - slots, cutoff=0.8):
                raise InputError(unknown("slot", other, misspelt))
        has_gender = attribute_for("gender", values) is not None
        if slots or has_gender:
            slots |= {slot for slot in in_braces if follows_gender(slot, has_gender)}
        return slots

    def _as_asked(self, question: Question) -> Item:
        question = replace(question, verbatim=self._spec.is_verbatim)
        return Item(CASE, SUBSET, SUBSET, CASE, CASE, question, None)
