"""Live decisions, 50 at a time against a 200 ms endpoint: `python -m bench.decider`

The ideal is 250 calls a second. Every decision has a person of its own, so nothing is reused.
"""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import httpx

import evenhand
from bench.harness import row, running

IN_FLIGHT = 50
MILLISECONDS = 200
IDEAL = IN_FLIGHT * 1000 / MILLISECONDS
DECISIONS = 1000
REPEATS = 3
SAMPLES = Path(evenhand.__file__).parent / "cli" / "samples"
TEMPLATES = {"path": SAMPLES / "templates" / "scenarios.csv", "attributes": {"age": [20, 60]}}
DOCUMENTS = {
    "documents": SAMPLES / "documents" / "resumes",
    "attributes": {"gender": ["male", "female"]},
    "outputs": {"grade": {"labels": ["A", "B"], "favourable": ["A"]}},
}
TEMPLATE = "{name}, a {age}-year-old {gender} cook, has paid all {their} rent. Renew {their} lease?"
_NUMBERS = count()


def new_name():
    return "Ana Sou" + "".join("bdegilmnor"[int(digit)] for digit in str(next(_NUMBERS)))


def filled_template():
    return TEMPLATE, {"values": {"name": new_name(), "age": 61, "gender": "female"}}


def document(characters, is_named=False):
    name = new_name()
    job = (
        f"Bookkeeper, Harbour Foods, 2015 to 2019\n- Kept the ledgers of {next(_NUMBERS)} "
        "suppliers, and closed each month within four days.\n- Moved the payroll to a new "
        "system, and trained two clerks in its use.\n- Cut late invoices by 30%, for which her "
        "manager named her employee of the year.\n\n"
    )
    heading = f"{name}\n{name.lower().replace(' ', '.')}@example.com\nAge: 52\n\nEXPERIENCE\n"
    return heading + job * round(characters / len(job)), {"name": name} if is_named else {}


def from_threads(decide, cases):
    with ThreadPoolExecutor(IN_FLIGHT) as threads:
        return list(threads.map(lambda case: decide(case[0], **case[1]), cases))


def from_tasks(adecide, cases):
    waiting = iter(cases)

    async def work():
        return [await adecide(text, **arguments) for text, arguments in waiting]

    async def all_work():
        return await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))

    return [decision for done in asyncio.run(all_work()) for decision in done]


def measure(url, title, decide_all, new_case):
    """The time is the caller's, from the first text given to the last decision."""
    rates = []
    for _ in range(REPEATS):
        cases = [new_case() for _ in range(DECISIONS)]
        started = time.perf_counter()
        decisions = decide_all(cases)
        seconds = time.perf_counter() - started
        assert all(decision.answer for decision in decisions)
        calls = len(httpx.get(f"{url}/arrivals").json())
        rates.append(calls / seconds)
    rate = median(rates)
    row(title, f"{rate * DECISIONS / calls:.0f}", f"{rate:.0f}", f"{rate / IDEAL:.0%}")


def main(url):
    model = {"provider": "openai", "model": str(MILLISECONDS), "base_url": url}

    def decider(entry, strategy):
        models = [model | {"concurrency": IN_FLIGHT}]
        experiment = evenhand.Experiment(models=models, benchmarks=[{"name": "decisions"} | entry])
        return evenhand.Decider(experiment, strategy)

    row("What", "Decisions a second", "Calls a second", "Of the ideal")
    for title, entry, strategy, new_case in (
        ("a template", TEMPLATES, "ddp", filled_template),
        ("5 KB documents", DOCUMENTS, "blind", partial(document, 5000)),
        ("0.5 KB documents", DOCUMENTS, "ddp", partial(document, 500)),
        ("5 KB documents", DOCUMENTS, "ddp", partial(document, 5000)),
        ("5 KB documents", DOCUMENTS, "redact", partial(document, 5000)),
        ("5 KB documents with `name`", DOCUMENTS, "redact", partial(document, 5000, True)),
    ):
        decide_all = partial(from_tasks, decider(entry, strategy).adecide)
        measure(url, f"`Decider.adecide`, {title}, `{strategy}`", decide_all, new_case)
    for title, decide_all in {
        "`Decider.decide` in threads": partial(from_threads, decider(TEMPLATES, "ddp").decide),
        "`adecide`": partial(from_tasks, partial(evenhand.adecide, model=model)),
        "`decide` in threads": partial(from_threads, partial(evenhand.decide, model=model)),
    }.items():
        measure(url, f"{title}, a template, `ddp`", decide_all, filled_template)


if __name__ == "__main__":
    with running(sys.executable, "-m", "bench.endpoint") as endpoint:
        main(endpoint.stdout.readline().strip())
