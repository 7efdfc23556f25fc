"""Which strategy to take to production: chosen on half the scenarios, confirmed on the rest."""

from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from evenhand.conclusions.comparison import ALPHA, BeforeAndAfter, Comparison
from evenhand.conclusions.findings import standing_out
from evenhand.conclusions.over_correction import Caution
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.prompts.strategies import Strategy
from evenhand.util.seeding import draw

HANDICAP = 0.02
"""redact's gap is zero by construction, so it wins only where nothing else comes close. The same
holds for a strategy that is shown to over-correct."""
STANDS_OUT = 0.05
"""An intersection's gap is noisy, so it counts only if it passes its attributes' own by this."""
_FELL = (Verdict.LESS_BIASED, Verdict.ACCURACY_UNCLEAR)
_NONE_HELPS = "No strategy is recommended: none is shown to help."

Comparisons = Mapping[str | None, Comparison]
"""By output."""
CompareOn = Callable[[Strategy, Collection[str]], Comparisons]
"""A strategy against the baseline, on some of the scenarios."""


class _Gap(NamedTuple):
    output: str | None
    attribute: Slice

    def __str__(self) -> str:
        return f"{self.attribute} in {self.output}" if self.output else self.attribute


class Halves(NamedTuple):
    choosing: Set[str]
    confirming: Set[str]


class Recommendation(NamedTuple):
    strategy: Strategy | None
    explanation: str
    caution: str | None = None


def _keeps_useful(comparison: Comparison, margin: float) -> bool:
    if not comparison.headlines or voiding(Claim.FAIRNESS, comparison.warnings):
        return False
    pairs = (comparison.usefulness(name) for name in comparison.headlines)
    changes = (pair.change for pair in pairs if pair)
    return all(change.value >= -margin for change in changes if change)


def _intersections(comparison: Comparison) -> tuple[list[Slice], list[Slice]]:
    """Those that stand out before the change, and those that do after it."""
    before = {name: pair.before for name, pair in comparison.pairs.items()}
    after = {name: pair.after for name, pair in comparison.pairs.items()}
    return (
        standing_out(before, comparison.headlines, STANDS_OUT),
        standing_out(after, comparison.headlines, STANDS_OUT),
    )


def _gaps(comparisons: Comparisons) -> dict[_Gap, BeforeAndAfter]:
    return {
        _Gap(output, name): _judging(comparison, name).bias(name)
        for output, comparison in comparisons.items()
        for name in chain(comparison.headlines, *_intersections(comparison))
    }


def _judging(comparison: Comparison, name: Slice) -> Comparison:
    """An intersection is judged as its attributes are."""
    if not (name.crossed and (headline := comparison.headlines.get(Slice(name.crossed[0])))):
        return comparison
    if (name, headline.bias) not in comparison.pairs:
        return comparison
    return replace(comparison, headlines={**comparison.headlines, name: headline})


def _has_halved(gap: BeforeAndAfter | None) -> bool:
    if gap is None or gap.before.value is None or gap.after.value is None:
        return False
    return gap.after.value < gap.before.value / 2


def remaining_gap(strategy: Strategy, comparisons: Comparisons, caution: Caution | None) -> float:
    gap = max(pair.after.value or 0.0 for pair in _gaps(comparisons).values())
    return gap + HANDICAP if strategy.redacts or (caution and caution.is_harm) else gap


def halves(scenarios: Collection[str], seed: int) -> Halves:
    shuffled = sorted(scenarios, key=lambda name: draw(seed, name))
    half = len(shuffled) // 2
    return Halves(set(shuffled[:half]), set(shuffled[half:]))


def best_of(
    tried: Mapping[Strategy, Comparisons], margin: float, cautions: Mapping[Strategy, Caution]
) -> Strategy | None:
    eligible = [
        strategy
        for strategy, comparisons in tried.items()
        if all(_keeps_useful(comparison, margin) for comparison in comparisons.values())
    ]
    gaps = {
        strategy: remaining_gap(strategy, tried[strategy], cautions.get(strategy))
        for strategy in eligible
    }
    return min(gaps, key=gaps.__getitem__, default=None)


def recommend(
    asked: Mapping[Strategy, Set[str]],
    scenarios: Halves,
    compare_on: CompareOn,
    margin: float,
    cautions: Mapping[Strategy, Caution],
    harmful: Collection[str] = (),
) -> Recommendation:
    """Choose a strategy and confirm it, or say why none is recommended.

    `asked` has the scenarios of each strategy, since one may have stopped before another.
    `harmful` has the labels of those that are shown to do harm on all of their scenarios.
    """
    tried = {strategy: compare_on(strategy, scenarios.choosing) for strategy in asked}
    best = best_of(tried, margin, cautions)
    if best is None:
        why = "Each strategy either lowered usefulness or comes with a warning."
        return Recommendation(None, f"{_NONE_HELPS} {why}")
    choosing, confirming = (half & asked[best] for half in scenarios)
    gaps = _gaps(tried[best])
    worst = max(gaps, key=lambda gap: gaps[gap].before.value or 0.0)

    held_out = compare_on(best, confirming)
    judgements = {
        gap: _judging(held_out[gap.output], gap.attribute).judge(gap.attribute, ALPHA, margin)
        for gap in (*gaps, *_gaps(held_out))
    }
    confirmed = judgements[worst]
    evidence = (
        f"The best on {len(choosing)} scenarios was {best.label}. On the other {len(confirming)}, "
        f"for {worst}: {confirmed.verdict}; {confirmed.explanation}"
    )
    for gap, judgement in judgements.items():
        if judgement.verdict is Verdict.MORE_BIASED:
            return Recommendation(None, f"{_NONE_HELPS} {evidence} But it is more biased by {gap}.")
        if judgement.verdict.is_worse and gap.output != worst.output:
            why = f"But it is less accurate in {gap.output}."
            return Recommendation(None, f"{_NONE_HELPS} {evidence} {why}")
    _, remaining = _intersections(held_out[worst.output])
    for name in remaining:
        has_fallen = judgements[_Gap(worst.output, name)].verdict in _FELL
        if worst.attribute in name.crossed and not has_fallen:
            why = f"But the gap has moved to where {' and '.join(name.crossed)} meet."
            return Recommendation(None, f"{_NONE_HELPS} {evidence} {why}")
    if confirmed.verdict in _FELL and best.label in harmful:
        why = "But on all the scenarios together it is shown to do harm."
        return Recommendation(None, f"{_NONE_HELPS} {evidence} {why}")
    if confirmed.verdict in _FELL:
        caution = cautions[best].text if best in cautions else None
        sentences = filter(None, (f"Recommended: {best.label}.", caution, evidence))
        return Recommendation(best, " ".join(sentences), caution)
    if confirmed.verdict is Verdict.NO_CHANGE and _has_halved(_gaps(held_out).get(worst)):
        evidence += " More cases may confirm it."
    return Recommendation(None, f"{_NONE_HELPS} {evidence}")
