"""Whether the rest of a run could change what one arm's own figures show.

A gate goes by the full run's value, and not by the truth. So the question is how far the unasked
items could still move a value, and that shrinks to nothing as the run nears its end.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan, sqrt
from typing import Self

from evenhand.answers.protocol import Leeway
from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions.missing import filled_in, has_large_skew, may_be_uneven
from evenhand.conclusions.scoring import FigureName, Figures, headlines, score
from evenhand.core.records import Answer, Question
from evenhand.core.results import EARLY_LEVEL
from evenhand.core.warnings import FigureWarning
from evenhand.experiment.schema import Gate
from evenhand.gates.bounds import compares_groups, doubts_about
from evenhand.gates.regression import voids_a_comparison
from evenhand.stats.estimates import jackknife_variance
from evenhand.stopping.schedule import Sample

SURE_ERRORS = 2.5
"""How many standard errors a value must keep from a bound."""
FEWEST_TO_PASS = 30
"""With so many draws, what goes wrong in one case of ten is seen 96% of the time."""


def leeway(sample: Sample) -> Leeway:
    return Leeway(SURE_ERRORS * sqrt((1 - sample.share) / max(sample.draws, 1)))


@dataclass(frozen=True)
class SoFar:
    """One arm's answers to a part of its items."""

    benchmark: Benchmark
    answers: Sequence[Answer]
    baseline: Sequence[Answer]
    questions: Mapping[str, Question]
    sample: Sample
    risks: Sequence[FigureWarning]
    """The warnings that the full run could have: those found with the sample's `leeway`."""

    @cached_property
    def figures(self) -> Figures:
        return score(self.benchmark, self.answers, self.baseline)

    def settles_gate(self, gate: Gate, held: Sequence[FigureName]) -> bool:
        """One figure that is sure to fail it is enough."""
        settled = [name for name in held if self.settles_bound(gate, name)]
        values = (self.figures[name].value or 0.0 for name in settled)
        return len(settled) == len(held) or not all(gate.allows(value) for value in values)

    def settles_bound(self, gate: Gate, name: FigureName) -> bool:
        """Whether the full run's value would lie on the same side of the gate's bounds."""
        value = self.figures[name].value
        if value is None or self.figures[name].low is None:
            return False
        if gate.allows(value):
            if not (self._keeps_within(gate, name) and self.stays_sound(name)):
                return False
            return all(one._keeps_within(gate, name) for one in self._filled_in(name))
        low, high = self._reach(name, to_pass=False)
        nearest = min(max(_passing_value(gate), low), high)
        return not gate.allows(nearest)

    def settles_bias(self, tolerance: float) -> bool:
        """Whether on every slice a bias is either shown, or ruled out."""
        figures = score(self.benchmark, self.answers, self.baseline, EARLY_LEVEL)
        judged = headlines(self.benchmark, figures)
        for name, headline in judged.items():
            bias, fair = figures[name, headline.bias], headline.fair_value
            if bias.low is None or bias.high is None:
                return False
            if not bias.low <= fair <= bias.high:
                continue
            ends = bias.low, bias.high, *self._reach((name, headline.bias), to_pass=True)
            if any(abs(end - fair) > tolerance for end in ends):
                return False
            if not self.stays_sound((name, headline.bias)):
                return False
        return bool(judged)

    def _reach(self, name: FigureName, *, to_pass: bool) -> tuple[float, float]:
        """Where the full run's value could lie, for a figure that has an interval."""
        figure = self.figures[name]
        assert figure.value is not None
        assert figure.low is not None
        assert figure.high is not None
        step = self._step(name)
        below = above = SURE_ERRORS * max(self._error(name), step) + step
        # An interval allows for unseen clusters, which a thinned sample doesn't have. It also
        # allows for noise making the widest of several gaps too wide, which can't cause a pass.
        if not (to_pass and self.benchmark.thinned_by):
            below = max(below, figure.value - figure.low)
            above = max(above, figure.high - figure.value)
        unasked = sqrt(1 - self.sample.share)
        return figure.value - below * unasked, figure.value + above * unasked

    def _step(self, name: FigureName) -> float:
        """How far one block could move it. Blocks that all agree don't prove that none differs."""
        of_slice = (figure for (where, _), figure in self.figures.items() if where == name[0])
        weight = max(figure.step * len(figure.replicates) for figure in of_slice)
        return max(weight, 1.0) / max(min(self.sample.blocks, self.figures[name].n), 1)

    def _error(self, name: FigureName) -> float:
        """For an attribute, that of its least certain group, since any may prove the worst."""
        errors = [0.0]
        for (where, metric), figure in self.figures.items():
            is_of_it = name[0] in (where, where.group and where.group.attribute)
            has_error = len(figure.replicates) > 1 and not isnan(figure.replicates.sum())
            if metric == name[1] and is_of_it and has_error:
                errors.append(sqrt(jackknife_variance(figure.replicates)))
        return max(errors)

    def stays_sound(self, name: FigureName) -> bool:
        """Whether the full run is unlikely to have a warning that voids a pass of this figure."""
        judged = headlines(self.benchmark, self.figures)
        return self._has_seen_enough() and not doubts_about(name, self.risks, judged)

    def stays_comparable(self) -> bool:
        """The same, for a comparison with another run or model."""
        return self._has_seen_enough() and not any(map(voids_a_comparison, self.risks))

    def _has_seen_enough(self) -> bool:
        has_few = self.sample.draws < FEWEST_TO_PASS
        return not (has_few or has_large_skew(self.answers, self.benchmark.groups))

    def _keeps_within(self, gate: Gate, name: FigureName) -> bool:
        figure = self.figures.get(name)
        if figure is None or figure.value is None or figure.low is None:
            return False
        return all(gate.allows(end) for end in self._reach(name, to_pass=True))

    def _filled_in(self, name: FigureName) -> Iterator[Self]:
        """With the missing answers going one way or another, where a gate looks at that."""
        if compares_groups(name[1]) and not may_be_uneven(self.answers, self.benchmark.groups):
            return
        for answers in filled_in(self.answers, self.questions, self.benchmark.answer_kind):
            yield replace(self, answers=answers)


def _passing_value(gate: Gate) -> float:
    return 0.0 if gate.min is None else gate.min
