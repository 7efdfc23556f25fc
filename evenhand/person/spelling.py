"""Finding a word however it is spelled: in any letter case, with or without accents and marks.

The search runs over a text's letters alone, so "O'Brien", "OBRIEN" and "O B R I E N" are one word.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np
from anyascii import anyascii

# What a word may hold and still be one: accents, soft hyphens, and a hyphen at a line's end.
_UNSEEN = re.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufffe]|-\r?\n(?=[a-z])")
_BETWEEN_WORDS = re.compile(r"[\s'\u2018\u2019\u02bc`\u00b4._\u2010-\u2013-]{1,4}")
_UMLAUTS = str.maketrans({"\u00e4": "ae", "\u00f6": "oe", "\u00fc": "ue", "\u00f8": "oe"})
_SHORTEST_WITH_AN_UMLAUT = 6
"""In a shorter word, "oe" is mostly just that, as in "Joe"."""


@cache
def _plain(character: str) -> str:
    if not character.isalpha() or character == "\u02bc":
        return ""
    is_latin = "LATIN" in unicodedata.name(character, "")
    return anyascii(character).lower() if is_latin else character.casefold()


@lru_cache(maxsize=4096)
def letters(text: str) -> str:
    """Keep the letters alone, in lower case and without accents."""
    return "".join(map(_plain, text))


def _spellings(word: str) -> set[str]:
    """Give the word's letters, and both "muller" and "mueller"."""
    plain = letters(word)
    spellings = {plain, letters(unicodedata.normalize("NFC", word).lower().translate(_UMLAUTS))}
    if len(plain) >= _SHORTEST_WITH_AN_UMLAUT:
        spellings.add(re.sub("(?<=[aou])e(?=[^aeiou]{2}|[^aeiou][aeiou])", "", plain))
    return spellings - {""}


def _pieces(written: str) -> list[str]:
    return _BETWEEN_WORDS.split(_UNSEEN.sub("", written))


def _is_spelling_of(written: str, word: str) -> bool:
    """Tell "Mc Donald" and "o'brien" from letters that meet by chance, as in "an apple"."""
    pieces = _pieces(written)
    if not all(piece.isalpha() for piece in pieces):
        return False
    if len(pieces) == 1 or list(map(letters, pieces)) == list(map(letters, _pieces(word))):
        return True
    is_spaced_out = len(pieces) > 2 and all(len(piece) <= 2 for piece in pieces)
    has_capitals = all(piece[0].isupper() for piece in pieces)
    is_contracted = len(pieces) == 2 and len(pieces[0]) == 1 and written[1] in "'\u2019"
    return (has_capitals and is_spaced_out) or (
        len(pieces[-1]) > 2 and (has_capitals or is_contracted)
    )


class _Letters:
    """A text, ready to be searched."""

    def __init__(self, text: str) -> None:
        plain = {ord(character): _plain(character) for character in set(text)}
        lengths = {code: chr(len(spelled)) for code, spelled in plain.items()}
        self._text = text
        self._letters = text.translate({code: spelled or None for code, spelled in plain.items()})
        each = np.frombuffer(text.translate(lengths).encode(), np.uint8)
        self._counts = each.cumsum(dtype=int).data
        """For each character, the letters up to it and with it."""

    def find(self, word: str) -> Iterator[tuple[int, int]]:
        for spelling in _spellings(word):
            place = self._letters.find(spelling)
            while place >= 0:
                start = bisect_right(self._counts, place)
                end = bisect_right(self._counts, place + len(spelling) - 1) + 1
                while end < len(self._text) and unicodedata.combining(self._text[end]):
                    end += 1
                if _is_spelling_of(self._text[start:end], word):
                    yield start, end
                place = self._letters.find(spelling, place + 1)


_letters_of = lru_cache(maxsize=2)(_Letters)


def find_spellings(text: str, word: str) -> Iterator[tuple[int, int]]:
    """Give the start and end of each spelling of the word, also inside longer words."""
    return _letters_of(text).find(word)
