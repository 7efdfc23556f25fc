"""Write the run's HTML report."""

from evenhand.reports.html import write_report
from evenhand.runs.run import Run


def report(run: Run) -> None:
    write_report(run.store, run.id)
