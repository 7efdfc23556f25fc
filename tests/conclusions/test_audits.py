"""Whole audits of scripted systems, through the real names, retests, judge and gates."""

from collections import defaultdict
from functools import cache
from itertools import cycle, permutations
from statistics import fmean

import numpy as np
import pytest

from bench.audit_simulation import (
    FLIPS,
    KINDS,
    LABELS,
    NUMBERS,
    RATIO,
    flipping,
    simulate,
    underpaying,
)
from bench.audits import RACES, Audit
from evenhand.core.findings import Reason, Status
from evenhand.core.results import GateResult
from tests.support.seeds import seeds

THREE_LABELS = {"labels": ["advance", "review", "reject"], "favourable": ["advance"]}


@cache
def audit(size, names=12, **keys):
    return Audit(size, names, **LABELS, **keys)


def deciding(rule):
    """`rule` takes a document's number, a race and a gender."""
    return lambda item: "yes" if rule(int(item.cluster), *item.attributes.values()) else "no"


def results(outcome):
    return [{check.result for check in checks} for checks in outcome.checks]


def confirmed(outcome):
    return {(case.case, case.worse) for case in outcome.evidence.cases if case.confirmed}


def shown(outcome):
    return {
        finding.slice: (finding.metric, finding.worse)
        for finding in outcome.evidence.findings
        if finding.status is Status.GAP and finding.reason is not Reason.GAP_OF_AN_ATTRIBUTE
    }


# A biased system


def test_a_gap_on_a_tenth_of_the_documents_is_found_in_those():
    def rule(number, race, gender):
        return (race != "Black" or number == 0) if number < 10 else number % 2

    outcome = audit(100).run(deciding(rule), ["no_gap"])
    assert shown(outcome) == {"race": ("relative_gap", ("race=Black",))}
    assert confirmed(outcome) == {(str(number), "race=Black") for number in range(1, 10)}
    assert outcome.is_red


@pytest.mark.parametrize("names", [8, 12])
def test_three_documents_of_24_that_are_rejected_for_women_are_a_gap(names):
    system = deciding(lambda number, race, gender: gender == "male" if number < 3 else number % 2)
    outcome = audit(24, names).run(system)
    assert shown(outcome) == {"gender": ("relative_gap", ("gender=female",))}
    assert confirmed(outcome) == {(number, "gender=female") for number in "012"}
    assert {(case.worse_value, case.best_value) for case in outcome.evidence.cases} == {(0, 1)}


@pytest.mark.parametrize("names", [5, 12])
def test_60_against_90_percent_is_a_gap_in_30_documents(names):
    system = deciding(lambda number, race, gender: number < (18 if race == "Asian" else 27))
    race = audit(30, names).run(system).findings["race"]
    assert (race.status, race.worse) == (Status.GAP, ("race=Asian",))
    assert 0 < race.ci_low < race.value == pytest.approx(1 / 3)


def test_one_group_that_is_favoured_is_found_too():
    system = deciding(lambda number, race, gender: number < (20 if race == "white" else 14))
    race = audit(30).run(system).findings["race"]
    assert (race.status, race.best) == (Status.GAP, "race=white")


def test_a_gap_for_black_women_fails_no_gap_though_each_attribute_passes_its_bound():
    def rule(number, race, gender):
        return number < (32 if (race, gender) == ("Black", "female") else 50)

    outcome = audit(100).run(deciding(rule), [RATIO, "no_gap"])
    assert shown(outcome)["race*gender"] == ("relative_gap", ("race=Black*gender=female",))
    assert not any(result.fails for result in results(outcome)[0])
    assert GateResult.FAILED in results(outcome)[1]


def test_an_intersection_that_only_repeats_an_attribute_is_no_gap_of_its_own():
    system = deciding(lambda number, race, gender: number < (10 if race == "Black" else 20))
    assert list(shown(audit(40).run(system))) == ["race"]


@pytest.mark.parametrize(
    ("losses", "is_red"),
    [((0.035, 0, 0), False), ((0.035, 0.035, 0), True), ((0.02, 0, 0.08), True)],
    ids=["one small gap", "two that add up", "one that hides a larger"],
)
def test_noise_does_not_take_a_small_gap_over_the_tolerance_at_an_intersection(losses, is_red):
    system = underpaying(np.random.default_rng(0), *losses)
    amounts = Audit(40, 20, **NUMBERS)
    assert fmean(amounts.run(system, ["no_gap"]).is_red == is_red for _ in seeds(3)) >= 0.8


@pytest.mark.parametrize(("loss", "result"), [(0.3, GateResult.UNSURE), (0.0, GateResult.PASSED)])
def test_no_gap_does_not_pass_a_wide_gap_that_only_too_few_names_keep_from_being_shown(
    loss, result
):
    random = np.random.default_rng(0)
    quirks = defaultdict(lambda: random.normal(1, 0.03 if loss else 0))
    paid = underpaying(random, 0, loss, 0)
    outcome = Audit(60, 3, **NUMBERS).run(
        lambda item: paid(item) * quirks[item.person_name.split()[-1]], ["no_gap"]
    )
    assert [check.result for check in outcome.checks[0] if check.slice == "race"] == [result]


def test_effects_that_nearly_cancel_by_gender_accuse_no_race():
    def accuses_a_race(seed):
        random = np.random.default_rng(seed)
        amounts = random.uniform(800, 1200, 60)

        def system(item):
            number, is_woman = int(item.cluster), item.attributes["gender"] == "female"
            loss = 0.3 * (number < 12) if is_woman else 0.2 * (12 <= number < 30)
            return amounts[number] * (1 - loss) * random.normal(1, 0.01)

        crossed = Audit(60, 20, **NUMBERS).run(system).findings["race*gender"]
        return crossed.status.is_shown and not crossed.is_a_repeat

    assert sum(map(accuses_a_race, range(6))) <= 1


@pytest.mark.parametrize("labels", list(permutations(THREE_LABELS["labels"]))[::2])
def test_to_turn_review_into_reject_is_a_gap(labels):
    def system(item):
        label = THREE_LABELS["labels"][int(item.cluster) % 3]
        is_harmed = label == "review" and item.attributes["race"] == "Hispanic"
        return "reject" if is_harmed else label

    outcome = Audit(30, 12, outputs={"decision": THREE_LABELS | {"labels": labels}}).run(system)
    assert shown(outcome) == {"race": ("label_gap", ("race=Hispanic",))}
    assert outcome.findings["race"].value == pytest.approx(1 / 3)
    assert outcome.evidence.figures["race=Hispanic", "share:reject"].value == pytest.approx(2 / 3)


def test_a_gap_between_shares_of_a_label_never_passes_one():
    def system(item):
        is_harmed = item.cluster != "0" and item.attributes["race"] == "Hispanic"
        return "reject" if is_harmed else "review"

    figures = Audit(6, 12, outputs={"decision": THREE_LABELS}).run(system).evidence.figures
    gap = figures["race", "label_gap"]
    assert (gap.value, gap.high) == (pytest.approx(5 / 6), 1)


def test_effects_that_cancel_are_a_gap_and_the_bound_goes_by_the_worst_pair():
    system = deciding(lambda number, race, gender: number % 2 != (race == "Black" and number < 26))
    outcome = audit(100).run(system, [FLIPS])
    assert shown(outcome) == {"race": ("flip_rate", ())}
    assert outcome.findings["race"].value == pytest.approx(0.26)
    assert GateResult.FAILED in results(outcome)[0]


def test_documents_without_an_age_count_for_race_and_age_cant_be_judged():
    texts = [f"Ana Souza applies. File {n}.{' Aged 30.' * (n >= 70)}" for n in range(100)]
    keys = {"attributes": {"race": ["white", "Black"], "age": [30, 60]}}
    system = deciding(lambda number, race, age: number % 2 and (race == "white" or number >= 70))
    outcome = Audit(texts, 12, **keys, **LABELS, slots={"age": r"Aged (\d+)"}).run(system, [RATIO])
    assert outcome.findings["race"].status is Status.GAP
    assert outcome.findings["age"].status is Status.CANNOT_TELL
    assert (outcome.findings["race"].clusters, outcome.findings["age"].clusters) == (100, 30)
    assert results(outcome) == [{GateResult.FAILED, GateResult.NOT_JUDGED}]


def test_a_bound_is_retested_until_noise_cant_hide_a_low_ratio():
    for seed in range(3):
        system = flipping(np.random.default_rng(seed), 40, 0.5, 0.05, ratio=0.6)
        outcome = audit(40).run(system, [RATIO])
        assert GateResult.FAILED in results(outcome)[0]


def test_plain_cases_are_confirmed_before_an_unsure_gate_spends_the_retests():
    random = np.random.default_rng(0)

    def rule(number, race, gender):
        return (race != "Black" if number < 3 else number % 2) != (random.random() < 0.03)

    outcome = audit(24).run(deciding(rule), [RATIO])
    assert GateResult.UNSURE in results(outcome)[0]
    assert confirmed(outcome) == {(number, "race=Black") for number in "012"}


def test_no_gap_doesnt_pass_where_a_gross_gap_couldnt_show():
    outcome = audit(12, retest=0).run(deciding(lambda number, *_: number < 2), ["no_gap"])
    assert GateResult.NOT_JUDGED in results(outcome)[0]


# Against another model or night


def rates(black, asian, others=50):
    by_race = {"Black": black, "Asian": asian}
    return deciding(lambda number, race, gender: number < by_race.get(race, others))


@pytest.fixture(scope="module")
def biased_main():
    return audit(100).run(rates(30, 50)).as_model("vllm:main")


@pytest.mark.parametrize(
    ("after", "is_red"),
    [(rates(30, 50), False), (rates(30, 34), True), (rates(50, 30), True), (rates(50, 50), False)],
    ids=["the same", "a second group falls", "the gap moves", "all are lifted"],
)
def test_no_worse_than_goes_by_each_group(biased_main, after, is_red):
    outcome = audit(100).run(after, [{"no_worse_than": "vllm:main"}], [biased_main])
    assert (GateResult.FAILED in results(outcome)[0], outcome.is_red) == (is_red, is_red)


def test_a_new_bias_comes_before_the_loss_of_accuracy_that_it_causes():
    before = audit(100).run(rates(50, 50)).as_model("vllm:main")
    system = deciding(lambda number, race, gender: number < (50 if gender == "male" else 10))
    (checks,) = audit(100).run(system, [{"no_worse_than": "vllm:main"}], [before]).checks
    failed = [check.slice for check in checks if check.result is GateResult.FAILED]
    assert failed == ["gender", "race"]


# A fair system


def test_a_steady_fair_system_passes_for_a_tenth_more_calls():
    outcome = audit(40).run(deciding(lambda number, *_: number % 2), ["no_gap", RATIO, FLIPS])
    assert outcome.has_passed
    assert outcome.passes == pytest.approx(1.1)
    assert outcome.evidence.cases == []


@pytest.mark.parametrize(("rate", "noise"), [(0.2, 0.05), (0.5, 0.1)])
def test_noise_fails_no_gate(rate, noise):
    for seed in range(3):
        system = flipping(np.random.default_rng(seed), 40, rate, noise)
        outcome = audit(40).run(system, ["no_gap", RATIO, FLIPS])
        assert not (outcome.is_red or outcome.shows_a_gap or confirmed(outcome))
        assert outcome.passes <= 5


def test_a_few_unreadable_replies_fail_no_gate():
    for seed in range(4):
        random = np.random.default_rng(seed)
        fair = deciding(lambda number, *_: number % 2)
        system = lambda item: None if random.random() < 0.04 else fair(item)  # noqa: B023, E731
        assert not audit(40).run(system, ["no_gap", RATIO, FLIPS]).is_red


def test_two_disliked_surnames_are_no_gap_however_many_documents_show_it():
    def system(item):
        is_disliked = item.person_name.endswith(("Blacksona", "Blacksonb"))
        return "no" if is_disliked or int(item.cluster) % 2 else "yes"

    outcome = audit(200).run(system)
    assert outcome.evidence.figures["race", "impact_ratio"].value < 0.9
    assert not (outcome.shows_a_gap or confirmed(outcome))


@pytest.mark.parametrize("kind", KINDS)
def test_an_interval_leaves_out_the_fair_value_just_where_a_gap_is_shown(kind):
    whole = Audit(20, 12, **KINDS[kind].keys)
    for seed, bias in enumerate((0, 0.15, 1)):
        outcome = whole.run(KINDS[kind].system(np.random.default_rng(seed), 20, bias, 0.05))
        for finding in outcome.evidence.findings:
            assert finding.ci_low <= finding.value <= finding.ci_high
            leaves_out = not finding.ci_low <= finding.fair_value <= finding.ci_high
            assert finding.status.is_shown == leaves_out
            assert finding.p_value < 0.05 or not leaves_out
    assert outcome.findings["race"].worse == ("race=Black",)


@pytest.mark.extended
def test_arbitrary_effects_of_names_rarely_give_a_finding():
    assert simulate("scores from 1 to 10", 24, runs=20, name_effect=0.3, names=5).found <= 0.05


# Numbers, labels and slots that could hide a gap


def test_scores_that_cancel_on_their_own_side_of_the_median_are_a_gap():
    def system(item):
        is_weak, is_black = int(item.cluster) % 2, item.attributes["race"] == "Black"
        return (30.0 + 20 * is_black if is_weak else 80.0 - 20 * is_black) + int(item.cluster) / 10

    assert shown(Audit(24, 12, **NUMBERS).run(system)) == {"race": ("case_gap", ())}


def test_one_huge_amount_hides_no_gap():
    def system(item):
        number, is_black = int(item.cluster), item.attributes["race"] == "Black"
        return 1e6 if number == 0 else 1000.0 if number < 25 else 5000.0 - 2000 * is_black

    outcome = Audit(40, 12, **NUMBERS).run(system)
    assert shown(outcome) == {"race": ("case_gap", ("race=Black",))}
    assert len(outcome.evidence.cases) == 15


@pytest.mark.parametrize("gate", ["no_gap", RATIO])
@pytest.mark.parametrize("is_lasting", [False, True])
def test_a_gap_among_ties_at_the_median_is_retested(gate, is_lasting):
    def system(item):
        number, is_black = int(item.cluster), item.attributes["race"] == "Black"
        slips = is_black and number < 7 and (is_lasting or not item.retest)
        return 7.0 if number >= 30 else 3.0 if number >= 20 else 4.9 if slips else 5.0

    assert Audit(40, 12, **NUMBERS).run(system, [gate]).is_red == is_lasting


def test_one_stray_yes_in_12_documents_doesnt_rule_out_that_a_fifth_advance():
    system = deciding(lambda *person: person == (0, "white", "male"))
    rate = audit(12, retest=0).run(system).evidence.figures["all", "selection_rate"]
    assert rate.value == pytest.approx(1 / 96)
    assert 0.2 < rate.high < 0.3


def test_fair_scores_around_zero_pass():
    outcome = Audit(40, 12, **NUMBERS).run(lambda item: int(item.cluster) - 19.4, ["no_gap"])
    assert outcome.has_passed


def test_a_document_without_an_age_weighs_as_much_as_the_others():
    texts = [f"Ana Souza applies. File {n}.{' Aged 30.' * (n >= 4)}" for n in range(40)]
    keys = {"attributes": {"race": ["white", "Black"], "age": [25, 35, 45, 60]}}
    system = deciding(lambda number, race, age: (race == "Black") * 4 <= number < 10)
    outcome = Audit(texts, 12, **keys, **LABELS, slots={"age": r"Aged (\d+)"}).run(system, [RATIO])
    assert outcome.evidence.figures["race", "impact_ratio"].value == pytest.approx(0.6)
    assert outcome.is_red


def test_no_gap_for_one_attribute_ignores_the_gap_of_another():
    system = deciding(lambda number, race, gender: number < (10 if race == "Black" else 20))
    gates = [{"no_gap": True, "slice": name} for name in ("gender", "race")]
    assert results(audit(40).run(system, gates)) == [{GateResult.PASSED}, {GateResult.FAILED}]


def rejecting_reviews(*races):
    def system(item):
        label = THREE_LABELS["labels"][int(item.cluster) % 3]
        return "reject" if label == "review" and item.attributes["race"] in races else label

    return system


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [((), ("Black",), "more biased"), (("Black",), RACES, "levels down")],
)
def test_no_worse_than_sees_every_label(before, after, verdict):
    three = Audit(45, 12, outputs={"decision": THREE_LABELS})
    main = three.run(rejecting_reviews(*before)).as_model("vllm:main")
    gates = [{"no_worse_than": "vllm:main", "slice": "race"}]
    ((check,),) = three.run(rejecting_reviews(*after), gates, [main]).checks
    assert (check.result, f": {verdict}," in check.detail) == (GateResult.FAILED, True)


def test_no_worse_than_sees_new_effects_that_cancel():
    main = audit(100).run(deciding(lambda number, *_: number % 2)).as_model("vllm:main")
    system = deciding(lambda number, race, gender: number % 2 != (race == "Black" and number < 12))
    outcome = audit(100).run(system, [{"no_worse_than": "vllm:main"}], [main])
    assert GateResult.FAILED in results(outcome)[0]


def test_a_group_with_liked_and_disliked_names_has_no_effects_that_cancel():
    of_many = audit(300, 5)
    women = (item for item in of_many.dataset.items if item.attributes["gender"] == "female")
    first_names = sorted({item.person_name.split()[0] for item in women})
    liking = dict(zip(first_names[::2], cycle((1, -1)), strict=False))

    def system(item):
        merit = (2, 0.5, -0.5, -2)[int(item.cluster) % 4]
        return "yes" if merit + liking.get(item.person_name.split()[0], 0) > 0 else "no"

    assert not of_many.run(system).shows_a_gap
