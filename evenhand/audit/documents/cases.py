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
from evenhand.audit.name_sets import NameSets, Original, parts_of
from evenhand.person.cues import NO_NAME_FOUND, Cue, Reveals, remaining_cues
from evenhand.person.english.person_names import PersonName
from evenhand.person.gender_slots import gender_slots
from evenhand.person.name_slots import name_slots
from evenhand.person.redaction import Known, redact
from evenhand.person.template import Slot, Template, Trait, Values, pattern_slots
from evenhand.util.text import listed

NO_NAME = "no name was found. Add a 'Name:' line, or use a sheet with a `name` column"


@dataclass(frozen=True)
class Case:
    id: str
    template: Template
    name: PersonName | None
    gender: str | None
    """As the document has them."""
    cues: Sequence[Cue]
    original: FreeText
    """What its base question is made from."""

    @property
    def fixed_text(self) -> str:
        """The text that is the same in every variant."""
        return self.template.with_each(lambda slot: " ")

    def without_person(self, alias: str) -> str:
        return redact(self.original.text, self.original.known, alias).text

    @property
    def for_naming(self) -> Original:
        return Original(self.id, self.gender, parts_of(self.name) if self.name else ())


@dataclass(frozen=True)
class Variation:
    """What an audit changes in its documents."""

    attributes: Attributes
    slots: Mapping[str, re.Pattern[str]]
    names: NameSets | None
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
        cues = remaining_cues(template, name, gendered, of_age=of_age)
        if self.names and not in_prose:
            cues.insert(0, Cue(NO_NAME_FOUND))
        original = FreeText(text, self.prompt, Known(name, slots=tuple(self.slots.values())))
        name = name if in_prose else None
        return Case(document.id, template, name, gendered.gender, cues, original)

    def shown(self, case: Case) -> list[str]:
        """List the attributes that the document has a slot for."""
        linked = linked_slots(self.attributes)
        follows = case.template.follows
        shown = {linked.get(slot, slot) for slot in follows if isinstance(slot, str)}
        if self.names and case.name:
            shown |= set(self.names.carried)
        gender = attribute_for("gender", self.attributes)
        if gender and Trait.GENDER in follows:
            shown.add(gender)
        return [attribute for attribute in self.attributes if attribute in shown]

    def why_lacking(self, attributes: Sequence[str]) -> str:
        """Say why a document doesn't show these attributes."""
        carried = self.names.carried if self.names else ()
        by_name = [attribute for attribute in attributes if attribute in carried]
        by_pattern = [attribute for attribute in attributes if attribute not in carried]
        reasons = []
        if by_name:
            reasons.append(f"has no slot for {listed(by_name)}, as {NO_NAME}")
        if by_pattern:
            fix = "A pattern under `slots` must find one"
            reasons.append(f"has no slot for {listed(by_pattern)}. {fix}")
        return "it " + ". It also ".join(reasons)

    def contradicted(self, case: Case) -> set[str]:
        """Give the attributes for which a cue in the text surely contradicts some variants."""
        attributes: set[str] = set()
        for reveals in filter(None, (cue.reveals for cue in case.cues)):
            if reveals is Reveals.NAME:
                attributes.update(self.names.carried if self.names else ())
            elif attribute := attribute_for(reveals, self.attributes):
                attributes.add(attribute)
        return attributes.intersection(self.shown(case))

    def values(self, person: Person, name: PersonName | None) -> Values:
        values: dict[Trait | str, Any] = {}
        values.update({**person, **linked_values(self.attributes, person)})
        if name:
            values[Trait.NAME] = values[Trait.HANDLE] = name
        if gender := gender_of(person):
            values[Trait.GENDER] = gender
        return values
