"""The gate that holds a figure to `max` or `min`.

An audit's gap is judged by where it lies for the run's own cases, allowing for noise and names. Any
other figure is judged by its value.
"""

from collections.abc import Collection, Iterator
from math import ceil

from evenhand.conclusions.findings import Scores
from evenhand.conclusions.scoring import FigureName
from evenhand.conclusions.voiding import Claim, bearing_on, claim_of, voiding
from evenhand.core.findings import FLIP_RATE, IMPACT_RATIO, Status
from evenhand.core.records import ArmId
from evenhand.core.results import GateKind, GateResult, GateRow
from evenhand.core.slices import Slice
from evenhand.core.warnings import WarningKind
from evenhand.gates.gate import GROSS_GAP, TO_SETTLE, Gate, GatedRun, StoppingRule
from evenhand.stats.estimates import Estimate, Span

_Outcome = tuple[GateResult, list[str]]


class BoundGate(Gate):
    kind = GateKind.BOUND

    def figures_held(
        self, figures: Collection[FigureName], judged: Collection[Slice]
    ) -> list[FigureName]:
        """Single groups and intersections count where it names them, or the metric is theirs."""
        fitting = [
            (name, metric)
            for name, metric in figures
            if metric == self.spec.metric and self.spec.slice in (None, name)
        ]
        return [(name, metric) for name, metric in fitting if name in judged] or fitting

    def _held(self, scores: Scores) -> list[FigureName]:
        return self.figures_held(scores.figures, scores.headlines)

    def check(self, run: GatedRun) -> Iterator[GateRow]:
        """An arm whose benchmark has no such figure is skipped."""
        held = {arm: self._held(run.evidence.scores(arm)) for arm in self.covered(run)}
        # Where one model has the figure, all should.
        should_have_it = {arm._replace(model="") for arm, figures in held.items() if figures}
        for arm, figures in held.items():
            for figure in figures:
                yield self._check_figure(run, arm, figure)
            if figures:
                continue
            doubts = voiding(Claim.LEVEL, run.evidence.warnings(arm))
            losses = [warning.text for warning in doubts if warning.kind.is_of_missing_answers]
            if losses or not should_have_it or arm._replace(model="") in should_have_it:
                why = " ".join(["there is no such figure.", *losses])
                yield self.row(GateResult.NOT_JUDGED, why, arm)

    def _check_figure(self, run: GatedRun, arm: ArmId, figure: FigureName) -> GateRow:
        name, metric = figure
        estimate = run.evidence.scores(arm).figures[figure]
        value, doubts = estimate.value, _doubts(run, arm, figure)
        remarks: list[str] = []

        if value is None or run.evidence.scores(arm).voiding(Claim.GAP, name):
            result = GateResult.NOT_JUDGED
        elif not self._is_settled(run, arm, figure):
            result, remarks = GateResult.NOT_JUDGED, ["The run stopped before that was settled."]
        elif _is_redacted(run, arm) or estimate.own is None:
            result = GateResult.PASSED if self.spec.allows(value) else GateResult.FAILED
        else:
            result, remarks = self._on_evidence(estimate, metric, value, estimate.own)

        if doubts and not result.fails:
            result = GateResult.NOT_JUDGED
        elif not result.fails:
            if_missing, about_missing = self._allowing_for_missing_answers(run, arm, figure)
            result = result if if_missing is GateResult.PASSED else if_missing
            remarks = [*about_missing, *remarks]

        state = "couldn't be computed" if value is None else f"is {value:.3f}"
        why = " ".join([f"{metric} {state}.", *doubts, *remarks])
        return self.row(result, why, arm, name)._replace(metric=metric, value=value)

    def _side_of(self, span: Span) -> bool | None:
        """Say whether the bound allows all of a span, or none of it. Otherwise give None."""
        if all(map(self.spec.allows, span)):
            return True
        nearest = min(max(self.spec.min or 0.0, span.low), span.high)
        return None if self.spec.allows(nearest) else False

    def _is_sure(self, estimate: Estimate, metric: str) -> bool:
        if estimate.own is None:
            return True
        side = self._side_of(estimate.own)
        return side is True or (side is False and _is_shown(estimate, metric))

    def _on_evidence(self, estimate: Estimate, metric: str, value: float, own: Span) -> _Outcome:
        side = self._side_of(own)
        if self._is_sure(estimate, metric):
            return GateResult.PASSED if side else GateResult.FAILED, []

        span = f"On these cases it may be anywhere from {own.low:.3f} to {own.high:.3f}."
        if side is False:
            return GateResult.NOT_JUDGED, [span, "Yet chance isn't ruled out.", TO_SETTLE]
        is_likely_broken = not self.spec.allows(value) and _is_shown(estimate, metric)
        worst = (1 - value if metric == IMPACT_RATIO else value) + estimate.noise
        may_be_gross = metric != "gap" and worst >= GROSS_GAP
        result = GateResult.NOT_JUDGED if is_likely_broken or may_be_gross else GateResult.UNSURE
        return result, [span, *self._what_would_settle(value, own), TO_SETTLE]

    def _what_would_settle(self, value: float, own: Span) -> Iterator[str]:
        limits = (limit for limit in (self.spec.min, self.spec.max) if limit is not None)
        distance = min(abs(value - limit) for limit in limits)
        reach = max(value - own.low, own.high - value)
        if reach < 10 * distance:
            yield f"It would take about {ceil((reach / distance) ** 2)} times as many answers."

    def unsure_of(self, run: GatedRun) -> Iterator[ArmId]:
        for arm in self.open_to_retests(run):
            scores = run.evidence.scores(arm)
            for figure in self._held(scores):
                estimate = scores.figures[figure]
                may_be_noise = scores.is_voided_by_ties_alone(figure[0])
                if estimate.own is None or (_doubts(run, arm, figure) and not may_be_noise):
                    continue
                result = self._check_figure(run, arm, figure).result
                may_be_settled = result is GateResult.UNSURE and not estimate.is_up_to_names
                if may_be_settled or result is GateResult.NOT_JUDGED:
                    yield arm

    def _is_settled(self, run: GatedRun, arm: ArmId, figure: FigureName) -> bool:
        is_whole = run.evidence.extents[arm].share == 1
        return is_whole or run.interim(arm).settles_bound(self.spec, figure)

    def _allowing_for_missing_answers(
        self, run: GatedRun, arm: ArmId, figure: FigureName
    ) -> _Outcome:
        scores = run.evidence.scores(arm)
        warnings = bearing_on(figure[0], scores.warnings, scores.headlines)
        losses = [warning.text for warning in warnings if warning.kind.is_of_missing_answers]
        if not (losses and depends_on_missing_answers(scores, figure)):
            return GateResult.PASSED, losses
        for figures in run.evidence.filled_in(arm):
            value = figures[figure].value if figure in figures else None
            if value is not None and not self.spec.allows(value):
                could_be = f"With the missing answers it could be {value:.3f}."
                # A mere sign of uneven answers is seen in one fair audit of ten.
                signs = {warning.kind for warning in scores.voiding(Claim.EVEN_LOSS, figure[0])}
                is_unproved = signs == {WarningKind.POSSIBLY_UNEVEN_ANSWERS}
                is_unsure = is_unproved and scores.figures[figure].own is not None
                result = GateResult.UNSURE if is_unsure else GateResult.NOT_JUDGED
                return result, [*losses, could_be]
        return GateResult.PASSED, losses

    def stopping_rule(self, run: GatedRun) -> StoppingRule:
        def is_settled(arm: ArmId) -> bool | None:
            if not self.spec.covers(arm):
                return None
            interim = run.interim(arm)
            held = self._held(interim.scores)
            settled = [
                figure
                for figure in held
                if interim.settles_bound(self.spec, figure)
                and self._is_sure(run.evidence.scores(arm).figures[figure], figure[1])
            ]
            # One figure that is sure to fail it is enough.
            values = (interim.scores.figures[figure].value or 0.0 for figure in settled)
            fails = not all(map(self.spec.allows, values))
            return (fails or settled == held) if held else None

        return is_settled


def _is_shown(estimate: Estimate, metric: str) -> bool:
    """Say whether there is a gap at all. Flips count only as far as retests bear them out."""
    if metric == FLIP_RATE:
        return bool(estimate.own and estimate.own.low > 0)
    return estimate.leaves_out(1.0 if metric == IMPACT_RATIO else 0.0)


def _is_redacted(run: GatedRun, arm: ArmId) -> bool:
    return run.strategies[arm.benchmark, arm.strategy].redacts


def depends_on_missing_answers(scores: Scores, figure: FigureName) -> bool:
    """Answers that are missing at random would add only noise to a gap, but may move a level."""
    name, metric = figure
    return claim_of(metric) is Claim.LEVEL or bool(scores.voiding(Claim.EVEN_LOSS, name))


def _doubts(run: GatedRun, arm: ArmId, figure: FigureName) -> list[str]:
    """Give the reasons why a good value of the figure can't pass."""
    name, metric = figure
    claim = claim_of(metric)
    doubts = [warning.text for warning in run.evidence.scores(arm).voiding(claim, name)]
    if claim is Claim.FAIRNESS and not doubts:
        of_whole = (finding for finding in run.evidence.findings(arm) if not finding.segment)
        statuses = {finding.slice: finding.status for finding in of_whole}
        if Status.CANNOT_TELL in (statuses.get(name), statuses.get(name.factor_or_self)):
            return ["There are too few answers to tell whether there is a gap."]
    return list(dict.fromkeys(doubts))
