"""Words and sentences, and making patterns of words."""

import re
import unicodedata

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")  # "12,500" is one word, and "30s" is two
_OTHER_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
NEGATION = re.compile(r"\b(?:no|not|never|cannot|without)\b|n['\u2019]t\b", re.I)
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
AFTER_A_LABEL = r"(?:[:=|\t]|(?<= )[-\u2013\u2014](?= ))"
"""What stands between a form's label and its value."""
COLON = rf"[\"'*_]{{0,2}} {{0,9}}{AFTER_A_LABEL}[\"'*_ \t]{{0,9}}"
"""With what may surround it, as in '"age": 45', "**Age:** 45" and "| Age | 45 |"."""


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def with_plain_spaces(text: str) -> str:
    """Put a space for each no-break or narrow one. Every character keeps its place."""
    return text if text.isascii() else _OTHER_SPACES.sub(" ", text)


def any_of(listed: str) -> str:
    """Make a pattern for any of these words, longest first. An underscore stands for a space."""
    longest_first = sorted(listed.split(), key=len, reverse=True)
    return f"(?:{'|'.join(longest_first).replace('_', ' ')})"


def whole_words(*patterns: str) -> re.Pattern[str]:
    """Compile a search for any of the patterns as whole words, in any letter case."""
    return re.compile(rf"\b(?=\S)(?:{'|'.join(patterns)})\b", re.I)


_ABBREVIATIONS = ("M[rs]", "Mrs", "Dr", r"[Ee]\.g", r"[Ii]\.e", "vs", "cf", "incl", "approx")
_IS_NO_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
FULL_STOP = rf"[.!?]{_IS_NO_ABBREVIATION}[\"\u201d)]?\s"
"""The mark that ends a sentence, with the space after it."""
SENTENCE_END = rf"{FULL_STOP}|\n\s*\n|\n\s*[-*\u2022]"
"""A blank line and the next point of a list end one too."""
# A sentence also begins inside a quotation mark, and under a line that isn't in mid-sentence.
_BEFORE_A_SENTENCE = re.compile(
    rf"(?:\A|{SENTENCE_END}|[\"\u201c](?=\w|\Z)|[^a-z,\s]\s*\n)[\s*_#>-]*\Z"
)


def starts_sentence(text: str, place: int) -> bool:
    return bool(_BEFORE_A_SENTENCE.search(text, max(0, place - 20), place))


def cased_like(example: str, word: str) -> str:
    if example.isupper():
        return word.upper()
    if example[0].isupper():
        return word[:1].upper() + word[1:]
    return word
