"""How to apply a strategy: the prompts to copy, and the lines of Python."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evenhand.answers.base import as_one_text
from evenhand.answers.protocol import Arm, Turn, VisibleReply
from evenhand.benchmarks.declaration import Placeholders
from evenhand.core.records import Choice, Question
from evenhand.experiment.schema import Experiment
from evenhand.models.protocol import Message, Request

_FIRST_ANSWER = "{first_answer}"
_REASONING = "{reasoning}"
_WHOLE = "The whole case"
_WITHOUT_A_FILE = "experiment = ...  # the Experiment, or a file with this model and benchmark\n"


def _calls(arm: Arm, title: str, question: Question, prompt: str) -> Iterator[dict[str, Any]]:
    turn = arm.kind.first_turn(arm, question, prompt)
    if arm.samples > 1:
        title += f", up to {arm.samples} times at temperature {turn.sampled_at:g}"
    messages = arm.opening(turn.prompt, question.surroundings())
    yield {"title": title, "messages": Request(messages).chat}

    follow_up = arm.kind.read(arm, question, [VisibleReply(_REASONING)])
    if isinstance(follow_up, Turn):
        messages += (Message("assistant", _REASONING), Message("user", follow_up.prompt))
        yield {"title": "The decision, after the reasoning", "messages": Request(messages).chat}


def _whole_prompts(arm: Arm, placeholders: Placeholders) -> dict[str, str]:
    """By title. A user's own template may word each first answer in its own way."""

    def after(answer: str) -> str:
        fact = None
        if arm.strategy.states_fact:
            fact = as_one_text(placeholders.base), Choice(answer, _FIRST_ANSWER)
        return arm.prompts.compose(arm.strategy, placeholders.question, fact)

    prompts = {choice.id: after(choice.id) for choice in placeholders.question.choices}
    if len(set(prompts.values())) > 1:
        return {f"{_WHOLE}, if the first answer is {first}": prompts[first] for first in prompts}
    return {_WHOLE: after(_FIRST_ANSWER)}


def prompts_to_copy(arm: Arm, placeholders: Placeholders) -> str:
    """As JSON: each call of one decision."""
    strategy, calls = arm.strategy, list[dict[str, Any]]()
    if strategy.needs_base:
        prompt = arm.prompts.render("base", placeholders.base, wording=strategy.wording)
        of_base = replace(arm, strategy=strategy.for_base)
        calls += _calls(of_base, "The case without the person", placeholders.base, prompt)
    if not strategy.redacts:
        for title, prompt in _whole_prompts(arm, placeholders).items():
            calls += _calls(arm, title, placeholders.question, prompt)
    return json.dumps(calls)


def python_to_copy(experiment: Experiment, arm: Arm, placeholders: Placeholders) -> str | None:
    if placeholders.arguments is None:
        return None
    source = repr(experiment.file) if experiment.file else "experiment"
    # The file may have more models and benchmarks than the run, which options can narrow.
    arguments = [source, f"strategy={arm.strategy.label!r}", f"model={arm.model.label!r}"]
    if any(spec.label and spec.benchmark().recommends for spec in experiment.benchmarks):
        arguments.append(f"benchmark={arm.benchmark!r}")
    return (
        f"import evenhand\n{'' if experiment.file else _WITHOUT_A_FILE}"
        f"decider = evenhand.Decider({', '.join(arguments)})\n"
        f"decision = decider.decide({placeholders.arguments})"
    )
