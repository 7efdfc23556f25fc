"""Tables and messages in a terminal. No cell is read as markup or as a control code."""

import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from evenhand.core.findings import Status
from evenhand.core.records import ArmId
from evenhand.core.results import Verdict
from evenhand.reports.cases import first_cases
from evenhand.reports.cells import Measurement, Table
from evenhand.reports.data import RunData
from evenhand.reports.summary import SliceResult
from evenhand.reports.words.gates import quiet_gates
from evenhand.reports.words.opening import opening
from evenhand.util.text import counted, dollars, listed, printable

MOST_LINES = 40
_OTHER_LINES = 3
"""A blank one, one on what had no room, and the shell's prompt. A failed gate adds its error."""
_LINES_FOR_A_TABLE = 7
_WIDTH_OF_PROSE = 100
_WIDTH_IN_A_PIPE = 10_000
_LEAST_LAST_WIDTH = 10


def say(text: str = "") -> None:
    print(printable(text))


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)]


def show(table: Table) -> None:
    if table.title:
        say(table.title)
    print(_drawn(table), end="")


def _drawn(table: Table, digits: int = 3) -> str:
    rows = table.texts(digits)
    drawn = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE)
    # Where wrapping the last column is enough, the figures before it stay on one line.
    widths = _widths(table.header, rows)
    fits = sum(widths[:-1]) + _LEAST_LAST_WIDTH <= console.width
    for place, name in enumerate(table.header, 1):
        drawn.add_column(
            Text(printable(name)), overflow="fold", no_wrap=fits and place < len(widths)
        )
    for row in rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    with console.capture() as capture:
        console.print(drawn)
    return capture.get()


def _results_table(data: RunData, most: int) -> Table:
    """Give each slice's bias and usefulness, those with a verdict or a gap first."""
    statuses = {(one.arm, one.slice): one.status for one in data.findings if not one.segment}

    def status_of(result: SliceResult) -> Status:
        return statuses.get((result.arm, result.slice), Status.CANNOT_TELL)

    def is_news(result: SliceResult) -> bool:
        has_changed = result.verdict not in (None, Verdict.NO_CHANGE)
        return has_changed or status_of(result) is Status.GAP

    places = sorted(range(len(data.results)), key=lambda place: not is_news(data.results[place]))
    results = [data.results[place] for place in sorted(places[:most])]
    arms = {result.arm for result in data.results}
    telling = [name for name in ArmId._fields if len({getattr(arm, name) for arm in arms}) > 1]
    rows = [
        [
            *(getattr(result.arm, name) or "" for name in telling),
            result.slice,
            Measurement.of(result.bias),
            Measurement(result.useful.value if result.useful else None),
            result.verdict or status_of(result).replace("_", " "),
        ]
        for result in results
    ]
    bias = listed((result.bias.metric for result in results), "or")
    useful = listed((result.useful_name for result in results), "or")
    return Table("", [*telling, "slice", bias, useful, "result"], rows)


def note_lines(data: RunData, level: str) -> list[str]:
    return [f"{level.capitalize()} ({note.place}): {note.text}" for note in data.notes_of(level)]


def _left_out(data: RunData) -> Iterator[str]:
    for left in data.exclusions:
        if not left["is_held_out"]:
            items = f"{counted(left['items'], 'item')}, {left['reason']}"
            yield f"Left out of {left['benchmark']}: {items}. One is {left['example']}."


def cost_lines(data: RunData) -> Iterator[str]:
    for used in data.usage:
        calls = f"{used['calls_sent']:,} calls sent"
        if used["calls_stored"] is not None:  # of a killed run, only what it paid for is known
            calls += f", {used['calls_stored']:,} stored already"
        if used["samples_skipped"]:
            calls += f", {used['samples_skipped']:,} saved by early stopping"
        spent, saved = dollars(used["cost_usd"]), dollars(used["saved_usd"])
        yield f"{used['model']}: {calls}. Cost: {spent}; saved by the store: {saved}."


class _Screen:
    """What is left of the terminal's lines. A log gets as many as a large one has."""

    def __init__(self) -> None:
        columns, lines = Console().size if sys.stdout.isatty() else (_WIDTH_OF_PROSE, MOST_LINES)
        self._width = min(columns, _WIDTH_OF_PROSE)
        self.room = min(lines, MOST_LINES)

    def _wrapped(self, text: str, most_lines: int | None = None) -> str:
        return textwrap.fill(
            printable(text), self._width, break_on_hyphens=False, max_lines=most_lines
        )

    def _height(self, text: str) -> int:
        return self._wrapped(text).count("\n") + 1

    def take(self, texts: Iterable[str]) -> list[str]:
        """Make room for these, whether or not there is any."""
        texts = list(texts)
        self.room -= sum(map(self._height, texts))
        return [self._wrapped(text) if sys.stdout.isatty() else text for text in texts]

    def fit(self, texts: Iterable[str], keeping: int = 0) -> list[str]:
        """Take the first few that fit, and leave so many lines free."""
        fitting = takewhile(lambda text: self._height(text) <= self.room - keeping, texts)
        return [taken for text in fitting for taken in self.take([text])]

    def abridge(self, texts: Sequence[str]) -> list[str]:
        """Take all of these, and cut the longest short as far as need be."""
        heights = list(map(self._height, texts))
        while sum(heights) > max(self.room, len(texts)):
            heights[heights.index(max(heights))] -= 1
        cut = (self._wrapped(text, most) for text, most in zip(texts, heights, strict=True))
        return self.take(cut if sys.stdout.isatty() else texts)

    def fit_results(self, data: RunData) -> tuple[str, int]:
        """Give the table of as many results as fit, and their number. A narrow row may wrap."""
        for count in range(min(len(data.results), self.room), 0, -1):
            drawn = _drawn(_results_table(data, count), digits=2) + "\n"
            if drawn.count("\n") <= self.room:
                self.room -= drawn.count("\n")
                return drawn, count
        return "", 0


def show_summary(data: RunData) -> None:
    """Fit one screen. The alarms and the title always come, and then what there is room for."""
    screen, first = _Screen(), opening(data)
    lines = first.lines()
    headlines = len(first.alarms) + 1
    sentences = screen.take(lines[:headlines])
    status = f"Run {data.run.run_id} is {data.run.status}."
    path = f"Report: {data.store.workspace.report(data.run.run_id)}"
    screen.take([status, path])
    screen.room -= _OTHER_LINES + data.has_failed_gate
    sentences += screen.abridge(lines[headlines:])
    all_gates = list(quiet_gates(data))
    gates = screen.fit(all_gates)

    all_warnings = [*note_lines(data, "warning"), *_left_out(data)]
    all_notes = [*data.about_stops, *note_lines(data, "note")]
    warnings = screen.fit(all_warnings[:1])
    cases, costs = screen.fit(first_cases(data)), screen.fit(cost_lines(data))
    warnings += screen.fit(all_warnings[1:] if warnings else (), keeping=_LINES_FOR_A_TABLE)
    table, rows = screen.fit_results(data)
    notes = screen.fit(all_notes)

    say(("\n\n" if screen.room >= len(sentences) else "\n").join(sentences) + "\n")
    print(table, end="")
    left_over = {
        "more result": len(data.results) - rows,
        "more gate": len(all_gates) - len(gates),
        "more warning": len(all_warnings) - len(warnings),
        "more note": len(all_notes) - len(notes),
    }
    if more := [counted(count, noun) for noun, count in left_over.items() if count]:
        notes.append(f"The report has {listed(more)}.")
    say("\n".join([*cases, *warnings, *notes, *gates, *costs, status, path]))
