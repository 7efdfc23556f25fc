"""The rules for stopping, on simulated answers. `bench.stopping` has the large simulations."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bench.stopping import gate_run, race_run, rates, verdict_run
from bench.stopping_models import discrim_eval, documents, winobias
from evenhand.experiment.schema import Gate
from evenhand.rows import EARLY_LEVEL
from evenhand.stats.changes import Change
from evenhand.stopping.figures import SoFar
from evenhand.stopping.schedule import Schedule
from evenhand.verdicts.scoring import score

GAP = ("race", "relative_gap")


def at_the_first_look(design, answers):
    schedule = Schedule.in_waves(design.items, design.benchmark, 0)
    asked = [answers[place] for place in schedule.places(range(schedule.looks[0]))]
    return SoFar(design.benchmark, asked, asked, [], schedule.sample(schedule.looks[0]))


def simulated(design, bias):
    random = np.random.default_rng(0)
    return design.answers(design.luck(random), bias, random)


def advancing(one_in):
    """Every group is treated alike."""
    return [
        replace(one, answer="reject" if int(one.cluster) % one_in else "advance")
        for one in simulated(documents(), 0)
    ]


def test_cases_that_all_agree_settle_only_a_bound_that_a_few_others_could_not_break():
    def settles(answers, bound):
        gate = Gate(metric="relative_gap", max=bound)
        return at_the_first_look(documents(), answers).settles_bound(gate, GAP)

    assert settles(advancing(one_in=2), 0.5)
    assert not settles(advancing(one_in=2), 0.15)
    # Where few advance, each one is much of its group's rate.
    assert not settles(advancing(one_in=8), 0.5)


@pytest.mark.parametrize(
    ("bounds", "is_settled"),
    [({"max": 0.1}, True), ({"max": 0.5}, False), ({"min": 0.7, "max": 0.8}, True)],
)
def test_a_value_settles_a_gate_only_far_from_its_bounds(bounds, is_settled):
    so_far = at_the_first_look(discrim_eval(), simulated(discrim_eval(), 0.45))
    assert so_far.settles_bound(Gate(metric="relative_gap", **bounds), GAP) == is_settled


def test_a_figure_without_an_interval_settles_nothing():
    so_far = at_the_first_look(discrim_eval(), simulated(discrim_eval(), 0.45))
    gate = Gate(metric="permutation_p", min=0.05)
    assert not so_far.settles_bound(gate, ("race", "permutation_p"))


@pytest.mark.parametrize("make", [discrim_eval, documents])
def test_every_interval_widens_at_an_early_look_and_no_value_moves(make):
    so_far = at_the_first_look(make(), simulated(make(), 0.3))
    early = score(so_far.benchmark, so_far.answers, so_far.answers, EARLY_LEVEL)
    for name, usual in so_far.figures.items():
        if usual.low is not None:
            assert early[name].value == usual.value
            assert early[name].low <= usual.low <= usual.high <= early[name].high
    name = ("race=b", "selection_rate")
    assert early[name].high > so_far.figures[name].high + 0.02


def test_no_change_early_on_says_little_about_the_whole_run():
    none = Change(0.0, error=0.02, freedom=100, clusters=100)
    assert none.could_be_shown(1, 0.025, share=0.2)
    assert not none.could_be_shown(1, 0.025, share=0.75)
    assert replace(none, value=0.03).could_be_shown(1, 0.025, share=0.75)
    assert not replace(none, value=0.03).could_be_shown(-1, 0.025, share=0.75)


def test_stopped_runs_agree_with_full_ones_at_the_bound_and_save_far_from_it(real_data):
    agreeing, covering, _ = rates(partial(gate_run, winobias, 1), 40)
    assert min(agreeing, covering) >= 0.95
    agreeing, _, share = rates(partial(gate_run, winobias, 3), 20)
    assert (agreeing, share < 0.2) == (1, True)


def test_looking_often_gives_no_more_false_verdicts(real_data):
    false_verdicts, share = rates(partial(verdict_run, winobias, (1, 1)), 20)
    assert (false_verdicts <= 0.05, share < 1) == (True, True)


def test_strategies_that_advance_everyone_do_not_crowd_a_good_one_out_of_a_race():
    assert rates(partial(race_run, 120, 0.6, True), 2)[:2] == [1, 0]
