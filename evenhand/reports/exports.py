"""A run as Markdown, LaTeX, CSV or JSON."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from evenhand.reports.data import RunData
from evenhand.reports.findings import findings
from evenhand.reports.recipes import Recipe, recipes
from evenhand.reports.tables import (
    ABOUT_RATIOS,
    Table,
    comparison_table,
    cost_table,
    data_tables,
    group_tables,
    metric_tables,
    summary_tables,
)
from evenhand.sheets import write_csv
from evenhand.storage.store import Row
from evenhand.text import printable

_ABOUT_A_STOP = ("stop_reason", "items_asked", "items", "calls_saved")

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"}

_MARKDOWN_SYNTAX = re.compile(
    r"[\\`*|$~{}]"
    r"|\](?=[(\[:])"  # the bracket that makes a link
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore at a word's edge, but not that of "p_yes"
    r"|^[#>]"
)


def _line(text: str) -> str:
    return " ".join(printable(text).split())


def _tables(data: RunData) -> Iterator[Table]:
    results = (*summary_tables(data), comparison_table(data), *group_tables(data.metrics))
    tables = (*results, *metric_tables(data), cost_table(data), *data_tables(data))
    return (table for table in tables if table.rows)


def _cautions(data: RunData) -> list[str]:
    incomplete = [f"This run is {data.run.status}: {data.problem or 'figures may be missing.'}"]
    notes = [f"{n['place']}: {n['text']}" for n in data.notes_of("warning") + data.notes_of("note")]
    if any(group_tables(data.metrics)):
        notes.append(ABOUT_RATIOS)
    gates = [f"The gate {row['gate']} {row['result']}: {row['detail']}" for row in data.alarms]
    status = [] if data.run.status == "complete" else incomplete
    return [*gates, *status, *data.about_stops, *notes]


def escape_markdown(text: str) -> str:
    text = _line(text).replace("&", "&amp;").replace("<", "&lt;")
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def markdown_table(table: Table) -> str:
    rows = [list(map(escape_markdown, row)) for row in (table.header, *table.rows)]
    rows.insert(1, ["---"] * len(table.header))
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### {escape_markdown(table.title)}\n\n{lines}"


def _markdown_recipe(recipe: Recipe) -> Iterator[str]:
    yield f"## {escape_markdown(recipe.title)}"
    yield escape_markdown(" ".join(filter(None, (recipe.caution, recipe.summary))))
    for block in filter(None, (recipe.python, *recipe.prompts)):
        # Indented, it is code whatever fences it holds.
        yield f"### {escape_markdown(block.title)}"
        yield "\n".join(f"    {line}" for line in printable(block.text).splitlines())
    yield escape_markdown(recipe.legend)


def markdown(data: RunData) -> str:
    blocks = [f"# {escape_markdown(data.run.name)}, run {data.run.run_id}"]
    for title, sentences in (*findings(data), ("Before you trust these figures", _cautions(data))):
        if sentences:
            blocks.append(f"## {escape_markdown(title)}")
            blocks.append("\n".join(f"- {escape_markdown(sentence)}" for sentence in sentences))
    for recipe in recipes(data):
        blocks += _markdown_recipe(recipe)
    blocks += ["## Tables", f"Brackets hold {data.about_intervals}."]
    blocks += map(markdown_table, _tables(data))
    return "\n\n".join(blocks) + "\n"


def latex(data: RunData) -> str:
    def escape(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in _line(text))

    lines = [f"% evenhand run {data.run.run_id}. Needs \\usepackage{{booktabs}}."]
    lines += [f"% {escape(caution)}" for caution in _cautions(data)]
    for table in _tables(data):
        header, *rows = (
            " & ".join(map(escape, row)) + r" \\" for row in (table.header, *table.rows)
        )
        lines += ["", r"\begin{table}[htbp]\centering\small", f"\\caption{{{escape(table.title)}}}"]
        lines += [
            f"\\begin{{tabular}}{{{'l' * len(table.header)}}}",
            r"\toprule",
            header,
            r"\midrule",
        ]
        lines += [*rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _about_stop(data: RunData, figure: Row) -> Row:
    stop = data.stop_of(figure)
    if stop is None:
        return dict.fromkeys(_ABOUT_A_STOP)
    values = stop.reason, stop.items_asked, stop.items, stop.calls_saved
    return dict(zip(_ABOUT_A_STOP, values, strict=True))


def csv(data: RunData) -> str:
    columns = [
        "model",
        "benchmark",
        "strategy",
        "slice",
        "metric",
        "value",
        "ci_low",
        "ci_high",
        "n",
    ]
    if any(row["output"] for row in data.metrics):
        columns.append("output")
    if data.stops:
        columns += _ABOUT_A_STOP
    figures = (row | _about_stop(data, row) for row in data.metrics)
    rows = ([data.run.run_id, *(row[column] for column in columns)] for row in figures)
    write_csv(text := io.StringIO(), ["run_id", *columns], rows)
    return text.getvalue()


def _recommendations(data: RunData) -> Iterator[dict[str, Any]]:
    for row in data.rows("recommendations", "* EXCLUDE (run_id)"):
        is_shown = row["prompts"] and data.shows_texts
        yield {**row, "prompts": json.loads(row["prompts"]) if is_shown else None}


def as_json(data: RunData) -> str:
    which_notes = "" if data.shows_texts else "AND item IS NULL"
    whole = {
        "run": asdict(data.run) | {"problem": data.problem, "config": data.config},
        "findings": [found._asdict() for found in findings(data)],
        "metrics": data.metrics,
        "comparisons": data.comparisons,
        "notes": data.rows("notes", "* EXCLUDE (run_id, kind, voids, item)", which_notes),
        "recommendations": list(_recommendations(data)),
        "gates": data.gates,
        "stops": [stop._asdict() for stop in data.stops.values()],
        "usage": data.usage,
    }
    return json.dumps(whole, indent=2, default=str) + "\n"


TEXT_FORMATS: dict[str, Callable[[RunData], str]] = {
    "markdown": markdown,
    "latex": latex,
    "csv": csv,
    "json": as_json,
}
