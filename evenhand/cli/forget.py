"""The command that removes personal data from a workspace."""

import re
import shutil
import sys
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated

from typer import Option, confirm

from evenhand.core.errors import InputError, StoreError

if TYPE_CHECKING:
    from evenhand.storage.forgetting import Extent, Request
    from evenhand.storage.store import Store

MAX_RUNS_LISTED = 20


def _date(text: str) -> date:
    try:
        year, month, day = re.split(r"[-/.]", text.strip())
        return date.fromisoformat(f"{year}-{month:0>2}-{day:0>2}")
    except ValueError:
        raise InputError(f"--before: write the date as 2026-01-31, not '{text}'.") from None


def _request(store: "Store", run: str | None, before: str | None, case: str | None) -> "Request":
    from evenhand.storage.forgetting import Request
    from evenhand.storage.runs import find_run

    if run:
        return Request("run", find_run(store, run).run_id)
    return Request("before", _date(before)) if before else Request("case", str(case))


def _listed(runs: list[str]) -> str:
    more = len(runs) - MAX_RUNS_LISTED
    return ", ".join(runs[:MAX_RUNS_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _description(extent: "Extent") -> Iterator[str]:
    yield f"This removes {extent.calls:,} prompts and replies, and {extent.answers:,} answers."
    if extent.runs:
        yield f"These runs go, with their figures and reports: {_listed(extent.runs)}."
    if extent.changed_runs:
        yield f"These runs keep their figures, and get new reports: {_listed(extent.changed_runs)}."
    if extent.calls_kept:
        yield f"{extent.calls_kept:,} prompts and replies stay, since other runs use them."
    if extent.calls_untraced:
        yield (
            f"{extent.calls_untraced:,} prompts of older audits can't be traced to a case, and "
            "stay. Remove those with --run or --before."
        )


def _refuse_while_running(store: "Store") -> None:
    from evenhand.storage.journal import live_runs

    if live := live_runs(store.workspace):
        raise StoreError(f"run {live[0]} is under way. Wait for its end, then forget.")


def _remove(store: "Store", request: "Request", extent: "Extent") -> None:
    from evenhand.reports.html import write_report
    from evenhand.storage import forgetting

    _refuse_while_running(store)
    # Reports go first: after a crash they can be written again, but no longer found.
    try:
        for run_id in (*extent.runs, *extent.changed_runs):
            store.workspace.report(run_id).unlink(missing_ok=True)
            shutil.rmtree(store.workspace.report(run_id).with_suffix(""), ignore_errors=True)
    except OSError as error:
        raise StoreError(f"can't remove {error.filename}: {error.strerror}.") from None
    for run_id in forgetting.forget(store, request).changed_runs:
        write_report(store, run_id)


def forget(
    run: Annotated[str | None, Option(help="A run's id, or the start of it.")] = None,
    before: Annotated[
        str | None, Option(metavar="DATE", help="All before this day, in UTC.")
    ] = None,
    case: Annotated[str | None, Option(metavar="ID", help="A document or scenario.")] = None,
    yes: Annotated[bool, Option("--yes", help="Don't ask.")] = False,
) -> None:
    """Remove a run, a case or all before a date from the store, the journals and the reports."""
    from evenhand.reports.terminal import say
    from evenhand.storage.forgetting import extent_of
    from evenhand.storage.store import Store

    if sum(map(bool, (run, before, case))) != 1:
        raise InputError("give one of --run, --before and --case.")
    store = Store.open()  # this folds in, and removes, the journals of runs that died
    _refuse_while_running(store)
    request = _request(store, run, before, case)
    extent = extent_of(store, request)
    if not (extent.runs or extent.changed_runs or extent.calls):
        if case:
            raise InputError(
                f"no audit has the case '{case}'. "
                "An id is a file's name without its ending, or a row's `id`."
            )
        say("There is nothing to remove.")
        return

    for line in _description(extent):
        say(line)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError("nothing was removed. Add --yes to go ahead.")
        confirm("Remove them for good?", abort=True)
    _remove(store, request, extent)
    say("Removed. Your own files, exports and backups are as they were.")
    if store.workspace.damaged.exists():
        say(f"So are the files in {store.workspace.damaged}, which may hold it too. Delete them.")
