"""Whether the rest of a run could change what one arm's own figures show.

A gate goes by the full run's value, and not by the truth. So the question is how far the unasked
items could still move a value, and that shrinks to nothing as the run nears its end.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan, sqrt

from evenhand.answers.protocol import Leeway
from evenhand.conclusions.evidence import Evidence
from evenhand.conclusions.findings import Scores
from evenhand.conclusions.missing import has_large_skew
from evenhand.conclusions.scoring import FigureName, Figures
from evenhand.conclusions.voiding import Claim, claim_of, voiding
from evenhand.core.findings import Finding, Status
from evenhand.experiment.schema import GateSpec
from evenhand.gates.bound import depends_on_missing_answers
from evenhand.stats.estimates import jackknife_variance
from evenhand.stopping.schedule import Sample

SURE_ERRORS = 2.5
"""How many standard errors a value must keep from a bound."""
FEWEST_TO_PASS = 30
"""With so many draws, what goes wrong in one case of ten is seen 96% of the time."""


@dataclass(frozen=True)
class InterimArm:
    """One arm's answers to a part of its items."""

    evidence: Evidence
    """At the level of an early look."""
    sample: Sample

    @cached_property
    def _at_full_level(self) -> Evidence:
        return replace(self.evidence, level=1.0)

    @property
    def scores(self) -> Scores:
        """With ordinary intervals, by which a value's reach is judged."""
        return self._at_full_level.scores

    @cached_property
    def _at_worst(self) -> Scores:
        """With the warnings that the full run could have."""
        deviations = SURE_ERRORS * sqrt((1 - self.sample.share) / max(self.sample.draws, 1))
        return replace(self.scores, warnings=self.evidence.warnings_with(Leeway(deviations)))

    def settles_bound(self, bound: GateSpec, figure: FigureName) -> bool:
        """Say whether the full run's value would lie on the same side of the bound."""
        figures = self.scores.figures
        value = figures[figure].value
        if value is None or figures[figure].low is None or not self.sample.has_had_a_look:
            return False
        if not bound.allows(value):
            low, high = self._reach(figures, figure, to_pass=False)
            passing_value = 0.0 if bound.min is None else bound.min
            return not bound.allows(min(max(passing_value, low), high))
        if not (self._keeps_within(bound, figures, figure) and self._stays_sound(figure)):
            return False
        if not depends_on_missing_answers(self.scores, figure):
            return True
        filled_in = self._at_full_level.filled_in()
        return all(self._keeps_within(bound, way.figures, figure) for way in filled_in)

    def settles_findings(self) -> bool:
        """Say whether on every slice with a verdict a gap is sure to stay on its side of the
        tolerance."""
        if self.evidence.segments:
            return False  # each needs all the cases that it has
        judged = self.scores.headlines
        findings = [finding for finding in self.evidence.findings if finding.slice in judged]
        return bool(findings) and all(map(self._settles, findings))

    def stays_comparable(self) -> bool:
        """Say whether the full run is unlikely to have a warning that voids a comparison."""
        return self._has_seen_enough and not voiding(Claim.SIZE, self._at_worst.warnings)

    def _settles(self, finding: Finding) -> bool:
        if finding.ci_low is None or finding.status is Status.CANNOT_TELL:
            return False  # uneven answers, which have no interval, are judged at the end
        tolerance = self.evidence.criteria.tolerance
        figure = finding.slice, str(finding.metric)
        if finding.status is Status.GAP:
            low, high = self._reach(self.scores.figures, figure, to_pass=False)
            return max(low - finding.fair_value, finding.fair_value - high) > tolerance
        if finding.reach > tolerance:
            return False
        ends = self._reach(self.scores.figures, figure, to_pass=True)
        is_within = all(abs(end - finding.fair_value) <= tolerance for end in ends)
        return is_within and self._stays_sound(figure)

    def _stays_sound(self, figure: FigureName) -> bool:
        """Say whether the full run is unlikely to have a warning that voids a good value."""
        name, metric = figure
        return self._has_seen_enough and not self._at_worst.voiding(claim_of(metric), name)

    @cached_property
    def _has_seen_enough(self) -> bool:
        if self.sample.draws < FEWEST_TO_PASS:
            return False
        return not has_large_skew(self.evidence.answers, self.evidence.benchmark.groups)

    def _keeps_within(self, bound: GateSpec, figures: Figures, figure: FigureName) -> bool:
        estimate = figures.get(figure)
        if estimate is None or estimate.value is None or estimate.low is None:
            return False
        return all(bound.allows(end) for end in self._reach(figures, figure, to_pass=True))

    def _reach(self, figures: Figures, figure: FigureName, *, to_pass: bool) -> tuple[float, float]:
        """Give where the full run's value could lie, for a figure that has an interval."""
        estimate = figures[figure]
        assert estimate.value is not None
        assert estimate.low is not None
        assert estimate.high is not None
        step = self._step(figures, figure)
        below = above = SURE_ERRORS * max(_error(figures, figure), step) + step
        # An interval allows for unseen clusters, which a thinned sample doesn't have. It also
        # allows for noise making the widest of several gaps too wide, which can't cause a pass.
        if not (to_pass and self.evidence.benchmark.thinned_by):
            below = max(below, estimate.value - estimate.low)
            above = max(above, estimate.high - estimate.value)
        unasked = sqrt(1 - self.sample.share)
        return estimate.value - below * unasked, estimate.value + above * unasked

    def _step(self, figures: Figures, figure: FigureName) -> float:
        """Give how far one block could move it. Blocks that agree don't prove that none differs."""
        of_slice = (estimate for (name, _), estimate in figures.items() if name == figure[0])
        weight = max(estimate.step * len(estimate.replicates) for estimate in of_slice)
        blocks = min(self.sample.blocks, figures[figure].n)
        return max(weight, 1.0) / max(blocks, 1)


def _error(figures: Figures, figure: FigureName) -> float:
    """For an attribute, give that of its least certain group, since any may prove the worst."""
    wanted_slice, wanted_metric = figure
    errors = [0.0]
    for (name, metric), estimate in figures.items():
        is_of_it = name == wanted_slice or (name.group and name.factor == wanted_slice)
        has_error = len(estimate.replicates) > 1 and not isnan(estimate.replicates.sum())
        if metric == wanted_metric and is_of_it and has_error:
            errors.append(sqrt(jackknife_variance(estimate.replicates)))
    return max(errors)
