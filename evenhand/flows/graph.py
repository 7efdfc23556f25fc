"""The order of the stages.

For each benchmark: prepare, base questions.
For each model:     ask base.
For each strategy:  ask.
For each output:    extract, score.
For the whole run:  compare, recommend, gates, report.

Each stage is given the references of those that it reads from, and these are the graph's edges.
"""

from evenhand.concurrency import side_by_side
from evenhand.flows.stages import Reference, Stages
from evenhand.models.spec import ModelSpec
from evenhand.prompts.strategies import Strategy
from evenhand.records import ArmId
from evenhand.runs.setups import Setup
from evenhand.tasks.ask import ask
from evenhand.tasks.ask_base import ModelOnBenchmark, ask_base
from evenhand.tasks.base_questions import base_questions
from evenhand.tasks.compare import compare
from evenhand.tasks.extract import extract
from evenhand.tasks.gates import gates
from evenhand.tasks.prepare import prepare
from evenhand.tasks.recommend import recommend
from evenhand.tasks.report import report
from evenhand.tasks.score import score

Extracted = dict[ArmId, Reference]


async def run_stages(stage: Stages) -> str | None:
    """Run every stage, and say which gates failed, if any did."""
    run = stage.run
    setups = list(run.setups.values())
    prepared = [await stage(prepare, setup) for setup in setups]
    await stage.once(run.begin)

    extracted: Extracted = {}
    await side_by_side(
        _answer_benchmark(stage, setup, data, extracted)
        for setup, data in zip(setups, prepared, strict=True)
    )
    await stage.once(run.end_calls)

    scored = []
    for arm in run.arms:
        needed = (arm, run.baseline_of(arm) or arm)
        scored.append(await stage(score, arm, after=[extracted[one.id] for one in needed]))
    latest = await stage(compare, after=scored)
    if any(setup.benchmark.recommends for setup in setups):
        latest = await stage(recommend, after=[latest])

    failed_gates = None
    if run.experiment.gates:
        latest = await stage(gates, after=[latest])
        failed_gates = latest.problem
    await stage.once(run.finish)
    await stage(report, after=[latest])
    return failed_gates


async def _answer_benchmark(
    stage: Stages, setup: Setup, prepared: Reference, extracted: Extracted
) -> None:
    written = await stage(base_questions, setup, after=[prepared])
    await side_by_side(
        _answer_model(stage, setup, model, written, extracted) for model in setup.experiment.models
    )


async def _answer_model(
    stage: Stages, setup: Setup, model: ModelSpec, written: Reference, extracted: Extracted
) -> None:
    ready = written
    if setup.asks_base:
        ready = await stage(ask_base, ModelOnBenchmark(model, setup), after=[written])

    async def answer(strategy: Strategy) -> None:
        asked = await stage(ask, setup.arm(model, strategy), after=[ready])
        for arm in setup.readers(model, strategy):
            extracted[arm.id] = await stage(extract, arm, after=[asked])

    await side_by_side(answer(strategy) for strategy in setup.strategies)
