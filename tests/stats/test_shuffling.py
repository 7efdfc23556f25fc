from itertools import product

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from evenhand.stats.shuffling import student_p, upper_tail


def centred(rows):
    rows = np.array(rows, dtype=float)
    return rows - rows.mean(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(10))
def test_the_tail_is_near_that_of_all_shuffles(seed):
    random = np.random.default_rng(seed)
    totals = centred(random.normal(size=(8, 3)) * random.exponential(size=(8, 1)))
    sums = np.sort([sum(picks) for picks in product(*totals)])
    for share in (0.05, 0.01, 0.002):
        observed = sums[-round(share * len(sums))]
        assert 0.7 < upper_tail(totals, observed) / share < 1.6


def test_the_largest_sum_has_its_exact_chance():
    totals = centred([[1, 0, 0, 0]] * 3 + [[1, 1, 0, 0], [0, 0, 0, 0]])
    assert upper_tail(totals, totals[:, 0].sum()) == pytest.approx(1 / 4**3 / 2)


@pytest.mark.parametrize("rows", [np.zeros((0, 2)), np.zeros((5, 2)), [[0.1, 0.2, 0.3]]])
def test_what_is_no_more_than_usual_is_sure_to_happen(rows):
    assert upper_tail(centred(rows), 1e-17) == 1


def test_students_test_is_scipys():
    differences = np.random.default_rng(0).normal(0.5, size=8)
    assert student_p(differences) == pytest.approx(ttest_1samp(differences, 0).pvalue)
    assert student_p(differences[:2]) == student_p(np.zeros(5)) == 1
