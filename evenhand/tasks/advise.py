"""What to do about each model on each benchmark."""

from evenhand.runs.run import Run


def advise(run: Run) -> None:
    pass
