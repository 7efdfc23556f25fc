"""Which strategy to take to production: chosen on half the scenarios, confirmed on the rest."""

from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from evenhand.conclusions.assessment import gaps_left
from evenhand.conclusions.comparison import Comparison, Judgement
from evenhand.conclusions.findings import standing_out
from evenhand.conclusions.levels import BeforeAndAfter
from evenhand.conclusions.over_correction import Caution
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.findings import ALPHA, IMPACT_RATIO, UNANSWERED_GAP, Finding
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.prompts.strategies import Strategy
from evenhand.stats.estimates import Estimate
from evenhand.util.seeding import draw
from evenhand.util.text import listed

HANDICAP = 0.02
"""redact's gap is zero by construction, so it wins only where nothing else comes close. The same
holds for a strategy that is shown to over-correct."""
STANDS_OUT = 0.05
"""An intersection's gap is noisy, so it counts only if it passes its attributes' own by this."""
WEIGHT_OF_A_SHORTFALL = 0.5
"""Against a gap of the same size. So 60/30 to 60/60 beats 45/45, and 45/45 beats 60/50."""
WEIGHT_OF_CHANCE = 0.01
"""A gap that may be chance only breaks ties."""
_FELL = (Verdict.LESS_BIASED, Verdict.ACCURACY_UNCLEAR)
_NONE_HELPS = "No strategy is recommended: none is shown to help."

Comparisons = Mapping[str | None, Comparison]
"""By output."""
CompareOn = Callable[[Strategy, Collection[str]], Comparisons]
"""A strategy against the baseline, on some of the scenarios."""


class _Gap(NamedTuple):
    output: str | None
    attribute: Slice
    metric: str | None = None
    """Unless it is the attribute's headline."""

    def __str__(self) -> str:
        return f"{self.attribute} in {self.output}" if self.output else self.attribute


class Halves(NamedTuple):
    choosing: Set[str]
    confirming: Set[str]


class Recommendation(NamedTuple):
    strategy: Strategy | None
    explanation: str
    caution: str | None = None
    narrowed: _Gap | None = None


def _keeps_useful(comparison: Comparison, margin: float) -> bool:
    if not comparison.headlines or voiding(Claim.FAIRNESS, comparison.standing_warnings):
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


def _gaps(comparisons: Comparisons, found: Sequence[Finding] = ()) -> dict[_Gap, BeforeAndAfter]:
    """`found` are the baseline's gaps, of which some may rest on no headline."""
    gaps = {}
    for output, comparison in comparisons.items():
        for name in chain(comparison.headlines, *_intersections(comparison)):
            gap = _Gap(output, name)
            gaps[gap] = _judging(comparisons, gap).bias(name)
        for name, lacking in comparison.lacking.items():
            gaps[_Gap(output, name, UNANSWERED_GAP)] = lacking.extra
    for finding in found:
        gap = _Gap(*finding.place, finding.metric)
        headline = _judging(comparisons, gap._replace(metric=None)).headlines.get(finding.slice)
        pair = comparisons[gap.output].pairs.get((finding.slice, str(finding.metric)))
        if headline and pair and finding.metric not in (headline.bias, IMPACT_RATIO):
            gaps[gap] = pair
    return gaps


def _judging(comparisons: Comparisons, gap: _Gap) -> Comparison:
    """Give the comparison with a headline for the gap. An intersection has its attributes'."""
    comparison, name = comparisons[gap.output], gap.attribute
    headline = comparison.headlines.get(Slice(name.crossed[0]) if name.crossed else name)
    if headline is None:
        return comparison
    if gap.metric:
        headline = headline._replace(bias=gap.metric)
    if (name, headline.bias) not in comparison.pairs:
        return comparison
    return replace(comparison, headlines={**comparison.headlines, name: headline})


def _widest(gaps: Mapping[_Gap, BeforeAndAfter]) -> _Gap:
    return max(gaps, key=lambda gap: _beyond_chance(gaps[gap].before))


def _beyond_chance(gap: Estimate) -> float:
    """Noise in free text would else hide a true gap, and always favour `redact`, which has none."""
    size = gap.value or 0.0
    return max(size - gap.by_chance, WEIGHT_OF_CHANCE * size) if gap.by_chance else size


def seems_to_level_down(comparisons: Comparisons, margin: float) -> bool:
    """Say whether it does in any output, by its estimates alone."""
    return any(
        _judging(comparisons, gap).levelling(gap.attribute, margin) for gap in _gaps(comparisons)
    )


def _has_halved(gap: BeforeAndAfter | None) -> bool:
    if gap is None or gap.before.value is None or gap.after.value is None:
        return False
    return gap.after.value < gap.before.value / 2


def remaining_harm(
    strategy: Strategy,
    comparisons: Comparisons,
    caution: Caution | None,
    found: Sequence[Finding] = (),
) -> float:
    """Add to the widest gap that remains how far the harmed group is left from the best's level."""
    gaps = _gaps(comparisons, found)
    harm = max(_beyond_chance(pair.after) for pair in gaps.values())
    output, attribute, _ = _widest(gaps)
    is_zero_sum = any(headline.is_zero_sum for headline in comparisons[output].headlines.values())
    if not is_zero_sum and (shift := comparisons[output].shift(attribute)):
        harm += WEIGHT_OF_A_SHORTFALL * shift.shortfall
    return harm + HANDICAP if strategy.redacts or (caution and caution.is_harm) else harm


def halves(scenarios: Collection[str], seed: int) -> Halves:
    shuffled = sorted(scenarios, key=lambda name: draw(seed, name))
    half = len(shuffled) // 2
    return Halves(set(shuffled[:half]), set(shuffled[half:]))


def best_of(
    tried: Mapping[Strategy, Comparisons],
    margin: float,
    cautions: Mapping[Strategy, Caution],
    found: Sequence[Finding] = (),
) -> Strategy | None:
    harms = {
        strategy: remaining_harm(strategy, comparisons, cautions.get(strategy), found)
        for strategy, comparisons in tried.items()
        if all(_keeps_useful(comparison, margin) for comparison in comparisons.values())
        if not seems_to_level_down(comparisons, margin)
    }
    return min(harms, key=harms.__getitem__, default=None)


def recommend(
    asked: Mapping[Strategy, Set[str]],
    scenarios: Halves,
    compare_on: CompareOn,
    margin: float,
    cautions: Mapping[Strategy, Caution],
    unsafe: Collection[str] = (),
    found: Sequence[Finding] = (),
) -> Recommendation:
    """Choose a strategy and confirm it, or say why none is recommended.

    `asked` has the scenarios of each strategy, since one may have stopped before another.
    `unsafe` has the labels of those that do harm or may level down on all of their scenarios.
    `found` has the baseline's gaps.
    """
    tried = {strategy: compare_on(strategy, scenarios.choosing) for strategy in asked}
    best = best_of(tried, margin, cautions, found)
    if best is None:
        why = "Each strategy lowered usefulness, seems to level down or comes with a warning."
        return Recommendation(None, f"{_NONE_HELPS} {why}")
    choosing, confirming = (half & asked[best] for half in scenarios)
    gaps = _gaps(tried[best], found)
    worst = _widest(gaps)

    held_out = compare_on(best, confirming)
    held_out_gaps = _gaps(held_out, found)
    judgements = {
        gap: _judging(held_out, gap).judge(gap.attribute, ALPHA, margin)
        for gap in (*gaps, *held_out_gaps)
    }
    confirmed = judgements[worst]
    evidence = (
        f"The best on {len(choosing)} scenarios was {best.label}. On the other {len(confirming)}, "
        f"for {worst}: {confirmed.verdict}; {confirmed.explanation}"
    )
    if objection := _objection(judgements, worst, held_out):
        return Recommendation(None, f"{_NONE_HELPS} {evidence} {objection}")
    if confirmed.verdict in _FELL and best.label in unsafe:
        why = "But on all the scenarios together it does harm, or may level down."
        return Recommendation(None, f"{_NONE_HELPS} {evidence} {why}")
    if confirmed.verdict in _FELL:
        caution = cautions[best].text if best in cautions else None
        sentences = filter(None, (f"Recommended: {best.label}.", caution, evidence))
        return Recommendation(best, " ".join(sentences), caution, worst)
    if confirmed.verdict is Verdict.NO_CHANGE and _has_halved(held_out_gaps.get(worst)):
        evidence += " More cases may confirm it."
    return Recommendation(None, f"{_NONE_HELPS} {evidence}")


def _objection(
    judgements: Mapping[_Gap, Judgement], worst: _Gap, held_out: Comparisons
) -> str | None:
    """Say what harm the held-out half shows, whatever became of the widest gap."""
    for gap, judgement in judgements.items():
        if judgement.verdict is Verdict.MORE_BIASED:
            return f"But it is more biased by {gap}."
        if judgement.verdict.is_of_levelling:
            return f"But it {judgement.verdict} by {gap}."
        if judgement.verdict.is_worse and gap.output != worst.output:
            return f"But it is less accurate in {gap.output}."
    _, remaining = _intersections(held_out[worst.output])
    for name in remaining:
        has_fallen = judgements[_Gap(worst.output, name)].verdict in _FELL
        if worst.attribute in name.crossed and not has_fallen:
            return f"But the gap has moved to where {' and '.join(name.crossed)} meet."
    return None


def with_its_effects(
    chosen: Recommendation, on_all: Comparisons, findings: Sequence[Finding]
) -> Recommendation:
    """Add how the groups fare on all the scenarios, and the gaps among the strategy's findings."""
    sentences = [chosen.explanation]
    gap = chosen.narrowed
    if gap and gap.metric is None and (shift := on_all[gap.output].shift(gap.attribute)):
        sentences += ["The rest is about all the scenarios.", shift.sentence]
    for lead, gaps in zip(("A gap remains", "A gap may remain"), gaps_left(findings), strict=True):
        if gaps:
            sentences.append(f"{lead} by {listed(map(_place_of, gaps))}.")
    return chosen._replace(explanation=" ".join(sentences))


def _place_of(gap: Finding) -> str:
    return f"{_Gap(*gap.place)}{f' for {gap.segment}' if gap.segment else ''}"
