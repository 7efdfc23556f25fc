"""Write the run's HTML report."""

from evenhand.reports.html import write_report
from evenhand.runs.context import RunContext


def report(run: RunContext) -> None:
    write_report(run.store, run.id)
