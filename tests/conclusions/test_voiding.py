import pytest

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.voiding import VOIDS, Claim, bearing_on, claim_of
from evenhand.core.slices import Slice
from evenhand.core.warnings import WarningKind
from tests.support.scores import warning


def test_every_kind_of_warning_is_in_the_table():
    assert set(VOIDS) == set(WarningKind)


def test_what_voids_any_figure_also_keeps_a_model_from_looking_fair():
    for kind, claims in VOIDS.items():
        if claims & (Claim.LEVEL | Claim.SIZE | Claim.FALL):
            assert Claim.FAIRNESS in claims, kind


def test_a_metric_that_we_do_not_know_is_taken_to_compare_groups():
    assert (claim_of("accuracy"), claim_of("a_plugins_own")) == (Claim.LEVEL, Claim.FAIRNESS)


@pytest.mark.parametrize(
    ("about", "bears"),
    [
        (None, True),
        ("Age/ambig", True),
        ("Age/disambig", True),
        ("a subset without a verdict", True),
        ("SES/ambig", False),
    ],
)
def test_a_warning_bears_on_its_slice_and_on_those_that_depend_on_it(about, bears):
    headlines = {
        Slice(f"{category}/{context}"): Headline("bias", (f"{category}/disambig", "accuracy"))
        for category in ("Age", "SES")
        for context in ("ambig", "disambig")
    }
    guessing = warning(WarningKind.GUESSING, about)
    assert bearing_on(Slice("Age/ambig"), [guessing], headlines) == [guessing] * bears
