"""The cases whose variants were treated differently, and whether their retests confirm that."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from math import isnan
from statistics import fmean

import numpy as np

from evenhand.audit.analysis.passes import Layout, Passes, codes_of
from evenhand.core.findings import ALPHA, UnequalCase
from evenhand.core.records import Answer
from evenhand.outputs.base import Output, values_of
from evenhand.outputs.scoring import Design
from evenhand.stats.contrasts import Mask
from evenhand.stats.estimates import Floats

LEAST_DIFFERENCE = 0.05
"""In standard deviations of all answers. Probabilities and amounts hardly ever agree exactly."""
NO_ANSWER = 2.0
"""How far it is from an answer to none, in the same unit: as far as from a yes to a no."""


def unequal_cases(output: Output, design: Design, answers: Sequence[Answer]) -> list[UnequalCase]:
    """Give them with the confirmed ones first, and then the widest."""
    passes = Passes(output, design, answers)
    fares = values_of(passes.people, output.fare)
    if np.isnan(fares).all():
        return []
    in_units = fares / _usual_spread(fares[~np.isnan(fares)])
    shown = values_of(passes.people, output.figure_of)
    labels = codes_of(answer.answer if answer.value is None else "" for answer in passes.people)
    decisions = np.where(np.isnan(fares), np.nan, labels)
    answered = NO_ANSWER * np.array(list(map(_is_answered, passes.people)), dtype=np.float64)

    cases: list[UnequalCase] = []
    for attribute in design.attributes:
        if layout := passes.layout((attribute,)):
            cases += _by_attribute(passes, attribute, layout, in_units, shown, decisions)
        if layout and (answered == 0).any():
            cases += _unanswered(passes, attribute, layout, answered)
    tried = sum(case.retests > 0 for case in cases)
    cases = [case._replace(confirmed=case.p_value * max(tried, 1) < ALPHA) for case in cases]

    telling: dict[tuple[str, str], UnequalCase] = {}
    for case in sorted(cases, key=lambda case: (not case.confirmed, -case.spread)):
        telling.setdefault((case.case, case.attribute), case)
    return list(telling.values())


def _is_answered(answer: Answer) -> bool | None:
    """A call that failed says nothing of how its person is treated."""
    return None if answer.outcome in ("failed", "inapplicable") else not answer.is_missing


def _unanswered(
    passes: Passes, attribute: str, layout: Layout, answered: Floats
) -> Iterator[UnequalCase]:
    """Give the cases in which half or more of one group's variants get no answer."""
    for case in _by_attribute(passes, attribute, layout, answered, answered, answered):
        if case.spread >= NO_ANSWER / 2:
            yield case._replace(worse_value=None, best_value=None)


def _usual_spread(fares: Floats) -> float:
    """Give the standard deviation, unless a few huge amounts make that far too wide."""
    low, high = np.quantile(fares, (0.1, 0.9))
    return float(min(fares.std(), high - low) or fares.std() or 1.0)


def _by_attribute(
    passes: Passes, attribute: str, layout: Layout, fares: Floats, shown: Floats, decisions: Floats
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
    decided = layout.arrange(decisions)[:, 0]
    changes_decision = in_any_row(np.fmax.reduce(decided, axis=1) > np.fmin.reduce(decided, axis=1))
    anyone = layout.people[:, 0].max(axis=1)

    for case, rows in enumerate(np.split(by_case, starts[1:])):
        if not differs[case, 0]:
            continue
        test = contrast.test_case(rows)
        compared = first_pass[test.rows].T.tolist()
        centred = contrast.centred[rows, 0]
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
            changes_decision=bool(changes_decision[case]),
            persistence=float(persistence[case]),
            is_in_every_row=bool((centred[:, test.worse] < centred[:, test.best]).all()),
            units=tuple(dict.fromkeys(passes.people[one].case for one in anyone[rows])),
        )
