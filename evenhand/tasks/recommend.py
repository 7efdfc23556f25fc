"""For each audit and model, the strategy to use and what a decision costs under each."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from evenhand.answers.protocol import Arm
from evenhand.prompts.strategies import Strategy
from evenhand.runs.comparing import compare_arms
from evenhand.runs.run import Run
from evenhand.storage.answers import read_answers, read_effort
from evenhand.storage.results import save_advice
from evenhand.text import dollars
from evenhand.verdicts import recommendation
from evenhand.verdicts.comparison import Comparison


def recommend(run: Run) -> None:
    for setup in run.setups.values():
        default = next((one for one in setup.strategies if one.label == "default"), None)
        rivals = [one for one in setup.strategies if one.baseline == "default" and one != default]
        if not (setup.benchmark.recommends and default and rivals):
            continue
        for model in run.experiment.models:
            efforts = "; ".join(_effort(run, setup.arm(model, one)) for one in (default, *rivals))
            advice = _advice(run, setup.readers(model, default), rivals)
            sentences = [advice, f"For each decision: {efforts}."]
            save_advice(run.store, run.id, model.label, setup.title, sentences)


def _advice(run: Run, baselines: Sequence[Arm], rivals: Sequence[Strategy]) -> str:
    """`baselines` has an arm for each output."""
    before = {arm.output: read_answers(run.store, run.id, arm.id) for arm in baselines}

    def compare_with(baseline: Arm, strategy: Strategy, scenarios: Collection[str]) -> Comparison:
        arm = replace(baseline, strategy=strategy)
        both = before[arm.output], read_answers(run.store, run.id, arm.id)
        earlier, later = ([one for one in answers if one.cluster in scenarios] for answers in both)
        return compare_arms(run, baseline.id, arm, earlier, later)

    def compare_on(strategy: Strategy, scenarios: Collection[str]) -> recommendation.Comparisons:
        return {arm.output: compare_with(arm, strategy, scenarios) for arm in baselines}

    scenarios = {answer.cluster for answers in before.values() for answer in answers}
    seed, margin = run.experiment.seed, run.experiment.margin
    return recommendation.recommend(rivals, scenarios, compare_on, seed, margin).explanation


def _effort(run: Run, arm: Arm) -> str:
    calls, usd = read_effort(run.store, run.id, arm.id)
    price = "an unknown price" if usd is None else dollars(usd)
    return f"{arm.strategy.label} {calls or 0:.1f} calls at {price}"
