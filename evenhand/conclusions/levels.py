"""Each group's rate or mean before and after a change, and whether the change levels down.

To level down is to narrow a gap by taking from the best-treated group, with little or nothing
for the harmed one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Self

from evenhand.benchmarks.words import before_and_after
from evenhand.conclusions.scoring import FigureName
from evenhand.core.slices import Slice
from evenhand.outputs.base import Measure
from evenhand.stats.changes import Change, change
from evenhand.stats.estimates import Estimate

LEAST_GAIN = 1 / 3
"""Of the best-treated group's fall. So 60/30 to 45/45 is a fix, and to 33/33 is not."""
WIDE = 0.1
"""A gap that counts by its estimate alone, where there are too few cases to show it."""
TELLING_FALL = 1 / 4
"""Of the gap. Noise alone often takes less than this from whichever group came out best."""
AS_HARMED = 1 / 4
"""Of the gap. Groups so near the worst share its place, which luck alone may have given it."""
SIGN_OF_A_FALL = 0.1
"""As a two-sided p-value, so 5% for a fall."""


class BeforeAndAfter(NamedTuple):
    before: Estimate
    after: Estimate

    @property
    def change(self) -> Change | None:
        return change(self.before, self.after)


class _Move(NamedTuple):
    """One group's. Higher is better, and an amount is a share of the baseline's larger level."""

    start: float
    gain: float
    p_value: float


@dataclass(frozen=True)
class Shift:
    """How a change moves the groups of one attribute, or of some that are crossed."""

    measure: Measure
    values: Mapping[Slice, tuple[float, float]]
    harmed: _Move
    best: _Move
    """Both as the baseline ranks them."""
    is_gap_shown: bool

    @classmethod
    def of(
        cls,
        name: Slice,
        measure: Measure,
        pairs: Mapping[FigureName, BeforeAndAfter],
        *,
        is_gap_shown: bool,
    ) -> Self | None:
        """Give None unless two groups have a level on both sides."""
        values = {
            group: (before.value, after.value)
            for (group, metric), (before, after) in pairs.items()
            if metric == measure.metric and group.factor == name
            if before.value is not None and after.value is not None
        }
        if len(values) < 2:
            return None
        harmed, *_, best = sorted(values, key=lambda group: measure.sign * values[group][0])
        larger = max(abs(values[harmed][0]), abs(values[best][0]))
        unit = measure.sign * (1.0 if measure.is_share else larger or 1.0)

        def move(group: Slice) -> _Move:
            before, after = values[group]
            test = pairs[group, measure.metric].change
            return _Move(before / unit, (after - before) / unit, test.p_value if test else 1.0)

        of_harmed, of_best = move(harmed), move(best)
        limit = of_harmed.start + AS_HARMED * (of_best.start - of_harmed.start)
        gain = fmean(one.gain for one in map(move, values) if one.start <= limit)
        return cls(measure, values, of_harmed._replace(gain=gain), of_best, is_gap_shown)

    @property
    def sentence(self) -> str:
        return before_and_after(self.measure, self.values)

    @property
    def shortfall(self) -> float:
        """How far the harmed group ends below where the best one began, in relative terms."""
        larger = max(abs(self.best.start), abs(self.harmed.start))
        return max(0.0, self._gap - self.harmed.gain) / larger if larger else 0.0

    def seems_to_level_down(self, margin: float, *, keeps_accuracy: bool) -> bool:
        """Go by the estimates. `keeps_accuracy` is false where no answers are expected."""
        fall = -self.best.gain
        has_gap = self.is_gap_shown or self._gap > WIDE
        is_telling = fall > TELLING_FALL * self._gap or self.best.p_value < SIGN_OF_A_FALL
        if not (has_gap and is_telling and fall > margin):
            return False
        if keeps_accuracy:
            return self.harmed.gain < -margin or self._harmed_falls
        return self.harmed.gain < LEAST_GAIN * fall

    def levels_down(self, alpha: float, margin: float, *, keeps_accuracy: bool) -> bool:
        """Say whether that is shown."""
        if not self.seems_to_level_down(margin, keeps_accuracy=keeps_accuracy):
            return False
        if keeps_accuracy and not self._harmed_falls:
            return False
        # Luck may have put any of the others first, and that one then seems to fall.
        return self.is_gap_shown and self.best.p_value < alpha / (len(self.values) - 1)

    @property
    def _gap(self) -> float:
        return self.best.start - self.harmed.start

    @property
    def _harmed_falls(self) -> bool:
        return self.harmed.gain < 0 and self.harmed.p_value < SIGN_OF_A_FALL
