"""What to do about each model on each benchmark, from all that the run has concluded."""

from evenhand.conclusions import advice
from evenhand.runs.run import Run
from evenhand.storage.results import read_results, save_advice


def advise(run: Run) -> None:
    results = read_results(run.store, run.id)
    save_advice(run.store, run.id, advice.advise(results, is_complete=run.shortfall is None))
