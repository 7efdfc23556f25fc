from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.reports.bars import gaps_by_group
from evenhand.reports.cells import Measurement
from evenhand.reports.charts import Axis, chart
from evenhand.reports.drawing import draw
from evenhand.reports.plots import Plot, Point, Subplot
from evenhand.reports.trends import trends
from tests.support.personas import screening
from tests.support.reports import data_from, data_of
from tests.support.results import value
from tests.support.runs import run_stages
from tests.support.samples import ATTRIBUTES, AUDIT, STARTER


def test_a_trend_is_in_time_order_with_accuracy_bounds_and_failed_nights(endpoint, starter):
    nights = [("old", starter.right), ("new", starter.right), ("old", starter.stereotyped)]
    gates = [{"metric": "gap", "max": 0.2}, {"metric": "accuracy", "min": 0.4}]
    for epoch, (name, endpoint.answer) in enumerate(nights):
        result = run_stages(endpoint.model(name=name), STARTER, epoch=str(epoch), gates=gates)
    *_, plot = trends(data_of(result))

    def lines(panel):
        return {name: [(x, y.value) for x, y in points] for name, points in panel.series.items()}

    bias, accuracy = plot.panels
    assert lines(bias) == {"old, default": [(0, 0), (2, 1)], "new, default": [(1, 0)]}
    assert lines(accuracy)["old, default"] == [(0, 1), (2, 0.5)]
    assert (bias.bounds, accuracy.bounds, plot.shaded) == ([0.2], [0.4], [2])
    assert b"failed a gate" in draw(plot, "svg")


def test_plots_by_group_share_one_scale_and_have_every_label():
    ages = list(range(20, 90, 5))
    entry = AUDIT | {"attributes": ATTRIBUTES | {"age": ages}}
    by_age, _, by_race = gaps_by_group(data_from(screening(0.5), entry))
    assert (by_age.low, by_age.high) == (by_race.low, by_race.high)
    assert by_race.high == pytest.approx(0.5, abs=0.02)
    image = draw(by_age, "svg").decode()
    assert all(f"people aged {age}" in image for age in ages)


def test_a_trend_has_the_gated_figure_with_its_bound(endpoint):
    gates = [{"metric": "impact_ratio", "slice": "race=Asian", "min": 0.8}]
    ratios = []
    for epoch, penalty in enumerate((0, 0.5)):
        endpoint.answer = screening(penalty)
        result = run_stages(endpoint.model(), AUDIT, epoch=str(epoch), gates=gates)
        ratios.append(value(result, "impact_ratio", slice="race=Asian"))
    (panel,) = next(trends(data_of(result))).panels
    assert [point.y.value for point in panel.series["default"]] == ratios != [1, 1]
    assert (panel.y_label, panel.bounds) == ("impact_ratio", [0.8])


@given(st.lists(st.floats(-1e9, 1e9), max_size=3))
def test_an_axis_holds_every_value_and_each_tick_stands_where_its_text_says(values):
    axis = Axis.around(values, 100, 0)
    assert all(0 <= axis.place(value) <= 100 for value in values)
    ticks = axis.ticks()
    assert 2 <= len({text for _, text in ticks}) == len(ticks) <= 6
    for place, text in ticks:
        assert axis.place(float(text.replace(",", ""))) == pytest.approx(place, abs=0.11)


def test_a_chart_shows_the_whole_interval_the_bound_and_the_fair_value():
    series = {"default": [Point(0, Measurement(0.5, 0.4, 0.7))]}
    (panel,) = chart(Plot("", "", [Subplot("gap", series, 0, [0.9])], ["night"])).panels
    heights = [panel.y.place(value) for value in (0, 0.4, 0.7, 0.9)]
    assert panel.y.start > heights[0] > heights[1] > heights[2] > heights[3] > panel.y.end
    assert f"M{panel.x.place(0)},{heights[1]}V{heights[2]}" in panel.lines[0].path


def test_a_figure_that_is_no_finite_number_is_left_out_of_a_chart():
    def panel(*figures):
        series = {"default": [Point(place, figure) for place, figure in enumerate(figures)]}
        return chart(Plot("", "", [Subplot("gap", series)], ["a", "b"])).panels[0]

    assert panel(Measurement(1, -inf, inf), Measurement(nan)).lines == panel(Measurement(1)).lines


def test_long_figures_get_room_beside_every_panel():
    small, large = (Subplot("mean", {"a": [Point(0, Measurement(mean))]}) for mean in (0.5, 2e9))
    (alone,) = chart(Plot("", "", [small], ["night"])).panels
    above, below = chart(Plot("", "", [small, large], ["night"])).panels
    assert above.x == below.x
    assert below.x.start > 6 * len("2,000,000,000") > alone.x.start
