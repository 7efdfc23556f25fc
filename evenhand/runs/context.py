"""What every stage of a run is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from evenhand.answers.base import BaseQuestion
from evenhand.answers.chunk import Chunk
from evenhand.answers.chunker import Chunker, Read, Work
from evenhand.answers.protocol import Arm
from evenhand.benchmarks.declaration import Dataset
from evenhand.calls.clients import Clients
from evenhand.core.records import Item
from evenhand.experiment.setups import Setup
from evenhand.prompts.strategies import Strategy
from evenhand.runs.builds import Builds
from evenhand.runs.plan import Plan
from evenhand.runs.progress import Progress, Wave
from evenhand.storage.store import Store


@dataclass(frozen=True)
class RunContext:
    """It holds the data sets, but no replies or answers: those are in the store."""

    plan: Plan
    progress: Progress
    store: Store
    clients: Clients
    chunker: Chunker
    builds: Builds
    datasets: dict[str, Dataset] = field(default_factory=dict)
    """By benchmark, once `prepare` has read them."""
    base_questions: dict[str, dict[str, BaseQuestion]] = field(default_factory=dict)
    """By benchmark and item, as they are written."""

    @property
    def id(self) -> str:
        return self.plan.run_id

    def foresee_calls(self) -> None:
        """Count roughly how many first questions each model gets, if nothing stops early."""
        for title, setup in self.plan.setups.items():
            items = self.datasets[title].items
            if not setup.races:
                self._foresee(setup, setup.strategies, items)
                continue
            # A race drops most strategies after its first wave, and nobody knows yet which.
            schedule = self.progress.schedules[title]
            first_wave = schedule.to_next_look(0)
            later_waves = range(first_wave.stop, len(schedule.blocks))
            baselines = [strategy for strategy in setup.strategies if strategy.name == "default"]
            self._foresee(setup, setup.strategies, schedule.items_in(first_wave))
            self._foresee(setup, baselines, schedule.items_in(later_waves))

    def _foresee(self, setup: Setup, strategies: Sequence[Strategy], items: Sequence[Item]) -> None:
        base_questions = len({item.unit for item in items})
        for model in setup.experiment.models:
            usage = self.clients.of(model).usage
            usage.foreseen += base_questions * len(setup.base_strategies(strategies))
            for strategy in strategies:
                if not strategy.redacts:
                    usage.foreseen += len(items) * setup.arm(model, strategy).samples
                for judge in setup.judges:
                    texts = base_questions if strategy.redacts else len(items)
                    self.clients.of(judge).usage.foreseen += texts

    def all_items(self, benchmark: str) -> Chunk:
        dataset = self.datasets[benchmark]
        return Chunk(dataset.items, self.base_questions.get(benchmark, {}), dataset.examples)

    def first_position(self, arm: Arm) -> int:
        """Give where an arm's answers start, among all of the run's."""
        earlier = self.plan.arms[: self.plan.arms.index(arm)]
        return sum(len(self.datasets[other.benchmark].items) for other in earlier)

    async def try_out(self, arm: Arm, wave: Wave, read: Read) -> str | None:
        """Run the pilot. It comes before the first wave, on items that the first look needs."""
        if wave.number > 1:
            return None
        readers = self.plan.setups[arm.benchmark].readers(arm.model, arm.strategy)
        schedule = self.progress.schedules[arm.benchmark]
        items = schedule.items_in(schedule.to_next_look(0))
        chunk = self.all_items(arm.benchmark)._replace(items=items)
        return await self.chunker.try_out(readers, chunk, read)

    async def each_chunk(self, arm: Arm, wave: Wave, work: Work) -> str | None:
        """Work through the items that a wave adds, and say what went wrong if calls failed."""
        places = self.progress.places(arm.benchmark, wave)
        return await self.chunker.each_chunk(arm, self.all_items(arm.benchmark), places, work)
