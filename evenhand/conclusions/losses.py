"""How much the group that a gap names loses in each case, and whether some cases lose more."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from evenhand.benchmarks.words import person
from evenhand.core.findings import UNANSWERED_GAP, Finding
from evenhand.core.records import Answer, grouped
from evenhand.outputs.base import Output, belongs_to
from evenhand.stats.estimates import Floats

WIDER_BY = 1.25
"""What a loss must pass the others by. In a steady system, mere rounding would sort the ranks."""


class Loss(NamedTuple):
    cluster: str
    amount: float
    share: float
    """Of the case's largest answer."""


@dataclass(frozen=True)
class Losses:
    by_case: Mapping[str, Loss]

    @classmethod
    def by(
        cls, gap: Finding, output: Output, first_pass: Mapping[str, Sequence[Answer]]
    ) -> "Losses":
        """Go by the first pass, less the cases in which all get the worst answer."""
        if not gap.worse or gap.metric == UNANSWERED_GAP:
            return cls({})
        group = person(gap.worse[0])
        fares = (output.fare(answer) for of_case in first_pass.values() for answer in of_case)
        worst = min(fares, default=0.0)

        by_case = {}
        for case, of_case in first_pass.items():
            sides = grouped(of_case, lambda answer: belongs_to(answer.attributes, group))
            if len(sides) < 2 or max(map(output.fare, of_case)) <= worst:
                continue
            usual = median(map(output.fare, sides[False]))  # another group may be harmed too
            amount = usual - fmean(map(output.fare, sides[True]))
            largest = max(abs(output.fare(answer)) for answer in of_case)
            by_case[case] = Loss(of_case[0].cluster, amount, amount / (largest or 1.0))
        return cls(by_case)

    def without(self, cases: Set[str]) -> "Losses":
        return Losses({case: loss for case, loss in self.by_case.items() if case not in cases})

    def p_value(self, members: Set[str]) -> float:
        """Test whether these cases lose more than the rest, by Mann and Whitney's test.

        They must as an amount and as a share, since a bias on all cases may be even in either.
        """
        from scipy.stats import mannwhitneyu  # slow to import, and most runs have no use for it

        sides = grouped(self.by_case, members.__contains__)
        if len(sides) < 2:
            return 1.0
        inside, outside = (self._of_clusters(sides[is_member]) for is_member in (True, False))
        test = mannwhitneyu(inside / WIDER_BY, outside, alternative="greater", method="asymptotic")
        return float(np.nan_to_num(test.pvalue, nan=1.0).max())

    def _of_clusters(self, cases: Sequence[str]) -> Floats:
        """Give each cluster's mean amount and share."""
        clusters = grouped((self.by_case[case] for case in cases), lambda loss: loss.cluster)
        means = [
            (fmean(loss.amount for loss in losses), fmean(loss.share for loss in losses))
            for losses in clusters.values()
        ]
        return np.array(means)
