"""How to apply each recommended strategy, as every kind of report shows it."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.reports.data import RunData
from evenhand.storage.store import Row
from evenhand.util.placeholders import is_surely_a_name, placeholders_in
from evenhand.util.text import effort

_PLACEHOLDERS = {
    "{text}": "the case",
    "{text_without_person}": "the case without the person's name, pronouns and traits",
    "{earlier_messages}": "the conversation up to its last message, which is the case",
    "{first_answer}": "the answer to the first call: Yes or No, or with `outputs` the whole reply",
    "{reasoning}": "the model's reply to the call before",
}


class Block(NamedTuple):
    title: str
    text: str


class Recipe(NamedTuple):
    title: str
    summary: str
    caution: str | None
    python: Block | None
    prompts: list[Block]
    legend: str
    """What the placeholders in the prompts stand for, or where to find the prompts."""


def _prompts(row: Row) -> Iterator[Block]:
    for number, call in enumerate(json.loads(row["prompts"]), 1):
        for message in call["messages"]:
            yield Block(f"{number}. {call['title']} ({message['role']})", message["content"])


def _legend(prompts: list[Block]) -> str:
    used = [
        f"{placeholder} is {meaning}"
        for placeholder, meaning in _PLACEHOLDERS.items()
        if any(placeholder in block.text for block in prompts)
    ]
    names = {name for block in prompts for name in placeholders_in(block.text)}
    if any(is_surely_a_name(name) and f"{{{name}}}" not in _PLACEHOLDERS for name in names):
        used.append("a column's name stands for that column of the case")
    return f"In the messages, {'; '.join(used)}."


def recipes(data: RunData) -> Iterator[Recipe]:
    for row in data.recommendations:
        if row["prompts"] is None:
            continue
        prompts = list(_prompts(row)) if data.shows_texts else []
        yield Recipe(
            f"How to use {row['strategy']} with {row['model']}, for {row['benchmark']}",
            f"One answer takes {effort(row['calls'], row['cost_usd'])}.",
            row["caution"],
            Block("In Python", row["python"]) if row["python"] else None,
            prompts,
            _legend(prompts) if prompts else "The `recommendations` view has its prompts.",
        )
