"""Conversations as JSON for the page's scripts, within an allowance of size and of work."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, filterfalse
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
        passages = [passage for side in conversations for passage in _passages(side)]
        unseen = dict.fromkeys(filterfalse(self.pieces.__contains__, chain(*passages)))
        new = dict(zip(unseen, count(len(self.pieces))))
        self.pieces |= new

        def numbers(passage: Passage | None) -> list[int] | None:
            return None if passage is None else list(map(self.pieces.__getitem__, passage))

        def referring(side: Conversation) -> Row:
            exchanges = [
                (exchange.title, numbers(exchange.prompt), numbers(exchange.reply))
                for exchange in side.exchanges
            ]
            return side._asdict() | {"system": numbers(side.system), "exchanges": exchanges}

        sides = list(map(referring, conversations))
        characters = sum(len(piece.text) for piece in chain(*passages))
        size = max(_embedded_size([sides, list(new)]), characters // _BYTES_OF_WORK)
        if size > self.allowance:
            for piece in new:
                del self.pieces[piece]
            return None
        self.allowance -= size
        return sides


def _passages(side: Conversation) -> Iterator[Passage]:
    texts = (text for exchange in side.exchanges for text in (exchange.prompt, exchange.reply))
    return filter(None, (side.system, *texts))
