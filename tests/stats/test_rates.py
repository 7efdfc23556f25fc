import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.stats.cells import Cells
from evenhand.stats.rates import impact_ratios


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
