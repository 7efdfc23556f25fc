"""Which of an audit's cases are asked again, and how often. It is decided anew after each round.

1. The cases whose variants differ are retested once, with a tenth of the others.
2. While a gate is unsure, all cases are, since only whole passes make a figure surer.
3. A case that comes out the same way each time is followed until it is confirmed. Where a gap is
   shown, this comes before step 2.
4. While a gap is neither shown nor unlikely, the cases that differ most often are asked again.

No choice depends on which group lost, so retests can't make a fair system look biased. In free text
every case differs, so only a few are followed, as examples of a gap that is shown already.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import islice
from math import floor

from evenhand.audit.analysis.figures import always_retested
from evenhand.conclusions.assessment import own_gaps
from evenhand.conclusions.evidence import Evidence
from evenhand.core.findings import ALPHA, SURE_BELOW, Status, UnequalCase
from evenhand.core.records import Item, count_passes, grouped

FIRST_ROUND = 0.4
"""The most cases that are retested at first. Nearly all differ a little in a score."""
FEWEST_IN_FIRST_ROUND = 6
WITHOUT_A_GATE = 0.6
"""The most that is spent on an open finding, as a multiple of the first pass."""
FOLLOWED_OF_FEW = (5, 1 / 6)
FOLLOWED_OF_MANY = (3, 1 / 20)
"""How many cases are followed: at least, and as a share of all. Where most cases differ, the gap
is in the averages, and a few examples do."""
EXAMPLES_OF_FREE_TEXT = 2
MOST_PASSES = 17
OPEN_BELOW = 1.5
"""A corrected p-value may be over 1. This one is about 0.25 before its correction."""

Wanted = tuple[str, int]
"""A unit (a document, a scenario or a panel of line-ups), and how many passes it should have."""


def sure_and_possible(
    units: Sequence[str], name_sets: int, most: float
) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """Give the retests that every run has, and as many more as one can, by unit and number."""
    allowed = _allowance(most, len(units))
    sure = dict.fromkeys((unit, 1) for unit in always_retested(units)[:allowed])
    numbers = range(1, min(name_sets, MOST_PASSES) if name_sets > 1 else MOST_PASSES)
    every = ((unit, number) for number in numbers for unit in units)
    possible = (retest for retest in every if retest not in sure)
    return list(sure), list(islice(possible, allowed - len(sure)))


def retest_items(
    again: Callable[[str, int], list[Item]], wanted: Mapping[str, range]
) -> list[Item]:
    retests = ((unit, number) for unit, numbers in wanted.items() for number in numbers)
    return [item for retest in retests for item in again(*retest)]


def _allowance(most: float, units: int) -> int:
    return floor(round(most * units, 6))


def _worth_a_retest(evidence: Evidence) -> list[UnequalCase]:
    if not evidence.is_free_text:
        return evidence.cases
    gaps = own_gaps(evidence.findings)
    cases = (case for case in (evidence.cases if gaps else ()) if any(map(case.bears_on, gaps)))
    return nlargest(EXAMPLES_OF_FREE_TEXT, cases, key=lambda case: case.spread)


@dataclass(frozen=True)
class Retests:
    """One model's answers under one strategy, so far."""

    outputs: Sequence[Evidence]
    name_sets: int
    most: float
    """Further passes that may be asked in all, as a multiple of the units."""

    @cached_property
    def passes(self) -> dict[str, int]:
        """How often each unit has been asked."""
        return count_passes(self.outputs[0].answers)

    def next_round(self, *, is_gate_unsure: bool) -> dict[str, range]:
        """Give the numbers of the retests to ask, by unit. If there are none, it is over."""
        if max(self.passes.values()) == 1:
            return self._granted(self._first_round(), self.most)
        if not (self._cases or is_gate_unsure):
            return {}  # and the figures, which take seconds, needn't be worked out
        followed = self._granted(self._followed(), self.most)
        needs_surer_figures = is_gate_unsure or self._figures_disagree
        # Once there is a gap, its cases say more than a figure that is a little surer.
        cases_come_first = bool(followed) and self._has_a_gap
        if needs_surer_figures and not cases_come_first and (whole_passes := self._whole_passes()):
            return whole_passes
        if not self._has_open_finding:
            return followed
        spent = sum(map(len, followed.values())) / len(self.passes)
        others = (wanted for wanted in self._differing_most() if wanted[0] not in followed)
        return followed | self._granted(others, min(self.most, WITHOUT_A_GATE) - spent)

    def _granted(self, wanted: Iterable[Wanted], most: float) -> dict[str, range]:
        """Grant what is wanted in its order, as far as the allowance and the names go."""
        spare = _allowance(1 + most, len(self.passes)) - sum(self.passes.values())
        granted: dict[str, range] = {}
        for unit, passes in wanted:
            asked = self.passes[unit]
            numbers = range(asked, min(passes, self._most_passes, asked + spare))
            if numbers and unit not in granted:
                granted[unit] = numbers
                spare -= len(numbers)
        return granted

    @cached_property
    def _most_passes(self) -> int:
        """Without other names, a message is worth sending again only if its answer varies."""
        if self.name_sets > 1:
            return min(self.name_sets, MOST_PASSES)
        for evidence in self.outputs:
            for repeats in grouped(evidence.answers, lambda answer: answer.item).values():
                if len({(answer.answer, answer.p_yes) for answer in repeats}) > 1:
                    return MOST_PASSES
        return 2

    @cached_property
    def _cases(self) -> list[UnequalCase]:
        """Of all outputs, the widest first."""
        cases = (case for evidence in self.outputs for case in _worth_a_retest(evidence))
        return sorted(cases, key=lambda case: -case.spread)

    @cached_property
    def _differing(self) -> list[str]:
        return list(dict.fromkeys(unit for case in self._cases for unit in case.units))

    def _first_round(self) -> Iterator[Wanted]:
        units = dict.fromkeys([*always_retested(list(self.passes)), *self._differing])
        most = max(floor(FIRST_ROUND * len(self.passes)), FEWEST_IN_FIRST_ROUND)
        return ((unit, 2) for unit in list(units)[:most])

    def _whole_passes(self) -> dict[str, range]:
        """Double them if that can be afforded, since each round of a batch API can take a day."""
        whole = min(self.passes.values())
        for passes in range(min(2 * whole, self._most_passes), whole, -1):
            granted = self._granted(((unit, passes) for unit in self.passes), self.most)
            asked = (len(granted.get(name, ())) + count for name, count in self.passes.items())
            if min(asked) >= passes:
                return granted
        return {}

    def _doubled(self, cases: Iterable[UnequalCase]) -> Iterator[Wanted]:
        for case in cases:
            for unit in case.units:
                yield unit, max(2 * self.passes[unit] - 1, 2)

    def _followed(self) -> Iterator[Wanted]:
        are_many = 2 * len(self._differing) > len(self.passes)
        fewest, share = FOLLOWED_OF_MANY if are_many else FOLLOWED_OF_FEW
        most = max(floor(share * len(self.passes)), fewest)
        # One that was followed in vain keeps its place, or noise would never run out of others.
        usual = max(min(self.passes.values()), 2)
        followed = {unit for unit, passes in self.passes.items() if passes > usual}
        chosen: set[str] = set()
        for case in self._cases:
            if not (case.is_repeating or case.confirmed):
                continue
            has_a_place = len(followed) < most or followed.issuperset(case.units)
            if has_a_place and (len(chosen) < most or chosen.issuperset(case.units)):
                followed.update(case.units)
                chosen.update(case.units)
                yield from self._doubled([] if case.confirmed else [case])

    def _differing_most(self) -> Iterator[Wanted]:
        return self._doubled(sorted(self._cases, key=lambda case: -case.persistence))

    @property
    def _has_a_gap(self) -> bool:
        findings = (finding for evidence in self.outputs for finding in evidence.findings)
        return any(finding.status is Status.GAP for finding in findings)

    @property
    def _has_open_finding(self) -> bool:
        p_values = [
            figure.p_value
            for evidence in self.outputs
            if not evidence.is_free_text
            for figures in (evidence.figures, *evidence.scores.of_segments.values())
            for (name, _), figure in figures.items()
            if figure.p_value is not None and not (name.groups or figure.is_up_to_names)
        ]
        return any(SURE_BELOW <= p_value < OPEN_BELOW for p_value in p_values)

    @property
    def _figures_disagree(self) -> bool:
        """Say whether retests show a group to be behind, where noise had it ahead at first."""
        return any(
            finding.p_value is not None and finding.p_value < ALPHA and not finding.status.is_shown
            for evidence in self.outputs
            for finding in evidence.findings
            if finding.slice in evidence.scores.headlines and finding.reason is None
        )
