"""The attributes that an audit varies, and the slots that their values fill."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, TypeAdapter

from evenhand.core.errors import InputError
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
    """Picking the type here keeps the other one out of error messages."""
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
        if taken := filled & first.keys():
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
    return [dict(zip(attributes, one, strict=True)) for one in product(*attributes.values())]


def _links(attributes: Attributes) -> Iterator[tuple[str, _Linked]]:
    return ((name, values) for name, values in attributes.items() if isinstance(values, dict))


def linked_slots(attributes: Attributes) -> dict[str, str]:
    """For each, the attribute whose values fill it."""
    return {
        slot: name for name, values in _links(attributes) for slot in next(iter(values.values()))
    }


def linked_values(attributes: Attributes, person: Person) -> dict[str, Any]:
    return {
        slot: value
        for name, values in _links(attributes)
        for slot, value in values[person[name]].items()
    }


def check_size(title: str, attributes: Attributes, cases: int, characters: int) -> None:
    """`characters` are those of all cases, once each."""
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
