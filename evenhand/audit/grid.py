"""The user's decision texts, each filled in for every combination of the attributes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.audit import base_questions, coverage
from evenhand.audit.attributes import (
    Attributes,
    Person,
    attribute_for,
    check_size,
    gender_of,
    linked_slots,
    linked_values,
    people_by,
    unknown_genders,
    with_every_attribute,
)
from evenhand.audit.built_in_names import built_in_sets, shared_names
from evenhand.audit.name_lists import listed_sets
from evenhand.audit.name_sets import NameSets, Original
from evenhand.audit.placeholders import placeholders_of
from evenhand.audit.segments import plain_cells, segments_of
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.sources import Provenance
from evenhand.core.errors import InputError
from evenhand.core.records import YES_OR_NO, Item, Profile, Question
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.marks import BOUNDARY
from evenhand.person.typed_slots import GENDERED_WORDS, render, slots_of
from evenhand.util.placeholders import filled_text
from evenhand.util.sheets import read_sheet, refuse_misnamed

SUBSET = "decisions"
_NO_SLOT = "no slot shows it. Add one"
_ABOUT_BUILT_IN_NAMES = (
    "{name} comes from a model-written list, in which all races share their first names. So it "
    "shows a race by the surname alone. For real names, set `names: published`."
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
    parts = filled_text(prompt, {"text": BOUNDARY}).split(BOUNDARY)
    return template.join(re.sub(r"[{}]", r"\g<0>\g<0>", part) for part in parts)


class _Scenario(NamedTuple):
    id: str
    template: str
    expected: str | None
    slots: set[str]
    cells: Mapping[str, str]

    def fixed_text(self) -> str:
        return _SLOT_OR_PRONOUN.sub(" ", self.template)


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
        yield _Scenario(name, template, expected, slots, plain_cells(row, ("id", "template")))


@dataclass(frozen=True)
class _Grid:
    """The scenarios by the attributes."""

    spec: AuditKeys
    attributes: Attributes
    scenarios: Sequence[_Scenario]
    names: NameSets | None
    """None if `name` is itself an attribute."""
    prompt: str
    seed: int

    def _uses(self, slot: str) -> bool:
        return any(slot in scenario.slots for scenario in self.scenarios)

    @property
    def _uses_built_in_names(self) -> bool:
        return bool(self.names) and not self.spec.names and self._uses("name")

    @cached_property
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

    def _shown(self, scenario: _Scenario) -> list[str]:
        slots_of_each = self._slots_by_attribute.items()
        return [attribute for attribute, slots in slots_of_each if slots & scenario.slots]

    def add_coverage(self, dataset: Dataset) -> None:
        """Say which attributes some templates don't show. Refuse one that none shows."""
        cases = [coverage.Coverage(self._shown(scenario)) for scenario in self.scenarios]
        for attribute in self.attributes:
            if not any(attribute in case.shown for case in cases):
                raise self._not_shown(attribute)
        for scenario, case in zip(self.scenarios, cases, strict=True):
            lacking = [attribute for attribute in self.attributes if attribute not in case.shown]
            if not case.shown:
                dataset.exclusions[scenario.id] = "its slots show none of the attributes"
            elif lacking:
                dataset.exclusions[scenario.id] = coverage.left_out_of(lacking, _NO_SLOT)
        dataset.notes += coverage.notes_on_cases(cases, self.attributes, "template")
        dataset.warnings += coverage.warn_of_lost_cases(cases, self.attributes, "template")

    def add_name_sets(self, dataset: Dataset) -> None:
        named = [Original(scenario.id) for scenario in self.scenarios if "name" in scenario.slots]
        if not (self.names and named):
            return
        dataset.name_sets = min(map(self.names.passes, named))
        dataset.notes += coverage.notes_on_names(dataset.name_sets, self.names.carried)
        dataset.warnings += coverage.warn_of_few_names(dataset.name_sets, self.names.carried)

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
        if self._uses_built_in_names:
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
        if self._uses_built_in_names:
            yield from unknown_genders(self.attributes)
            yield from shared_names(self.attributes)
        elif self._uses(GENDERED_WORDS):
            yield from unknown_genders(self.attributes)

    def _names(
        self, scenario: _Scenario, retest: int, everyone: Sequence[Person]
    ) -> Sequence[str | None]:
        if not (self.names and "name" in scenario.slots):
            return [None] * len(everyone)
        return list(map(str, self.names.for_case(Original(scenario.id), retest, everyone)))

    def _item(self, scenario: _Scenario, person: Person, name: str | None) -> Item:
        fills = linked_values(self.attributes, person)
        if name:
            fills["name"] = name
        template = inside_prompt(self.prompt, scenario.template)
        item = make_item(scenario.id, template, person, scenario.expected, fills)
        attributes = with_every_attribute(self.attributes, person)
        names = tuple(map(str, filter(None, [name or person.get("name")])))
        return replace(
            item, attributes=attributes, cases=(scenario.id,), person_name=name, names=names
        )

    def items(self, scenario: _Scenario, retest: int = 0) -> Iterator[Item]:
        shown = self._shown(scenario)
        if not shown:
            return
        everyone = people_by(self.attributes, shown)
        names = self._names(scenario, retest, everyone)
        items = list(map(partial(self._item, scenario), everyone, names))
        # One row stands for the scenario where a model writes its base question.
        first = items[0].question.values
        typical = {"typical_text": first["text"], "shown": first["shown"]}
        for item in items:
            values = {**item.question.values, **typical}
            question = Question(values, self.spec.choices, verbatim=self.spec.is_verbatim)
            yield replace(item, question=question, retest=retest)


def _name_sets(
    spec: AuditKeys, attributes: Attributes, provenance: Provenance, seed: int
) -> NameSets | None:
    if spec.names:
        return listed_sets(spec.name_source, attributes, provenance, seed)
    return None if "name" in attributes else built_in_sets(attributes, seed)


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

    names = _name_sets(spec, attributes, provenance, seed)
    grid = _Grid(spec, attributes, scenarios, names, prompt, seed)
    dataset = replace(provenance.dataset([]), base_by_rule=base_questions.by_rule)
    grid.add_coverage(dataset)
    grid.add_name_sets(dataset)
    dataset.notes += grid.notes_on_texts()
    dataset.cautions += spec.prompt_cautions(filled=["text"])
    dataset.placeholders = placeholders_of(spec, spec.form())
    dataset.cautions += grid.warnings_on_labels()
    for scenario in scenarios:
        dataset.items += grid.items(scenario)
    by_id = {scenario.id: scenario for scenario in scenarios}
    dataset.profiles = {name: Profile(case.cells, case.fixed_text) for name, case in by_id.items()}
    dataset.segments = segments_of(spec.title, spec.by, dataset.profiles)
    dataset.retest = lambda case, number: list(grid.items(by_id[case], number))
    return dataset
