"""A look at the races of `strategies: auto`: one for each model and audit."""

from collections.abc import Sequence
from functools import cache

from evenhand.answers.protocol import Arm
from evenhand.conclusions.comparison import Comparison
from evenhand.core.records import ArmId, grouped
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.prompts.strategies import Strategy
from evenhand.runs.answers import answers_of, warnings_of
from evenhand.runs.comparing import compare_arms
from evenhand.runs.run import Run
from evenhand.stopping.race import survivors


def losers(run: Run, at_a_look: Sequence[Arm]) -> set[ArmId]:
    found = set()
    contenders = [arm for arm in at_a_look if _is_contending(run, arm)]
    for arms in grouped(contenders, lambda arm: (arm.model.label, arm.benchmark)).values():
        first = arms[0].id
        is_last = run.course.blocks_asked(first) == run.course.schedules[first.benchmark].race_ends
        kept = survivors(_tried(run, arms), run.experiment.margin, arms[0].seed, is_last=is_last)
        for arm in arms:
            if arm.strategy not in kept and may_lose(run, arm.benchmark, arm.strategy):
                found.add(arm.id)
    return found


def _is_rival(strategy: Strategy) -> bool:
    return strategy.baseline == "default" and strategy.label != "default"


def _is_contending(run: Run, arm: Arm) -> bool:
    race_ends = run.course.schedules[arm.benchmark].race_ends
    return _is_rival(arm.strategy) and run.course.blocks_asked(arm.id) <= race_ends


def may_lose(run: Run, benchmark: str, strategy: Strategy) -> bool:
    """A strategy that a gate names must be judged, so it goes on."""
    gates = (gate for gate in run.experiment.gates if gate.benchmark in (None, benchmark))
    return _is_rival(strategy) and all(gate.strategy != strategy.label for gate in gates)


def _tried(run: Run, arms: Sequence[Arm]) -> dict[Strategy, dict[str | None, Comparison]]:
    by_id = {arm.id: arm for arm in run.arms}

    @cache
    def warnings(arm: ArmId) -> list[FigureWarning]:
        found = warnings_of(run, by_id[arm], answers_of(run, by_id[arm]))
        # Whether there are enough cases is judged at the end, when the winner has had them all.
        return [one for one in found if one.kind is not WarningKind.TOO_FEW_CLUSTERS]

    tried: dict[Strategy, dict[str | None, Comparison]] = {}
    for arm in arms:
        after, before = answers_of(run, arm)
        baseline = arm.id._replace(strategy="default")
        comparison = compare_arms(run, baseline, arm, before, after, warnings)
        tried.setdefault(arm.strategy, {})[arm.output] = comparison
    return tried
