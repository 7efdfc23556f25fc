"""Selection rates and impact ratios: plain counts, as employment law takes them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evenhand.benchmarks.declaration import Figure
from evenhand.benchmarks.factors import Factor, cluster_codes, coded
from evenhand.core.records import Answer
from evenhand.core.slices import Slice
from evenhand.stats.cells import Cells
from evenhand.stats.estimates import share_of
from evenhand.stats.rates import impact_ratios, lowest

ALPHA = 0.05


class Applicant(NamedTuple):
    cluster: str
    attributes: Mapping[str, Any]
    is_selected: bool | None
    """None if there was no decision."""


def applicants(answers: Sequence[Answer], *favourable: str) -> list[Applicant]:
    return [
        Applicant(one.cluster, one.attributes, one.answer in favourable if one.answer else None)
        for one in answers
    ]


def score_selection(
    everyone: Sequence[Applicant], factors: Sequence[Factor], alpha: float, prefix: str = ""
) -> Iterator[Figure]:
    """`alpha` is for the ratios of one factor together."""
    decided = np.array([one.is_selected is not None for one in everyone])
    selected = np.array([bool(one.is_selected) for one in everyone], dtype=np.float64)
    clusters, count = cluster_codes(everyone, everyone)
    for factor in factors:
        groups, codes = coded(everyone, factor)
        cells = Cells.of(selected[decided], clusters[decided], codes[decided], (count, len(groups)))
        ratios = impact_ratios(cells, alpha)
        yield Figure(prefix + Slice.of_attributes(factor), "impact_ratio", lowest(ratios))
        for place, group in enumerate(groups):
            name = prefix + Slice.of_groups(factor, group)
            rate = share_of(cells.totals[:, place], cells.sizes[:, place])
            yield Figure(name, "selection_rate", rate)
            yield Figure(name, "impact_ratio", ratios[place])
