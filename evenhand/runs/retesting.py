"""Which arms of a run get retests, and where their answers go. `stopping.retests` has the rules."""

from collections import Counter
from functools import cache

from evenhand.answers.protocol import Arm
from evenhand.core.records import ArmId, Item, grouped
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import evidence_so_far, gated_run, interim_arms
from evenhand.runs.progress import RetestRound, RetestsByArm
from evenhand.stopping.retests import Retests, retest_items


def wanted_retests(run: RunContext) -> RetestsByArm:
    evidence = evidence_so_far(run)
    gated = gated_run(run, evidence, interim_arms(run, evidence))
    unsure = {arm.asked for gate in run.plan.gates for arm in gate.unsure_of(gated)}

    wanted = {}
    in_the_race = (arm for arm in run.plan.retested_arms if not run.progress.is_dropped(arm.id))
    going_on = (arm for arm in in_the_race if not _has_stopped(run, arm))
    for asked, arms in grouped(going_on, lambda arm: arm.id.asked).items():
        outputs = [evidence.of(arm.id) for arm in arms]
        if not outputs[0].answers:
            continue
        most = run.plan.setups[asked.benchmark].benchmark.retest
        retests = Retests(outputs, run.datasets[asked.benchmark].name_sets, most)
        # What made an arm stop early would no longer hold for figures from more passes.
        is_gate_unsure = asked in unsure and run.progress.is_whole(asked)
        if numbers := retests.next_round(is_gate_unsure=is_gate_unsure):
            wanted[asked] = numbers
    return wanted


def cut_short(run: RunContext) -> set[ArmId]:
    """Give the arms that were to get retests, but whose model was stopped, as by the budget."""
    return {arm.id for arm in run.plan.retested_arms if _has_stopped(run, arm)}


def _has_stopped(run: RunContext, arm: Arm) -> bool:
    models = arm.model, *run.plan.setups[arm.benchmark].judges
    has_run_out = any(run.clients.of(model).driver.stopped for model in models)
    return run.chunker.has_stopped(arm) or has_run_out


def items_to_retest(run: RunContext, arm: Arm, round: RetestRound) -> list[Item]:
    again = run.datasets[arm.benchmark].retest
    assert again is not None
    return retest_items(again, run.progress.retests[round.number - 1][arm.id.asked])


def first_position(run: RunContext, arm: Arm, round: RetestRound) -> int:
    """Give where an arm's answers of a round start. They follow all those asked before."""
    sizes = cache(lambda title: Counter(item.case for item in run.datasets[title].items))
    position = sum(len(run.datasets[other.benchmark].items) for other in run.plan.arms)
    for number, by_arm in enumerate(run.progress.retests, 1):
        for asked, wanted in by_arm.items():
            if (number, asked) == (round.number, arm.id.asked):
                return position
            items = sum(sizes(asked.benchmark)[name] * len(wanted[name]) for name in wanted)
            position += items * len(run.plan.setups[asked.benchmark].outputs)
    raise LookupError(f"round {round.number} has no retests for {arm.id}")
