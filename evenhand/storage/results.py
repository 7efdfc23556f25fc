"""What is concluded from the answers: figures, warnings, comparisons, advice and gates."""

from collections.abc import Iterable, Mapping
from typing import Any

from evenhand.core.records import ArmId
from evenhand.core.results import (
    ComparisonRow,
    Finding,
    GateResult,
    GateRow,
    HeadlineRow,
    MetricRow,
    RecommendationRow,
    StopReason,
)
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.storage.answers import OF_ARM, arm_scope
from evenhand.storage.store import Store


def save_scores(
    store: Store,
    run_id: str,
    arm: ArmId,
    metrics: Iterable[MetricRow],
    warnings: Iterable[FigureWarning],
    findings: Iterable[Finding],
) -> None:
    scope = arm_scope(run_id, arm)
    rows = (row._asdict() | {"position": position} for position, row in enumerate(metrics))
    own_columns = ({name: row[name] for name in row.keys() - scope.keys()} for row in rows)
    with store.transaction() as transaction:
        transaction.replace("metrics", scope, own_columns)
        transaction.replace(
            "notes",
            scope | {"level": "warning"},
            ({"kind": w.kind, "slice": w.slice, "text": w.text} for w in warnings),
        )
        transaction.replace("notes", scope | {"level": "finding"}, (f._asdict() for f in findings))


def read_metrics(store: Store, run_id: str) -> list[MetricRow]:
    query = (
        f"SELECT {', '.join(MetricRow._fields)} FROM store.metrics WHERE run_id = ? ORDER BY rowid"
    )
    return [
        MetricRow(model, benchmark, strategy, output, Slice(name), *rest)
        for model, benchmark, strategy, output, name, *rest in store.tuples(query, run_id)
    ]


def read_warnings(store: Store, run_id: str, arm: ArmId) -> list[FigureWarning]:
    query = (
        f"SELECT kind, slice, text FROM store.notes WHERE {OF_ARM} AND kind IS NOT NULL "
        "ORDER BY rowid"
    )
    return [
        FigureWarning(WarningKind(kind), *rest) for kind, *rest in store.tuples(query, run_id, *arm)
    ]


def save_comparisons(
    store: Store,
    run_id: str,
    comparisons: Iterable[ComparisonRow],
    headlines: Iterable[HeadlineRow],
    caveats: Mapping[tuple[str, str], str],
) -> None:
    """`caveats` are by benchmark and slice."""
    scope = {"run_id": run_id}
    with store.transaction() as transaction:
        transaction.replace("comparisons", scope, (row._asdict() for row in comparisons))
        transaction.replace("headlines", scope, (row._asdict() for row in headlines))
        for (benchmark, name), text in caveats.items():
            of_slice = scope | {"level": "note", "benchmark": benchmark, "slice": name}
            transaction.replace("notes", of_slice, [{"text": text}])


def save_recommendation(
    store: Store, run_id: str, row: RecommendationRow, findings: Iterable[str]
) -> None:
    columns = row._asdict()
    scope = {"run_id": run_id, "model": columns.pop("model"), "benchmark": columns.pop("benchmark")}
    with store.transaction() as transaction:
        transaction.replace("recommendations", scope, [columns])
        of_advice = scope | {"level": "finding", "strategy": None}
        transaction.replace("notes", of_advice, ({"text": text} for text in findings))


def _gate_row(row: GateRow) -> dict[str, Any]:
    arm = row.arm._asdict() if row.arm else {}
    passed = not row.result.fails
    return {"gate": row.gate, "passed": passed, "detail": row.detail, "result": row.result, **arm}


def save_gates(store: Store, run_id: str, results: Iterable[GateRow]) -> None:
    with store.transaction() as transaction:
        transaction.replace("gates", {"run_id": run_id}, map(_gate_row, results))


def read_gates(store: Store, run_id: str) -> list[GateRow]:
    query = (
        "SELECT gate, result, detail, model, benchmark, strategy, output FROM store.gates "
        "WHERE run_id = ? ORDER BY rowid"
    )
    return [
        GateRow(gate, GateResult(result), detail, ArmId(*arm) if any(arm) else None)
        for gate, result, detail, *arm in store.tuples(query, run_id)
    ]


def read_scored_arms(store: Store, run_id: str) -> list[ArmId]:
    """An arm without figures was stopped midway, and its answers are no fair sample.

    Nor are those of an arm that lost a race, so it is left out too.
    """
    query = (
        "SELECT model, benchmark, strategy, output FROM store.metrics "
        "ANTI JOIN (FROM store.stops WHERE reason = ?) USING (run_id, model, benchmark, strategy) "
        "WHERE run_id = ? GROUP BY ALL ORDER BY min(metrics.rowid)"
    )
    return [ArmId(*arm) for arm in store.tuples(query, StopReason.DROPPED.value, run_id)]
