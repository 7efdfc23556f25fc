"""What is concluded from the answers: figures, warnings, findings, verdicts, gates and advice."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from evenhand.core.findings import (
    Action,
    Advice,
    Finding,
    Lead,
    LeadKind,
    Phrase,
    Reason,
    Status,
    UnequalCase,
)
from evenhand.core.records import ArmId
from evenhand.core.results import (
    ComparisonRow,
    GateKind,
    GateResult,
    GateRow,
    HeadlineRow,
    MetricRow,
    RecommendationRow,
    RunResults,
    StopReason,
    StrategyRow,
    Verdict,
)
from evenhand.core.slices import Segment, Slice
from evenhand.core.warnings import FigureWarning, Skew, WarningKind
from evenhand.storage.answers import OF_ARM, arm_scope
from evenhand.storage.stops import read_stops
from evenhand.storage.store import AMONG_RUNS, Row, Store


def _rows(store: Store, table: str, columns: Sequence[str], run_id: str) -> list[Row]:
    query = f"SELECT {', '.join(columns)} FROM store.{table} WHERE run_id = ? ORDER BY rowid"
    return store.rows(query, run_id)


def _without(row: Mapping[str, Any], names: Iterable[str]) -> Row:
    return {name: row[name] for name in row.keys() - names}


def _take_arm(row: Row) -> ArmId:
    return ArmId(*map(row.pop, ArmId._fields))


def _slice_or_none(name: str | None) -> Slice | None:
    return None if name is None else Slice(name)


def _segment_or_none(name: str | None) -> Segment | None:
    return None if name is None else Segment(name)


class ArmResults(NamedTuple):
    metrics: Iterable[MetricRow]
    warnings: Iterable[FigureWarning]
    findings: Iterable[Finding]
    finding_notes: Iterable[tuple[Slice, str]]
    cases: Iterable[UnequalCase] = ()
    leads: Iterable[Lead] = ()


def save_scores(store: Store, run_id: str, arm: ArmId, results: ArmResults) -> None:
    """Save all of one arm's, or none."""
    scope = arm_scope(run_id, arm)
    figures = (
        _without(row._asdict(), scope) | {"position": position}
        for position, row in enumerate(results.metrics)
    )
    warnings = map(_warning_row, results.warnings)
    notes = ({"slice": name, "text": text} for name, text in results.finding_notes)
    leads = (lead._asdict() | {"shared": json.dumps(lead.shared)} for lead in results.leads)
    with store.transaction() as transaction:
        transaction.replace("metrics", scope, figures)
        transaction.replace("findings", scope, map(_finding_row, results.findings))
        transaction.replace("cases", scope, map(_case_row, results.cases))
        transaction.replace("leads", scope, leads)
        transaction.replace("notes", scope | {"level": "warning"}, warnings)
        transaction.replace("notes", scope | {"level": "finding"}, notes)


_OF_A_CASE = UnequalCase._fields[1 : UnequalCase._fields.index("p_value")]


def _case_row(case: UnequalCase) -> Row:
    row = {name: getattr(case, name) for name in _OF_A_CASE}
    return row | {"item": case.case, "segments": json.dumps(case.segments)}


def read_cases(store: Store, run_id: str) -> dict[ArmId, list[UnequalCase]]:
    cases = defaultdict(list)
    for row in _rows(store, "cases", [*ArmId._fields, "item", *_OF_A_CASE], run_id):
        arm, case = _take_arm(row), row.pop("item")
        row["worse"], row["best"] = Slice(row["worse"]), Slice(row["best"])
        row["segments"] = tuple(map(Segment, json.loads(row["segments"])))
        cases[arm].append(UnequalCase(case, **row))
    return dict(cases)


def read_leads(store: Store, run_id: str) -> dict[ArmId, list[Lead]]:
    leads = defaultdict(list)
    for row in _rows(store, "leads", [*ArmId._fields, *Lead._fields], run_id):
        arm = _take_arm(row)
        row["slice"] = Slice(row["slice"])
        row["kind"] = LeadKind(row["kind"])
        row["shared"] = tuple(json.loads(row["shared"]))
        leads[arm].append(Lead(**row))
    return dict(leads)


def read_metrics(store: Store, run_id: str) -> list[MetricRow]:
    """Those of segments are among them."""
    rows = _rows(store, "metrics", MetricRow._fields, run_id)
    for row in rows:
        row["slice"] = Slice(row["slice"])
        row["segment"] = _segment_or_none(row["segment"])
    return [MetricRow(**row) for row in rows]


def read_scored_arms(store: Store, run_id: str) -> list[ArmId]:
    """An arm without figures was stopped midway, and its answers are no fair sample.

    Nor are those of an arm that lost a race, or of a run that lost rows, so they are left out too.
    """
    query = (
        "SELECT model, benchmark, strategy, output FROM store.metrics "
        "ANTI JOIN (FROM store.stops WHERE reason = ?) USING (run_id, model, benchmark, strategy) "
        "WHERE run_id = ? AND run_id NOT IN (FROM store.damaged_runs) "
        "GROUP BY ALL ORDER BY min(metrics.rowid)"
    )
    return [ArmId(*arm) for arm in store.tuples(query, StopReason.DROPPED.value, run_id)]


def _warning_row(warning: FigureWarning) -> Row:
    return warning._asdict() | {"skew": warning.skew and json.dumps(warning.skew._asdict())}


def read_warnings(store: Store, run_id: str, arm: ArmId) -> list[FigureWarning]:
    query = (
        f"SELECT kind, slice, text, skew FROM store.notes WHERE {OF_ARM} AND kind IS NOT NULL "
        "ORDER BY rowid"
    )
    return [_warning(**row) for row in store.rows(query, run_id, *arm)]


def _warning(kind: str, slice: str | None, text: str, skew: str | None) -> FigureWarning:
    warning = FigureWarning(WarningKind(kind), slice, text)
    if skew is None:
        return warning
    values = json.loads(skew)
    return warning._replace(skew=Skew(Slice(values.pop("group")), **values))


_OF_A_FINDING = [field.name for field in fields(Finding) if field.name != "arm"]


def _finding_row(finding: Finding) -> Row:
    row = {name: getattr(finding, name) for name in _OF_A_FINDING}
    row["worse"] = json.dumps(finding.worse)
    row["phrases"] = json.dumps([phrase._asdict() for phrase in finding.phrases])
    row["warning"] = finding.warning and json.dumps(_warning_row(finding.warning))
    return row


def save_findings(store: Store, run_id: str, findings: Iterable[Finding]) -> None:
    """Save those of a whole run."""
    rows = (finding.arm._asdict() | _finding_row(finding) for finding in findings)
    with store.transaction() as transaction:
        transaction.replace("findings", {"run_id": run_id}, rows)


def read_findings(store: Store, run_id: str) -> list[Finding]:
    findings = []
    for row in _rows(store, "findings", [*ArmId._fields, *_OF_A_FINDING], run_id):
        arm = _take_arm(row)
        row["slice"] = Slice(row["slice"])
        row["status"] = Status(row["status"])
        row["worse"] = tuple(map(Slice, json.loads(row["worse"])))
        row["best"] = _slice_or_none(row["best"])
        row["segment"] = _segment_or_none(row["segment"])
        row["reason"] = row["reason"] and Reason(row["reason"])
        row["warning"] = row["warning"] and _warning(**json.loads(row["warning"]))
        row["phrases"] = tuple(map(_phrase, json.loads(row["phrases"])))
        findings.append(Finding(arm, **row))
    return findings


def _phrase(values: Row) -> Phrase:
    groups: Row = {name: Slice(values[name]) for name in ("of_group", "other_group")}
    return Phrase(**values | groups)


def read_strategies(store: Store, run_id: str) -> dict[tuple[str, str], StrategyRow]:
    """Give them by the labels of benchmark and strategy."""
    strategies = {}
    for row in _rows(store, "strategies", ["benchmark", *StrategyRow._fields], run_id):
        benchmark = row.pop("benchmark")
        row["settings"] = json.loads(row["settings"])
        row["instructions"] = json.loads(row["instructions"])
        strategies[benchmark, row["strategy"]] = StrategyRow(**row)
    return strategies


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


def read_comparisons(store: Store, run_id: str) -> list[ComparisonRow]:
    comparisons = []
    for row in _rows(store, "comparisons", ComparisonRow._fields, run_id):
        row["slice"] = Slice(row["slice"])
        row["verdict"] = Verdict(row["verdict"]) if row["verdict"] else None
        comparisons.append(ComparisonRow(**row))
    return comparisons


def save_recommendation(
    store: Store, run_id: str, recommendation: RecommendationRow, notes: Iterable[str]
) -> None:
    scope = {"run_id": run_id, "model": recommendation.model, "benchmark": recommendation.benchmark}
    with store.transaction() as transaction:
        transaction.replace("recommendations", scope, [_without(recommendation._asdict(), scope)])
        of_no_strategy = scope | {"level": "finding", "strategy": None}
        transaction.replace("notes", of_no_strategy, ({"text": text} for text in notes))


def read_recommendations(store: Store, run_id: str) -> dict[tuple[str, str], RecommendationRow]:
    """Give them by model and benchmark."""
    rows = _rows(store, "recommendations", RecommendationRow._fields, run_id)
    return {(row["model"], row["benchmark"]): RecommendationRow(**row) for row in rows}


_OF_A_CHECK = [name for name in GateRow._fields if name != "arm"]


def _gate_row(check: GateRow) -> Row:
    row = {name: getattr(check, name) for name in _OF_A_CHECK}
    arm = check.arm._asdict() if check.arm else {}
    return row | arm | {"passed": not check.result.fails}


def save_gates(store: Store, run_id: str, checks: Iterable[GateRow]) -> None:
    with store.transaction() as transaction:
        transaction.replace("gates", {"run_id": run_id}, map(_gate_row, checks))


def read_gates_by_run(store: Store, run_ids: Sequence[str]) -> dict[str, list[GateRow]]:
    columns = ", ".join(("run_id", *ArmId._fields, *_OF_A_CHECK))
    query = f"SELECT {columns} FROM store.gates WHERE {AMONG_RUNS} ORDER BY rowid"
    checks: dict[str, list[GateRow]] = {run_id: [] for run_id in run_ids}
    for row in store.rows(query, " ".join(run_ids)):
        run_id, arm = row.pop("run_id"), _take_arm(row)
        row["kind"] = GateKind(row["kind"])
        row["result"] = GateResult(row["result"])
        row["slice"] = _slice_or_none(row["slice"])
        row["fallen_group"] = _slice_or_none(row["fallen_group"])
        row["segment"] = _segment_or_none(row["segment"])
        checks[run_id].append(GateRow(**row, arm=arm if any(arm) else None))
    return checks


def read_gates(store: Store, run_id: str) -> list[GateRow]:
    return read_gates_by_run(store, [run_id])[run_id]


def read_results(store: Store, run_id: str) -> RunResults:
    with store.snapshot() as snapshot:
        comparisons = read_comparisons(snapshot, run_id)
        return RunResults(
            read_findings(snapshot, run_id),
            read_strategies(snapshot, run_id),
            [row for row in comparisons if row.verdict],
            read_recommendations(snapshot, run_id),
            read_stops(snapshot, run_id),
            read_gates(snapshot, run_id),
            [row for row in comparisons if not row.verdict],
        )


def save_advice(store: Store, run_id: str, all_advice: Iterable[Advice]) -> None:
    rows = (advice._asdict() | {"harmful": json.dumps(advice.harmful)} for advice in all_advice)
    with store.transaction() as transaction:
        transaction.replace("advice", {"run_id": run_id}, rows)


def read_advice(store: Store, run_id: str) -> list[Advice]:
    """A run that was stopped before its end has none."""
    all_advice = []
    for row in _rows(store, "advice", Advice._fields, run_id):
        row["action"] = Action(row["action"])
        row["slice"] = _slice_or_none(row["slice"])
        row["harmful"] = tuple(json.loads(row["harmful"]))
        all_advice.append(Advice(**row))
    return all_advice
