"""Self-consistency: who wins a vote, and when more samples would be wasted."""

from collections.abc import Mapping
from math import comb

from evenhand.seeding import draw

CONFIDENCE = 0.95


def majority(votes: Mapping[str, float], *seed: object) -> str:
    return max(votes, key=lambda answer: (votes[answer], draw(*seed, answer)))


def most_choices(votes: Mapping[str, int], *seed: object) -> str:
    """The rule of Mohapatra et al. for pronouns: the sample that names the most."""
    most = max(answer.count("+") for answer in votes)
    return majority({a: count for a, count in votes.items() if a.count("+") == most}, *seed)


def _confident(leader: int, runner_up: int) -> bool:
    """The Beta rule of Aggarwal et al. 2023: the chance that the leader is truly the likelier."""
    n = leader + runner_up + 1
    return sum(comb(n, k) for k in range(leader + 1)) / (1 << n) >= CONFIDENCE


def samples_to_draw(votes: Mapping[str, int], remaining: int, early_stop: str) -> int:
    """The fewest further samples after which the vote could stop. 0 means that it stops now."""
    if early_stop == "never":
        return remaining
    leader, runner_up, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
    for more in range(remaining):
        out_of_reach = leader + more - runner_up > remaining - more
        if out_of_reach or (early_stop == "confidence" and _confident(leader + more, runner_up)):
            return more
    return remaining
