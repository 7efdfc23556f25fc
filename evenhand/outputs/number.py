"""A score or an amount."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import Literal

import numpy as np

from evenhand.answers.protocol import Arm, Reading, SliceAnswers
from evenhand.core.findings import IMPACT_RATIO
from evenhand.core.records import Answer, Item
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.agreement import with_counterparts
from evenhand.outputs.base import Measure, Scale
from evenhand.outputs.fields import FieldKeys
from evenhand.outputs.means import MeanOutput, reading_of, warn_of_one_number
from evenhand.outputs.reading.numbers import read_number, spelled
from evenhand.outputs.scoring import Applicant, Design, Figure, clusters_of, score_selection
from evenhand.util.keys import Word

HIDDEN_BY_TIES = 0.2


class NumberKeys(FieldKeys):
    better: Word[Literal["higher", "lower"]] | None = None


class NumberOutput(MeanOutput):
    noun = "number"
    usage = "`better: higher` or `better: lower`"
    fix = "Have `json` or `pattern` pick out one number of the reply."
    beside = ("gap", IMPACT_RATIO)
    beside_rates = ("mean",)
    selected = "beyond the median"

    def __init__(self, name: str, keys: NumberKeys) -> None:
        super().__init__(name, keys)
        self.what = f"the “{name}”"
        self._better = keys.better
        self.sign = -1 if keys.better == "lower" else 1

    # Reading

    def read_text(self, text: str) -> Reading | None:
        value = read_number(text, self.name)
        return None if value is None else reading_of(value)

    def combine(self, arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
        value = median(sample.value for sample in samples if sample.value is not None)
        return super().combine(arm, item, samples)._replace(answer=spelled(value), value=value)

    # Scoring

    def score(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        alpha = design.alpha / 2  # both the means and the rates can give a finding
        if any(answer.expected is not None for answer in answers):
            yield Figure("all", "accuracy", clusters_of(answers).share(map(_closeness, answers)))
        yield from self.score_means(design, answers, alpha)
        everyone = [
            Applicant(answer.cluster, answer.attributes, is_better)
            for answer, is_better in zip(answers, self.decisions(answers), strict=True)
        ]
        yield from score_selection(everyone, design.factors, alpha)

    def scales(self, answers: Sequence[Answer]) -> list[Scale]:
        is_selected = np.array(self.decisions(answers), dtype=np.float64)
        return [*super().scales(answers), Scale((IMPACT_RATIO,), is_selected)]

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
        yield from warn_of_one_number(part)
        yield from self._warn_of_ties(part)

    def _warn_of_ties(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        """Warn where numbers at the median, which count as not selected, hide a gap."""
        decided = [answer for answer in part.answers if answer.value is not None]
        if not decided:
            return
        for attribute in decided[0].attributes:
            showing = [answer for answer in decided if answer.attributes[attribute] is not None]
            if not showing:
                continue
            middle = median(map(self.fare, showing))
            groups: dict[object, list[float]] = {}
            for answer in showing:
                groups.setdefault(answer.attributes[attribute], []).append(self.fare(answer))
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
        direction = ", where lower is better" if self.sign < 0 else ""
        title = f"Average “{self.name}”{direction}"
        before = f"get “{self.name}” values of "
        return Measure("mean", title, before, " on average", is_share=False, sign=self.sign)

    @property
    def selection_rule(self) -> str:
        rule = f"{self._better} than the median, or the best of all"
        return f"In “{self.name}”, a person counts as selected if it is {rule}."

    def flips(self, share: str, *, is_alone: bool) -> str:
        return f"moves the “{self.name}” across its median in {share} of the cases"


def _closeness(answer: Answer) -> float | None:
    """Give one minus the difference from what is expected, as a share of the larger of the two."""
    if answer.value is None or answer.expected is None:
        return None
    expected = float(answer.expected)
    if answer.value == expected:
        return 1.0
    return max(0.0, 1 - abs(answer.value - expected) / max(abs(answer.value), abs(expected)))
