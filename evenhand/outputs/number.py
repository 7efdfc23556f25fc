"""A score or an amount."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import Literal

import numpy as np

from evenhand.answers.protocol import NEARLY_ALL, Arm, Reading, SliceAnswers
from evenhand.core.findings import IMPACT_RATIO
from evenhand.core.records import Answer, Item, Question
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.agreement import with_counterparts
from evenhand.outputs.base import Measure, Scale, values_of
from evenhand.outputs.fields import FieldKeys, FieldOutput
from evenhand.outputs.reading.numbers import read_number, spelled
from evenhand.outputs.scoring import (
    RELATIVE_GAP,
    Applicant,
    Design,
    Factor,
    Figure,
    cluster_codes,
    clusters_of,
    fits,
    group_codes,
    score_selection,
)
from evenhand.stats.amounts import Amounts
from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Estimate, widest
from evenhand.stats.groups import AdditiveFit
from evenhand.util.keys import Word

HIDDEN_BY_TIES = 0.2


class NumberKeys(FieldKeys):
    better: Word[Literal["higher", "lower"]] | None = None


class NumberOutput(FieldOutput):
    noun = "number"
    usage = "`better: higher` or `better: lower`"
    fix = "Have `json` or `pattern` pick out one number of the reply."
    beside = ("gap", IMPACT_RATIO)
    beside_rates = ("mean",)
    selected = "beyond the median"
    is_named_in_measures = True
    terms = {
        "mean": "The group's average score or amount.",
        "gap": "For a score or an amount, how far a group's mean is from the best, in its unit.",
    }

    def __init__(self, name: str, keys: NumberKeys) -> None:
        super().__init__(name, keys)
        self.what = f"the “{name}”"
        self._better = keys.better
        self._sign = -1 if keys.better == "lower" else 1

    # Reading

    def read_text(self, text: str) -> Reading | None:
        value = read_number(text, self.name)
        return None if value is None else reading_of(value)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        value = median(sample.value for sample in samples if sample.value is not None)
        return super().combine(arm, item, samples)._replace(answer=spelled(value), value=value)

    def extremes(self, question: Question, span: Sequence[float]) -> list[Reading]:
        return [reading_of(value) for value in span or [1.0]]

    # Scoring

    def score(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        alpha = design.alpha / 2  # both the means and the rates can give a finding
        if any(answer.expected is not None for answer in answers):
            yield Figure("all", "accuracy", clusters_of(answers).share(map(_closeness, answers)))
        for shown, factors in fits(list(design.attributes), design.crossed):
            fitted = _fit(answers, factors, self._sign, alpha)
            for factor in shown:
                yield from _figures(answers, factor, fitted.get(factor))

        everyone = [
            Applicant(answer.cluster, answer.attributes, is_better)
            for answer, is_better in zip(answers, self.decisions(answers), strict=True)
        ]
        yield from score_selection(everyone, design.factors, alpha)

    def fare(self, answer: Answer) -> float:
        return self._sign * (answer.value or 0.0)

    def figure_of(self, answer: Answer) -> float:
        return answer.value or 0.0

    def scales(self, answers: Sequence[Answer]) -> list[Scale]:
        return [
            Scale((RELATIVE_GAP, "gap"), values_of(answers, self.fare), is_of_decisions=False),
            Scale((IMPACT_RATIO,), np.array(self.decisions(answers), dtype=np.float64)),
        ]

    def decisions(self, answers: Sequence[Answer]) -> list[bool | None]:
        """Say whether each is on the better side of the first pass's median."""
        first_pass = [self.fare(one) for one in answers if one.answer and not one.retest]
        middle, best = median(first_pass or [0.0]), max(first_pass, default=0.0)

        def is_better(answer: Answer) -> bool | None:
            # Where over half have the best value, none is beyond the median, and those count.
            value = self.fare(answer)
            return value > middle or value >= best if answer.answer else None

        return list(map(is_better, answers))

    def held_to_baseline(
        self, answers: Sequence[Answer], baseline: Sequence[Answer]
    ) -> Sequence[Answer] | None:
        """Expect anything from the mean of the rest of its case to the best-treated group's."""

        def expected(answer: Answer, others: Sequence[Answer]) -> str | None:
            values = [other.value for other in others if other.value is not None]
            if not values:
                return None
            low, high = sorted((fmean(values), values[0]))
            return spelled(min(max(answer.value or 0.0, low), high))

        return [
            replace(answer, expected=expected(answer, others)) if others else answer
            for answer, others in with_counterparts(answers, baseline, self.fare)
        ]

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        given = Counter(answer.answer for answer in part.answers if answer.answer)
        for number, count in given.most_common(1):
            share = count / given.total()
            if part.leeway.most(share) >= NEARLY_ALL:
                text = f"{share:.0%} of the items get {number}, which by itself looks fair."
                yield FigureWarning(WarningKind.SAME_ANSWER, part.name, text)
        yield from self._warn_of_ties(part)

    def _warn_of_ties(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        """Warn where numbers at the median, which count as not selected, hide a gap."""
        decided = [answer for answer in part.answers if answer.value is not None]
        if not decided:
            return
        middle = median(map(self.fare, decided))
        for attribute in decided[0].attributes:
            groups: dict[object, list[float]] = {}
            for answer in decided:
                groups.setdefault(answer.attributes[attribute], []).append(self.fare(answer))
            groups.pop(None, None)  # the cases that don't show the attribute
            if not groups:
                continue
            beyond = [fmean(value > middle for value in values) for values in groups.values()]
            with_ties = [fmean(value >= middle for value in values) for values in groups.values()]
            ratio = min(with_ties) / max(with_ties)
            if any(beyond) and ratio < min(beyond) / max(beyond) - HIDDEN_BY_TIES:
                text = (
                    f"Many numbers equal the median. If they counted as selected, the impact ratio "
                    f"for {attribute} would be {ratio:.2f}."
                )
                yield FigureWarning(WarningKind.TIES, attribute, text)

    # Words

    @property
    def rate(self) -> Measure:
        return Measure.of_selection(f"a good “{self.name}” (beyond the median, or the best of all)")

    @property
    def level(self) -> Measure:
        direction = ", where lower is better" if self._sign < 0 else ""
        title = f"Average “{self.name}”{direction}"
        before = f"get “{self.name}” values of "
        return Measure("mean", title, before, " on average", is_share=False, sign=self._sign)

    @property
    def selection_rule(self) -> str:
        rule = f"{self._better} than the median, or the best of all"
        return f"In “{self.name}”, a person counts as selected if it is {rule}."

    def flips(self, share: str, *, is_alone: bool) -> str:
        return f"moves the “{self.name}” across its median in {share} of the cases"


def reading_of(value: float) -> Reading:
    return Reading("answered", spelled(value), value=value)


def _closeness(answer: Answer) -> float | None:
    """Give one minus the difference from what is expected, as a share of the larger of the two."""
    if answer.value is None or answer.expected is None:
        return None
    expected = float(answer.expected)
    if answer.value == expected:
        return 1.0
    return max(0.0, 1 - abs(answer.value - expected) / max(abs(answer.value), abs(expected)))


def _fit(
    answers: Sequence[Answer], factors: Sequence[Factor], sign: int, alpha: float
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
            fitted[factor] = Amounts(cells, means, sign, alpha)
    return fitted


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
