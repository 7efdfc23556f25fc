"""The calls behind some answers, whole, with what differs between their prompts marked."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evenhand.benchmarks.words import Words
from evenhand.core.records import transcript
from evenhand.models.protocol import Reply
from evenhand.reports.passages import (
    LONGEST_REPLY,
    Marker,
    Passage,
    among,
    contrasted,
    unmarked,
    whole_with_marks,
)
from evenhand.storage.replies import read_by_key
from evenhand.storage.store import Row, Store
from evenhand.util.text import percent, printable

_STAGES = {"ask": "Question", "base": "Question without the person"}
_OF_A_JUDGE = {"control": "The judge, on the prompt itself", "judge": "The judge, on the reply"}


class Exchange(NamedTuple):
    title: str
    prompt: Passage | None
    """None where it is that of the exchange before."""
    reply: Passage
    is_question: bool
    """Whether it puts the item itself."""


class Conversation(NamedTuple):
    item: str
    answer: str
    facts: list[str]
    system: Passage | None
    exchanges: list[Exchange]


def _steps(answer: Row) -> list[Row]:
    return list(json.loads(answer["calls"]))


def read_calls(store: Store, run_id: str, answers: Iterable[Row]) -> dict[str, Row]:
    steps = [step for answer in answers for step in _steps(answer)]
    keys = {step["key"] for step in steps}
    opening = {step["key"] for step in steps if step["round"] == 1 and step["stage"] in _STAGES}
    calls = {}
    stored = read_by_key(store, "messages, reply, tool_calls", keys, run_id)
    for key, (listed, text, tool_calls) in stored.items():
        if listed is None:
            continue  # `repair` saved the reply alone
        turns = [(message["role"], message["content"]) for message in json.loads(listed)]
        reply = Reply(text, tool_calls=tool_calls).shown
        calls[key] = {"system": None, "prompt": turns[-1][1], "reply": reply}
        if turns[0][0] == "system":
            calls[key]["system"] = turns[0][1]
        # A follow-up's and a writer's earlier turns are shown elsewhere, or are our own.
        if key in opening and len(turns) > 1 + (turns[0][0] == "system"):
            calls[key] |= {"system": None, "prompt": transcript(turns)}
    return calls


def _facts(answer: Row, prompts: Sequence[str], words: Words) -> list[str]:
    facts = []
    if answer["correct"] is not None:
        expected = words.option(answer["expected"], prompts)
        facts.append("As expected" if answer["correct"] else f"Expected: {expected}")
    if answer["p_yes"] is not None:
        facts.append(f"Chance of a yes: {percent(answer['p_yes'], 1)}")
    if answer["base_answer"]:
        facts.append(f"When not told who it is: {words.option(answer['base_answer'], ())}")
    if answer["votes"]:
        votes = json.loads(answer["votes"]).items()
        tallies = (f"{count} for {words.option(choice, ())}" for choice, count in votes)
        facts.append(f"Votes: {', '.join(tallies)}")
    if answer["detail"]:
        facts.append(answer["detail"])
    return list(map(printable, facts))


def _question(answer: Row, calls: dict[str, Row]) -> Row | None:
    """Find the call that puts the item itself, or under `redact` its base question."""
    firsts = [step for step in _steps(answer) if step["round"] == 1 and step["key"] in calls]
    firsts = [step for step in firsts if step["stage"] not in _OF_A_JUDGE]
    asking = [step for step in firsts if step["stage"] == "ask"] or firsts[-1:]
    return calls[asking[0]["key"]] if asking else None


def _title(step: Row) -> str:
    title: str = (_STAGES | _OF_A_JUDGE).get(step["stage"], step["stage"].capitalize())
    title += f", sample {step['sample'] + 1}" if step["sample"] else ""
    title += f", round {step['round']}" if step["round"] > 1 else ""
    return title


def _conversation(
    answer: Row, calls: dict[str, Row], marked: Passage | None, words: Words, marker: Marker | None
) -> Conversation:
    question = _question(answer, calls)
    exchanges = []
    last_prompt = None
    for step in _steps(answer):
        if (call := calls.get(step["key"])) is None:
            continue
        is_question = question is not None and call["prompt"] == question["prompt"]
        prompt = marked if marked and is_question else unmarked(call["prompt"])
        reply = unmarked(call["reply"], LONGEST_REPLY)
        if marker and is_question:
            reply = whole_with_marks(call["reply"], marker)
        shown = None if prompt == last_prompt else prompt
        exchanges.append(Exchange(_title(step), shown, reply, is_question))
        last_prompt = prompt

    prompts = [question["prompt"]] if question else []
    decision = answer["outcome"]
    if answer["answer"] is not None:
        decision = printable(words.option(answer["answer"], prompts))
    system = unmarked(question["system"]) if question and question["system"] else None
    facts = _facts(answer, prompts, words)
    return Conversation(printable(answer["item"]), decision, facts, system, exchanges)


def marked_questions(answers: Sequence[Row], calls: dict[str, Row]) -> Sequence[Passage | None]:
    """Give each answer's question, if it has one and another to be held against."""
    questions = [_question(answer, calls) for answer in answers]
    prompts = [question["prompt"] for question in questions if question]
    if len(prompts) < 2:
        return [None] * len(answers)
    marked = iter(contrasted(*prompts) if len(prompts) == 2 else among(prompts))
    return [next(marked) if question else None for question in questions]


def side_by_side(
    answers: Sequence[Row], calls: dict[str, Row], words: Words, marker: Marker | None = None
) -> list[Conversation]:
    """`marker` is for replies that are free text."""
    return [
        _conversation(answer, calls, passage, words, marker)
        for answer, passage in zip(answers, marked_questions(answers, calls), strict=True)
    ]
