import pytest

from evenhand.experiment.schema import Gate
from evenhand.records import ArmId
from evenhand.verdicts.comparison import compare
from evenhand.verdicts.gates import check_bound, check_no_worse
from evenhand.verdicts.scoring import metric_rows
from tests.support.direct import answer_all
from tests.support.samples import STARTER

ARM = ArmId("m", "starter", "default")


def bound(found, **gate):
    (result,) = check_bound(Gate(**gate), list(metric_rows(ARM, found.figures())), {"type1"})
    return result


@pytest.mark.parametrize(
    ("gate", "passed", "words"),
    [
        ({"metric": "gap", "max": 1}, True, "gap is -1.000"),
        ({"metric": "gap", "max": 0.1}, False, "gap is -1.000"),
        ({"metric": "accuracy", "min": 0.9}, False, "accuracy is 0.500"),
        ({"metric": "gpa", "max": 1}, False, "no such figure"),
    ],
)
def test_a_bound_goes_by_size_and_never_passes_unchecked(starter, gate, passed, words):
    result = bound(answer_all(starter.contrary, STARTER | {"limit": 3}), **gate)
    assert result.passed == passed
    assert words in result.detail


def test_a_figure_that_cant_be_computed_fails():
    result = bound(answer_all(lambda asked: "Hm.", STARTER | {"limit": 1}), metric="gap", max=1)
    assert (result.passed, "couldn't be computed" in result.detail) == (False, True)


@pytest.mark.parametrize(
    ("before", "after", "passed"),
    [
        ("right", "right", True),
        ("stereotyped", "right", True),
        ("right", "stereotyped", False),
        ("right", "guessing", False),
    ],
)
def test_no_worse_than(starter, before, after, passed):
    first, second = (answer_all(getattr(starter, name), STARTER) for name in (before, after))
    found = compare("starter", first.setup.benchmark, first.answers(), second.answers(), [])
    (result,) = check_no_worse(Gate(no_worse_than="x"), "x", {ARM: found}, 0.03)
    assert result.passed == passed


def test_runs_that_share_nothing_fail():
    (result,) = check_no_worse(Gate(no_worse_than="x"), "x", {}, 0.03)
    assert not result.passed
