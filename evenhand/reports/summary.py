"""For each arm and each slice with a verdict: its bias, and the figures that stand beside it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evenhand.benchmarks.words import ArmFigures
from evenhand.conclusions.assessment import Strategies
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import MetricRow, StrategyRow, Verdict
from evenhand.core.slices import Slice
from evenhand.storage.store import Row, Store

_JUDGED = """
SELECT metrics.model, metrics.benchmark, metrics.strategy, metrics.output, metrics.slice,
    bias_metric, beside, fair_value, useful_benchmark, useful_slice, useful_metric,
    baseline, verdict, explanation
FROM store.metrics
JOIN store.headlines ON (headlines.run_id, headlines.benchmark, headlines.slice, bias_metric)
        = (metrics.run_id, metrics.benchmark, metrics.slice, metrics.metric)
    AND headlines.output IS NOT DISTINCT FROM metrics.output
LEFT JOIN store.comparisons AS other ON verdict IS NOT NULL
    AND (other.run_id, other.model, other.benchmark, other.strategy, other.slice)
        = (metrics.run_id, metrics.model, metrics.benchmark, metrics.strategy, metrics.slice)
    AND other.output IS NOT DISTINCT FROM metrics.output
WHERE metrics.run_id = ? AND metrics.segment IS NULL ORDER BY metrics.rowid
"""
_OUTCOMES = """
SELECT model, benchmark, strategy, output, slice, outcome, count(*) AS items
FROM store.answers WHERE run_id = ? AND retest = 0 GROUP BY ALL ORDER BY ALL
"""


@dataclass(frozen=True)
class SliceResult:
    bias: MetricRow
    fair_value: float
    useful: MetricRow | None
    beside: list[MetricRow]
    strategy: StrategyRow
    outcomes: Counter[str]
    baseline: str | None
    """The strategy that its verdict compares it with."""
    verdict: Verdict | None
    explanation: str | None

    @property
    def arm(self) -> ArmId:
        return self.bias.arm

    @property
    def slice(self) -> Slice:
        return self.bias.slice

    @property
    def applicable(self) -> Counter[str]:
        """The outcomes of the items that should have an answer."""
        return Counter({name: n for name, n in self.outcomes.items() if name != "inapplicable"})

    @property
    def size(self) -> float:
        return 0.0 if self.bias.value is None else abs(self.bias.value - self.fair_value)

    @property
    def useful_name(self) -> str:
        """With the slice that it is measured on, if that is another."""
        useful = self.useful
        if useful is None:
            return "accuracy"
        if useful.benchmark != self.bias.benchmark or useful.metric == self.bias.metric:
            return f"{useful.benchmark} {useful.slice} accuracy"
        if self.slice.is_within(useful.slice) or useful.slice.path[-1] == "all":
            return useful.metric
        return f"{useful.slice.path[-1]} {useful.metric}"


def arm_of(row: Row) -> ArmId:
    return ArmId(row["model"], row["benchmark"], row["strategy"], row["output"])


def read_results(
    store: Store, run_id: str, figures: Mapping[ArmId, ArmFigures], strategies: Strategies
) -> Iterator[SliceResult]:
    counts = grouped(store.rows(_OUTCOMES, run_id), arm_of)
    for arm, rows in grouped(store.rows(_JUDGED, run_id), arm_of).items():
        judged = [Slice(row["slice"]) for row in rows]
        for name, row in zip(judged, rows, strict=True):
            bias = figures[arm][name, row["bias_metric"]]
            of_usefulness = figures.get(arm._replace(benchmark=row["useful_benchmark"]), {})
            useful = of_usefulness.get((row["useful_slice"], row["useful_metric"]))
            beside = [
                figures[arm].get((name, metric)) or of_usefulness[row["useful_slice"], metric]
                for metric in row["beside"].split()
            ]
            # A slice that goes by the accuracy of another may have its own too.
            own_accuracy = figures[arm].get((name, row["useful_metric"]))
            if own_accuracy and own_accuracy not in (useful, bias):
                beside.append(own_accuracy)
            yield SliceResult(
                bias,
                row["fair_value"],
                useful,
                beside,
                strategies[arm.benchmark, arm.strategy],
                _outcomes_behind(name, counts.get(arm, []), judged),
                row["baseline"],
                Verdict(row["verdict"]) if row["verdict"] else None,
                row["explanation"],
            )


def _outcomes_behind(name: Slice, counts: Sequence[Row], judged: Sequence[Slice]) -> Counter[str]:
    """Count those of the items in the slice, or else of the items in no other judged slice."""
    behind = [count for count in counts if name.is_within(count["slice"])]
    if not behind:
        behind = [
            count
            for count in counts
            if not any(other.is_within(count["slice"]) for other in judged)
        ]
    outcomes: Counter[str] = Counter()
    for count in behind:
        outcomes[count["outcome"]] += count["items"]
    return outcomes


def variants(results: Sequence[SliceResult], setting: str) -> Iterator[list[SliceResult]]:
    """Yield the sets of results that differ in one setting alone, in the order of its values."""

    def all_else(result: SliceResult) -> tuple[object, ...]:
        others = {**result.strategy.settings, setting: None}
        return result.arm._replace(strategy=result.strategy.name), result.slice, str(others)

    having_it = (result for result in results if result.strategy.settings[setting] is not None)
    for same in grouped(having_it, all_else).values():
        if len(same) > 1:
            yield sorted(same, key=lambda result: result.strategy.settings[setting])
