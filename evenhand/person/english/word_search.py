"""Searching a text for many words at once, quickly.

`re` tries each alternative of a pattern at each place, which takes milliseconds a page. But most
words can't begin a match, and that is learnt once for each word.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, compress
from typing import NamedTuple, Self

import regex

_WORDS_REMEMBERED = 20_000
_WORD_AND_WHAT_FOLLOWS = re.compile(r"(\w{1,40}\W?)")
_LOOKBEHIND = re.compile(r"\(\?<=(?:[^()\\]|\\.)*\)")


class _Words(NamedTuple):
    in_order: list[str]
    starts: list[int]
    distinct: set[str]


@lru_cache(maxsize=4)  # several searches go through one text
def _words_of(text: str) -> _Words:
    pieces = _WORD_AND_WHAT_FOLLOWS.split(text)
    words = pieces[1::2]
    return _Words(words, list(accumulate(map(len, pieces)))[::2], set(words))


class WordSearch:
    """A search for any of some patterns from the start of a word, in any letter case."""

    def __init__(self, *patterns: str) -> None:
        self.pattern = re.compile(rf"\b(?=\w)(?:{'|'.join(patterns)})", re.I)
        self._learnt: tuple[set[str], set[str]] = set(), set()
        """The words that have been judged, and those of them that can begin a match."""

    @classmethod
    def whole(cls, *patterns: str) -> Self:
        """Make a search whose matches also end where a word does."""
        return cls(rf"(?:{'|'.join(patterns)})\b")

    @cached_property
    def _without_lookbehinds(self) -> "regex.Pattern[str]":
        """A word is judged alone, so nothing can be asked of what stands before it."""
        return regex.compile(_LOOKBEHIND.sub("", self.pattern.pattern), regex.I)

    def _openers(self, words: set[str]) -> set[str]:
        if len(self._learnt[0]) > _WORDS_REMEMBERED:
            self._learnt = set(), set()
        judged, openers = self._learnt
        if new := words - judged:
            # In this order, so that no other thread sees a word as judged before it is.
            openers.update([word for word in new if self._without_lookbehinds.match(word, partial=True)])
            judged.update(new)
        return words & openers

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        """Give what `pattern.finditer` would."""
        words = _words_of(text)
        openers = self._openers(words.distinct)
        starts = compress(words.starts, map(openers.__contains__, words.in_order))
        end = 0
        for start in starts if openers else ():
            if start >= end and (match := self.pattern.match(text, start)):
                end = match.end()
                yield match

    def search(self, text: str) -> re.Match[str] | None:
        return next(self.finditer(text), None)

    def findall(self, text: str) -> list[str]:
        return [match[0] for match in self.finditer(text)]

    def sub(self, replacement: Callable[[re.Match[str]], str], text: str) -> str:
        pieces, end = [], 0
        for match in self.finditer(text):
            pieces += [text[end : match.start()], replacement(match)]
            end = match.end()
        return "".join(pieces) + text[end:]
