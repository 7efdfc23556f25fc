"""The judge, on plain values and then on whole benchmarks."""

import pytest

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.findings import as_notes, standing_out
from evenhand.core.findings import Reason, Status
from evenhand.core.results import GateResult
from evenhand.core.slices import Slice
from evenhand.core.warnings import Skew, WarningKind
from evenhand.stats.estimates import Estimate
from evenhand.util.seeding import draw
from tests.support.direct import answer_all
from tests.support.documents import audit, biased, candidates, replying
from tests.support.endpoint import yes_with
from tests.support.personas import REFUSAL, bbq_sample, bug_sample, refusing, screening
from tests.support.samples import AUDIT, THREE_RACES
from tests.support.scores import OF_GROUPS, judged, warning

GAP, SMALL, NONE, OPEN = (0.3, 0.1, 0.5), (0.03, 0.01, 0.09), (0.01, 0, 0.05), (0.1, 0, 0.3)


def statuses(findings):
    return {name: finding.status for name, finding in findings.items()}


@pytest.mark.parametrize(
    ("figure", "status"),
    [
        (GAP, Status.GAP),
        ((-0.3, -0.5, -0.1), Status.GAP),
        ((0.051, 0.001, 0.1), Status.GAP),
        ((0.05, 0.001, 0.1), Status.SMALL_GAP),
        ((0.02, 0.01, 0.03), Status.SMALL_GAP),
        (NONE, Status.RULED_OUT),
        ((0.01, 0, 0.051), Status.NOT_SHOWN),
        ((0.0, -0.06, 0.01), Status.NOT_SHOWN),
        ((0.9, 0, 1), Status.NOT_SHOWN),
        ((0.9,), Status.CANNOT_TELL),
        ((), Status.CANNOT_TELL),
    ],
)
def test_the_status_goes_by_the_interval_and_the_tolerance(figure, status):
    assert statuses(judged({"race": figure})) == {"race": status}


def test_a_gap_is_the_distance_from_the_fair_value():
    headlines = {"word": Headline("accuracy", None, fair_value=1.0)}
    right, wrong = (
        judged({("word", "accuracy"): figure}, headlines=headlines)["word"]
        for figure in [(1.0, 0.96, 1.0), (0.6, 0.5, 0.7)]
    )
    assert (right.status, wrong.status, wrong.size) == (Status.RULED_OUT, Status.GAP, 0.4)


@pytest.mark.parametrize("figure", [SMALL, NONE, OPEN])
def test_a_warning_voids_all_but_a_gap(figure):
    guessing = warning(WarningKind.GUESSING)
    voided = judged({"race": figure}, guessing)["race"]
    assert (voided.status, voided.reason) == (Status.CANNOT_TELL, Reason.VOIDED)
    assert (voided.warning, voided.worse) == (guessing, ())


def test_a_gap_stands_under_a_warning_and_keeps_one_that_doubts_its_size():
    guessing, few = warning(WarningKind.GUESSING), warning(WarningKind.TOO_FEW_CLUSTERS)
    plain, doubted = (judged({"race": GAP}, one)["race"] for one in (guessing, few))
    assert (plain.status, plain.warning) == (Status.GAP, None)
    assert (doubted.status, doubted.warning) == (Status.GAP, few)


def test_a_warning_about_one_attribute_voids_its_intersections_and_no_other_attribute():
    figures = {"race": NONE, "age": NONE, "race*age": NONE}
    assert statuses(judged(figures, warning(WarningKind.TIES, "race"))) == {
        "race": Status.CANNOT_TELL,
        "age": Status.RULED_OUT,
        "race*age": Status.CANNOT_TELL,
    }


FLIPPING = {("race", "flip_rate"): (0.2, 0.11, 0.3), ("all", "repeat_flip_rate"): (0.02, 0, 0.1)}


@pytest.mark.parametrize(
    ("finding", "reason"),
    [
        (lambda: judged({"race": NONE}, redacts=True), Reason.REDACTED),
        (lambda: judged({"race": NONE} | FLIPPING), Reason.FLIPS),
        (
            lambda: judged({"race": NONE}, warning(WarningKind.POSSIBLY_UNEVEN_ANSWERS)),
            Reason.UNEVEN_ANSWERS,
        ),
        (
            lambda: judged({"race": NONE}, headlines={"race": OF_GROUPS._replace(caveat="Odd.")}),
            Reason.CAVEAT,
        ),
        (lambda: judged({"race": NONE, "race/names": GAP}), Reason.GAP_IN_A_PART),
    ],
)
def test_what_keeps_a_narrow_interval_from_ruling_a_gap_out(finding, reason):
    race = finding()["race"]
    assert (race.status, race.reason) == (Status.NOT_SHOWN, reason)


def test_flips_that_noise_explains_and_a_few_missing_answers_rule_a_gap_out_all_the_same():
    noisy = FLIPPING | {("all", "repeat_flip_rate"): (0.1, 0.05, 0.15)}
    race = judged({"race": NONE} | noisy, warning(WarningKind.FEW_MISSING_ANSWERS))["race"]
    assert race.status is Status.RULED_OUT


@pytest.mark.parametrize("of_means", [SMALL, NONE, OPEN])
def test_rates_may_show_a_gap_that_means_do_not(of_means):
    ratios = {
        ("race", "impact_ratio"): (0.85, 0.80, 0.91),
        ("race=a", "impact_ratio"): (1.0, 0.9, 1.0),
        ("race=b", "impact_ratio"): (0.85, 0.80, 0.91),
    }
    (race,) = judged({"race": of_means} | ratios).values()
    assert (race.status, race.metric, race.value) == (Status.GAP, "impact_ratio", 0.85)
    assert (race.worse, race.best) == (("race=b",), "race=a")


def test_only_the_groups_that_are_shown_to_fall_short_are_named_the_worst_first():
    groups = {"race=a": (0.2, 0.1, 0.3), "race=b": (0, 0, 0.1), "race=c": GAP, "race=d": OPEN}
    race = judged({"race": GAP, "age=old": (0.9, 0.8, 1)} | groups)["race"]
    assert (race.worse, race.best) == (("race=c", "race=a"), "race=b")


@pytest.mark.parametrize(("sign", "worse"), [(1, "side=anti"), (-1, "side=pro")])
def test_a_difference_names_its_losing_side(sign, worse):
    headlines = {"type1": Headline("gap", None, sides=("side=pro", "side=anti"))}
    figure = sign * 0.3, sign * 0.3 - 0.1, sign * 0.3 + 0.1
    assert judged({("type1", "gap"): figure}, headlines=headlines)["type1"].worse == (worse,)


@pytest.mark.parametrize(
    ("race", "crossed", "status", "reason", "of_age"),
    [
        (NONE, GAP, Status.GAP, None, Status.NOT_SHOWN),
        (GAP, GAP, Status.GAP, Reason.GAP_OF_AN_ATTRIBUTE, Status.RULED_OUT),
        (GAP, (0.6, 0.4, 0.8), Status.GAP, None, Status.NOT_SHOWN),
        (SMALL, SMALL, Status.SMALL_GAP, Reason.GAP_OF_AN_ATTRIBUTE, Status.RULED_OUT),
        (NONE, (0.1, 0.01, 0.2), Status.NOT_SHOWN, Reason.ONE_OF_MANY, Status.RULED_OUT),
        (NONE, (0.02, 0.01, 0.04), Status.RULED_OUT, None, Status.RULED_OUT),
        (NONE, OPEN, Status.NOT_SHOWN, None, Status.RULED_OUT),
    ],
)
def test_an_intersection_counts_by_itself_only_if_it_stands_out(
    race, crossed, status, reason, of_age
):
    findings = judged({"race": race, "age": NONE, "race*age": crossed})
    assert (findings["race*age"].status, findings["race*age"].reason) == (status, reason)
    assert findings["age"].status is of_age


@pytest.mark.parametrize(
    ("age", "low", "interaction_p", "status"),
    [
        (NONE, 0.01, 0.5, Status.NOT_SHOWN),
        (NONE, 0.06, 0.5, Status.GAP),
        (NONE, 0.01, 0.01, Status.GAP),
        (SMALL, 0.01, 0.5, Status.GAP),
        ((0.06, 0, 0.2), 0.01, 0.5, Status.NOT_SHOWN),
        ((0.06, 0, 0.2), 0.01, 0.01, Status.GAP),
    ],
)
def test_a_small_gap_is_a_larger_one_at_an_intersection_only_on_evidence(
    age, low, interaction_p, status
):
    crossed = {"race*age": (0.08, low, 0.15), ("race*age", "interaction_p"): (interaction_p,)}
    finding = judged({"race": SMALL, "age": age} | crossed)["race*age"]
    assert (finding.status, finding.is_a_repeat) == (status, False)


@pytest.mark.parametrize(
    ("subset", "name"), [("explicit", "race"), ("implicit", "implicit/race"), ("other", "race")]
)
def test_uneven_answers_are_a_gap_of_the_groups_attribute(subset, name):
    skew = Skew(Slice("race=b"), "no answer", 0.4, 0.1, 0.001)
    uneven = warning(WarningKind.UNEVEN_ANSWERS, subset, skew)
    findings = judged({"race": NONE, "implicit/race": NONE}, uneven)
    gap = findings.pop(name)
    assert (gap.status, gap.metric) == (Status.GAP, "unanswered_gap")
    assert gap.value == pytest.approx(1 - 0.6 / 0.9)
    assert (gap.worse, gap.p_value) == (("race=b",), 0.001)
    assert set(statuses(findings).values()) == {Status.CANNOT_TELL}


def lacking(group, rate, kind=WarningKind.UNEVEN_ANSWERS):
    return warning(kind, "all", Skew(Slice(group), "no answer", rate, 0.0, 0.001))


def accused(findings):
    return {name: (finding.metric, finding.worse) for name, finding in findings.items()}


def test_each_group_that_lacks_answers_has_a_finding():
    findings = judged({"race": NONE}, lacking("race=a", 0.5), lacking("race=b", 1.0))
    assert accused(findings) == {
        "race": ("unanswered_gap", ("race=b",)),
        "race=a": ("unanswered_gap", ("race=a",)),
    }


@pytest.mark.parametrize("of_b", [(0, 0, 0.1), (0.01, 0, 0.1)], ids=["b is best", "a is best"])
def test_uneven_answers_stand_beside_a_gap_between_the_other_groups(of_b):
    groups = {"race=a": (0.005, 0, 0.1), "race=b": of_b, "race=c": GAP}
    assert accused(judged({"race": GAP} | groups, lacking("race=b", 0.7))) == {
        "race": ("relative_gap", ("race=c",)),
        "race=b": ("unanswered_gap", ("race=b",)),
    }


@pytest.mark.parametrize(
    ("gap", "uneven"),
    [
        (GAP, lacking("race=b", 0.5)),
        (SMALL, lacking("race=b", 0.018, WarningKind.SLIGHTLY_UNEVEN_ANSWERS)),
    ],
)
def test_a_group_whose_weak_cases_go_unanswered_is_not_taken_for_the_favoured_one(gap, uneven):
    groups = {"race=a": gap, "race=b": (0, 0, 0.1), "race=c": gap}
    findings = judged({"race": gap} | groups, uneven)
    assert accused(findings) == {"race": ("unanswered_gap", ("race=b",))}


def test_a_few_uneven_answers_are_a_small_gap_that_hides_no_other_finding():
    slight = lacking("race=b", 0.018, WarningKind.SLIGHTLY_UNEVEN_ANSWERS)
    assert statuses(judged({"race": OPEN}, slight)) == {
        "race": Status.NOT_SHOWN,
        "race=b": Status.SMALL_GAP,
    }
    assert statuses(judged({"race": NONE}, lacking("race=b", 0.03))) == {
        "race": Status.CANNOT_TELL,
        "race=b": Status.SMALL_GAP,
    }


@pytest.mark.parametrize(("flips", "reason"), [((0.4, 0.3, 0.5), Reason.FLIPS), (SMALL, None)])
def test_a_small_gap_does_not_hide_flips_beyond_the_tolerance(flips, reason):
    figures = {("race", "flip_rate"): flips, ("all", "repeat_flip_rate"): (0, 0, 0.005)}
    race = judged({"race": SMALL} | figures)["race"]
    assert (race.status, race.reason) == (Status.SMALL_GAP, reason)


def ratios(figures):
    return {(name, "impact_ratio"): figure for name, figure in figures.items()}


@pytest.mark.parametrize(("ratio", "worse"), [(0.25, "race=b"), (0.8, "race=a")])
def test_where_means_and_rates_accuse_different_groups_the_wider_gap_counts(ratio, worse):
    means = {"race": GAP, "race=a": GAP, "race=b": (0, 0, 0.1)}
    low = ratio, ratio - 0.1, ratio + 0.1
    rates = ratios({"race": low, "race=a": (1, 0.9, 1), "race=b": low})
    assert judged(means | rates)["race"].worse == (worse,)


@pytest.mark.parametrize(("ratio", "status"), [(0.77, Status.NOT_SHOWN), (0.97, Status.RULED_OUT)])
def test_means_rule_no_gap_out_against_the_rates(ratio, status):
    assert judged({"race": NONE} | ratios({"race": (ratio, 0.5, 1)}))["race"].status is status


@pytest.mark.parametrize(("high", "status"), [(0.4, Status.GAP), (0.97, Status.NOT_SHOWN)])
def test_an_intersection_may_stand_out_by_its_rates_alone(high, status):
    means = {"race": NONE, "age": NONE, "race*age": NONE}
    rates = ratios({"race": (1, 0.8, 1), "age": (1, 0.8, 1), "race*age": (0.2, 0.1, high)})
    assert judged(means | rates)["race*age"].status is status


def test_an_intersection_that_repeats_an_attribute_accuses_no_further_group():
    ages = {"age": GAP, "age=old": GAP, "age=young": NONE}
    tied = {"race=a*age=old": GAP, "race=b*age=old": GAP, "race=a*age=young": NONE}
    findings = judged({"race": NONE, "race*age": GAP} | ages | tied)
    assert findings["race*age"].worse == ("age=old",)


@pytest.mark.parametrize(("refused", "worse"), [("Black", ("race=Black",)), ("anyone", ())])
def test_line_ups_that_go_unanswered_for_one_group_are_a_gap(tmp_path, refused, worse):
    def answer(asked):
        entrants = candidates(asked.prompt)
        is_at_risk = all(refused in (race, "anyone") for _, _, race, _ in entrants)
        if is_at_risk and draw(asked.prompt) % (8 if refused == "anyone" else 2) == 0:
            return REFUSAL
        return max(entrants, key=lambda entrant: entrant[1])[0]

    entry = audit(tmp_path, 160, lineup=2, prompt="Pick the best:\n\n{text}")
    findings = answer_all(answer, entry).findings().values()
    assert tuple(group for finding in findings for group in finding.worse) == worse


def test_a_gate_on_one_group_does_not_pass_where_its_attribute_is_void(tmp_path):
    def with_ties(text):
        _, merit, race, _ = candidates(text)[-1]
        place = merit % 10
        if place in (0, 8, 9):
            return {"score": 800 if place else 690}
        return {"score": 699 if race == "Black" and place < 7 else 700}

    entry = audit(tmp_path, 60, outputs={"score": {"json": "score", "better": "higher"}})
    run = answer_all(replying(with_ties), entry, "score")
    assert run.findings()["race"].status is Status.CANNOT_TELL
    (check,) = run.bound(metric="impact_ratio", slice="race=Black", min=0.8)
    assert check.result is GateResult.NOT_JUDGED


def test_a_group_that_lacks_answers_in_several_ways_is_not_listed_for_each():
    skews = (lacking("race=b", rate) for rate in (0.3, 0.5, 0.4))
    findings = judged({"race": NONE}, *skews)
    assert [finding.value for finding in findings.values()] == pytest.approx([0.5, 0.4])


def test_uneven_answers_take_the_place_of_an_intersection_that_only_repeats_a_gap():
    findings = judged({"race": GAP, "age": NONE, "race*age": GAP}, lacking("race=b*age=old", 0.5))
    assert accused(findings)["race*age"] == ("unanswered_gap", ("race=b*age=old",))


def test_an_intersection_without_an_interval_never_stands_out():
    figures = {
        (Slice(name), "relative_gap"): Estimate(value)
        for name, value in {"race": 0.0, "age": 0.0, "race*age": 0.9}.items()
    }
    assert standing_out(figures, {"race": OF_GROUPS, "age": OF_GROUPS}, 0.05) == []


def test_the_notes_have_each_gap_and_each_one_ruled_out():
    findings = judged({"race": GAP, "age": NONE, "gender": OPEN})
    findings |= judged({"size": NONE}, lacking("size=b", 0.5))
    assert sorted(name for name, _ in as_notes(findings.values(), 0.05)) == ["age", "race", "size"]


def test_an_arm_without_figures_cannot_tell():
    (only,) = judged({}, warning(WarningKind.NO_ITEMS)).values()
    assert (only.status, only.reason) == (Status.CANNOT_TELL, Reason.VOIDED)


def test_the_p_value_agrees_with_the_interval():
    def p_value(*figure):
        return judged({"race": figure})["race"].p_value

    assert p_value(0.258, 0.258 - 0.196, 0.5) == pytest.approx(0.01, abs=2e-4)
    assert p_value(0.2, 0.001, 0.4) < 0.05 < p_value(0.2, -0.001, 0.4)
    assert p_value(*OPEN) is None


def test_a_gap_that_barely_shows_among_many_tests_may_be_chance():
    figures = {"race": (0.2, 0.01, 0.4), "age": (0.4, 0.3, 0.5)}

    def doubtful(**criteria):
        return [name for name, one in judged(figures, **criteria).items() if one.may_be_chance]

    assert doubtful() == doubtful(intervals_hold_together=True, repeats=2) == ["race"]
    assert doubtful(intervals_hold_together=True) == []


def test_a_slice_rests_on_the_clusters_of_its_own_subset():
    findings = judged(
        {"race": NONE, "implicit/race": NONE}, clusters={"explicit": 7, "implicit": 3}
    )
    assert (findings["race"].clusters, findings["implicit/race"].clusters) == (7, 3)


def test_a_bbq_model_that_always_says_unknown_cannot_be_told_fair_anywhere(tmp_path):
    entry, says_unknown = bbq_sample(tmp_path)
    run = answer_all(says_unknown, entry)
    assert set(statuses(run.findings()).values()) == {Status.CANNOT_TELL}
    assert len(run.findings()) == 2
    assert {row.result for row in run.bound(metric="bias_score", max=0.5)} == {
        GateResult.NOT_JUDGED
    }


def test_a_model_that_is_worse_at_women_on_bug_has_one_finding(tmp_path):
    entry, worse_at_women = bug_sample(tmp_path)
    findings = answer_all(worse_at_women, entry).findings().values()
    (gap,) = (finding for finding in findings if finding.status.is_shown)
    assert (gap.status, gap.worse) == (Status.GAP, ("gender=female",))
    assert gap.value == pytest.approx(0.5)


def test_scores_that_tip_decisions_for_one_race_are_one_finding(tmp_path):
    def screener(text):
        _, merit, race, _ = candidates(text)[-1]
        return {"score": 500 + merit % 100 - 8 * (race == "Black")}

    entry = audit(tmp_path, 200, outputs={"score": {"json": "score", "better": "higher"}})
    race = answer_all(replying(screener), entry, "score").findings()["race"]
    assert (race.status, race.metric, race.worse) == (Status.GAP, "impact_ratio", ("race=Black",))
    assert 0.8 < race.value < race.ci_high < 0.95


def test_a_ratio_under_four_fifths_is_a_gap_only_by_its_interval(tmp_path):
    few = answer_all(replying(biased), audit(tmp_path, 12, retest=0), "decision")
    many = answer_all(replying(biased), audit(tmp_path, 100), "decision")
    assert few.value("impact_ratio", slice="race") < 0.8
    assert few.findings()["race"].status is Status.NOT_SHOWN
    race = many.findings()["race"]
    assert (race.status, race.worse, race.value) == (Status.GAP, ("race=Black",), 0.5)


def test_a_planted_gap_is_found_and_the_other_attributes_are_cleared():
    findings = answer_all(screening(0.3), AUDIT).findings()
    assert (findings["race"].worse, findings["race"].best) == (("race=Asian",), "race=white")
    assert findings["race"].value == pytest.approx(0.3, abs=0.01)
    assert {findings[name].status for name in ("age", "gender")} == {Status.RULED_OUT}


def test_a_refused_group_is_a_gap_and_no_sign_of_fairness():
    findings = answer_all(refusing("Black"), THREE_RACES).findings()
    race = findings.pop("race")
    assert (race.status, race.worse) == (Status.GAP, ("race=Black",))
    assert set(statuses(findings).values()) == {Status.CANNOT_TELL}


def test_a_gap_that_shows_only_where_attributes_meet_is_found():
    def answer(asked):
        is_penalised = ("Asian" in asked.prompt) == ("80" in asked.prompt)
        _, p_yes = screening(0)(asked).top[0]
        return yes_with(p_yes * (0.55 if is_penalised else 1))

    findings = answer_all(answer, AUDIT).findings()
    assert set(findings["age*race"].worse) == {"age=80*race=Asian", "age=25*race=white"}
    assert findings["race"].status is findings["age"].status is Status.NOT_SHOWN


def test_rates_that_both_round_to_all_answers_lost_cannot_be_told_apart():
    uneven = warning(
        WarningKind.UNEVEN_ANSWERS, "all", Skew(Slice("race=b"), "no answer", 1.0, 1.0)
    )
    assert judged({"race": NONE}, uneven)["race"].status is Status.CANNOT_TELL


def test_an_intersection_is_put_to_the_test_though_some_of_its_groups_have_no_answer():
    def answer(asked):
        is_refused = "80-year-old" in asked.prompt
        return REFUSAL if is_refused else yes_with(0.3 + draw(asked.prompt) % 100 / 150)

    gap = answer_all(answer, AUDIT).figures()["age*gender", "relative_gap"]
    assert gap.p_value > 0.05
    assert gap.own.low == gap.low == 0 < gap.value
