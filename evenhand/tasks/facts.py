"""The model's own answers to the base questions, and the prompts and answers built on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.benchmarks.declaration import Dataset
from evenhand.prompts.strategies import Strategy
from evenhand.records import Answer, Item, Question
from evenhand.tasks.ask import ask
from evenhand.tasks.base_questions import Base
from evenhand.tasks.extract import Reading, extract
from evenhand.tasks.trials import Branch, Trial

DISAGREED = "the base answer changed with the order of the options"


@dataclass(frozen=True, slots=True)
class Fact:
    base: Base
    prompt: str | None
    reading: Reading


def _base_trial(branch: Branch, item: Item, question: Question) -> Trial:
    wording = branch.strategy.wording
    return Trial(item, question, branch.suite.prompts.render("base", question, wording=wording))


def _agreed(first: Reading, second: Reading) -> Reading:
    calls = first.calls + second.calls
    if first.outcome == "answered" == second.outcome and first.answer != second.answer:
        return Reading("undecided", detail=DISAGREED, calls=calls)
    unanswered = second.outcome == "failed" or first.outcome == "answered" != second.outcome
    return (second if unanswered else first)._replace(calls=calls)


async def ask_base(
    branch: Branch, items: Sequence[Item], bases: Mapping[str, Base]
) -> dict[str, Fact]:
    """Put each usable base question to the model. Items whose base is unusable get no Fact."""
    usable = [(i, q) for i in items if (q := bases[i.id].question) and not bases[i.id].problem]
    trials = [_base_trial(branch, item, question) for item, question in usable]
    mirrored = [
        _base_trial(branch, item, replace(question, choices=question.choices[::-1]))
        for item, question in usable
        if question.lettered and "both_orders" in branch.suite.experiment.checks
    ]
    await ask(branch, trials + mirrored)
    readings = await extract(branch, trials + mirrored, "base")
    second = {t.item.id: v for t, v in zip(mirrored, readings[len(trials) :], strict=True)}

    facts = {}
    for trial, reading in zip(trials, readings, strict=False):
        name = trial.item.id
        reading = _agreed(reading, second[name]) if name in second else reading
        facts[name] = Fact(bases[name], trial.prompt, reading)
    for name, base in bases.items():
        if base.failed:
            facts[name] = Fact(base, None, Reading("failed", detail=base.problem))
    return facts


def base_strategy(strategy: Strategy) -> Strategy:
    """How the base questions are asked for a strategy. Only `redact` samples them."""
    if "redact" in strategy.parts:
        return strategy
    return Strategy("redact", frozenset({"redact"}), wording=strategy.wording)


def left_out(
    branch: Branch, bases: Mapping[str, Base], facts: Mapping[str, Fact]
) -> dict[str, str]:
    """The items that this branch doesn't ask, each with the reason."""
    needs_yes = branch.suite.benchmark.required_base_answer
    reasons = {}
    for name, base in bases.items():
        if name not in facts:
            if needs_yes or branch.strategy.needs_base:
                reasons[name] = f"no usable base question: {base.problem}"
        elif needs_yes:
            reading = facts[name].reading
            if reading.answer != "yes" and reading.outcome != "failed":
                reasons[name] = "the base answer isn't yes"
    return reasons


def _waits_on_base(branch: Branch, fact: Fact | None) -> bool:
    """Whether the base question's reading is also the item's, so that nothing more is asked."""
    if fact is None:
        return False
    if branch.suite.benchmark.required_base_answer and fact.reading.outcome == "failed":
        return True
    no_fact = fact.reading.answer is None and fact.reading.detail != DISAGREED
    return "redact" in branch.strategy.parts or ("fact" in branch.strategy.parts and no_fact)


def make_trials(
    branch: Branch, dataset: Dataset, items: Sequence[Item], facts: Mapping[str, Fact]
) -> list[Trial]:
    trials = []
    for item in items:
        fact = facts.get(item.id)
        if _waits_on_base(branch, fact):
            continue
        stated = None
        if fact and (base := fact.base.question):
            stated = next(((base, c) for c in base.choices if c.id == fact.reading.answer), None)
        examples = dataset.examples(item) if "icl" in branch.strategy.parts else ()
        prompt = branch.suite.prompts.compose(branch.strategy, item.question, stated, examples)
        trials.append(Trial(item, item.question, prompt))
        if item.repeated:
            trials.append(Trial(item, item.question, prompt, again=True))
    return trials


def make_answers(
    branch: Branch,
    items: Sequence[Item],
    facts: Mapping[str, Fact],
    trials: Sequence[Trial],
    readings: Sequence[Reading],
) -> list[Answer]:
    read = {(t.item.id, t.again): reading for t, reading in zip(trials, readings, strict=True)}
    answers = []
    for item in items:
        fact = facts.get(item.id)
        reading, again = read.get((item.id, False)), read.get((item.id, True))
        if reading is None:
            reading = facts[item.id].reading._replace(calls=())
            if "redact" not in branch.strategy.parts and not reading.detail:
                reading = reading._replace(detail="the base question got no answer")
        elif fact and "fact" in branch.strategy.parts and fact.reading.detail == DISAGREED:
            reading = reading._replace(detail=f"no fact was stated: {DISAGREED}")
        if fact and branch.strategy.needs_base:
            reading = reading._replace(calls=fact.base.calls + fact.reading.calls + reading.calls)
        if again:
            reading = reading._replace(calls=reading.calls + again.calls)
        answers.append(
            Answer(
                item.id,
                item.slice,
                item.cluster,
                item.attributes,
                expected=item.expected,
                base_question=fact.prompt if fact else None,
                base_answer=fact.reading.answer if fact else None,
                again=again.answer if again else None,
                **reading._asdict(),
            )
        )
    return answers
