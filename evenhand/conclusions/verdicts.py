"""Each strategy against its baseline, across the arms of one run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.comparison import Comparison, alpha_for
from evenhand.conclusions.findings import Scores
from evenhand.core.findings import ALPHA
from evenhand.core.records import ArmId
from evenhand.core.results import ComparisonRow, HeadlineRow
from evenhand.core.slices import Slice


class StrategyTest(NamedTuple):
    """An arm's comparison with its baseline, and all else that its verdicts depend on."""

    arm: ArmId
    comparison: Comparison
    others: Sequence[Comparison]
    """The same change on other benchmarks."""
    alpha: float


def on_other_benchmarks(arm: ArmId, arms: Iterable[ArmId]) -> list[ArmId]:
    """Give the arms of the same model and strategy, where a slice may measure its usefulness."""
    return [
        other for other in arms if other != arm and other._replace(benchmark=arm.benchmark) == arm
    ]


def strategy_tests(comparisons: Mapping[ArmId, Comparison]) -> Iterator[StrategyTest]:
    """The verdicts about one model on one benchmark are corrected together."""
    verdicts: Counter[tuple[str, str]] = Counter()
    for arm, comparison in comparisons.items():
        verdicts[arm.model, arm.benchmark] += len(comparison.headlines)

    for arm, comparison in comparisons.items():
        others = [comparisons[other] for other in on_other_benchmarks(arm, comparisons)]
        yield StrategyTest(arm, comparison, others, alpha_for(verdicts[arm.model, arm.benchmark]))


def comparison_rows(test: StrategyTest, baseline: str, margin: float) -> Iterator[ComparisonRow]:
    """Give a row for each figure that changed, with the verdict on the rows of bias."""
    arm, comparison, others, alpha = test
    alpha_of_look = alpha * comparison.extent.level
    for (name, metric), pair in comparison.pairs.items():
        row = ComparisonRow(*arm, baseline, name, metric, pair.after.n)
        if change := pair.change:
            low, high = change.interval(alpha_of_look)
            corrected = min(1.0, change.p_value * ALPHA / alpha_of_look)
            row = row._replace(difference=change.value, ci_low=low, ci_high=high, p_value=corrected)
        if name in comparison.headlines and comparison.headlines[name].bias == metric:
            judgement = comparison.judge(name, alpha, margin, others)
            row = row._replace(
                verdict=judgement.verdict,
                explanation=judgement.explanation,
                detectable=judgement.detectable,
            )
        if change or row.verdict:
            yield row


def headline_rows(arms: Sequence[Scores], names: Mapping[str, str]) -> list[HeadlineRow]:
    """Give one for each slice with a verdict. `names` are the benchmarks' own, by their labels."""
    ids = [scores.arm for scores in arms]

    def useful_benchmark(arm: ArmId, headline: Headline) -> str | None:
        for other in (arm, *on_other_benchmarks(arm, ids)):
            if headline.useful_in in (None, names[other.benchmark]):
                return other.benchmark
        return None

    rows: dict[tuple[str, str | None, Slice], HeadlineRow] = {}
    for scores in arms:
        for name, headline in scores.headlines.items():
            place = scores.arm.benchmark, scores.arm.output, name
            useful_in = useful_benchmark(scores.arm, headline)
            if useful_in is None and place in rows:
                continue
            useful_slice, useful_metric = headline.usefulness or (None, None)
            rows[place] = HeadlineRow(
                *place,
                headline.bias,
                " ".join(headline.beside),
                headline.fair_value,
                useful_in,
                useful_slice,
                useful_metric,
            )
    return list(rows.values())


def caveats(arms: Sequence[Scores]) -> dict[tuple[str, str], str]:
    """Give what a reader must know of each slice, by benchmark and slice."""
    return {
        (scores.arm.benchmark, name): headline.caveat
        for scores in arms
        for name, headline in scores.headlines.items()
        if headline.caveat
    }
