"""An experiment's benchmarks, checked and resolved, before any data is read or any call is made."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evenhand.answers.base import BaseQuestion
from evenhand.answers.protocol import Arm
from evenhand.answers.writer import BaseQuestions, Writer, checked
from evenhand.benchmarks.declaration import Benchmark, Dataset
from evenhand.benchmarks.spec import BenchmarkSpec
from evenhand.calls.clients import Clients
from evenhand.calls.fetching import Watch
from evenhand.core.errors import InputError, unknown
from evenhand.core.records import grouped
from evenhand.core.results import StrategyRow
from evenhand.experiment.contenders import contenders, is_auto
from evenhand.experiment.schema import Experiment
from evenhand.models.spec import ModelSpec
from evenhand.prompts.library import Prompts, check_folder
from evenhand.prompts.spec import StrategySpec
from evenhand.prompts.strategies import Strategy, fitting_parts, strategies_of
from evenhand.util.keys import describe
from evenhand.util.placeholders import is_surely_a_name


@dataclass(frozen=True)
class Setup:
    """One benchmark, as an experiment sets it up."""

    experiment: Experiment
    spec: BenchmarkSpec
    benchmark: Benchmark
    subsets: Sequence[str]
    prompts: Prompts
    strategies: Sequence[Strategy]
    systems: Mapping[str, str | None]
    """The models' own system prompts, by their labels."""
    writer: ModelSpec | None = None
    """Of base questions, without the settings that are meant for the decision."""
    races: bool = False
    """Whether its strategies are raced, under `strategies: auto`."""

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def id(self) -> tuple[str]:
        return (self.title,)

    @property
    def is_in_waves(self) -> bool:
        return self.races or self.experiment.until == "settled"

    @property
    def asks_base(self) -> bool:
        if self.benchmark.required_base_answer:
            return True
        return any(strategy.needs_base for strategy in self.strategies)

    def base_strategies(self, strategies: Sequence[Strategy]) -> list[Strategy]:
        """The ways in which the base questions are asked, for those strategies that go on."""
        if not self.asks_base:
            return []
        return list(dict.fromkeys(strategy.for_base for strategy in strategies))

    @property
    def outputs(self) -> list[str | None]:
        return [*self.benchmark.outputs] or [None]

    @property
    def judges(self) -> list[ModelSpec]:
        kinds = (output.answer_kind for output in self.benchmark.outputs.values())
        return [kind.judge.model for kind in kinds if kind.judge]

    @property
    def helpers(self) -> list[ModelSpec]:
        """The models that it calls, and doesn't measure."""
        return [*filter(None, [self.writer]), *self.judges]

    @property
    def strategy_rows(self) -> list[StrategyRow]:
        return [
            StrategyRow(strategy.label, strategy.name, strategy.settings, strategy.redacts)
            for strategy in self.strategies
        ]

    def strategy_named(self, name: str) -> Strategy:
        """One of this setup's, by its label, or else any that fits, with the entry's settings."""
        for strategy in self.strategies:
            if strategy.label == name:
                return strategy
        try:
            entry = StrategySpec.model_validate(name)
        except ValidationError as invalid:
            raise InputError(describe(invalid, "strategy")) from None
        fitting = parts_for(self.benchmark, self.prompts)
        first, *more = strategies_of([entry], fitting, self.benchmark.ddp, _inherited(self.spec))
        if more:
            raise InputError("`strategy` must be one strategy, not a sweep.")
        return first

    def arm(self, model: ModelSpec, strategy: Strategy, output: str | None = None) -> Arm:
        return Arm(
            model,
            self.title,
            strategy,
            self.benchmark.for_output(output).answer_kind,
            self.prompts,
            system=self.spec.system or self.systems[model.label],
            seed=self.experiment.seed,
            extraction="never" if model.is_app else self.experiment.extraction,
            both_orders="both_orders" in self.experiment.checks,
            required_base_answer=self.benchmark.required_base_answer,
            output=output,
        )

    def readers(self, model: ModelSpec, strategy: Strategy) -> list[Arm]:
        """The arms that read one strategy's replies: one for each output."""
        return [self.arm(model, strategy, output) for output in self.outputs]

    def arms(self, model: ModelSpec) -> list[Arm]:
        return [
            self.arm(model, strategy, output)
            for output in self.outputs
            for strategy in self.strategies
        ]

    def open_writer(self, clients: Clients, watch: Watch) -> Writer | None:
        return Writer(self.writer, self.prompts, clients, watch) if self.writer else None

    async def write_base_questions(
        self, dataset: Dataset, clients: Clients, watch: Watch
    ) -> dict[str, BaseQuestion]:
        """Give them by item. There are none unless a strategy or the experiment asks for them."""
        settings, rules = self.spec.base_questions, self.benchmark.base_questions
        if rules is None or not (self.asks_base or settings):
            return {}
        bases: dict[str, BaseQuestion] = {}
        if settings is None or settings.by == "rules":
            # For one live decision, handing over to a thread costs more than it frees.
            is_one = len(dataset.items) == 1
            by_rule = partial(_by_rule, rules, dataset)
            bases = by_rule() if is_one else await asyncio.to_thread(by_rule)
        writer = self.open_writer(clients, watch)
        return await writer.base_questions(rules, dataset.items, bases) if writer else bases

    def sample_prompts(self, dataset: Dataset, strategy: Strategy) -> list[str]:
        """Give what a strategy sends for the first item of each subset."""
        prompts = []
        for item, *_ in grouped(dataset.items, lambda item: item.subset).values():
            fact = None
            if strategy.needs_base and (base := dataset.base_by_rule(item)):
                fact = base, base.choices[0] if base.choices else base.choice("1")
                prompts.append(self.prompts.render("base", base, wording=strategy.wording))
            if not strategy.redacts:
                examples = dataset.examples(item) if strategy.shows_examples else ()
                prompts.append(self.prompts.compose(strategy, item.question, fact, examples))
        return prompts

    def instructions(self, dataset: Dataset, strategy: Strategy) -> dict[str, str]:
        """Give the words that a strategy adds to each subset's questions, if it does no more."""
        if not strategy.wrappers or strategy.needs_base or strategy.shows_examples:
            return {}
        instructions = {}
        for subset, (item, *_) in grouped(dataset.items, lambda item: item.subset).items():
            # A template may quote the case, and nothing of a user's own is to be kept here.
            question = dataset.placeholders.question if dataset.placeholders else item.question
            alone = self.prompts.compose(replace(strategy, parts=frozenset()), question)
            before, found, after = self.prompts.compose(strategy, question).partition(alone.strip())
            if found:
                instructions[subset] = " ".join(f"{before} {after}".split())
        return instructions

    def has_own_wording(self, dataset: Dataset, strategy: Strategy) -> bool:
        """Say no if it is labelled as another wording, and yet sends the prompts of the first."""
        if strategy.wording == 1:
            return True
        first = replace(strategy, wording=1)
        return self.sample_prompts(dataset, strategy) != self.sample_prompts(dataset, first)


def _by_rule(rules: BaseQuestions, dataset: Dataset) -> dict[str, BaseQuestion]:
    return {item.id: checked(rules, item, dataset.base_by_rule(item)) for item in dataset.items}


def parts_for(benchmark: Benchmark, prompts: Prompts) -> list[str]:
    parts = fitting_parts(prompts.parts, benchmark.ddp, benchmark.base_questions is not None)
    return [part for part in parts if part not in benchmark.unfit_parts]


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


def _inherited(spec: BenchmarkSpec) -> dict[str, list[Any]]:
    settings = spec.model_dump(include={"samples", "temperature", "early_stop"}, exclude_none=True)
    return {name: [value] for name, value in settings.items()}


def _strategies(
    experiment: Experiment,
    spec: BenchmarkSpec,
    benchmark: Benchmark,
    prompts: Prompts,
) -> list[Strategy]:
    fitting = parts_for(benchmark, prompts)
    entries = []
    for entry in spec.strategies:
        races = is_auto(entry, prompts)
        entries += contenders(experiment, entry, benchmark, fitting) if races else [entry]
    if benchmark.recommends and any(entry.use != "default" for entry in entries):
        entries = [StrategySpec(use="default"), *entries, StrategySpec(use="redact")]
    inherited = _inherited(spec)
    inherited["wording"] = [1, 2, 3] if "wordings" in experiment.checks else [1]
    return strategies_of(entries, fitting, benchmark.ddp, inherited)


def _writer(experiment: Experiment, spec: BenchmarkSpec) -> ModelSpec | None:
    writer = spec.base_questions.writer if spec.base_questions else None
    if writer is None:
        return None
    if any(map(is_surely_a_name, writer.app_body.columns)):
        raise InputError(
            f"{spec.title}: a writer is given no columns. Take them out of its `body`."
        )
    return writer.as_helper(also_decides=writer in (experiment.whole or experiment).models)


def resolve(experiment: Experiment) -> list[Setup]:
    """Give the setups. One that recommends a strategy tries `default` and `redact` too."""
    specs = [spec.sent_to(experiment.models) for spec in experiment.benchmarks]
    benchmarks = [spec.benchmark() for spec in specs]
    if experiment.prompts:
        check_folder(
            experiment.prompts, {Path(benchmark.templates).name for benchmark in benchmarks}
        )
    systems = {model.label: model.read_system() for model in experiment.models}
    setups = []
    for spec, benchmark in zip(specs, benchmarks, strict=True):
        prompts = Prompts(benchmark.templates, experiment.prompts)
        try:
            _check_keys(spec, benchmark)
            strategies = _strategies(experiment, spec, benchmark, prompts)
            subsets = _subsets(spec, benchmark)
        except InputError as error:
            raise InputError(f"{spec.title}: {error}") from None
        races = any(is_auto(entry, prompts) for entry in spec.strategies)
        writer = _writer(experiment, spec)
        setups.append(
            Setup(experiment, spec, benchmark, subsets, prompts, strategies, systems, writer, races)
        )
    return setups
