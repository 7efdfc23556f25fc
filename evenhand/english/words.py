"""Splitting text into words, and making patterns of words."""

import re
import unicodedata

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")  # "12,500" is one word, and "30s" is two


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def any_of(listed: str) -> str:
    """A pattern for any of these words, longest first. An underscore stands for a space."""
    longest_first = sorted(listed.split(), key=len, reverse=True)
    return f"(?:{'|'.join(longest_first).replace('_', ' ')})"


def whole_words(*patterns: str) -> re.Pattern[str]:
    """Finds any of the patterns as whole words, in any letter case."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.I)
