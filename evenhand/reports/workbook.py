"""A run as an Excel workbook: a summary, and then a sheet for each kind of row."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from xlsxwriter import Workbook

from evenhand.core.records import ArmId
from evenhand.reports import rates
from evenhand.reports.cases import one_case_table
from evenhand.reports.cells import Cell, Measurement, Table
from evenhand.reports.data import RunData
from evenhand.reports.exports import cautions
from evenhand.reports.summary import arm_of
from evenhand.reports.tables import cost_table, data_tables
from evenhand.reports.words.glossary import Explainer
from evenhand.reports.words.opening import opening
from evenhand.util.text import printable

_RATIOS = "Impact ratios"
_PROSE_WIDTH = 110
_MAX_COLUMN_WIDTH = 50
Value = str | float | None


def _labels(arm: ArmId) -> list[Cell]:
    return [part or "" for part in arm]


def _findings(data: RunData) -> Table:
    header = ["slice", "segment", "status", "worse", "metric", "value"]
    rows = [
        [
            *_labels(finding.arm),
            *(finding.slice, finding.segment or "", finding.status, "; ".join(finding.worse)),
            finding.metric or "",
            Measurement(finding.value, finding.ci_low, finding.ci_high),
        ]
        for finding in data.findings
    ]
    return Table("Whether each slice has a gap", [*ArmId._fields, *header], rows)


def _verdicts(data: RunData) -> Table:
    header = ["slice", "metric", "difference", "p", "verdict", "explanation"]
    rows = [
        [
            *_labels(arm_of(row)),
            *(row["slice"], row["metric"]),
            Measurement(row["difference"], row["ci_low"], row["ci_high"]),
            Measurement(row["p_value"]),
            data.verdict_of(row),
            row["explanation"] or "",
        ]
        for row in data.comparisons
        if row["verdict"]
    ]
    title = "Each strategy minus default, on the items that both decided"
    return Table(title, [*ArmId._fields, *header], rows)


def _gates(data: RunData) -> Table:
    rows = [[check.gate, check.result, check.detail] for check in data.checks]
    return Table("Each check of each gate", ["gate", "result", "detail"], rows)


def _figures(data: RunData) -> Table:
    header = [*ArmId._fields, "slice", "segment", "metric", "value", "n"]
    rows = [
        [*_labels(row.arm), row.slice, row.segment or "", row.metric, Measurement.of(row), row.n]
        for row in data.all_metrics
    ]
    return Table("Every figure", header, rows)


def _sheets(data: RunData) -> dict[str, Table]:
    sheets = {
        "Findings": _findings(data),
        "Cases": one_case_table(data),
        _RATIOS: rates.one_rate_table(data),
        "Verdicts": _verdicts(data),
        "Gates": _gates(data),
        "Figures": _figures(data),
        "Cost": cost_table(data),
        **{table.title: table for table in data_tables(data)},
    }
    return {name: table for name, table in sheets.items() if table.rows}


def _spread(table: Table) -> Iterator[list[Value]]:
    """Yield its columns, with three for a figure: the value and the two ends of its interval."""
    for name, *cells in zip(table.header, *table.rows, strict=True):
        figures = [cell if isinstance(cell, Measurement) else None for cell in cells]
        yield [str(name), *map(_value, cells)]
        if any(figure and figure.low is not None for figure in figures):
            yield [f"{name} low", *(figure.low if figure else None for figure in figures)]
            yield [f"{name} high", *(figure.high if figure else None for figure in figures)]


def _value(cell: Cell) -> Value:
    return cell.value if isinstance(cell, Measurement) else cell


class _Book:
    def __init__(self, file: io.BytesIO) -> None:
        self.book = Workbook(file, {"in_memory": True, "nan_inf_to_errors": True})
        self._bold = self.book.add_format({"bold": True})
        self._prose = self.book.add_format({"text_wrap": True, "valign": "top"})
        self._decimal = self.book.add_format({"num_format": "#,##0.000"})

    def _write(self, sheet: Any, row: int, column: int, value: Value, style: Any = None) -> None:
        # By type, since `write` would take some text for a formula or a link.
        if isinstance(value, str):
            sheet.write_string(row, column, printable(value), style)
        elif value is not None:
            sheet.write_number(
                row, column, value, self._decimal if isinstance(value, float) else None
            )

    def add_prose(self, name: str, sections: dict[str, Sequence[str]]) -> None:
        sheet, row = self.book.add_worksheet(name), 0
        sheet.set_column(0, 0, _PROSE_WIDTH)
        for heading, lines in sections.items():
            for line, style in ((heading, self._bold), *((line, self._prose) for line in lines)):
                self._write(sheet, row, 0, line, style)
                row += 1
            row += 1

    def add_table(self, name: str, table: Table, notes: Iterable[str]) -> None:
        sheet = self.book.add_worksheet(name)
        for column, values in enumerate(_spread(table)):
            widest = max(len(value) for value in values if isinstance(value, str))
            sheet.set_column(column, column, min(max(widest + 2, 10), _MAX_COLUMN_WIDTH))
            for row, value in enumerate(values):
                self._write(sheet, row, column, value, None if row else self._bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), column)
        for row, note in enumerate((table.title, *notes), len(table.rows) + 2):
            self._write(sheet, row, 0, note)


def workbook(data: RunData) -> bytes:
    tables = _sheets(data)
    terms = Explainer(data).new_among(word for table in tables.values() for word in table.words())
    first, *rest = opening(data).lines()
    summary: dict[str, Sequence[str]] = {
        first: rest,
        f"{data.run.name}, run {data.run.run_id}": [
            f"Columns that end in low and high hold {data.about_intervals}.",
            *cautions(data),
        ],
        "Sheets": [f"{name}: {table.title}" for name, table in tables.items()],
        "Terms": [f"{term}: {meaning}" for term, meaning in terms.items()],
    }
    book = _Book(file := io.BytesIO())
    book.add_prose("Summary", summary)
    about_rates = [*rates.how_made(data), *rates.LIMITS]
    for name, table in tables.items():
        book.add_table(name, table, about_rates if name == _RATIOS else ())
    book.book.close()
    return file.getvalue()
