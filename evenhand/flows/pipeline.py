"""The order of the stages: prepare, base questions, ask, extract, score, report."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import aclosing, suppress
from functools import partial

from evenhand.benchmarks.declaration import Dataset
from evenhand.errors import EvenhandError, RunError, StoreError
from evenhand.experiment.schema import Experiment
from evenhand.flows import publish
from evenhand.flows.cluster import Cluster
from evenhand.flows.progress import showing
from evenhand.flows.stages import in_thread, side_by_side, stage
from evenhand.reports.html import write_report
from evenhand.storage.store import Store
from evenhand.tasks import ledger
from evenhand.tasks.ask import ask
from evenhand.tasks.base_questions import Base, base_rows, write_base_questions
from evenhand.tasks.door import Caller, Door
from evenhand.tasks.extract import extract
from evenhand.tasks.facts import Fact, ask_base, base_strategy, left_out, make_answers, make_trials
from evenhand.tasks.gates import judge_gates
from evenhand.tasks.preflight import preflight
from evenhand.tasks.prepare import prepare
from evenhand.tasks.recommend import recommend
from evenhand.tasks.results import Result, save_comparisons, save_scores
from evenhand.tasks.suite import Suite
from evenhand.tasks.trials import Branch


async def _run_branch(
    branch: Branch, dataset: Dataset, bases: Mapping[str, Base], facts: Mapping[str, Fact]
) -> Result:
    excluded = left_out(branch, bases, facts)
    items = [item for item in dataset.items if item.id not in excluded]
    trials = await asyncio.to_thread(make_trials, branch, dataset, items, facts)
    await stage("ask", branch.name, lambda: ask(branch, trials))
    readings = await stage("extract", branch.name, lambda: extract(branch, trials))
    return Result(
        branch, dataset, make_answers(branch, items, facts, trials, readings), facts, excluded
    )


async def _run_model(
    suite: Suite, caller: Caller, dataset: Dataset, bases: Mapping[str, Base]
) -> list[Result]:
    needed = dict.fromkeys(map(base_strategy, suite.strategies)) if suite.asks_base else {}
    asked = (Branch(suite, caller, strategy) for strategy in needed)
    answered = await side_by_side(
        stage("ask base", branch.name, partial(ask_base, branch, dataset.items, bases))
        for branch in asked
    )
    facts = dict(zip(needed, answered, strict=True))
    return await side_by_side(
        _run_branch(Branch(suite, caller, s), dataset, bases, facts.get(base_strategy(s), {}))
        for s in suite.strategies
    )


async def _run_suite(suite: Suite, dataset: Dataset, door: Door, store: Store) -> list[Result]:
    async def base_questions() -> dict[str, Base]:
        bases = await write_base_questions(suite, dataset, door)
        shared = {"run_id": door.run_id, "benchmark": suite.spec.title}
        await asyncio.to_thread(store.add, shared, base_questions=base_rows(suite, dataset, bases))
        return bases

    bases = await stage("base questions", suite.spec.title, base_questions)
    models = (_run_model(suite, door.to(spec), dataset, bases) for spec in suite.experiment.models)
    return [result for results in await side_by_side(models) for result in results]


async def _score(
    store: Store, run_id: str, experiment: Experiment, results: Sequence[Result]
) -> None:
    for result in results:
        baseline = result.baseline(results)
        await in_thread("score", result.branch.name, save_scores, store, run_id, result, baseline)
    await in_thread("compare", "", save_comparisons, store, run_id, results, experiment.margin)
    if any(result.branch.suite.benchmark.recommends for result in results):
        await in_thread("recommend", "", recommend, store, run_id, results)


async def run_pipeline(experiment: Experiment) -> str:
    """Run an experiment, and raise RunError if it ends incomplete or a gate fails."""
    await publish.name_flow_run(experiment.name, run_id := ledger.new_run_id())
    place = Cluster(experiment.dask).place if experiment.dask else None
    suites, door, store = await asyncio.to_thread(preflight, experiment, place=place)
    data = [(s, await in_thread("prepare", s.spec.title, prepare, s, store)) for s in suites]

    async with door.recording(run_id):
        await asyncio.to_thread(ledger.start_run, store, run_id, experiment, data)
        try:
            async with aclosing(door), showing(door.usage), publish.progress_artifact(door.usage):
                found = await side_by_side(_run_suite(*one, door, store) for one in data)
            await door.fold()
            await _score(store, run_id, experiment, [r for results in found for r in results])
        except StoreError:
            raise  # the next command that can use the store finds the journal
        except BaseException as error:
            with suppress(StoreError):
                reason = str(error) if isinstance(error, EvenhandError) else "it was interrupted."
                await door.fold(wait=2.0)
                await asyncio.to_thread(ledger.end_run, store, run_id, door, reason)
            raise
        problem = ledger.shortfall(door)
        await asyncio.to_thread(ledger.end_run, store, run_id, door, problem)

    failed_gates = None
    if experiment.gates and not problem:
        failed_gates = await in_thread("gates", "", judge_gates, store, run_id, experiment)
    await in_thread("report", "", write_report, store, run_id)
    await publish.results_artifact(store, run_id)
    if problem:
        raise RunError(problem, run_id, 2 if ledger.is_misconfigured(door) else 1)
    if failed_gates:
        publish.gate_failed(experiment.name, run_id, failed_gates)
        raise RunError(failed_gates, run_id, 3)
    return run_id
