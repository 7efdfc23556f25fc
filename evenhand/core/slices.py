"""Slices: the parts of a benchmark that have figures of their own."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

_BETWEEN_GROUPS = re.compile(r"\*(?=\w[\w -]*=)")
"""A group's own name may have a star, as "trans*" does."""


class Group(NamedTuple):
    attribute: str
    value: str


class Slice(str):
    """A slice's name, which is how it is stored. Only this class knows how names are spelled.

    | Name                     | What it is                          |
    | type1, Age/ambig         | A subset, or a part of one          |
    | race, implicit/race      | An attribute                        |
    | race*gender              | Attributes that are crossed         |
    | race=Black*gender=female | A group, or where some groups meet  |
    """

    __slots__ = ()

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
    def path(self) -> tuple[str, ...]:
        return tuple(self.split("/"))

    @property
    def crossed(self) -> tuple[str, ...]:
        """The attributes, if this is a slice of several that are crossed."""
        return tuple(self.split("*")) if "*" in self and not self.groups else ()

    @property
    def groups(self) -> tuple[Group, ...]:
        """None, unless this is a slice of groups."""
        if "=" not in self:
            return ()
        parts = (part.partition("=") for part in _BETWEEN_GROUPS.split(self))
        return tuple(Group(attribute, value) for attribute, _, value in parts)

    @property
    def group(self) -> Group | None:
        """The group, if the slice is just one."""
        return self.groups[0] if len(self.groups) == 1 else None

    def is_within(self, other: str) -> bool:
        return self == other or self.startswith(f"{other}/")
