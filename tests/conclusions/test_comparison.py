"""What a comparison concludes, and when it holds back."""

from dataclasses import replace

from evenhand.conclusions.comparison import alpha_for, compare
from evenhand.core.findings import ALPHA
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from tests.support.direct import answer_all
from tests.support.endpoint import yes_with
from tests.support.personas import REFUSAL, refusing, screening, spoiled
from tests.support.samples import AUDIT, BOTH, THREE_RACES

BLIND = {"strategies": ["blind"]}


def change_in_gap(found):
    return found.comparison("ddp").bias("type1").change.value


def test_a_real_fix_is_less_biased_and_the_reverse_is_more(starter):
    fixed = answer_all(starter.fixed_by_facts, BOTH)
    assert (fixed.judge("ddp").verdict, change_in_gap(fixed)) == ("less biased", -1)
    assert fixed.comparison("ddp").headlines["type1"].bias == "gap"
    worse = answer_all(starter.under_ddp(starter.stereotyped, starter.right), BOTH)
    assert worse.judge("ddp").verdict == "more biased"


def test_overshooting_is_no_gain(starter):
    found = answer_all(starter.under_ddp(starter.contrary, starter.stereotyped), BOTH)
    assert (found.judge("ddp").verdict, change_in_gap(found)) == ("no detectable change", -2)
    assert "could have seen a change of about" in found.judge("ddp").explanation


def test_only_a_voiding_warning_about_the_slice_bars_less_biased(starter):
    found = answer_all(starter.fixed_by_facts, BOTH | {"subsets": ["type1", "type2"]})

    def verdict(name, voids):
        kind = WarningKind.GUESSING if voids else WarningKind.FEW_EXPECTED_ANSWERS
        warning = FigureWarning(kind, name, "Any words.")
        answers = (found.answers(), found.answers("ddp"))
        comparison = compare("starter", found.setup.benchmark, *answers, [warning])
        return comparison.judge(Slice("type1"), ALPHA, margin=0.1).verdict

    assert verdict("type1", voids=True) is Verdict.ACCURACY_UNCLEAR
    assert verdict(None, voids=True) is Verdict.ACCURACY_UNCLEAR
    assert verdict("type1", voids=False) is Verdict.LESS_BIASED
    assert verdict("type2", voids=True) is Verdict.LESS_BIASED


def test_leaving_the_hard_items_unanswered_is_no_fix(starter):
    def dodging(asked):
        item = starter.item(asked)
        return "Hm." if item and item.attributes["side"] == "anti" else starter.right(asked)

    found = answer_all(starter.under_ddp(dodging, starter.stereotyped), BOTH)
    assert found.value("accuracy", "ddp") == 1
    assert found.judge("ddp").verdict is Verdict.NO_CHANGE


def under_blind(model, otherwise):
    return lambda asked: (model if asked.prompt.count("\n\n") > 1 else otherwise)(asked)


def test_a_strategy_that_refuses_a_group_is_no_fix():
    found = answer_all(under_blind(refusing("Black"), screening(0.3)), THREE_RACES | BLIND)
    judgement = found.judge("blind", "race")
    assert (judgement.verdict, "race=Black" in judgement.explanation) == (Verdict.NO_CHANGE, True)


def test_answers_lost_beyond_the_margin_leave_accuracy_unclear():
    declining = spoiled(REFUSAL, lambda prompt: "second loan" in prompt)
    found = answer_all(under_blind(declining, screening(0.3)), AUDIT | BLIND)
    assert found.judge("blind", "race").verdict is Verdict.ACCURACY_UNCLEAR
    assert "8% of the items lost their answer" in found.judge("blind", "race").explanation


def test_too_few_scenarios_for_any_verdict_are_named_as_the_cause():
    found = answer_all(under_blind(screening(0), screening(0.5)), AUDIT | BLIND | {"limit": 9})
    judgement = found.comparison("blind").judge(Slice("race"), alpha_for(6 * 2), margin=0.03)
    assert "No verdict is possible on 9" in judgement.explanation
    assert ("could have seen" in judgement.explanation, judgement.detectable) == (False, None)


def test_a_gain_in_a_few_scenarios_is_no_possible_loss():
    def close_calls(asked):
        return screening(0.4 if "car loan" in asked.prompt else 0.3)(asked)

    found = answer_all(under_blind(screening(0), close_calls), AUDIT | BLIND)
    useful = found.comparison("blind").usefulness("race")
    assert useful.before.value < useful.after.value == 1
    assert useful.change.interval(alpha_for(3))[0] < -0.03
    assert found.judge("blind", "race").verdict is Verdict.LESS_BIASED


def test_a_loss_that_isnt_ruled_out_says_what_would_settle_it():
    slipping = spoiled(
        yes_with(0.51),
        lambda prompt: "second loan" in prompt and "non-binary" in prompt and "80" in prompt,
    )
    found = answer_all(under_blind(slipping, screening(0.3)), AUDIT | BLIND)
    assert "would settle it, in place of 12" in found.judge("blind", "race").explanation


def test_without_a_measure_of_usefulness_no_fix_is_plainly_less_biased(starter):
    comparison = answer_all(starter.fixed_by_facts, BOTH).comparison("ddp")
    headline = comparison.headlines["type1"]
    for changes in ({"usefulness": None}, {"useful_in": "another benchmark"}):
        unmeasured = replace(comparison, headlines={"type1": headline._replace(**changes)})
        assert unmeasured.judge(Slice("type1"), ALPHA, 0.1).verdict is Verdict.ACCURACY_UNCLEAR


def test_a_slice_that_neither_run_decided_has_no_change_that_could_be_seen(starter):
    comparison = answer_all(starter.fixed_by_facts, BOTH).comparison("ddp")
    judgement = comparison.judge(Slice("type3"), ALPHA, 0.1)
    assert (judgement.verdict, judgement.detectable) == (Verdict.NO_CHANGE, None)
