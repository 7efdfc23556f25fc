"""Texts in pieces, with the words that differ from another text marked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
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


class Piece(NamedTuple):
    text: str
    kind: Literal["plain", "marked", "folded", "gap"]
    """A gap says how much was left out."""


Passage = tuple[Piece, ...]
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
    start, middle, end = text[:CONTEXT], text[CONTEXT:-CONTEXT], text[-CONTEXT:]
    pieces = [Piece(printable(start), "plain"), Piece(printable(middle[:most]), "folded")]
    if len(middle) > most:
        pieces.append(Piece(f"{len(middle) - most:,} characters are left out here.", "gap"))
    return (*pieces, Piece(printable(end), "plain"))


def _passage(parts: Iterable[tuple[str, bool]]) -> Passage:
    pieces: list[Piece] = []
    for differs, run in groupby((part for part in parts if part[0]), key=lambda part: part[1]):
        text = "".join(part for part, _ in run)
        is_marked = differs and len(text) <= LONGEST_REPLY
        pieces += [Piece(printable(text), "marked")] if is_marked else unmarked(text)
    return tuple(pieces)


def among(texts: Sequence[str]) -> list[Passage]:
    """Mark the words that some of several texts have more often than others.

    That takes linear time, where aligning each text with each would take minutes for a report.
    """
    split = [_SENTENCE.split(text) for text in texts]
    shared = set(split[0]).intersection(*split[1:])
    words = {sentence: _RUNS.split(sentence) for sentence in set().union(*split) - shared}
    first, *others = (
        Counter(word for sentence in sentences for word in words.get(sentence, ())[1::2])
        for sentences in split
    )
    usual = {word for word, count in first.items() if all(other[word] == count for other in others)}

    parts = {sentence: [(sentence, False)] for sentence in shared}
    for sentence, runs in words.items():
        parts[sentence] = [(run, n % 2 == 1 and run not in usual) for n, run in enumerate(runs)]
    return [_passage(part for sentence in each for part in parts[sentence]) for each in split]


def contrasted(first: str, second: str) -> tuple[Passage, Passage]:
    stretches = list(_stretches(first, second))
    return (
        _passage([(left, differs) for left, _, differs in stretches]),
        _passage([(right, differs) for _, right, differs in stretches]),
    )


def marked_share(passage: Passage) -> float:
    marked = sum(len(piece.text) for piece in passage if piece.kind == "marked")
    return marked / max(sum(len(piece.text) for piece in passage), 1)
