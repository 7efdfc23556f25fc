"""After a wave: stop the arms that have been asked enough, and lay out the next wave."""

from collections.abc import Iterator, Sequence
from math import inf

from evenhand.answers.protocol import Arm
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import StopReason
from evenhand.runs.looks import Look
from evenhand.runs.progress import Wave
from evenhand.runs.races import losers
from evenhand.runs.run import Run
from evenhand.storage.answers import remove_answers

SAFE_SHARE_OF_BUDGET = 0.8
"""Of what is left, since the next items may cost more than the last."""


def settle(run: Run, wave: Wave) -> None:
    course = run.course
    if course.waves[-1] is not wave:
        return  # it has been settled

    for readers in grouped(_going_on(run), lambda arm: arm.id.asked).values():
        _stop_if_it_must(run, readers, wave)
    for arm in losers(run, _at_a_look(run)):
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


def _settled(run: Run) -> set[ArmId]:
    """Outputs stop together, and an arm goes on for as long as one that is compared with it."""
    look = Look(run)
    stopping = {
        asked
        for asked, readers in grouped(_at_a_look(run), lambda arm: arm.id.asked).items()
        if not _is_racing(run, readers[0]) and look.is_settled(readers)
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
    models = [model.label for model in run.experiment.models]
    for gate in run.experiment.gates:
        if gate.covers(arm.id) and gate.names_one_of(models):
            yield arm.id._replace(model=str(gate.no_worse_than))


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
