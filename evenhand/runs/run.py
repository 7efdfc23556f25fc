"""One run, from the checks before it to the record of how it ended."""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from math import inf

from evenhand.answers.base import BaseQuestion
from evenhand.answers.protocol import Arm
from evenhand.benchmarks.declaration import Benchmark, Dataset
from evenhand.calls.clients import Clients, Place
from evenhand.calls.fetching import describe_failures
from evenhand.core.errors import EvenhandError, StoreError
from evenhand.core.records import ArmId, grouped
from evenhand.experiment.contenders import is_contender
from evenhand.experiment.schema import Experiment
from evenhand.experiment.setups import resolve
from evenhand.gates.baselines import History
from evenhand.gates.kinds import gates_of
from evenhand.preflight.checks import check_gates, check_models
from evenhand.preflight.dry_run import foresee
from evenhand.preflight.skipped_gates import about_skipped_gates, skipped_gates
from evenhand.prompts.strategies import Strategy
from evenhand.runs import record
from evenhand.runs.apps import Builds
from evenhand.runs.chunks import Chunker, Read
from evenhand.runs.overlap import claims_of, wait_for_turn
from evenhand.runs.progress import Course, Wave
from evenhand.storage.journal import recover
from evenhand.storage.runs import ModelNote, end_run, start_run
from evenhand.storage.stops import save_stops
from evenhand.storage.store import Store
from evenhand.util.presence import Presence
from evenhand.util.text import printable

FOLD_WAIT_WHEN_STOPPED_SECONDS = 2.0
_log = logging.getLogger("evenhand")


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def _why_stopped(error: BaseException) -> str:
    if isinstance(error, EvenhandError):
        return str(error)
    if isinstance(error, Exception):
        return f"it failed with {type(error).__name__}."
    return "it was interrupted."


class Run:
    """Making one checks the experiment. It holds the data sets, but no replies or answers."""

    def __init__(
        self, experiment: Experiment, *, sends: bool = True, place: Place | None = None
    ) -> None:
        self.id = new_run_id()
        self.experiment = experiment
        self.setups = {setup.title: setup for setup in resolve(experiment)}
        self._skipped_gates = skipped_gates(experiment, list(self.setups.values()))
        if self._skipped_gates:
            _log.warning(printable(about_skipped_gates(self._skipped_gates)))
            experiment.gates = [one for one in experiment.gates if one not in self._skipped_gates]
        self.gates = gates_of(experiment)
        self.store = Store.open(create=True)
        self._presence = Presence(self.store.workspace.claims, self.id)
        self.clients = Clients(
            self.store, epoch=experiment.epoch, budget=experiment.budget, sends=sends, place=place
        )
        check_models(experiment, list(self.setups.values()), self.clients)
        self._builds = Builds(experiment, self.store, self.id)
        self.clients.builds.update(self._builds.names)
        check_gates(experiment, list(self.setups.values()), History(self.store, self.id))

        self.datasets: dict[str, Dataset] = {}
        self.base_questions: dict[str, dict[str, BaseQuestion]] = {}
        """By benchmark and item."""
        self.chunker = Chunker(self.clients, self.arms, self.datasets, self.base_questions)
        self.samples_skipped: dict[tuple[ArmId, int], int] = {}
        """By arm and wave."""
        self._is_running = False

    @property
    def arms(self) -> Iterator[Arm]:
        """In the order in which results are shown."""
        for setup in self.setups.values():
            for model in self.experiment.models:
                yield from setup.arms(model)

    @cached_property
    def baselines(self) -> dict[ArmId, ArmId]:
        """The arm that each other is compared with."""
        pairs = ((arm, self.baseline_of(arm)) for arm in self.arms)
        return {arm.id: other.id for arm, other in pairs if other and other.id != arm.id}

    def may_lose(self, benchmark: str, strategy: Strategy) -> bool:
        """A strategy that a gate names must be judged, so it stays in a race."""
        gates = (gate for gate in self.experiment.gates if gate.benchmark in (None, benchmark))
        return is_contender(strategy) and all(gate.strategy != strategy.label for gate in gates)

    @property
    def calls_foreseen(self) -> int:
        """Roughly, if nothing stops early. It is 0 before the data is read."""
        calls = 0
        for arm in {arm.id.asked: arm for arm in self.arms}.values():
            if dataset := self.datasets.get(arm.benchmark):
                calls += len(dataset.items) * arm.samples * arm.kind.calls_per_sample(arm)
        return calls

    @cached_property
    def course(self) -> Course:
        """It can be had once the data is read."""
        course = Course(self.setups, self.datasets, (arm.id for arm in self.arms))
        # What an item costs isn't known yet, so a budget starts with the least step.
        course.add_wave(affordable_items=0 if self.experiment.budget else inf)
        return course

    def places(self, benchmark: str, wave: Wave) -> list[int]:
        """Where the items that a wave adds stand in the data set."""
        return self.course.schedules[benchmark].places(wave.spans[benchmark])

    async def try_out(self, arm: Arm, wave: Wave, read: Read) -> str | None:
        """The pilot comes before the first wave, and takes items that the first look needs."""
        if wave.number > 1:
            return None
        readers = self.setups[arm.benchmark].readers(arm.model, arm.strategy)
        schedule = self.course.schedules[arm.benchmark]
        items = schedule.items_in(schedule.to_next_look(0))
        return await self.chunker.try_out(readers, items, read)

    def baseline_of(self, arm: Arm) -> Arm | None:
        """The arm that it is compared with, if that is in the run. It may be the arm itself."""
        wanted = arm.id._replace(strategy=arm.strategy.baseline)
        others = self.setups[arm.benchmark].arms(arm.model)
        return next((one for one in others if one.id == wanted), None)

    def benchmark_of(self, arm: Arm) -> Benchmark:
        return self.setups[arm.benchmark].benchmark.for_output(arm.output)

    def first_position(self, arm: Arm) -> int:
        """Where an arm's answers start, among all of the run's."""
        position = 0
        for earlier in self.arms:
            if earlier == arm:
                break
            position += len(self.datasets[earlier.benchmark].items)
        return position

    @asynccontextmanager
    async def recording(self) -> AsyncIterator[None]:
        """Keep every reply, and leave a true record if the run is stopped."""
        async with self._present(), self.clients.cache.recording(self.id):
            try:
                try:
                    yield
                finally:
                    await self.clients.aclose()
            except StoreError:
                raise  # the next command that can use the store finds the journal
            except BaseException as error:
                with suppress(StoreError):
                    await self.clients.cache.fold(wait=FOLD_WAIT_WHEN_STOPPED_SECONDS)
                    await self._end(_why_stopped(error))
                raise

    @asynccontextmanager
    async def _present(self) -> AsyncIterator[None]:
        with self._presence:
            try:
                yield
            finally:
                self._presence.remove()

    def cautions(self) -> list[str]:
        """What to know before any call, once the data is read. Each is also kept as a note."""
        found = foresee(self.experiment, list(self.setups.values()), self.datasets)
        for title, text in found:
            self.datasets[title].notes.append(text)
        return [text for _, text in found]

    async def begin(self) -> None:
        """Enter the run in the store, once its data and its gates have been found sound."""
        for caution in await asyncio.to_thread(self.cautions):
            _log.warning(printable(caution))
        claims = claims_of(self.setups.values(), self.clients)
        if await wait_for_turn(self.store.workspace, self._presence, claims):
            await asyncio.to_thread(recover, self.store.workspace)  # in case that run was killed
        benchmarks = [
            record.benchmark_record(setup, self.datasets[title])
            for title, setup in self.setups.items()
        ]
        config = json.dumps(self.experiment.to_store())
        self._is_running = True
        await asyncio.to_thread(start_run, self.store, self.id, config, benchmarks)
        await asyncio.to_thread(self._builds.save)

    async def end_calls(self) -> None:
        """Release the models, and bring the store up to date with their replies."""
        await self.clients.aclose()
        await self.clients.cache.fold()
        if self.course.is_in_waves:
            await asyncio.to_thread(self._save_stops)

    def _save_stops(self) -> None:
        in_waves = (arm for arm in self.arms if self.setups[arm.benchmark].is_in_waves)
        arms = list(dict.fromkeys(arm.id.asked for arm in in_waves))
        save_stops(self.store, self.id, record.stop_rows(self.store, self.id, self.course, arms))

    async def finish(self) -> None:
        # An app that fails on some texts has been through them all, and must not be resumed.
        finished = [client.spec.label for client in self.clients.opened if not client.was_cut_short]
        await asyncio.to_thread(self._builds.save, finished)
        await self._end(self.shortfall)

    async def _end(self, problem: str | None) -> None:
        if not self._is_running:
            return
        usage = list(record.usage_rows(self.clients.usage, self.samples_skipped))
        notes = [*record.usage_notes(self.clients.usage), *self._builds.notes()]
        if self._skipped_gates:
            notes.append(ModelNote("warning", None, about_skipped_gates(self._skipped_gates)))
        await asyncio.to_thread(end_run, self.store, self.id, problem, usage, notes)
        self._is_running = False

    @property
    def shortfall(self) -> str | None:
        """Why the run is incomplete, if it is, model by model."""
        stops = {c.spec.label: c.driver.stopped for c in self.clients.opened if c.driver.stopped}
        sentences = []
        for model, usage in self.clients.usage.items():
            if usage.failed and model in stops:
                sentences.append(f"{model} stopped: {stops[model]}")
            elif usage.failed:
                sentences.append(f"{model}: {describe_failures(usage.failed, usage.first_fault)}")
        for model, arms in grouped(self.chunker.stops, lambda arm: arm.model).items():
            where = ", ".join(f"{arm.benchmark} / {arm.strategy}" for arm in arms)
            sentences.append(f"{model} stopped on {where}: {self.chunker.stops[arms[0]]}")
        return " ".join(sentences) or None

    @property
    def is_misconfigured(self) -> bool:
        """Whether a model was turned away from its first call on, which is bad input."""
        for client in self.clients.opened:
            stop, usage = client.driver.stopped, client.usage
            if stop and stop.kind in ("misconfigured", "rejected") and not usage.sent:
                return True
            fault = usage.first_fault
            if fault and fault.kind == "misconfigured" and not (usage.sent or usage.stored):
                return True
        return False

    @property
    def has_replies(self) -> bool:
        return any(usage.sent or usage.stored for usage in self.clients.usage.values())
