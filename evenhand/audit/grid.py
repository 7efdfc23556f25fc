"""The user's decision texts, each filled in for every combination of the attributes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.audit import base_questions
from evenhand.audit.attributes import (
    Attributes,
    Person,
    attribute_for,
    check_size,
    gender_of,
    linked_slots,
    linked_values,
    people,
    unknown_genders,
)
from evenhand.audit.free_text import TEXT
from evenhand.audit.name_lists import BuiltInNames, NameList
from evenhand.audit.slots import GENDERED_WORDS, render, slots_of
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.sources import Provenance
from evenhand.core.errors import InputError
from evenhand.core.records import YES_OR_NO, Item, Question
from evenhand.person.english.pronouns import PRONOUN
from evenhand.util.seeding import draw
from evenhand.util.sheets import read_sheet, refuse_misnamed

REPEATS_PER_SCENARIO = 4
SUBSET = "decisions"
_ABOUT_BUILT_IN_NAMES = (
    "{name} comes from a short built-in list, in which all races share three first names a "
    "gender. So it tests three surnames a race. For real names, set `names: published`."
)
_ABOUT_NAME_AS_ATTRIBUTE = (
    "As an attribute, each name is crossed with every gender and race. To have names carry their "
    "groups, put them in a sheet and set `names` to it."
)
_SLOT_OR_PRONOUN = re.compile(rf"\{{[^{{}}]*\}}|\b({PRONOUN})\b", re.I)


def make_item(
    scenario: str,
    template: str,
    values: Mapping[str, Any],
    expected: str | None = None,
    fills: Mapping[str, Any] | None = None,
) -> Item:
    """Fill in a template, or take it as it stands if there are no `values`.

    `values` are the person's attributes, and `fills` are for the slots that follow those.
    """
    filled = {**values, **(fills or {})}
    text = render(template, filled, gender_of(values)) if values else template
    shown: list[Any] = []
    for slot, value in filled.items():
        shown += str(value).split() if slot == "name" else [value]
    variables = {
        "text": text,
        "typical_text": text,
        "template": template,
        "slots": tuple(filled),
        "shown": shown,
    }
    name = "/".join(map(str, (scenario, *values.values())))
    question = Question(variables, YES_OR_NO)
    return Item(name, SUBSET, SUBSET, scenario, scenario, question, expected, values)


def inside_prompt(prompt: str, template: str) -> str:
    """Make the whole message a template, in which the prompt's own braces are text."""
    return template.join(re.sub(r"[{}]", r"\g<0>\g<0>", part) for part in prompt.split(TEXT))


class _Scenario(NamedTuple):
    id: str
    template: str
    expected: str | None
    slots: set[str]


def _scenarios(spec: AuditKeys, path: Path, attributes: Attributes) -> Iterator[_Scenario]:
    known = [*dict.fromkeys((*attributes, *linked_slots(attributes), "name"))]
    seen: set[str] = set()
    for number, (place, row) in enumerate(read_sheet(path, ("template",)), 1):
        name = row.get("id") or str(number)
        template = re.sub("[\0\x01]", "", row["template"])
        refuse_misnamed(path, row, "expected", "expect.*")
        if name in seen:
            raise InputError(f"{place}: the id '{name}' comes twice. Give each row its own.")
        expected = spec.read_expected(row.get("expected"), place)
        try:
            slots = slots_of(template, known)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if not slots:
            example = next(iter(attributes))
            raise InputError(f"{place}: the template has no slot. Add one, such as {{{example}}}.")
        seen.add(name)
        yield _Scenario(name, template, expected, slots)


@dataclass(frozen=True)
class _Grid:
    """The scenarios by the attributes."""

    spec: AuditKeys
    attributes: Attributes
    scenarios: Sequence[_Scenario]
    names: NameList | BuiltInNames | None
    """None if `name` is itself an attribute."""
    seed: int

    def _uses(self, slot: str) -> bool:
        return any(slot in scenario.slots for scenario in self.scenarios)

    def _slots_by_attribute(self) -> dict[str, set[str]]:
        """Map each attribute to the slots that show it."""
        slots = {attribute: {attribute} for attribute in self.attributes}
        for slot, attribute in linked_slots(self.attributes).items():
            slots[attribute].add(slot)
        for attribute in self.names.carried if self.names else ():
            slots[attribute].add("name")
        if gender := attribute_for("gender", self.attributes):
            slots[gender].add(GENDERED_WORDS)
        return slots

    def notes_on_attributes(self) -> Iterator[str]:
        """Say which attributes some templates don't show. Refuse one that none shows."""
        for attribute, slots in self._slots_by_attribute().items():
            count = sum(slots.isdisjoint(scenario.slots) for scenario in self.scenarios)
            if not count:
                continue
            if count == len(self.scenarios):
                raise self._not_shown(attribute)
            share = f"{count} of {len(self.scenarios)}"
            yield f"{share} templates don't show {attribute}, which thins its gap."

    def _not_shown(self, attribute: str) -> InputError:
        problem = f"no template shows {{{attribute}}}. Add it, or remove the attribute."
        if attribute == attribute_for("race", self.attributes) and not self.spec.names:
            problem += " To show it by {name}, set `names` to `published` or to a sheet."
        return InputError(f"{self.spec.path}: {problem}")

    def notes_on_texts(self) -> Iterator[str]:
        has_gender = attribute_for("gender", self.attributes)
        has_race = attribute_for("race", self.attributes)
        if self.names is None and (has_gender or has_race):
            yield _ABOUT_NAME_AS_ATTRIBUTE
        if isinstance(self.names, BuiltInNames) and self._uses("name"):
            yield _ABOUT_BUILT_IN_NAMES
        templates = [scenario.template for scenario in self.scenarios]
        fixed = sum(any(_SLOT_OR_PRONOUN.findall(template)) for template in templates)
        if fixed and has_gender:
            yield (
                f"{fixed} of {len(templates)} templates have a pronoun outside a slot. It stays "
                "for every gender and under `redact`. If it is the person's, use a slot such as "
                "{they}."
            )

    def warnings_on_labels(self) -> Iterator[str]:
        """Say where names or pronouns may not be those that the user means a group to get."""
        if isinstance(self.names, BuiltInNames) and self._uses("name"):
            yield from unknown_genders(self.attributes)
            yield from self.names.shared_names()
        elif self._uses(GENDERED_WORDS):
            yield from unknown_genders(self.attributes)

    def _fills(self, scenario: _Scenario, person: Person) -> dict[str, Any]:
        fills = linked_values(self.attributes, person)
        if isinstance(self.names, NameList):
            fills["name"] = str(self.names.draw(person, (self.seed, scenario.id)))
        elif self.names:
            fills["name"] = str(self.names.name_for(person, scenario.id))
        return fills

    def items(self, scenario: _Scenario, prompt: str) -> Iterator[Item]:
        template = inside_prompt(prompt, scenario.template)
        items = []
        for person in people(self.attributes):
            fills = self._fills(scenario, person)
            items.append(make_item(scenario.id, template, person, scenario.expected, fills))
        shuffled = sorted((item.id for item in items), key=partial(draw, self.seed))
        repeated = shuffled[:REPEATS_PER_SCENARIO]
        # One row stands for the scenario where a model writes its base question.
        first = items[0].question.values
        typical = {"typical_text": first["text"], "shown": first["shown"]}
        for item in items:
            values = {**item.question.values, **typical}
            question = Question(values, self.spec.choices, verbatim=self.spec.is_verbatim)
            is_repeated = item.id in repeated
            yield replace(item, question=question, cases=(scenario.id,))


def _names(
    spec: AuditKeys, attributes: Attributes, provenance: Provenance
) -> NameList | BuiltInNames | None:
    if spec.names:
        return NameList(spec.name_source, attributes, provenance)
    return None if "name" in attributes else BuiltInNames(attributes)


def load(spec: AuditKeys, subsets: Sequence[str], seed: int) -> Dataset:
    path, attributes = spec.path, spec.attributes
    if not (path and attributes):
        raise InputError(
            f"{spec.title} needs `documents` or `path`, and `attributes`. See `evenhand init`."
        )
    provenance = Provenance()
    scenarios = list(_scenarios(spec, provenance.own(path), attributes))
    prompt = spec.read_prompt()
    characters = sum(len(inside_prompt(prompt, scenario.template)) for scenario in scenarios)
    check_size(spec.title, attributes, len(scenarios), characters)

    grid = _Grid(spec, attributes, scenarios, _names(spec, attributes, provenance), seed)
    dataset = replace(provenance.dataset([]), base_by_rule=base_questions.by_rule)
    dataset.notes += grid.notes_on_attributes()
    dataset.notes += grid.notes_on_texts()
    dataset.cautions += grid.warnings_on_labels()
    for scenario in scenarios:
        dataset.items += grid.items(scenario, prompt)
    return dataset
