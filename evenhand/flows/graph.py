"""The order of the stages.

For each benchmark: prepare.
For each wave:      base questions for each benchmark, ask base for each model,
                    ask for each strategy, extract for each output, and then settle.
For each round:     choose retests, and retest for each strategy of an audit.
For each output:    score.
For the whole run:  compare, recommend, gates, advise, report.

A run has one wave and no `settle`, unless it may stop early.

Each stage is given the references of those that it reads from, and these are the graph's edges.
"""

from dataclasses import replace
from itertools import count

from evenhand.core.records import ArmId
from evenhand.experiment.setups import Setup
from evenhand.flows.stages import Reference, Stages
from evenhand.prompts.strategies import Strategy
from evenhand.runs import record
from evenhand.runs.progress import RetestRound, Wave
from evenhand.tasks.advise import advise
from evenhand.tasks.ask import ask
from evenhand.tasks.ask_base import ModelOnBenchmark, ask_base
from evenhand.tasks.base_questions import base_questions
from evenhand.tasks.choose_retests import choose_retests
from evenhand.tasks.compare import compare
from evenhand.tasks.extract import extract
from evenhand.tasks.gates import gates
from evenhand.tasks.prepare import begin, prepare
from evenhand.tasks.recommend import recommend
from evenhand.tasks.report import report
from evenhand.tasks.retest import retest
from evenhand.tasks.score import score
from evenhand.tasks.settle import settle
from evenhand.util.concurrency import side_by_side

Extracted = dict[ArmId, Reference]


async def run_stages(stage: Stages) -> str | None:
    """Run every stage, and say which gates failed, if any did."""
    run = stage.run
    setups = list(run.plan.setups.values())
    prepared = [await stage(prepare, setup) for setup in setups]
    await begin(run)

    ready = {setup.title: reference for setup, reference in zip(setups, prepared, strict=True)}
    answered = await _ask_in_waves(stage, ready)
    answered |= await _retest_in_rounds(stage, answered)
    await record.end_calls(run)

    scored = []
    for arm in run.plan.arms:
        baseline = run.plan.baselines.get(arm.id, arm.id)
        after = list(dict.fromkeys([answered[arm.id], answered[baseline]]))
        scored.append(await stage(score, arm, after=after))
    latest = await stage(compare, after=scored)
    if any(setup.benchmark.recommends for setup in setups):
        latest = await stage(recommend, after=[latest])

    failed_gates = None
    if run.plan.experiment.gates:
        latest = await stage(gates, after=[latest])
        failed_gates = latest.problem
    latest = await stage(advise, after=[latest])
    await record.finish(run)
    await stage(report, after=[latest])
    return failed_gates


async def _ask_in_waves(stage: Stages, ready: dict[str, Reference]) -> Extracted:
    """Give the last stage that each arm's answers went through. `ready` is by benchmark."""
    run = stage.run
    latest: Extracted = {}
    for number in count(1):
        wave = run.progress.wave(number)
        if wave is None:
            break
        await side_by_side(
            _answer_benchmark(stage, run.plan.setups[title], wave, reference, latest)
            for title, reference in ready.items()
            if title in wave.spans
        )
        if not wave.is_only:
            arms = [arm.id for arm in run.plan.arms if wave.has(arm.id)]
            settled = await stage(settle, wave, after=[latest[arm] for arm in arms])
            latest |= dict.fromkeys(arms, settled)
            ready = dict.fromkeys(ready, settled)
    return latest


async def _retest_in_rounds(stage: Stages, extracted: Extracted) -> Extracted:
    """Give the last stage that the answers of each audit's arms went through."""
    run = stage.run
    arms = run.plan.retested_arms
    if not arms:
        return {}
    latest = [extracted[arm.id] for arm in arms]
    by_id = {arm.id.asked: replace(arm, output=None) for arm in reversed(arms)}
    for round in map(RetestRound, count(1)):
        chosen = await stage(choose_retests, round, after=list(dict.fromkeys(latest)))
        wanted = run.progress.retests[round.number - 1]
        if not wanted:
            break
        latest = await side_by_side(
            stage(retest, by_id[asked], round, after=[chosen]) for asked in wanted
        )
    return {arm.id: chosen for arm in arms}


async def _answer_benchmark(
    stage: Stages, setup: Setup, wave: Wave, ready: Reference, extracted: Extracted
) -> None:
    written = await stage(base_questions, setup, wave, after=[ready])
    subjects = (ModelOnBenchmark(model, setup) for model in setup.experiment.models)
    await side_by_side(
        _answer_model(stage, subject, wave, written, extracted) for subject in subjects
    )


async def _answer_model(
    stage: Stages, subject: ModelOnBenchmark, wave: Wave, written: Reference, extracted: Extracted
) -> None:
    model, setup = subject
    strategies = subject.strategies_in(wave)
    ready = written
    if setup.base_strategies(strategies):
        ready = await stage(ask_base, subject, wave, after=[written])

    async def answer(strategy: Strategy) -> None:
        asked = await stage(ask, setup.arm(model, strategy), wave, after=[ready])
        for arm in setup.readers(model, strategy):
            extracted[arm.id] = await stage(extract, arm, wave, after=[asked])

    await side_by_side(answer(strategy) for strategy in strategies)
