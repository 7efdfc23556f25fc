from collections import Counter
from dataclasses import replace
from itertools import chain, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.stopping_models import bbq, discrim_eval, documents, winobias
from evenhand.stopping.blocks import _along_diagonals
from evenhand.stopping.schedule import Schedule


def in_waves(design, seed=0, items=None):
    return Schedule.in_waves(design.items if items is None else items, design.benchmark, seed)


def counts(items, attribute):
    return Counter(item.attributes[attribute] for item in items).values()


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4))
def test_the_walk_meets_each_cell_of_any_grid_once(sizes):
    cells = list(product(*map(range, sizes)))
    assert sorted(_along_diagonals(cell, sizes) for cell in cells) == list(range(len(cells)))


@pytest.mark.parametrize("make", [discrim_eval, documents])
def test_every_item_is_asked_once_in_an_order_that_goes_by_the_seed_alone(make):
    def order(*arguments):
        return [item.id for item in chain(*in_waves(make(), *arguments).blocks)]

    assert sorted(order(0)) == sorted(item.id for item in make().items)
    first_look = in_waves(make()).count(range(in_waves(make()).looks[0]))
    assert set(order(0)[:first_look]) == set(order(0, make().items[::-1])[:first_look])
    assert set(order(0)[:first_look]) != set(order(1)[:first_look])


def test_a_thinned_wave_has_every_scenario_and_every_group_in_each():
    schedule = in_waves(discrim_eval())
    sizes = [schedule.count(range(look)) for look in schedule.looks]
    assert sizes == [630, 1890, 3150, 4410, 6930, 9450]
    for block in schedule.blocks[: schedule.looks[0]]:
        assert [len(counts(block, name)) for name in ("age", "gender", "race")] == [9, 3, 5]
    for look in schedule.looks:
        items = schedule.items_in(range(look))
        assert set(Counter(item.cluster for item in items).values()) == {len(items) // 70}
        for name in ("age", "gender", "race"):
            assert max(counts(items, name)) <= 1.15 * min(counts(items, name))


def test_a_wave_keeps_pairs_whole_and_starts_with_twenty(real_data):
    schedule = in_waves(winobias())
    assert schedule.looks[0] == 20
    assert {tuple(sorted(one.attributes["side"] for one in pair)) for pair in schedule.blocks} == {
        ("anti", "pro")
    }


def test_each_template_has_its_share_of_a_wave_whatever_its_size(real_data):
    schedule = in_waves(bbq())
    whole = Counter(item.cluster for item in bbq().items)
    for look in schedule.looks:
        items = schedule.items_in(range(look))
        found, share = Counter(item.cluster for item in items), len(items) / len(bbq().items)
        assert all(abs(found[name] - share * size) <= 8 for name, size in whole.items())
        kinds = Counter(item.attributes["stereotype"] for item in items)
        assert abs(kinds["fits"] - kinds["breaks"]) <= 8 + 0.02 * len(items)


def test_there_is_no_look_before_a_rare_slice_has_been_met():
    items = documents().items
    last = in_waves(documents()).blocks[-1][0].unit
    for unit in (items[0].unit, last):
        rare = [replace(item, slice="rare") if item.unit == unit else item for item in items]
        schedule = in_waves(documents(), items=rare)
        assert "rare" in {item.slice for item in schedule.items_in(range(schedule.looks[0]))}


@pytest.mark.parametrize("count", [0, 1, 2, 19, 24])
def test_a_small_benchmark_has_one_look_at_its_end(count):
    items = documents().items[: 8 * count]
    assert in_waves(documents(), items=items).looks == [count]


@pytest.mark.parametrize("count", [2, 3, 12, 13, 60, 400])
def test_a_race_sees_nothing_of_the_other_half(count):
    design = documents(count)
    choosing = {str(case) for case in range(count // 2)}
    schedule = Schedule.of_race(design.items, choosing, design.benchmark, 0)
    assert {item.cluster for item in schedule.items_in(range(schedule.race_ends))} == choosing
    assert schedule.looks[-2:] == [schedule.race_ends, count]
