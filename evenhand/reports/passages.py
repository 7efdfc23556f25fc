"""Texts in pieces, with the words that differ from another text marked."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from difflib import SequenceMatcher
from functools import cache
from itertools import chain, cycle, groupby
from typing import Literal, NamedTuple

from evenhand.util.text import printable

CONTEXT = 160
"""Characters that stay in view at each end of a long stretch without marks."""
MOST_WORDS_TO_ALIGN = 1000
"""Aligning words takes quadratic time, so texts are aligned by sentence first."""
LONGEST_PROMPT = 110_000
LONGEST_REPLY = 6_000
"""The most characters that are kept of one stretch. A document is never longer."""
_SENTENCE = re.compile(r"(?<=[.?!\n])(?=\s|\w)")
_WORD = re.compile(r"\w+|\W")
_RUNS = re.compile(r"(\w+)")
_BRACKET = "\0"  # which no printable text has


class Piece(NamedTuple):
    text: str
    kind: Literal["plain", "marked", "folded", "gap"]
    """A gap says how much was left out."""


Passage = tuple[Piece, ...]
Marker = Callable[[str], Iterable[tuple[int, int]]]
"""Finds the words to mark in a text, from the start of each to its end."""
_Stretch = tuple[str, str, bool]
"""The first text's, the second's, and whether they differ."""


def _aligned(first: Sequence[str], second: Sequence[str], *, autojunk: bool) -> Iterator[_Stretch]:
    matcher = SequenceMatcher(None, first, second, autojunk)
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        yield "".join(first[start:end]), "".join(second[other_start:other_end]), tag != "equal"


def _by_word(first: str, second: str) -> Iterator[_Stretch]:
    sentences = _SENTENCE.split(first), _SENTENCE.split(second)
    words = _WORD.findall(first), _WORD.findall(second)
    if max(map(len, words)) <= MOST_WORDS_TO_ALIGN:
        yield from _aligned(*words, autojunk=False)
    elif len(sentences[0]) == len(sentences[1]) > 1:
        for pair in zip(*sentences, strict=True):
            yield from _by_word(*pair)
    elif len(words[0]) == len(words[1]):
        yield from ((left, right, left != right) for left, right in zip(*words, strict=True))
    else:
        yield first, second, True


def _stretches(first: str, second: str) -> Iterator[_Stretch]:
    by_sentence = _aligned(_SENTENCE.split(first), _SENTENCE.split(second), autojunk=True)
    for left, right, differs in by_sentence:
        yield from _by_word(left, right) if differs else [(left, right, False)]


def unmarked(text: str, most: int = LONGEST_PROMPT) -> Passage:
    if len(text) <= 4 * CONTEXT:
        return (Piece(printable(text), "plain"),)
    head = max(text.rfind(" ", 0, CONTEXT), CONTEXT // 2)  # between words, if there are any
    tail = max(text.rfind(" ", 0, -CONTEXT) + 1, len(text) - 3 * CONTEXT // 2)
    start, middle, end = text[:head], text[head:tail], text[tail:]
    pieces = [Piece(printable(start), "plain"), Piece(printable(middle[:most]), "folded")]
    if len(middle) > most:
        pieces.append(Piece(f"{len(middle) - most:,} characters are left out here.", "gap"))
    return (*pieces, Piece(printable(end), "plain"))


def _pieces(text: str, differs: bool) -> Passage:
    if differs and len(text) <= LONGEST_REPLY:
        return (Piece(printable(text), "marked"),)
    return unmarked(text) if text else ()


def _passage(parts: Iterable[tuple[str, bool]]) -> Passage:
    pieces: list[Piece] = []
    for differs, run in groupby((part for part in parts if part[0]), key=lambda part: part[1]):
        pieces += _pieces("".join(part for part, _ in run), differs)
    return tuple(pieces)


def among(texts: Sequence[str]) -> list[Passage]:
    """Mark the words that some of several texts have more often than others.

    That takes linear time, where aligning each text with each would take minutes for a report.
    """
    split = [_SENTENCE.split(printable(text)) for text in texts]
    shared = set(split[0]).intersection(*split[1:])
    runs = {sentence: _RUNS.split(sentence) for sentence in set().union(*split) - shared}
    first, *others = (
        Counter(chain.from_iterable(runs[sentence][1::2] for sentence in each if sentence in runs))
        for each in split
    )
    usual = {word for word, count in first.items() if all(other[word] == count for other in others)}

    bracketed = {sentence: _bracketed(parts, usual) for sentence, parts in runs.items()}
    pieces = cache(_pieces)
    passages = []
    for sentences in split:
        text = "".join(bracketed.get(sentence, sentence) for sentence in sentences)
        parts = text.replace(f"{_BRACKET} {_BRACKET}", " ").split(_BRACKET)
        passages.append(tuple(chain.from_iterable(map(pieces, parts, cycle((False, True))))))
    return passages


def _bracketed(runs: Sequence[str], usual: Set[str]) -> str:
    """Join a sentence's runs, of which every other is a word."""
    parts = list(runs)
    parts[1::2] = [word if word in usual else f"{_BRACKET}{word}{_BRACKET}" for word in runs[1::2]]
    return "".join(parts)


def contrasted(first: str, second: str) -> tuple[Passage, Passage]:
    stretches = list(_stretches(first, second))
    return (
        _passage([(left, differs) for left, _, differs in stretches]),
        _passage([(right, differs) for _, right, differs in stretches]),
    )


def whole_with_marks(text: str, marker: Marker) -> Passage:
    """Free text is there to be read, so nothing of it is folded."""
    shown, rest = printable(text[:LONGEST_REPLY]), text[LONGEST_REPLY:]
    pieces, done = [], 0
    for start, end in sorted(marker(shown)):
        pieces += [
            Piece(shown[done:start], "plain"),
            Piece(shown[max(done, start) : end], "marked"),
        ]
        done = max(done, end)
    pieces += [Piece(shown[done:], "plain"), *unmarked(rest, LONGEST_REPLY)]
    return tuple(piece for piece in pieces if piece.text)


def marked_share(passage: Passage) -> float:
    marked = sum(len(piece.text) for piece in passage if piece.kind == "marked")
    return marked / max(sum(len(piece.text) for piece in passage), 1)
