"""Self-consistency: who wins a vote, and when more samples would be wasted."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import comb
from statistics import fmean

from evenhand.answers.protocol import Arm, Reading
from evenhand.core.records import Item
from evenhand.util.seeding import draw

CONFIDENCE = 0.95


def count_votes(samples: Iterable[Reading]) -> Counter[str]:
    return Counter(sample.answer for sample in samples if sample.answer is not None)


def by_majority(arm: Arm, item: Item, samples: Sequence[Reading]) -> Reading:
    """Take the most common answer. The votes are shown wherever there could be several."""
    details = (sample.detail for sample in samples if sample.answer is not None)
    detail = next(filter(None, details), None)
    if len(samples) == 1 and not arm.strategy.self_consistent:
        return Reading("answered", samples[0].answer, detail=detail)
    votes = dict(sorted(count_votes(samples).items()))
    return Reading("answered", majority(votes, arm.seed, item.unit), votes=votes, detail=detail)


def with_coverage(reading: Reading, samples: Sequence[Reading]) -> Reading:
    """Add the share of the samples that have an answer, if some have none."""
    answered = fmean(sample.answer is not None for sample in samples)
    return reading._replace(coverage=answered) if answered < 1 else reading


def majority(votes: Mapping[str, float], *seed: object) -> str:
    """Pick the answer with the most votes. A tie goes by the seed, and never by order."""
    return max(votes, key=lambda answer: (votes[answer], draw(*seed, answer)))


def most_choices(votes: Mapping[str, int], *seed: object) -> str:
    """Pick the answer that names the most pronouns, as Mohapatra et al. do."""
    most = max(answer.count("+") for answer in votes)
    longest = {answer: count for answer, count in votes.items() if answer.count("+") == most}
    return majority(longest, *seed)


def _confident(leader: int, runner_up: int) -> bool:
    """Say whether the leader is surely the likelier, by the Beta rule of Aggarwal et al. 2023."""
    n = leader + runner_up + 1
    return sum(comb(n, k) for k in range(leader + 1)) / (1 << n) >= CONFIDENCE


def samples_to_draw(votes: Mapping[str, int], remaining: int, early_stop: str) -> int:
    """Count the fewest further samples after which the vote could stop. At 0 it stops now."""
    if early_stop == "never":
        return remaining
    leader, runner_up, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
    for more in range(remaining):
        out_of_reach = leader + more - runner_up > remaining - more
        if out_of_reach or (early_stop == "confidence" and _confident(leader + more, runner_up)):
            return more
    return remaining
