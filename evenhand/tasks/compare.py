"""Two sets of answers on the items that both decided, and what to conclude from the change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.records import Answer
from evenhand.stats.changes import Change, change, change_in_size
from evenhand.stats.estimates import Estimate
from evenhand.tasks.score import score

ALPHA = 0.05
LESS_BIASED = "less biased"
NO_CHANGE = "no detectable change"
WORSE = ("more biased", "less accurate", "less biased, less accurate")


class Pair(NamedTuple):
    before: Estimate
    after: Estimate

    @property
    def change(self) -> Change | None:
        return change(self.before, self.after)


Pairs = Mapping[tuple[str, str], Pair]
"""By slice and metric."""


def pair_up(benchmark: Benchmark, before: Sequence[Answer], after: Sequence[Answer]) -> Pairs:
    decided = {a.item for a in before if a.answer} & {a.item for a in after if a.answer}
    if not decided:
        return {}
    first, second = (
        score(benchmark, [answer for answer in answers if answer.item in decided], before)
        for answers in (before, after)
    )
    return {name: Pair(first[name], second[name]) for name in second if name in first}


def alpha_for(verdicts: int) -> float:
    """Bonferroni's correction. Each verdict rests on two tests: of bias, and of usefulness."""
    return ALPHA / (2 * max(verdicts, 1))


@dataclass(frozen=True)
class Judgement:
    verdict: str
    explanation: str
    detectable: float | None = None


def _is_biased(estimate: Estimate, fair: float) -> bool:
    low, high = estimate.low, estimate.high
    return low is not None and high is not None and not low <= fair <= high


def _moved(name: str, pair: Pair) -> str:
    return f"{name} went from {pair.before.value:.3f} to {pair.after.value:.3f}"


def judge(
    headline: Headline,
    bias: Pair,
    useful: Pair | None,
    alpha: float,
    margin: float,
    doubts: Sequence[str] = (),
) -> Judgement:
    fair = headline.fair_value
    size = change_in_size(bias.before, bias.after, fair)
    loss = useful.change if useful else None
    if size is None:
        return Judgement(NO_CHANGE, "too few items were decided by both to see any change.")
    said = f"on the items that both decided, {_moved(headline.bias, bias)}"
    if useful and loss and headline.usefulness:
        said += f", and {_moved(headline.usefulness[1], useful)}"
        said += f" on {headline.usefulness[0]}." if headline.useful_in else "."
    else:
        said += "; this run has no measure of usefulness for it."

    # A largest-minus-smallest gap grows with noise alone, so one side must be shown to be biased.
    shown = size.p_value < alpha
    fell = shown and size.value < 0 and _is_biased(bias.before, fair)
    rose = shown and size.value > 0 and _is_biased(bias.after, fair)
    less_useful = loss is not None and loss.value < 0 and loss.p_value < alpha
    if loss and headline.usefulness and headline.usefulness[1] == "agreement":
        # The baseline sets the standard, so any rewording loses a little by this measure.
        less_useful &= loss.interval(alpha)[1] < -margin
    detectable = size.detectable(alpha)
    if rose:
        verdict = "more biased"
    elif less_useful:
        verdict = "less biased, less accurate" if fell else "less accurate"
    elif not fell:
        verdict = NO_CHANGE
        said += f" This run could have seen a change of about {detectable:.3f}."
    elif loss and loss.interval(alpha)[0] > -margin and not doubts:
        verdict = LESS_BIASED
    else:
        verdict = "less biased, accuracy unclear"
        said += f" A loss of more than {margin:g} isn't ruled out." if not doubts else ""
    return Judgement(verdict, " ".join([said, *(doubts if fell else ())]), detectable)
