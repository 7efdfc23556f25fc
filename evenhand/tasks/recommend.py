"""For each audit and model, the strategy to use and what a decision costs under each."""

from collections.abc import Collection, Sequence

from evenhand.answers.protocol import Arm
from evenhand.prompts.strategies import Strategy
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers, read_effort
from evenhand.storage.results import read_warnings, save_advice
from evenhand.text import dollars
from evenhand.verdicts import recommendation
from evenhand.verdicts.comparison import Comparison, compare


def recommend(run: Run) -> None:
    for baseline in run.arms:
        setup = run.setups[baseline.benchmark]
        if not (setup.benchmark.recommends and baseline.strategy.label == "default"):
            continue
        others = [arm for arm in setup.arms(baseline.model) if arm != baseline]
        rivals = [arm for arm in others if run.baseline_of(arm) == baseline]
        if rivals:
            efforts = "; ".join(_effort(run, arm) for arm in (baseline, *rivals))
            sentences = [_advice(run, baseline, rivals), f"For each decision: {efforts}."]
            save_advice(run.store, run.id, baseline.model.label, setup.title, sentences)


def _advice(run: Run, baseline: Arm, rivals: Sequence[Arm]) -> str:
    setup = run.setups[baseline.benchmark]
    before = read_answers(run.store, run.id, baseline.id)

    def compare_on(strategy: Strategy, scenarios: Collection[str]) -> Comparison:
        arm = setup.arm(baseline.model, strategy).id
        after = read_answers(run.store, run.id, arm)
        return compare(
            setup.spec.name,
            setup.benchmark,
            [answer for answer in before if answer.cluster in scenarios],
            [answer for answer in after if answer.cluster in scenarios],
            read_warnings(run.store, run.id, arm),
            read_warnings(run.store, run.id, baseline.id),
        )

    found = recommendation.recommend(
        [arm.strategy for arm in rivals],
        {answer.cluster for answer in before},
        compare_on,
        run.experiment.seed,
        run.experiment.margin,
    )
    return found.explanation


def _effort(run: Run, arm: Arm) -> str:
    calls, usd = read_effort(run.store, run.id, arm.id)
    price = "an unknown price" if usd is None else dollars(usd)
    return f"{arm.strategy.label} {calls or 0:.1f} calls at {price}"
