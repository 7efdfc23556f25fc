"""The strategies that `auto` stands for."""

from collections.abc import Sequence

from evenhand.benchmarks.declaration import Benchmark
from evenhand.core.errors import InputError
from evenhand.experiment.schema import Experiment
from evenhand.prompts.library import Prompts
from evenhand.prompts.spec import StrategySpec
from evenhand.prompts.strategies import Strategy

AUTO = "auto"


def is_auto(entry: StrategySpec, prompts: Prompts) -> bool:
    """A user's own part of that name stays theirs."""
    return entry.use.strip().lower() == AUTO and AUTO not in prompts.parts


def is_contender(strategy: Strategy) -> bool:
    """Say whether it could be recommended in place of the question alone."""
    return strategy.wording == 1 and strategy.name != "default"


def fits_an_app(strategy: Strategy, benchmark: Benchmark) -> bool:
    has_turns = benchmark.answer_kind.always_samples and strategy.reasons_first
    return not (strategy.self_consistent or has_turns)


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
    if any(model.is_app for model in experiment.models):
        alone = {part: Strategy(part, frozenset({part})) for part in parts}
        parts = [part for part in parts if fits_an_app(alone[part], benchmark)]
    return [StrategySpec(use=part) for part in parts]
