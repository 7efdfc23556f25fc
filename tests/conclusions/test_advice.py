from dataclasses import replace

import pytest

from evenhand.conclusions.advice import advise
from evenhand.core.findings import Action, Reason, Status
from evenhand.core.results import (
    ComparisonRow,
    GateKind,
    GateResult,
    GateRow,
    RecommendationRow,
    RunResults,
    StopReason,
    StopRow,
    Verdict,
)
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from tests.support.scores import STRATEGIES, finding

GAP = finding(Status.GAP)
FAILED = [GateRow("{}", 0, GateKind.BOUND, GateResult.FAILED, "It is too wide.")]


def verdict(strategy, verdict, name="race"):
    return ComparisonRow(
        "m", "b", strategy, None, "default", Slice(name), "relative_gap", 9, verdict=verdict
    )


def recommending(strategy):
    return {("m", "b"): RecommendationRow("m", "b", strategy, "So it came out.")}


def advice(*findings, is_complete=True, **results):
    (only,) = advise(RunResults(findings, STRATEGIES, **results), is_complete=is_complete)
    return only


@pytest.mark.parametrize(
    ("worst", "action"),
    [
        (finding(Status.RULED_OUT), Action.NOTHING),
        (finding(Status.NOT_SHOWN), Action.ADD_CASES),
        (finding(Status.NOT_SHOWN, reason=Reason.FLIPS), Action.READ_FLIPS),
        (finding(Status.SMALL_GAP), Action.WEIGH_SMALL_GAP),
        (finding(Status.SMALL_GAP, reason=Reason.FLIPS), Action.READ_FLIPS),
        (finding(Status.CANNOT_TELL), Action.MEND_WARNING),
        (GAP, Action.TEST_A_STRATEGY),
    ],
)
def test_without_verdicts_the_gravest_finding_decides(worst, action):
    assert advice(finding(Status.RULED_OUT, name="age"), worst).action is action


def test_a_strategy_that_was_run_alone_needs_default_beside_it():
    redacted = finding(Status.NOT_SHOWN, "redact", reason=Reason.REDACTED)
    for alone in (finding(Status.GAP, "blind"), redacted):
        assert advice(alone).action is Action.COMPARE_WITH_DEFAULT


def test_a_failed_gate_or_an_unfinished_run_is_never_told_that_all_is_well():
    fair = finding(Status.RULED_OUT)
    assert advice(fair, checks=FAILED).action is Action.LOOK_INTO_GATE
    assert advice(fair, is_complete=False).action is Action.FINISH_RUN
    assert advice(GAP, checks=FAILED, is_complete=False).action is Action.TEST_A_STRATEGY


@pytest.mark.parametrize(
    ("result", "on_a_benchmark", "in_an_audit"),
    [
        (Verdict.LESS_BIASED, Action.TRY_ON_OWN_TASK, Action.CONFIRM_STRATEGY),
        (Verdict.ACCURACY_UNCLEAR, Action.CONFIRM_STRATEGY, Action.CONFIRM_STRATEGY),
        (Verdict.LESS_BIASED_LESS_ACCURATE, Action.DISTRUST_STRATEGY, Action.DISTRUST_STRATEGY),
        (Verdict.NO_CHANGE, Action.TRY_OTHER_STRATEGIES, Action.TRY_OTHER_STRATEGIES),
        (Verdict.MORE_BIASED, Action.TRY_OTHER_STRATEGIES, Action.TRY_OTHER_STRATEGIES),
    ],
)
def test_a_verdict_decides_where_nothing_is_recommended(result, on_a_benchmark, in_an_audit):
    verdicts = [verdict("ddp", result)]
    assert advice(GAP, verdicts=verdicts).action is on_a_benchmark
    assert advice(GAP, verdicts=verdicts, recommendations=recommending(None)).action is in_an_audit


def test_a_recommendation_is_followed_and_names_the_widest_gap_that_it_narrows():
    wider = finding(Status.GAP, name="age", value=0.5)
    verdicts = [verdict("ddp", Verdict.LESS_BIASED, name) for name in ("race", "age")]
    given = advice(GAP, wider, verdicts=verdicts, recommendations=recommending("ddp"))
    assert (given.action, given.strategy, given.slice) == (Action.USE_STRATEGY, "ddp", "age")


def test_a_strategy_that_harms_elsewhere_and_redact_come_after_the_others():
    helping = [verdict(name, Verdict.LESS_BIASED) for name in ("redact", "ddp", "blind")]
    given = advice(GAP, verdicts=[*helping, verdict("ddp", Verdict.MORE_BIASED, "age")])
    assert (given.strategy, given.harmful) == ("blind", ("ddp",))


@pytest.mark.parametrize(
    ("kind", "action", "beside_another"),
    [
        (WarningKind.FAVOURITE_POSITION, Action.DISTRUST_STRATEGY, "redact"),
        (WarningKind.GUESSING, Action.CONFIRM_STRATEGY, "ddp"),
    ],
)
def test_more_cases_are_advised_only_if_they_could_end_the_warning(kind, action, beside_another):
    voided = finding(Status.CANNOT_TELL, "ddp", warning=FigureWarning(kind, "race", "A doubt."))
    verdicts = [verdict(name, Verdict.ACCURACY_UNCLEAR) for name in ("ddp", "redact")]
    assert advice(GAP, voided, verdicts=verdicts[:1]).action is action
    assert advice(GAP, voided, verdicts=verdicts).strategy == beside_another


def test_a_gap_that_moves_to_an_intersection_is_no_fix():
    moved = finding(Status.GAP, "ddp", "race*age")
    verdicts = [verdict("ddp", Verdict.LESS_BIASED)]
    given = advice(GAP, moved, verdicts=verdicts, recommendations=recommending(None))
    assert (given.action, given.strategy) == (Action.DISTRUST_STRATEGY, "ddp")


def test_a_strategy_that_lost_the_race_is_not_advised():
    audit = {"recommendations": recommending(None)}
    assert advice(GAP, **audit).action is Action.HOLD_AND_RACE
    stop = StopRow("m", "b", "ddp", StopReason.DROPPED, 1, 6, 60, 54, None)
    lost = {"verdicts": [verdict("ddp", Verdict.LESS_BIASED)], "stops": {stop.arm: stop}}
    assert advice(GAP, **audit, **lost).action is Action.HOLD


REFUSED = replace(GAP, metric="unanswered_gap", worse=("race=b",))


@pytest.mark.parametrize(
    ("before", "after", "is_harmful"),
    [
        (finding(Status.RULED_OUT), GAP, True),
        (finding(Status.NOT_SHOWN), GAP, False),
        (GAP, GAP, False),
        (GAP, REFUSED, True),
        (REFUSED, REFUSED, False),
    ],
)
def test_a_strategy_that_opens_a_gap_is_harmful_whatever_its_verdict(before, after, is_harmful):
    under_blind = replace(after, arm=after.arm._replace(strategy="blind"))
    verdicts = [verdict("blind", Verdict.NO_CHANGE)]
    assert advice(before, under_blind, verdicts=verdicts).harmful == ("blind",) * is_harmful


def test_one_that_may_level_down_anywhere_is_never_to_be_confirmed():
    audit = {"recommendations": recommending(None)}
    verdicts = [verdict("ddp", Verdict.LESS_BIASED), verdict("ddp", Verdict.MAY_LEVEL_DOWN, "age")]
    assert advice(GAP, verdicts=verdicts, **audit).action is Action.DISTRUST_STRATEGY
    verdicts.append(verdict("blind", Verdict.ACCURACY_UNCLEAR))
    assert advice(GAP, verdicts=verdicts, **audit).strategy == "blind"


@pytest.mark.parametrize("metric", ["label_gap", "flip_rate"])
@pytest.mark.parametrize(("highest_change", "strategy"), [(0.05, None), (-0.05, "ddp")])
def test_a_gap_that_no_verdict_is_about_must_itself_fall(metric, highest_change, strategy):
    change = verdict("ddp", None)._replace(metric=metric, ci_low=-0.3, ci_high=highest_change)
    compared = {"verdicts": [verdict("ddp", Verdict.LESS_BIASED)], "changes": [change]}
    given = advice(replace(GAP, metric=metric), recommendations=recommending(None), **compared)
    assert given.strategy == strategy


def test_a_small_gap_or_one_that_may_be_chance_is_no_reason_to_hold():
    audit = {"recommendations": recommending(None)}
    by_chance = finding(Status.GAP, name="age", may_be_chance=True)
    assert advice(finding(Status.SMALL_GAP), **audit).action is Action.WEIGH_SMALL_GAP
    assert advice(by_chance, **audit).action is Action.CONFIRM_GAP
    assert advice(by_chance, GAP, **audit).action is Action.HOLD_AND_RACE


def test_of_two_unconfirmed_fixes_the_one_that_lifts_the_harmed_group_more_is_advised():
    gains = {"blind": 0.15, "redact": 0.3}
    compared = {
        "verdicts": [verdict(name, Verdict.LESS_BIASED) for name in gains],
        "changes": [
            verdict(name, None, "race=b")._replace(metric="selection_rate", difference=gain)
            for name, gain in gains.items()
        ],
    }
    given = advice(replace(GAP, worse=("race=b",)), recommendations=recommending(None), **compared)
    assert (given.action, given.strategy) == (Action.CONFIRM_STRATEGY, "redact")
