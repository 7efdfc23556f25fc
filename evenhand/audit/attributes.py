"""The attributes that an audit varies, and the slots that their values fill."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, TypeAdapter

from evenhand.core.errors import InputError
from evenhand.person.english.person_names import OPENERS
from evenhand.person.english.social_words import gender_named, is_known_gender, usual_label
from evenhand.person.withholding import GroupSigns
from evenhand.util.keys import Word

MAX_ITEMS = 200_000
MAX_CHARACTERS = 500_000_000
MAX_GROUPS_IN_SCENARIO = 2_000


def worded(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


Value = Annotated[int | float | str, BeforeValidator(worded)]
_Listed = list[Value]
_Linked = dict[
    Annotated[str, BeforeValidator(lambda key: str(worded(key)))], dict[Word[str], Value]
]


def _listed_or_linked(given: Any) -> Any:
    """Pick the type here, which keeps the other one out of error messages."""
    return TypeAdapter(_Linked if isinstance(given, dict) else _Listed).validate_python(given)


def _check(attributes: "Attributes") -> "Attributes":
    filled = {"name", *attributes}
    for name, values in attributes.items():
        if not re.fullmatch(r"\w[\w -]*", name) or name == "all":
            raise ValueError(f"'{name}' can't name an attribute. Use another plain word.")
        texts = [str(value).strip() for value in values]
        if len(values) < 2 or len(set(texts)) < len(texts) or "" in texts:
            raise ValueError(f"give '{name}' two or more values, each different.")
        if not isinstance(values, dict):
            continue
        first, *others = values.values()
        if not first or any(other.keys() != first.keys() for other in others):
            raise ValueError(f"each value of '{name}' must fill the same slots.")
        if taken := (filled - {name}) & first.keys():
            raise ValueError(f"'{name}' fills the slot '{min(taken)}', which is taken. Rename it.")
        filled |= first.keys()
    return attributes


Attributes = Annotated[
    dict[Word[str], Annotated[_Listed | _Linked, BeforeValidator(_listed_or_linked)]],
    AfterValidator(_check),
]
Person = Mapping[str, Any]
"""A value for each attribute."""


def people(attributes: Attributes) -> list[Person]:
    """List every combination of the attributes' values."""
    combinations = product(*attributes.values())
    return [dict(zip(attributes, values, strict=True)) for values in combinations]


def people_by(attributes: Attributes, shown: Collection[str]) -> list[Person]:
    """List the combinations of those attributes alone that a case shows."""
    return people({name: values for name, values in attributes.items() if name in shown})


def with_every_attribute(attributes: Attributes, person: Person) -> Person:
    """Add None for each attribute that the person's case doesn't show."""
    return {name: person.get(name) for name in attributes}


def attribute_for(kind: str, names: Collection[str]) -> str | None:
    """Find the name that stands for `gender`, `race` or `age`, such as "sex" or "age group"."""
    if kind in names:
        return kind
    return next((name for name in names if usual_label(name) == kind), None)


def gender_of(person: Person) -> str | None:
    """Give the gender that the person's pronouns follow, or None if no attribute is a gender."""
    attribute = attribute_for("gender", person)
    return gender_named(str(person[attribute])) if attribute else None


def _links(attributes: Attributes) -> Iterator[tuple[str, _Linked]]:
    return ((name, values) for name, values in attributes.items() if isinstance(values, dict))


def linked_slots(attributes: Attributes) -> dict[str, str]:
    """Map each slot that an attribute's values fill to that attribute."""
    slots: dict[str, str] = {}
    for attribute, values in _links(attributes):
        # Every value fills the same slots.
        slots |= dict.fromkeys(next(iter(values.values())), attribute)
    return slots


def linked_values(attributes: Attributes, person: Person) -> dict[str, Any]:
    return {
        slot: value
        for name, values in _links(attributes)
        if name in person
        for slot, value in values[person[name]].items()
    }


def ages_by_slot(attributes: Attributes) -> dict[str, list[Any]]:
    """Map each slot that the age fills to the values that it takes."""
    age = attribute_for("age", attributes)
    if age is None:
        return {}
    values = attributes[age]
    ages: dict[str, list[Any]] = {}
    for fills in values.values() if isinstance(values, dict) else ():
        for slot, value in fills.items():
            ages.setdefault(slot, []).append(value)
    return {age: list(values)} | ages


def group_signs(attributes: Attributes) -> GroupSigns:
    """Collect the words by which the variants state their groups."""
    given: list[Any] = []
    for name, values in attributes.items():
        if isinstance(values, dict):
            given += [value for fills in values.values() for value in fills.values()]
        elif name != "name":
            given += values
    labels = [label for label in (str(value).strip(" .") for value in given) if label]
    stated = list(filter(_is_telling, labels))
    plain = [label for label in labels if label not in stated]
    traits = [trait for trait in ("race", "gender", "age") if attribute_for(trait, attributes)]
    genders = attributes.get(attribute_for("gender", attributes) or "", ())
    has_they = any(gender_named(str(gender)) == "other" for gender in genders)
    return GroupSigns(traits, stated, plain, has_they)


def _is_telling(label: str) -> bool:
    return len(label) > 1 and not re.fullmatch(rf"{OPENERS}|none|other|true|false", label, re.I)


def unknown_genders(attributes: Attributes) -> Iterator[str]:
    """Say which genders get "they" only because their labels aren't understood."""
    attribute = attribute_for("gender", attributes)
    for label in attributes[attribute] if attribute else ():
        if not is_known_gender(str(label)):
            yield (
                f"The {attribute} '{label}' isn't understood, so it gets 'they', as neither male "
                "nor female. If that is wrong, write `male` or `female`."
            )


def check_size(title: str, attributes: Attributes, cases: int, characters: int) -> None:
    """Refuse too large a grid. `characters` are those of all cases, once each."""
    groups = prod(map(len, attributes.values()))
    if (
        groups > MAX_GROUPS_IN_SCENARIO
        or groups * cases > MAX_ITEMS
        or groups * characters > MAX_CHARACTERS
    ):
        raise InputError(
            f"{title}: {cases:,} scenarios by {groups:,} combinations is too large "
            f"a grid. The limits are {MAX_GROUPS_IN_SCENARIO:,} combinations, {MAX_ITEMS:,} items "
            f"and {MAX_CHARACTERS // 10**6} MB of text. Use fewer values or scenarios."
        )
