"""Each number in a sentence or a plot is its stored value, to digits that keep differences true."""

import re
from random import Random

import pytest

from evenhand.benchmarks.words import apart
from evenhand.core.findings import Finding, Status
from evenhand.core.records import ArmId
from evenhand.core.results import GateKind, GateResult, GateRow, MetricRow
from evenhand.core.slices import Slice
from evenhand.reports.bars import first_plot
from evenhand.reports.cells import Measurement
from evenhand.reports.words.opening import opening
from tests.support.documents import DECISION
from tests.support.reports import data_with

NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?%?(?<!,)")
NAMES = ["apr", "a", "Offer {0}", "to advance, or not", "%s"]
GROUPS = ["none", "maternity", "a carer", "I/O", "{x}"]


def read(text):
    """Each number, with half a unit of its last digit."""
    for shown in NUMBER.findall(re.sub("“.*?”", "", text)):
        scale = 0.01 if shown.endswith("%") else 1
        digits = len(shown.rstrip("%").partition(".")[2])
        yield float(shown.rstrip("%").replace(",", "")) * scale, scale * 10**-digits / 2


def assert_shows(text, *stored):
    shown = list(read(text))
    assert len(shown) == len(stored), text
    for (value, error), true in zip(shown, stored, strict=True):
        assert abs(value - true) <= error * 1.000001, text
    return [value for value, _ in shown]


def assert_differences_hold(shown, stored, best):
    for value, true in zip(shown, stored, strict=True):
        assert value - shown[best] == pytest.approx(true - stored[best], rel=0.101)


@pytest.mark.parametrize("seed", range(200))
def test_on_any_scale_and_with_any_names(seed):
    random = Random(seed)
    name, (top, *behind) = random.choice(NAMES), random.sample(GROUPS, random.randint(2, 4))
    output = random.choice([DECISION, {"better": "higher"}, {"better": "lower"}])
    is_share, sign = output is DECISION, -1 if output.get("better") == "lower" else 1
    best = random.uniform(0.05, 1) * (1 if is_share else 10 ** random.uniform(-6, 7))
    gaps = sorted((0.9 * 10 ** random.uniform(-3, 0) for _ in behind), reverse=True)
    levels = [best * (1 - sign * gap) for gap in gaps]
    low, high, bound = gaps[0] / 3, min(1, gaps[0] + 0.05), gaps[0] * random.uniform(0.9, 0.9999)
    bound = float(f"{bound:.5g}")

    arm = ArmId("m", "decisions", "default", name)
    *worse, favoured = groups = [Slice(f"disclosure={group}") for group in (*behind, top)]
    metric = "selection_rate" if is_share else "mean"
    figures = [
        MetricRow(*arm, group, metric, value, value, value, 9)
        for group, value in zip(groups, [*levels, best], strict=True)
    ]
    of_gap = "relative_gap", gaps[0], low, high
    gap = Finding(arm, Slice("disclosure"), Status.GAP, *of_gap, worse=tuple(worse), best=favoured)
    check = GateRow("", 0, GateKind.BOUND, GateResult.FAILED, "", arm, gap.slice, *of_gap[:2])
    entry = {"name": "decisions", "documents": "gone", "outputs": {name: output}}
    entry["attributes"] = {"disclosure": {group: {"note": group} for group in (top, *behind)}}
    gates = [{"metric": "relative_gap", "max": bound}]
    first = opening(data_with(entry, [gap], figures, checks=[check], gates=gates))

    (sentence,) = first.answers["Who is treated worse?"]
    in_order = [levels[0], best, *levels[1:]]
    assert_differences_hold(assert_shows(sentence, *in_order), in_order, best=1)
    assert all(f"“{group}”" in sentence for group in (top, *behind))
    assert_shows(*first.answers["How sure is that?"], low, high, 0.95)
    held = bound, gaps[0]
    assert_differences_hold(assert_shows(first.alarms[0].sentence, *held), held, best=0)
    (bars,) = first_plot(first).blocks.values()
    labels = assert_shows(" ".join(bar.text for bar in bars), *levels, best)
    assert_differences_hold(labels, [*levels, best], best=-1)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((0.0534, 0.0474), ["0.053", "0.047"]),
        ((0.46, 0.44), ["0.46", "0.44"]),
        ((6.62, 2.63), ["6.6", "2.6"]),
        ((52000.4, 52000.1), ["52,000.4", "52,000.1"]),
        ((0.3, 0.1 + 0.2), ["0.3", "0.3"]),
    ],
)
def test_no_more_digits_than_it_takes(values, shown):
    assert list(map(apart(values[0], values[1:], as_shares=False), values)) == shown


def test_a_table_shows_a_tiny_mean():
    assert Measurement(0.000534, 0.0004, 0.0006).text() == "0.00053"
