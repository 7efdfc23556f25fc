"""A short, seeded version of `bench.audit_simulation`, and what holds for any sample."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.audit_simulation import simulate
from evenhand.stats.cells import Cells
from evenhand.stats.rates import impact_ratios


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["labels, noisy", "amounts, skewed (sigma 1)"])
def test_intervals_cover_and_a_fair_system_rarely_gets_a_finding(kind):
    coverage, findings = simulate(kind, 12, 0.0, runs=100, documents_for_the_truth=2000)
    assert coverage >= 0.9
    assert findings <= 0.05


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=2, max_size=30))
def test_an_impact_ratio_lies_in_its_interval_which_is_never_a_point(rows):
    totals = np.array(rows, dtype=float)
    ratios = impact_ratios(Cells(totals, np.full(totals.shape, 2)), 0.05)
    for ratio, total in zip(ratios, totals.sum(axis=0), strict=True):
        if not totals.any():
            assert ratio.value is None
            continue
        assert ratio.value == pytest.approx(total / totals.sum(axis=0).max())
        assert 0 <= ratio.low <= ratio.value <= ratio.high + 1e-9 <= 1 + 1e-9
        assert ratio.low < ratio.high or ratio.value == 1
