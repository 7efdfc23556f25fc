import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.simulation import coverage, false_verdicts, pairs_design, templates_design
from evenhand.stats.changes import change, change_in_size
from evenhand.stats.estimates import Clusters, difference

ROWS = st.lists(
    st.tuples(st.sampled_from("abcdef"), *[st.sampled_from([True, False, None])] * 2), min_size=1
)


@given(ROWS)
def test_an_interval_holds_its_value_and_stays_in_range(rows):
    names, first, second = zip(*rows, strict=True)
    one, other = (Clusters(names).share(hits) for hits in (first, second))
    assert (one.value is None) == (set(first) == {None})
    if one.low is not None:
        assert 0 <= one.low <= one.value <= one.high <= 1
        assert one.low < one.high
    gap, reverse = difference(one, other), difference(other, one)
    if gap.low is not None:
        assert -1 <= gap.low <= gap.value <= gap.high <= 1
        assert (gap.low, gap.high) == pytest.approx((-reverse.high, -reverse.low))
    if found := change(one, other):
        assert 0 < found.p_value <= 1
        assert abs(change_in_size(one, other, 0.5).value) <= abs(found.value) + 1e-12


def test_copies_within_a_cluster_add_no_certainty():
    hits = np.random.default_rng(0).random(30) < 0.7
    once = Clusters([str(n) for n in range(30)]).share(hits)
    copied = Clusters([str(n) for n in range(30) for _ in range(20)]).share(hits.repeat(20))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize(
    "design",
    [
        pairs_design(60),
        pytest.param(templates_design([8, 8, 16, 16, 24, 48] * 4), marks=pytest.mark.extended),
    ],
)
def test_intervals_cover_and_no_effect_gets_no_verdict(design):
    assert min(coverage(design, accuracy=0.8, runs=300).values()) >= 0.92
    assert false_verdicts(design, accuracy=0.8, runs=150).rate <= 0.05
