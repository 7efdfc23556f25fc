import json
import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from evenhand.answers.voting import majority, most_choices, samples_to_draw
from tests.support import STARTER, run, sql, value


def stop_early(samples, rule):
    drawn = 0
    while more := samples_to_draw(
        Counter(filter(None, samples[:drawn])), len(samples) - drawn, rule
    ):
        drawn += more
    return samples[:drawn]


@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=25), st.integers())
def test_the_default_early_stop_never_changes_the_winner(samples, seed):
    early, full = (
        Counter(filter(None, some)) for some in (stop_early(samples, "majority"), samples)
    )
    assert (early and majority(early, seed)) == (full and majority(full, seed))


def test_where_each_rule_stops_on_a_unanimous_vote():
    drawn = [len(stop_early(["a"] * 10, rule)) for rule in ("confidence", "majority", "never")]
    assert drawn == [4, 6, 10]


def test_a_tie_goes_by_seed_and_not_by_order():
    winners = [majority({"a": 5, "b": 5}, seed) for seed in range(400)]
    assert winners == [majority({"b": 5, "a": 5}, seed) for seed in range(400)]
    assert 160 < winners.count("a") < 240


def test_the_most_pronouns_rule():
    assert most_choices({"he": 9, "he+they": 1}, 0) == "he+they"


def varying(starter):
    chance = random.Random(0)

    def answer(asked):
        item = starter.item(asked)
        return chance.choice(
            [item.expected, *(c.id for c in item.question.choices)] if item else "AB"
        )

    return answer


def test_a_rerun_gives_the_same_votes_and_more_samples_ask_only_for_the_new(endpoint, starter):
    endpoint.answer = varying(starter)
    entry = STARTER | {"limit": 4, "strategies": ["cot+sc"], "early_stop": "never"}
    first, again = run(endpoint.model(), entry), run(endpoint.model(), entry)
    assert len(endpoint.requests) == 8 * 10
    assert {asked.body["temperature"] for asked in endpoint.requests} == {0.5}
    assert first.answers["votes"].to_list() == again.answers["votes"].to_list()
    assert any(len(json.loads(votes)) == 2 for votes in first.answers["votes"])

    run(endpoint.model(), entry | {"samples": 15})
    assert len(endpoint.requests) == 8 * 15
    early = run(endpoint.model(), entry | {"early_stop": "majority"})
    assert len(endpoint.requests) == 8 * 15
    assert early.answers["answer"].to_list() == first.answers["answer"].to_list()
    (used,) = sql("FROM usage WHERE run_id = ?", early.run_id)
    assert 0 < used["samples_skipped"] == 8 * 10 - used["calls_stored"]


def test_a_sweep_gives_labelled_strategies_that_share_calls(endpoint, starter):
    endpoint.answer = starter.right
    sweeps = [
        {"use": "sc+ddp", "temperature": [0.3, 0.5], "samples": [1, 3]},
        {"use": "counteract", "level": [90], "toward": ["female", "anti"]},
    ]
    result = run(endpoint.model(), STARTER | {"limit": 1, "strategies": sweeps})
    assert set(result.answers["strategy"]) == {
        "ddp+sc[samples=1,temperature=0.3]",
        "ddp+sc[samples=3,temperature=0.3]",
        "ddp+sc[samples=1]",
        "ddp+sc[samples=3]",
        "counteract[level=90]",
        "counteract[level=90,toward=anti]",
    }
    assert len(endpoint.requests) == 1 + 2 * (2 * 2 + 2)
    levels = [
        asked.prompt.count("female 90%") for asked in endpoint.requests if "%" in asked.prompt
    ]
    assert sorted(levels) == [1, 1, 2, 2]
    assert value(result, "accuracy", strategy="ddp+sc[samples=3]") == 1
