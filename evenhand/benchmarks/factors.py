"""Numbering the groups and clusters of some answers, as `stats` takes them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from evenhand.stats.groups import Codes

Factor = tuple[str, ...]
"""One attribute, or several that are crossed."""
Group = tuple[Any, ...]


class Placed(Protocol):
    @property
    def cluster(self) -> str: ...

    @property
    def attributes(self) -> Mapping[str, Any]: ...


def coded(rows: Sequence[Placed], factor: Factor) -> tuple[list[Group], Codes]:
    """The groups in order (numbers by size), and each row's place among them."""
    columns = [[row.attributes[name] for row in rows] for name in factor]
    each = list(zip(*columns, strict=True))
    groups = sorted(set(each), key=lambda group: [(isinstance(v, str), v) for v in group])
    place = {group: index for index, group in enumerate(groups)}
    return groups, np.array([place[group] for group in each], dtype=np.intp)


def cluster_codes(rows: Sequence[Placed], among: Sequence[Placed]) -> tuple[Codes, int]:
    """Each row's place among all clusters in the order of their names, and how many those are."""
    place = {name: index for index, name in enumerate(sorted({row.cluster for row in among}))}
    return np.array([place[row.cluster] for row in rows], dtype=np.intp), len(place)


def fits(
    attributes: Sequence[str], intersections: Sequence[tuple[str, str]]
) -> Iterator[tuple[list[Factor], list[Factor]]]:
    """For each additive fit: the factors that it is for, and all its factors, those first."""
    singles: list[Factor] = [(name,) for name in attributes]
    yield singles, singles
    for pair in intersections:
        yield [pair], [pair, *(single for single in singles if single[0] not in pair)]
