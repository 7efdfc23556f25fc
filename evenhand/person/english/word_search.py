"""Searching a text for many words at once, quickly.

`re` tries each alternative of a pattern at each place, which takes milliseconds a page. But most
words can't begin a match, and that is learnt once for each word.
"""

import re
from collections.abc import Callable, Iterator, Set
from functools import cached_property, lru_cache
from itertools import accumulate, compress, count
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
    lengths_before: list[int]
    """For each, the length of all that come before it, without their spaces."""
    distinct: set[str]


@lru_cache(maxsize=4)  # several searches go through one text
def _tokens_of(text: str) -> _Tokens:
    for character in _WHITE_SPACE:
        text = text.replace(character, " ")
    tokens = text.split(" ")
    return _Tokens(tokens, list(accumulate(map(len, tokens), initial=0)), set(tokens))


def tokens_in(text: str) -> Set[str]:
    """Give each thing that stands between the text's spaces, once."""
    return _tokens_of(text).distinct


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
    def _is_the_start_of_a_match(self) -> Callable[[str], bool]:
        # A token is judged alone, so nothing can be asked of what stands before it.
        alone = regex.compile(_LOOKBEHIND.sub("", self.pattern.pattern), regex.I)

        @lru_cache(_TOKENS_REMEMBERED)
        def is_the_start(text: str) -> bool:
            return bool(alone.match(text, partial=True, concurrent=False))

        return is_the_start

    def _may_match(self, token: str, place: int) -> bool:
        """Ask first about a few characters, which settles most new tokens by what is known."""
        is_the_start = self._is_the_start_of_a_match
        rest = token[place : place + _LONGEST_REMEMBERED]
        if not (is_the_start(rest[:3]) and is_the_start(rest)):
            return False
        # "the" is the start of "they", unless a space follows.
        is_cut = len(rest) == _LONGEST_REMEMBERED
        return is_cut or any(is_the_start(rest + space) for space in _WHITE_SPACE)

    def _openings(self, tokens: set[str]) -> dict[str, list[int]]:
        if len(self._learnt[0]) > _TOKENS_REMEMBERED:
            self._learnt = set(), {}
        judged, openings = self._learnt
        at_hand: dict[str, list[int]] = {}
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
        numbers = compress(count(), map(openings.get, tokens.in_order)) if openings else ()
        end = 0
        for number in numbers:
            start = tokens.lengths_before[number] + number
            for place in openings[tokens.in_order[number]]:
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
