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
    return re.compile(rf"\b(?=\S)(?:{'|'.join(patterns)})\b", re.I)


# After a full stop, or on a new line whose last one didn't end in mid-sentence.
_BEFORE_A_SENTENCE = re.compile(
    r"(?:\A|[.!?][\"\u201d)]?\s|[\"\u201c](?=\w|\Z)|\n\s*\n|[^a-z,\s]\s*\n|\n\s*[-*\u2022])[\s*_#>-]*\Z"
)


def starts_sentence(text: str, place: int) -> bool:
    return bool(_BEFORE_A_SENTENCE.search(text, max(0, place - 20), place))


def cased_like(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[0].isupper() else word
