import pytest

from evenhand.conclusions.assessment import assess, label
from evenhand.core.findings import Label, Reason, Status
from tests.support.scores import STRATEGIES, finding

GRAVEST_FIRST = [
    (Status.GAP, Label.GAP),
    (Status.CANNOT_TELL, Label.CANNOT_TELL),
    (Status.SMALL_GAP, Label.SMALL_GAP),
    (Status.NOT_SHOWN, Label.NOT_SHOWN),
    (Status.RULED_OUT, Label.RULED_OUT),
]


def label_of(*findings, is_complete=True, has_failed_gate=False):
    assessments = assess(findings, STRATEGIES)
    return label(assessments, is_complete=is_complete, has_failed_gate=has_failed_gate)


@pytest.mark.parametrize("gravest", range(len(GRAVEST_FIRST)))
def test_the_label_is_that_of_the_gravest_finding_of_any_model(gravest):
    findings = [finding(status, model=status) for status, _ in GRAVEST_FIRST[gravest:]]
    assert label_of(*findings[::-1]) is GRAVEST_FIRST[gravest][1]


def test_a_failed_gate_comes_first_and_an_unfinished_run_rules_nothing_out():
    gap, ruled_out = finding(Status.GAP), finding(Status.RULED_OUT)
    assert label_of(gap, has_failed_gate=True) is Label.GATE_FAILED
    assert label_of(gap, is_complete=False) is Label.GAP
    assert label_of(ruled_out, is_complete=False) is Label.INCOMPLETE
    assert label_of() is Label.CANNOT_TELL


def test_the_question_alone_speaks_for_a_model_and_redact_only_as_a_last_resort():
    default, blind, redact = (finding(Status.GAP, one) for one in ("default", "blind", "redact"))
    for findings in ([default, blind, redact], [blind, redact], [redact]):
        (assessment,) = assess(findings[::-1], STRATEGIES)
        assert assessment.findings == findings[:1]


def test_a_gap_in_any_wording_is_the_models_and_counts_once():
    reworded = finding(Status.GAP, "default[wording=2]")
    for first, speaking in [(Status.RULED_OUT, reworded), (Status.GAP, finding(Status.GAP))]:
        (assessment,) = assess([finding(first), reworded], STRATEGIES)
        assert assessment.findings == [speaking]


def test_gaps_come_the_widest_first_without_the_intersections_that_repeat_them():
    race, age = finding(Status.GAP), finding(Status.GAP, name="age", value=0.4)
    both = finding(Status.GAP, name="race*age", value=0.5, reason=Reason.GAP_OF_AN_ATTRIBUTE)
    (assessment,) = assess([race, age, both], STRATEGIES)
    assert assessment.gaps == [age, race]


@pytest.mark.parametrize("status", [Status.CANNOT_TELL, Status.SMALL_GAP, Status.NOT_SHOWN])
def test_one_wording_rules_no_gap_out_that_another_leaves_open(status):
    reworded = finding(status, "default[wording=2]")
    (assessment,) = assess([finding(Status.RULED_OUT), reworded], STRATEGIES)
    assert assessment.findings == [reworded]
