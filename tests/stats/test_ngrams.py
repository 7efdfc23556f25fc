from collections import Counter, defaultdict
from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.sparse import csc_array

from evenhand.stats.ngrams import FEWEST_CLUSTERS, REPEATS, Ngrams
from evenhand.stats.screening import Screen


def counted_by_hand(texts, clusters):
    having = defaultdict(set)
    for place, text in enumerate(texts):
        tokens = text.split()
        for start, length in product(range(len(tokens)), (1, 2, 3)):
            words = tokens[start : start + length]
            if len(words) == length and all(map(str.isalpha, words)):
                having[" ".join(words), 1].add(place)
        for (word, count), at_least in product(Counter(tokens).items(), REPEATS):
            if word.isalpha() and count >= at_least:
                having[word, at_least].add(place)
    return {
        phrase: places
        for phrase, places in having.items()
        if len({clusters[place] for place in places}) >= FEWEST_CLUSTERS
    }


@settings(max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 30), st.integers(0, 25))
def test_the_table_has_what_a_plain_count_finds(seed, count, longest):
    random = np.random.default_rng(seed)
    sizes = random.integers(0, longest + 1, count)
    texts = [" ".join(random.choice(list("aabbc.|"), size)) for size in sizes]
    clusters = np.arange(count) // 2
    ngrams = Ngrams.of(texts, clusters)
    found = {
        (ngrams.phrase(column), at_least): set(ngrams.texts_with(column).tolist())
        for column, at_least in enumerate(ngrams.at_least.tolist())
    }
    assert found == counted_by_hand(texts, clusters)


def test_the_variances_are_those_of_every_shuffle():
    table = np.random.default_rng(0).integers(0, 2, (12, 5))
    rows, units = np.arange(12).reshape(4, 3), np.array([0, 0, 1, 2])
    screen = Screen(csc_array(table.astype(np.int8)), rows)

    def by_shuffling(units):
        totals = [table[rows[units == unit]].sum(axis=0) for unit in set(units)]
        return np.var([sum(drawn) for drawn in product(*totals)], axis=0)

    assert screen.variances(units) == approx(by_shuffling(units))
    assert screen.noise == approx(by_shuffling(np.arange(4)))
