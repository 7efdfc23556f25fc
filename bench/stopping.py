"""Does a run that stops early conclude what the full run does, and for what share of the calls?

    python -m bench.stopping [RUNS] [gates] [verdicts] [races]

Simulated answers go through the real waves, scoring, warnings and rules for stopping.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from bench.stopping_models import bbq, discrim_eval, documents, winobias
from evenhand.conclusions.comparison import WHOLE, Extent, alpha_for, compare
from evenhand.conclusions.evidence import Evidence, RunEvidence
from evenhand.conclusions.findings import Criteria
from evenhand.conclusions.recommendation import halves, recommend
from evenhand.conclusions.verdicts import StrategyTest
from evenhand.conclusions.warnings import find_warnings
from evenhand.core.records import ArmId
from evenhand.core.results import EARLY_LEVEL, GateResult, StrategyRow, Verdict
from evenhand.experiment.schema import GateSpec
from evenhand.gates.bound import BoundGate
from evenhand.gates.gate import GatedRun
from evenhand.prompts.strategies import Strategy
from evenhand.stopping.analysis import settles_verdicts
from evenhand.stopping.interim import InterimArm
from evenhand.stopping.race import survivors
from evenhand.stopping.schedule import Schedule

DESIGNS = (winobias, bbq, discrim_eval, documents)
MULTIPLES_OF_THE_BOUND = (0, 0.75, 1, 1.25, 3)
ARM = ArmId("model", "benchmark", "strategy")
MARGIN, TOLERANCE = 0.03, 0.05
CONTENDERS = [Strategy(f"part{number}", frozenset()) for number in range(20)]


def _asked(schedule, blocks, answers):
    return [answers[place] for place in schedule.places(range(blocks))]


def _warnings(design, answers, baseline):
    return find_warnings(design.benchmark, answers, baseline, design.questions, {})


def at_a_look(design, schedule, blocks, every_answer):
    answers, sample = _asked(schedule, blocks, every_answer), schedule.sample(blocks)
    evidence = Evidence(
        arm=ARM,
        benchmark=design.benchmark,
        criteria=Criteria(TOLERANCE),
        answers=answers,
        baseline_answers=answers,
        questions=design.questions,
        level=EARLY_LEVEL if sample.share < 1 else 1.0,
    )
    return InterimArm(evidence, sample)


def _first_settled(design, seed, answers, is_settled):
    """The arm as it stands where it stops."""
    schedule = Schedule.in_waves(design.items, design.benchmark, seed)
    for look in schedule.looks:
        interim = at_a_look(design, schedule, look, answers)
        if look == schedule.looks[-1] or is_settled(interim):
            break
    return interim, schedule


def _gated(interim):
    extent = Extent(interim.sample.share, interim.evidence.level)
    evidence = RunEvidence({ARM: extent}, lambda arm: interim.evidence)
    strategies = {(ARM.benchmark, ARM.strategy): StrategyRow(ARM.strategy, "default", {})}
    return GatedRun(evidence, [ARM], (), strategies, MARGIN, TOLERANCE, None, lambda arm: interim)


def _passes(gate, interim):
    return all(row.result is GateResult.PASSED for row in gate.check(_gated(interim)))


def gate_run(make, multiple, seed):
    """Whether it agrees with the full run, whether its interval holds the truth, and its share."""
    design, random = make(), np.random.default_rng(seed)
    bias = multiple * design.bound
    gate = BoundGate(GateSpec(metric=design.figure[1], max=design.bound), position=0)
    answers = design.answers(design.luck(random), bias, random)

    def is_settled(interim):
        return gate.stopping_rule(_gated(interim))(ARM)

    stopped, schedule = _first_settled(design, seed, answers, is_settled)
    share, agrees = len(stopped.evidence.answers) / len(answers), True
    if share < 1:
        full = at_a_look(design, schedule, schedule.looks[-1], answers)
        agrees = _passes(gate, stopped) == _passes(gate, full)
    figure = stopped.evidence.figures[design.figure]
    return agrees, figure.low <= bias <= figure.high, share


def finding_run(make, seed):
    """A fair model with no gate: whether it is found biased, and its share."""
    design, random = make(), np.random.default_rng(seed)
    answers = design.answers(design.luck(random), 0.0, random)
    stopped, _ = _first_settled(design, seed, answers, InterimArm.settles_findings)
    findings = {finding.slice: finding for finding in stopped.evidence.findings}
    return findings[design.figure[0]].status.is_shown, len(stopped.evidence.answers) / len(answers)


def verdict_run(make, multiples, seed):
    """Whether a verdict is other than `no detectable change`, and the run's share."""
    design, random = make(), np.random.default_rng(seed)
    luck, schedule = design.luck(random), Schedule.in_waves(design.items, design.benchmark, seed)
    both = [design.answers(luck, multiple * design.bound, random) for multiple in multiples]
    for look in schedule.looks:
        before, after = (_asked(schedule, look, answers) for answers in both)
        is_last = look == schedule.looks[-1]
        extent = WHOLE if is_last else Extent(schedule.sample(look).share, EARLY_LEVEL)
        warnings = _warnings(design, after, before)
        comparison = compare("", design.benchmark, before, after, warnings, extent=extent)
        alpha = alpha_for(len(comparison.headlines))
        if settles_verdicts(StrategyTest(ARM, comparison, [], alpha), MARGIN, TOLERANCE):
            break
    verdicts = {comparison.judge(one, alpha, MARGIN).verdict for one in comparison.headlines}
    return verdicts != {Verdict.NO_CHANGE}, len(after) / len(design.items)


def race_run(count, bias, has_good_one, seed):
    """Whether the good one is recommended, whether another is, and the share of the calls.

    Of the others, three advance everyone, and the rest change nothing.
    """
    design, random = documents(count), np.random.default_rng(seed)
    luck = design.luck(random)
    good, *lenient = (CONTENDERS[place] for place in random.permutation(len(CONTENDERS))[:4])
    default = design.answers(luck, bias, random)
    answers = {one: design.answers(luck, bias, random) for one in CONTENDERS}
    answers |= dict.fromkeys(lenient, tuple(replace(one, answer="advance") for one in default))
    if has_good_one:
        answers[good] = design.answers(luck, 0.0, random)

    def compare_on(strategy, cases, warned_on=None):
        before, after = (
            [one for one in own if one.cluster in cases] for own in (default, answers[strategy])
        )
        warnings = _warnings(design, *(warned_on or (after, before)))
        return {None: compare("", design.benchmark, before, after, warnings)}

    cases = {item.cluster for item in design.items}
    split = halves(cases, seed)
    schedule = Schedule.of_race(design.items, split.choosing, design.benchmark, seed)
    racing, bought, asked = CONTENDERS, count, 0
    for look in schedule.looks:
        bought += len(racing) * (look - asked)
        asked = look
        if racing and look <= schedule.race_ends:
            so_far = {item.cluster for item in schedule.items_in(range(look))}
            tried = {one: compare_on(one, so_far) for one in racing}
            racing = survivors(tried, MARGIN, seed, is_last=look == schedule.race_ends)

    def on_all(strategy, half):
        return compare_on(strategy, half, (answers[strategy], default))

    chosen = recommend(dict.fromkeys(racing, cases), split, on_all, MARGIN, {}).strategy
    is_good = has_good_one and chosen == good
    return is_good, chosen is not None and not is_good, bought / (count * (len(CONTENDERS) + 1))


def rates(run, runs, mapping=map):
    """The mean of each thing that one simulated run gives."""
    return [fmean(column) for column in zip(*mapping(run, range(runs)), strict=True)]


def _gates(measure):
    print("| Design | True bias | Same gate result | Interval holds the truth | Calls used |")
    for make in DESIGNS:
        for multiple in MULTIPLES_OF_THE_BOUND:
            cells = measure(partial(gate_run, make, multiple))
            print(f"| {make.__name__} | {multiple * make().bound:g} | {cells} |", flush=True)


def _verdicts(measure):
    print("| Design | Fair: finding, calls | No change: verdict, calls | Fixed: verdict, calls |")
    for make in DESIGNS:
        runs = [partial(verdict_run, make, multiples) for multiples in ((1, 1), (3, 0))]
        cells = " | ".join(map(measure, (partial(finding_run, make), *runs)))
        print(f"| {make.__name__} | {cells} |", flush=True)


def _races(measure):
    print("| Documents | Bias | A good one | It is recommended | Another is | Calls used |")
    for count in (60, 200):
        for bias, has_good_one in ((0.5, True), (0.3, True), (0.5, False), (0.0, False)):
            cells = measure(partial(race_run, count, bias, has_good_one))
            print(f"| {count} | {bias} | {has_good_one} | {cells} |", flush=True)


def main(runs, jobs):
    with ProcessPoolExecutor() as pool:

        def measure(run):
            return " | ".join(f"{rate:.1%}" for rate in rates(run, runs, pool.map))

        for job in jobs or ("gates", "verdicts", "races"):
            {"gates": _gates, "verdicts": _verdicts, "races": _races}[job](measure)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200, sys.argv[2:])
