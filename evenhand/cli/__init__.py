"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import atexit
import gc
import logging
import sys

import typer

from evenhand.cli import browse, experiments, forget, repair, review, setup
from evenhand.errors import EvenhandError
from evenhand.text import printable

app = typer.Typer(
    help="Does a model decide differently by gender, race or age, and which prompt fixes that?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    experiments.run,
    experiments.plan,
    experiments.rerun,
    browse.runs,
    browse.report,
    browse.compare,
    browse.sql,
    forget.forget,
    repair.repair,
    setup.init,
    setup.serve,
):
    app.command()(command)
app.command("list")(browse.list_benchmarks)
app.add_typer(review.app, name="review")


def main() -> None:
    # Prefect and a run's items are millions of long-lived objects, not worth scanning often.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    log = logging.getLogger("evenhand")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="evenhand")
    except EvenhandError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
