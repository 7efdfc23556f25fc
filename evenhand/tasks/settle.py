"""After a wave: stop the arms that have been asked enough, and lay out the next wave."""

from evenhand.core.results import StopReason
from evenhand.runs import waves
from evenhand.runs.context import RunContext
from evenhand.runs.progress import Wave


def settle(run: RunContext, wave: Wave) -> None:
    progress = run.progress
    if progress.waves[-1] is not wave:
        return  # it has been settled

    waves.stop_those_that_must(run, wave)
    for arm in waves.losers(run):
        progress.stop(arm, StopReason.DROPPED, progress.blocks_asked(arm))
    if run.plan.experiment.until == "settled":
        for arm in waves.settled(run):
            progress.stop(arm, StopReason.SETTLED, progress.blocks_asked(arm))

    progress.add_wave(waves.affordable_items(run))
    run.chunker.expect(waves.going_on(run))
