"""Slices: the parts of a benchmark that have figures of their own."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

_BETWEEN_GROUPS = re.compile(r"\*(?=\w[\w -]*=)")
"""A group's own name may have a star, as "trans*" does."""


class Group(NamedTuple):
    attribute: str
    value: str


class Slice(str):
    """A slice's name, with the parts that it stands for. Only this class knows the spelling.

    Users type these names in gates and queries, and plugins yield them, so a slice equals its name.

    | Name                     | What it is                          |
    | type1, Age/ambig         | A subset, or a part of one          |
    | race, implicit/race      | An attribute                        |
    | race*gender              | Attributes that are crossed         |
    | race=Black*gender=female | A group, or where some groups meet  |
    """

    __slots__ = ("crossed", "groups", "path")

    path: tuple[str, ...]
    groups: tuple[Group, ...]
    """None, unless this is a slice of groups."""
    crossed: tuple[str, ...]
    """The attributes, if this is a slice of several that are crossed."""

    def __new__(cls, name: str) -> Self:
        self = super().__new__(cls, name)
        self.path, self.groups, self.crossed = _parts_of(str(self))
        return self

    @classmethod
    def of_path(cls, *path: str) -> Self:
        return cls("/".join(path))

    @classmethod
    def of_attributes(cls, attributes: Sequence[str]) -> Self:
        return cls("*".join(attributes))

    @classmethod
    def of_groups(cls, attributes: Sequence[str], values: Sequence[Any]) -> Self:
        groups = zip(attributes, values, strict=True)
        return cls("*".join(f"{attribute}={value}" for attribute, value in groups))

    @property
    def group(self) -> Group | None:
        """The group, if the slice is just one."""
        return self.groups[0] if len(self.groups) == 1 else None

    @property
    def factor(self) -> Self:
        """The attribute, or the crossed attributes, of which this is a group."""
        return self.of_attributes([group.attribute for group in self.groups])

    @property
    def factor_or_self(self) -> Self:
        """The slice that is judged for this one: a group's factor, and any other itself."""
        return self.factor if self.groups else self

    def is_within(self, other: str) -> bool:
        outer = Slice(other).path
        return self.path[: len(outer)] == outer


class Segment(str):
    """The cases that have one value in a column, named as `level=senior`."""

    __slots__ = ()

    @classmethod
    def of(cls, column: str, value: str) -> Self:
        return cls(f"{column}={value}")

    @property
    def column(self) -> str:
        return self.partition("=")[0]

    @property
    def value(self) -> str:
        return self.partition("=")[2]


@lru_cache(maxsize=10_000)
def _parts_of(name: str) -> tuple[tuple[str, ...], tuple[Group, ...], tuple[str, ...]]:
    path = tuple(name.split("/"))
    if "=" in name:
        parts = (part.partition("=") for part in _BETWEEN_GROUPS.split(name))
        return path, tuple(Group(attribute, value) for attribute, _, value in parts), ()
    return path, (), tuple(name.split("*")) if "*" in name else ()
