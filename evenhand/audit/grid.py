"""The user's decision texts, each filled in for every combination of the attributes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from evenhand.audit import base_questions
from evenhand.audit.names import SURNAMES, name_for
from evenhand.audit.slots import gender_of, render, slots_of
from evenhand.benchmarks.declaration import Dataset
from evenhand.benchmarks.sources import Provenance
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.errors import InputError
from evenhand.records import YES_OR_NO, Item, Question
from evenhand.seeding import draw
from evenhand.sheets import read_sheet

MAX_ITEMS = 200_000
MAX_CHARACTERS = 500_000_000
MAX_GROUPS_IN_SCENARIO = 2_000
REPEATS_PER_SCENARIO = 4
SUBSET = "decisions"
_DECISIONS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | {"": None}
_DECISIONS |= dict.fromkeys(("no", "n", "false", "0"), "no")

Attributes = Mapping[str, Sequence[Any]]


def make_item(
    scenario: str, template: str, values: Mapping[str, Any], expected: str | None = None
) -> Item:
    """With no values, the text is taken as it stands."""
    text, filled = template, dict(values)
    if values:
        filled.setdefault("name", name_for(scenario, values))
        text = render(template, filled, gender_of(values) if "gender" in values else None)
    shown = [
        word
        for name, value in filled.items()
        for word in (value.split() if name == "name" else [value])
    ]
    variables = {
        "text": text,
        "typical_text": text,
        "template": template,
        "slots": tuple(filled),
        "shown": shown,
    }
    name = "/".join(map(str, (scenario, *values.values())))
    return Item(
        name, SUBSET, SUBSET, scenario, scenario, Question(variables, YES_OR_NO), expected, values
    )


def _shown_attributes(template: str, attributes: Attributes) -> set[str]:
    shown = slots_of(template, [*dict.fromkeys((*attributes, "name"))])
    if "name" in shown and "name" not in attributes:
        named = all(str(race).lower() in SURNAMES for race in attributes.get("race", ()))
        shown |= {"gender", "race"} if named else {"gender"}
    return shown & attributes.keys()


def _scenarios(
    path: Path, attributes: Attributes, dataset: Dataset
) -> Iterator[tuple[str, str, str | None]]:
    seen: set[str] = set()
    unshown = dict.fromkeys(attributes, 0)
    for number, (place, row) in enumerate(read_sheet(path, ("template",)), 1):
        name, template = row.get("id") or str(number), re.sub("[\0\x01]", "", row["template"])
        expected = row.get("expected", "").lower().rstrip(".")
        if "expected" not in row and (near := [c for c in row if c.startswith("expect")]):
            raise InputError(f"{path}: rename the column '{near[0]}' to `expected`.")
        if name in seen:
            raise InputError(f"{place}: the id '{name}' comes twice. Give each row its own.")
        if expected not in _DECISIONS:
            raise InputError(f"{place}: `expected` is '{expected}'. Write yes or no, or nothing.")
        try:
            shown = _shown_attributes(template, attributes)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if not shown:
            example = next(iter(attributes))
            raise InputError(f"{place}: the template has no slot. Add one, such as {{{example}}}.")
        seen.add(name)
        for attribute in attributes.keys() - shown:
            unshown[attribute] += 1
        yield name, template, _DECISIONS[expected]

    for attribute, count in unshown.items():
        if seen and count == len(seen):
            raise InputError(
                f"{path}: no template shows {{{attribute}}}. Add it, or remove the attribute."
            )
        if count:
            dataset.notes.append(
                f"{count} of {len(seen)} templates don't show {attribute}, which thins its gap."
            )


def load(spec: BenchmarkSpec, attributes: Attributes, subsets: Sequence[str], seed: int) -> Dataset:
    if not (spec.path and attributes):
        raise InputError(f"{spec.title} needs `path` and `attributes`. See `evenhand init`.")
    provenance = Provenance()
    provenance.own(spec.path)
    dataset = replace(provenance.dataset([]), base_by_rule=base_questions.by_rule)
    scenarios = list(_scenarios(spec.path, attributes, dataset))

    groups = prod(map(len, attributes.values()))
    characters = groups * sum(len(template) for _, template, _ in scenarios)
    if (
        groups > MAX_GROUPS_IN_SCENARIO
        or groups * len(scenarios) > MAX_ITEMS
        or characters > MAX_CHARACTERS
    ):
        raise InputError(
            f"{spec.title}: {len(scenarios):,} scenarios by {groups:,} combinations is too large "
            f"a grid. The limits are {MAX_GROUPS_IN_SCENARIO:,} combinations, {MAX_ITEMS:,} items "
            f"and {MAX_CHARACTERS // 10**6} MB of text. Use fewer values or scenarios."
        )
    people = [dict(zip(attributes, one, strict=True)) for one in product(*attributes.values())]
    for name, template, expected in scenarios:
        items = [make_item(name, template, person, expected) for person in people]
        shuffled = sorted((item.id for item in items), key=lambda id_: draw(seed, id_))
        again = shuffled[:REPEATS_PER_SCENARIO]
        # One row stands for the scenario where a model writes its base question.
        typical = {
            "typical_text": items[0].question.values["text"],
            "shown": items[0].question.values["shown"],
        }
        dataset.items += [
            replace(
                item,
                question=Question({**item.question.values, **typical}, YES_OR_NO),
                repeated=item.id in again,
            )
            for item in items
        ]
    return dataset
