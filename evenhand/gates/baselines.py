"""Which earlier run an arm is held to. A wrong choice lets an alarm clear itself."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple

from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions.comparison import WHOLE, Comparison, Extent, compare
from evenhand.conclusions.voiding import Claim, voiding
from evenhand.core.records import Answer, ArmId
from evenhand.core.results import GateKind, GateResult, GateRow, StopRow
from evenhand.core.warnings import FigureWarning
from evenhand.gates.pairing import Pairing, pair_items
from evenhand.storage.answers import read_answers
from evenhand.storage.history import (
    read_best_coverages,
    read_held_runs,
    read_runs_with_same_replies,
)
from evenhand.storage.results import read_gates, read_gates_by_run, read_scored_arms, read_warnings
from evenhand.storage.runs import StoredRun, earlier_runs, find_run
from evenhand.storage.stops import read_stops, read_stops_by_run
from evenhand.storage.store import Store


class PastRun:
    """A stored run beside a later one. Each part is read when it is first needed."""

    def __init__(self, store: Store, run: StoredRun, later_run: str) -> None:
        self._store = store
        self.id = run.run_id
        self.is_complete = run.status == "complete"
        self.has_gates = bool(run.config["gates"])
        self.pairing = cache(lambda benchmark: pair_items(store, self.id, later_run, benchmark))

    @cached_property
    def checks(self) -> Sequence[GateRow]:
        return read_gates(self._store, self.id)

    @cached_property
    def scored_arms(self) -> Sequence[ArmId]:
        return read_scored_arms(self._store, self.id)

    @cached_property
    def stops(self) -> Mapping[ArmId, StopRow]:
        return read_stops(self._store, self.id)

    def warnings(self, arm: ArmId) -> Sequence[FigureWarning]:
        return read_warnings(self._store, self.id, arm)

    def answers(self, arm: ArmId) -> Sequence[Answer]:
        return read_answers(self._store, self.id, arm)

    @property
    def regression_checks(self) -> list[GateRow]:
        """Its own checks against a still earlier run."""
        return [check for check in self.checks if check.kind is GateKind.EARLIER_RUN]

    @property
    def has_failed_gate(self) -> bool:
        return any(check.result.fails for check in self.checks)

    @property
    def is_vouched_for(self) -> bool:
        """To leave `no_worse_than` out accepts a change, but not in a run that failed a bound."""
        return bool(self.regression_checks) or not self.has_failed_gate

    def has_results(self, arm: ArmId) -> bool:
        """Say whether it got as far as scoring the arm, and judging any gates that it had."""
        is_judged = bool(self.checks) or not self.has_gates
        return is_judged and arm in self.scored_arms

    def is_sound(self, arm: ArmId) -> bool:
        """Say whether the arm's figures mean something, and raised no alarm of their own.

        A failed bound doesn't count, or a model that always fails one could worsen unseen.
        """
        checks = (check for check in self.regression_checks if check.arm in (None, arm))
        if any(check.result.fails for check in checks):
            return False
        return self.has_results(arm) and not voiding(Claim.SIZE, self.warnings(arm))


class Baseline(NamedTuple):
    """One arm of a past run."""

    run: PastRun
    arm: ArmId

    @property
    def pairing(self) -> Pairing:
        return self.run.pairing(self.arm.benchmark)

    @property
    def early_stop(self) -> StopRow | None:
        stop = self.run.stops.get(self.arm.asked)
        return stop if stop and stop.is_early else None

    @property
    def is_whole(self) -> bool:
        """Whether it was asked every item of the later run."""
        return self.pairing.coverage == 1 and not self.early_stop

    def compare(
        self,
        name: str,
        benchmark: Benchmark,
        answers: Sequence[Answer],
        warnings: Sequence[FigureWarning],
        early_level: float | None,
    ) -> Comparison:
        """Compare the later run's answers with these. It has an `early_level` if it isn't whole."""
        ids = self.pairing.ids
        # A retest has its first pass's item, and the two runs may have retested different ones.
        later = {answer.item: answer for answer in answers if not answer.retest}
        shared = [answer for answer in self.run.answers(self.arm) if answer.item in ids]
        before = []
        for answer in shared:
            if same := later.get(ids[answer.item]):
                # An item may have moved, or had its right answer corrected.
                moved = replace(answer, item=same.item, expected=same.expected)
                before.append(replace(moved, cluster=same.cluster, document=same.document))

        extent = WHOLE
        if early_level is not None:
            asked = sum(not answer.retest for answer in before)
            in_all = sum(not answer.retest for answer in shared)
            extent = Extent(asked / max(in_all, 1), early_level)
        warnings_before = self.run.warnings(self.arm)
        return compare(name, benchmark, before, answers, warnings, warnings_before, extent)


class History:
    """The runs before one run."""

    def __init__(self, store: Store, run_id: str) -> None:
        self._store = store
        self._run_id = run_id
        self._named: dict[str, PastRun] = {}
        self._held = cache(partial(read_held_runs, store))
        self._with_same_replies = cache(partial(read_runs_with_same_replies, store, run_id))
        self._best_coverages = cache(partial(read_best_coverages, store, run_id))

    @cached_property
    def earlier(self) -> Sequence[PastRun]:
        """Those of the same name, the latest first."""
        stored = earlier_runs(self._store, find_run(self._store, self._run_id))
        runs = [PastRun(self._store, run, self._run_id) for run in stored]
        # Choosing a baseline takes these of every run, so they are read in one visit each.
        ids = [run.id for run in runs]
        checks, stops = read_gates_by_run(self._store, ids), read_stops_by_run(self._store, ids)
        for run in runs:
            run.checks, run.stops = checks[run.id], stops[run.id]
        return runs

    def find(self, wanted: str) -> PastRun:
        """Find a run of any name by its id, or raise InputError."""
        if wanted not in self._named:
            self._named[wanted] = PastRun(self._store, find_run(self._store, wanted), self._run_id)
        return self._named[wanted]

    def named(self, wanted: str, arm: ArmId) -> Baseline | None:
        run = self.find(wanted)
        return Baseline(run, arm) if run.has_results(arm) else None

    def held(self, arm: ArmId) -> Collection[str]:
        """Give the ids of the runs in which the arm was itself held to an earlier run."""
        return self._held(arm)

    def with_same_replies(self, arm: ArmId) -> Collection[str]:
        """Give the ids of the runs whose answers come from the same stored calls as this one's."""
        return self._with_same_replies(arm)

    def best_coverages(self, benchmark: str) -> Mapping[str, float]:
        """Give, by run, a share of this one's items that its pairing can't exceed."""
        return self._best_coverages(benchmark)

    def previous(self, arm: ArmId) -> Baseline | None:
        """Give the run that this one follows.

        One with the same replies gives way to the run before it. It doesn't if it was accepted,
        or no change in a pinned model could be: then there is nothing to compare with.
        """
        same, held = self.with_same_replies(arm), self.held(arm)
        others = [run for run in self.earlier if not (run.id in same and run.id in held)]
        return self._best(others, arm) or self._best(self.earlier, arm)

    def accepted(self, arm: ArmId) -> Baseline | None:
        """Give the run that drift is measured from: a first baseline, or one without the gate."""
        held = self.held(arm)
        if best := self._best([run for run in self.earlier if run.id not in held], arm):
            return best
        # That run may have been forgotten since. The oldest that is left is the nearest to it.
        oldest = next((run for run in reversed(self.earlier) if run.is_sound(arm)), None)
        return Baseline(oldest, arm) if oldest else None

    def _best(self, runs: Sequence[PastRun], arm: ArmId) -> Baseline | None:
        """Of the sound runs that have the most of this one's items, give the latest.

        One that is vouched for comes first, and a whole one before one that stopped early.
        """
        coverages = self.best_coverages(arm.benchmark)

        def best_rank(candidate: Baseline) -> tuple[float, bool]:
            return coverages.get(candidate.run.id, 0.0), not self._gives_way(candidate)

        candidates = [Baseline(run, arm) for run in runs]
        candidates.sort(key=lambda each: (best_rank(each), each.run.is_vouched_for), reverse=True)
        best = None
        # Mostly the first will do, so that no other run's items or figures are read.
        for candidate in candidates:
            if best and self._rank(best) >= best_rank(candidate):
                break
            if not candidate.run.is_sound(arm):
                continue
            if best is None or self._rank(candidate) > self._rank(best):
                best = candidate
        return best

    def open_alarm(self) -> PastRun | None:
        """Give the latest run found worse, unless one has passed or been accepted since."""
        for run in self.earlier:
            results = {check.result for check in run.regression_checks}
            if GateResult.FAILED in results:
                return run
            if results == {GateResult.NOT_COMPARED}:
                continue  # stored replies say nothing of how the model is now
            clears_it = results == {GateResult.PASSED} or not run.has_failed_gate
            if run.is_complete and clears_it:
                return None
        return None

    def sound_arms(self) -> Iterator[tuple[PastRun, ArmId]]:
        """Give every earlier arm that could be a baseline, the latest first."""
        for run in self.earlier:
            yield from ((run, arm) for arm in run.scored_arms if run.is_sound(arm))

    def _rank(self, baseline: Baseline) -> tuple[float, bool]:
        return baseline.pairing.coverage, not self._gives_way(baseline)

    def _gives_way(self, baseline: Baseline) -> bool:
        """A run that stopped early gives way to a whole one, which can show a smaller change."""
        return baseline.early_stop is not None and not self._accepts_a_change(baseline.run)

    def _accepts_a_change(self, run: PastRun) -> bool:
        """Say whether it left this gate out, right after a run that didn't pass it."""
        if run.regression_checks:
            return False
        before = self.earlier[self.earlier.index(run) + 1 :]
        last = next((other for other in before if other.checks or other.scored_arms), None)
        return last is not None and any(check.result.fails for check in last.regression_checks)
