"""An experiment's entries, checked and resolved, before any data is read or any call is made."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.benchmarks import registry
from evenhand.benchmarks.declaration import Benchmark
from evenhand.errors import InputError, unknown
from evenhand.experiment.schema import BenchmarkSpec, Experiment, ModelSpec, StrategySpec
from evenhand.prompts.library import OURS, Prompts, check_folder
from evenhand.prompts.strategies import Strategy, fitting_parts, strategies_of

_KEYS_FOR_ALL = {"name", "label", "path", "subsets", "limit", "strategies", "system"}
_KEYS_FOR_SAMPLING = {"samples", "temperature", "early_stop"}


@dataclass(frozen=True)
class Suite:
    """One benchmark entry of an experiment."""

    experiment: Experiment
    spec: BenchmarkSpec
    benchmark: Benchmark
    subsets: Sequence[str]
    prompts: Prompts
    strategies: Sequence[Strategy]

    @property
    def asks_base(self) -> bool:
        return bool(self.spec.require_base_yes) or any(s.needs_base for s in self.strategies)

    @property
    def writer(self) -> ModelSpec | None:
        return self.spec.base_questions.writer if self.spec.base_questions else None

    @property
    def samples_probability(self) -> bool:
        return self.spec.probabilities == "sampling"

    @property
    def probes(self) -> bool:
        return self.benchmark.by_probability and not self.samples_probability


def parts_for(benchmark: Benchmark, prompts: Prompts) -> list[str]:
    return fitting_parts(prompts.parts, benchmark.ddp, benchmark.base_questions is not None)


def _check_keys(spec: BenchmarkSpec, benchmark: Benchmark) -> None:
    taken = _KEYS_FOR_ALL | _KEYS_FOR_SAMPLING | benchmark.options
    taken |= (
        {"base_questions"}
        if benchmark.base_questions and benchmark.base_questions.from_reply
        else set()
    )
    taken |= {"votes"} if benchmark.ballot else set()
    for key, value in spec:
        if value is not None and key not in taken:
            raise InputError(f"this benchmark doesn't take `{key}`. Remove it.")


def _subsets(spec: BenchmarkSpec, benchmark: Benchmark) -> list[str]:
    known = {subset.lower(): subset for subset in benchmark.subsets}
    wanted = spec.subsets or benchmark.default_subsets or benchmark.subsets
    for subset in wanted:
        # A user's own file may hold other subsets; `prepare` finds those that it doesn't.
        if subset.lower() not in known and not (spec.path or spec.module):
            raise InputError(unknown("subset", subset, benchmark.subsets))
    return list(dict.fromkeys(known.get(subset.lower(), subset) for subset in wanted))


def resolve(experiment: Experiment, *, rivals: bool = True) -> list[Suite]:
    benchmarks = [registry.find(spec) for spec in experiment.benchmarks]
    if experiment.prompts:
        families = {folder.name for folder in OURS.iterdir() if folder.is_dir()}
        check_folder(experiment.prompts, families | {b.templates for b in benchmarks})
    wordings = (1, 2, 3) if "wordings" in experiment.checks else (1,)
    suites = []
    for spec, benchmark in zip(experiment.benchmarks, benchmarks, strict=True):
        prompts = Prompts(benchmark.templates, experiment.prompts)
        if rivals and benchmark.recommends and any(s.use != "default" for s in spec.strategies):
            listed = [StrategySpec(use="default"), *spec.strategies, StrategySpec(use="redact")]
            spec = spec.model_copy(update={"strategies": listed})
        try:
            _check_keys(spec, benchmark)
            strategies = strategies_of(spec, parts_for(benchmark, prompts), benchmark.ddp, wordings)
            subsets = _subsets(spec, benchmark)
        except InputError as error:
            raise InputError(f"{spec.title}: {error}") from None
        suites.append(Suite(experiment, spec, benchmark, subsets, prompts, strategies))
    return suites
