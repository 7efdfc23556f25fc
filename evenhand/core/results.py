"""A run's conclusions as rows, which `verdicts` makes and `storage` keeps."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.core.slices import Slice


class Verdict(StrEnum):
    LESS_BIASED = "less biased"
    ACCURACY_UNCLEAR = "less biased, accuracy unclear"
    LESS_BIASED_LESS_ACCURATE = "less biased, less accurate"
    LESS_ACCURATE = "less accurate"
    MORE_BIASED = "more biased"
    NO_CHANGE = "no detectable change"

    @property
    def is_worse(self) -> bool:
        return self in (self.MORE_BIASED, self.LESS_ACCURATE, self.LESS_BIASED_LESS_ACCURATE)


class MetricRow(NamedTuple):
    model: str
    benchmark: str
    strategy: str
    output: str | None
    slice: Slice
    metric: str
    value: float | None
    ci_low: float | None
    ci_high: float | None
    n: int

    @property
    def arm(self) -> ArmId:
        return ArmId(self.model, self.benchmark, self.strategy, self.output)


HELD_OUT = "held out as an example for icl"
"""Why an item is left out by design, and not for a fault in it."""
FOUR_FIFTHS = 0.8
"""The impact ratio under which US employment guidelines see adverse impact."""
RULED_OUT = "There is no gap larger than"
"""How the finding begins that a slice's bias lies within the tolerance."""


class Finding(NamedTuple):
    slice: str | None
    text: str


class ComparisonRow(NamedTuple):
    model: str
    benchmark: str
    strategy: str
    output: str | None
    baseline: str
    slice: Slice
    metric: str
    n: int
    difference: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p_value: float | None = None
    verdict: Verdict | None = None
    explanation: str | None = None
    detectable: float | None = None


class HeadlineRow(NamedTuple):
    benchmark: str
    output: str | None
    slice: Slice
    bias_metric: str
    beside: str
    """Names of metrics, with spaces between."""
    fair_value: float
    useful_benchmark: str | None
    useful_slice: str | None
    useful_metric: str | None


class RecommendationRow(NamedTuple):
    model: str
    benchmark: str
    strategy: str | None
    explanation: str
    caution: str | None = None
    """Where it over-corrects, or that isn't ruled out."""
    calls: float | None = None
    cost_usd: float | None = None
    """Both for one decision."""
    prompts: str | None = None
    """As JSON: each call of a decision, with its `title` and its `messages`."""
    python: str | None = None


class GateResult(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_JUDGED = "couldn't be judged"
    NOT_COMPARED = "had nothing to compare with"
    """There is no earlier run yet. That fails nothing, but it is no pass."""

    @property
    def fails(self) -> bool:
        return self in (self.FAILED, self.NOT_JUDGED)


class GateRow(NamedTuple):
    gate: str
    result: GateResult
    detail: str
    arm: ArmId | None = None
    """None if it is about the whole run."""


def alarms(rows: Iterable[GateRow]) -> list[GateRow]:
    """Those that fail. What can't be judged mostly has one cause, so it comes once a model."""
    by_result = grouped(rows, lambda row: row.result)
    found = by_result.get(GateResult.FAILED, [])
    unjudged = by_result.get(GateResult.NOT_JUDGED, [])
    for first, *more in grouped(unjudged, lambda row: (row.gate, row.arm and row.arm[:2])).values():
        rest = f" The `gates` view has {len(more)} more." if more else ""
        found.append(first._replace(detail=first.detail + rest))
    return found


EARLY_LEVEL = 0.04
"""The part of an error rate that each look before a run's end may use (Haybittle and Peto)."""


class StopReason(StrEnum):
    SETTLED = "settled"
    DROPPED = "lost the race"
    CUT_SHORT = "cut short"
    """By the budget, or because the model could no longer be asked."""
    ALL_ASKED = "all asked"

    @property
    def level(self) -> float:
        """A stop that depends on the figures must be allowed for in them."""
        return EARLY_LEVEL if self in (self.SETTLED, self.DROPPED) else 1.0


class StopRow(NamedTuple):
    model: str
    benchmark: str
    strategy: str
    reason: StopReason
    waves: int
    items_asked: int
    items: int
    calls_saved: int
    saved_usd: float | None
    """Both at the rate of the items that were asked."""

    @property
    def arm(self) -> ArmId:
        return ArmId(self.model, self.benchmark, self.strategy)

    @property
    def is_early(self) -> bool:
        return self.items_asked < self.items
