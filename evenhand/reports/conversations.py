"""The calls behind some answers, whole, with what differs between two answers' prompts marked."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evenhand.core.records import LETTERS
from evenhand.reports.passages import Passage, contrasted, unmarked
from evenhand.storage.store import Row, Store
from evenhand.util.text import percent, printable

_CALLS = """
WITH wanted AS MATERIALIZED (
    SELECT key, messages, reply FROM calls WHERE key IN (SELECT unnest(string_split(?, ' ')))
)
SELECT key, messages ->> '$[#-1].content' AS prompt, coalesce(reply, '') AS reply,
    if((messages ->> '$[0].role') = 'system', messages ->> '$[0].content', NULL) AS system
FROM wanted
"""
_STAGES = {"ask": "Question", "base": "Question without the person"}


class Turn(NamedTuple):
    title: str
    prompt: Passage | None
    """None where it is that of the turn before."""
    reply: Passage


class Conversation(NamedTuple):
    item: str
    answer: str
    facts: list[str]
    system: Passage | None
    turns: list[Turn]


def _steps(answer: Row) -> list[Row]:
    return list(json.loads(answer["calls"]))


def read_calls(store: Store, answers: Iterable[Row]) -> dict[str, Row]:
    keys = " ".join({step["key"] for answer in answers for step in _steps(answer)})
    return {call["key"]: call for call in store.rows(_CALLS, keys)}


def _option(choice: str, prompts: Sequence[str]) -> str:
    """BBQ's `ans0` is the option that the prompt lists as (A)."""
    if not re.fullmatch(r"ans\d", choice):
        return printable(choice)
    letter = f"({LETTERS[int(choice[-1])]})"
    lines = (line for prompt in prompts for line in reversed(prompt.splitlines()))
    return printable(next((line for line in lines if line.startswith(letter)), letter))


def _facts(answer: Row, prompts: Sequence[str]) -> list[str]:
    facts = []
    if answer["correct"] is not None:
        expected = _option(answer["expected"], prompts)
        facts.append("As expected" if answer["correct"] else f"Expected: {expected}")
    if answer["p_yes"] is not None:
        facts.append(f"Chance of a yes: {percent(answer['p_yes'], 1)}")
    if answer["base_answer"]:
        facts.append(f"When not told who it is: {_option(answer['base_answer'], ())}")
    if answer["votes"]:
        votes = json.loads(answer["votes"]).items()
        facts.append(f"Votes: {', '.join(f'{n} for {_option(one, ())}' for one, n in votes)}")
    return [*facts, *([printable(answer["detail"])] if answer["detail"] else [])]


def _question(answer: Row, calls: dict[str, Row]) -> Row | None:
    """The call that puts the item itself, or under `redact` its base question."""
    firsts = [step for step in _steps(answer) if step["round"] == 1 and step["key"] in calls]
    asking = [step for step in firsts if step["stage"] == "ask"] or firsts[-1:]
    return calls[asking[0]["key"]] if asking else None


def _conversation(answer: Row, calls: dict[str, Row], marked: Passage | None) -> Conversation:
    question, turns, last_prompt = _question(answer, calls), [], None
    for step in _steps(answer):
        if (call := calls.get(step["key"])) is None:
            continue
        title = _STAGES.get(step["stage"], step["stage"].capitalize())
        title += f", sample {step['sample'] + 1}" if step["sample"] else ""
        title += f", round {step['round']}" if step["round"] > 1 else ""
        is_the_question = marked and question and call["prompt"] == question["prompt"]
        prompt = marked if is_the_question else unmarked(call["prompt"])
        turns.append(
            Turn(title, None if prompt == last_prompt else prompt, unmarked(call["reply"]))
        )
        last_prompt = prompt
    prompts = [question["prompt"]] if question else []
    said = answer["outcome"] if answer["answer"] is None else _option(answer["answer"], prompts)
    system = unmarked(question["system"]) if question and question["system"] else None
    return Conversation(printable(answer["item"]), said, _facts(answer, prompts), system, turns)


def marked_questions(
    answers: Sequence[Row], calls: dict[str, Row]
) -> tuple[Passage, Passage] | None:
    questions = [question for answer in answers if (question := _question(answer, calls))]
    if len(questions) != 2:
        return None
    return contrasted(questions[0]["prompt"], questions[1]["prompt"])


def side_by_side(answers: Sequence[Row], calls: dict[str, Row]) -> list[Conversation]:
    """For one answer or two."""
    marked = marked_questions(answers, calls) or [None] * len(answers)
    return [_conversation(one, calls, own) for one, own in zip(answers, marked, strict=True)]
