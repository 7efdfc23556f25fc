"""The command that gets a damaged store working again."""

from evenhand.core.errors import InputError, StoreError


def repair() -> None:
    """Check the store. If it is damaged, copy all that can still be read into a new one."""
    from evenhand.reports.terminal import say
    from evenhand.storage import repair
    from evenhand.storage.journal import live_runs
    from evenhand.storage.store import Store
    from evenhand.util.workspace import Workspace

    workspace = Workspace.current()
    if not workspace.database.exists():
        raise InputError(f"there is no store in {workspace.home}. Check EVENHAND_HOME.")
    if repair.is_sound(workspace):
        say("Every row of the store can be read, so there is nothing to repair.")
        return
    if live := live_runs(workspace):
        raise StoreError(f"run {live[0]} is under way. Wait for its end, then repair.")

    done = repair.repair(workspace)
    Store.open()  # this folds in the journals that were waiting
    say(f"The store works again, with {done.replies:,} replies from the damaged file.")
    if not done.replies:
        say("If you have a backup of the store, put that in its place.")
    for table, rows in done.lost.items():
        what = (
            "replies, which the next run asks for again" if table == "calls" else f"rows of {table}"
        )
        say(f"Lost: {rows:,} {what}.")
    if runs := done.runs_without_figures:
        say(f"These runs lost their figures, and are no gate's baseline: {', '.join(runs)}.")
        say("`evenhand rerun RUN` gives the figures again, from the stored replies.")
    say(f"The damaged file is kept as {done.original}.")
