"""A run in a few lines, for a page that has little room, such as Prefect's."""

from typing import NamedTuple

from evenhand.reports.data import RunData
from evenhand.reports.exports import escape_markdown, markdown_table
from evenhand.reports.findings import findings
from evenhand.reports.tables import Table, summary_tables
from evenhand.reports.terminal import cost_lines, gate_lines

MAX_LINES = 12


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - MAX_LINES
    return lines[:MAX_LINES] + ([f"The report has {more} more."] if more > 0 else [])


def _verdict_first(table: Table) -> Table:
    header, *rows = ([*row[:2], row[-1], *row[2:4]] for row in (table.header, *table.rows))
    return Table(table.title, header, rows)


class Brief(NamedTuple):
    findings: list[str]
    warnings: list[str]
    costs: list[str]
    tables: list[Table]

    @classmethod
    def of(cls, data: RunData) -> "Brief":
        found = [f"{title}: {one}" for title, sentences in findings(data) for one in sentences]
        warnings = [f"{note['place']}: {note['text']}" for note in data.notes_of("warning")]
        incomplete = [f"The run is incomplete: {data.problem}"] if data.problem else []
        return cls(
            [*gate_lines(data), *incomplete, *_first(found)],
            [f"Warning, {warning}" for warning in _first(warnings)],
            [*data.about_stops, *cost_lines(data)],
            list(map(_verdict_first, summary_tables(data, digits=2, brief=True))),
        )

    def markdown(self, link: str) -> str:
        def listed(lines: list[str]) -> str:
            return "\n".join(f"- {escape_markdown(line)}" for line in lines)

        blocks = [link, listed(self.findings), listed(self.warnings + self.costs)]
        return "\n\n".join([*blocks, *map(markdown_table, self.tables)])
