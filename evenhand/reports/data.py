"""One run, read from the store into the shapes that every kind of report shows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from evenhand.benchmarks.declaration import Benchmark
from evenhand.benchmarks.published import PublishedValue, read_published
from evenhand.benchmarks.words import ArmFigures, GroupWords, Words
from evenhand.conclusions.assessment import Strategies
from evenhand.core.findings import Advice, Finding, Lead, Phrase, UnequalCase
from evenhand.core.records import Answer, ArmId, grouped
from evenhand.core.results import GateRow, MetricRow, StopReason, StopRow
from evenhand.core.slices import Segment
from evenhand.core.warnings import FigureWarning
from evenhand.experiment.schema import Experiment
from evenhand.experiment.stored import declaration_of, experiment_of, without_prompts
from evenhand.reports.passages import Marker
from evenhand.reports.stops import about_intervals, about_stops
from evenhand.reports.summary import SliceResult, arm_of, read_results
from evenhand.storage.answers import read_answers
from evenhand.storage.results import (
    read_advice,
    read_cases,
    read_findings,
    read_gates,
    read_leads,
    read_metrics,
    read_strategies,
    read_warnings,
)
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.stops import read_stops
from evenhand.storage.store import Row, Store


def benchmark_and_output(arm: ArmId) -> str:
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
            benchmark_and_output(self.arm),
            ", ".join(self.strategies),
            ", ".join(self.slices),
        )
        return " / ".join(filter(None, parts)) or "the whole run"


def _once_for_all_outputs(notes: Iterable[Note], arms: Iterable[ArmId]) -> Iterator[Note]:
    outputs = {(arm.benchmark, arm.output) for arm in arms}

    def all_but_output(note: Note) -> tuple[object, ...]:
        return note.level, note.text, note.arm[:2], *note.strategies, None, *note.slices

    for first, *same in grouped(notes, all_but_output).values():
        count = sum(benchmark == first.arm.benchmark for benchmark, _ in outputs)
        if same and 1 + len(same) == count:
            yield first._replace(arm=first.arm.asked)
        else:
            yield from (first, *same)


@dataclass(frozen=True)
class RunData:
    store: Store
    run: StoredRun

    @classmethod
    def read(cls, store: Store, run: str | None) -> "RunData":
        """Find a run by its id or the start of that. By default, the latest that has figures."""
        return cls(store, find_run(store, run))

    def rows(self, table: str, columns: str = "* EXCLUDE (run_id)", more: str = "") -> list[Row]:
        query = f"SELECT {columns} FROM store.{table} WHERE run_id = ? {more}"
        return self.store.rows(query, self.run.run_id)

    # What was run

    @cached_property
    def experiment(self) -> Experiment:
        return experiment_of(self.run.config)

    @property
    def model_count(self) -> int:
        return len(self.experiment.models)

    @property
    def shows_texts(self) -> bool:
        """Whether prompts, replies and what quotes them may stand in a report."""
        return self.experiment.report.transcripts

    @property
    def problem(self) -> str | None:
        if self.run.problem and not self.shows_texts:
            return "The reason may quote a reply, so it is left to the `runs` view."
        return self.run.problem

    @property
    def config(self) -> Row:
        """The experiment as it was stored, to be shown."""
        return dict(self.run.config if self.shows_texts else without_prompts(self.run.config))

    @cached_property
    def _declarations(self) -> dict[str, Benchmark | None]:
        return {spec.title: declaration_of(spec) for spec in self.experiment.benchmarks}

    def words(self, arm: ArmId) -> Words:
        """Give its benchmark's words, or plain ones if that is no longer installed."""
        benchmark = self._declarations.get(arm.benchmark)
        if benchmark is None:
            return Words()
        words = benchmark.outputs.get(arm.output or "", benchmark).words
        if isinstance(words, GroupWords) and (phrases := self._phrases.get(arm)):
            return replace(words, output=words.output.knowing(phrases))
        return words

    @cached_property
    def _phrases(self) -> dict[ArmId, list[Phrase]]:
        by_arm = grouped(self.findings, lambda finding: finding.arm)
        return {arm: [one for gap in by_arm[arm] for one in gap.phrases] for arm in by_arm}

    def marker(self, arm: ArmId) -> Marker | None:
        """Give the way to find, in a reply, the words that any of its measures shows to differ."""
        of_reply = [finding for finding in self.findings if finding.arm.asked == arm.asked]
        every = [self.words(other) for other in dict.fromkeys(found.arm for found in of_reply)]
        if not any(words.is_free_text for words in every):
            return None
        with_gaps = dict.fromkeys(gap.arm for gap in of_reply if gap.status.is_shown)
        outputs = [w.output for w in map(self.words, with_gaps) if isinstance(w, GroupWords)]
        return lambda reply: [mark for output in outputs for mark in output.marks(reply)]

    def published(self, label: str) -> list[PublishedValue]:
        benchmark = self._declarations.get(label)
        return read_published(benchmark.published) if benchmark and benchmark.published else []

    @cached_property
    def strategies(self) -> Strategies:
        return read_strategies(self.store, self.run.run_id)

    # What came of it

    @cached_property
    def answers(self) -> Callable[[ArmId], list[Answer]]:
        """Those of the first pass."""

        def read(arm: ArmId) -> list[Answer]:
            answers = read_answers(self.store, self.run.run_id, arm)
            return [answer for answer in answers if not answer.retest]

        return lru_cache(maxsize=1)(read)

    @cached_property
    def warnings(self) -> Callable[[ArmId], list[FigureWarning]]:
        return cache(partial(read_warnings, self.store, self.run.run_id))

    @cached_property
    def findings(self) -> list[Finding]:
        findings = read_findings(self.store, self.run.run_id)
        return [finding for finding in findings if not self.lost_a_race(finding.arm)]

    @cached_property
    def cases(self) -> dict[ArmId, list[UnequalCase]]:
        """Those whose variants were treated differently."""
        cases = read_cases(self.store, self.run.run_id)
        return {arm: of_arm for arm, of_arm in cases.items() if not self.lost_a_race(arm)}

    def cases_behind(self, finding: Finding) -> list[UnequalCase]:
        return [case for case in self.cases.get(finding.arm, ()) if case.bears_on(finding)]

    @cached_property
    def leads(self) -> dict[ArmId, list[Lead]]:
        return read_leads(self.store, self.run.run_id)

    @cached_property
    def clustered(self) -> set[str]:
        """The benchmarks whose figures count clusters of documents."""
        rows = self.rows("answers", "DISTINCT benchmark", "AND document IS NOT NULL")
        return {row["benchmark"] for row in rows}

    def unit(self, arm: ArmId) -> str:
        """Name what an interval counts as one independent draw."""
        return "cluster" if arm.benchmark in self.clustered else self.words(arm).case

    @cached_property
    def advice(self) -> dict[tuple[str, str], Advice]:
        """By model and benchmark."""
        stored = read_advice(self.store, self.run.run_id)
        return {(advice.model, advice.benchmark): advice for advice in stored}

    @cached_property
    def all_metrics(self) -> list[MetricRow]:
        """With those of segments."""
        return read_metrics(self.store, self.run.run_id)

    @cached_property
    def metrics(self) -> list[MetricRow]:
        return [row for row in self.all_metrics if not row.segment]

    @cached_property
    def _figures(self) -> dict[tuple[ArmId, Segment | None], ArmFigures]:
        parts = grouped(self.all_metrics, lambda row: (row.arm, row.segment))
        return {part: {(row.slice, row.metric): row for row in parts[part]} for part in parts}

    @cached_property
    def figures(self) -> dict[ArmId, ArmFigures]:
        return {arm: figures for (arm, segment), figures in self._figures.items() if not segment}

    def figures_behind(self, finding: Finding) -> ArmFigures:
        return self._figures.get((finding.arm, finding.segment), {})

    @cached_property
    def results(self) -> list[SliceResult]:
        """With a slice's strategies next to each other."""
        results = read_results(self.store, self.run.run_id, self.figures, self.strategies)
        kept = (result for result in results if not self.lost_a_race(result.arm))
        by_slice = grouped(kept, lambda result: (result.arm._replace(strategy=""), result.slice))
        return [result for of_slice in by_slice.values() for result in of_slice]

    @cached_property
    def metrics_of_usefulness(self) -> set[str]:
        return {row["useful_metric"] for row in self.rows("headlines", "useful_metric")}

    @cached_property
    def _results_by_place(self) -> dict[tuple[ArmId, str], SliceResult]:
        return {(result.arm, result.slice): result for result in self.results}

    def baseline_of(self, result: SliceResult) -> SliceResult | None:
        """Find the result that this one's verdict compares it with."""
        baseline = result.arm._replace(strategy=result.baseline or "")
        return self._results_by_place.get((baseline, result.slice))

    def has_caveat(self, finding: Finding) -> bool:
        """Say whether it has. Only a caveat is stored as a plain note with a slice."""
        return any(
            note.arm.benchmark == finding.arm.benchmark and finding.slice in note.slices
            for note in self.notes_of("note")
        )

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
        """Say whether it did. Its figures then rest on few cases, and would bury the winner's."""
        stop = self.stops.get(arm.asked)
        return stop is not None and stop.reason is StopReason.DROPPED

    def verdict_of(self, comparison: Row) -> str:
        is_dropped = self.lost_a_race(arm_of(comparison))
        return StopReason.DROPPED if is_dropped else str(comparison["verdict"])

    @cached_property
    def checks(self) -> list[GateRow]:
        return read_gates(self.store, self.run.run_id)

    @property
    def has_failed_gate(self) -> bool:
        return any(check.result.fails for check in self.checks)

    @cached_property
    def notes(self) -> list[Note]:
        """A note that holds for several strategies or slices, or all outputs, comes once."""

        def all_but_strategy(row: Row) -> tuple[str, str, ArmId]:
            return row["level"], row["text"], arm_of(row)._replace(strategy="")

        stored = self.rows("notes", more="AND item IS NULL")
        kept = (row for row in stored if not self.lost_a_race(arm_of(row)))
        merged = []
        for (level, text, _), same in grouped(kept, all_but_strategy).items():
            # Strategies are named together only if it holds for the same slices under each.
            by_slices: dict[tuple[str, ...], list[str]] = {}
            for strategy, rows in grouped(same, lambda row: row["strategy"]).items():
                slices = tuple(dict.fromkeys(row["slice"] for row in rows if row["slice"]))
                by_slices.setdefault(slices, []).extend([strategy] if strategy else [])
            for slices, strategies in by_slices.items():
                merged.append(Note(level, text, arm_of(same[0]), strategies, list(slices)))
        return list(_once_for_all_outputs(merged, self.figures))

    @cached_property
    def case_notes(self) -> list[Row]:
        """Each is about one of the user's cases, and quotes it."""
        return self.rows("notes", "benchmark, text", "AND item IS NOT NULL ORDER BY rowid")

    def notes_of(self, level: str) -> list[Note]:
        return [note for note in self.notes if note.level == level]

    @cached_property
    def exclusions(self) -> list[Row]:
        columns = (
            "benchmark, reason, count(DISTINCT item) AS items, min(item) AS example, "
            "bool_or(is_held_out) AS is_held_out"
        )
        return self.rows(
            "exclusions", columns, "GROUP BY ALL ORDER BY benchmark, items DESC, reason"
        )

    @cached_property
    def repairs(self) -> list[Row]:
        columns = "benchmark, rule, count(DISTINCT item) AS items, min(item) AS example"
        return self.rows("repairs", columns, "GROUP BY ALL ORDER BY benchmark, items DESC, rule")
