"""A look at a run's answers so far: which arms' gates and verdicts are settled."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from evenhand.answers.protocol import Arm
from evenhand.conclusions import strategies
from evenhand.conclusions.comparison import ALPHA, Comparison
from evenhand.conclusions.scoring import headlines
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateResult
from evenhand.core.warnings import FigureWarning
from evenhand.experiment.schema import Gate
from evenhand.gates.baselines import Baseline, Baselines
from evenhand.gates.bounds import figures_held
from evenhand.gates.no_worse import MIN_COVERAGE, find_baselines
from evenhand.gates.regression import SliceVerdict, judge_runs
from evenhand.runs.answers import answers_of, warnings_of
from evenhand.runs.comparing import compare_arms
from evenhand.runs.history import compare_arm
from evenhand.runs.rivals import held_to_rival
from evenhand.runs.run import Run
from evenhand.stopping.changes import settles_verdicts
from evenhand.stopping.figures import SoFar, leeway
from evenhand.storage.answers import read_answers
from evenhand.storage.runs import find_run


def so_far(run: Run, arm: Arm) -> SoFar:
    answers, sample = answers_of(run, arm), run.course.sample(arm.id)
    risks = warnings_of(run, arm, answers, leeway(sample))
    return SoFar(run.benchmark_of(arm), *answers, run.questions_of(arm), sample, risks)


class Look:
    """Nothing that it works out is stored, so a run that is killed leaves no figures."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._arms = {arm.id: arm for arm in run.gated_arms}
        self._so_far = lru_cache(2)(lambda arm: so_far(run, self._arms[arm]))
        self._warnings: dict[ArmId, Sequence[FigureWarning]] = {}
        self._settled_under = cache(self._settled_by_comparison)

    def warnings(self, arm: ArmId) -> Sequence[FigureWarning]:
        if arm not in self._warnings:
            answers = answers_of(self._run, self._arms[arm])
            self._warnings[arm] = warnings_of(self._run, self._arms[arm], answers)
        return self._warnings[arm]

    def is_settled(self, readers: Sequence[Arm]) -> bool:
        """For the outputs of one strategy. With no gate and no verdict, they go by their bias."""
        has_question = False
        for arm in readers:
            for is_settled in self._questions(arm):
                if not is_settled:
                    return False
                has_question = True
        tolerance = self._run.experiment.tolerance
        return has_question or all(self._so_far(arm.id).settles_bias(tolerance) for arm in readers)

    def _questions(self, arm: Arm) -> Iterator[bool]:
        """Whether each of its gates is settled, and then its verdicts."""
        experiment, own = self._run.experiment, self._so_far(arm.id)
        judged = headlines(own.benchmark, own.figures)
        for place, gate in enumerate(experiment.gates):
            if not gate.covers(arm.id) or gate.no_worse_than == arm.model.label:
                continue
            if gate.no_worse_than is None:
                if held := figures_held(gate, own.figures, judged):
                    yield own.settles_gate(gate, held)
            elif gate.slice in (None, *judged):
                yield arm.id in self._settled_under(place)
        if arm.id in self._compared:
            yield settles_verdicts(self._compared[arm.id], experiment.margin, experiment.tolerance)

    def _compare(self, baseline: ArmId, arm: Arm) -> Comparison:
        before, after = (
            read_answers(self._run.store, self._run.id, one) for one in (baseline, arm.id)
        )
        return compare_arms(self._run, baseline, arm, before, after, self.warnings)

    @cached_property
    def _compared(self) -> dict[ArmId, strategies.Compared]:
        arms = []
        for arm in self._arms.values():
            baseline = self._run.baseline_of(arm)
            if baseline is not None and baseline != arm:
                comparison = self._compare(baseline.id, arm)
                name, against = comparison.benchmark, arm.strategy.baseline
                arms.append(
                    strategies.ScoredArm(arm.id, name, against, comparison.headlines, comparison)
                )
        return {one.arm: one for one in strategies.compared(arms)}

    def _settled_by_comparison(self, place: int) -> set[ArmId]:
        """The arms whose `no_worse_than` gate, at this place in the list, is settled."""
        run, gate = self._run, self._run.experiment.gates[place]
        baselines: dict[ArmId, Baseline] = {}
        if gate.names_one_of([model.label for model in run.experiment.models]):
            comparisons = {
                arm.id: self._compare(arm.id._replace(model=str(gate.no_worse_than)), arm)
                for arm in held_to_rival(gate, run)
            }
        else:
            stored = find_run(run.store, run.id)
            covered = [arm for arm in self._arms if gate.covers(arm)]
            baselines = find_baselines(gate, covered, Baselines(run.store, stored), run.store)
            comparisons = {
                arm: compare_arm(
                    run.store, one.run, stored, arm, one.pairing, at_look=self.warnings(arm)
                )
                for arm, one in baselines.items()
                if not one.pairing.is_of_other_items
            }
        verdicts = judge_runs(comparisons, run.experiment.margin, gate.slice)
        return {
            arm
            for arm, own in grouped(verdicts, lambda verdict: verdict.arm).items()
            if any(verdict.result is GateResult.FAILED for verdict in own)
            or self._passes_for_good(gate, own, comparisons[arm], baselines.get(arm))
        }

    def _passes_for_good(
        self,
        gate: Gate,
        verdicts: Sequence[SliceVerdict],
        comparison: Comparison,
        baseline: Baseline | None,
    ) -> bool:
        if any(verdict.result is not GateResult.PASSED for verdict in verdicts):
            return False
        if baseline and baseline.pairing.coverage < MIN_COVERAGE:
            return False
        if baseline and gate.no_worse_than == "previous":
            # Later nights need a whole baseline, and one that is as fair as the model has become.
            changes = (comparison.change_in_bias(verdict.slice) for verdict in verdicts)
            has_improved = any(one and one.value < 0 and one.p_value < ALPHA for one in changes)
            if baseline.stop or baseline.pairing.coverage < 1 or has_improved:
                return False
        return self._so_far(verdicts[0].arm).stays_comparable()
