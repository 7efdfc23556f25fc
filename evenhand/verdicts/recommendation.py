"""Which strategy to take to production: chosen on half the scenarios, confirmed on the rest."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from evenhand.prompts.strategies import Strategy
from evenhand.rows import Verdict
from evenhand.seeding import draw
from evenhand.verdicts.comparison import ALPHA, Comparison

REDACT_HANDICAP = 0.02
"""redact's gap is zero by construction, so it wins only where nothing else comes close."""
_NONE_HELPS = "No strategy is recommended: none is shown to help."

CompareOn = Callable[[Strategy, Collection[str]], Comparison]
"""A strategy against the baseline, on some of the scenarios."""


class Recommendation(NamedTuple):
    strategy: Strategy | None
    explanation: str


def _keeps_useful(comparison: Comparison, margin: float) -> bool:
    if any(warning.voids for warning in comparison.warnings):
        return False
    pairs = (comparison.usefulness(name) for name in comparison.headlines)
    changes = (pair.change for pair in pairs if pair)
    return all(change.value >= -margin for change in changes if change)


def _remaining_gap(strategy: Strategy, comparison: Comparison) -> float:
    gap = max(comparison.bias(name).after.value or 0.0 for name in comparison.headlines)
    return gap + REDACT_HANDICAP if strategy.redacts else gap


def recommend(
    strategies: Sequence[Strategy],
    scenarios: Collection[str],
    compare_on: CompareOn,
    seed: int,
    margin: float,
) -> Recommendation:
    shuffled = sorted(scenarios, key=lambda name: draw(seed, name))
    half = len(shuffled) // 2
    choosing, confirming = set(shuffled[:half]), set(shuffled[half:])

    tried = {strategy: compare_on(strategy, choosing) for strategy in strategies}
    eligible = [
        strategy
        for strategy, comparison in tried.items()
        if comparison.headlines and _keeps_useful(comparison, margin)
    ]
    if not eligible:
        why = "Each strategy either lowered usefulness or comes with a warning."
        return Recommendation(None, f"{_NONE_HELPS} {why}")
    best = min(eligible, key=lambda strategy: _remaining_gap(strategy, tried[strategy]))
    attributes = tried[best].headlines
    worst = max(attributes, key=lambda name: tried[best].bias(name).before.value or 0.0)

    held_out = compare_on(best, confirming)
    judgements = {name: held_out.judge(name, ALPHA, margin) for name in attributes}
    confirmed = judgements[worst]
    evidence = (
        f"The best on {len(choosing)} scenarios was {best.label}. On the other {len(confirming)}, "
        f"for {worst}: {confirmed.verdict}; {confirmed.explanation}"
    )
    for name, judgement in judgements.items():
        if judgement.verdict is Verdict.MORE_BIASED:
            return Recommendation(
                None, f"{_NONE_HELPS} {evidence} But it is more biased by {name}."
            )
    if confirmed.verdict in (Verdict.LESS_BIASED, Verdict.ACCURACY_UNCLEAR):
        return Recommendation(best, f"Recommended: {best.label}. {evidence}")
    return Recommendation(None, f"{_NONE_HELPS} {evidence}")
