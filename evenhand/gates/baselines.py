"""Which earlier run an arm is held to. A wrong choice lets an alarm clear itself."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, filterfalse
from typing import NamedTuple

from evenhand.core.records import ArmId
from evenhand.core.results import GateResult, GateRow, StopRow
from evenhand.experiment.schema import stored_gates
from evenhand.gates.pairing import Pairing, pair_items
from evenhand.gates.regression import voids_a_comparison
from evenhand.storage.results import read_gates, read_scored_arms, read_warnings
from evenhand.storage.runs import StoredRun, earlier_runs
from evenhand.storage.stops import read_stops
from evenhand.storage.store import Store


class Baseline(NamedTuple):
    run: StoredRun
    pairing: Pairing
    stop: StopRow | None
    """Where its arm stopped, if that was early."""


class Baselines:
    """For the arms of one run."""

    def __init__(self, store: Store, run: StoredRun) -> None:
        self._store = store
        self._run = run
        self._earlier = earlier_runs(store, run)
        self.has_history = bool(self._earlier)
        self._gates = cache(partial(read_gates, store))
        self._scored_arms = cache(partial(read_scored_arms, store))
        self._stops = cache(partial(read_stops, store))
        self._pairings: dict[tuple[str, str], Pairing] = {}

    def _baseline(self, other: StoredRun, arm: ArmId) -> Baseline:
        key = other.run_id, arm.benchmark
        if key not in self._pairings:
            self._pairings[key] = pair_items(self._store, other, self._run, arm.benchmark)
        stop = self._stops(other.run_id).get(arm.asked)
        return Baseline(other, self._pairings[key], stop if stop and stop.is_early else None)

    def _compared(self, other: StoredRun) -> list[GateRow]:
        against_runs = stored_gates(other.config, against_models=False)
        return [row for row in self._gates(other.run_id) if row.gate in against_runs]

    def _is_unvouched(self, other: StoredRun) -> bool:
        """To leave this gate out accepts a change, but not in a run that failed another."""
        has_failed = any(row.result.fails for row in self._gates(other.run_id))
        return has_failed and not self._compared(other)

    def open_alarm(self) -> StoredRun | None:
        """The latest run that was found worse, unless one has passed or been accepted since."""
        for other in self._earlier:
            results = {row.result for row in self._compared(other)}
            if GateResult.FAILED in results:
                return other
            is_green = not any(row.result.fails for row in self._gates(other.run_id))
            if other.status == "complete" and (is_green or results == {GateResult.PASSED}):
                return None
        return None

    def _has_results(self, other: StoredRun, arm: ArmId) -> bool:
        """Whether it got as far as scoring the arm, and judging any gates that it had."""
        is_judged = not other.config.get("gates") or bool(self._gates(other.run_id))
        return is_judged and arm in self._scored_arms(other.run_id)

    def _is_sound(self, other: StoredRun, arm: ArmId) -> bool:
        """Whether the arm's figures there mean something, and raised no alarm of their own.

        A failed bound doesn't count, or a model that always fails one could worsen unseen.
        """
        if not self._has_results(other, arm):
            return False
        if any(row.result.fails and row.arm in (None, arm) for row in self._compared(other)):
            return False
        return not any(map(voids_a_comparison, read_warnings(self._store, other.run_id, arm)))

    def named(self, other: StoredRun, arm: ArmId) -> Baseline | None:
        return self._baseline(other, arm) if self._has_results(other, arm) else None

    def _rank(self, baseline: Baseline) -> tuple[float, bool]:
        """A run that stopped early gives way to a whole one, which can show a smaller change."""
        gives_way = baseline.stop and not self._accepts_a_change(baseline.run)
        return baseline.pairing.coverage, not gives_way

    def _accepts_a_change(self, other: StoredRun) -> bool:
        """Whether it left this gate out, right after a run that didn't pass it."""
        if self._compared(other):
            return False
        before = self._earlier[self._earlier.index(other) + 1 :]
        last = next((one for one in before if self._scored_arms(one.run_id)), None)
        return last is not None and any(row.result.fails for row in self._compared(last))

    def previous(self, arm: ArmId) -> Baseline | None:
        """Of the sound runs that have the most of this one's items, the latest."""
        best = None
        # Lazily, since the latest run mostly does, and each costs a visit to the store.
        vouched = filterfalse(self._is_unvouched, self._earlier)
        for other in chain(vouched, filter(self._is_unvouched, self._earlier)):
            if not self._is_sound(other, arm):
                continue
            found = self._baseline(other, arm)
            if best is None or self._rank(found) > self._rank(best):
                best = found
            if self._rank(best) == (1, True):
                break
        return best

    def sound_arms(self) -> Iterator[tuple[StoredRun, ArmId]]:
        """Every earlier arm that could be a baseline, the latest first."""
        for other in self._earlier:
            arms = self._scored_arms(other.run_id)
            yield from ((other, arm) for arm in arms if self._is_sound(other, arm))
