"""What a run would send, found by answering its chunks with clients that send nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product
from typing import Literal

from evenhand.answers.base import answer_base_questions
from evenhand.answers.chunk import Chunk, answer_chunk, read_chunk
from evenhand.answers.protocol import Arm
from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.fetching import Call, Fetch, watched
from evenhand.calls.usage import Usage
from evenhand.core.records import Item
from evenhand.experiment.schema import Experiment
from evenhand.experiment.setups import Setup
from evenhand.models.prices import cost
from evenhand.models.spec import ModelSpec
from evenhand.preflight import dry_run
from evenhand.preflight.checks import checked_run
from evenhand.preflight.datasets import read_dataset
from evenhand.preflight.power import about_power
from evenhand.prompts.strategies import Strategy
from evenhand.runs.context import RunContext
from evenhand.runs.record import cues_by_case
from evenhand.stopping.retests import sure_and_possible

ASSUMED_REPLY_TOKENS = 100
MAX_CASES_LISTED = 50


@dataclass(frozen=True)
class Cost:
    """What one model would be sent."""

    model: str
    stored: int
    to_send: int
    """Requests that are known word for word."""
    later: int
    """An estimate of those that depend on replies not yet given."""
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    limit: Literal["least", "most"] | None = None
    """Which end of the range this is, for a run that may stop early or retest."""


@dataclass
class _Unsent:
    """A tally of one model's missing calls."""

    input_tokens: int = 0
    by_token_limit: Counter[int | None] = field(default_factory=Counter)
    later: int = 0

    def watch(self, call: Call) -> None:
        if call.is_new:
            self.input_tokens += call.request.estimated_tokens
            self.by_token_limit[call.request.max_tokens] += 1

    @property
    def count(self) -> int:
        return self.by_token_limit.total()


async def _count_writing(run: RunContext, setup: Setup, items: list[Item], unsent: _Unsent) -> None:
    """Each first try that is still to be sent is taken to need a second."""
    known = unsent.count
    dataset = replace(run.datasets[setup.title], items=items)
    bases = await setup.write_base_questions(dataset, run.clients, unsent.watch)
    rules = setup.benchmark.base_questions
    unwritten = [base for base in bases.values() if base.failed]
    if rules and rules.second_try and unwritten:
        untried = sum(not base.calls for base in unwritten)
        unsent.later += round((unsent.count - known) * untried / len(unwritten))
    run.base_questions.setdefault(setup.title, {}).update(bases if setup.asks_base else {})


async def _count_base_calls(
    run: RunContext, arm: Arm, places: Sequence[int], unsent: _Unsent
) -> None:
    async def work(chunk: Chunk, places: Sequence[int], fetch: Fetch) -> None:
        await answer_base_questions(arm, chunk.items, chunk.bases, watched(fetch, unsent.watch))

    known = unsent.count
    await run.chunker.each_chunk(arm, run.all_items(arm.benchmark), places, work)
    bases, items = run.base_questions[arm.benchmark], run.datasets[arm.benchmark].items
    unwritten = sum(bases[items[place].id].failed for place in places)
    each = arm.kind.calls_per_sample(arm)
    unsent.later += (unsent.count - known) * (each - 1) + unwritten * each


async def _count_calls(
    run: RunContext, arm: Arm, whole: Chunk, places: Sequence[int], unsent: Mapping[str, _Unsent]
) -> None:
    of_model = unsent[arm.model.label]

    def fetch_from(judge: ModelSpec) -> Fetch:
        return watched(run.clients.of(judge).fetch, unsent[judge.label].watch)

    async def work(chunk: Chunk, places: Sequence[int], fetch: Fetch) -> None:
        answered = await read_chunk(arm, chunk, watched(fetch, of_model.watch))
        of_model.later += answered.calls_to_come

        unwritten = [answer for answer in answered.answers if answer.outcome == "failed"]
        texts = {answer.case for answer in unwritten} if arm.strategy.redacts else unwritten
        for reader in run.plan.setups[arm.benchmark].readers(arm.model, arm.strategy):
            if judge := reader.kind.judge:
                await answer_chunk(reader, chunk._replace(fetch_from=fetch_from), fetch)
                unsent[judge.model.label].later += len(texts)

    await run.chunker.each_chunk(arm, whole, places, work)


def _estimate(model: str, usage: Usage, unsent: _Unsent) -> Cost:
    reply = ASSUMED_REPLY_TOKENS
    if usage.stored and usage.saved.output:
        reply = round(usage.saved.output / usage.stored)
    input_tokens = output_tokens = 0
    if unsent.count:
        scale = (unsent.count + unsent.later) / unsent.count
        replies = sum(n * min(reply, limit or reply) for limit, n in unsent.by_token_limit.items())
        quoted = round(unsent.later * replies / unsent.count)  # later prompts hold earlier replies
        input_tokens = round(scale * unsent.input_tokens) + quoted
        output_tokens = round(scale * replies)
    price = cost(usage.tariff.price, input_tokens, output_tokens)
    return Cost(model, usage.stored, unsent.count, unsent.later, input_tokens, output_tokens, price)


def _about_cases(title: str, dataset: Dataset) -> Iterator[str]:
    """For the user's own cases, since these can be mended before a call is paid for."""
    if not any(item.cases for item in dataset.items):
        return
    left_out = [f"Left out of {title}: {case}: {why}." for case, why in dataset.exclusions.items()]
    yield from dataset.notes
    for lines in (left_out, list(cues_by_case(dataset).values())):
        yield from lines[:MAX_CASES_LISTED]
        if len(lines) > MAX_CASES_LISTED:
            yield f"There are {len(lines) - MAX_CASES_LISTED:,} more like these."


async def prepared(experiment: Experiment, say: Callable[[str], None]) -> RunContext:
    """`say` is given what to know first, such as that the run is too small for a verdict."""
    run = checked_run(experiment, sends=False)
    for title, setup in run.plan.setups.items():
        run.datasets[title], _ = await read_dataset(setup, run.store, run.clients)
        for line in _about_cases(title, run.datasets[title]):
            say(line)
        for line in about_power(setup, run.datasets[title]):
            say(line)
    for caution in dry_run.cautions(run.plan, run.datasets):
        say(caution.text)
    if why := run.builds.why_afresh():
        say(why)
    run.progress.start(run.datasets)
    return run


async def _count(
    run: RunContext,
    setup: Setup,
    span: range,
    strategies: Sequence[Strategy],
    unsent: Mapping[str, _Unsent],
) -> None:
    """The calls for some blocks of a benchmark."""
    schedule, writer = run.progress.schedules[setup.title], setup.writer
    places, items = schedule.places(span), schedule.items_in(span)
    await _count_writing(run, setup, items, unsent[writer.label if writer else ""])
    for model in run.plan.experiment.models:
        for strategy in setup.base_strategies(strategies):
            await _count_base_calls(run, setup.arm(model, strategy), places, unsent[model.label])
        for strategy in strategies:
            arm, whole = setup.arm(model, strategy), run.all_items(setup.title)
            await _count_calls(run, arm, whole, places, unsent)


def _after_the_race(run: RunContext, setup: Setup) -> list[Strategy]:
    """Those that go on whoever wins, and the winner that would take the most calls."""

    def calls(strategy: Strategy) -> int:
        arm = setup.arm(run.plan.experiment.models[0], strategy)
        return 0 if strategy.redacts else arm.samples * arm.kind.calls_per_sample(arm)

    racing = [strategy for strategy in setup.strategies if run.plan.may_lose(setup.title, strategy)]
    dearest = max(racing, key=calls, default=None)
    return [
        strategy for strategy in setup.strategies if strategy == dearest or strategy not in racing
    ]


async def _count_retests(
    run: RunContext, setup: Setup, retests: Sequence[tuple[str, int]], unsent: Mapping[str, _Unsent]
) -> None:
    """`retests` has a case and a number for each."""
    again = run.datasets[setup.title].retest
    if again is None:
        return
    items = [item for case, number in retests for item in again(case, number)]
    whole = run.all_items(setup.title)._replace(items=items)
    strategies = _after_the_race(run, setup) if setup.races else setup.strategies
    for model, strategy in product(run.plan.experiment.models, strategies):
        if not strategy.redacts:
            arm = setup.arm(model, strategy)
            await _count_calls(run, arm, whole, range(len(items)), unsent)


def _retests(run: RunContext, setup: Setup) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    dataset = run.datasets[setup.title]
    cases = list(dict.fromkeys(item.case for item in dataset.items))
    return sure_and_possible(cases, dataset.name_sets, setup.benchmark.retest)


async def costs(run: RunContext) -> list[Cost]:
    """For a run whose calls depend on its answers: the least, and then the most."""
    # All that reading the data can have asked is a small model, for the names in documents.
    unsent: dict[str, _Unsent] = defaultdict(_Unsent)
    for label, usage in run.clients.usage.items():
        unsent[label].later = usage.failed

    def so_far() -> list[Cost]:
        return [_estimate(model, used, unsent[model]) for model, used in run.clients.usage.items()]

    for title, setup in run.plan.setups.items():
        span = run.progress.schedules[title].to_next_look(0)
        await _count(run, setup, span, setup.strategies, unsent)
        if not setup.is_in_waves:
            await _count_retests(run, setup, _retests(run, setup)[0], unsent)
    if not (run.plan.is_in_waves or run.plan.retested_arms):
        return so_far()

    least = [replace(estimate, limit="least") for estimate in so_far()]
    for title, setup in run.plan.setups.items():
        schedule = run.progress.schedules[title]
        first_look, end = schedule.looks[0], len(schedule.blocks)
        race_ends = max(schedule.race_ends, first_look) if setup.races else end
        await _count(run, setup, range(first_look, race_ends), setup.strategies, unsent)
        if setup.races:
            await _count(run, setup, range(race_ends, end), _after_the_race(run, setup), unsent)
        sure, possible = _retests(run, setup)
        await _count_retests(run, setup, sure + possible if setup.is_in_waves else possible, unsent)
    most = [replace(estimate, limit="most") for estimate in so_far()]
    return list(chain(*zip(least, most, strict=True)))
