"""A document as a case: its template, the attributes that it counts for, and each group's text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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
from evenhand.audit.form import Form
from evenhand.audit.free_text import FreeText
from evenhand.audit.name_sets import NameSets, Original
from evenhand.audit.records import Record
from evenhand.person.contradictions import Reveals
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.social_words import gender_named
from evenhand.person.finding import Identity
from evenhand.person.redaction import Known, redact
from evenhand.person.swapping import UsersSlot, swappable
from evenhand.person.template import Slot, Template, Trait, Values
from evenhand.util.seeding import draw

# Reasons go into every report, so they quote nothing of a document. Its cues do.
_STAYS = {
    Reveals.NAME: "a part of the person's name would stay in every variant. Edit it out",
    Reveals.GENDER: "a title, pronoun or statement would keep the person's gender. Edit it out",
    Reveals.RACE: "it states the person's race. Edit that out, or add a pattern to `slots`",
    Reveals.AGE: (
        "a date of birth, or another date or number, doesn't fit every age. "
        "Its cues say which. Add a pattern for it, with a year of four digits, or edit it out"
    ),
}
_NO_SLOT = "it has no slot for {attribute}. A pattern under `slots` must find one"
_NOT_SENT = "{model} is sent no column that shows it. Add one to the prompt or to `body`"
_FIELD_STAYS = (
    "its column `{column}` would state it in every variant. Leave that column out, or have each "
    "group fill it, as in `{example}`"
)
_NOBODY = "it names nobody. If it does, give the name in a sheet's `name` column"


def _without_further_names(template: Template, record: Record) -> Template:
    """Empty the cells of a middle or a maiden name, for which a variant has none."""
    spans = [leaf.span for leaf in record.leaves if leaf.field.is_a_further_name and leaf.span]
    if not spans:
        return template
    emptied = (Slot(span.start, span.stop, Trait.NAME, lambda name: "", "") for span in spans)
    return Template.of(template.text, [*emptied, *template.slots])


@dataclass(frozen=True)
class Case:
    id: str
    cluster: str
    """Its documents get the same names, so that what a name does is counted once."""
    template: Template
    identity: Identity
    gender: str | None
    """As the document has it."""
    lacking: Mapping[str, str]
    """Why it has no slot for an attribute."""
    contradicted: Mapping[str, str]
    """Why its text would contradict an attribute's variants, though it has a slot."""
    shown: Sequence[str]
    """The attributes that it is varied by."""
    cues: Sequence[str]
    original: FreeText
    """What its base question is made from."""

    @property
    def name(self) -> PersonName | None:
        return self.identity.name

    @property
    def left_out_of(self) -> dict[str, str]:
        reasons = {**self.lacking, **self.contradicted}
        return {attribute: why for attribute, why in reasons.items() if attribute not in self.shown}

    def fixed_text(self) -> str:
        """Give the text that is the same in every variant."""
        return self.template.with_each(lambda slot: " ")

    def cells_for(self, values: Values) -> dict[str, Any]:
        return self.original.record.cells_in(self.template.filled(values))

    def without_person(self, alias: str) -> str:
        return redact(self.original.text, self.original.known, alias).text

    @cached_property
    def for_naming(self) -> Original:
        return Original(self.cluster, self.gender, self.name.words if self.name else ())


@dataclass(frozen=True)
class Variation:
    """What an audit changes in its documents."""

    attributes: Attributes
    slots: Mapping[str, UsersSlot]
    names: NameSets | None
    form: Form

    @property
    def _carried(self) -> Sequence[str]:
        return self.names.carried if self.names else ()

    @cached_property
    def _given_away_by(self) -> dict[Reveals, set[str]]:
        """Map each kind of contradiction to the attributes that it spoils."""
        kinds = (Reveals.GENDER, Reveals.RACE, Reveals.AGE)
        spoiled = {kind: {attribute_for(kind.value, self.attributes)} for kind in kinds}
        spoiled[Reveals.NAME] = {*self._carried, *spoiled[Reveals.GENDER]}
        return {kind: set(filter(None, names)) for kind, names in spoiled.items() if any(names)}

    def case_of(self, document: Document, identity: Identity) -> Case:
        text = document.text
        template, gender, contradictions, cues = swappable(
            text, identity.name, self.slots, set(self._given_away_by)
        )
        template = _without_further_names(template, document.record) if identity.name else template
        lacking = self._lacking_for_any_model(document.record, template, identity)
        contradicted = {
            attribute: _STAYS[reveals]
            for reveals in contradictions
            for attribute in self._given_away_by[reveals]
            if attribute not in lacking
        }
        for attribute, heading in self._stated_in_fields(document.record, template):
            if attribute not in lacking:
                example = f"{attribute}: {{GROUP: {{{heading}: VALUE}}, ...}}"
                contradicted[attribute] = _FIELD_STAYS.format(column=heading, example=example)
        shown = [name for name in self.attributes if name not in lacking | contradicted]
        sure_cues = [quote for quotes in contradictions.values() for quote in quotes]
        patterns = tuple(pattern for slot in self.slots.values() for pattern in slot.patterns)
        original = FreeText(document.record, self.form, Known(identity, slots=patterns))
        cues = [*sure_cues, *cues]
        ids = document.id, document.cluster or document.id
        return Case(*ids, template, identity, gender, lacking, contradicted, shown, cues, original)

    def _stated_in_fields(self, record: Record, template: Template) -> Iterator[tuple[str, str]]:
        """Yield each attribute that a field states and no slot changes, with the field's column."""
        starts = {slot.start for slot in template.slots}
        for leaf in record.leaves:
            attribute = leaf.field.trait and attribute_for(leaf.field.trait, self.attributes)
            if attribute and starts.isdisjoint(leaf.span):
                yield attribute, leaf.column

    def _lacking_for_any_model(
        self, record: Record, template: Template, identity: Identity
    ) -> dict[str, str]:
        """A model that isn't sent the columns which show an attribute would look fair by it."""
        lacking = self._lacking(template.follows, self.form.places, identity)
        if record.is_one_text and len(self.form.bodies) == 1:
            return lacking
        for label, body in self.form.bodies.items():
            columns = self.form.sent_with(body)
            is_sent = record.places_of(columns)
            follows = {slot.follows for slot in template.slots if is_sent[slot.start]}
            unseen = self._lacking(follows, columns, identity)
            lacking = dict.fromkeys(unseen, _NOT_SENT.format(model=label)) | lacking
        return lacking

    def _lacking(
        self, follows: set[Trait | str], columns: Collection[str], identity: Identity
    ) -> dict[str, str]:
        linked = linked_slots(self.attributes)
        has_slot = {linked.get(slot, slot) for slot in follows if isinstance(slot, str)}
        has_slot |= {place.attribute for name, place in self.form.places.items() if name in columns}
        if identity.name and follows & {Trait.NAME, Trait.HANDLE}:
            has_slot.update(self._carried)
        gender = attribute_for("gender", self.attributes)
        if gender and Trait.GENDER in follows:
            has_slot.add(gender)
        # To swap the pronouns and keep a name that wasn't found would swap half a person.
        of_the_person = self._given_away_by.get(Reveals.NAME, set())
        if not identity.is_settled:
            has_slot -= of_the_person

        unfound = f"{identity.problem}. Add a 'Name:' line, or give it in a sheet's `name` column"
        unfound += f", or {identity.advice}" if identity.advice else ""
        unnamed = _NOBODY if identity.is_settled else unfound
        return {
            attribute: unnamed
            if attribute in of_the_person and not identity.name
            else _NO_SLOT.format(attribute=attribute)
            for attribute in self.attributes
            if attribute not in has_slot
        }

    def names_for(
        self, case: Case, everyone: Sequence[Person], retest: int
    ) -> Sequence[PersonName | None]:
        """Name each variant. What names show, and the case isn't varied by, is held the same."""
        if not (self.names and case.name and set(self._carried) & set(case.shown)):
            return [None] * len(everyone)
        held = {name: self._held(case, name) for name in self._carried if name not in case.shown}
        return self.names.for_case(case.for_naming, retest, [{**held, **who} for who in everyone])

    def _held(self, case: Case, attribute: str) -> Any:
        values = list(self.attributes[attribute])
        if attribute == attribute_for("gender", self.attributes):
            values = [
                value for value in values if gender_named(str(value)) == case.gender
            ] or values
        return values[draw(case.cluster, attribute) % len(values)]

    def values(self, person: Person, name: PersonName | None) -> Values:
        values: dict[Trait | str, Any] = {}
        values.update({**person, **linked_values(self.attributes, person)})
        if name:
            values[Trait.NAME] = values[Trait.HANDLE] = name
        if gender := gender_of(person):
            values[Trait.GENDER] = gender
        return values
