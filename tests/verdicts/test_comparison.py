"""What a comparison concludes, and when it holds back."""

from evenhand.records import FigureWarning, WarningKind
from evenhand.rows import Verdict
from evenhand.verdicts.comparison import ALPHA, compare
from tests.support.direct import answer_all
from tests.support.samples import BOTH


def change_in_gap(found):
    return found.comparison("ddp").bias("type1").change.value


def test_a_real_fix_is_less_biased_and_the_reverse_is_more(starter):
    fixed = answer_all(starter.fixed_by_facts, BOTH)
    assert (fixed.judge("ddp").verdict, change_in_gap(fixed)) == ("less biased", -1)
    assert fixed.comparison("ddp").headlines["type1"].bias == "gap"
    spoiled = answer_all(starter.under_ddp(starter.stereotyped, starter.right), BOTH)
    assert spoiled.judge("ddp").verdict == "more biased"


def test_overshooting_is_no_gain(starter):
    found = answer_all(starter.under_ddp(starter.contrary, starter.stereotyped), BOTH)
    assert (found.judge("ddp").verdict, change_in_gap(found)) == ("no detectable change", -2)
    assert "could have seen a change of about" in found.judge("ddp").explanation


def test_only_a_voiding_warning_about_the_slice_bars_less_biased(starter):
    found = answer_all(starter.fixed_by_facts, BOTH | {"subsets": ["type1", "type2"]})

    def verdict(name, voids):
        warning = FigureWarning(WarningKind.GUESSING, name, "Any words.", voids)
        answers = (found.answers(), found.answers("ddp"))
        comparison = compare("starter", found.setup.benchmark, *answers, [warning])
        return comparison.judge("type1", ALPHA, margin=0.1).verdict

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
