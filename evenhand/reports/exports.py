"""A run as Markdown, LaTeX, CSV or JSON."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from tabulate import tabulate

from evenhand.core.results import MetricRow
from evenhand.reports import rates
from evenhand.reports.cells import Table
from evenhand.reports.data import RunData
from evenhand.reports.recipes import Recipe, recipes
from evenhand.reports.tables import all_tables
from evenhand.reports.words.findings import narratives
from evenhand.reports.words.gates import failed_gates
from evenhand.reports.words.glossary import Explainer
from evenhand.reports.words.opening import Opening, opening
from evenhand.util.sheets import write_csv
from evenhand.util.text import printable

_OF_A_FIGURE = (
    "model",
    "benchmark",
    "strategy",
    "slice",
    "metric",
    "value",
    "ci_low",
    "ci_high",
    "n",
)
_METRICS = "SELECT * EXCLUDE (run_id) FROM metrics WHERE run_id = ?"
_FINDINGS = "SELECT * EXCLUDE (run_id) FROM findings WHERE run_id = ?"
_OF_A_NOTE = "level, model, benchmark, strategy, slice, text, output"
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


def cautions(data: RunData) -> list[str]:
    noted = data.notes_of("warning") + data.notes_of("note")
    notes = [f"{note.place}: {note.text}" for note in noted]
    about_rates = rates.how_made(data)
    return [*data.about_stops, *notes, *about_rates, *(rates.LIMITS if about_rates else ())]


def escape_markdown(text: str) -> str:
    text = _line(text).replace("&", "&amp;").replace("<", "&lt;")
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def markdown_list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape_markdown(line)}" for line in lines)


def markdown_opening(first: Opening) -> Iterator[str]:
    for alarm in first.alarms:
        yield f"**{escape_markdown(alarm.sentence)}**"
        yield markdown_list(alarm.first_details)
    yield f"## {escape_markdown(first.title)}"
    for question, paragraphs in first.answers.items():
        yield f"**{question}** {escape_markdown(' '.join(paragraphs))}"


def markdown_table(table: Table, digits: int = 3) -> str:
    header = list(map(escape_markdown, table.header))
    rows = [list(map(escape_markdown, row)) for row in table.texts(digits)]
    lines = tabulate(rows, header, "github", disable_numparse=True)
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
    blocks += markdown_opening(opening(data))
    for narrative in narratives(data):
        blocks.append(f"## {escape_markdown(narrative.title)}")
        blocks.append(markdown_list(narrative.sentences + narrative.evidence))
    if to_know := cautions(data):
        blocks += ["## Before you trust these figures", markdown_list(to_know)]
    for recipe in recipes(data):
        blocks += _markdown_recipe(recipe)
    blocks += ["## Tables", f"Brackets hold {data.about_intervals}."]
    explainer = Explainer(data)
    for table in all_tables(data):
        terms = explainer.new_among(table.words()).items()
        blocks += [markdown_table(table), markdown_list(f"{term}: {text}" for term, text in terms)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escape_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _line(text))


def _latex_table(table: Table) -> list[str]:
    header, *rows = (
        " & ".join(map(_escape_latex, row)) + r" \\" for row in (table.header, *table.texts())
    )
    return [
        r"\begin{table}[htbp]\centering\small",
        f"\\caption{{{_escape_latex(table.title)}}}",
        f"\\begin{{tabular}}{{{'l' * len(table.header)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]


def latex(data: RunData) -> str:
    """Set tables for a paper. Only a failed gate or an unfinished run is text beside them."""
    first = opening(data)
    lines = [f"% evenhand run {data.run.run_id}. Needs \\usepackage{{booktabs}}."]
    for alarm in first.alarms:
        lines.append(f"\\noindent\\textbf{{{_escape_latex(alarm.sentence)}}}\\par")
        lines += [f"% {_escape_latex(detail)}" for detail in alarm.details]
    comments = [*first.lines()[len(first.alarms) :], *cautions(data)]
    lines += [f"% {_escape_latex(comment)}" for comment in comments]
    lines.append(f"% Brackets hold {data.about_intervals}.")
    for table in all_tables(data):
        lines += ["", *_latex_table(table)]
    return "\n".join(lines) + "\n"


def _about_stop(data: RunData, figure: MetricRow) -> list[object]:
    stop = data.stops.get(figure.arm.asked)
    if stop is None:
        return [None] * len(_ABOUT_A_STOP)
    return [stop.reason, stop.items_asked, stop.items, stop.calls_saved]


def csv(data: RunData) -> str:
    """Write a row for each figure. Columns that only some runs need come last."""
    has_outputs = any(figure.output for figure in data.metrics)
    columns = [*_OF_A_FIGURE, *(["output"] if has_outputs else [])]
    failures = " ".join(alarm.sentence for alarm in failed_gates(data))
    header = ["run_id", *columns, *(_ABOUT_A_STOP if data.stops else ())]
    rows = [
        [
            data.run.run_id,
            *(getattr(figure, column) for column in columns),
            *(_about_stop(data, figure) if data.stops else ()),
        ]
        for figure in data.metrics
    ]
    for place, row in enumerate(rows if failures else ()):
        row.append("See the first row." if place else failures)
    write_csv(text := io.StringIO(), [*header, "failed_gates"] if failures else header, rows)
    return text.getvalue()


def _recommendations(data: RunData) -> Iterator[dict[str, Any]]:
    for row in data.recommendations:
        is_shown = row["prompts"] and data.shows_texts
        yield {**row, "prompts": json.loads(row["prompts"]) if is_shown else None}


def as_json(data: RunData) -> str:
    which_notes = "" if data.shows_texts else "AND item IS NULL"
    whole = {
        "opening": opening(data).lines(),
        "run": asdict(data.run) | {"problem": data.problem, "config": data.config},
        "findings": data.store.rows(_FINDINGS, data.run.run_id),
        "sentences": [
            {"title": title, "sentences": sentences + evidence}
            for title, sentences, evidence in narratives(data)
        ],
        "metrics": data.store.rows(_METRICS, data.run.run_id),
        "comparisons": data.comparisons,
        "notes": data.rows("notes", _OF_A_NOTE, which_notes),
        "recommendations": list(_recommendations(data)),
        "gates": data.rows("gates", "gate, passed, detail, result"),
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
