"""The figures that several kinds of output give: selection rates and impact ratios."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import numpy as np

from evenhand.core.findings import ALPHA, IMPACT_RATIO
from evenhand.core.records import Answer
from evenhand.core.slices import Slice
from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Clusters, Estimate, share_of, with_unseen_clusters
from evenhand.stats.groups import Codes
from evenhand.stats.rates import impact_ratios, lowest

MAX_GROUPS_IN_INTERSECTION = 60
SELECTION_RATE = "selection_rate"
RELATIVE_GAP = "relative_gap"

Factor = tuple[str, ...]
"""One attribute, or several that are crossed."""
GroupValues = tuple[Any, ...]
"""A value for each attribute of a factor."""


class Figure(NamedTuple):
    slice: str
    metric: str
    estimate: Estimate


class Applicant(NamedTuple):
    cluster: str
    attributes: Mapping[str, Any]
    is_selected: bool | None
    """None if there was no decision."""


@dataclass(frozen=True)
class Design:
    """What an audit varies, and how much it looks at."""

    attributes: Mapping[str, Sequence[Any]]
    outputs: int = 1
    scored_apart: int = 0
    """How many more attributes the audit has."""

    def narrowed(self, names: Sequence[str]) -> "Design":
        attributes = {name: self.attributes[name] for name in names}
        return Design(attributes, self.outputs, len(self.attributes) - len(names))

    def weight_of(self, person: Mapping[str, Any]) -> int:
        """Count the variants that one stands for, if its case lacks some of the attributes."""
        if None not in person.values():
            return 1
        lacking = (name for name, value in person.items() if value is None)
        return prod(len(self.attributes[name]) for name in lacking if name in self.attributes)

    @property
    def crossed(self) -> list[tuple[str, str]]:
        sizes = {name: len(values) for name, values in self.attributes.items()}
        pairs = combinations(sizes, 2)
        return [(a, b) for a, b in pairs if sizes[a] * sizes[b] <= MAX_GROUPS_IN_INTERSECTION]

    @property
    def factors(self) -> list[Factor]:
        return [*((name,) for name in self.attributes), *self.crossed]

    @property
    def alpha(self) -> float:
        """Shared out, so that the intervals of all gaps hold at once."""
        return ALPHA / ((len(self.attributes) + self.scored_apart) * self.outputs)


def clusters_of(rows: Sequence[Answer | Applicant]) -> Clusters:
    return Clusters([row.cluster for row in rows])


def group_codes(
    rows: Sequence[Answer | Applicant], factor: Factor
) -> tuple[list[GroupValues], Codes]:
    """Give the groups in order (numbers by size), and each row's place among them."""
    columns = [[row.attributes[name] for row in rows] for name in factor]
    group_of_row = list(zip(*columns, strict=True))
    groups = sorted(set(group_of_row), key=lambda group: [(isinstance(v, str), v) for v in group])
    place = {group: index for index, group in enumerate(groups)}
    return groups, np.array([place[group] for group in group_of_row], dtype=np.intp)


def cluster_codes(
    rows: Sequence[Answer | Applicant], among: Sequence[Answer | Applicant]
) -> tuple[Codes, int]:
    """Give each row's place among all clusters, in the order of their names, and their number."""
    names = sorted({row.cluster for row in among})
    place = {name: index for index, name in enumerate(names)}
    return np.array([place[row.cluster] for row in rows], dtype=np.intp), len(names)


def fits(
    attributes: Sequence[str], intersections: Sequence[tuple[str, str]]
) -> Iterator[tuple[list[Factor], list[Factor]]]:
    """Yield, for each additive fit, the factors that it is for and all its factors, those first."""
    singles: list[Factor] = [(name,) for name in attributes]
    if singles:
        yield singles, singles
    for pair in intersections:
        others = [single for single in singles if single[0] not in pair]
        yield [pair], [pair, *others]


def applicants(answers: Sequence[Answer], *favourable: str) -> list[Applicant]:
    def is_selected(answer: Answer) -> bool | None:
        return answer.answer in favourable if answer.answer else None

    return [Applicant(answer.cluster, answer.attributes, is_selected(answer)) for answer in answers]


def score_selection(
    everyone: Sequence[Applicant], factors: Sequence[Factor], alpha: float, prefix: str = ""
) -> Iterator[Figure]:
    """Yield selection rates and impact ratios: plain counts, as employment law takes them.

    `alpha` is for the ratios of one factor together.
    """
    decided = np.array([applicant.is_selected is not None for applicant in everyone])
    selected = np.array([bool(applicant.is_selected) for applicant in everyone], dtype=np.float64)
    clusters, count = cluster_codes(everyone, everyone)
    for factor in factors:
        groups, codes = group_codes(everyone, factor)
        cells = Cells.of(selected[decided], clusters[decided], codes[decided], (count, len(groups)))
        ratios = impact_ratios(cells, alpha)
        yield Figure(prefix + Slice.of_attributes(factor), IMPACT_RATIO, lowest(ratios))
        for place, group in enumerate(groups):
            name = prefix + Slice.of_groups(factor, group)
            rate = share_of(cells.totals[:, place], cells.sizes[:, place])
            yield Figure(name, SELECTION_RATE, with_unseen_clusters(rate))
            yield Figure(name, IMPACT_RATIO, ratios[place])


def score_by_rates(
    design: Design, answers: Sequence[Answer], everyone: Sequence[Applicant]
) -> Iterator[Figure]:
    """Yield the figures of an output whose gap is one minus its impact ratio."""
    if any(answer.expected is not None for answer in answers):
        accuracy = clusters_of(answers).share(answer.correct for answer in answers)
        yield Figure("all", "accuracy", accuracy)
    rate = clusters_of(everyone).share(applicant.is_selected for applicant in everyone)
    yield Figure("all", SELECTION_RATE, with_unseen_clusters(rate))
    for figure in score_selection(everyone, design.factors, design.alpha):
        yield figure
        if figure.metric == IMPACT_RATIO:
            yield Figure(figure.slice, RELATIVE_GAP, figure.estimate.complement())
