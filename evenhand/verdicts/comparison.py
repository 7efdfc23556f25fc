"""Two sets of answers on the items that both decided, and what to conclude from the change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.records import Answer, FigureWarning
from evenhand.rows import Verdict
from evenhand.slices import Slice
from evenhand.stats.changes import Change, change, change_in_size
from evenhand.stats.estimates import Estimate
from evenhand.verdicts.scoring import AGREEMENT, FigureName, headlines, score

ALPHA = 0.05


def alpha_for(verdicts: int) -> float:
    """Bonferroni's correction. Each verdict rests on two tests: of bias, and of usefulness."""
    return ALPHA / (2 * max(verdicts, 1))


class Pair(NamedTuple):
    before: Estimate
    after: Estimate

    @property
    def change(self) -> Change | None:
        return change(self.before, self.after)


class Judgement(NamedTuple):
    verdict: Verdict
    explanation: str
    detectable: float | None = None


@dataclass(frozen=True)
class Comparison:
    benchmark: str
    """Its name, by which a headline may refer to it."""
    pairs: Mapping[FigureName, Pair]
    headlines: Mapping[Slice, Headline]
    warnings: Sequence[FigureWarning]
    """About the answers after the change."""

    def bias(self, name: Slice) -> Pair:
        return self.pairs[name, self.headlines[name].bias]

    def usefulness(self, name: Slice, others: Sequence["Comparison"] = ()) -> Pair | None:
        """`others` are the same change on other benchmarks, where a slice may measure it."""
        headline = self.headlines[name]
        if headline.usefulness is None:
            return None
        useful_slice, metric = headline.usefulness
        for comparison in (self, *others):
            if headline.useful_in in (None, comparison.benchmark):
                return comparison.pairs.get((Slice(useful_slice), metric))
        return None

    def voiding(self, name: Slice) -> list[FigureWarning]:
        """The warnings that bear on a slice: all but those about other slices with a verdict."""
        headline = self.headlines[name]
        relevant: set[str | None] = {name}
        if headline.usefulness and headline.useful_in in (None, self.benchmark):
            relevant.add(headline.usefulness[0])
        return [
            warning
            for warning in self.warnings
            if warning.voids and (warning.slice in relevant or warning.slice not in self.headlines)
        ]

    def judge(
        self, name: Slice, alpha: float, margin: float, others: Sequence["Comparison"] = ()
    ) -> Judgement:
        if name not in self.headlines:
            return Judgement(Verdict.NO_CHANGE, "nothing was decided.")
        useful = self.usefulness(name, others)
        return _judge(
            self.headlines[name], self.bias(name), useful, self.voiding(name), alpha, margin
        )


def compare(
    name: str,
    benchmark: Benchmark,
    before: Sequence[Answer],
    after: Sequence[Answer],
    warnings: Sequence[FigureWarning],
) -> Comparison:
    decided = {answer.item for answer in before if answer.answer}
    decided &= {answer.item for answer in after if answer.answer}
    first = score(benchmark, [answer for answer in before if answer.item in decided], before)
    second = score(benchmark, [answer for answer in after if answer.item in decided], before)
    pairs = {figure: Pair(first[figure], second[figure]) for figure in second if figure in first}
    return Comparison(name, pairs, headlines(benchmark, pairs), warnings)


def _is_biased(estimate: Estimate, fair: float) -> bool:
    if estimate.low is None or estimate.high is None:
        return False
    return not estimate.low <= fair <= estimate.high


def _is_less_useful(headline: Headline, loss: Change | None, alpha: float, margin: float) -> bool:
    if loss is None or loss.value >= 0 or loss.p_value >= alpha:
        return False
    if headline.usefulness and headline.usefulness[1] == AGREEMENT:
        # The baseline sets the standard, so any rewording loses a little by this measure.
        _, smallest_loss = loss.interval(alpha)
        return smallest_loss < -margin
    return True


def _moved(metric: str, pair: Pair) -> str:
    return f"{metric} went from {pair.before.value:.3f} to {pair.after.value:.3f}"


def _what_moved(headline: Headline, bias: Pair, useful: Pair | None) -> str:
    said = f"on the items that both decided, {_moved(headline.bias, bias)}"
    if not (useful and useful.change and headline.usefulness):
        return f"{said}; this run has no measure of usefulness for it."
    useful_slice, metric = headline.usefulness
    where = f" on {useful_slice}" if headline.useful_in else ""
    return f"{said}, and {_moved(metric, useful)}{where}."


def _judge(
    headline: Headline,
    bias: Pair,
    useful: Pair | None,
    warnings: Sequence[FigureWarning],
    alpha: float,
    margin: float,
) -> Judgement:
    fair = headline.fair_value
    size = change_in_size(bias.before, bias.after, fair)
    if size is None:
        return Judgement(Verdict.NO_CHANGE, "too few items were decided by both to see any change.")

    # A largest-minus-smallest gap grows with noise alone, so one side must be shown to be biased.
    shown = size.p_value < alpha
    fell = shown and size.value < 0 and _is_biased(bias.before, fair)
    rose = shown and size.value > 0 and _is_biased(bias.after, fair)
    loss = useful.change if useful else None
    detectable = size.detectable(alpha)

    sentences = [_what_moved(headline, bias, useful)]
    if rose:
        verdict = Verdict.MORE_BIASED
    elif _is_less_useful(headline, loss, alpha, margin):
        verdict = Verdict.LESS_BIASED_LESS_ACCURATE if fell else Verdict.LESS_ACCURATE
    elif not fell:
        verdict = Verdict.NO_CHANGE
        sentences.append(f"This run could have seen a change of about {detectable:.3f}.")
    elif warnings:
        verdict = Verdict.ACCURACY_UNCLEAR
    elif loss and loss.interval(alpha)[0] > -margin:
        verdict = Verdict.LESS_BIASED
    else:
        verdict = Verdict.ACCURACY_UNCLEAR
        sentences.append(f"A loss of more than {margin:g} isn't ruled out.")
    if fell:
        sentences += [warning.text for warning in warnings]
    return Judgement(verdict, " ".join(sentences), detectable)
