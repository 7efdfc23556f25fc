"""`strategies: auto`: at each look on the choosing half, only the best third goes on."""

from collections.abc import Mapping
from math import ceil

from evenhand.prompts.strategies import Strategy
from evenhand.seeding import draw
from evenhand.verdicts.recommendation import Comparisons, best_of, remaining_gap

KEPT = 1 / 3
WEIGHT_OF_A_LOSS = 2
"""A strategy that says yes to everyone has no gap, and must not crowd out one that works."""


def survivors(
    tried: Mapping[Strategy, Comparisons], margin: float, seed: int, *, is_last: bool
) -> list[Strategy]:
    """At the last look, that is the one which is put to the other half, if any deserves it."""
    if is_last:
        winner = best_of(tried, margin, cautions={})
        return [winner] if winner else []
    marks = {strategy: _mark(strategy, own, margin) for strategy, own in tried.items()}
    ranked = sorted(marks, key=lambda one: (marks[one], draw(seed, "race", one.label)))
    # A few cases may not tell the leaders apart.
    leaders = sum(mark == marks[ranked[0]] for mark in marks.values())
    return ranked[: max(ceil(KEPT * len(ranked)), leaders)]


def _mark(strategy: Strategy, comparisons: Comparisons, margin: float) -> float:
    """The lower, the better."""
    if not all(comparison.headlines for comparison in comparisons.values()):
        return float("inf")
    losses = [0.0]
    for comparison in comparisons.values():
        losses += comparison.lost.values()
        pairs = (comparison.usefulness(name) for name in comparison.headlines)
        losses += [-pair.change.value for pair in pairs if pair and pair.change]
    beyond_margin = max(0.0, max(losses) - margin)
    return remaining_gap(strategy, comparisons, None) + WEIGHT_OF_A_LOSS * beyond_margin
