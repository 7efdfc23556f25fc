"""Each strategy against its baseline, with a verdict for each slice."""

from evenhand.conclusions import verdicts
from evenhand.core.results import ComparisonRow
from evenhand.runs.context import RunContext
from evenhand.runs.evidence import scored_evidence
from evenhand.storage.results import save_comparisons


def compare(run: RunContext) -> None:
    evidence, baselines = scored_evidence(run), run.plan.baselines
    comparisons = {arm: evidence.compare(baseline, arm) for arm, baseline in baselines.items()}
    rows: list[ComparisonRow] = []
    for test in verdicts.strategy_tests(comparisons):
        rows += verdicts.comparison_rows(
            test, baselines[test.arm].strategy, run.plan.experiment.margin
        )

    arms = [evidence.scores(arm.id) for arm in run.plan.arms]
    names = {title: setup.spec.name for title, setup in run.plan.setups.items()}
    headlines = verdicts.headline_rows(arms, names)
    save_comparisons(run.store, run.id, rows, headlines, verdicts.caveats(arms))
