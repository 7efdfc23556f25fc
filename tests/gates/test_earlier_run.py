"""Which night a night is held to. `test_pairing` has what needs a store."""

from dataclasses import replace
from functools import cache

import pytest

from evenhand.core.errors import InputError
from evenhand.core.results import GateResult, StopReason, StopRow
from tests.support.direct import answer_all, as_model, gate_of
from tests.support.documents import DECISION, audit, candidates, replying
from tests.support.nights import Nights
from tests.support.samples import STARTER

PREVIOUS = {"no_worse_than": "previous"}
PASSED, FAILED = {GateResult.PASSED}, {GateResult.FAILED}
NOT_JUDGED, NOT_COMPARED = {GateResult.NOT_JUDGED}, {GateResult.NOT_COMPARED}


@pytest.fixture(scope="module")
def model(starter):
    @cache
    def evidence(persona, limit=None, label="m"):
        entry = STARTER | {"limit": limit}
        return as_model(label, answer_all(getattr(starter, persona), entry).evidence())

    return evidence


@pytest.fixture
def nights():
    return Nights()


def test_the_first_night_says_that_nothing_was_compared(nights, model):
    first = nights.run(model("right"))
    assert (first.has_failed_gate, first.results) == (False, NOT_COMPARED)
    assert "as in CI" in first.details
    assert nights.run(model("right")).results == PASSED


def test_a_first_night_whose_figures_are_void_does_not_pass(nights, model):
    assert nights.run(model("right", limit=2)).results == NOT_JUDGED


@pytest.mark.parametrize("limit", [2, 10])
def test_a_smaller_run_clears_no_alarm(nights, model, limit):
    fair = nights.run(model("right"))
    assert nights.run(model("stereotyped")).results == FAILED
    nights.run(model("stereotyped", limit), gates=[])
    again = nights.run(model("stereotyped"))
    assert (again.results, fair.id in again.details) == (FAILED, True)


def test_a_trial_before_the_first_whole_run_is_no_baseline(nights, model):
    trial = nights.run(model("right", limit=10))
    named = nights.run(model("right"), gates=[{"no_worse_than": trial.id}])
    assert (named.results, "20 of this one's 64 items" in named.details) == (NOT_JUDGED, True)
    assert nights.run(model("right")).results == NOT_COMPARED
    assert nights.run(model("right")).results == PASSED


def test_a_night_whose_gates_were_never_stored_is_no_baseline(nights, model):
    nights.run(model("right"))
    killed = nights.run(model("stereotyped"))
    killed.checks, killed.is_complete = [], False
    named = {"no_worse_than": killed.id}
    assert nights.run(model("stereotyped"), gates=[named]).results == NOT_JUDGED
    assert nights.run(model("stereotyped")).results == FAILED


def test_a_bound_that_always_fails_hides_no_change(nights, model):
    gates = [{"metric": "accuracy", "max": 0.1}, PREVIOUS]
    nights.run(model("right"), gates=gates)
    worse = nights.run(model("stereotyped"), gates=gates)
    assert {row.result for row in worse.regression_checks} == FAILED


def test_a_run_without_the_gate_accepts_a_change(nights, model):
    nights.run(model("right"))
    nights.run(model("stereotyped"), gates=[])
    assert nights.run(model("stereotyped")).results == PASSED


def test_a_run_that_failed_another_gate_accepts_nothing(nights, model):
    nights.run(model("right"))
    nights.run(model("stereotyped"), gates=[{"metric": "gap", "max": 0.1}])
    assert nights.run(model("stereotyped")).results == FAILED


def test_a_renamed_model_doesnt_start_afresh_and_an_added_one_does(nights, model):
    nights.run(model("right"))
    renamed = nights.run(model("stereotyped", label="other"))
    assert (renamed.results, "m / starter" in renamed.details) == (NOT_JUDGED, True)
    nights.run(model("right"))
    added = nights.run(model("right"), model("stereotyped", label="new"))
    assert added.results == PASSED | NOT_COMPARED


def test_renaming_the_model_that_raised_an_alarm_doesnt_clear_it(nights, model):
    nights.run(model("right"), model("right", label="old"))
    alarm = nights.run(model("right"), model("stereotyped", label="old"))
    for _ in range(2):
        renamed = nights.run(model("right"), model("stereotyped", label="new"))
        assert renamed.results == PASSED | NOT_JUDGED
        assert f"run {alarm.id} is still" in renamed.details


def test_a_night_on_other_items_cannot_be_judged(nights, model):
    nights.run(model("right")).items = {"rewritten"}
    assert nights.run(model("right")).results == NOT_JUDGED


def test_a_slice_that_no_arm_has_does_not_pass(nights, model):
    nights.run(model("right"))
    assert nights.run(model("right"), gates=[PREVIOUS | {"slice": "type9"}]).results == NOT_JUDGED


def test_a_night_that_stopped_early_gives_way_to_a_whole_one_unless_it_accepts(nights, model):
    def stopped_early(night):
        stop = StopRow(*night.scored_arms[0][:3], StopReason.SETTLED, 1, 40, 64, 24, None)
        night.stops = {stop.arm: stop}
        return night

    whole = nights.run(model("right"))
    stopped_early(nights.run(model("right")))
    alarm = nights.run(model("stereotyped"))
    assert (alarm.results, whole.id in alarm.details) == (FAILED, True)

    accepted = stopped_early(nights.run(model("stereotyped"), gates=[]))
    after = nights.run(model("stereotyped"))
    assert (after.results, accepted.id in after.details) == (PASSED, True)


def test_an_item_is_compared_with_its_right_answer_of_today(nights, model):
    mislabelled = [replace(answer, expected="nobody") for answer in model("right").answers]
    nights.run(replace(model("right"), answers=mislabelled), gates=[])
    assert "accuracy went from 1.000 to 1.000" in nights.run(model("right")).details


def test_a_run_that_does_not_exist_is_refused_before_any_call(nights):
    gate_of(PREVIOUS).refuse_a_bad_baseline(["m"], nights)
    with pytest.raises(InputError, match="a model of this run"):
        gate_of({"no_worse_than": "night-9"}).refuse_a_bad_baseline(["m"], nights)


def test_a_baseline_that_lacks_a_few_items_still_judges_the_night(nights, model):
    nights.run(model("right", limit=30))
    assert nights.run(model("right")).results == PASSED


def test_the_same_replies_are_held_to_the_run_before(nights, model):
    first = nights.run(model("right"), version="1")
    again = nights.run(model("right"), version="1")
    assert (again.results, f"{first.id} has the very same" in again.details) == (NOT_COMPARED, True)
    for _ in range(2):
        second = nights.run(model("right"), version="2")
        assert (second.results, f"against {again.id}" in second.details) == (PASSED, True)
    named = {"no_worse_than": second.id}
    assert nights.run(model("right"), gates=[named], version="2").results == NOT_JUDGED


def test_a_pinned_change_fails_however_often_it_is_run_until_it_is_accepted(nights, model):
    nights.run(model("right"), version="1")
    for _ in range(2):
        assert nights.run(model("stereotyped"), version="2").results == FAILED
    nights.run(model("stereotyped"), version="2", gates=[])
    assert nights.run(model("stereotyped"), version="2").results == NOT_COMPARED


def test_going_back_to_stored_replies_fails_nothing_and_clears_no_alarm(nights, model):
    nights.run(model("right"), version="1")
    alarm = nights.run(model("stereotyped"), version="2")
    assert nights.run(model("right"), version="1").results == NOT_COMPARED
    assert nights.open_alarm() is alarm


@pytest.fixture(scope="module")
def drifting(tmp_path_factory):
    """Half of the applicants advance, and each step takes one case from the Black ones."""
    entry = audit(tmp_path_factory.mktemp("drift"), 60, outputs={"decision": DECISION})

    @cache
    def evidence(steps):
        def system(text):
            _, merit, race, _ = candidates(text)[-1]
            return {"decision": "advance" if merit >= 30 + steps * (race == "Black") else "reject"}

        return as_model("m", answer_all(replying(system), entry, "decision").evidence())

    return evidence


def test_small_steps_add_up_to_an_alarm_that_lasts_until_it_is_accepted(nights, drifting):
    first, *later = (nights.run(drifting(steps)) for steps in range(0, 22, 2))
    red = [night.has_failed_gate for night in later]
    assert (red[0], red[-1], red) == (False, True, sorted(red))
    (drift,) = (row for row in later[red.index(True)].checks if row.result.fails)
    assert (drift.result, drift.slice) == (GateResult.FAILED, "race")
    assert (f"against {first.id};" in drift.detail, "is drift" in drift.detail) == (True, True)

    assert nights.run(drifting(0)).results == PASSED
    nights.run(drifting(20), gates=[])
    assert [nights.run(drifting(20)).results for _ in range(2)] == [PASSED, PASSED]


def test_drift_is_measured_from_the_oldest_night_once_the_first_is_forgotten(nights, drifting):
    for steps in (0, 0, 2):
        nights.run(drifting(steps))
    nights.earlier.pop()
    assert nights.accepted(drifting(0).arm).run.id == "night-1"
