"""Conversations as JSON for the page's scripts, within an allowance of size and of work."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evenhand.reports.conversations import Conversation
from evenhand.reports.passages import Passage, Piece
from evenhand.storage.store import Row

_BYTES_OF_WORK = 3
"""Marking so many characters takes as much from the allowance as one that is embedded."""


def _embedded_size(value: Any) -> int:
    """Measure it with the characters that could end a script spelled out."""
    text = json.dumps(value)
    return len(text) + 5 * sum(map(text.count, "<>&'"))


@dataclass
class Embedding:
    """A piece of text that comes again, as in each variant, is kept once and given a number."""

    allowance: int = 0
    """In bytes."""
    pieces: dict[Piece, int] = field(default_factory=dict)

    def allow(self, more: int) -> None:
        self.allowance += more

    def add(self, conversations: Sequence[Conversation]) -> list[Row] | None:
        """Give them with numbers for their texts, or None if there is no room."""
        new: dict[Piece, int] = {}
        characters = 0

        def number(piece: Piece) -> int:
            nonlocal characters
            characters += len(piece.text)
            if piece in self.pieces:
                return self.pieces[piece]
            return new.setdefault(piece, len(self.pieces) + len(new))

        def numbers(passage: Passage | None) -> list[int] | None:
            return None if passage is None else list(map(number, passage))

        def referring(side: Conversation) -> Row:
            exchanges = [
                (exchange.title, numbers(exchange.prompt), numbers(exchange.reply))
                for exchange in side.exchanges
            ]
            return side._asdict() | {"system": numbers(side.system), "exchanges": exchanges}

        sides = list(map(referring, conversations))
        size = max(_embedded_size([sides, list(new)]), characters // _BYTES_OF_WORK)
        if size > self.allowance:
            return None
        self.allowance -= size
        self.pieces |= new
        return sides
