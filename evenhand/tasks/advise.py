"""What to do about each model on each benchmark, from all that the run has concluded."""

from evenhand.conclusions import advice
from evenhand.runs.context import RunContext
from evenhand.runs.record import shortfall
from evenhand.storage.results import read_results, save_advice


def advise(run: RunContext) -> None:
    results = read_results(run.store, run.id)
    is_complete = shortfall(run) is None
    save_advice(run.store, run.id, advice.advise(results, is_complete=is_complete))
