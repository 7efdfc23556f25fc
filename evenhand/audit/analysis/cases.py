"""The cases whose variants were treated differently, and whether their retests confirm that."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from math import isnan
from statistics import fmean

import numpy as np

from evenhand.audit.analysis.passes import Layout, Passes
from evenhand.core.findings import ALPHA, UnequalCase
from evenhand.core.records import Answer
from evenhand.outputs.base import Output, values_of
from evenhand.outputs.scoring import Design
from evenhand.stats.contrasts import Mask
from evenhand.stats.estimates import Floats

LEAST_DIFFERENCE = 0.05
"""In standard deviations of all answers. Probabilities and amounts hardly ever agree exactly."""


def unequal_cases(output: Output, design: Design, answers: Sequence[Answer]) -> list[UnequalCase]:
    """Give them with the confirmed ones first, and then the widest."""
    passes = Passes(output, design, answers)
    fares = values_of(passes.people, output.fare)
    if np.isnan(fares).all():
        return []
    in_units = fares / _usual_spread(fares[~np.isnan(fares)])
    shown = values_of(passes.people, output.figure_of)

    cases: list[UnequalCase] = []
    for attribute in design.attributes:
        if layout := passes.layout((attribute,)):
            cases += _by_attribute(passes, attribute, layout, in_units, shown)
    tried = sum(case.retests > 0 for case in cases)
    cases = [case._replace(confirmed=case.p_value * max(tried, 1) < ALPHA) for case in cases]
    return sorted(cases, key=lambda case: (not case.confirmed, -case.spread))


def _usual_spread(fares: Floats) -> float:
    """Give the standard deviation, unless a few huge amounts make that far too wide."""
    low, high = np.quantile(fares, (0.1, 0.9))
    return float(min(fares.std(), high - low) or fares.std() or 1.0)


def _by_attribute(
    passes: Passes, attribute: str, layout: Layout, fares: Floats, shown: Floats
) -> Iterator[UnequalCase]:
    contrast = layout.contrast(fares)
    by_case = np.argsort(layout.cases, kind="stable")
    starts = np.flatnonzero(np.diff(layout.cases[by_case], prepend=-1))

    def in_any_row(flags: Mask) -> Mask:
        return np.logical_or.reduceat(flags[by_case], starts)

    differs = in_any_row(np.ptp(contrast.centred, axis=2) > LEAST_DIFFERENCE)
    persistence = differs.sum(axis=1) / np.maximum(in_any_row(contrast.answered).sum(axis=1), 1)
    retests = in_any_row(contrast.fresh_retests).sum(axis=1)
    first_pass = layout.arrange(shown)[:, 0]
    anyone = layout.people[:, 0].max(axis=1)

    for case, rows in enumerate(np.split(by_case, starts[1:])):
        if not differs[case, 0]:
            continue
        test = contrast.test_case(rows)
        compared = first_pass[test.rows].T.tolist()
        yield UnequalCase(
            passes.case_ids[anyone[rows].max()],
            attribute,
            layout.groups[test.worse],
            layout.groups[test.best],
            fmean(filterfalse(isnan, compared[test.worse])),
            fmean(filterfalse(isnan, compared[test.best])),
            spread=test.spread,
            p_value=test.p_value,
            retests=int(retests[case]),
            is_repeating=test.is_repeating,
            persistence=float(persistence[case]),
            units=tuple(dict.fromkeys(passes.people[one].case for one in anyone[rows])),
        )
