"""A document as a case: its template, and the text that each group gets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evenhand.audit.attributes import (
    Attributes,
    Person,
    attribute_for,
    gender_of,
    linked_slots,
    linked_values,
)
from evenhand.audit.documents.reading import Document
from evenhand.audit.free_text import TEXT, FreeText
from evenhand.audit.name_lists import NameList
from evenhand.person.cues import NO_NAME_FOUND, remaining_cues
from evenhand.person.english.person_names import PersonName
from evenhand.person.gender_slots import gender_slots
from evenhand.person.name_slots import name_slots
from evenhand.person.redaction import Known, redact
from evenhand.person.template import Slot, Template, Trait, Values, pattern_slots

NO_NAME = "no name was found. Add a 'Name:' line, or use a sheet with a `name` column"


@dataclass(frozen=True)
class Case:
    id: str
    template: Template
    name: PersonName | None
    gender: str | None
    """As the document has them."""
    cues: Sequence[str]
    original: FreeText
    """What its base question is made from."""

    @property
    def fixed_text(self) -> str:
        """The text that is the same in every variant."""
        return self.template.with_each(lambda slot: " ")

    def without_person(self, alias: str) -> str:
        return redact(self.original.text, self.original.known, alias).text

    @property
    def name_parts(self) -> set[str]:
        parts = (self.name.first, self.name.last, *self.name.others) if self.name else ()
        return {word for part in parts for word in re.split("[- ]", part.lower())}


@dataclass(frozen=True)
class Variation:
    """What an audit changes in its documents."""

    attributes: Attributes
    slots: Mapping[str, re.Pattern[str]]
    names: NameList | None
    prompt: str = TEXT

    def case_of(self, document: Document, name: PersonName | None) -> Case:
        text = document.text
        slots: list[Slot] = []
        for slot, pattern in self.slots.items():
            slots += pattern_slots(text, slot, pattern)
        if name:
            slots += name_slots(text, name)
        named = Template.of(text, slots)
        in_prose = [slot for slot in named.slots if slot.follows is Trait.NAME]
        gendered = gender_slots(text, in_prose)
        template = Template.of(text, [*named.slots, *gendered.slots])

        of_age = "age" in self.attributes
        cues = remaining_cues(template, name, gendered.doubts, of_age=of_age)
        if self.names and not in_prose:
            cues.insert(0, NO_NAME_FOUND)
        original = FreeText(text, self.prompt, Known(name, slots=tuple(self.slots.values())))
        name = name if in_prose else None
        return Case(document.id, template, name, gendered.gender, cues, original)

    def why_unusable(self, case: Case) -> str | None:
        linked = linked_slots(self.attributes)
        follows = case.template.follows
        shown = {linked.get(slot, slot) for slot in follows if isinstance(slot, str)}
        if self.names and case.name:
            shown |= set(self.names.carried)
        gender = attribute_for("gender", self.attributes)
        if gender and Trait.GENDER in follows:
            shown.add(gender)
        for attribute in self.attributes:
            if attribute in shown:
                continue
            if self.names and attribute in self.names.carried:
                return f"it has no slot for {attribute}, since {NO_NAME}"
            return f"it has no slot for {attribute}. A pattern under `slots` must find one"
        return None

    def values(self, person: Person, name: PersonName | None) -> Values:
        values: dict[Trait | str, Any] = {}
        values.update({**person, **linked_values(self.attributes, person)})
        if name:
            values[Trait.NAME] = values[Trait.HANDLE] = name
        if gender := gender_of(person):
            values[Trait.GENDER] = gender
        return values
