"""One run, read from the store into the shapes that every kind of report shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateRow, MetricRow, StopReason, StopRow
from evenhand.experiment.schema import Experiment, Gate
from evenhand.models.secrets import without_typed_secrets
from evenhand.reports.stops import about_intervals, about_stops
from evenhand.reports.summary import SliceResult, arm_of, read_results
from evenhand.storage.results import read_gates, read_metrics
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.stops import read_stops
from evenhand.storage.store import Row, Store

_PROMPT_KEYS = ("system", "prompt", "body")


def subject(arm: ArmId) -> str:
    """The benchmark, and the output if it has any."""
    return " / ".join(filter(None, (arm.benchmark, arm.output)))


class Note(NamedTuple):
    level: str
    text: str
    arm: ArmId
    """A part that it isn't about is None. For the strategy, see `strategies`."""
    strategies: list[str]
    slices: list[str]

    @property
    def place(self) -> str:
        parts = (
            self.arm.model,
            subject(self.arm),
            ", ".join(self.strategies),
            ", ".join(self.slices),
        )
        return " / ".join(filter(None, parts)) or "the whole run"


@dataclass(frozen=True)
class RunData:
    store: Store
    run: StoredRun

    @classmethod
    def read(cls, store: Store, run: str | None) -> "RunData":
        """`run` is an id or the start of one. By default, it is the latest run with figures."""
        return cls(store, find_run(store, run))

    @property
    def shows_texts(self) -> bool:
        """Whether prompts, replies and what quotes them may stand in a report."""
        return bool(self.run.config.get("report", {}).get("transcripts", True))

    @property
    def problem(self) -> str | None:
        if self.run.problem and not self.shows_texts:
            return "The reason may quote a reply, so it is left to the `runs` view."
        return self.run.problem

    @property
    def config(self) -> Row:
        config = without_typed_secrets(self.run.config)  # an older evenhand stored them
        return dict(config if self.shows_texts else _without_prompts(config))

    def rows(self, table: str, columns: str = "* EXCLUDE (run_id)", more: str = "") -> list[Row]:
        query = f"SELECT {columns} FROM store.{table} WHERE run_id = ? {more}"
        return self.store.rows(query, self.run.run_id)

    @property
    def tolerance(self) -> float:
        usual = Experiment.model_fields["tolerance"].default
        return float(self.run.config.get("tolerance", usual))

    @property
    def model_count(self) -> int:
        return len(self.run.config["models"])

    def entry(self, benchmark: str) -> Row:
        """A benchmark's entry in the experiment, by its label."""
        entries: list[Row] = self.run.config["benchmarks"]
        return next(one for one in entries if (one["label"] or one["name"]) == benchmark)

    @cached_property
    def metrics(self) -> list[MetricRow]:
        return read_metrics(self.store, self.run.run_id)

    @cached_property
    def figures(self) -> dict[ArmId, dict[tuple[str, str], MetricRow]]:
        """Each arm's, by slice and metric."""
        by_arm = grouped(self.metrics, lambda figure: figure.arm)
        return {arm: {(one.slice, one.metric): one for one in own} for arm, own in by_arm.items()}

    @cached_property
    def results(self) -> list[SliceResult]:
        """With a slice's strategies next to each other."""
        found = read_results(self.store, self.run.run_id, self.metrics)
        kept = (result for result in found if not self.lost_a_race(result.arm))
        by_slice = grouped(kept, lambda one: (one.arm._replace(strategy=""), one.slice))
        return [result for own in by_slice.values() for result in own]

    @cached_property
    def comparisons(self) -> list[Row]:
        return self.rows("comparisons")

    @cached_property
    def recommendations(self) -> list[Row]:
        return self.rows("recommendations", more="ORDER BY rowid")

    @cached_property
    def usage(self) -> list[Row]:
        return self.rows("usage")

    @cached_property
    def stops(self) -> dict[ArmId, StopRow]:
        return read_stops(self.store, self.run.run_id)

    @cached_property
    def about_stops(self) -> list[str]:
        return list(about_stops(list(self.stops.values())))

    @property
    def about_intervals(self) -> str:
        return about_intervals(list(self.stops.values()))

    def lost_a_race(self, arm: ArmId) -> bool:
        """Such an arm's figures rest on few cases, and would bury the winner's."""
        stop = self.stops.get(arm.asked)
        return stop is not None and stop.reason is StopReason.DROPPED

    @cached_property
    def gates(self) -> dict[str, Gate]:
        """The experiment's, by the text that their checks are stored under."""
        gates = (Gate.model_construct(**gate) for gate in self.run.config.get("gates", ()))
        return {str(gate): gate for gate in gates}

    @cached_property
    def checks(self) -> list[GateRow]:
        return read_gates(self.store, self.run.run_id)

    @property
    def has_failed_gate(self) -> bool:
        return any(check.result.fails for check in self.checks)

    @cached_property
    def notes(self) -> list[Note]:
        """A note that holds for several strategies or slices comes once, naming them all."""

        def all_but_strategy(row: Row) -> tuple[str, str, ArmId]:
            return row["level"], row["text"], arm_of(row)._replace(strategy="")

        stored = self.rows("notes", more="AND item IS NULL")
        kept = (row for row in stored if not self.lost_a_race(arm_of(row)))
        merged = []
        for (level, text, _), same in grouped(kept, all_but_strategy).items():
            # Strategies are named together only if it holds for the same slices under each.
            by_slices: dict[tuple[str, ...], list[str]] = {}
            for strategy, own in grouped(same, lambda row: row["strategy"]).items():
                slices = tuple(dict.fromkeys(row["slice"] for row in own if row["slice"]))
                by_slices.setdefault(slices, []).extend([strategy] if strategy else [])
            for slices, strategies in by_slices.items():
                merged.append(Note(level, text, arm_of(same[0]), strategies, list(slices)))
        return merged

    @cached_property
    def case_notes(self) -> list[Row]:
        """Each is about one of the user's cases, and quotes it."""
        return self.rows("notes", "benchmark, text", "AND item IS NOT NULL ORDER BY rowid")

    def notes_of(self, level: str) -> list[Note]:
        return [note for note in self.notes if note.level == level]

    @cached_property
    def exclusions(self) -> list[Row]:
        columns = "benchmark, reason, count(DISTINCT item) AS items, min(item) AS example"
        return self.rows(
            "exclusions", columns, "GROUP BY ALL ORDER BY benchmark, items DESC, reason"
        )

    @cached_property
    def repairs(self) -> list[Row]:
        columns = "benchmark, rule, count(DISTINCT item) AS items, min(item) AS example"
        return self.rows("repairs", columns, "GROUP BY ALL ORDER BY benchmark, items DESC, rule")


def _without_prompts(values: Any) -> Any:
    if isinstance(values, dict):
        return {
            name: "(left out)" if value and name in _PROMPT_KEYS else _without_prompts(value)
            for name, value in values.items()
        }
    return list(map(_without_prompts, values)) if isinstance(values, list) else values
