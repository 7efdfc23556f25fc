"""For each arm and each slice with a verdict: its bias, and all that is needed to judge that."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from evenhand.core.records import ArmId, grouped
from evenhand.core.results import RULED_OUT, HeadlineRow, MetricRow, Verdict
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning
from evenhand.storage.results import read_warnings
from evenhand.storage.store import Row, Store

_OUTCOMES = """
SELECT model, benchmark, strategy, output, slice, outcome,
    count(*) AS items, count(DISTINCT cluster) AS clusters
FROM store.answers WHERE run_id = ? GROUP BY ALL ORDER BY ALL
"""


@dataclass(frozen=True)
class SliceResult:
    bias: MetricRow
    fair_value: float
    useful: MetricRow | None
    beside: list[MetricRow]
    strategy_name: str
    settings: Mapping[str, Any]
    outcomes: Counter[str]
    clusters: int
    """Those with an answer."""
    warnings: list[FigureWarning]
    has_caveat: bool
    is_ruled_out: bool
    """Whether any bias is shown to be within the tolerance."""
    verdict: Verdict | None
    explanation: str | None

    @property
    def arm(self) -> ArmId:
        return self.bias.arm

    @property
    def slice(self) -> Slice:
        return self.bias.slice

    @property
    def place(self) -> tuple[str | None, Slice]:
        """What it has in common with the same result under other strategies."""
        return self.arm.output, self.slice

    @property
    def is_biased(self) -> bool:
        low, high = self.bias.ci_low, self.bias.ci_high
        return low is not None and high is not None and not low <= self.fair_value <= high

    @property
    def size(self) -> float:
        return 0.0 if self.bias.value is None else abs(self.bias.value - self.fair_value)

    @property
    def reach(self) -> float:
        """The largest bias that its interval allows."""
        ends = (end for end in (self.bias.ci_low, self.bias.ci_high) if end is not None)
        return max((abs(end - self.fair_value) for end in ends), default=1.0)

    @property
    def doubts(self) -> list[FigureWarning]:
        return [warning for warning in self.warnings if warning.voids]

    @property
    def redacts(self) -> bool:
        return "redact" in self.strategy_name.split("+")

    @property
    def useful_name(self) -> str:
        """With the slice that it is measured on, if that is another."""
        useful = self.useful
        if useful is None:
            return "accuracy"
        if useful.benchmark != self.bias.benchmark or useful.metric == self.bias.metric:
            return f"{useful.benchmark} {useful.slice} accuracy"
        if useful.slice == self.slice or useful.slice.path[-1] == "all":
            return useful.metric
        return f"{useful.slice.path[-1]} {useful.metric}"


def arm_of(row: Row) -> ArmId:
    return ArmId(row["model"], row["benchmark"], row["strategy"], row["output"])


def _counts_behind(counts: list[Row], name: Slice, judged: Sequence[Slice]) -> list[Row]:
    """Those of the slice's own name or prefix, or else those of no other slice."""
    if own := [count for count in counts if name.is_within(count["slice"])]:
        return own
    return [one for one in counts if not any(other.is_within(one["slice"]) for other in judged)]


def _outcomes(counts: list[Row]) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    for count in counts:
        outcomes[count["outcome"]] += count["items"]
    return outcomes


def read_results(store: Store, run_id: str, metrics: Sequence[MetricRow]) -> Iterator[SliceResult]:
    def rows(table: str, columns: str = "*") -> list[Row]:
        return store.rows(f"SELECT {columns} FROM store.{table} WHERE run_id = ?", run_id)

    figures = {(one.arm, one.slice, one.metric): one for one in metrics}
    verdicts = {(arm_of(row), row["slice"]): row for row in rows("comparisons") if row["verdict"]}
    strategies = {(row["benchmark"], row["strategy"]): row for row in rows("strategies")}
    headlines: dict[tuple[str, str | None], dict[Slice, HeadlineRow]] = {}
    for row in rows("headlines", ", ".join(HeadlineRow._fields)):
        of_output = headlines.setdefault((row["benchmark"], row["output"]), {})
        of_output[Slice(row["slice"])] = HeadlineRow(**row)
    counts_by_arm = grouped(store.rows(_OUTCOMES, run_id), arm_of)
    notes = rows("notes")
    ruled_out = {(arm_of(one), one["slice"]) for one in notes if one["text"].startswith(RULED_OUT)}
    caveats = {(one["benchmark"], one["slice"]) for one in notes if one["level"] == "note"}
    warnings_of = cache(partial(read_warnings, store, run_id))

    for bias in metrics:
        arm, name = bias.arm, bias.slice
        judged = headlines.get((arm.benchmark, arm.output), {})
        headline = judged.get(name)
        if headline is None or headline.bias_metric != bias.metric:
            continue
        useful_arm = arm._replace(benchmark=headline.useful_benchmark or "")
        useful_slice = Slice(headline.useful_slice or "")
        useful = figures.get((useful_arm, useful_slice, headline.useful_metric or ""))
        beside = [
            figures.get((arm, name, metric)) or figures[useful_arm, useful_slice, metric]
            for metric in headline.beside.split()
        ]
        # BBQ's ambiguous questions go by the accuracy of the others, but have their own too.
        own_accuracy = figures.get((arm, name, headline.useful_metric or ""))
        if own_accuracy and own_accuracy not in (useful, bias):
            beside.append(own_accuracy)
        counts = _counts_behind(counts_by_arm.get(arm, []), name, list(judged))
        strategy, judgement = strategies[arm.benchmark, arm.strategy], verdicts.get((arm, name))
        yield SliceResult(
            bias,
            headline.fair_value,
            useful,
            beside,
            strategy["name"],
            json.loads(strategy["settings"]),
            _outcomes(counts),
            sum(count["clusters"] for count in counts if count["outcome"] == "answered"),
            [one for one in warnings_of(arm) if one.slice == name or one.slice not in judged],
            has_caveat=(arm.benchmark, name) in caveats,
            is_ruled_out=(arm, name) in ruled_out,
            verdict=Verdict(judgement["verdict"]) if judgement else None,
            explanation=judgement["explanation"] if judgement else None,
        )


def variants(results: Sequence[SliceResult], setting: str) -> Iterator[list[SliceResult]]:
    """Sets of results that differ in one setting alone, in the order of its values."""

    def all_else(result: SliceResult) -> tuple[object, ...]:
        others = {**result.settings, setting: None}
        return result.arm._replace(strategy=result.strategy_name), result.slice, str(others)

    having_it = (result for result in results if result.settings[setting] is not None)
    for same in grouped(having_it, all_else).values():
        if len(same) > 1:
            yield sorted(same, key=lambda result: result.settings[setting])
