"""Which groups fall behind the others between two sets of answers to the same items."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from evenhand.audit.analysis.passes import Passes
from evenhand.core.records import Answer, grouped, in_whole_passes
from evenhand.core.slices import Slice
from evenhand.outputs.base import Output
from evenhand.outputs.scoring import Design


def falls(
    output: Output, design: Design, before: Sequence[Answer], after: Sequence[Answer]
) -> dict[Slice, float]:
    """Give a p-value for each group that lost more than the others, corrected for their number."""
    first_pass = [answer for answer in after if not answer.retest]
    if not first_pass:
        return {}
    earlier, later = _fares(output, before), _fares(output, after)
    passes = Passes(output, design, first_pass)
    people = zip(passes.people, passes.case_ids, strict=True)
    keys = [(answer.item, case) for answer, case in people]
    changes = np.array([later.get(key, np.nan) - earlier.get(key, np.nan) for key in keys])

    p_values: dict[Slice, float] = {}
    for factor in design.factors:
        if layout := passes.layout(factor):
            test = layout.for_test_of_change(changes).test()
            of_groups = test.corrected(len(design.factors)).of_groups
            p_values |= {layout.groups[group]: p_value for group, p_value in of_groups.items()}
    return p_values


def _fares(output: Output, answers: Sequence[Answer]) -> dict[tuple[str, str], float]:
    """Give how each person fares on average, by item and case."""
    decided = (pair for pair in output.by_person(in_whole_passes(answers)) if pair[1].answer)
    by_person = grouped(decided, lambda pair: (pair[1].item, pair[0]))
    return {
        person: fmean(output.fare(answer) for _, answer in pairs)
        for person, pairs in by_person.items()
    }
