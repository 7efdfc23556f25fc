"""The gate that holds a figure to `max` or `min`."""

from collections.abc import Collection, Iterator

from evenhand.conclusions.findings import Scores
from evenhand.conclusions.scoring import FigureName
from evenhand.conclusions.voiding import Claim, bearing_on, claim_of, voiding
from evenhand.core.findings import Status
from evenhand.core.records import ArmId
from evenhand.core.results import GateKind, GateResult, GateRow
from evenhand.core.slices import Slice
from evenhand.gates.gate import Gate, GatedRun, StoppingRule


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
        value = run.evidence.scores(arm).figures[figure].value
        doubts = _doubts(run, arm, figure)
        remarks: list[str] = []

        if value is None:
            result = GateResult.NOT_JUDGED
        elif not self._is_settled(run, arm, figure):
            result, remarks = GateResult.NOT_JUDGED, ["The run stopped before that was settled."]
        elif not self.spec.allows(value):
            result = GateResult.FAILED
        elif doubts:
            result = GateResult.NOT_JUDGED
        else:
            result, remarks = self._allowing_for_missing_answers(run, arm, figure)

        state = "couldn't be computed" if value is None else f"is {value:.3f}"
        why = " ".join([f"{metric} {state}.", *doubts, *remarks])
        return self.row(result, why, arm, name)._replace(metric=metric, value=value)

    def _is_settled(self, run: GatedRun, arm: ArmId, figure: FigureName) -> bool:
        is_whole = run.evidence.extents[arm].share == 1
        return is_whole or run.interim(arm).settles_bound(self.spec, figure)

    def _allowing_for_missing_answers(
        self, run: GatedRun, arm: ArmId, figure: FigureName
    ) -> tuple[GateResult, list[str]]:
        scores = run.evidence.scores(arm)
        warnings = bearing_on(figure[0], scores.warnings, scores.headlines)
        losses = [warning.text for warning in warnings if warning.kind.is_of_missing_answers]
        if not (losses and depends_on_missing_answers(scores, figure)):
            return GateResult.PASSED, losses
        for figures in run.evidence.filled_in(arm):
            value = figures[figure].value if figure in figures else None
            if value is not None and not self.spec.allows(value):
                could_be = f"With the missing answers it could be {value:.3f}."
                return GateResult.NOT_JUDGED, [*losses, could_be]
        return GateResult.PASSED, losses

    def stopping_rule(self, run: GatedRun) -> StoppingRule:
        def is_settled(arm: ArmId) -> bool | None:
            if not self.spec.covers(arm):
                return None
            interim = run.interim(arm)
            held = self._held(interim.scores)
            settled = [figure for figure in held if interim.settles_bound(self.spec, figure)]
            # One figure that is sure to fail it is enough.
            values = (interim.scores.figures[figure].value or 0.0 for figure in settled)
            fails = not all(map(self.spec.allows, values))
            return (fails or settled == held) if held else None

        return is_settled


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
        statuses = {finding.slice: finding.status for finding in run.evidence.findings(arm)}
        if Status.CANNOT_TELL in (statuses.get(name), statuses.get(name.factor_or_self)):
            return ["There are too few answers to tell whether there is a gap."]
    return list(dict.fromkeys(doubts))
