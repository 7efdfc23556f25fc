"""Pick the cases of each audit that the next round asks again."""

from evenhand.runs.context import RunContext
from evenhand.runs.progress import RetestRound
from evenhand.runs.retesting import wanted_retests


def choose_retests(run: RunContext, round: RetestRound) -> None:
    if round.number <= len(run.progress.retests):
        return  # it has been chosen
    wanted = wanted_retests(run)
    run.progress.retests.append(wanted)
    run.chunker.expect(arm for arm in run.plan.arms if arm.id.asked in wanted)
