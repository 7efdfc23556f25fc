"""Commands that read the store."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from evenhand.core.errors import InputError

MAX_TABLE_ROWS = 1000
ReportFormat = StrEnum("ReportFormat", "html markdown summary junit latex csv json xlsx svg png")
RowFormat = StrEnum("RowFormat", "table csv json parquet")
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json", ".xlsx": "xlsx"}
_SUFFIXES |= {".html": "html", ".htm": "html", "": "html", ".markdown": "markdown"}
_SUFFIXES |= {".xml": "junit"}


def runs() -> None:
    """List past runs, the latest first."""
    from evenhand.experiment.stored import experiment_of
    from evenhand.reports.cells import Table
    from evenhand.reports.terminal import say, show
    from evenhand.storage.runs import all_runs, gates_by_run
    from evenhand.storage.store import Store
    from evenhand.util.workspace import Workspace

    store = Store.open() if Workspace.current().database.exists() else None
    if not (store and (stored := all_runs(store))):
        say("No runs yet. Start with `evenhand run`.")
        return
    gates = gates_by_run(store)
    header = ["run_id", "name", "status", "gates", "started (UTC)", "epoch", "benchmarks", "models"]
    rows = []
    for run in stored:
        experiment = experiment_of(run.config)
        judged = gates.get(run.run_id, "not judged" if experiment.gates else "")
        started = f"{run.started_at:%Y-%m-%d %H:%M}"
        benchmarks = ", ".join(benchmark.name for benchmark in experiment.benchmarks)
        models = ", ".join(model.name or model.model for model in experiment.models)
        rows.append(
            [run.run_id, run.name, run.status, judged, started, run.epoch, benchmarks, models]
        )
    show(Table("", header, rows))


def list_benchmarks() -> None:
    """List the benchmarks, their subsets, and the strategy parts that fit each."""
    from pydantic import ValidationError

    from evenhand.experiment import registry
    from evenhand.experiment.contenders import AUTO
    from evenhand.experiment.setups import parts_for
    from evenhand.prompts.library import Prompts
    from evenhand.util.keys import describe

    for name in registry.names():
        try:
            benchmark = registry.read_entry(name).benchmark()
        except ValidationError as invalid:
            print(f"{describe(invalid, name)}\n")  # an installed one may need a key of its own
            continue
        except InputError as error:
            print(f"{name}: {error}\n")
            continue
        print(f"{name}: {benchmark.summary}\n  subsets: {', '.join(benchmark.subsets)}")
        print(f"  strategies: {', '.join(parts_for(benchmark, Prompts(benchmark.templates)))}")
        if benchmark.recommends:
            print(f"  {AUTO} races all of these, and recommends one")
        print()
    print("Join parts with +, as in fact+blind or cot+sc.")


@contextmanager
def _writing(output: Path) -> Iterator[None]:
    from evenhand.util.workspace import Workspace

    if output.resolve() == Workspace.current().database:
        raise InputError(f"{output} is the store itself. Name another file.")
    try:
        yield
    except OSError as error:
        raise InputError(f"can't write {output}: {error.strerror}.") from None
    print(output)


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    fix = f"End the name in {', '.join(filter(None, _SUFFIXES))}, or give --format."
    if suffix == ".pdf":
        fix = "For a PDF, write the report as .html and print it from your browser."
    elif suffix in (".svg", ".png"):
        fix = f"For the plots, give --format {suffix[1:]} and a folder."
    raise InputError(f"a report can't be written as {suffix}. {fix}")


def report(
    run: Annotated[str | None, Argument(help="By default, the latest.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file; for plots, a folder.")
    ] = None,
    format: Annotated[
        ReportFormat | None, Option(help="By default, html or the file's own.")
    ] = None,
) -> None:
    """Write a run's report, or export its tables or plots."""
    from evenhand.reports import ci, exports
    from evenhand.reports.data import RunData
    from evenhand.reports.html import html, write_report
    from evenhand.storage.runs import find_whole_run
    from evenhand.storage.store import Store

    writers = {"markdown": exports.markdown, "latex": exports.latex, "csv": exports.csv}
    writers |= {"json": exports.as_json, "summary": ci.summary, "junit": ci.junit, "html": html}
    kind = format or _format_of(output)
    store = Store.open()
    data = RunData(store, find_whole_run(store, run))
    own_folder = store.workspace.exports(data.run.run_id)
    if kind in ("svg", "png"):
        from evenhand.reports.images import write_images

        with _writing(folder := output or own_folder):
            write_images(data, folder, kind)
    elif kind == "xlsx":
        from evenhand.reports.workbook import workbook

        with _writing(file := output or own_folder / "tables.xlsx"):
            file.parent.mkdir(parents=output is None, exist_ok=True)
            file.write_bytes(workbook(data))
    elif output:
        with _writing(output):
            output.write_text(writers[kind](data), "utf-8")
    elif kind == "html":
        print(write_report(store, data.run.run_id))
    else:
        sys.stdout.write(writers[kind](data))


def compare(baseline: str, run: str) -> None:
    """Compare two runs on the same items. Exit 3 if RUN is worse, or can't be judged."""
    from evenhand.gates.regression import judge_runs
    from evenhand.reports.cells import Table
    from evenhand.reports.data import RunData, benchmark_and_output
    from evenhand.reports.terminal import say, show
    from evenhand.runs.history import compare_runs
    from evenhand.storage.runs import find_whole_run
    from evenhand.storage.store import Store

    store = Store.open()
    before, after = find_whole_run(store, baseline), find_whole_run(store, run)
    margin = RunData(store, after).experiment.margin
    verdicts = judge_runs(compare_runs(store, before, after), margin)
    if not verdicts:
        raise InputError("the runs share no answered item under one model, benchmark and strategy.")
    header = ["model", "benchmark", "strategy", "slice", "verdict", "as a gate", "explanation"]
    rows = [
        [
            verdict.arm.model,
            benchmark_and_output(verdict.arm),
            verdict.arm.strategy,
            verdict.slice,
            verdict.judgement.verdict,
            verdict.result,
            verdict.explanation,
        ]
        for verdict in verdicts
    ]
    show(Table("", header, rows))
    for stored in (before, after):
        for sentence in RunData(store, stored).about_stops:
            say(f"In run {stored.run_id}, {sentence}")
    if any(verdict.result.fails for verdict in verdicts):
        raise Exit(3)


def _json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(name): _json_value(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_json_value, value))
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _cell(value: Any) -> str:
    if value is None:
        return "NULL"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def sql(
    query: str,
    format: RowFormat = RowFormat.table,
    output: Annotated[Path | None, Option("--output", "-o", help="The Parquet file.")] = None,
) -> None:
    """Run a read-only query on the store. `SHOW TABLES` lists the views."""
    from evenhand.storage.query import export_parquet, select
    from evenhand.storage.store import Store
    from evenhand.util.sheets import write_csv

    if (format == "parquet") != (output is not None):
        raise InputError("--format parquet and -o FILE go together. Redirect other formats with >.")
    workspace = Store.open().workspace
    if output:
        with _writing(output):
            export_parquet(workspace, query, output)
        return
    header, rows = select(workspace, query, MAX_TABLE_ROWS + 1 if format == "table" else None)
    if format == "json":
        names = [f"{name}_{n}" if name in header[:n] else name for n, name in enumerate(header)]
        print(json.dumps([_json_value(dict(zip(names, row, strict=True))) for row in rows]))
    elif format == "csv":
        write_csv(sys.stdout, header, rows)
    else:
        from evenhand.reports.cells import Table
        from evenhand.reports.terminal import show

        show(Table("", header, [list(map(_cell, row)) for row in rows[:MAX_TABLE_ROWS]]))
        if len(rows) > MAX_TABLE_ROWS:
            print(f"The first {MAX_TABLE_ROWS:,} rows. --format csv gives all.", file=sys.stderr)
