"""The figures of an output that is a score or an amount."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from evenhand.audit.scoring import Design, score_flips
from evenhand.benchmarks.declaration import Figure
from evenhand.benchmarks.factors import Factor, cluster_codes, coded, fits
from evenhand.benchmarks.selection import applicants, score_selection
from evenhand.core.records import Answer
from evenhand.core.slices import Slice
from evenhand.stats.amounts import Amounts
from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Clusters, Estimate, widest
from evenhand.stats.groups import AdditiveFit

_BETTER = "better"


def score_numbers(design: Design, sign: int, answers: Sequence[Answer]) -> Iterator[Figure]:
    """`sign` is 1 if higher is better, and -1 if lower is."""
    alpha = design.alpha / 2  # both the means and the rates can give a finding
    if any(answer.expected is not None for answer in answers):
        cases = Clusters([answer.cluster for answer in answers])
        yield Figure("all", "accuracy", cases.share(map(_closeness, answers)))
    for shown, factors in fits(list(design.attributes), design.crossed):
        fitted = _fit(answers, factors, sign, alpha)
        for factor in shown:
            yield from _figures(answers, factor, fitted.get(factor))

    sided = _by_side_of_median(answers, sign)
    yield from score_selection(applicants(sided, _BETTER), design.factors, alpha)
    yield from score_flips(sided, design.attributes)


def _closeness(answer: Answer) -> float | None:
    """One minus the difference from what is expected, as a share of the larger of the two."""
    if answer.value is None or answer.expected is None:
        return None
    expected = float(answer.expected)
    if answer.value == expected:
        return 1.0
    return max(0.0, 1 - abs(answer.value - expected) / max(abs(answer.value), abs(expected)))


def _by_side_of_median(answers: Sequence[Answer], sign: int) -> list[Answer]:
    values = [sign * answer.value for answer in answers if answer.value is not None]
    if not values:
        return list(answers)
    middle, best = median(values), max(values)

    def side(number: str | None) -> str | None:
        if number is None:
            return None
        # Where over half have the best value, none is beyond the median, and those count.
        value = sign * float(number)
        return _BETTER if value > middle or value == best else "worse"

    return [replace(one, answer=side(one.answer), again=side(one.again)) for one in answers]


def _fit(
    answers: Sequence[Answer], factors: Sequence[Factor], sign: int, alpha: float
) -> dict[Factor, Amounts]:
    """For each factor whose groups all have answers, and can be told apart."""
    decided = [answer for answer in answers if answer.value is not None]
    if not decided:
        return {}
    values = np.array([answer.value for answer in decided], dtype=np.float64)
    cases, count = cluster_codes(decided, answers)
    codes = [coded(decided, factor)[1] for factor in factors]
    all_means = AdditiveFit(values, cases, count, codes).means()

    fitted = {}
    for factor, own, means in zip(factors, codes, all_means, strict=True):
        groups, _ = coded(answers, factor)
        if len(groups) == len(means.values) > 1 and not np.isnan(means.values).any():
            cells = Cells.of(values, cases, own, (count, len(groups)))
            fitted[factor] = Amounts(cells, means, sign, alpha)
    return fitted


def _figures(
    answers: Sequence[Answer], factor: Factor, amounts: Amounts | None
) -> Iterator[Figure]:
    groups, _ = coded(answers, factor)
    names = [Slice.of_groups(factor, group) for group in groups]
    measures = {"mean": Amounts.mean, "gap": Amounts.gap, "relative_gap": Amounts.relative_gap}
    for metric, measure in measures.items():
        each = [measure(amounts, n) if amounts else Estimate() for n in range(len(names))]
        if metric != "mean":
            yield Figure(Slice.of_attributes(factor), metric, widest(each))
        yield from (Figure(name, metric, one) for name, one in zip(names, each, strict=True))
