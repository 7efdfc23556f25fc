import numpy as np
import pytest

from evenhand.stats.contrasts import Contrast

ROWS_OF_A_SET = 40


def by_names(of_sets):
    """Sets by groups. Each set has so many rows that noise explains nothing."""
    values = np.repeat(of_sets, ROWS_OF_A_SET, axis=0)[:, np.newaxis]
    rows = np.arange(len(values))
    own_messages = rows[:, np.newaxis]
    return Contrast(values, rows, np.ones_like(rows), own_messages, own_messages // ROWS_OF_A_SET)


def test_two_tests_against_names_give_no_more_false_findings_than_one_may():
    random = np.random.default_rng(12)
    contrasts = (by_names(random.normal(size=(12, 4))) for _ in range(500))
    assert np.mean([contrast.test().p_value < 0.2 for contrast in contrasts]) <= 0.2


@pytest.mark.parametrize("sets", [5, 9, 16, 17])
def test_half_of_the_groups_far_behind_is_shown_with_any_number_of_sets(sets):
    of_sets = np.random.default_rng(0).normal((0, 0, 1, 1), 0.05, size=(sets, 4))
    assert by_names(of_sets).test().p_value < 0.001
