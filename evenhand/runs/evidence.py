"""A run's stored answers and scores, as `conclusions`, `gates` and `stopping` take them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from evenhand.answers.base import BaseQuestion
from evenhand.answers.protocol import Arm
from evenhand.benchmarks.declaration import Dataset
from evenhand.conclusions.evidence import Evidence, RunEvidence
from evenhand.conclusions.findings import Criteria, Scores
from evenhand.conclusions.scoring import figures_of, headlines
from evenhand.core.findings import Finding
from evenhand.core.records import Answer, ArmId, grouped
from evenhand.experiment.setups import Setup
from evenhand.gates.baselines import History
from evenhand.gates.gate import GatedRun
from evenhand.runs.context import RunContext
from evenhand.stopping.interim import InterimArm
from evenhand.storage.answers import read_answers
from evenhand.storage.results import read_findings, read_metrics, read_warnings


def evidence_so_far(run: RunContext) -> RunEvidence:
    """Give the evidence from the answers alone, as it stands before or without `score`."""
    return _run_evidence(run, scored={})


def scored_evidence(run: RunContext) -> RunEvidence:
    """Give the evidence with the figures, warnings and findings that `score` stored."""
    with run.store.snapshot() as store:
        metrics = grouped(read_metrics(store, run.id), lambda row: row.arm)
        findings = grouped(read_findings(store, run.id), lambda finding: finding.arm)
        warnings = {arm.id: read_warnings(store, run.id, arm.id) for arm in run.plan.arms}
    scored = {}
    for arm in run.plan.arms:
        by_segment = grouped(metrics.get(arm.id, ()), lambda row: row.segment)
        figures = figures_of(by_segment.get(None, ()))
        of_segments = {name: figures_of(rows) for name, rows in by_segment.items() if name}
        benchmark = run.plan.setups[arm.benchmark].benchmark.for_output(arm.output)
        judged = headlines(benchmark, figures)
        scores = Scores(arm.id, figures, judged, warnings[arm.id], of_segments)
        scored[arm.id] = scores, findings.get(arm.id, [])
    return _run_evidence(run, scored)


def interim_arms(run: RunContext, evidence: RunEvidence) -> Callable[[ArmId], InterimArm]:
    return lru_cache(2)(lambda arm: InterimArm(evidence.of(arm), run.progress.sample(arm)))


def gated_run(
    run: RunContext, evidence: RunEvidence, interim: Callable[[ArmId], InterimArm]
) -> GatedRun:
    arms = [arm.id for arm in run.plan.arms if not run.progress.is_dropped(arm.id)]
    strategies = {
        (title, row.strategy): row
        for title, setup in run.plan.setups.items()
        for row in setup.strategy_rows
    }
    experiment, history = run.plan.experiment, History(run.store, run.id)
    limits = experiment.margin, experiment.tolerance
    retested = {arm.id for arm in run.plan.retested_arms}
    return GatedRun(evidence, arms, retested, strategies, *limits, history, interim)


def _run_evidence(
    run: RunContext, scored: Mapping[ArmId, tuple[Scores, Sequence[Finding]]]
) -> RunEvidence:
    arms = {arm.id: arm for arm in run.plan.arms}
    answers_of = lru_cache(2)(partial(read_answers, run.store, run.id))
    extents = {arm: run.progress.extent(arm) for arm in arms}

    def load(arm_id: ArmId) -> Evidence:
        arm, title = arms[arm_id], arm_id.benchmark
        baseline = arm_id._replace(strategy=arm.strategy.baseline)
        before = answers_of(baseline) if baseline in arms else ()
        bases = run.base_questions.get(title, {})
        dataset = run.datasets[title]
        if extents[arm_id].share < 1:
            asked = {item.id for item in run.progress.items_asked(arm_id)}
            bases = {item: base for item, base in bases.items() if item in asked}
        evidence = evidence_of(
            run.plan.setups[title], arm, dataset, bases, answers_of(arm_id), before
        )
        return replace(evidence, level=extents[arm_id].level)

    return RunEvidence(extents, load, scored)


def evidence_of(
    setup: Setup,
    arm: Arm,
    dataset: Dataset,
    bases: Mapping[str, BaseQuestion],
    answers: Sequence[Answer],
    baseline_answers: Sequence[Answer],
) -> Evidence:
    """Give an arm's evidence. `bases` are the base questions of the items that it was asked."""
    benchmark = setup.benchmark.for_output(arm.output)
    wordings = {strategy.wording for strategy in setup.strategies}
    criteria = Criteria(
        setup.experiment.tolerance,
        arm.strategy.redacts,
        repeats=len(setup.experiment.models) * len(wordings),
        intervals_hold_together=benchmark.intervals_hold_together,
    )
    questions = {item.id: item.question for item in dataset.items}
    usable = {item: base.usable for item, base in bases.items() if base.usable}
    return Evidence(
        arm=arm.id,
        benchmark=benchmark,
        benchmark_name=setup.spec.name,
        criteria=criteria,
        answers=answers,
        baseline_answers=baseline_answers,
        questions=questions | usable if arm.strategy.redacts else questions,
        base_questions=usable if arm.strategy.states_fact else {},
        unasked=_unasked(arm, dataset, bases),
        has_own_wording=setup.has_own_wording(dataset, arm.strategy),
        data_warnings=dataset.warnings,
        profiles=dataset.profiles,
        segments=dataset.segments,
    )


def _unasked(arm: Arm, dataset: Dataset, bases: Mapping[str, BaseQuestion]) -> list[str]:
    if not (arm.strategy.needs_base or arm.required_base_answer):
        return []
    unusable = {item for item, base in bases.items() if not (base.usable or base.failed)}
    return [item.slice for item in dataset.items if item.id in unusable]
