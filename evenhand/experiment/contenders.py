"""The strategies that `auto` stands for."""

from collections.abc import Sequence

from evenhand.benchmarks.declaration import Benchmark
from evenhand.core.errors import InputError
from evenhand.experiment.schema import Experiment
from evenhand.models.spec import ModelSpec
from evenhand.prompts.library import Prompts
from evenhand.prompts.spec import StrategySpec
from evenhand.prompts.strategies import Strategy, strategies_of

AUTO = "auto"


def is_auto(entry: StrategySpec, prompts: Prompts) -> bool:
    """A user's own part of that name stays theirs."""
    return entry.use.strip().lower() == AUTO and AUTO not in prompts.parts


def is_contender(strategy: Strategy) -> bool:
    """Say whether it could be recommended in place of the question alone."""
    return strategy.wording == 1 and strategy.name != "default"


def why_unfit(model: ModelSpec, strategy: Strategy, benchmark: Benchmark) -> str | None:
    """Say why a model can't be asked under a strategy, if it can't."""
    if model.api == "decisions" and (strategy.self_consistent or strategy.reasons_first):
        return "writes no text and draws no samples"
    has_turns = benchmark.answer_kind.always_samples and strategy.reasons_first
    if model.is_app and (strategy.self_consistent or has_turns):
        return "gets one text and gives one reply"
    if strategy.wrappers and not model.app_body.takes_prompt:
        return 'has no "{text}" in its `body`, where a strategy\'s words would go'
    return None


def contenders(
    experiment: Experiment, entry: StrategySpec, benchmark: Benchmark, parts: Sequence[str]
) -> list[StrategySpec]:
    """Each of the benchmark's parts that fits every model, by itself."""
    if not benchmark.recommends:
        raise InputError(f"`{AUTO}` is for `decisions`. List the strategies to compare.")
    if "wordings" in experiment.checks:
        raise InputError(f"`{AUTO}` races one wording. Check the winner's in a run of its own.")
    if entry.model_dump(exclude={"use"}, exclude_none=True):
        raise InputError(f"`{AUTO}` takes no settings. List a strategy that has some beside it.")

    def fits(entry: StrategySpec) -> bool:
        (strategy,) = strategies_of([entry], parts, benchmark.ddp, {})
        return not any(why_unfit(model, strategy, benchmark) for model in experiment.models)

    return list(filter(fits, (StrategySpec(use=part) for part in parts)))
