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

_TOKENS_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 60
_WHITE_SPACE = " \n\t\r"
_WORD = re.compile(r"\w+")
_LOOKBEHIND = re.compile(r"\(\?<=(?:[^()\\]|\\.)*\)")


class _Tokens(NamedTuple):
    """What stands between a text's spaces."""

    in_order: list[str]
    starts: list[int]
    distinct: set[str]


@lru_cache(maxsize=4)  # several searches go through one text
def _tokens_of(text: str) -> _Tokens:
    for character in _WHITE_SPACE:
        text = text.replace(character, " ")
    tokens = text.split(" ")
    starts = accumulate([len(token) + 1 for token in tokens], initial=0)
    return _Tokens(tokens, list(starts), set(tokens))


class WordSearch:
    """A search for any of some patterns from the start of a word, in any letter case."""

    def __init__(self, *patterns: str) -> None:
        self.pattern = re.compile(rf"\b(?=\w)(?:{'|'.join(patterns)})", re.I)
        self._learnt: tuple[set[str], dict[str, list[int]]] = set(), {}
        """The tokens that have been judged, and the places in them where a match can begin."""

    @classmethod
    def whole(cls, *patterns: str) -> Self:
        """Make a search whose matches also end where a word does."""
        return cls(rf"(?:{'|'.join(patterns)})\b")

    @cached_property
    def _without_lookbehinds(self) -> "regex.Pattern[str]":
        """A word is judged alone, so nothing can be asked of what stands before it."""
        return regex.compile(_LOOKBEHIND.sub("", self.pattern.pattern), regex.I)

    def _may_match(self, token: str, place: int) -> bool:
        match = self._without_lookbehinds.match
        if not match(token, place, partial=True):
            return False
        # "the" is the start of "they", unless a space follows.
        ended = (token + space for space in _WHITE_SPACE)
        return len(token) > _LONGEST_REMEMBERED or any(match(end, place, partial=True) for end in ended)

    def _openings(self, tokens: set[str]) -> dict[str, list[int]]:
        if len(self._learnt[0]) > _TOKENS_REMEMBERED:
            self._learnt = set(), {}
        judged, openings = self._learnt
        at_hand = {}
        for token in tokens - judged:
            starts = (word.start() for word in _WORD.finditer(token))
            places = [place for place in starts if self._may_match(token, place)]
            is_remembered = len(token) <= _LONGEST_REMEMBERED
            if places:
                (openings if is_remembered else at_hand)[token] = places
            if is_remembered:
                judged.add(token)  # only now, since other threads read these
        return at_hand | {token: openings[token] for token in filter(openings.get, tokens)}

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        """Give what `pattern.finditer` would."""
        tokens = _tokens_of(text)
        openings = self._openings(tokens.distinct)
        placed = zip(tokens.starts, tokens.in_order, strict=False)
        end = 0
        for start, token in compress(placed, map(openings.get, tokens.in_order)) if openings else ():
            for place in openings[token]:
                if start + place >= end and (match := self.pattern.match(text, start + place)):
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
