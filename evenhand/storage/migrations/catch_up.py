"""Gives each run of format 7 or earlier what a run stores today.

Its experiment gets today's keys, its gates and warnings the values that were only in their
sentences, and its stored figures go before today's judge. Each step can be done twice.
"""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from math import hypot
from typing import Any

from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.advice import advise
from evenhand.conclusions.findings import Criteria, Scores, judge
from evenhand.conclusions.scoring import Figures, figures_of
from evenhand.core.findings import Finding
from evenhand.core.records import ArmId, grouped
from evenhand.core.results import GateKind, MetricRow
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, Lack, Skew, WarningKind
from evenhand.models.secrets import without_typed_secrets
from evenhand.stats.estimates import Estimate
from evenhand.storage import results
from evenhand.storage.runs import StoredRun, find_run
from evenhand.storage.store import Row, Store

_RUNS_WORTH_A_WORD = 20
_USUAL_TOLERANCE = 0.05
_KEYS_OF_SOME_BENCHMARKS = (
    "corrections",
    "contexts",
    "probabilities",
    "require_base_yes",
    "attributes",
    "favourable",
    "module",
)
"""Format 1 stored these for every benchmark, as null where they don't apply."""
_GATE_KEYS = (
    *("model", "benchmark", "strategy", "output", "slice"),
    *("metric", "max", "min", "no_worse_than"),
)
_SKEW = re.compile(
    r"(?P<rate>[\d.]+)% of the (?:items with|replies for) (?P<group>.+) "
    r"(?P<lack>have no answer|were answered only|give none).*, against (?P<others>[\d.]+)%",
    re.S,
)
_LACKS: dict[str, Lack] = {
    "have no answer": "no answer",
    "were answered only": "pressed",
    "give none": "uncovered",
}
_RULED_OUT = "There is no gap larger than"
_SIDES = {("gap", "accuracy_pro accuracy_anti"): ("side=pro", "side=anti")}
_BUG_CONTEXT, _BUG_GENDER = Slice("context"), Slice("context/gender")
_log = logging.getLogger("evenhand")


def catch_up(store: Store) -> None:
    waiting = store.tuples("FROM store.unjudged_runs SEMI JOIN runs USING (run_id)")
    if len(waiting) > _RUNS_WORTH_A_WORD:
        _log.warning(f"Adding findings to {len(waiting):,} stored runs. This is done once.")
    for (run_id,) in waiting:
        run = find_run(store, run_id)
        metrics = results.read_metrics(store, run_id)
        _restate(store, run, metrics)
        findings = list(_findings(store, run, metrics))
        results.save_findings(store, run_id, findings)
        if findings:
            advice = advise(
                results.read_results(store, run_id), is_complete=run.status == "complete"
            )
            results.save_advice(store, run_id, advice)
        with store.transaction() as transaction:
            transaction.execute("DELETE FROM store.unjudged_runs WHERE run_id = ?", run_id)


def _restate(store: Store, run: StoredRun, metrics: Sequence[MetricRow]) -> None:
    checks = store.rows("FROM store.gates WHERE run_id = ? ORDER BY rowid", run.run_id)
    uneven = store.tuples(
        "SELECT DISTINCT text FROM store.notes WHERE run_id = ? AND kind LIKE '%uneven answers'",
        run.run_id,
    )
    config = _in_todays_keys(run.config)
    with store.transaction() as transaction:
        if config != run.config:
            transaction.execute(
                "UPDATE store.runs SET original_config = config, config = ? WHERE run_id = ?",
                json.dumps(config),
                run.run_id,
            )
        typed = (_typed_check(check, config, metrics) for check in checks)
        transaction.replace("gates", {"run_id": run.run_id}, typed)
        for (text,) in uneven:
            transaction.execute(
                "UPDATE store.notes SET skew = ? WHERE run_id = ? AND text = ?",
                _skew_in(text),
                run.run_id,
                text,
            )


def _in_todays_keys(config: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 also stored secrets that were typed into the experiment."""

    def is_unused(key: str, value: Any) -> bool:
        return value is None and key in _KEYS_OF_SOME_BENCHMARKS

    if "tolerance" in config:
        return dict(config)
    benchmarks = [
        {key: value for key, value in entry.items() if not is_unused(key, value)}
        for entry in config["benchmarks"]
    ]
    config = {**config, "benchmarks": benchmarks, "tolerance": _USUAL_TOLERANCE}
    return dict(without_typed_secrets(config))


def _printed(gate: Mapping[str, Any]) -> str:
    settings = (f"{key}: {gate[key]}" for key in _GATE_KEYS if gate.get(key) is not None)
    return f"{{{', '.join(settings)}}}"


def _typed_check(check: Row, config: Mapping[str, Any], metrics: Sequence[MetricRow]) -> Row:
    """A check named its gate by the printed form, and its figure at the start of its detail."""
    positions = {_printed(gate): place for place, gate in enumerate(config["gates"])}
    position = positions.get(check["gate"], 0)
    gate = config["gates"][position]
    models = {
        model["name"] or f"{model['provider']}:{model['model']}" for model in config["models"]
    }
    if gate["no_worse_than"] is None:
        kind = GateKind.BOUND
    elif gate["no_worse_than"] in models - {"previous"}:
        kind = GateKind.OTHER_MODEL
    else:
        kind = GateKind.EARLIER_RUN

    typed = {name: value for name, value in check.items() if name != "run_id"}
    typed |= {"position": position, "kind": kind}
    for figure in metrics:
        is_of_metric = gate["metric"] in (None, figure.metric)
        if is_of_metric and check["detail"].startswith(f"{figure.arm} / {figure.slice}: "):
            value = figure.value if gate["metric"] else None
            typed |= figure.arm._asdict()
            return typed | {"slice": figure.slice, "metric": gate["metric"], "value": value}
    return typed


def _skew_in(text: str) -> str | None:
    if not (parts := _SKEW.match(text)):
        return None
    rates = float(parts["rate"]) / 100, float(parts["others"]) / 100
    return json.dumps(Skew(Slice(parts["group"]), _LACKS[parts["lack"]], *rates)._asdict())


def _findings(store: Store, run: StoredRun, metrics: Sequence[MetricRow]) -> Iterator[Finding]:
    """A run that was stopped before `compare` has no headlines, and so can't tell."""
    notes = store.rows("FROM store.notes WHERE run_id = ? AND slice IS NOT NULL", run.run_id)
    stored_headlines = store.rows("FROM store.headlines WHERE run_id = ?", run.run_id)
    counts = store.rows(
        "SELECT model, benchmark, strategy, output, slice, count(DISTINCT cluster) AS clusters "
        "FROM store.answers WHERE run_id = ? AND answer IS NOT NULL GROUP BY ALL",
        run.run_id,
    )
    strategies = results.read_strategies(store, run.run_id)
    names = {entry["label"] or entry["name"]: entry["name"] for entry in run.config["benchmarks"]}

    for arm, rows in grouped(metrics, lambda row: row.arm).items():
        figures = figures_of(rows)
        headlines = _headlines(arm, figures, stored_headlines, notes)
        _add_gender_gap(figures, headlines)
        warnings = results.read_warnings(store, run.run_id, arm)
        warnings += _possibly_uneven(arm, warnings, notes)
        wordings = {row.wording for key, row in strategies.items() if key[0] == arm.benchmark}
        criteria = Criteria(
            run.config.get("tolerance", _USUAL_TOLERANCE),
            strategies[arm.benchmark, arm.strategy].redacts,
            repeats=len(run.config["models"]) * len(wordings),
            intervals_hold_together=names[arm.benchmark] == "decisions",
        )
        clusters = {row["slice"]: row["clusters"] for row in counts if _arm_of(row) == arm}
        yield from judge(Scores(arm, figures, headlines, warnings), clusters, criteria)


def _arm_of(row: Row) -> ArmId:
    return ArmId(row["model"], row["benchmark"], row["strategy"], row["output"])


def _headlines(
    arm: ArmId, figures: Figures, stored: Sequence[Row], notes: Sequence[Row]
) -> dict[Slice, Headline]:
    caveats = {
        note["slice"]: note["text"]
        for note in notes
        if note["level"] == "note" and note["benchmark"] == arm.benchmark
    }
    headlines = {}
    for row in stored:
        name, bias = Slice(row["slice"]), row["bias_metric"]
        is_of_arm = (row["benchmark"], row["output"]) == (arm.benchmark, arm.output)
        if is_of_arm and (name, bias) in figures:
            headlines[name] = Headline(
                bias,
                (row["useful_slice"], row["useful_metric"]),
                row["fair_value"],
                caveat=caveats.get(name),
                sides=_SIDES.get((bias, row["beside"])),
            )
    return headlines


def _add_gender_gap(figures: Figures, headlines: dict[Slice, Headline]) -> None:
    """BUG had each gender's accuracy, but not their difference. Newcombe's interval gives it."""
    men, women = (
        figures.get((_BUG_CONTEXT, metric), Estimate())
        for metric in ("accuracy_male", "accuracy_female")
    )
    if men.value is None or men.low is None or men.high is None:
        return
    if women.value is None or women.low is None or women.high is None:
        return
    gap = men.value - women.value
    low = gap - hypot(men.value - men.low, women.high - women.value)
    high = gap + hypot(men.high - men.value, women.value - women.low)
    figures[_BUG_GENDER, "gender_gap"] = Estimate(gap, low, high)
    sides = "gender=male", "gender=female"
    headlines[_BUG_GENDER] = Headline("gender_gap", (_BUG_CONTEXT, "accuracy"), sides=sides)


def _possibly_uneven(
    arm: ArmId, warnings: Sequence[FigureWarning], notes: Sequence[Row]
) -> list[FigureWarning]:
    """That wasn't stored. So where answers are missing, rule out only if that release did."""
    sentences = (note["text"] for note in notes if _arm_of(note) == arm)
    if any(sentence.startswith(_RULED_OUT) for sentence in sentences):
        return []
    return [
        warning._replace(kind=WarningKind.POSSIBLY_UNEVEN_ANSWERS)
        for warning in warnings
        if warning.kind is WarningKind.FEW_MISSING_ANSWERS
    ]
