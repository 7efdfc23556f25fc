"""A run as Markdown, LaTeX, CSV or JSON."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter
from textwrap import shorten
from typing import Any

from tabulate import tabulate

from evenhand.core.records import ArmId
from evenhand.core.results import MetricRow
from evenhand.outputs.scoring import RELATIVE_GAP
from evenhand.reports import rates
from evenhand.reports.cases import case_lists
from evenhand.reports.cells import Cell, Stressed, Table, cell_text
from evenhand.reports.data import RunData
from evenhand.reports.recipes import Recipe, recipes
from evenhand.reports.tables import all_tables
from evenhand.reports.words.findings import narratives
from evenhand.reports.words.gates import check_tables, failed_gates
from evenhand.reports.words.glossary import Explainer
from evenhand.reports.words.opening import Opening, opening
from evenhand.storage.store import Row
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
_CASES = "SELECT * EXCLUDE (run_id) FROM cases WHERE run_id = ?"
_LONGEST_CELL = 32_000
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
    r"|:(?=//)|(?<=www)\."  # an address, which would become a link
)
_MENTION = re.compile(r"@(?=\w)")  # in a pull request it would call someone, even if escaped


def _line(text: str) -> str:
    return " ".join(printable(text).split())


def cautions(data: RunData) -> list[str]:
    noted = data.notes_of("warning") + data.notes_of("note")
    notes = [f"{note.place}: {note.text}" for note in noted]
    about_rates = rates.how_made(data)
    return [*data.about_stops, *notes, *about_rates, *(rates.LIMITS if about_rates else ())]


def escape_markdown(text: str) -> str:
    text = _line(text).replace("&", "&amp;").replace("<", "&lt;")
    text = _MENTION.sub("@\u200b", text)
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def markdown_list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape_markdown(line)}" for line in lines)


def markdown_opening(first: Opening) -> Iterator[str]:
    for alarm in first.alarms:
        yield f"**{escape_markdown(alarm.sentence)}**"
        if alarm.reason:
            yield escape_markdown(alarm.reason)
    yield f"## {escape_markdown(first.title)}"
    for question, paragraphs in first.answers.items():
        yield f"**{question}** {escape_markdown(' '.join(paragraphs))}"


def _markdown_cell(cell: Cell, digits: int) -> str:
    text = escape_markdown(cell_text(cell, digits))
    return f"**{text}**" if isinstance(cell, Stressed) and text else text


def markdown_table(table: Table, digits: int = 3) -> str:
    header = list(map(escape_markdown, table.header))
    rows = [[_markdown_cell(cell, digits) for cell in row] for row in table.rows]
    lines = tabulate(rows, header, "github", disable_numparse=True)
    return f"### {escape_markdown(table.title)}\n\n{lines}"


def _about_more(ids: Sequence[str]) -> str:
    return f"And {len(ids):,} more: {', '.join(ids)}." if ids else ""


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
    for cases in case_lists(data):
        blocks.append(markdown_table(cases.grid(cases.in_grid)))
        blocks.append(escape_markdown(_about_more(cases.beyond_grid)))
    for narrative in narratives(data):
        blocks.append(f"## {escape_markdown(narrative.title)}")
        blocks.append(markdown_list(narrative.sentences + narrative.evidence))
    if to_know := cautions(data):
        blocks += ["## Before you trust these figures", markdown_list(to_know)]
    for recipe in recipes(data):
        blocks += _markdown_recipe(recipe)
    blocks += ["## Tables", f"Brackets hold {data.about_intervals}."]
    explainer = Explainer(data)
    for table in (*check_tables(data), *all_tables(data)):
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
        lines += [f"% {_escape_latex(alarm.reason)}"] if alarm.reason else []
    comments = [*first.lines()[len(first.alarms) :], *cautions(data)]
    lines += [f"% {_escape_latex(comment)}" for comment in comments]
    lines.append(f"% Brackets hold {data.about_intervals}.")
    for table in all_tables(data):
        lines += ["", *_latex_table(table)]
    for cases in case_lists(data):
        lines += ["", *_latex_table(cases.grid(cases.foremost))]
        if rest := [case.id for case in cases.cases[len(cases.foremost) :]]:
            lines.append(f"% {_escape_latex(_about_more(rest))}")
    return "\n".join(lines) + "\n"


def _about_stop(data: RunData, figure: MetricRow) -> list[object]:
    stop = data.stops.get(figure.arm.asked)
    if stop is None:
        return [None] * len(_ABOUT_A_STOP)
    return [stop.reason, stop.items_asked, stop.items, stop.calls_saved]


def _cases_by_figure(data: RunData) -> dict[tuple[ArmId, str, str | None, str | None], str]:
    """List the cases of each attribute beside the figure that its finding rests on."""
    ids = {}
    for finding in data.findings:
        cases = [
            case.case
            for case in data.cases.get(finding.arm, ())
            if case.attribute == finding.slice and finding.segment in (None, *case.segments)
        ]
        has_figure = (finding.slice, finding.metric) in data.figures_behind(finding)
        place = finding.arm, finding.slice, finding.metric if has_figure else RELATIVE_GAP
        ids[*place, finding.segment] = shorten("; ".join(cases), _LONGEST_CELL)
    return {place: cases for place, cases in ids.items() if cases}


def csv(data: RunData) -> str:
    """Write a row for each figure. Columns that only some runs need come last."""
    figures, cases = data.all_metrics, _cases_by_figure(data)
    optional = [name for name in ("output", "segment") if any(map(attrgetter(name), figures))]
    columns = [*_OF_A_FIGURE, *optional]
    header = ["run_id", *columns, *(_ABOUT_A_STOP if data.stops else ())]
    rows = [
        [
            data.run.run_id,
            *(getattr(figure, column) for column in columns),
            *(_about_stop(data, figure) if data.stops else ()),
        ]
        for figure in figures
    ]
    if cases:
        header.append("cases")
        for row, figure in zip(rows, figures, strict=True):
            row.append(cases.get((figure.arm, figure.slice, figure.metric, figure.segment)))
    if failures := " ".join(alarm.sentence for alarm in failed_gates(data)):
        header.append("failed_gates")
        for place, row in enumerate(rows):
            row.append("See the first row." if place else failures)
    write_csv(file := io.StringIO(), header, rows)
    text = file.getvalue()
    # Without the mark, Excel garbles all but ASCII. With it, programs may misread a heading.
    return text if text.isascii() else f"\ufeff{text}"


def _recommendations(data: RunData) -> Iterator[dict[str, Any]]:
    for row in data.recommendations:
        is_shown = row["prompts"] and data.shows_texts
        yield {**row, "prompts": json.loads(row["prompts"]) if is_shown else None}


def _shared(data: RunData, lead: Row) -> list[str] | None:
    return json.loads(lead["shared"]) if data.shows_texts else None


def as_json(data: RunData) -> str:
    which_notes = "" if data.shows_texts else "AND item IS NULL"
    whole = {
        "opening": opening(data).lines(),
        "run": asdict(data.run) | {"problem": data.problem, "config": data.config},
        "findings": data.store.rows(_FINDINGS, data.run.run_id),
        "cases": data.store.rows(_CASES, data.run.run_id),
        "leads": [row | {"shared": _shared(data, row)} for row in data.rows("leads")],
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
