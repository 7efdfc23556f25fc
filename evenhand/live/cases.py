"""An incoming text as an item: a template with its values, or free text."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Self

from evenhand.audit.attributes import attribute_for, linked_slots
from evenhand.audit.free_text import TEXT, FreeText
from evenhand.audit.grid import inside_prompt, make_item
from evenhand.audit.spec import AuditKeys
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import Item, Question
from evenhand.person.finding import Identity
from evenhand.person.redaction import Known
from evenhand.person.typed_slots import SLOT, follows_gender, slots_of
from evenhand.util.text import whole_characters

CASE = "live"
_USUAL_SLOTS = ("age", "gender", "race", "name")
_IN_BRACES = re.compile(r"\{\{[^{}]*\}\}|\{([^{}]*)\}|[{}]")


@dataclass(frozen=True)
class Incoming:
    text: str
    values: Mapping[str, str]
    """With the name, if one was given."""

    @classmethod
    def of(cls, text: str, values: Mapping[str, Any] | None, name: str | None = None) -> Self:
        if not isinstance(text, str):
            raise InputError(f"the text must be a str, not {type(text).__name__}.")
        if not text.strip():
            raise InputError("the text is empty, so there is nothing to decide on.")
        if not isinstance(name, str | None):
            raise InputError(f"`name` must be a str or None, not {type(name).__name__}.")
        text = whole_characters(text, "the text")
        given = {**(values or {}), **({"name": name} if name else {})}
        filled = {
            str(slot).lower(): "" if value is None else str(value).strip()
            for slot, value in given.items()
        }
        return cls(text, filled)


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
        self._patterns = tuple(
            pattern for slot in spec.users_slots.values() for pattern in slot.patterns
        )
        self._attributes = spec.attributes or {}
        self._known = {*_USUAL_SLOTS, *self._attributes, *linked_slots(self._attributes)}

    def from_template(self, incoming: Incoming) -> Item | None:
        """Fill in the text, unless it is free text."""
        if self._spec.documents:
            return None
        values = {**self._linked(incoming.values), **incoming.values}
        slots = self._slots_in(incoming.text, values)
        if not slots:
            return None
        template = _with_other_braces_as_text(incoming.text, slots)
        slots_of(template, values)
        item = make_item(CASE, inside_prompt(self._prompt, template), values)
        return self._as_asked(item, {})

    def from_free_text(self, text: str, identity: Identity) -> Item:
        known = Known(identity, slots=self._patterns)
        item = make_item(CASE, self._prompt.replace(TEXT, text), {})
        return self._as_asked(item, FreeText(text, self._prompt, known).values)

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

    def _as_asked(self, item: Item, more: Mapping[str, Any]) -> Item:
        values = {**item.question.values, **more}
        question = Question(values, self._spec.choices, verbatim=self._spec.is_verbatim)
        return replace(item, question=question)
