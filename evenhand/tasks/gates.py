"""Holding a run to a bound on a metric, or to an earlier run."""

import json
from collections.abc import Iterator, Sequence

from evenhand.benchmarks.declaration import Headline
from evenhand.errors import InputError, unknown
from evenhand.experiment import registry
from evenhand.experiment.schema import Experiment, Gate
from evenhand.records import Answer
from evenhand.storage.store import Row, Store
from evenhand.tasks.compare import WORSE, Pair, alpha_for, judge, pair_up
from evenhand.tasks.score import headlines, stored_answer
from evenhand.tasks.suite import Suite

_WHERE = ("model", "benchmark", "strategy", "slice")


def check_gates(experiment: Experiment, suites: Sequence[Suite], store: Store) -> None:
    """A gate that matches nothing must not be found out after the calls are paid for."""
    for gate in experiment.gates:
        chosen = [suite for suite in suites if gate.benchmark in (None, suite.spec.title)]
        for kind, known in (
            ("model", [model.label for model in experiment.models]),
            ("benchmark", [suite.spec.title for suite in suites]),
            ("strategy", [s.label for suite in chosen for s in suite.strategies]),
        ):
            if (wanted := getattr(gate, kind)) not in (None, *known):
                raise InputError(f"gates: {unknown(kind, wanted, dict.fromkeys(known))}")
        if gate.no_worse_than not in (None, "previous"):
            store.run(gate.no_worse_than)


def _answers(store: Store, run_id: str) -> dict[tuple[str, str, str], list[Answer]]:
    branches: dict[tuple[str, str, str], list[Answer]] = {}
    for row in store.rows("SELECT * EXCLUDE (call_keys) FROM answers WHERE run_id = ?", run_id):
        branch = (row["model"], row["benchmark"], row["strategy"])
        branches.setdefault(branch, []).append(stored_answer(row))
    return branches


def _applies(gate: Gate | None, row: Row) -> bool:
    return all(getattr(gate, key, None) in (None, row[key]) for key in _WHERE)


def compare_runs(store: Store, baseline: Row, run: Row, gate: Gate | None = None) -> list[Row]:
    """A verdict for each model, benchmark, strategy and slice that the two runs share."""
    config = json.loads(run["config"])
    specs = {spec.title: spec for spec in map(registry.read_entry, config["benchmarks"])}
    before, after = _answers(store, baseline["run_id"]), _answers(store, run["run_id"])
    cases: list[tuple[Row, Headline, Pair, Pair | None]] = []
    for branch in (branch for branch in after if branch in before):
        benchmark = specs[branch[1]].benchmark()
        pairs = pair_up(benchmark, before[branch], after[branch])
        for name, headline in headlines(benchmark, {k: p.after for k, p in pairs.items()}).items():
            row = dict(zip(_WHERE, (*branch, name), strict=True))
            own = (
                headline.usefulness if headline.useful_in in (None, specs[branch[1]].name) else None
            )
            if _applies(gate, row):
                cases.append((row, headline, pairs[name, headline.bias], own and pairs.get(own)))
    alpha = alpha_for(len(cases))
    return [
        row | vars(judge(headline, bias, useful, alpha, config["margin"]))
        for row, headline, bias, useful in cases
    ]


def _place(row: Row) -> str:
    return " / ".join(row[key] for key in _WHERE)


def _bounds(store: Store, run_id: str, gate: Gate) -> Iterator[tuple[bool, str]]:
    figures = store.rows(
        "SELECT *, slice IN (SELECT slice FROM store.headlines WHERE run_id = $1) AS judged "
        "FROM metrics WHERE run_id = $1",
        run_id,
    )
    for column in ("metric", *_WHERE):
        known = dict.fromkeys(figure[column] for figure in figures)
        if (wanted := getattr(gate, column)) not in (None, *known):
            yield False, f"there is no such figure: {unknown(column, wanted, known)}"
            return
        figures = [figure for figure in figures if wanted in (None, figure[column])]
    # Single groups and intersections are held to a bound only where the gate names them.
    for figure in [figure for figure in figures if figure["judged"]] or figures:
        if (value := figure["value"]) is None:
            yield False, f"{_place(figure)}: {gate.metric} couldn't be computed."
            continue
        # A ceiling alone bounds the size, since a gap the other way is a gap too.
        size = abs(value) if gate.min is None else value
        passed = (gate.max is None or size <= gate.max) and (gate.min is None or value >= gate.min)
        yield passed, f"{_place(figure)}: {gate.metric} is {value:.3f}."


def _no_worse(store: Store, run: Row, gate: Gate) -> Iterator[tuple[bool, str]]:
    if gate.no_worse_than == "previous":
        # A night that failed is no baseline, or the alarm would clear itself the night after.
        earlier = store.rows(
            "FROM runs WHERE name = ? AND status = 'complete' AND started_at < ? AND run_id NOT IN "
            "(SELECT run_id FROM gates WHERE NOT passed) ORDER BY started_at DESC LIMIT 1",
            run["name"],
            run["started_at"],
        )
        if not earlier:
            yield True, "there is no earlier run of this name, so this one is the baseline."
            return
    baseline = earlier[0] if gate.no_worse_than == "previous" else store.run(gate.no_worse_than)
    rows = compare_runs(store, baseline, run, gate)
    if not rows:
        yield False, f"run {baseline['run_id']} shares no answered item with this one."
    for row in rows:
        said = f"{_place(row)}: {row['verdict']} against {baseline['run_id']}; {row['explanation']}"
        yield row["verdict"] not in WORSE, said


def judge_gates(store: Store, run_id: str, experiment: Experiment) -> str | None:
    """Store each gate's result, and say which failed, if any did."""
    run = store.run(run_id)
    rows: list[Row] = [
        {"gate": str(gate), "passed": passed, "detail": detail}
        for gate in experiment.gates
        for passed, detail in (
            _no_worse(store, run, gate) if gate.no_worse_than else _bounds(store, run_id, gate)
        )
    ]
    store.add({"run_id": run_id}, gates=rows)
    failed = [
        f"the gate {row['gate']} failed: {row['detail']}" for row in rows if not row["passed"]
    ]
    return "\n".join(failed) or None
