"""What an app is given: its `body`, filled in with the prompt and with a record's columns."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from evenhand.models.protocol import Message, Request
from evenhand.util.placeholders import filled_json, placeholders_in

OF_THE_PROMPT = frozenset({"text", "messages"})
"""The places that take what a model would be sent."""
WHOLE_RECORD = "record"
"""The place that takes every column. It is also the role of the message that carries columns."""


class Body:
    def __init__(self, template: Any) -> None:
        """Without a template, the app is given the prompt alone."""
        self._template = "{text}" if template is None else template

    @cached_property
    def _names(self) -> list[str]:
        return list(dict.fromkeys(placeholders_in(self._template)))

    @cached_property
    def columns(self) -> list[str]:
        """The names of its other places."""
        return [name for name in self._names if name not in OF_THE_PROMPT]

    @property
    def takes_prompt(self) -> bool:
        return not OF_THE_PROMPT.isdisjoint(self._names)

    def messages(
        self, prompt: tuple[Message, ...], fields: Mapping[str, Any]
    ) -> tuple[Message, ...]:
        """Put all that the app is given into messages, which are keyed, stored and shown."""
        wanted = {name: fields[name] for name in self.columns if name in fields}
        if not wanted:
            return prompt
        record = Message(WHOLE_RECORD, json.dumps(wanted, ensure_ascii=False, indent=1))
        return (record, *prompt) if self.takes_prompt else (record,)

    def fill(self, request: Request) -> Any:
        """Make the body from a request that has such `messages`."""
        chat = request.chat
        values = json.loads(chat.pop(0)["content"]) if chat[0]["role"] == WHOLE_RECORD else {}
        text = "\n\n".join(turn["content"] for turn in chat)
        values |= {"messages": chat, "text": chat if request.is_conversation else text}
        return filled_json(self._template, values)
