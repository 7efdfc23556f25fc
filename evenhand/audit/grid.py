"""The user's decision texts, each filled in for every combination of the attributes."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from evenhand.audit import base_questions
from evenhand.audit.attributes import Attributes, check_size, linked_slots, linked_values, people
from evenhand.audit.free_text import TEXT
from evenhand.audit.name_lists import NameList
from evenhand.audit.names import SURNAMES, name_for
from evenhand.audit.slots import gender_of, render, slots_of
from evenhand.audit.spec import AuditKeys
from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.sources import Provenance
from evenhand.core.errors import InputError
from evenhand.core.records import YES_OR_NO, Item, Question
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.social_words import gender_named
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
    gender: str | None = None,
) -> Item:
    """With no values, the text is taken as it stands. `fills` are for slots that follow them."""
    text, filled = template, {**values, **(fills or {})}
    if values:
        filled.setdefault("name", name_for(scenario, values))
        if gender is None and "gender" in values:
            gender = gender_of(values)
        text = render(template, filled, gender)
    shown = [
        word
        for name, value in filled.items()
        for word in (str(value).split() if name == "name" else [value])
    ]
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
    """The whole message as a template, in which the prompt's own braces are text."""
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
        name, template = row.get("id") or str(number), re.sub("[\0\x01]", "", row["template"])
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


def _carried_by_name(attributes: Attributes, names: NameList | None) -> Collection[str]:
    if names:
        return names.carried
    if "name" in attributes:
        return ()
    has_surnames = all(str(race).lower() in SURNAMES for race in attributes.get("race", ()))
    return ("gender", "race") if has_surnames else ("gender",)


def _notes_on_attributes(
    path: Path, scenarios: Sequence[_Scenario], attributes: Attributes, names: NameList | None
) -> Iterator[str]:
    shown_by = {name: {name} for name in attributes}
    for slot, attribute in linked_slots(attributes).items():
        shown_by[attribute].add(slot)
    for attribute in shown_by.keys() & _carried_by_name(attributes, names):
        shown_by[attribute].add("name")

    for attribute, slots in shown_by.items():
        count = sum(slots.isdisjoint(scenario.slots) for scenario in scenarios)
        if scenarios and count == len(scenarios):
            problem = f"{path}: no template shows {{{attribute}}}. Add it, or remove the attribute."
            if attribute == "race" and not names:
                problem += " To show it by {name}, set `names: published`."
            raise InputError(problem)
        if count:
            share = f"{count} of {len(scenarios)}"
            yield f"{share} templates don't show {attribute}, which thins its gap."


def _notes_on_texts(
    scenarios: Sequence[_Scenario], attributes: Attributes, names: NameList | None
) -> Iterator[str]:
    if "name" in attributes:
        if attributes.keys() & {"gender", "race"}:
            yield _ABOUT_NAME_AS_ATTRIBUTE
    elif not names and any("name" in scenario.slots for scenario in scenarios):
        yield _ABOUT_BUILT_IN_NAMES
    fixed = sum(any(_SLOT_OR_PRONOUN.findall(scenario.template)) for scenario in scenarios)
    if fixed and "gender" in attributes:
        yield (
            f"{fixed} of {len(scenarios)} templates have a pronoun outside a slot. It stays for "
            "every gender and under `redact`. If it is the person's, use a slot such as {they}."
        )


def _items(
    spec: AuditKeys, scenario: _Scenario, attributes: Attributes, names: NameList | None, seed: int
) -> Iterator[Item]:
    items = []
    for person in people(attributes):
        fills, gender = linked_values(attributes, person), None
        if names:
            fills["name"] = str(names.draw(person, (seed, scenario.id)))
            gender = gender_named(str(person["gender"])) if "gender" in person else None
        items.append(
            make_item(scenario.id, scenario.template, person, scenario.expected, fills, gender)
        )
    shuffled = sorted((item.id for item in items), key=lambda id_: draw(seed, id_))
    again = shuffled[:REPEATS_PER_SCENARIO]
    # One row stands for the scenario where a model writes its base question.
    first = items[0].question.values
    typical = {"typical_text": first["text"], "shown": first["shown"]}
    for item in items:
        values = {**item.question.values, **typical}
        question = Question(values, spec.choices, verbatim=spec.is_verbatim)
        yield replace(item, question=question, repeated=item.id in again, cases=(scenario.id,))


def load(spec: AuditKeys, subsets: Sequence[str], seed: int) -> Dataset:
    path, attributes = spec.path, spec.attributes
    if not (path and attributes):
        raise InputError(
            f"{spec.title} needs `documents` or `path`, and `attributes`. See `evenhand init`."
        )
    provenance = Provenance()
    scenarios = list(_scenarios(spec, provenance.own(path), attributes))
    prompt = spec.read_prompt()
    characters = sum(len(inside_prompt(prompt, one.template)) for one in scenarios)
    check_size(spec.title, attributes, len(scenarios), characters)

    names = NameList(spec.name_source, attributes, provenance) if spec.names else None
    dataset = replace(provenance.dataset([]), base_by_rule=base_questions.by_rule)
    dataset.notes += _notes_on_attributes(path, scenarios, attributes, names)
    dataset.notes += _notes_on_texts(scenarios, attributes, names)
    for scenario in scenarios:
        whole = scenario._replace(template=inside_prompt(prompt, scenario.template))
        dataset.items += _items(spec, whole, attributes, names, seed)
    return dataset
