"""What each kind of gate, and a strategy's verdict, asks of an interim analysis."""

from dataclasses import replace

import pytest

from bench.stopping import at_a_look
from bench.stopping_models import documents
from evenhand.conclusions.comparison import Extent
from evenhand.conclusions.evidence import RunEvidence
from evenhand.core.records import Answer
from evenhand.core.results import EARLY_LEVEL, GateResult
from evenhand.stopping.analysis import InterimAnalysis
from evenhand.stopping.schedule import Schedule
from tests.support.direct import gate_of, gated_run
from tests.support.nights import Nights

DESIGN = documents()
SCHEDULE = Schedule.in_waves(DESIGN.items, DESIGN.benchmark, seed=0)
FIRST, LATE, END = (SCHEDULE.looks[number] for number in (0, -2, -1))
BOUND = {"metric": "relative_gap", "max": 0.3}


def arm(look, *, is_biased, tolerance=0.05, **labels):
    """Advances four in five, and none of one race if it is biased."""

    def answer(item):
        is_held_back = is_biased and item.attributes["race"] == "b"
        label = "advance" if int(item.cluster) % 5 and not is_held_back else "reject"
        return Answer(item.id, item.slice, item.cluster, item.attributes, "answered", answer=label)

    interim = at_a_look(DESIGN, SCHEDULE, look, list(map(answer, DESIGN.items)))
    evidence = interim.evidence
    criteria = evidence.criteria._replace(tolerance=tolerance)
    labelled = replace(evidence, arm=evidence.arm._replace(**labels), criteria=criteria)
    return replace(interim, evidence=labelled)


def gated(*arms, history=None):
    interim = {one.evidence.arm: one for one in arms}
    extents = {name: Extent(one.sample.share, EARLY_LEVEL) for name, one in interim.items()}
    evidence = RunEvidence(extents, lambda name: interim[name].evidence)
    whole = gated_run(*(one.evidence for one in arms), history=history)
    return replace(whole, evidence=evidence, interim=interim.__getitem__)


def is_settled(*arms, gates=(), baselines=None, history=None):
    """Of the last arm."""
    run = gated(*arms, history=history)
    models = dict.fromkeys(name.model for name in run.arms)
    typed = [gate_of(keys, *models) for keys in gates]
    return InterimAnalysis(run, run.interim, typed, baselines or {}).is_settled(run.arms[-1:])


def test_without_a_gate_an_arm_goes_on_until_its_findings_are_settled():
    assert not is_settled(arm(FIRST, is_biased=False))
    assert not is_settled(arm(LATE, is_biased=False, tolerance=0.01))
    assert is_settled(arm(LATE, is_biased=False, tolerance=0.3))
    assert is_settled(arm(LATE, is_biased=True, tolerance=0.3))


def test_a_bound_fails_at_once_and_passes_later():
    assert is_settled(arm(FIRST, is_biased=True), gates=[BOUND])
    assert not is_settled(arm(FIRST, is_biased=False), gates=[BOUND])
    assert is_settled(arm(LATE, is_biased=False), gates=[BOUND])


@pytest.mark.parametrize("keys", [BOUND, {"no_worse_than": "previous"}])
def test_a_gate_on_another_arm_asks_nothing(keys):
    elsewhere = keys | {"strategy": "ddp"}
    assert is_settled(arm(LATE, is_biased=False, tolerance=0.3), gates=[elsewhere])


def test_a_run_that_was_cut_short_before_its_bound_was_settled_passes_nothing():
    checks = gate_of(BOUND).check(gated(arm(FIRST, is_biased=False)))
    assert {check.result for check in checks} == {GateResult.NOT_JUDGED}


@pytest.mark.parametrize(
    ("look", "is_biased", "settles"),
    [(FIRST, True, True), (FIRST, False, False), (LATE, False, True)],
)
def test_no_worse_than_fails_at_once_and_passes_later(look, is_biased, settles):
    tonight, main = arm(look, is_biased=is_biased), arm(look, is_biased=False, model="main")
    assert is_settled(main, tonight, gates=[{"no_worse_than": "main"}]) == settles

    nights = Nights()
    nights.run(arm(END, is_biased=False).evidence)
    nights.begin(tonight.evidence)
    assert is_settled(tonight, gates=[{"no_worse_than": "previous"}], history=nights) == settles


def test_a_night_that_has_improved_is_asked_whole_to_be_the_next_baseline():
    nights, tonight = Nights(), arm(LATE, is_biased=False)
    last_night = nights.run(arm(END, is_biased=True).evidence)
    nights.begin(tonight.evidence)
    assert not is_settled(tonight, gates=[{"no_worse_than": "previous"}], history=nights)
    assert is_settled(tonight, gates=[{"no_worse_than": last_night.id}], history=nights)


def test_a_strategy_goes_on_until_its_verdict_is_settled():
    def settles(look):
        default, tried = arm(look, is_biased=False), arm(look, is_biased=False, strategy="blind")
        return is_settled(default, tried, baselines={tried.evidence.arm: default.evidence.arm})

    assert (settles(FIRST), settles(LATE)) == (False, True)


@pytest.mark.parametrize("baseline", ["previous", "main"])
def test_a_gate_on_a_slice_that_an_arm_lacks_does_not_hold_it_up(baseline):
    main, new = (arm(LATE, is_biased=True, model=label) for label in ("main", "new"))
    gate = gate_of({"no_worse_than": baseline, "slice": "type1"}, "main", "new")
    assert gate.stopping_rule(gated(main, new))(new.evidence.arm) is None
