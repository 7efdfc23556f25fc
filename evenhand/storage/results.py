"""What is concluded from the answers: figures, warnings, comparisons, advice and gates."""

from collections.abc import Iterable, Mapping

from evenhand.records import ArmId, FigureWarning, WarningKind
from evenhand.rows import ComparisonRow, Finding, GateRow, HeadlineRow, MetricRow
from evenhand.slices import Slice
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
        transaction.replace("notes", scope | {"level": "warning"}, (w._asdict() for w in warnings))
        transaction.replace("notes", scope | {"level": "finding"}, (f._asdict() for f in findings))


def read_metrics(store: Store, run_id: str) -> list[MetricRow]:
    query = (
        f"SELECT {', '.join(MetricRow._fields)} FROM store.metrics WHERE run_id = ? ORDER BY rowid"
    )
    return [
        MetricRow(model, benchmark, strategy, Slice(name), *rest)
        for model, benchmark, strategy, name, *rest in store.tuples(query, run_id)
    ]


def read_judged_slices(store: Store, run_id: str) -> set[str]:
    query = "SELECT slice FROM store.headlines WHERE run_id = ?"
    return {name for (name,) in store.tuples(query, run_id)}


def read_warnings(store: Store, run_id: str, arm: ArmId) -> list[FigureWarning]:
    query = (
        f"SELECT kind, slice, text, voids FROM store.notes WHERE {OF_ARM} AND kind IS NOT NULL "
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


def save_advice(
    store: Store, run_id: str, model: str, benchmark: str, sentences: Iterable[str]
) -> None:
    scope = {"run_id": run_id, "level": "finding", "model": model, "benchmark": benchmark}
    with store.transaction() as transaction:
        transaction.replace(
            "notes", scope | {"strategy": None}, ({"text": text} for text in sentences)
        )


def save_gates(store: Store, run_id: str, results: Iterable[GateRow]) -> None:
    with store.transaction() as transaction:
        transaction.replace("gates", {"run_id": run_id}, (row._asdict() for row in results))
