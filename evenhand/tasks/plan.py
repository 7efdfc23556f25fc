"""What a run would send, found by going through the real stages with a door that sends nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from evenhand.benchmarks.declaration import Dataset
from evenhand.experiment.schema import Experiment
from evenhand.models.prices import cost
from evenhand.models.protocol import Request
from evenhand.tasks.ask import ask
from evenhand.tasks.base_questions import Base, write_base_questions
from evenhand.tasks.door import Caller
from evenhand.tasks.extract import extract
from evenhand.tasks.facts import Fact, ask_base, base_strategy, left_out, make_trials
from evenhand.tasks.preflight import preflight
from evenhand.tasks.prepare import prepare
from evenhand.tasks.trials import Branch

ASSUMED_REPLY_TOKENS = 100


@dataclass(frozen=True)
class Plan:
    model: str
    stored: int
    to_send: int
    """Requests that are known word for word."""
    later: int
    """An estimate of those that depend on replies not yet given."""
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


def _rounds(branch: Branch) -> int:
    if branch.suite.benchmark.by_probability:
        return 1 if branch.decides_at_once else 2
    return 1 if branch.suite.experiment.extraction == "never" else 2


async def _later_calls(
    branch: Branch, dataset: Dataset, bases: Mapping[str, Base], facts: Mapping[str, Fact]
) -> int:
    """Assumes that each reply needs round two, and that no vote stops early."""
    excluded = left_out(branch, bases, facts)
    items = [item for item in dataset.items if item.id not in excluded]
    trials = make_trials(branch, dataset, items, facts)
    await ask(branch, trials)
    await extract(branch, trials)

    rounds, later = _rounds(branch), 0
    for trial in trials:
        unsent = [talk for talk in trial.conversations if talk.outcome == "failed"]
        undrawn = branch.samples - len(trial.conversations) if unsent else 0
        later += sum(rounds - 1 for talk in unsent if not talk.keys) + undrawn * rounds
    asked = {trial.item.id for trial in trials}
    waiting = [i for i in items if i.id not in asked and facts[i.id].reading.outcome == "failed"]
    return later + (
        0
        if "redact" in branch.strategy.parts
        else sum(1 + i.repeated for i in waiting) * branch.samples * rounds
    )


def _plan(callers: Sequence[Caller], later: int) -> Plan:
    usage, spec = callers[0].usage, callers[0].spec
    unsent: list[Request] = [request for caller in callers for request in caller.unsent]
    scale = (len(unsent) + later) / len(unsent) if unsent else 0
    reply = ASSUMED_REPLY_TOKENS
    if usage.stored and usage.saved.output:
        reply = round(usage.saved.output / usage.stored)
    replies = [min(reply, request.max_tokens or reply) for request in unsent]
    input_tokens = round(scale * sum(request.estimated_tokens for request in unsent))
    input_tokens += round(later * fmean(replies or [0]))  # later prompts hold earlier replies
    output_tokens = round(scale * sum(replies))
    price = cost(usage.price, input_tokens, output_tokens)
    return Plan(spec.label, usage.stored, len(unsent), later, input_tokens, output_tokens, price)


async def plan(experiment: Experiment) -> list[Plan]:
    suites, door, store = preflight(experiment, sends=False)
    later: Counter[str] = Counter()
    for suite in suites:
        dataset = prepare(suite, store)
        bases = await write_base_questions(suite, dataset, door)
        for spec in experiment.models:
            caller, facts = door.to(spec), {}
            for strategy in (
                dict.fromkeys(map(base_strategy, suite.strategies)) if suite.asks_base else ()
            ):
                branch, known = Branch(suite, caller, strategy), len(caller.unsent)
                facts[strategy] = await ask_base(branch, dataset.items, bases)
                unwritten = sum(base.failed for base in bases.values())
                later[spec.label] += (len(caller.unsent) - known) * (_rounds(branch) - 1)
                later[spec.label] += unwritten * _rounds(branch)
            for strategy in suite.strategies:
                own = facts.get(base_strategy(strategy), {})
                later[spec.label] += await _later_calls(
                    Branch(suite, caller, strategy), dataset, bases, own
                )
    return [
        _plan(
            [caller for caller in door.callers.values() if caller.spec.label == label], later[label]
        )
        for label in door.usage
    ]
