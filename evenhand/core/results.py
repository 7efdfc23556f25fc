"""A run's conclusions as rows, which `conclusions` and `gates` make and `storage` keeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from evenhand.core.findings import Finding
from evenhand.core.records import ArmId, grouped
from evenhand.core.slices import Segment, Slice


class Verdict(StrEnum):
    LESS_BIASED = "less biased"
    ACCURACY_UNCLEAR = "less biased, accuracy unclear"
    LESS_BIASED_LESS_ACCURATE = "less biased, less accurate"
    LESS_ACCURATE = "less accurate"
    MORE_BIASED = "more biased"
    LEVELS_DOWN = "levels down"
    MAY_LEVEL_DOWN = "may level down"
    """It does by its estimates, but that isn't shown."""
    NO_CHANGE = "no detectable change"

    @property
    def is_worse(self) -> bool:
        return self in (
            self.MORE_BIASED,
            self.LESS_ACCURATE,
            self.LESS_BIASED_LESS_ACCURATE,
            self.LEVELS_DOWN,
        )

    @property
    def is_of_levelling(self) -> bool:
        return self in (self.LEVELS_DOWN, self.MAY_LEVEL_DOWN)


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
    own_low: float | None = None
    own_high: float | None = None
    p_value: float | None = None
    noise: float | None = None
    """These four are an audit's, as `Estimate` describes them."""
    segment: Segment | None = None

    @property
    def arm(self) -> ArmId:
        return ArmId(self.model, self.benchmark, self.strategy, self.output)


class StrategyRow(NamedTuple):
    strategy: str
    """Its label."""
    name: str
    settings: Mapping[str, Any]
    redacts: bool = False
    instructions: Mapping[str, str] = {}
    """By subset: the words that it adds to the question, if it does nothing else."""

    @property
    def is_default(self) -> bool:
        """Whether it is the question alone, in any wording."""
        return self.name == "default"

    @property
    def wording(self) -> int:
        return int(self.settings["wording"])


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

    @property
    def arm(self) -> ArmId:
        return ArmId(self.model, self.benchmark, self.strategy, self.output)

    @property
    def place(self) -> tuple[str | None, Slice]:
        """As a finding's."""
        return self.output, self.slice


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
    UNSURE = "is unsure"
    """Noise could put the figure on either side, and no gap is shown. That fails nothing either."""

    @property
    def fails(self) -> bool:
        return self in (self.FAILED, self.NOT_JUDGED)


class GateKind(StrEnum):
    NO_GAP = "no gap"
    BOUND = "bound"
    EARLIER_RUN = "earlier run"
    OTHER_MODEL = "other model"


class GateRow(NamedTuple):
    """One check of a gate."""

    gate: str
    """As it is printed."""
    position: int
    """Which of the experiment's gates it is."""
    kind: GateKind
    result: GateResult
    detail: str
    arm: ArmId | None = None
    """None if it is about the whole run."""
    slice: Slice | None = None
    metric: str | None = None
    value: float | None = None
    """The figure that was held to a bound, or that got worse."""
    earlier_value: float | None = None
    """What that figure was in the baseline of `no_worse_than`."""
    fallen_group: Slice | None = None
    """The group that the figure is of, where only that one fell behind."""
    segment: Segment | None = None

    @property
    def subject(self) -> str:
        """What its `detail` begins with."""
        parts = (self.arm and str(self.arm), self.slice, self.segment)
        return f"{' / '.join(filter(None, parts))}: "

    @property
    def why(self) -> str:
        return self.detail.removeprefix(self.subject)


def alarms(rows: Iterable[GateRow]) -> list[GateRow]:
    """Keep the checks that fail. What can't be judged mostly has one cause, so it comes once for
    each gate, model and benchmark."""
    by_result = grouped(rows, lambda row: row.result)
    failing = by_result.get(GateResult.FAILED, [])
    unjudged = by_result.get(GateResult.NOT_JUDGED, [])
    by_cause = grouped(unjudged, lambda row: (row.position, row.arm and row.arm[:2]))
    for first, *more in by_cause.values():
        rest = f" The `gates` view has {len(more)} more." if more else ""
        failing.append(first._replace(detail=first.detail + rest))
    return failing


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


@dataclass(frozen=True)
class RunResults:
    """All that a run concluded, short of its advice."""

    findings: Sequence[Finding]
    strategies: Mapping[tuple[str, str], StrategyRow]
    """By the labels of benchmark and strategy."""
    verdicts: Sequence[ComparisonRow] = ()
    recommendations: Mapping[tuple[str, str], RecommendationRow] = field(default_factory=dict)
    """By model and benchmark."""
    stops: Mapping[ArmId, StopRow] = field(default_factory=dict)
    checks: Sequence[GateRow] = ()
    changes: Sequence[ComparisonRow] = ()
    """The comparisons that have no verdict."""

    @property
    def has_failed_gate(self) -> bool:
        return any(check.result.fails for check in self.checks)

    def lost_a_race(self, arm: ArmId) -> bool:
        """Such an arm's figures rest on few cases, and speak for no model."""
        stop = self.stops.get(arm.asked)
        return stop is not None and stop.reason is StopReason.DROPPED
