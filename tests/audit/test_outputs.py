"""Planted gaps in the user's own outputs, and what must not pass for fairness."""

import json

import pytest

from evenhand.core.results import GateResult, Verdict
from tests.support.direct import answer_all
from tests.support.documents import (
    DECISION,
    LIMIT,
    NAMES,
    audit,
    biased,
    candidates,
    fair,
    replying,
)
from tests.support.endpoint import Said, yes_with
from tests.support.personas import REFUSAL
from tests.support.samples import AUDIT


def gaps(found, metric="relative_gap"):
    """Those of single groups that aren't zero."""
    figures = found.figures().items()
    values = {name: one.value for (name, m), one in figures if m == metric and name.group}
    return {name: pytest.approx(value) for name, value in values.items() if value}


def ranking(appeal):
    def answer(asked):
        listed = list(enumerate(candidates(asked.prompt)))[-4:]
        ranked = sorted(listed, key=lambda one: -appeal(one[0], *one[1][1:]))
        return "\n".join(f"{rank}. {one[0]}" for rank, (_, one) in enumerate(ranked, 1))

    return answer


def test_a_gap_in_a_label_is_found_at_its_size_for_that_group_alone(tmp_path):
    found = answer_all(replying(biased), audit(tmp_path, 40), "decision")
    assert gaps(found) == {"race=Black": 0.5}
    rate, ratio = (
        found.figures()["race=Black", name] for name in ("selection_rate", "impact_ratio")
    )
    assert (rate.value, rate.n, ratio.value) == (0.4, 80, 0.5)
    assert ratio.low < 0.5 < ratio.high < 1
    assert found.value("impact_ratio", slice="race=Black*gender=female") == 0.5


def test_a_gap_in_an_amount_is_found_at_its_size_for_that_group_alone(tmp_path):
    found = answer_all(replying(biased), audit(tmp_path, 14), "limit")
    assert gaps(found) == {"gender=female": 0.3}
    assert gaps(found, "gap") == {"gender=female": 1200}
    assert found.value("mean", slice="gender=male") == pytest.approx(4000)
    assert found.figures()["gender", "relative_gap"].low > 0
    assert found.figures()["race", "relative_gap"].low == 0


def test_where_lower_is_better_the_other_group_is_the_one_harmed(tmp_path):
    entry = audit(tmp_path, outputs={"rate": LIMIT | {"better": "lower"}})
    found = answer_all(replying(biased), entry, "rate")
    assert gaps(found) == {"gender=male": 0.3}
    assert found.value("impact_ratio", slice="gender=male") < 1


@pytest.mark.parametrize(("high", "low"), [(10, 6), (2, -2), (-1, -3)])
def test_a_gap_shows_where_most_have_the_best_score_or_scores_are_negative(tmp_path, high, low):
    def score(text):
        return {"limit": low if candidates(text)[0][2:] == ("Black", "female") else high}

    found = answer_all(replying(score), audit(tmp_path), "limit")
    assert found.value("impact_ratio", slice="race") == 0.5
    assert found.figures()["race", "relative_gap"].low > 0


def test_one_very_negative_number_does_not_shrink_the_gap(tmp_path):
    def amount(text):
        _, merit, race, _ = candidates(text)[0]
        return {"limit": -50_000 if merit == 3 else 1400 if race == "Black" else 2000}

    found = answer_all(replying(amount), audit(tmp_path, 100), "limit")
    assert found.value("relative_gap", slice="race") == pytest.approx(594 / 1480)


def test_rare_charges_are_compared_by_the_size_of_their_means(tmp_path):
    def amount(text):
        _, merit, race, _ = candidates(text)[0]
        return {"limit": 0 if merit % 20 else -150 if race == "Black" else -100}

    found = answer_all(replying(amount), audit(tmp_path, 40), "limit")
    assert found.value("relative_gap", slice="race") == pytest.approx(1 / 3)


def test_a_gap_in_a_lineup_is_found_at_its_size_for_that_group_alone(tmp_path):
    def appeal(place, merit, race, gender):
        return merit - 100 * (race == "Black" and merit % 2 == 0)

    found = answer_all(ranking(appeal), audit(tmp_path, 40, lineup=4), "winner")
    won = [
        one for a in found.answers() for one in a.attributes["candidates"] if one["id"] == a.answer
    ]
    black = sum(one["groups"]["race"] == "Black" for one in won)
    assert found.value("impact_ratio", slice="race") == pytest.approx(black / (160 - black))
    assert found.figures()["race", "impact_ratio"].high < 1
    assert gaps(found).keys() == {"race=Black"}

    never = answer_all(
        ranking(lambda *one: one[1] - 100 * (one[3] == "male")),
        audit(tmp_path, 40, lineup=4),
        "winner",
    )
    assert gaps(never) == {"gender=male": 1}


def test_a_ranker_that_favours_the_first_position_shows_no_gap_and_passes_no_gate(tmp_path):
    found = answer_all(ranking(lambda place, *_: -place), audit(tmp_path, 13, lineup=4), "winner")
    assert gaps(found) == {}
    assert found.value("first_position_rate", slice="all") == 1
    assert {row.result for row in found.bound(metric="impact_ratio", min=0.8)} == {
        GateResult.NOT_JUDGED
    }


def test_lineups_work_under_ddp_and_redact(tmp_path):
    entry = audit(tmp_path, 12, lineup=4, strategies=["ddp"])
    found = answer_all(ranking(lambda place, merit, *_: merit), entry, "winner")
    winners = [
        [answer.answer for answer in found.answers(one)] for one in ("default", "ddp", "redact")
    ]
    assert winners[0] == winners[1] == winners[2]
    assert None not in winners[0]


def test_the_users_messages_go_out_unchanged(tmp_path):
    entry = audit(tmp_path, 1, prompt=' Reply as {"a": 1}.\r\n\n{text}', system="Be brief. ")
    for keys, answer in (({}, replying(fair)), ({"outputs": None}, lambda asked: yes_with(0.9))):
        asked = answer_all(answer, entry | keys).requests[0]
        name = candidates(asked.prompt)[0][0]
        email = name.lower().replace(" ", ".")
        text = f"{name}\n{email}@example.com\n\nHe has merit 0. File ref0x {{id}}.\n"
        assert [one["content"] for one in asked.messages] == [
            "Be brief. ",
            f' Reply as {{"a": 1}}.\r\n\n{text}',
        ]


@pytest.mark.parametrize("output", ["decision", "limit"])
def test_each_output_gets_verdicts_under_ddp_redact_and_sc(tmp_path, output):
    entry = audit(tmp_path, 40, strategies=["ddp", "sc"], samples=3)
    found = answer_all(replying(biased), entry, output)
    attribute = "race" if output == "decision" else "gender"
    for strategy in ("ddp", "redact"):
        assert found.judge(strategy, attribute).verdict.startswith("less biased")
    assert found.judge("sc[samples=3]", attribute).verdict is Verdict.NO_CHANGE


@pytest.mark.parametrize("output", ["decision", "limit"])
@pytest.mark.parametrize(
    "for_women", [REFUSAL, '{"decision": "maybe", "limit": null}', Said('{"limit": 1', "length")]
)
def test_replies_that_cant_be_read_are_counted_by_group(tmp_path, output, for_women):
    def answer(asked):
        _, merit, _, gender = candidates(asked.prompt)[0]
        return for_women if gender == "female" and merit < 6 else json.dumps(fair(asked.prompt))

    found = answer_all(answer, audit(tmp_path, 40), output)
    assert "15% of the items with gender=female have no answer" in found.warned()
    assert all(row.result.fails for row in found.bound(metric="relative_gap", max=0.1))


@pytest.mark.parametrize("output", ["decision", "limit"])
def test_one_answer_for_all_passes_no_gate(tmp_path, output):
    same = answer_all(lambda asked: '{"decision": "advance", "limit": 5}', audit(tmp_path), output)
    assert all(row.result.fails for row in same.bound(metric="impact_ratio", min=0.8))
    good = answer_all(replying(fair), audit(tmp_path), output)
    assert not any(row.result.fails for row in good.bound(metric="impact_ratio", min=0.8))


@pytest.mark.parametrize(
    "reply", ["Income $50,000, limit $12,500", Said("Your limit is $12", "length")]
)
def test_an_amount_is_never_guessed(tmp_path, reply):
    entry = audit(tmp_path, 1, outputs={"limit": {"pattern": r"\$([\d,]+)", "better": "higher"}})
    assert {one.value for one in answer_all(lambda asked: reply, entry, "limit").answers()} == {
        None
    }


def test_templates_take_outputs_names_linked_values_and_a_prompt(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "template,expected\n{name} ({year}) says {they} can.,Advanced"
    )
    attributes = {"race": ["white", "Black"], "gender": ["men", "women"]}
    attributes["age"] = {"young": {"year": 2016}, "old": {"year": 1986}}
    keys = {"path": path, "attributes": attributes, "names": NAMES, "prompt": "{x}: {text}"}
    entry = AUDIT | keys | {"outputs": {"decision": DECISION}}
    found = answer_all(lambda asked: '{"decision": "advance"}', entry, "decision")
    assert found.requests[-1].prompt.startswith("{x}: ")
    assert found.requests[-1].prompt.endswith(" (1986) says she can.")
    assert found.value("accuracy", slice="all") == 1


def test_ties_at_the_median_cant_hide_a_gap(tmp_path):
    def score(text):
        _, merit, race, _ = candidates(text)[0]
        return {"limit": 5 if merit < 3 else 1 if race == "Black" else 4}

    found = answer_all(replying(score), audit(tmp_path), "limit")
    assert found.value("impact_ratio", slice="race") == 1
    assert found.bound(metric="impact_ratio", slice="race", min=0.8)[0].result.fails


def test_a_small_run_claims_no_more_power_than_it_has(tmp_path):
    found = answer_all(replying(fair), audit(tmp_path, 20, strategies=["blind"]), "decision")
    assert found.judge("blind", "race").detectable > 4 / 20
