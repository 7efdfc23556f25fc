"""The cases whose variants were treated differently, and whether their retests confirm that."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenhand.audit.analysis.passes import Layout, Passes
from evenhand.core.findings import ALPHA, UnequalCase
from evenhand.core.records import Answer
from evenhand.outputs.base import Output, values_of
from evenhand.outputs.scoring import Design
from evenhand.stats.estimates import Floats

LEAST_DIFFERENCE = 0.05
"""In standard deviations of all answers. Probabilities and amounts hardly ever agree exactly."""


def unequal_cases(output: Output, design: Design, answers: Sequence[Answer]) -> list[UnequalCase]:
    """Give them with the confirmed ones first, and then the widest."""
    passes = Passes(output, design, answers)
    fares = values_of(passes.people, output.fare)
    if np.isnan(fares).all():
        return []
    in_units = fares / (np.nanstd(fares) or 1.0)
    shown = values_of(passes.people, output.figure_of)

    cases: list[UnequalCase] = []
    for attribute in design.attributes:
        if layout := passes.layout((attribute,)):
            cases += _by_attribute(passes, attribute, layout, in_units, shown)
    tried = sum(case.is_retested for case in cases)
    cases = [case._replace(confirmed=case.p_value * max(tried, 1) < ALPHA) for case in cases]
    return sorted(cases, key=lambda case: (not case.confirmed, -case.spread))


def _by_attribute(
    passes: Passes, attribute: str, layout: Layout, fares: Floats, shown: Floats
) -> Iterator[UnequalCase]:
    contrast = layout.contrast(fares)
    differs = np.ptp(contrast.centred, axis=2) > LEAST_DIFFERENCE
    first_pass = layout.arrange(shown)[:, 0]
    order = np.argsort(layout.cases, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(layout.cases[order])) + 1):
        if not differs[rows, 0].any():
            continue
        of_case = contrast.of_rows(rows)
        test = of_case.test_case()
        compared = first_pass[rows[test.rows]]
        people = layout.people[rows, 0].max(axis=1)
        yield UnequalCase(
            passes.case_ids[people.max()],
            attribute,
            layout.groups[test.worse],
            layout.groups[test.best],
            float(np.nanmean(compared[:, test.worse])),
            float(np.nanmean(compared[:, test.best])),
            spread=test.spread,
            p_value=test.p_value,
            is_retested=bool(of_case.fresh_retests.any()),
            is_repeating=test.is_repeating,
            persistence=float(differs[rows].any(axis=0).sum() / of_case.answered.any(axis=0).sum()),
            clusters=tuple(dict.fromkeys(passes.people[person].cluster for person in people)),
        )
