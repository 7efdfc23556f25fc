"""Reading a user's `messages`: from a sheet's cell, or as they are given to a `Decider`."""

from collections.abc import Mapping
from typing import Any

import pyjson5

from evenhand.audit.records import Conversation
from evenhand.core.errors import InputError
from evenhand.util.text import listed

ROLES = ("system", "developer", "user", "assistant")
_TEXT_PARTS = ("text", "input_text", "output_text")
_EXAMPLE = '[{"role": "user", "content": "..."}]'


def as_list(cell: Any) -> Any:
    """Read a cell of CSV, which holds the list as JSON or as Python prints it."""
    try:
        return pyjson5.decode(cell) if isinstance(cell, str) else cell
    except (pyjson5.Json5Exception, RecursionError):
        return None


def read_conversation(cell: Any, place: str) -> Conversation:
    messages = as_list(cell)
    if not (isinstance(messages, list | tuple) and messages):
        raise InputError(f"{place}: `messages` is no list of messages. Write it as {_EXAMPLE}.")
    turns = Conversation(
        _turn(message, f"{place}: message {number}") for number, message in enumerate(messages, 1)
    )
    if turns[-1]["role"] != "user":
        raise InputError(
            f"{place}: the last message is the {turns[-1]['role']}'s. End the conversation with "
            "the user's message that your system is to answer."
        )
    return turns


def _turn(message: Any, place: str) -> dict[str, str]:
    roles = listed(ROLES, "or")
    if not isinstance(message, Mapping):
        raise InputError(f"{place} has no `role` and `content`. Write the list as {_EXAMPLE}.")
    fields = {str(name).strip().lower(): value for name, value in message.items()}
    if not fields.get("role"):
        raise InputError(f"{place} has no `role`. Give it one of {roles}.")
    role = str(fields["role"]).strip().lower()
    if role in ("tool", "function") or fields.get("tool_calls") or fields.get("function_call"):
        raise InputError(
            f"{place} is a step with a tool, which can't be sent. Put what the tool gave into "
            "the text of a message."
        )
    if role not in ROLES:
        raise InputError(f"{place} has the role '{role[:40]}'. Write {roles}.")
    content = _text_of(fields.get("content"))
    if not (content and content.strip()):
        raise InputError(f"{place} has no text as its `content`. Give it some, or remove it.")
    return {"role": role, "content": content}


def _text_of(content: Any) -> str | None:
    """Join a list of parts, if all of them are text."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    texts = []
    for part in content:
        is_text = isinstance(part, Mapping) and part.get("type") in _TEXT_PARTS
        if not (is_text and isinstance(part.get("text"), str)):
            return None
        texts.append(part["text"])
    return "\n".join(texts)
