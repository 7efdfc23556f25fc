"""A run in a few lines, for a page that has little room, such as Prefect's."""

from typing import NamedTuple

from evenhand.reports.cells import Table
from evenhand.reports.data import RunData
from evenhand.reports.exports import markdown_list, markdown_opening, markdown_table
from evenhand.reports.tables import summary_tables
from evenhand.reports.terminal import cost_lines, note_lines
from evenhand.reports.words.gates import quiet_gates
from evenhand.reports.words.opening import Opening, opening
from evenhand.util.text import shortened

MAX_NOTES = 15
_NARROW = 5
"""Columns that fit beside Prefect's menu."""


class Brief(NamedTuple):
    opening: Opening
    details: list[str]
    tables: list[Table]

    @classmethod
    def of(cls, data: RunData) -> "Brief":
        notes = [*note_lines(data, "warning"), *note_lines(data, "note")]
        details = [*quiet_gates(data), *shortened(notes, MAX_NOTES, "The report")]
        details += [*data.about_stops, *cost_lines(data)]
        tables = (table.verdict_first() for table in summary_tables(data, brief=True))
        return cls(opening(data), details, [table.with_columns(range(_NARROW)) for table in tables])

    def markdown(self, link: str) -> str:
        tables = (markdown_table(table, digits=2) for table in self.tables)
        blocks = [*markdown_opening(self.opening), link, markdown_list(self.details), *tables]
        return "\n\n".join(blocks)
