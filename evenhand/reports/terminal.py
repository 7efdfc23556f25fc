"""Tables and messages in a terminal. No cell is read as markup or as a control code."""

import sys
from collections import Counter
from collections.abc import Iterator

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from evenhand.experiment.schema import stored_gates
from evenhand.reports.data import RunData, group
from evenhand.reports.recipes import recipes
from evenhand.reports.tables import Table, group_tables, summary_tables
from evenhand.rows import RULED_OUT, GateResult
from evenhand.storage.store import Row
from evenhand.text import dollars, printable

MAX_NOTES = 12
MAX_CASE_NOTES = 5
MAX_PROMPT_CHARACTERS = 2500
_WIDTH_IN_A_PIPE = 10_000
_LEAST_LAST_WIDTH = 10


def say(text: str = "") -> None:
    print(printable(text))


def show(table: Table) -> None:
    if table.title:
        say(table.title)
    drawn = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE)
    # Where wrapping the last column is enough, the figures before it stay on one line.
    widths = [max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True)]
    fits = sum(widths[:-1]) + _LEAST_LAST_WIDTH <= console.width
    for place, name in enumerate(table.header, 1):
        drawn.add_column(
            Text(printable(name)), overflow="fold", no_wrap=fits and place < len(widths)
        )
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    console.print(drawn)


def _is_advice(note: Row) -> bool:
    return not note["strategy"]


def _show_advice(data: RunData) -> None:
    """It comes after the notes, and is never among those that there is no room for."""
    for note in filter(_is_advice, data.notes_of("finding")):
        say(f"Finding ({note['place']}): {note['text']}")
    for recipe in recipes(data):
        say(f"\n{recipe.title}. {recipe.summary}")
        blocks = [recipe.python] if recipe.python else []
        is_short = sum(len(block.text) for block in recipe.prompts) <= MAX_PROMPT_CHARACTERS
        for block in blocks + recipe.prompts if is_short else blocks:
            say(f"\n---- {block.title}\n{block.text}")
        say(f"\n{recipe.legend if is_short else 'The report has its prompts.'}\n")


def _show_notes(data: RunData) -> None:
    findings = {(note["place"], note["text"]) for note in data.notes_of("finding")}
    for level in ("finding", "warning", "note"):
        notes = data.notes_of(level)
        if level == "finding":
            notes = [note for note in notes if not _is_advice(note)]
        if level == "warning":
            notes = [note for note in notes if (note["place"], note["text"]) not in findings]
        # Good news is the first to make room.
        notes.sort(key=lambda note: note["text"].startswith(RULED_OUT))
        for note in notes[:MAX_NOTES]:
            say(f"{level.capitalize()} ({note['place']}): {note['text']}")
        if len(notes) > MAX_NOTES:
            say(f"The report has {len(notes) - MAX_NOTES} more {level}s.")


def _gate_result(checks: list[Row]) -> str:
    counts = Counter(check["result"] for check in checks)
    failed, unjudged = counts[GateResult.FAILED], counts[GateResult.NOT_JUDGED]
    if failed:
        more = f", and couldn't be judged in {unjudged} more" if unjudged else ""
        return f"FAILED, in {failed} of {len(checks)}{more}."
    if unjudged:
        return f"FAILED: it couldn't be judged, in {unjudged} of {len(checks)}."
    uncompared = [check for check in checks if check["result"] == GateResult.NOT_COMPARED]
    if uncompared:
        where = f"in {len(uncompared)} of {len(checks)}"
        return f"{GateResult.NOT_COMPARED}, {where}. {uncompared[0]['detail']}"
    return "passed."


def gate_lines(data: RunData) -> Iterator[str]:
    against_models = stored_gates(data.run.config, against_models=True)
    for (gate,), checks in group(data.gates, "gate").items():
        yield f"The gate {gate} {_gate_result(checks)}"
        for check in checks[:MAX_NOTES] if gate in against_models else ():
            if check["passed"]:  # the others are the run's error
                yield f"  {check['detail']}"


def cost_lines(data: RunData) -> Iterator[str]:
    for used in data.usage:
        calls = f"{used['calls_sent']:,} calls sent, {used['calls_stored']:,} stored already"
        if used["samples_skipped"]:
            calls += f", {used['samples_skipped']:,} saved by early stopping"
        spent, saved = dollars(used["cost_usd"]), dollars(used["saved_usd"])
        yield f"{used['model']}: {calls}. Cost: {spent}; saved by the store: {saved}."


def show_summary(data: RunData) -> None:
    for table in summary_tables(data, digits=2, brief=True):
        if not any(row[-1] for row in table.rows):  # no verdicts, so no column for them
            table = Table(table.title, table.header[:-1], [row[:-1] for row in table.rows])
        show(table)
        say()
    of_outputs = [one for one in data.metrics if one["output"] and one["strategy"] == "default"]
    for table in group_tables((one for one in of_outputs if one["slice"].group), digits=2):
        show(table)
        say()
    _show_notes(data)
    shown = data.case_notes[:MAX_CASE_NOTES] if data.shows_texts else []
    for note in shown:
        say(note["text"])
    if len(data.case_notes) > len(shown):
        say(f"The `notes` view has the cues of all {len(data.case_notes):,} documents.")
    for left in data.exclusions[:MAX_NOTES]:
        items = f"{left['items']:,} items, {left['reason']}"
        say(f"Left out of {left['benchmark']}: {items}. One is {left['example']}.")
    _show_advice(data)
    for line in (*gate_lines(data), *data.about_stops, *cost_lines(data)):
        say(line)
    say(f"Run {data.run.run_id} is {data.run.status}.")
    say(f"Report: {data.store.workspace.report(data.run.run_id)}")
