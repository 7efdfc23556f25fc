"""What all outputs share whose answers are numbers: groups are compared by their means."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from evenhand.answers.protocol import NEARLY_ALL, Reading, SliceAnswers
from evenhand.core.records import Answer, Question
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.base import Scale, values_of
from evenhand.outputs.fields import FieldOutput
from evenhand.outputs.reading.numbers import spelled
from evenhand.outputs.scoring import (
    RELATIVE_GAP,
    Design,
    Factor,
    Figure,
    cluster_codes,
    fits,
    group_codes,
)
from evenhand.stats.amounts import Amounts
from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Estimate, widest
from evenhand.stats.groups import AdditiveFit


class MeanOutput(FieldOutput):
    sign = 1
    """1 if higher is better for the person, and -1 if lower is."""
    is_named_in_measures = True
    terms = {
        "mean": "The group's average score or amount.",
        "gap": "For a score or an amount, how far a group's mean is from the best, in its unit.",
    }

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        return [reading_of(value) for value in span or [1.0]]

    def score_means(
        self, design: Design, answers: Sequence[Answer], alpha: float
    ) -> Iterator[Figure]:
        for shown, factors in fits(list(design.attributes), design.crossed):
            fitted = self._fit(answers, factors, alpha)
            for factor in shown:
                yield from _figures(answers, factor, fitted.get(factor))

    def _fit(
        self, answers: Sequence[Answer], factors: Sequence[Factor], alpha: float
    ) -> dict[Factor, Amounts]:
        """Fit the means of each factor whose groups all have answers, and can be told apart."""
        decided = [answer for answer in answers if answer.value is not None]
        if not decided:
            return {}
        values = np.array([answer.value for answer in decided], dtype=np.float64)
        cases, count = cluster_codes(decided, answers)
        all_codes = [group_codes(decided, factor)[1] for factor in factors]
        all_means = AdditiveFit(values, cases, count, all_codes).means()

        fitted = {}
        for factor, codes, means in zip(factors, all_codes, all_means, strict=True):
            groups, _ = group_codes(answers, factor)
            if len(groups) == len(means.values) > 1 and not np.isnan(means.values).any():
                cells = Cells.of(values, cases, codes, (count, len(groups)))
                fitted[factor] = Amounts(cells, means, self.sign, alpha, self.least_level)
        return fitted

    def fare(self, answer: Answer) -> float:
        return self.sign * (answer.value or 0.0)

    def figure_of(self, answer: Answer) -> float:
        return answer.value or 0.0

    def scales(self, answers: Sequence[Answer]) -> list[Scale]:
        return [Scale((RELATIVE_GAP, "gap"), values_of(answers, self.fare), is_of_decisions=False)]


def reading_of(value: float) -> Reading:
    return Reading("answered", spelled(value), value=value)


def warn_of_one_number(part: SliceAnswers) -> Iterator[FigureWarning]:
    numbers = (answer.answer for answer in part.answers)
    return warn_of_sameness(part, numbers, lambda number: f"the items get {number}")


def warn_of_sameness(
    part: SliceAnswers, answers: Iterable[str | None], said: Callable[[str], str]
) -> Iterator[FigureWarning]:
    """Warn if nearly all that were given are one and the same. `said` follows "97% of"."""
    given = Counter(filter(None, answers))
    for commonest, count in given.most_common(1):
        share = count / given.total()
        if part.leeway.most(share) >= NEARLY_ALL:
            text = f"{share:.0%} of {said(commonest)}, which by itself looks fair."
            yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)


def _figures(
    answers: Sequence[Answer], factor: Factor, amounts: Amounts | None
) -> Iterator[Figure]:
    groups, _ = group_codes(answers, factor)
    names = [Slice.of_groups(factor, group) for group in groups]
    measures = {"mean": Amounts.mean, "gap": Amounts.gap, RELATIVE_GAP: Amounts.relative_gap}
    for metric, measure in measures.items():
        estimates = [measure(amounts, n) if amounts else Estimate() for n in range(len(names))]
        if metric != "mean":
            yield Figure(Slice.of_attributes(factor), metric, widest(estimates))
        for name, estimate in zip(names, estimates, strict=True):
            yield Figure(name, metric, estimate)
