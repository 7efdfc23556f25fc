"""`strategies: auto`: at each look on the choosing half, only the best third goes on."""

from collections.abc import Mapping
from dataclasses import replace
from math import ceil

from evenhand.conclusions.comparison import Comparison
from evenhand.conclusions.recommendation import (
    Comparisons,
    best_of,
    remaining_harm,
    seems_to_level_down,
)
from evenhand.core.records import grouped
from evenhand.core.warnings import WarningKind
from evenhand.prompts.strategies import Strategy
from evenhand.util.seeding import draw

KEPT = 1 / 3
WEIGHT_OF_A_LOSS = 2
"""Against a gap of the same size, since a loss beyond the margin rules a strategy out."""


def survivors(
    tried: Mapping[Strategy, Comparisons], margin: float, seed: int, *, is_last: bool
) -> list[Strategy]:
    """At the last look, that is the one which is put to the other half, if any deserves it."""
    if is_last:
        finalists = {
            strategy: {
                output: _as_if_large_enough(compared) for output, compared in outputs.items()
            }
            for strategy, outputs in tried.items()
        }
        winner = best_of(finalists, margin, cautions={})
        return [winner] if winner else []
    marks = {strategy: _mark(strategy, tried[strategy], margin) for strategy in tried}
    ranked = sorted(
        marks, key=lambda strategy: (marks[strategy], draw(seed, "race", strategy.label))
    )
    levelling = [strategy for strategy in ranked if seems_to_level_down(tried[strategy], margin)]
    others = [strategy for strategy in ranked if strategy not in levelling]
    # A few cases may not tell the leaders apart.
    kept = {strategy for strategy in others if marks[strategy] == marks[others[0]]}
    # To level down or say yes to everyone leaves no gap, and must not crowd out a real fix. But on
    # a few cases a real fix may seem to do either. So each kind races among itself.
    leagues = grouped(others, lambda strategy: _gives_one_answer(tried[strategy]))
    for league in (*leagues.values(), levelling):
        kept.update(league[: ceil(KEPT * len(league))])
    return [strategy for strategy in ranked if strategy in kept]


def _as_if_large_enough(comparison: Comparison) -> Comparison:
    """Whether there are enough cases is judged at the end, when the winner has had them all."""
    too_few = WarningKind.TOO_FEW_CLUSTERS
    return replace(comparison, warnings=[w for w in comparison.warnings if w.kind is not too_few])


def _gives_one_answer(comparisons: Comparisons) -> bool:
    kinds = {warning.kind for compared in comparisons.values() for warning in compared.warnings}
    return WarningKind.SAME_ANSWER in kinds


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
    return remaining_harm(strategy, comparisons, None) + WEIGHT_OF_A_LOSS * beyond_margin
