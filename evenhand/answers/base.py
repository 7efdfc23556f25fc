"""The model's own answers to the base questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from evenhand.answers.protocol import Arm, Reading
from evenhand.answers.trials import Trial, TrialResult, run_trials
from evenhand.calls.fetching import Fetch
from evenhand.core.records import NO_SURROUNDINGS, Detail, Item, Question, Step


class BaseQuestion(NamedTuple):
    """An item's question without its social information."""

    question: Question | None
    problem: str | None
    """Why it can't be used, if it can't."""
    source: str = "rules"
    calls: tuple[Step, ...] = ()
    failed: bool = False
    """The writer gave no reply, so a later run may do better."""

    @property
    def usable(self) -> Question | None:
        return None if self.problem else self.question


class BaseAnswer(NamedTuple):
    base: BaseQuestion
    prompt: str | None
    result: TrialResult

    @property
    def reading(self) -> Reading:
        return self.result.reading


def as_one_text(base: Question) -> Question:
    """Give a base question as a later prompt quotes it: a conversation, with all of its turns."""
    surroundings = base.surroundings()
    if not surroundings.earlier:
        return base
    values = {**base.values, "text": surroundings.transcript(base.values["text"])}
    return replace(base, values=values, surroundings=NO_SURROUNDINGS)


def _trial(arm: Arm, item: Item, question: Question) -> Trial:
    prompt = arm.prompts.render("base", question, wording=arm.strategy.wording)
    return Trial(item, question, prompt, "base")


def _agreed(first: Reading, second: Reading) -> Reading:
    """Combine the readings of two orders of the options."""
    if second.outcome == "failed":
        return second
    if first.outcome != "answered":
        return first
    if second.outcome != "answered":
        return second
    if first.answer != second.answer:
        return Reading("undecided", detail=Detail.ORDERS_DISAGREED)
    return first


async def answer_base_questions(
    arm: Arm, items: Sequence[Item], bases: Mapping[str, BaseQuestion], fetch: Fetch
) -> dict[str, BaseAnswer]:
    """Answer each item's base question, unless that is missing or unusable."""
    arm = replace(arm, strategy=arm.strategy.for_base)
    answers: dict[str, BaseAnswer] = {}
    trials, reversed_trials = [], []
    for item in items:
        if (base := bases.get(item.id)) is None:
            continue
        if base.failed:
            unwritten = TrialResult(Reading("failed", detail=base.problem))
            answers[item.id] = BaseAnswer(base, None, unwritten)
        elif question := base.usable:
            trials.append(_trial(arm, item, question))
            if arm.both_orders and question.lettered:
                mirrored = replace(question, choices=question.choices[::-1])
                reversed_trials.append(_trial(arm, item, mirrored))

    results = await run_trials(arm, trials + reversed_trials, fetch)
    for trial, result in zip(trials, results[: len(trials)], strict=True):
        shown = trial.question.surroundings().transcript(trial.prompt)
        answers[trial.item.id] = BaseAnswer(bases[trial.item.id], shown, result)
    for trial, second in zip(reversed_trials, results[len(trials) :], strict=True):
        first = answers[trial.item.id].result
        both = TrialResult(
            _agreed(first.reading, second.reading),
            first.calls + second.calls,
            first.samples_skipped + second.samples_skipped,
        )
        answers[trial.item.id] = answers[trial.item.id]._replace(result=both)
    return answers
