from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from evenhand.answers.voting import majority, most_choices, samples_to_draw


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
