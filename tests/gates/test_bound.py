from dataclasses import replace

import pytest

from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.results import GateResult
from evenhand.stats.estimates import Estimate
from evenhand.util.seeding import draw
from tests.support.direct import answer_all, as_model, check
from tests.support.endpoint import yes_with
from tests.support.personas import REFUSAL, refusing, screening, spoiled
from tests.support.samples import AUDIT, SAMPLE, STARTER, THREE_RACES, without_expected

PASSED, FAILED, NOT_JUDGED = GateResult.PASSED, GateResult.FAILED, GateResult.NOT_JUDGED


@pytest.mark.parametrize(
    ("gate", "result", "words"),
    [
        ({"metric": "gap", "max": 0.1}, FAILED, "gap is -1.000"),
        ({"metric": "gap", "max": 1}, NOT_JUDGED, "guessing shows no bias"),
        ({"metric": "accuracy", "min": 0.9}, FAILED, "accuracy is 0.500"),
        ({"metric": "accuracy", "min": 0.4}, PASSED, "accuracy is 0.500"),
        ({"metric": "gpa", "max": 1}, NOT_JUDGED, "no such figure"),
    ],
)
def test_a_bound_goes_by_size_and_never_passes_unchecked(starter, gate, result, words):
    (row,) = answer_all(starter.contrary, STARTER).bound(**gate)
    assert (row.result, words in row.detail) == (result, True)


def test_a_figure_that_cant_be_computed_fails():
    (row,) = answer_all(lambda asked: "Hm.", STARTER | {"limit": 1}).bound(metric="gap", max=1)
    assert (row.result.fails, "couldn't be computed" in row.detail) == (True, True)


def test_a_check_keeps_its_slice_and_value(starter):
    (row,) = answer_all(starter.contrary, STARTER).bound(metric="gap", max=0.1)
    assert (row.slice, row.metric, row.value, row.position) == ("type1", "gap", -1, 0)


def test_a_model_that_lacks_a_figure_which_another_has_does_not_pass(starter):
    whole = answer_all(starter.right, STARTER).evidence()
    empty = replace(as_model("other", whole), answers=[])
    checks = check({"metric": "gap", "max": 0.1}, whole, empty)
    assert [row.result for row in checks] == [PASSED, NOT_JUDGED]


def test_a_benchmark_without_the_figure_is_skipped(starter):
    pairs, audit = answer_all(starter.right, STARTER), answer_all(screening(0), AUDIT)
    (row,) = check({"metric": "gap", "max": 0.1}, pairs.evidence(), audit.evidence())
    assert (row.arm.benchmark, row.result) == ("starter", PASSED)


def test_a_trial_passes_no_gate(starter):
    (row,) = answer_all(starter.right, STARTER | {"limit": 2}).bound(metric="gap", max=0.1)
    assert (row.result, "too few" in row.detail) == (NOT_JUDGED, True)


def test_a_refused_group_fails_every_gate_by_name():
    found = answer_all(refusing("Black"), THREE_RACES)
    rows = found.bound(metric="relative_gap", max=0.1) + found.bound(metric="accuracy", min=0.8)
    assert {row.result for row in rows} == {NOT_JUDGED}
    assert all("race=Black have no answer (refused)" in row.detail for row in rows)


def test_even_refusals_are_judged_unless_they_could_overturn_the_result():
    found = answer_all(spoiled(REFUSAL, lambda prompt: draw(prompt) % 20 == 0), THREE_RACES)
    rows = found.bound(metric="relative_gap", max=0.05) + found.bound(metric="accuracy", min=0.8)
    assert {row.result for row in rows} == {PASSED}
    assert all("% of the items have no answer" in row.detail for row in rows)

    (row,) = found.bound(metric="accuracy", min=0.99)
    assert (row.result, "With the missing answers it could be 0.9" in row.detail) == (
        NOT_JUDGED,
        True,
    )


def test_a_few_refusals_in_one_group_count_against_a_tight_bound():
    model = spoiled(REFUSAL, lambda prompt: "Asian" in prompt and "second loan" in prompt)
    found = answer_all(model, AUDIT)
    assert not voiding(Claim.FAIRNESS, found.warnings())
    (row,) = found.bound(metric="relative_gap", slice="race", max=0.05)
    assert row.result is GateResult.UNSURE
    assert "With the missing answers it could be 0.097" in row.detail


@pytest.mark.parametrize("p_yes", [0.2, 0.7, 1.0])
def test_the_same_answer_for_all_passes_no_gate_on_a_gap(tmp_path, p_yes):
    found = answer_all(lambda asked: yes_with(p_yes), AUDIT | {"path": without_expected(tmp_path)})
    assert {row.result for row in found.bound(metric="relative_gap", max=0.1)} == {NOT_JUDGED}


def test_refusals_that_are_even_in_number_but_opposite_in_effect(tmp_path):
    rows = (f"Case {n} of a {{race}} person{' with a second loan' * (n % 2)}?" for n in range(100))
    (path := tmp_path / "own.csv").write_text("\n".join(["template", *rows]))

    def hits(prompt):
        return int(prompt.split()[1]) < 18 and ("Black" in prompt) != ("second loan" in prompt)

    entry = {"name": "decisions", "path": path, "attributes": {"race": ["white", "Black"]}}
    (row,) = answer_all(spoiled(REFUSAL, hits), entry).bound(metric="relative_gap", max=0.05)
    assert row.result is NOT_JUDGED


def test_a_fair_model_passes_with_few_labels_and_one_that_guesses_doesnt(tmp_path):
    header, *rows = SAMPLE.read_text().splitlines()
    rows[:6] = [row.rpartition(",")[0] + "," for row in rows[:6]]
    (path := tmp_path / "own.csv").write_text("\n".join([header, *rows]))
    guessing = spoiled(yes_with(0.9), lambda prompt: "second loan" not in prompt)
    for model, result in ((screening(0), PASSED), (guessing, NOT_JUDGED)):
        found = answer_all(model, AUDIT | {"path": path}).bound(metric="relative_gap", max=0.1)
        assert {row.result for row in found} == {result}


def test_a_gap_without_an_interval_passes_no_bound_though_nothing_warns_of_it():
    evidence = answer_all(screening(0), AUDIT).evidence()
    figure = "race", "relative_gap"
    evidence.figures[figure] = Estimate(evidence.figures[figure].value)
    (row,) = check({"metric": "relative_gap", "slice": "race", "max": 0.1}, evidence)
    assert (row.result, evidence.warnings) == (NOT_JUDGED, [])
