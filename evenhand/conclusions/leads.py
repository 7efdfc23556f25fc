"""What the cases that show a gap have in common: a column's value, or words.

Each is put to Fisher's exact test, with Bonferroni's correction for all that were tried. A lead is
sought only behind a gap or confirmed cases: a fair system's noise has its favourite cases too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import ceil, floor
from statistics import fmean, median, quantiles
from typing import NamedTuple

from evenhand.benchmarks.words import person
from evenhand.core.findings import UNANSWERED_GAP, Finding, Lead, LeadKind, UnequalCase
from evenhand.core.records import Answer, Profile, grouped
from evenhand.outputs.base import Output, belongs_to
from evenhand.stats.rates import fisher_p
from evenhand.util.text import as_compared

ALPHA_OF_A_LEAD = 0.02
"""For one output. Columns and words get half each."""
FEWEST_CASES = 3
FEWEST_CONFIRMED = 2
MOST_WORDS = 4
SURER_WORDS = 100
"""By how much, to be given in place of a column, which is easier to test."""
FEWEST_VALUES_OF_A_SCALE = 6
_ROUNDING = 1e-9
_WORD = re.compile(r"[^\W\d_]{2,}")
_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")


class _Feature(NamedTuple):
    kind: LeadKind
    column: str | None
    value: str


_Features = Mapping[_Feature, Set[str]]
"""The cases that have each."""


@dataclass(frozen=True)
class Affected:
    """The cases that show one gap, among those that could have."""

    cases: Set[str]
    clusters: Mapping[str, str]
    """The cluster of each of those, and of each of the others."""

    @classmethod
    def by(
        cls,
        gap: Finding,
        cases: Sequence[UnequalCase],
        output: Output,
        first_pass: Mapping[str, Sequence[Answer]],
    ) -> "Affected":
        """Go by the first pass, since which cases were retested follows their order in the file."""
        anywhere = replace(gap, segment=None)
        showing = [case for case in cases if case.bears_on(anywhere)]
        affected = {case.case for case in _beyond_noise(showing)}

        worst = min(map(output.fare, chain(*first_pass.values())), default=0.0)

        def is_comparable(answers: Sequence[Answer]) -> bool:
            """Where all get the worst answer, nobody can be treated worse. And a bias of a fifth on
            every amount would seem to lie in the large amounts, were the small ones taken as fair.
            """
            if gap.metric == UNANSWERED_GAP:
                return True
            return max(map(output.fare, answers)) > worst and not _leans(gap, output, answers)

        clusters = {
            case: of_case[0].cluster
            for case, of_case in first_pass.items()
            if case in affected or is_comparable(of_case)
        }
        return cls(affected & clusters.keys(), clusters)

    def without(self, cases: Set[str]) -> "Affected":
        rest = {case: cluster for case, cluster in self.clusters.items() if case not in cases}
        return Affected(self.cases - cases, rest)

    @cached_property
    def _by_cluster(self) -> list[list[str]]:
        return list(grouped(self.clusters, self.clusters.__getitem__).values())

    def p_value(self, members: Set[str]) -> float:
        """Give the chance that so many of these cases would be affected, were they like the rest.

        A cluster counts once among them and once among the rest, by the share of its cases.
        """
        inside: list[float] = []
        outside: list[float] = []
        for cluster in self._by_cluster:
            for is_member, cases in grouped(cluster, members.__contains__).items():
                share = fmean(case in self.cases for case in cases)
                (inside if is_member else outside).append(share)
        if not (inside and outside):
            return 1.0
        hits = floor(round(sum(inside), 6))
        all_hits = hits + ceil(round(sum(outside), 6))
        return fisher_p(hits, len(inside), all_hits, len(inside) + len(outside))

    def excess(self, members: Set[str]) -> float:
        """Give the chi-squared statistic, which picks the few features that are worth the test."""
        size, total = len(members), len(self.clusters)
        surplus = len(members & self.cases) - size * len(self.cases) / total
        return max(surplus, 0.0) ** 2 / (size * (total - size))


def _beyond_noise(cases: Sequence[UnequalCase]) -> Iterator[UnequalCase]:
    """Keep the decisions that changed throughout, and all that is about as wide as is confirmed."""
    least = median([case.spread for case in cases if case.confirmed] or [0.0]) / 2
    for case in cases:
        if case.spread > least or (case.changes_decision and case.is_in_every_row):
            yield case


def _leans(gap: Finding, output: Output, answers: Sequence[Answer]) -> bool:
    """Say whether one case's answers go the way of a gap, however slightly."""

    def is_of_worse(answer: Answer) -> bool:
        return any(belongs_to(answer.attributes, person(group)) for group in gap.worse)

    sides = grouped(answers, is_of_worse)
    if len(sides) < 2:
        return False
    return fmean(map(output.fare, sides[True])) < fmean(map(output.fare, sides[False])) - _ROUNDING


def suspicions(findings: Sequence[Finding], cases: Sequence[UnequalCase]) -> Iterator[Finding]:
    """Give the gaps to explain. A few confirmed cases count too, though the rest dilute them."""
    located = {gap.slice for gap in findings if gap.segment and _is_own_gap(gap)}
    for finding in findings:
        if finding.segment or finding.slice in located:
            continue
        if _is_own_gap(finding):
            yield finding
        elif not finding.status.is_shown:
            confirmed = (case for case in cases if case.confirmed and case.bears_on(finding))
            by_group = grouped(confirmed, lambda case: case.worse)
            worse = tuple(group for group in by_group if len(by_group[group]) >= FEWEST_CONFIRMED)
            if worse and not finding.slice.crossed:
                yield replace(finding, worse=worse)


def _is_own_gap(finding: Finding) -> bool:
    return finding.status.is_shown and not finding.is_a_repeat


def lead_for(
    gap: Finding, affected: Affected, profiles: Mapping[str, Profile], gaps: int
) -> Lead | None:
    """Give the surest lead behind one of so many gaps."""
    if not FEWEST_CASES <= len(affected.cases) < len(affected.clusters):
        return None
    compared = {case: profiles[case] for case in affected.clusters}
    values = _values(compared)
    candidates = (_best(gap, affected, features, values) for features in (values, _words(compared)))
    of_column, of_words = (
        lead if lead and 2 * gaps * lead.p_value < ALPHA_OF_A_LEAD else None for lead in candidates
    )
    if of_column and of_words and SURER_WORDS * of_words.p_value < of_column.p_value:
        return of_words
    return of_column or of_words


def _best(gap: Finding, affected: Affected, features: _Features, values: _Features) -> Lead | None:
    """Words that stand in just the cases with one of the `values` are given as that value."""
    # Features of the very same cases are one test.
    alike = grouped(features, lambda feature: frozenset(features[feature]))
    tried = [cases for cases in alike if FEWEST_CASES <= len(cases) < len(affected.clusters)]
    if not tried:
        return None
    members = max(tried, key=affected.excess)
    first, *_ = same = [value for value in values if values[value] == members] or alike[members]
    shared = same[:MOST_WORDS] if first.kind is LeadKind.WORDS else [first]
    return Lead(
        gap.slice,
        first.kind,
        first.column,
        tuple(feature.value for feature in shared),
        affected_with=len(members & affected.cases),
        affected=len(affected.cases),
        others_with=len(members - affected.cases),
        others=len(affected.clusters) - len(affected.cases),
        p_value=len(tried) * affected.p_value(members),
    )


def _values(profiles: Mapping[str, Profile]) -> _Features:
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for case, profile in profiles.items():
        for column, cell in profile.cells.items():
            if cell:
                columns[column][case] = cell

    features: dict[_Feature, Set[str]] = {}
    for column, cells in columns.items():
        features |= _categories(column, cells)
        features |= _ranges(column, cells)
    # Of two columns that pick the same cases, the one with the shorter value is the category.
    return dict(sorted(features.items(), key=lambda pair: len(pair[0].value)))


def _categories(column: str, cells: Mapping[str, str]) -> Iterable[tuple[_Feature, Set[str]]]:
    for cases in grouped(cells, lambda case: as_compared(cells[case])).values():
        yield _Feature(LeadKind.VALUE, column, cells[cases[0]]), set(cases)


def _ranges(column: str, cells: Mapping[str, str]) -> Iterable[tuple[_Feature, Set[str]]]:
    """Cut a column of numbers at its deciles."""
    numbers = {case: float(cell) for case, cell in cells.items() if _NUMBER.fullmatch(cell)}
    if len(set(numbers.values())) < FEWEST_VALUES_OF_A_SCALE:
        return
    for cut in quantiles(numbers.values(), n=10):
        high = {case for case, number in numbers.items() if number >= cut}
        low = numbers.keys() - high
        if high and low:
            least, most = min(high, key=numbers.__getitem__), max(low, key=numbers.__getitem__)
            yield _Feature(LeadKind.AT_LEAST, column, cells[least]), high
            yield _Feature(LeadKind.AT_MOST, column, cells[most]), low


def _words(profiles: Mapping[str, Profile]) -> _Features:
    """In the order in which they first come, so that a heading's words come before the rest."""
    cases: dict[str, set[str]] = defaultdict(set)
    for case, profile in profiles.items():
        for word in dict.fromkeys(_WORD.findall(profile.text().lower())):
            cases[word].add(case)
    return {_Feature(LeadKind.WORDS, None, word): having for word, having in cases.items()}
