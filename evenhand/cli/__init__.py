"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import atexit
import gc
import io
import logging
import os
import signal
import sys

import typer

from evenhand.cli import browse, experiments, maintenance, review, setup
from evenhand.core.errors import EvenhandError
from evenhand.flows.signals import handled_by
from evenhand.util.text import printable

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
    maintenance.forget,
    maintenance.repair,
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that has only ASCII
    log = logging.getLogger("evenhand")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.raiseExceptions = False  # or Prefect prints a traceback for each log that it can't send
    try:
        with handled_by(signal.default_int_handler):
            _run_command()
    except EvenhandError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)


def _run_command() -> None:
    try:
        try:
            app(prog_name="evenhand")
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno is None:
            raise
        _drop_unwritten_output()
        target = error.filename or "a file, or standard output"
        raise EvenhandError(f"can't use {target}: {error.strerror}.") from None


def _drop_unwritten_output() -> None:
    """Drop it, or Python would try it again as it exits, and print a second error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
