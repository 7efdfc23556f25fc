"""The commands that rewrite a store: to remove personal data, and to mend damage."""

import re
import shutil
import sys
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated

from typer import Option, confirm

from evenhand.core.errors import InputError, StoreError
from evenhand.util.workspace import Workspace

if TYPE_CHECKING:
    from evenhand.storage.forgetting import Erasure, ErasureRequest
    from evenhand.storage.store import Store

MAX_RUNS_LISTED = 20


def _date(text: str) -> date:
    try:
        year, month, day = re.split(r"[-/.]", text.strip())
        return date.fromisoformat(f"{year}-{month:0>2}-{day:0>2}")
    except ValueError:
        raise InputError(f"--before: write the date as 2026-01-31, not '{text}'.") from None


def _request(
    store: "Store", run: str | None, before: str | None, case: str | None
) -> "ErasureRequest":
    from evenhand.storage.forgetting import ErasureRequest
    from evenhand.storage.runs import find_run

    if run:
        return ErasureRequest("run", find_run(store, run).run_id)
    if before:
        return ErasureRequest("before", _date(before))
    return ErasureRequest("case", str(case))


def _listed(runs: list[str]) -> str:
    more = len(runs) - MAX_RUNS_LISTED
    return ", ".join(runs[:MAX_RUNS_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _description(erasure: "Erasure") -> Iterator[str]:
    yield f"This removes {erasure.calls:,} prompts and replies, and {erasure.answers:,} answers."
    if erasure.runs:
        yield f"These runs go, with their figures and reports: {_listed(erasure.runs)}."
    if erasure.changed_runs:
        changed = _listed(erasure.changed_runs)
        yield f"These runs keep their figures, and get new reports: {changed}."
    if erasure.calls_kept:
        yield f"{erasure.calls_kept:,} prompts and replies stay, since other runs use them."
    if erasure.calls_untraced:
        yield (
            f"{erasure.calls_untraced:,} prompts of older audits can't be traced to a case, and "
            "stay. Remove those with --run or --before."
        )


def _refuse_while_running(workspace: Workspace, command: str) -> None:
    from evenhand.storage.journal import live_runs

    if live := live_runs(workspace):
        raise StoreError(f"run {live[0]} is under way. Wait for its end, then {command}.")


def _remove(store: "Store", request: "ErasureRequest", erasure: "Erasure") -> None:
    from evenhand.reports.html import write_report
    from evenhand.storage import forgetting

    _refuse_while_running(store.workspace, "forget")
    # Reports go first: after a crash they can be written again, but no longer found.
    try:
        for run_id in (*erasure.runs, *erasure.changed_runs):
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
    from evenhand.storage.forgetting import preview
    from evenhand.storage.store import Store

    if sum(map(bool, (run, before, case))) != 1:
        raise InputError("give one of --run, --before and --case.")
    store = Store.open()  # this folds in, and removes, the journals of runs that died
    _refuse_while_running(store.workspace, "forget")
    request = _request(store, run, before, case)
    erasure = preview(store, request)
    if not (erasure.runs or erasure.changed_runs or erasure.calls):
        if case:
            raise InputError(
                f"no audit has the case '{case}'. "
                "An id is a file's name without its ending, or a row's `id`."
            )
        say("There is nothing to remove.")
        return

    for line in _description(erasure):
        say(line)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError("nothing was removed. Add --yes to go ahead.")
        confirm("Remove them for good?", abort=True)
    _remove(store, request, erasure)
    say("Removed. Your own files, exports and backups are as they were.")
    if store.workspace.damaged.exists():
        say(f"So are the files in {store.workspace.damaged}, which may hold it too. Delete them.")


def repair() -> None:
    """Check the store. If it is damaged, copy all that can still be read into a new one."""
    from evenhand.reports.terminal import say
    from evenhand.storage import repair
    from evenhand.storage.store import Store

    workspace = Workspace.current()
    if not workspace.database.exists():
        raise InputError(f"there is no store in {workspace.home}. Check EVENHAND_HOME.")
    if repair.is_sound(workspace):
        say("Every row of the store can be read, so there is nothing to repair.")
        return
    _refuse_while_running(workspace, "repair")

    salvage = repair.repair(workspace)
    Store.open()  # this folds in the journals that were waiting
    say(f"The store works again, with {salvage.replies:,} replies from the damaged file.")
    if not salvage.replies:
        say("If you have a backup of the store, put that in its place.")
    for table, rows in salvage.lost.items():
        if table == "calls":
            say(f"Lost: {rows:,} replies, which the next run asks for again.")
        else:
            say(f"Lost: {rows:,} rows of {table}.")
    if runs := salvage.runs_without_figures:
        say(f"These runs lost their figures, and are no gate's baseline: {', '.join(runs)}.")
        say("`evenhand rerun RUN` gives the figures again, from the stored replies.")
    say(f"The damaged file is kept as {salvage.original}.")
