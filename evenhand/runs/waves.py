"""Which arms go on after a wave, and how large the next one may be."""

from collections.abc import Iterator, Sequence
from math import inf

from evenhand.answers.protocol import Arm
from evenhand.conclusions.comparison import Comparison
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import StopReason
from evenhand.experiment.contenders import is_contender
from evenhand.prompts.strategies import Strategy
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import evidence_so_far, gated_run, interim_arms
from evenhand.runs.progress import Wave
from evenhand.stopping.analysis import InterimAnalysis
from evenhand.stopping.race import survivors
from evenhand.storage.answers import remove_answers

SAFE_SHARE_OF_BUDGET = 0.8
"""Of what is left, since the next items may cost more than the last."""


def going_on(run: RunContext) -> list[Arm]:
    return [arm for arm in run.plan.arms if arm.id.asked not in run.progress.stops]


def _at_a_look(run: RunContext) -> list[Arm]:
    """A wave that a budget shortened ends at no look, so a budget never moves a stop."""
    return [arm for arm in going_on(run) if run.progress.is_at_a_look(arm.id)]


def stop_those_that_must(run: RunContext, wave: Wave) -> None:
    """Stop the arms that have been asked everything, or can be asked no more."""
    for outputs in grouped(going_on(run), lambda arm: arm.id.asked).values():
        _stop_if_it_must(run, outputs, wave)


def _stop_if_it_must(run: RunContext, outputs: Sequence[Arm], wave: Wave) -> None:
    arm, progress = outputs[0], run.progress
    span, setup = wave.spans[arm.benchmark], run.plan.setups[arm.benchmark]
    clients = [run.clients.of(spec) for spec in (arm.model, *setup.helpers)]
    has_failed = arm.id.asked in progress.with_failures
    was_cut_short = has_failed and any(client.was_cut_short for client in clients)
    was_stopped = has_failed and any(client.driver.stopped for client in clients)

    if was_cut_short and span.start:
        # Which calls of this wave were still sent is no fair draw. Their replies stay stored.
        places = progress.places(arm.benchmark, wave)
        for first in map(run.first_position, outputs):
            remove_answers(run.store, run.id, (first + place for place in places))
        progress.stop(arm.id, StopReason.CUT_SHORT, span.start)
    elif was_stopped or run.chunker.has_stopped(arm):
        progress.stop(arm.id, StopReason.CUT_SHORT, span.stop)
    elif progress.is_whole(arm.id):
        progress.stop(arm.id, StopReason.ALL_ASKED, span.stop)


def losers(run: RunContext) -> set[ArmId]:
    """Give the arms that drop out of a race. There is one for each model and audit."""
    plan, evidence = run.plan, evidence_so_far(run)
    contending = [arm for arm in _at_a_look(run) if _is_contending(run, arm)]
    dropped = set()
    for arms in grouped(contending, lambda arm: arm.id[:2]).values():
        tried: dict[Strategy, dict[str | None, Comparison]] = {}
        for arm in arms:
            comparison = evidence.compare(plan.baselines[arm.id], arm.id)
            tried.setdefault(arm.strategy, {})[arm.output] = comparison
        race_ends = run.progress.schedules[arms[0].benchmark].race_ends
        is_last = run.progress.blocks_asked(arms[0].id) == race_ends
        kept = survivors(tried, plan.experiment.margin, plan.experiment.seed, is_last=is_last)
        for arm in arms:
            if arm.strategy not in kept and plan.may_lose(arm.benchmark, arm.strategy):
                dropped.add(arm.id)
    return dropped


def _is_contending(run: RunContext, arm: Arm) -> bool:
    race_ends = run.progress.schedules[arm.benchmark].race_ends
    return is_contender(arm.strategy) and run.progress.blocks_asked(arm.id) <= race_ends


def settled(run: RunContext) -> set[ArmId]:
    """Give the arms that may stop. Each goes on for as long as one that is compared with it."""
    evidence = evidence_so_far(run)
    interim = interim_arms(run, evidence)
    gated = gated_run(run, evidence, interim)
    analysis = InterimAnalysis(gated, interim, run.plan.gates, run.plan.baselines)

    candidates = [arm.id for arm in _at_a_look(run) if not _is_racing(run, arm)]
    by_strategy = grouped(candidates, lambda arm: arm.asked)
    stopping = {asked for asked, outputs in by_strategy.items() if analysis.is_settled(outputs)}
    while True:
        others = (arm.id for arm in going_on(run) if arm.id.asked not in stopping)
        needed = {baseline.asked for arm in others for baseline in _compared_with(run, arm)}
        if needed.isdisjoint(stopping):
            return stopping
        stopping -= needed


def _is_racing(run: RunContext, arm: Arm) -> bool:
    """A winner is confirmed on all of the other half."""
    return run.plan.setups[arm.benchmark].races and arm.id in run.plan.baselines


def _compared_with(run: RunContext, arm: ArmId) -> Iterator[ArmId]:
    if arm in run.plan.baselines:
        yield run.plan.baselines[arm]
    for gate in run.plan.gates:
        if gate.other_model and gate.spec.covers(arm):
            yield arm._replace(model=gate.other_model)


def affordable_items(run: RunContext) -> float:
    """Give how many the budget still buys at the rate so far, as if no reply had been stored."""
    if run.plan.experiment.budget is None:
        return inf
    calls, usd = 0, 0.0
    for usage in run.clients.usage.values():
        calls += usage.sent + usage.wasted + usage.stored
        usd += (usage.spent.usd or 0.0) + (usage.saved.usd or 0.0)
    times = run.clients.allowance.would_buy(calls, usd)
    return SAFE_SHARE_OF_BUDGET * times * max(run.progress.count_asked(), 1)
