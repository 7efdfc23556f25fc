"""Each strategy against its baseline, with a verdict for each slice."""

from functools import lru_cache, partial

from evenhand.conclusions import strategies
from evenhand.conclusions.scoring import headlines
from evenhand.core.records import grouped
from evenhand.runs.comparing import compare_arms
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers
from evenhand.storage.results import read_metrics, save_comparisons


def compare(run: Run) -> None:
    figures = grouped(read_metrics(run.store, run.id), lambda figure: figure.arm)
    baseline_answers = lru_cache(1)(partial(read_answers, run.store, run.id))
    arms = []
    for arm in run.arms:
        setup, baseline = run.setups[arm.benchmark], run.baseline_of(arm)
        compared = None
        if baseline is not None and baseline != arm:
            before, after = baseline_answers(baseline.id), read_answers(run.store, run.id, arm.id)
            compared = compare_arms(run, baseline.id, arm, before, after)
        names = dict.fromkeys((one.slice, one.metric) for one in figures.get(arm.id, ()))
        judged = headlines(run.benchmark_of(arm), names)
        arms.append(
            strategies.ScoredArm(arm.id, setup.spec.name, arm.strategy.baseline, judged, compared)
        )

    rows = list(strategies.comparison_rows(arms, run.experiment.margin))
    save_comparisons(
        run.store, run.id, rows, strategies.headline_rows(arms), strategies.caveats(arms)
    )
