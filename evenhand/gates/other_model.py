"""The `no_worse_than` gate where it names another model of the same run."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from evenhand.conclusions.comparison import Comparison
from evenhand.core.errors import InputError
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateKind, GateResult, GateRow
from evenhand.gates.baselines import History
from evenhand.gates.gate import Gate, GatedRun, StoppingRule
from evenhand.gates.regression import SliceVerdict, judge_runs, settled_result, unsure_arms


class OtherModelGate(Gate):
    kind = GateKind.OTHER_MODEL

    @property
    def other_model(self) -> str:
        return str(self.spec.no_worse_than)

    def refuse_a_bad_baseline(self, models: Sequence[str], history: History) -> None:
        if self.spec.model == self.other_model or len(models) == 1:
            raise InputError(f"the gate {self} holds a model to itself. Name another model.")

    def check(self, run: GatedRun) -> Iterator[GateRow]:
        comparisons = self._comparisons(run)
        verdicts = self._verdicts(comparisons, run.margin)
        for arm, comparison in comparisons.items():
            for verdict in verdicts.get(arm, ()):
                against = f"{verdict.judgement.verdict}, compared with {self.other_model}"
                why = f"{against}; {verdict.explanation}"
                yield verdict.added_to(self.row(verdict.result, why, arm, verdict.slice))
            # An arm with verdicts on other slices alone belongs to another benchmark.
            if arm not in verdicts and not (verdicts and comparison.headlines):
                why = f"it shares no answered item with {self.other_model}."
                yield self.row(GateResult.NOT_JUDGED, why, arm)

    def unsure_of(self, run: GatedRun) -> Iterator[ArmId]:
        if self.open_to_retests(run):
            for arm in unsure_arms(self._verdicts(self._comparisons(run), run.margin)):
                yield from (arm, arm._replace(model=self.other_model))

    def stopping_rule(self, run: GatedRun) -> StoppingRule:
        verdicts = cache(lambda: self._verdicts(self._comparisons(run), run.margin))

        def is_settled(arm: ArmId) -> bool | None:
            if not self.spec.covers(arm) or arm.model == self.other_model:
                return None
            if self.spec.slice not in (None, *run.interim(arm).scores.headlines):
                return None
            result = settled_result(verdicts().get(arm, ()))
            if result is GateResult.PASSED:
                return run.interim(arm).stays_comparable()
            return result is GateResult.FAILED

        return is_settled

    def _comparisons(self, run: GatedRun) -> dict[ArmId, Comparison]:
        """Under a strategy that either model lost a race with, too little was asked to compare."""
        baselines = {arm: arm._replace(model=self.other_model) for arm in self.covered(run)}
        return {
            arm: run.evidence.compare(baseline, arm)
            for arm, baseline in baselines.items()
            if baseline != arm and baseline in run.arms
        }

    def _verdicts(
        self, comparisons: Mapping[ArmId, Comparison], margin: float
    ) -> dict[ArmId, list[SliceVerdict]]:
        verdicts = judge_runs(comparisons, margin, self.spec.slice)
        return grouped(verdicts, lambda verdict: verdict.arm)
