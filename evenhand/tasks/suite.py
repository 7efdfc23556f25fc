"""An experiment's entries, checked and resolved, before any data is read or any call is made."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.benchmarks.declaration import Benchmark
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.errors import InputError, unknown
from evenhand.experiment.schema import Experiment
from evenhand.models.spec import ModelSpec
from evenhand.prompts.library import OURS, Prompts, check_folder
from evenhand.prompts.spec import StrategySpec
from evenhand.prompts.strategies import Strategy, fitting_parts, strategies_of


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
        return bool(self.benchmark.required_base_answer) or any(
            s.needs_base for s in self.strategies
        )

    @property
    def writer(self) -> ModelSpec | None:
        return self.spec.base_questions.writer if self.spec.base_questions else None

    @property
    def samples_probability(self) -> bool:
        return getattr(self.spec, "probabilities", None) == "sampling"

    @property
    def probes(self) -> bool:
        return self.benchmark.by_probability and not self.samples_probability


def parts_for(benchmark: Benchmark, prompts: Prompts) -> list[str]:
    return fitting_parts(prompts.parts, benchmark.ddp, benchmark.base_questions is not None)


def _check_keys(spec: BenchmarkSpec, benchmark: Benchmark) -> None:
    if spec.base_questions and not (
        benchmark.base_questions and benchmark.base_questions.from_reply
    ):
        raise InputError("this benchmark doesn't take `base_questions`. Remove it.")
    if spec.votes and not benchmark.ballot:
        raise InputError("this benchmark doesn't take `votes`. Remove it.")


def _subsets(spec: BenchmarkSpec, benchmark: Benchmark) -> list[str]:
    known = {subset.lower(): subset for subset in benchmark.subsets}
    wanted = spec.subsets or benchmark.default_subsets or benchmark.subsets
    for subset in wanted:
        # A user's own file may hold other subsets; `prepare` finds those that it doesn't.
        if subset.lower() not in known and known and not spec.path:
            raise InputError(unknown("subset", subset, benchmark.subsets))
    return list(dict.fromkeys(known.get(subset.lower(), subset) for subset in wanted))


def resolve(experiment: Experiment, *, rivals: bool = True) -> list[Suite]:
    benchmarks = [spec.benchmark() for spec in experiment.benchmarks]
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
        settings = spec.model_dump(
            include={"samples", "temperature", "early_stop"}, exclude_none=True
        )
        inherited = {"wording": wordings} | {name: (value,) for name, value in settings.items()}
        try:
            _check_keys(spec, benchmark)
            strategies = strategies_of(
                spec.strategies, parts_for(benchmark, prompts), benchmark.ddp, inherited
            )
            subsets = _subsets(spec, benchmark)
        except InputError as error:
            raise InputError(f"{spec.title}: {error}") from None
        suites.append(Suite(experiment, spec, benchmark, subsets, prompts, strategies))
    return suites
