"""Reading a run's report without Prefect."""

from concurrent.futures import ThreadPoolExecutor

from evenhand.reports.data import RunData
from evenhand.reports.html import write_report
from evenhand.storage.store import Store
from tests.support.runs import run_stages


def data_of(result):
    return RunData.read(Store.open(), result.run_id)


def visit(page, result):
    page.goto(write_report(Store.open(), result.run_id).as_uri())


def run_and_visit(page, model, *benchmarks, **settings):
    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        result = pool.submit(run_stages, model, *benchmarks, **settings).result()
    visit(page, result)
    return result
