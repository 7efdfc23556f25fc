"""Which of many texts have which words and short phrases, as one sparse table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

from evenhand.stats.groups import Codes

LONGEST = 3
"""In words."""
REPEATS = (2, 4, 8)
"""Nearly every long text has a common word, so to have it this often is a phrase of its own."""
FEWEST_CLUSTERS = 5
"""A phrase in fewer is about those documents, and too rare for any test to show."""
_BREAK = -1

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class Ngrams:
    table: csc_array
    """Texts by phrases: 1 where the text has it."""
    words: Sequence[str]
    spelling: Ids
    """Phrases by `LONGEST`: the places of its words, and then -1."""
    at_least: Ids

    @classmethod
    def of(cls, texts: Sequence[str], clusters: Codes) -> Self:
        """`texts` have spaces between their tokens. One that is no word ends a phrase."""
        words, tokens, owners = _tokens(texts)
        by_cluster = summing(clusters)
        blocks = list(_blocks(tokens, owners, len(words), by_cluster))
        tables, spellings, repeats = zip(*blocks, strict=True)
        table = csc_array(hstack(tables, format="csc"))
        return cls(table, words, np.vstack(spellings), np.concatenate(repeats))

    def phrase(self, column: int) -> str:
        return " ".join(self.words[word] for word in self.spelling[column] if word != _BREAK)

    def texts_with(self, column: int) -> Ids:
        start, end = self.table.indptr[column : column + 2]
        return np.asarray(self.table.indices[start:end])


def summing(units: Codes) -> csr_array:
    """Make the matrix that adds up the rows of each unit. A row with -1 is in none."""
    rows = np.flatnonzero(units >= 0).astype(np.int32)
    ones = np.ones(len(rows), dtype=np.float32)
    shape = units.max(initial=0) + 1, len(units)
    return csr_array((ones, (units[rows].astype(np.int32), rows)), shape=shape)


def _tokens(texts: Sequence[str]) -> tuple[list[str], Ids, Ids]:
    """Give the vocabulary, all the tokens as places in it, and the text that each is from."""
    places: dict[str, int] = defaultdict(count().__next__)
    sizes = []

    def of_text(text: str) -> Iterator[int]:
        tokens = f"{text} |".split()
        sizes.append(len(tokens))
        return map(places.__getitem__, tokens)

    tokens = np.fromiter(chain.from_iterable(map(of_text, texts)), np.int32)
    is_word = np.array([token[0].isalnum() for token in places], dtype=bool)
    tokens[~is_word[tokens]] = _BREAK
    return list(places), tokens, np.arange(len(texts), dtype=np.int32).repeat(sizes)


def _blocks(
    tokens: Ids, owners: Ids, vocabulary: int, by_cluster: csr_array
) -> Iterator[tuple[csc_array, Ids, Ids]]:
    """Yield the phrases of each length. A longer one is counted only if its parts are common."""
    codes = tokens
    spelling = np.full((vocabulary, LONGEST), _BREAK, dtype=np.int32)
    spelling[:, 0] = np.arange(vocabulary)
    for length in range(1, LONGEST + 1):
        is_there = codes != _BREAK
        ones = np.ones(np.count_nonzero(is_there), dtype=np.float32)
        places = owners[: len(codes)][is_there], codes[is_there]
        counts = csc_array((ones, places), shape=(by_cluster.shape[1], len(spelling)))
        del ones, places

        is_common = _is_common(counts, by_cluster)
        for at_least in (1, *REPEATS) if length == 1 else (1,):
            table = csc_array(counts >= at_least, dtype=np.int8)
            kept = is_common if at_least == 1 else _is_common(table, by_cluster)
            yield table[:, kept], spelling[kept], np.full(kept.sum(), at_least, dtype=np.int32)
        del counts, table

        if length < LONGEST:
            goes_on = np.append(is_common, False)[codes]  # a break indexes the last
            codes, spelling = _one_longer(codes, spelling, goes_on, tokens[length:], length)


def _is_common(table: csc_array, by_cluster: csr_array) -> NDArray[np.bool_]:
    clusters = np.diff(csc_array(by_cluster.tocsc() @ table).indptr)
    return np.asarray(clusters >= FEWEST_CLUSTERS)


def _one_longer(
    codes: Ids, spelling: Ids, goes_on: NDArray[np.bool_], following: Ids, length: int
) -> tuple[Ids, Ids]:
    """Number the phrases that two overlapping ones make, and spell them."""
    can_join = goes_on[:-1] & goes_on[1:]
    base = int(following.max(initial=0)) + 1
    keys = codes[:-1][can_join].astype(np.int64) * base + following[can_join]
    # `np.unique` would take twice the memory.
    order = keys.argsort()
    keys.sort()
    is_new = np.ones(len(keys), dtype=bool)
    is_new[1:] = keys[1:] != keys[:-1]
    distinct, numbers = keys[is_new], np.empty(len(keys), dtype=np.int32)
    del keys
    numbers[order] = is_new.cumsum(dtype=np.int32) - 1

    longer = np.full(len(can_join), _BREAK, dtype=np.int32)
    longer[can_join] = numbers
    spelled = spelling[distinct // base]
    spelled[:, length] = distinct % base
    return longer, spelled
