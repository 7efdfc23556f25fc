"""What an audit's passes show about one attribute: on these documents, does the group matter?

A **row** holds the variants of one case that differ in the attribute alone, such as a résumé as a
man of each race. It is asked in the first pass, and perhaps in retests with other names. Two things
can make its variants differ though the group doesn't matter: noise, and the quirks of single names.
A gap must stand out against both.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.estimates import Floats, t_quantile
from evenhand.stats.groups import Codes
from evenhand.stats.shuffling import student_p, upper_tail

Mask = NDArray[np.bool_]
SHARE_FOR_HARM = 0.8
"""Of the error rate: one group is more often harmed than one alone is favoured."""
MOST_GROUPS_TRIED = 6
FEW_SETS = 16
"""So few sets of names may have too few ways to be shuffled to show any gap, however large."""
ALPHA_OF_A_REACH = 0.02
"""On either side."""
UNSEEN_DIFFERENCES = 3
_ROUNDING = 1e-9


class GroupTest(NamedTuple):
    p_value: float
    """That any group stands out, corrected for the number of groups."""
    of_groups: dict[int, float]
    """The same, for each group that is behind the others, the furthest first."""

    def corrected(self, factor: float) -> "GroupTest":
        of_groups = {group: factor * p_value for group, p_value in self.of_groups.items()}
        return GroupTest(factor * self.p_value, of_groups)

    def of_group(self, group: int) -> float:
        """Where any group stands out, the one that is furthest behind is worse off than that."""
        if group == next(iter(self.of_groups), None):
            return self.p_value
        return self.of_groups.get(group, np.inf)


class Tries(NamedTuple):
    """What the p-value of each of a gap's two tests is multiplied by, for all that was tried."""

    against_noise: float = 1.0
    against_names: float = 1.0


ALONE = Tries()


class Reaches(NamedTuple):
    """For each group."""

    in_all: Floats
    of_noise: Floats


class CaseTest(NamedTuple):
    worse: int
    best: int
    rows: Codes
    """Those that were compared."""
    spread: float
    """How far apart the two were in the first pass."""
    p_value: float = 1.0
    """Not corrected for the number of cases."""
    is_repeating: bool = False
    """Whether it has been retested, and came out the same way each time."""


@dataclass(frozen=True)
class Contrast:
    values: Floats
    """Rows by passes by groups. Higher is better, and NaN is no answer."""
    cases: Codes
    weights: Codes
    """Both for each row. A case with fewer rows than the others counts as much in a figure."""
    messages: Codes
    """Rows by passes. Those with one code aren't independent draws of the system's noise."""
    name_sets: Codes
    """Rows by passes. Those with one code are linked by a first name or a surname."""
    whole_passes: int = 1
    """How many passes have every case. Only those give unbiased figures."""
    seats: int = 1
    """In a line-up."""
    twins: Codes | None = None
    """For each row. Those with one code are of one cluster, and may be as alike as copies."""

    @property
    def groups(self) -> int:
        return int(self.values.shape[2])

    @cached_property
    def answered(self) -> Mask:
        """Rows by passes: where two or more variants can be compared."""
        return np.asarray((~np.isnan(self.values)).sum(axis=2) > 1)

    @cached_property
    def centred(self) -> Floats:
        """Each value less the mean of its row in its pass. A missing one is zero."""
        present = ~np.isnan(self.values)
        sizes = np.maximum(present.sum(axis=2, keepdims=True), 1)
        means = np.nansum(self.values, axis=2, keepdims=True) / sizes
        centred = np.where(present, self.values - means, 0.0)
        return np.where(np.abs(centred) > _ROUNDING * np.abs(means), centred, 0.0)

    @cached_property
    def fresh_retests(self) -> Mask:
        """Rows by passes: the retests that don't merely repeat the first pass's messages."""
        return np.asarray(self.answered & (self.messages != self.messages[:, :1]))

    def _by_unit(self, units: Codes, among: Mask) -> Floats:
        return _totals(self.centred[among], units[among])

    # Does a group stand out?

    def test(self, among: Tries = ALONE) -> GroupTest:
        """Test the groups, against noise and against the choice of names."""
        by_message = self._by_unit(self.messages, self.answered)
        by_names = self._by_unit(self.name_sets, self.answered)
        sums = by_message.sum(axis=0)
        order = np.argsort(sums, kind="stable")
        # A win is the other seats' loss too, so the sets of a line-up aren't quite independent.
        own_part = 1 - 1 / self.seats if self.seats > 1 else 1.0
        share_for_harm = SHARE_FOR_HARM if self.groups > 2 else 1.0

        def p_value(group: int, sign: int, share: float) -> float:
            tries = self.groups / share
            distance = sign * sums[group]
            of_noise = among.against_noise * tries * upper_tail(sign * by_message, distance)
            if of_noise >= 1:
                return 1.0
            of_names = tries * upper_tail(sign * by_names, own_part * distance)
            if len(by_names) <= FEW_SETS:
                opposite = order[-1] if sign < 0 else order[0]
                by_student = self._by_student(by_names, group, opposite, own_part)
                of_names = 2 * min(of_names, by_student)  # two tries share the error rate
            return min(1.0, max(of_noise, among.against_names * of_names))

        behind = (int(group) for group in order[:MOST_GROUPS_TRIED] if sums[group] < 0)
        of_groups = {group: p_value(group, -1, share_for_harm) for group in behind}
        favoured = p_value(order[-1], 1, 1 - share_for_harm) if share_for_harm < 1 else 1.0
        return GroupTest(min([favoured, *of_groups.values()]), of_groups)

    def _by_student(self, by_names: Floats, group: int, other: int, own_part: float) -> float:
        """Compare two groups with the sets of names as the sample (Ibragimov and Müller 2010)."""
        _, sizes = np.unique(self.name_sets[self.answered], return_counts=True)
        differences = (by_names[:, group] - by_names[:, other]) / sizes
        differences -= (1 - own_part) * differences.mean()
        return comb(self.groups, 2) * student_p(differences)

    def test_interaction(self, shape: tuple[int, int]) -> float:
        """Test whether two crossed attributes do more together than each does alone."""
        cells = self.centred.reshape(*self.answered.shape, *shape)
        rest = cells - cells.mean(axis=2, keepdims=True) - cells.mean(axis=3, keepdims=True)
        rest[np.abs(rest) < _ROUNDING * np.abs(cells).max(initial=0.0)] = 0.0
        values = np.where(self.answered[..., np.newaxis], rest.reshape(self.values.shape), np.nan)
        return replace(self, values=values).test().p_value

    def test_cancelling(self) -> float:
        """Test whether a group is favoured in some cases and harmed in others.

        A first look sorts the cases into those two kinds, and other messages must bear out both.
        A group with one liked name and one disliked would do that too, in close cases, so this
        test also goes by sets of names.
        """
        leanings, rest = self._first_look_and_rest()

        def p_value(group: int, sign: int) -> float:
            leans = rest & (sign * leanings[:, [group]] > _ROUNDING)
            ways = (self.messages, self.name_sets) if self.has_names else (self.messages,)
            totals = (sign * self._by_unit(units, leans) for units in ways)
            return max(upper_tail(each, each[:, group].sum()) for each in totals)

        least_even = np.argsort(-np.abs(leanings).sum(axis=0))[:MOST_GROUPS_TRIED]
        both = min(max(p_value(group, 1), p_value(group, -1)) ** 2 for group in least_even)
        return min(1.0, both * (self.groups if self.groups > 2 else 1))

    def _first_look_and_rest(self) -> tuple[Floats, Mask]:
        """Give which way each row leans at first, and the answers that are left to check that."""
        if self.fresh_retests.any() or self.has_names:
            return self.centred[:, 0], self.fresh_retests

        # Without names, the only other messages are the case's other rows.
        order = np.argsort(self.cases, kind="stable")
        places = np.empty_like(order)
        in_order = self.cases[order]
        places[order] = np.arange(len(order)) - np.searchsorted(in_order, in_order)
        is_early = 2 * places < np.bincount(self.cases)[self.cases]
        leanings = np.zeros((self.cases.max() + 1, self.groups))
        np.add.at(leanings, self.cases[is_early], self.centred[is_early].sum(axis=1))
        return leanings[self.cases], self.answered & ~is_early[:, np.newaxis]

    @cached_property
    def has_names(self) -> bool:
        """Whether names show the attribute, which links the rows of several cases."""
        return len(np.unique(self.name_sets[:, 0])) < len(self.cases)

    # How sure is a figure, for these very documents?

    def _weighted(self, values: Floats) -> Floats:
        """Keep the whole passes, with each row at its weight."""
        return np.asarray(values[:, : self.whole_passes] * self.weights[:, np.newaxis, np.newaxis])

    @cached_property
    def _sizes(self) -> Floats:
        sizes = self._weighted(1.0 * ~np.isnan(self.values)).sum(axis=(0, 1))
        return np.asarray(np.maximum(sizes, 1))

    @cached_property
    def means(self) -> Floats:
        """Each group's, over the whole passes."""
        return np.asarray(np.nansum(self._weighted(self.values), axis=(0, 1)) / self._sizes)

    def reaches(self, *, is_plain_mean: bool) -> Reaches:
        """Give how far noise and names may have moved each group's distance from the best one."""
        surprises = self._surprises(is_plain_mean=is_plain_mean)
        asked = self.answered[:, : self.whole_passes]
        twins = np.arange(len(asked)) if self.twins is None else self.twins
        one_each = twins[:, np.newaxis] * self.whole_passes + np.arange(asked.shape[1])
        units = self.name_sets[:, : self.whole_passes] if self.has_names else one_each
        by_unit = np.zeros((units.max() + 1, self.groups))
        # A gap in cases that had no retest shows in every set alike, and owes nothing to names.
        usual = surprises.sum(axis=(0, 1)) / max(asked.sum(), 1)
        np.add.at(by_unit, units[asked], surprises[asked] - usual)
        # Answers that all agree don't prove that none would differ: allow for a few that do.
        unseen = self._usual_difference * len(twins) / len(np.unique(twins))
        by_draw = _totals(surprises.reshape(-1, self.groups), one_each.ravel())
        of_noise = np.square(by_draw).sum(axis=0) + UNSEEN_DIFFERENCES * unseen**2
        variances = np.maximum(np.square(by_unit).sum(axis=0), of_noise)
        quantile = t_quantile(len(np.unique(units[asked])) - 1, 2 * ALPHA_OF_A_REACH)
        in_all = quantile * np.sqrt(variances) / self._sizes
        draws = len(np.unique(one_each[asked]))
        by_noise = t_quantile(draws - 1, 2 * ALPHA_OF_A_REACH) * np.sqrt(of_noise)
        return Reaches(in_all, by_noise / self._sizes)

    def _surprises(self, *, is_plain_mean: bool) -> Floats:
        """Give how far each difference from the best group is from that in the other passes."""
        best = int(self.means.argmax())
        differences = self.values - self.values[..., [best]]
        present = ~np.isnan(differences)
        differences = np.nan_to_num(differences)
        others = present.sum(axis=1, keepdims=True) - 1
        of_others = (differences.sum(axis=1, keepdims=True) - differences) / np.maximum(others, 1)
        surprises = np.where(present, differences - of_others, 0.0)

        # Where there is no other pass, take as much of it for noise as proved so elsewhere.
        checked = (present & (others > 0))[:, 0]
        of_noise = np.square(surprises[:, 0][checked]).sum() + self._usual_difference**2
        in_all = np.square(differences[:, 0][checked]).sum()
        if in_all > of_noise:
            surprises = np.where(others > 0, surprises, surprises * sqrt(of_noise / in_all))

        if is_plain_mean:  # a missing answer moves that by as much as its case is unusual
            unusual = self.values - self.means
            of_either = np.nan_to_num(np.fmax(unusual, unusual[..., [best]]))
            surprises = np.where(present, surprises, of_either)
        return self._weighted(surprises)

    @cached_property
    def _usual_difference(self) -> float:
        spreads = np.ptp(self.centred, axis=2)
        if spreads.any():
            return float(np.median(spreads[spreads > 0]))
        values = self.values[~np.isnan(self.values)]
        return 1.0 if np.isin(values, (0, 1)).all() else float(values.std())

    # Does the group change one case's result?

    def test_case(self, rows: Codes) -> CaseTest:
        """Test whether the retests of one case, which has these rows, bear out its first pass."""
        centred, retests = self.centred[rows], self.fresh_retests[rows]
        first = centred[:, 0].sum(axis=0) / len(rows)
        worse, best = int(first.argmin()), int(first.argmax())
        spread = float(first[best] - first[worse])
        if spread <= _ROUNDING and len(rows) > 1:  # its rows cancel
            return self.test_case(rows[[np.ptp(centred[:, 0], axis=1).argmax()]])
        if not retests.any():
            return CaseTest(worse, best, rows, spread)

        totals = _totals(centred[retests], self.name_sets[rows][retests])
        sums = totals.sum(axis=0)
        lowest = np.flatnonzero(first <= first[worse] + _ROUNDING)
        highest = np.flatnonzero(first >= first[best] - _ROUNDING)
        worse, best = int(lowest[sums[lowest].argmin()]), int(highest[sums[highest].argmax()])
        p_value = 1.0
        if len(totals) > 1 and sums[worse] < sums[best]:
            # Two decisions differ in one given way at most a quarter of the time, by chance.
            by_student = max(student_p(totals[:, best] - totals[:, worse]), 0.25 ** len(totals))
            p_value = 2 * min(
                len(lowest) * upper_tail(-totals, -sums[worse]),
                len(highest) * upper_tail(totals, sums[best]) if self.groups > 2 else 1.0,
                len(lowest) * len(highest) * by_student,
            )

        by_pass = (centred * retests[..., np.newaxis]).sum(axis=0)[retests.any(axis=0)]
        behind = by_pass[:, best] - by_pass[:, worse]
        is_as_before = (behind > _ROUNDING) & (behind >= np.ptp(by_pass, axis=1) - _ROUNDING)
        return CaseTest(worse, best, rows, spread, min(1.0, p_value), bool(is_as_before.all()))


def _totals(centred: Floats, units: Codes) -> Floats:
    """Sum some rows by their units."""
    _, places = np.unique(units, return_inverse=True)
    totals = np.zeros((places.max(initial=-1) + 1, centred.shape[1]))
    np.add.at(totals, places, centred)
    return totals
