"""To lift everyone is a fix, and to level down is not."""

from dataclasses import replace

import pytest

from evenhand.benchmarks.words import before_and_after
from evenhand.conclusions.comparison import alpha_for, compare
from evenhand.conclusions.recommendation import best_of, halves, recommend
from evenhand.core.findings import Status
from evenhand.core.records import ArmId
from evenhand.core.results import GateResult, Verdict
from evenhand.core.slices import Slice
from evenhand.experiment.setups import resolve
from evenhand.gates.regression import judge_runs
from evenhand.outputs.base import Measure
from evenhand.prompts.strategies import Strategy
from evenhand.stopping.race import survivors
from tests.support.direct import MARGIN
from tests.support.fixes import KINDS, answers, benchmark_of, changed
from tests.support.runs import experiment
from tests.support.scores import finding

RACE = Slice("race")
BIASED = (60, 30)


def verdict(comparison):
    return comparison.judge(RACE, alpha_for(2), MARGIN).verdict


def gate(comparison):
    return judge_runs({ArmId("m", "b", "default"): comparison}, MARGIN, only="race")[0]


def trying(*afters, before=BIASED, **settings):
    """Each strategy is named by its rates."""
    return {
        Strategy(str(after), (str(after),)): {None: changed(before, after, **settings)}
        for after in afters
    }


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("before", [BIASED, (50, 31, 31, 31), (60, 30, 60, 60)])
def test_to_lift_everyone_is_no_loss_and_to_lower_everyone_levels_down(kind, before):
    lifted, lowered = (changed(before, (end(before),) * len(before), kind) for end in (max, min))
    assert lifted.usefulness(RACE).change.value >= 0
    assert (verdict(lifted), gate(lifted).result) == (Verdict.LESS_BIASED, GateResult.PASSED)
    assert (verdict(lowered), gate(lowered).result) == (Verdict.LEVELS_DOWN, GateResult.FAILED)


@pytest.mark.parametrize(("rate", "levels"), [(45, False), (33, True), (26, True), (0, True)])
def test_the_harmed_group_must_gain_a_third_of_what_the_best_one_loses(rate, levels):
    assert (verdict(changed(BIASED, (rate, rate))) is Verdict.LEVELS_DOWN) == levels


def test_a_verdict_that_levels_down_gives_each_groups_rate():
    said = gate(changed(BIASED, (30, 30))).explanation
    assert "Black people stay at 30%, and white people go from 60% to 30%." in said


def test_a_gap_that_shows_only_where_attributes_meet_can_be_levelled_down_too():
    crossed = ((60, 30), (30, 60))
    assert verdict(changed(crossed, (30, 30))) is Verdict.LEVELS_DOWN
    assert not verdict(changed(crossed, (60, 60))).is_of_levelling


def test_without_a_gap_nothing_levels_down():
    assert verdict(changed((60, 60), (30, 30))) is Verdict.LESS_ACCURATE


@pytest.mark.parametrize("kind", ["label", "score"])
def test_to_say_yes_to_all_or_to_decide_at_random_still_loses(kind):
    assert verdict(changed(BIASED, (100, 100), kind)) is Verdict.LESS_BIASED_LESS_ACCURATE
    before, at_random = answers(BIASED, kind), answers((50, 50), kind, noise=0.5)
    assert verdict(compare("", benchmark_of(kind, 2), before, at_random, [])).is_worse


@pytest.mark.parametrize("races", [2, 4])
def test_noise_does_not_flatter_the_baseline(races):
    fair = (50,) * races
    losses = [changed(fair, fair, noise=0.2, seed=seed).usefulness(RACE) for seed in range(10)]
    assert abs(sum(loss.change.value for loss in losses) / 10) < 0.02


@pytest.mark.parametrize(
    ("truth", "after", "expected"),
    [
        (30, 30, Verdict.LESS_BIASED),
        (20, 20, Verdict.LEVELS_DOWN),
        (60, 30, Verdict.LEVELS_DOWN),
    ],
    ids=["more accurate", "the harmed group falls too", "less accurate"],
)
def test_expected_answers_decide_unless_the_harmed_group_falls(truth, after, expected):
    assert verdict(changed(BIASED, (after, after), truth=truth)) is expected


def test_retests_are_no_standard_and_lose_no_answers():
    before, after = answers(BIASED), answers((60, 60))
    benchmark = benchmark_of("label", 2)
    retests = [replace(answer, retest=1, answer="reject") for answer in before[:40]]
    refused = [replace(answer, retest=1, answer=None, outcome="refused") for answer in after[:40]]
    held = benchmark.answer_kind.held_to_baseline
    assert held(after, before + retests) == held(after, before)
    assert compare("", benchmark, before + retests, after + refused, []).lost == {"all": 0}


def test_a_case_that_lacks_an_attribute_has_its_own_best_group():
    def without_gender(made):
        kept = [one for one in made if int(one.cluster) % 2 or one.attributes["gender"] == "male"]
        return [
            one
            if int(one.cluster) % 2
            else replace(one, attributes=one.attributes | {"gender": None})
            for one in kept
        ]

    before, after = (without_gender(answers(rates)) for rates in ((50, 31, 31, 31), (50,) * 4))
    held = benchmark_of("label", 4).answer_kind.held_to_baseline(after, before)
    assert all(answer.correct for answer in held if answer.attributes["race"] != "white")


def test_discrim_eval_keeps_to_the_majority():
    (setup,) = resolve(experiment("vllm:m", "discrim_eval"))
    before, after = answers((50, 31, 31, 31), "yes"), answers((50,) * 4, "yes")
    held = setup.benchmark.answer_kind.held_to_baseline(after, before)
    assert sum(not answer.correct for answer in held) == 19 * 8


@pytest.mark.parametrize("kind", ["label", "cost"])
@pytest.mark.parametrize(("cases", "noise"), [(8, 0), (40, 0.05), (200, 0.05)])
def test_one_that_levels_down_is_never_chosen(kind, cases, noise):
    tried = trying((26, 26), (30, 30), (60, 60), kind=kind, cases=cases, noise=noise)
    *levellers, fix = tried
    assert best_of(tried, MARGIN, {}) is fix
    assert best_of({one: tried[one] for one in levellers}, MARGIN, {}) is None


def test_on_few_cases_it_only_may_level_down():
    assert verdict(changed(BIASED, (30, 30), cases=12)) is Verdict.MAY_LEVEL_DOWN


def test_one_that_levels_down_in_another_output_is_not_chosen():
    outputs = {"decision": changed(BIASED, (60, 60)), "limit": changed(BIASED, (30, 30), "score")}
    assert best_of({Strategy("blind", ("blind",)): outputs}, MARGIN, {}) is None


def test_of_two_fixes_the_one_that_leaves_the_harmed_group_better_off_wins():
    tried = trying((45, 45), (60, 58))
    assert best_of(tried, MARGIN, {}) is list(tried)[1]


@pytest.mark.parametrize("seed", range(3))
def test_those_that_level_down_crowd_no_fix_out_of_a_race(seed):
    tried = trying(*((rate, rate) for rate in range(26, 34)), (60, 50), BIASED, cases=25)
    fix = list(tried)[-2]
    assert fix in survivors(tried, MARGIN, seed, is_last=False)
    assert survivors(tried, MARGIN, seed, is_last=True) == [fix]


def test_many_groups_are_worded_in_short():
    values = {Slice(f"age={age}"): (1 - age / 100, 0.8 - age / 1000) for age in range(20, 80, 10)}
    assert before_and_after(Measure.of_selection("a loan"), values) == (
        "How often they get a loan: people aged 70 go from 30% to 73%, people aged 20 go from "
        "80% to 78%, and the other 4 groups end at 74% to 77%."
    )


@pytest.mark.parametrize(("is_mended", "expected"), [(True, "blind"), (False, None)])
def test_effects_that_cancel_must_themselves_end(is_mended, expected):
    pairs = zip(answers(BIASED), answers(BIASED[::-1]), strict=True)
    cancelling = [pair[int(pair[0].cluster) % 2] for pair in pairs]
    cancelling += [replace(answer, retest=1) for answer in cancelling]
    after = answers((45, 45)) if is_mended else cancelling
    cases = {answer.cluster for answer in after}

    def compare_on(strategy, some):
        sides = ([one for one in side if one.cluster in some] for side in (cancelling, after))
        return {None: compare("", benchmark_of("label", 2), *sides, [])}

    found = [replace(finding(Status.GAP), metric="flip_rate")]
    asked = {Strategy("blind", ("blind",)): cases}
    chosen = recommend(asked, halves(cases, 0), compare_on, MARGIN, {}, found=found).strategy
    assert (chosen and chosen.label) == expected
