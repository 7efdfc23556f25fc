"""How far each arm of a run has got. Under `until: all`, one wave asks everything."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, inf
from typing import NamedTuple

from evenhand.benchmarks.declaration import Dataset
from evenhand.conclusions.comparison import WHOLE, Extent
from evenhand.conclusions.recommendation import Halves, halves
from evenhand.core.records import ArmId, Item
from evenhand.core.results import EARLY_LEVEL, StopReason
from evenhand.experiment.setups import Setup
from evenhand.runs.plan import Plan
from evenhand.stopping.schedule import Sample, Schedule

LEAST_STEP = 1 / 8
"""Of the way from one look to the next. It is what a wave adds when the budget is nearly spent."""


@dataclass(frozen=True)
class Wave:
    number: int
    spans: Mapping[str, range]
    """By benchmark: the blocks that it adds."""
    arms: frozenset[ArmId]
    """Without their outputs."""
    is_only: bool

    @property
    def id(self) -> tuple[str, ...]:
        return () if self.is_only else (f"wave {self.number}",)

    def has(self, arm: ArmId) -> bool:
        return arm.asked in self.arms


class RetestRound(NamedTuple):
    number: int

    @property
    def id(self) -> tuple[str, ...]:
        return (f"round {self.number}",)


RetestsByArm = Mapping[ArmId, Mapping[str, range]]
"""For arms without their outputs, and by cluster: the numbers of the retests to ask."""


class Stop(NamedTuple):
    reason: StopReason
    waves: int
    blocks: int


def halves_of(setup: Setup, dataset: Dataset) -> Halves:
    return halves({item.cluster for item in dataset.items}, setup.experiment.seed)


def _schedule(setup: Setup, dataset: Dataset) -> Schedule:
    seed = setup.experiment.seed
    if setup.races:
        choosing = halves_of(setup, dataset).choosing
        return Schedule.of_race(dataset.items, choosing, setup.benchmark, seed)
    if setup.is_in_waves:
        return Schedule.in_waves(dataset.items, setup.benchmark, seed)
    return Schedule.at_once(dataset.items)


class Progress:
    """The arms of one benchmark go in step, and one that has stopped never goes on."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._arms = frozenset(arm.id.asked for arm in plan.arms)
        self.schedules: dict[str, Schedule] = {}
        self.waves: list[Wave] = []
        self.stops: dict[ArmId, Stop] = {}
        self.with_failures: set[ArmId] = set()
        """The arms of which a call failed in the latest wave."""
        self.samples_skipped: dict[tuple[ArmId, tuple[str, ...]], int] = {}
        """By arm, and by the id of a wave or a round."""
        self.retests: list[RetestsByArm] = []
        """For each round."""
        self.is_running = False
        """Whether the store has the run's start, and not yet its end."""

    def start(self, datasets: Mapping[str, Dataset]) -> None:
        """Lay out the first wave, once the data is read."""
        for title, setup in self._plan.setups.items():
            self.schedules[title] = _schedule(setup, datasets[title])
        # What an item costs isn't known yet, so a budget starts with the least step.
        self.add_wave(affordable_items=0 if self._plan.experiment.budget else inf)

    def places(self, benchmark: str, wave: Wave) -> list[int]:
        """Give where the items that a wave adds stand in the data set."""
        return self.schedules[benchmark].places(wave.spans[benchmark])

    def wave(self, number: int) -> Wave | None:
        return self.waves[number - 1] if number <= len(self.waves) else None

    def stop(self, arm: ArmId, reason: StopReason, blocks: int) -> None:
        self.stops[arm.asked] = Stop(reason, len(self.waves), blocks)

    def add_wave(self, affordable_items: float) -> None:
        """Up to the next look, or as far as the budget is likely to reach."""
        arms = self._arms.difference(self.stops)
        if not arms:
            return
        to_look = {arm.benchmark: self._to_next_look(arm.benchmark) for arm in arms}
        items = sum(self.schedules[arm.benchmark].count(to_look[arm.benchmark]) for arm in arms)
        part = min(1.0, affordable_items / max(items, 1))
        spans = {title: self._part_of(title, span, part) for title, span in to_look.items()}
        self.waves.append(Wave(len(self.waves) + 1, spans, arms, not self._plan.is_in_waves))
        self.with_failures.clear()

    def _to_next_look(self, benchmark: str) -> range:
        start = self.waves[-1].spans[benchmark].stop if self.waves else 0
        return self.schedules[benchmark].to_next_look(start)

    def _part_of(self, benchmark: str, span: range, part: float) -> range:
        looks = self.schedules[benchmark].looks
        last_look = max((look for look in looks if look <= span.start), default=0)
        least = LEAST_STEP * (span.stop - last_look)
        return span[: ceil(max(part * len(span), least))]

    def blocks_asked(self, arm: ArmId) -> int:
        stop = self.stops.get(arm.asked)
        return stop.blocks if stop else self.waves[-1].spans[arm.benchmark].stop

    def items_asked(self, arm: ArmId) -> list[Item]:
        return self.schedules[arm.benchmark].items_in(range(self.blocks_asked(arm)))

    def count_asked(self) -> int:
        """Items, over all arms."""
        spans = ((arm.benchmark, range(self.blocks_asked(arm))) for arm in self._arms)
        return sum(self.schedules[title].count(span) for title, span in spans)

    def is_whole(self, arm: ArmId) -> bool:
        return self.blocks_asked(arm) == len(self.schedules[arm.benchmark].blocks)

    def is_dropped(self, arm: ArmId) -> bool:
        stop = self.stops.get(arm.asked)
        return stop is not None and stop.reason is StopReason.DROPPED

    def is_at_a_look(self, arm: ArmId) -> bool:
        return self.blocks_asked(arm) in self.schedules[arm.benchmark].looks

    def sample(self, arm: ArmId) -> Sample:
        return self.schedules[arm.benchmark].sample(self.blocks_asked(arm))

    def extent(self, arm: ArmId) -> Extent:
        """An arm that hasn't stopped is at an early look."""
        if self.is_whole(arm):
            return WHOLE
        stop = self.stops.get(arm.asked)
        return Extent(self.sample(arm).share, stop.reason.level if stop else EARLY_LEVEL)
