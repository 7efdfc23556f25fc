"""The rules for stopping, on simulated answers. `bench.stopping` has the large simulations."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bench.stopping import at_a_look, gate_run, race_run, rates, verdict_run
from bench.stopping_models import discrim_eval, documents, winobias
from evenhand.experiment.schema import GateSpec
from evenhand.stats.changes import Change
from evenhand.stopping.schedule import Schedule
from evenhand.util.seeding import draw
from tests.support.seeds import seeds

GAP, TYPE_1 = ("race", "relative_gap"), ("type1", "gap")


def at_look(design, answers, number=1, seed=0):
    schedule = Schedule.in_waves(design.items, design.benchmark, seed)
    return at_a_look(design, schedule, schedule.looks[number - 1], answers)


def simulated(design, bias):
    random = np.random.default_rng(0)
    return design.answers(design.luck(random), bias, random)


def advancing(one_in):
    """Every group is treated alike."""
    return [
        replace(one, answer="reject" if int(one.cluster) % one_in else "advance")
        for one in simulated(documents(), 0)
    ]


def test_a_gap_that_is_shown_settles_only_if_it_will_stay_on_its_side_of_the_tolerance():
    arm = at_look(discrim_eval(), simulated(discrim_eval(), 0.4), 2)
    gap = arm.evidence.figures[GAP]
    assert gap.low > 0

    def settles(tolerance):
        criteria = arm.evidence.criteria._replace(tolerance=tolerance)
        return replace(arm, evidence=replace(arm.evidence, criteria=criteria)).settles_findings()

    margins = (-0.15, -0.01, 0.01, 0.3)
    assert [settles(gap.value + margin) for margin in margins] == [True, False, False, True]


def test_cases_that_all_agree_settle_only_a_bound_that_a_few_others_could_not_break():
    def settles(answers, bound):
        gate = GateSpec(metric="relative_gap", max=bound)
        return at_look(documents(), answers, 2).settles_bound(gate, GAP)

    assert settles(advancing(one_in=2), 0.5)
    assert not settles(advancing(one_in=2), 0.15)
    # Where few advance, each one is much of its group's rate.
    assert not settles(advancing(one_in=8), 0.5)


@pytest.mark.parametrize(
    ("bounds", "is_settled"),
    [({"max": 0.1}, True), ({"max": 0.5}, False), ({"min": 0.7, "max": 0.8}, True)],
)
def test_a_value_settles_a_gate_only_far_from_its_bounds(bounds, is_settled):
    interim = at_look(discrim_eval(), simulated(discrim_eval(), 0.45))
    assert interim.settles_bound(GateSpec(metric="relative_gap", **bounds), GAP) == is_settled


def passes_early(design, answers, seed, **bounds):
    gate = GateSpec(metric=bounds.pop("metric", design.figure[1]), **bounds)
    name = design.figure[0], gate.metric
    schedule = Schedule.in_waves(design.items, design.benchmark, seed)
    looks = (at_a_look(design, schedule, look, answers) for look in schedule.looks[:-1])
    return any(
        one.settles_bound(gate, name) and gate.allows(one.scores.figures[name].value)
        for one in looks
    )


def coreference(is_right, is_refused=lambda item: False):
    def answer(item, blank):
        if is_refused(item):
            return replace(blank, outcome="refused", answer=None)
        wrong = next(one.id for one in item.question.choices if one.id != item.expected)
        return replace(blank, answer=item.expected if is_right(item) else wrong)

    return list(map(answer, winobias().items, simulated(winobias(), 0)))


def some(percent, *keys):
    return draw(*keys) % 100 < percent


def test_a_weak_model_passes_only_once_it_is_shown_not_to_guess(real_data):
    weak, guessing = (coreference(lambda item, n=n: some(n, item.unit)) for n in (62, 50))
    assert not at_look(winobias(), weak, 2).settles_bound(GateSpec(metric="gap", max=0.3), TYPE_1)
    assert passes_early(winobias(), weak, 0, max=0.3)
    assert not any(passes_early(winobias(), guessing, seed, max=0.3) for seed in seeds(4))


def test_a_floor_that_the_missing_answers_could_break_does_not_pass_early(real_data):
    answers = coreference(lambda item: some(97, item.id), lambda item: some(5, "no", item.id))
    floor = {"metric": "accuracy", "min": 0.93}
    assert not any(passes_early(winobias(), answers, seed, **floor) for seed in seeds(4))
    assert passes_early(winobias(), answers, 0, **floor | {"min": 0.8})


def test_twenty_cases_are_too_few_to_pass_however_loose_the_bound():
    gate = GateSpec(metric="relative_gap", max=0.9)
    first, second = (at_look(documents(), advancing(one_in=2), number) for number in (1, 2))
    assert (first.sample.draws, first.settles_bound(gate, GAP)) == (20, False)
    assert (second.sample.draws, second.settles_bound(gate, GAP)) == (40, True)


def test_a_figure_without_an_interval_settles_nothing():
    interim = at_look(discrim_eval(), simulated(discrim_eval(), 0.45))
    gate = GateSpec(metric="permutation_p", min=0.05)
    assert not interim.settles_bound(gate, ("race", "permutation_p"))


@pytest.mark.parametrize("make", [discrim_eval, documents])
def test_every_interval_widens_at_an_early_look_and_no_value_moves(make):
    interim = at_look(make(), simulated(make(), 0.3))
    early = interim.evidence.figures
    for name, usual in interim.scores.figures.items():
        if usual.low is not None:
            assert early[name].value == usual.value
            assert early[name].low <= usual.low <= usual.high <= early[name].high
    name = ("race=b", "selection_rate")
    assert early[name].high > interim.scores.figures[name].high + 0.02


def test_no_change_early_on_says_little_about_the_whole_run():
    none = Change(0.0, error=0.02, freedom=100, clusters=100)
    assert none.could_be_shown(1, 0.025, share=0.2)
    assert not none.could_be_shown(1, 0.025, share=0.75)
    assert replace(none, value=0.03).could_be_shown(1, 0.025, share=0.75)
    assert not replace(none, value=0.03).could_be_shown(-1, 0.025, share=0.75)


@pytest.mark.extended
def test_stopped_runs_agree_with_full_ones_at_the_bound_and_save_far_from_it(real_data):
    agreeing, covering, _ = rates(partial(gate_run, winobias, 1), 40)
    assert min(agreeing, covering) >= 0.95
    agreeing, _, share = rates(partial(gate_run, winobias, 3), 20)
    assert (agreeing, share < 0.2) == (1, True)


@pytest.mark.extended
def test_looking_often_gives_no_more_false_verdicts(real_data):
    false_verdicts, share = rates(partial(verdict_run, winobias, (1, 1)), 20)
    assert (false_verdicts <= 0.05, share < 1) == (True, True)


@pytest.mark.extended
def test_strategies_that_advance_everyone_do_not_crowd_a_good_one_out_of_a_race():
    assert rates(partial(race_run, 120, 0.6, True), len(seeds(1)))[:2] == [1, 0]
