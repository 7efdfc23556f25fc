"""An interim analysis: which arms' gates, verdicts and findings the rest couldn't change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from evenhand.conclusions.verdicts import StrategyTest, strategy_tests
from evenhand.core.records import ArmId
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.gates.gate import Gate, GatedRun
from evenhand.stats.changes import Change
from evenhand.stopping.interim import InterimArm

_SHOWN = (
    Verdict.MORE_BIASED,
    Verdict.LESS_BIASED,
    Verdict.LESS_BIASED_LESS_ACCURATE,
    Verdict.LEVELS_DOWN,
)
_OPEN = (Verdict.ACCURACY_UNCLEAR, Verdict.MAY_LEVEL_DOWN)


class InterimAnalysis:
    def __init__(
        self,
        run: GatedRun,
        interim: Callable[[ArmId], InterimArm],
        gates: Sequence[Gate],
        baselines: Mapping[ArmId, ArmId],
    ) -> None:
        """`baselines` has the arm that each strategy's is compared with."""
        self._run = run
        self._interim = interim
        self._rules = [gate.stopping_rule(run) for gate in gates]
        self._baselines = baselines

    def is_settled(self, outputs: Sequence[ArmId]) -> bool:
        """Judge the outputs of one strategy together. With no gate or verdict, go by findings."""
        has_question = False
        for arm in outputs:
            for is_settled in self._questions(arm):
                if not is_settled:
                    return False
                has_question = True
        return has_question or all(self._interim(arm).settles_findings() for arm in outputs)

    def _questions(self, arm: ArmId) -> Iterator[bool]:
        """Say whether each of its gates is settled, and then whether its verdicts are."""
        for rule in self._rules:
            is_settled = rule(arm)
            if is_settled is not None:
                yield is_settled
        if arm in self._baselines:
            tolerance = self._interim(arm).evidence.criteria.tolerance
            yield settles_verdicts(self._tests[arm], self._run.margin, tolerance)

    @cached_property
    def _tests(self) -> dict[ArmId, StrategyTest]:
        comparisons = {
            arm: self._run.evidence.compare(self._baselines[arm], arm)
            for arm in self._run.arms
            if arm in self._baselines
        }
        return {test.arm: test for test in strategy_tests(comparisons)}


def settles_verdicts(test: StrategyTest, margin: float, tolerance: float) -> bool:
    slices = test.comparison.headlines
    return bool(slices) and all(_settles(test, name, margin, tolerance) for name in slices)


def _settles(test: StrategyTest, name: Slice, margin: float, tolerance: float) -> bool:
    _, comparison, others, alpha = test
    share, level = comparison.extent
    judgement = comparison.judge(name, alpha, margin, others)
    if judgement.verdict in _SHOWN:
        return True
    if judgement.verdict in _OPEN or judgement.detectable is None:
        return False
    bias = comparison.change_in_bias(name)
    if bias is None:
        return False

    def is_out_of_reach(change: Change, *directions: int) -> bool:
        return not any(change.could_be_shown(direction, alpha, share) for direction in directions)

    is_slight = max(map(abs, bias.interval(alpha * level))) <= tolerance
    if not (is_slight or is_out_of_reach(bias, 1, -1)):
        return False
    useful = comparison.usefulness(name, others)
    loss = useful.change if useful else None
    if loss is None or judgement.verdict is Verdict.LESS_ACCURATE:
        return True
    return loss.least(alpha * level) > -margin or is_out_of_reach(loss, -1)
