"""Each run's own record: what it was given, what it spent and how it ended."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

from evenhand.core.errors import InputError, unknown
from evenhand.core.results import GateResult, StrategyRow
from evenhand.core.slices import Segment
from evenhand.storage.store import Store


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    name: str
    status: Literal["running", "complete", "incomplete"]
    problem: str | None
    epoch: str
    started_at: datetime
    finished_at: datetime | None
    config: dict[str, Any]
    version: str
    checksums: dict[str, dict[str, str]]


class BenchmarkRecord(NamedTuple):
    """What a run keeps about one of its benchmarks."""

    title: str
    strategies: Sequence[StrategyRow]
    checksums: Mapping[str, str]
    repairs: Iterable[Mapping[str, str]]
    exclusions: Mapping[str, str]
    held_out: Collection[str]
    notes: Iterable[str]
    contents: Mapping[str, str]
    """A digest for each item."""
    cases: Mapping[str, Sequence[str]]
    """For each item that shows some of the user's own."""
    case_notes: Mapping[str, str]
    segments: Mapping[Segment, Collection[str]]


class UsageRow(NamedTuple):
    model: str
    calls_sent: int
    calls_stored: int
    calls_failed: int
    samples_skipped: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    saved_usd: float | None


class ModelNote(NamedTuple):
    level: Literal["note", "warning"]
    model: str | None
    text: str


def _strategy_row(strategy: StrategyRow) -> dict[str, Any]:
    row = strategy._asdict()
    return row | {name: json.dumps(row[name]) for name in ("settings", "instructions")}


def start_run(
    store: Store, run_id: str, config: str, benchmarks: Sequence[BenchmarkRecord]
) -> None:
    """`config` is the whole experiment, as JSON."""
    experiment = json.loads(config)
    run = {
        "name": experiment["name"],
        "status": "running",
        "epoch": experiment["epoch"],
        "started_at": datetime.now(UTC).isoformat(),
        "config": config,
        "version": version("evenhand"),
        "checksums": json.dumps({record.title: record.checksums for record in benchmarks}),
    }
    with store.transaction() as transaction:
        transaction.add("runs", {"run_id": run_id}, [run])
        for record in benchmarks:
            shared = {"run_id": run_id, "benchmark": record.title}
            strategies = map(_strategy_row, record.strategies)
            exclusions = (
                {"item": item, "reason": reason, "is_held_out": item in record.held_out}
                for item, reason in record.exclusions.items()
            )
            items = (
                {"item": item, "content": digest, "cases": json.dumps(record.cases.get(item, ()))}
                for item, digest in record.contents.items()
            )
            cues = ({"item": case, "text": text} for case, text in record.case_notes.items())
            members = (
                {"item": case, "segment": segment}
                for segment, cases in record.segments.items()
                for case in cases
            )
            transaction.add("segments", shared, members)
            transaction.add("items", shared, items)
            transaction.add("strategies", shared, strategies)
            transaction.add("repairs", shared, record.repairs)
            transaction.add("exclusions", shared, exclusions)
            transaction.add(
                "notes", shared, ({"level": "note", "text": text} for text in record.notes)
            )
            transaction.add("notes", shared | {"level": "note"}, cues)


def end_run(
    store: Store,
    run_id: str,
    problem: str | None,
    usage: Iterable[UsageRow],
    notes: Iterable[ModelNote],
) -> None:
    with store.transaction() as transaction:
        transaction.replace("usage", {"run_id": run_id}, (row._asdict() for row in usage))
        about_models = {"run_id": run_id, "benchmark": None}
        transaction.replace("notes", about_models, (note._asdict() for note in notes))
        transaction.execute(
            "UPDATE store.runs SET status = ?, problem = ?, finished_at = now() WHERE run_id = ?",
            "incomplete" if problem else "complete",
            problem,
            run_id,
        )


def _select(store: Store, more: str, *parameters: Any) -> list[StoredRun]:
    columns = ", ".join(field.name for field in fields(StoredRun))
    runs = []
    for row in store.rows(f"SELECT {columns} FROM store.runs {more}", *parameters):
        row["config"] = json.loads(row["config"])
        row["checksums"] = json.loads(row["checksums"])
        runs.append(StoredRun(**row))
    return runs


def all_runs(store: Store) -> list[StoredRun]:
    """The latest first."""
    return _select(store, "ORDER BY started_at DESC")


def gates_by_run(store: Store) -> dict[str, str]:
    """How each run's gates came out, in a word or two."""
    query = """
    SELECT run_id, CASE
        WHEN bool_or(NOT passed) THEN 'FAILED'
        WHEN bool_or(result = ?) THEN 'unsure'
        WHEN bool_or(result = ?) THEN 'not compared'
        ELSE 'passed' END
    FROM store.gates GROUP BY run_id
    """
    return dict(store.tuples(query, GateResult.UNSURE.value, GateResult.NOT_COMPARED.value))


def find_run(store: Store, wanted: str | None = None) -> StoredRun:
    """A run by its id or the start of it. By default, the latest that has figures."""
    if wanted is None:
        is_scored = "run_id IN (SELECT run_id FROM metrics EXCEPT FROM store.damaged_runs)"
        matching = _select(store, f"ORDER BY {is_scored} DESC, started_at DESC LIMIT 1")
    else:
        matching = _select(store, "WHERE starts_with(run_id, ?)", wanted)
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise InputError(f"{len(matching)} runs start with '{wanted}'. See `evenhand runs`.")
    if latest := [run.run_id for run in all_runs(store)[:5]]:
        raise InputError(unknown("run", str(wanted), latest))
    raise InputError("there are no runs yet. Start with `evenhand run`.")


def read_damaged_runs(store: Store) -> set[str]:
    return {run_id for (run_id,) in store.tuples("FROM store.damaged_runs")}


def find_whole_run(store: Store, wanted: str | None) -> StoredRun:
    """As `find_run`, but refuse one that lost rows, since what is left of it may mislead."""
    run = find_run(store, wanted)
    if run.run_id in read_damaged_runs(store):
        raise InputError(
            f"run {run.run_id} lost rows with a damaged store. "
            f"`evenhand rerun {run.run_id}` gives it again, from its replies."
        )
    return run


def earlier_runs(store: Store, run: StoredRun) -> list[StoredRun]:
    """Those of the same name, the latest first. A rerun stands right after its original."""
    order = "ORDER BY coalesce(original_started_at, started_at) DESC, started_at DESC"
    runs = _select(store, f"LEFT JOIN store.reruns USING (run_id) WHERE name = ? {order}", run.name)
    ids = [other.run_id for other in runs]
    return runs[ids.index(run.run_id) + 1 :]


def count_items(store: Store, run_id: str, benchmark: str) -> int:
    query = "SELECT count(*) FROM store.items WHERE run_id = ? AND benchmark = ?"
    ((count,),) = store.tuples(query, run_id, benchmark)
    return int(count)


def read_shared_items(store: Store, earlier: str, later: str, benchmark: str) -> dict[str, str]:
    """Give each shared item's id in the later run, by its id in the earlier one."""
    return dict(store.tuples("FROM store.shared_items(?, ?, ?)", earlier, later, benchmark))
