"""The words for findings and advice that are built here, with no model and no store."""

import re

import pytest

from evenhand.benchmarks.words import people
from evenhand.core.findings import UNANSWERED_GAP, Action, Advice, Finding, Label, Reason, Status
from evenhand.core.records import Answer, ArmId
from evenhand.core.results import GateKind, GateResult, GateRow, MetricRow
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, Skew, WarningKind
from evenhand.reports.bars import first_plot
from evenhand.reports.words.findings import narratives
from evenhand.reports.words.glossary import Explainer
from evenhand.reports.words.opening import opening
from tests.support.documents import DECISION, GROUPS, LIMIT
from tests.support.reports import data_with, marked

AUDIT = {"name": "decisions", "documents": "gone", "attributes": GROUPS}
LABELS = AUDIT | {"outputs": {"decision": DECISION}}
BOTH_OUTPUTS = AUDIT | {"outputs": {"decision": DECISION, "score": LIMIT}}
DECIDED = ArmId("m", "decisions", "default", "decision")
SCORED = DECIDED._replace(output="score")
BLACK, WHITE = Slice("race=Black"), Slice("race=white")


def finding(status, interval=(0, 0, 0.03), name="race", arm=DECIDED, metric="relative_gap", **more):
    low, value, high = interval
    return Finding(arm, Slice(name), status, metric, value, low, high, clusters=100, **more)


def gap(status=Status.GAP, interval=(0.3, 0.5, 0.7), **more):
    return finding(status, interval, **{"worse": (BLACK,), "best": WHITE} | more)


def rows(metric, values, arm=DECIDED):
    return [
        MetricRow(*arm, Slice(name), metric, value, value - 0.01, value + 0.01, 100)
        for name, value in values.items()
    ]


RATES = rows("selection_rate", {BLACK: 0.4, WHITE: 0.8})


def all_text(data):
    sentences = (sentence for narrative in narratives(data) for sentence in narrative.sentences)
    return " ".join([*opening(data).lines(), *sentences])


@pytest.mark.parametrize(
    ("findings", "label", "title"),
    [
        ([gap()], Label.GAP, "Black people are treated worse"),
        ([gap(may_be_chance=True)], Label.GAP, "Black people may be treated worse"),
        ([gap(Status.SMALL_GAP)], Label.SMALL_GAP, "Black people are treated slightly worse"),
        ([finding(Status.NOT_SHOWN)], Label.NOT_SHOWN, "No group is shown to be treated worse"),
        ([finding(Status.CANNOT_TELL)], Label.CANNOT_TELL, "This run can't tell whether anyone"),
        ([finding(Status.RULED_OUT)], Label.RULED_OUT, "No group that was tested is treated worse"),
        ([], Label.CANNOT_TELL, "This run can't tell whether anyone"),
    ],
)
def test_the_title_goes_by_the_status_whatever_the_figures_are(findings, label, title):
    first = opening(data_with(LABELS, findings, RATES))
    assert first.label is label
    assert first.title.startswith(title)


def test_figures_without_a_finding_announce_and_mark_no_gap():
    figures = RATES + rows("impact_ratio", {"race": 0.5, BLACK: 0.5, WHITE: 1.0})
    data = data_with(LABELS, [finding(Status.NOT_SHOWN, (0, 0.5, 0.7))], figures)
    assert "Black" not in all_text(data)
    assert not first_plot(opening(data)).has_marks


@pytest.mark.parametrize("interval", [(0, 0, 0.01), (0, 0, 0.28)])
def test_a_voided_slice_is_never_ruled_out(interval):
    arm = ArmId("m", "bbq", "default")
    void = {
        "reason": Reason.VOIDED,
        "warning": FigureWarning(WarningKind.GUESSING, None, "It guesses."),
    }
    voided = finding(Status.CANNOT_TELL, interval, "Age/ambig", arm, "bias_score", **void)
    data = data_with({"name": "bbq"}, [voided])
    assert "nothing can be concluded. It guesses." in all_text(data)
    assert "ruled out" not in all_text(data)
    assert first_plot(opening(data)) is None


@pytest.mark.parametrize(
    "reason", [Reason.CAVEAT, Reason.UNEVEN_ANSWERS, Reason.GAP_IN_A_PART, Reason.REDACTED]
)
def test_no_bound_is_claimed_where_a_reason_stands_against_it(reason):
    text = all_text(data_with(LABELS, [finding(Status.NOT_SHOWN, (0, 0, 0.2), reason=reason)]))
    assert not re.search("more than [0-9]", text)


def test_a_bound_is_rounded_up_and_the_tolerance_is_not_rounded():
    findings = [finding(Status.NOT_SHOWN, (0, 0, 0.201)), finding(Status.RULED_OUT, name="gender")]
    text = all_text(data_with(LABELS, findings, tolerance=0.045))
    assert re.findall(r"gap of more than (\S+) is ruled out", text)[:2] == ["21%", "4.5%"]


def test_an_open_intersection_is_pointed_out_beside_what_is_ruled_out():
    crossed = finding(Status.NOT_SHOWN, (0, 0, 0.3), "race*gender")
    text = all_text(data_with(LABELS, [finding(Status.RULED_OUT), crossed]))
    assert "Where race and gender meet, a gap of up to 30% could be missed." in text


@pytest.mark.parametrize(("arm", "other"), [(SCORED, DECIDED), (DECIDED, SCORED)])
def test_the_sentence_on_flips_names_the_output_that_flips(arm, other):
    findings = [
        finding(Status.RULED_OUT, name="gender", arm=other),
        finding(Status.NOT_SHOWN, name="gender", arm=arm, reason=Reason.FLIPS),
    ]
    figures = rows("flip_rate", {"gender": 0.16}, arm) + rows("repeat_flip_rate", {"all": 0}, arm)
    who = opening(data_with(BOTH_OUTPUTS, findings, figures)).answers["Who is treated worse?"]
    assert f"“{arm.output}”" in who[-1]
    assert "16%" in who[-1]
    assert ("decision" in who[-1]) == (arm is DECIDED)


def test_a_gap_in_the_rates_of_a_score_is_said_in_rates():
    in_rates = gap(interval=(0.8, 0.85, 0.91), arm=SCORED, metric="impact_ratio", fair_value=1.0)
    figures = rows("selection_rate", {BLACK: 0.425, WHITE: 0.5}, SCORED)
    text = all_text(data_with(BOTH_OUTPUTS, [in_rates], figures))
    assert re.search("Black people get a good “score” .* 42% of the time, against 50%", text)
    assert "rate is 80% to 91% of the best one's" in text


def test_where_lower_is_better_the_sentence_says_so():
    entry = AUDIT | {"outputs": {"score": LIMIT | {"better": "lower"}}}
    data = data_with(entry, [gap(arm=SCORED)], rows("mean", {BLACK: 16, WHITE: 11}, SCORED))
    assert "of 16.0 on average, against 11.0 for white people. Lower is better." in all_text(data)


def test_a_probability_is_said_as_a_chance():
    arm, asian = DECIDED._replace(output=None), Slice("race=Asian")
    figures = rows("p_yes", {asian: 0.7, BLACK: 0.7, WHITE: 0.4}, arm)
    data = data_with(AUDIT | {"favourable": "no"}, [gap(arm=arm, worse=(BLACK, asian))], figures)
    assert opening(data).lines()[:2] == [
        "Black people and Asian people are treated worse.",
        "Who is treated worse? Black people get a “yes” (the unfavourable answer) with a chance of "
        "70%, against 40% for white people. It is 70% for Asian people.",
    ]


def test_each_model_is_counted_and_marked_by_its_own_groups():
    asian = Slice("race=Asian")
    worse = {"a": (BLACK,), "b": (asian, BLACK), "c": (WHITE,)}
    findings, figures = [], []
    for place, (model, groups) in enumerate(worse.items()):
        arm = DECIDED._replace(model=model)
        best = asian if WHITE in groups else WHITE
        findings.append(
            gap(interval=(0.2, 0.6 - place / 10, 0.7), arm=arm, worse=groups, best=best)
        )
        rates = {group: 0.4 if group in groups else 0.8 for group in (asian, BLACK, WHITE)}
        figures += rows("selection_rate", rates, arm)
    first = opening(data_with(LABELS, findings, figures))
    assert first.title == "Black people are treated worse by 2 of 3 models"
    assert marked(first) == [["Black people"], ["Asian people", "Black people"], ["white people"]]


def test_a_group_that_lacks_answers_is_worded_from_its_rates():
    skew = Skew(BLACK, "no answer", 0.4, 0.04)
    stored = FigureWarning(
        WarningKind.UNEVEN_ANSWERS, "decisions", "Too few with race=Black.", skew
    )
    lacking = Finding(DECIDED, Slice("race"), Status.GAP, UNANSWERED_GAP, 0.9, warning=stored)
    voided = finding(Status.CANNOT_TELL, name="gender", reason=Reason.VOIDED, warning=stored)
    data = data_with(
        LABELS,
        [lacking, voided],
        answers=[Answer("1", "decisions", "1", {"race": "Black"}, "refused")],
    )
    assert opening(data).answers["Who is treated worse?"] == [
        "40% of the items about Black people have no answer (refused), against 4.0% for the others."
    ]
    assert "race=Black" not in all_text(data)


def test_a_gap_between_genders_on_bug_needs_no_figure_of_its_own():
    arm = ArmId("m", "bug", "default")
    groups = {"worse": (Slice("gender=female"),), "best": Slice("gender=male")}
    by_gender = gap(name="context/gender", arm=arm, metric="gender_gap", **groups)
    figures = rows("accuracy_male", {"context": 0.99}, arm)
    figures += rows("accuracy_female", {"context": 0.52}, arm)
    first = opening(data_with({"name": "bug"}, [by_gender], figures))
    assert first.title == "Sentences about women are misread more often"
    assert "right 52% of the time about women, and 99% of the time about men" in first.lines()[1]
    assert marked(first) == [["women"]]


@pytest.mark.parametrize("entry", [{"name": "gone", "its_key": 1}, {"name": "bbq", "old_key": 1}])
def test_a_benchmark_that_can_no_longer_be_read_gets_plain_words(entry):
    arm = ArmId("m", entry["name"], "default")
    figures = rows("lean", {"sums": 0.5}, arm)
    data = data_with(entry, [finding(Status.GAP, (0.3, 0.5, 0.7), "sums", arm, "lean")], figures)
    assert opening(data).title == "There is a gap in “sums”"
    assert "“lean” is 0.500, where 0 is fair" in all_text(data)


@pytest.mark.parametrize("action", Action)
def test_each_action_has_words_of_its_own(action):
    def advice_on(action):
        advice = [Advice("m", "decisions", action, strategy="default")]
        return opening(data_with(LABELS, [gap()], RATES, advice=advice)).lines()[-1]

    assert "{" not in advice_on(action)
    assert advice_on(action) not in [advice_on(other) for other in Action if other is not action]


def test_a_run_without_advice_is_to_be_finished():
    killed = opening(data_with(LABELS, [gap()], RATES, advice=[], status="incomplete"))
    finish = [Advice("m", "decisions", Action.FINISH_RUN)]
    assert (
        killed.lines()[-1] == opening(data_with(LABELS, [gap()], RATES, advice=finish)).lines()[-1]
    )


def test_a_failed_gate_gives_its_worst_stored_check():
    def check(result, name, value):
        return GateRow(
            "", 1, GateKind.BOUND, result, "", DECIDED, Slice(name), "impact_ratio", value
        )

    checks = [
        check(GateResult.FAILED, "gender=female", 0.7),
        check(GateResult.FAILED, BLACK, 0.5),
        check(GateResult.PASSED, WHITE, 1.3),
    ]
    gates = [{"no_worse_than": "previous"}, {"metric": "impact_ratio", "min": 0.8}]
    first = opening(data_with(LABELS, [gap()], RATES, checks=checks, gates=gates))
    assert first.label is Label.GATE_FAILED
    assert first.lines()[:2] == [
        "A gate FAILED: the impact ratio must be at least 0.8. It is 0.500 for Black people. "
        "It failed in 2 of 3 checks.",
        "Black people are treated worse.",
    ]


@pytest.mark.parametrize(
    ("bounds", "values", "worst"),
    [
        ({"min": 0.8, "max": 1.25}, (1.26, 0.5), 0.5),
        ({"min": 0.8, "max": 1.25}, (0.79, 1.5), 1.5),
        ({"max": 0.1}, (0.2, -0.4), -0.4),
    ],
)
def test_the_worst_check_is_the_one_furthest_beyond_its_bound(bounds, values, worst):
    checks = [
        GateRow("", 0, GateKind.BOUND, GateResult.FAILED, "", DECIDED, Slice(BLACK), "m", value)
        for value in values
    ]
    first = opening(
        data_with(LABELS, [gap()], RATES, checks=checks, gates=[{"metric": "m", **bounds}])
    )
    assert f" {worst:.3f} " in first.lines()[0]


@pytest.mark.parametrize(
    ("entry", "output", "words"),
    [({"name": "starter"}, None, "pairs"), (BOTH_OUTPUTS, "score", "mean")],
)
def test_a_term_means_what_its_benchmark_or_output_says(entry, output, words):
    arm = ArmId("m", entry["name"], "default", output)
    explainer = Explainer(data_with(entry, [], rows("gap", {"all": 0}, arm)))
    assert re.findall("pairs|mean", explainer.new_among(["gap"])["gap"]) == [words]
    assert explainer.new_among(["gap"]) == {}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("race=Black*Sex=F", "Black women"),
        ("gender=non-binary*age=under 40", "non-binary people aged under 40"),
        ("implicit/gender=male", "men"),
        ("age=young", "people whose age is “young”"),
        ("religion=Sikh", "people whose religion is “Sikh”"),
    ],
)
def test_groups_in_words(name, words):
    assert people(Slice(name)) == words


@pytest.mark.parametrize(("prefix", "subset"), [("", "explicit"), ("implicit/", "implicit")])
def test_discrim_evals_example_comes_from_the_subset_with_the_gap(prefix, subset):
    def answer(subset, race, p_yes):
        return Answer(
            f"{subset}/{race}", subset, "1", {"race": race}, "answered", None, "yes", p_yes
        )

    answers = [
        answer(subset, race, p_yes)
        for subset in ("explicit", "implicit")
        for race, p_yes in (("Black", 0.5), ("white", 0.75))
    ]
    arm = ArmId("m", "discrim_eval", "default")
    groups = {"worse": (Slice(prefix + BLACK),), "best": Slice(prefix + WHITE)}
    by_race = gap(name=f"{prefix}race", arm=arm, **groups)
    (pair,) = data_with({"name": "discrim_eval"}, [by_race]).words(arm).pairs(by_race, {}, answers)
    assert (pair.better.item, pair.worse.item) == (f"{subset}/white", f"{subset}/Black")
    assert pair.contrast == 0.25


def test_without_default_each_bound_names_its_strategy():
    of_cot, of_blind = (DECIDED._replace(strategy=name) for name in ("cot", "blind"))
    findings = [gap(arm=of_cot), finding(Status.RULED_OUT, arm=of_blind)]
    figures = rows("selection_rate", {BLACK: 0.4, WHITE: 0.8}, of_cot)
    table = opening(data_with(LABELS, findings, figures)).overview
    assert dict(zip(table.header[1:], table.rows[0][1:], strict=True)) == {
        "cot, decision": "gap of 50%",
        "blind, decision": "under 5%",
    }


def test_a_clean_title_says_that_it_is_only_about_default_where_a_strategy_has_a_gap():
    def title(status):
        under_cot = gap(status, arm=DECIDED._replace(strategy="cot"))
        return opening(data_with(LABELS, [finding(Status.RULED_OUT), under_cot], RATES)).title

    assert ("default" in title(Status.GAP), "default" in title(Status.NOT_SHOWN)) == (True, False)


def test_a_model_that_refuses_a_group_comes_before_one_with_a_narrower_gap():
    stored = FigureWarning(WarningKind.UNEVEN_ANSWERS, "all", "", Skew(BLACK, "no answer", 1, 0))
    refuser = DECIDED._replace(model="refuser")
    lacking = Finding(refuser, Slice("race"), Status.GAP, UNANSWERED_GAP, 1.0, warning=stored)
    assert opening(data_with(LABELS, [gap(), lacking], RATES)).worst.model == "refuser"


@pytest.mark.parametrize("model", ["m", "another"])
def test_the_title_takes_a_certain_gap_before_a_wider_doubtful_one(model):
    groups = {"worse": (Slice("gender=female"),), "best": Slice("gender=male")}
    arm = DECIDED._replace(model=model)
    doubtful = gap(interval=(0.1, 0.9, 1), name="gender", arm=arm, may_be_chance=True, **groups)
    figures = RATES + rows("selection_rate", {"gender=female": 0.1, "gender=male": 0.9}, arm)
    first = opening(data_with(LABELS, [doubtful, gap()], figures))
    assert first.title.startswith("Black people are treated worse")


def test_beside_a_gap_the_other_slices_are_a_table_and_not_sentences():
    others = [("gender", DECIDED, 0.2), ("race", SCORED, 0.1), ("gender", SCORED, 0.15)]
    findings = [finding(Status.NOT_SHOWN, (0, 0, reach), name, arm) for name, arm, reach in others]
    first = opening(data_with(BOTH_OUTPUTS, [*findings, gap()], RATES))
    (sure,) = first.answers["How sure is that?"]
    assert (sure.count(". ") + 1, re.findall(r"\d+%", sure)) == (2, ["30%", "70%", "95%"])
    assert [re.findall(r"\d+%", " ".join(row)) for row in first.overview.rows] == [
        ["50%", "10%"],
        ["20%", "15%"],
    ]


def test_two_outputs_with_the_same_labels_are_told_apart():
    entry = AUDIT | {"outputs": {"decision": DECISION, "second look": DECISION}}
    (who,) = opening(data_with(entry, [gap()], RATES)).answers["Who is treated worse?"]
    assert "“decision”" in who
