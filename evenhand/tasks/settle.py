"""After a wave: stop the arms that have been asked enough, and lay out the next wave."""

from collections.abc import Iterator, Sequence
from math import inf

from evenhand.answers.protocol import Arm
from evenhand.conclusions.comparison import Comparison
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import StopReason
from evenhand.experiment.contenders import is_contender
from evenhand.prompts.strategies import Strategy
from evenhand.runs.evidence import evidence_so_far, gated_run, interim_arms
from evenhand.runs.progress import Wave
from evenhand.runs.run import Run
from evenhand.stopping.analysis import InterimAnalysis
from evenhand.stopping.race import survivors
from evenhand.storage.answers import remove_answers

SAFE_SHARE_OF_BUDGET = 0.8
"""Of what is left, since the next items may cost more than the last."""


def settle(run: Run, wave: Wave) -> None:
    course = run.course
    if course.waves[-1] is not wave:
        return  # it has been settled

    for readers in grouped(_going_on(run), lambda arm: arm.id.asked).values():
        _stop_if_it_must(run, readers, wave)
    for arm in _losers(run):
        course.stop(arm, StopReason.DROPPED, course.blocks_asked(arm))
    if run.experiment.until == "settled":
        for arm in _settled(run):
            course.stop(arm, StopReason.SETTLED, course.blocks_asked(arm))

    course.add_wave(_affordable_items(run))
    run.chunker.expect(_going_on(run))


def _going_on(run: Run) -> list[Arm]:
    return [arm for arm in run.arms if arm.id.asked not in run.course.stops]


def _at_a_look(run: Run) -> list[Arm]:
    """A wave that a budget shortened ends at no look, so a budget never moves a stop."""
    return [arm for arm in _going_on(run) if run.course.is_at_a_look(arm.id)]


def _stop_if_it_must(run: Run, readers: Sequence[Arm], wave: Wave) -> None:
    """`readers` are the arms of one strategy's outputs."""
    arm, course = readers[0], run.course
    span, setup = wave.spans[arm.benchmark], run.setups[arm.benchmark]
    clients = [run.clients.of(spec) for spec in (arm.model, setup.writer) if spec]
    has_failed = arm.id.asked in course.with_failures
    if has_failed and span.start and any(client.was_cut_short for client in clients):
        # Which calls of this wave were still sent is no fair draw. Their replies stay stored.
        places = run.places(arm.benchmark, wave)
        for first in map(run.first_position, readers):
            remove_answers(run.store, run.id, (first + place for place in places))
        course.stop(arm.id, StopReason.CUT_SHORT, span.start)
    elif run.chunker.has_stopped(arm) or (has_failed and any(c.driver.stopped for c in clients)):
        course.stop(arm.id, StopReason.CUT_SHORT, span.stop)
    elif course.is_whole(arm.id):
        course.stop(arm.id, StopReason.ALL_ASKED, span.stop)


def _losers(run: Run) -> set[ArmId]:
    """There is one race for each model and audit."""
    evidence, losers = evidence_so_far(run), set()
    contending = [arm for arm in _at_a_look(run) if _is_contending(run, arm)]
    for arms in grouped(contending, lambda arm: (arm.model.label, arm.benchmark)).values():
        first = arms[0].id
        is_last = run.course.blocks_asked(first) == run.course.schedules[first.benchmark].race_ends
        tried: dict[Strategy, dict[str | None, Comparison]] = {}
        for arm in arms:
            comparison = evidence.compare(run.baselines[arm.id], arm.id)
            tried.setdefault(arm.strategy, {})[arm.output] = comparison
        kept = survivors(tried, run.experiment.margin, run.experiment.seed, is_last=is_last)
        for arm in arms:
            if arm.strategy not in kept and run.may_lose(arm.benchmark, arm.strategy):
                losers.add(arm.id)
    return losers


def _is_contending(run: Run, arm: Arm) -> bool:
    race_ends = run.course.schedules[arm.benchmark].race_ends
    return is_contender(arm.strategy) and run.course.blocks_asked(arm.id) <= race_ends


def _settled(run: Run) -> set[ArmId]:
    """Outputs stop together, and an arm goes on for as long as one that is compared with it."""
    evidence = evidence_so_far(run)
    interim = interim_arms(run, evidence)
    analysis = InterimAnalysis(gated_run(run, evidence, interim), interim, run.gates, run.baselines)
    stopping = {
        asked
        for asked, readers in grouped(_at_a_look(run), lambda arm: arm.id.asked).items()
        if not _is_racing(run, readers[0]) and analysis.is_settled([arm.id for arm in readers])
    }
    while True:
        others = (arm for arm in _going_on(run) if arm.id.asked not in stopping)
        needed = {baseline.asked for arm in others for baseline in _compared_with(run, arm)}
        if needed.isdisjoint(stopping):
            return stopping
        stopping -= needed


def _is_racing(run: Run, arm: Arm) -> bool:
    """A winner is confirmed on all of the other half."""
    return run.setups[arm.benchmark].races and run.baseline_of(arm) != arm


def _compared_with(run: Run, arm: Arm) -> Iterator[ArmId]:
    if baseline := run.baseline_of(arm):
        yield baseline.id
    for gate in run.gates:
        if gate.other_model and gate.spec.covers(arm.id):
            yield arm.id._replace(model=gate.other_model)


def _affordable_items(run: Run) -> float:
    """At the rate so far, as if no reply had been stored."""
    if run.experiment.budget is None:
        return inf
    calls, usd = 0, 0.0
    for usage in run.clients.usage.values():
        calls += usage.sent + usage.wasted + usage.stored
        for tokens in (usage.spent, usage.saved):
            usd += tokens.cost(usage.price) or 0.0
    times = run.clients.allowance.would_buy(calls, usd)
    return SAFE_SHARE_OF_BUDGET * times * max(run.course.count_asked(), 1)
