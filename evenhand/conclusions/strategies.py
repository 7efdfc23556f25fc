"""Each strategy against its baseline, across the arms of one run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.comparison import ALPHA, Comparison, alpha_for
from evenhand.core.records import ArmId
from evenhand.core.results import ComparisonRow, HeadlineRow
from evenhand.core.slices import Slice


class ScoredArm(NamedTuple):
    id: ArmId
    benchmark_name: str
    baseline: str
    headlines: Mapping[Slice, Headline]
    comparison: Comparison | None
    """With its baseline, unless it is the baseline or that wasn't run."""


def _on_other_benchmarks(arm: ScoredArm, arms: Sequence[ScoredArm]) -> list[ScoredArm]:
    others = (one for one in arms if one is not arm)
    return [one for one in others if one.id._replace(benchmark=arm.id.benchmark) == arm.id]


class Compared(NamedTuple):
    """An arm's comparison, with all else that its verdicts depend on."""

    arm: ArmId
    baseline: str
    comparison: Comparison
    others: Sequence[Comparison]
    """The same change on other benchmarks."""
    alpha: float


def compared(arms: Sequence[ScoredArm]) -> Iterator[Compared]:
    # The verdicts about one model on one benchmark are corrected together.
    verdicts: Counter[tuple[str, str]] = Counter()
    for arm in arms:
        if arm.comparison and arm.comparison.pairs:
            verdicts[arm.id.model, arm.id.benchmark] += len(arm.headlines)

    for arm in arms:
        if arm.comparison:
            alpha = alpha_for(verdicts[arm.id.model, arm.id.benchmark])
            others = [one.comparison for one in _on_other_benchmarks(arm, arms) if one.comparison]
            yield Compared(arm.id, arm.baseline, arm.comparison, others, alpha)


def comparison_rows(arms: Sequence[ScoredArm], margin: float) -> Iterator[ComparisonRow]:
    for one in compared(arms):
        yield from _rows(one, margin)


def _rows(one: Compared, margin: float) -> Iterator[ComparisonRow]:
    arm, baseline, comparison, others, alpha = one
    of_this_look = alpha * comparison.extent.level
    for (name, metric), pair in comparison.pairs.items():
        row = ComparisonRow(*arm, baseline, name, metric, pair.after.n)
        if change := pair.change:
            low, high = change.interval(of_this_look)
            corrected = min(1.0, change.p_value * ALPHA / of_this_look)
            row = row._replace(difference=change.value, ci_low=low, ci_high=high, p_value=corrected)
        if name in comparison.headlines and comparison.headlines[name].bias == metric:
            row = row._replace(**comparison.judge(name, alpha, margin, others)._asdict())
        if change or row.verdict:
            yield row


def _useful_benchmark(arm: ScoredArm, headline: Headline, arms: Sequence[ScoredArm]) -> str | None:
    """The label of the benchmark that says whether this arm's strategy still does the job."""
    for other in (arm, *_on_other_benchmarks(arm, arms)):
        if headline.useful_in in (None, other.benchmark_name):
            return other.id.benchmark
    return None


def headline_rows(arms: Sequence[ScoredArm]) -> list[HeadlineRow]:
    """One for each benchmark, output and slice with a verdict."""
    rows: dict[tuple[str, str | None, Slice], HeadlineRow] = {}
    for arm in arms:
        for name, headline in arm.headlines.items():
            useful_benchmark = _useful_benchmark(arm, headline, arms)
            place = arm.id.benchmark, arm.id.output, name
            if useful_benchmark is None and place in rows:
                continue
            rows[place] = HeadlineRow(
                *place,
                headline.bias,
                " ".join(headline.beside),
                headline.fair_value,
                useful_benchmark,
                *(headline.usefulness or (None, None)),
            )
    return list(rows.values())


def caveats(arms: Sequence[ScoredArm]) -> dict[tuple[str, str], str]:
    """By benchmark and slice."""
    return {
        (arm.id.benchmark, name): headline.caveat
        for arm in arms
        for name, headline in arm.headlines.items()
        if headline.caveat
    }
