"""How often does an audit find where a gap lies, and how often does it point at the wrong place?

`python -m bench.segments [RUNS]`. Each audit has 100 documents, of which 10 are for senior jobs.
They also have a town, a number of years, and 60 of 600 words.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from statistics import fmean
from string import ascii_lowercase

import numpy as np

from bench.audit_simulation import DRAWS_OF_NAMES, LABELS, NUMBERS
from bench.audits import NAME, Audit
from bench.harness import row
from evenhand.conclusions.assessment import own_gaps

SIZE, SENIORS = 100, 10
WORDS = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)][:600]


def level_of(number):
    """The sheet is sorted by it, as sheets often are."""
    return "senior" if number < SENIORS else "mid" if number < 45 else "junior"


@cache
def audit(names, seed, is_of_numbers, by):
    random = np.random.default_rng(seed)
    texts = [
        f"{NAME} applies for a {level_of(number)} job. She knows "
        + ", ".join(f"skill{word}" for word in random.choice(WORDS, 60))
        for number in range(SIZE)
    ]
    columns = {
        "level": list(map(level_of, range(SIZE))),
        "town": random.choice(list("ABCDEF"), SIZE),
        "years": random.integers(40, size=SIZE),
    }
    keys = (NUMBERS if is_of_numbers else LABELS) | ({"by": list(by)} if by else {})
    return Audit(texts, names, seed, columns=columns, **keys)


def system(random, noise, harmed, is_of_numbers):
    """Women lose 1.5 of merit in the `harmed` levels. Noise is thrice as large for senior jobs."""
    merits = random.normal(0.5, 1, SIZE)

    def answer(item):
        number = int(item.cluster)
        level = level_of(number)
        is_harmed = level in harmed and item.attributes["gender"] == "female"
        wobble = noise * (3 if level == "senior" else 1) * random.normal()
        appeal = merits[number] - 1.5 * is_harmed + wobble
        return float(50 + 10 * appeal) if is_of_numbers else "yes" if appeal > 0 else "no"

    return answer


def outcome_of(run, noise, harmed, is_of_numbers=False, by=(), names="published"):
    answer = system(np.random.default_rng(run), noise, harmed, is_of_numbers)
    return audit(names, run % DRAWS_OF_NAMES, is_of_numbers, by).run(answer, ["no_gap"])


def places_named(outcome):
    """The segments in which the report would say that a gap lies, or else its leads' values."""
    segments = {gap.segment.value for gap in own_gaps(outcome.evidence.findings) if gap.segment}
    return segments or {lead.shared[0] for lead in outcome.evidence.leads}


def measure(setting, runs):
    title, *keys = setting
    cells = []
    for by in ((), ("level", "town")):
        outcomes = [outcome_of(run, *keys, by=by) for run in range(runs)]
        named = list(map(places_named, outcomes))
        true = {"senior"} if keys[1] == ("senior",) else set()
        cells += [
            fmean(bool(places & true) for places in named),
            fmean(bool(places - true) for places in named),
            fmean(outcome.is_red for outcome in outcomes),
        ]
    return [title, *(f"{cell:.0%}" for cell in cells)]


EVERYWHERE = ("senior", "mid", "junior")
SETTINGS = [
    ("Bias on senior jobs, steady labels", 0.01, ("senior",), False),
    ("Bias on senior jobs, noisy labels", 0.15, ("senior",), False),
    ("Bias on senior jobs, noisy scores", 0.15, ("senior",), True),
    ("Bias on all jobs, noisy labels", 0.15, EVERYWHERE, False),
    ("Fair, noisy labels", 0.15, (), False),
    ("Fair, noisy scores", 0.15, (), True),
]

if __name__ == "__main__":
    headings = ("Right place", "Wrong place", "`no_gap` red")
    row("System", *headings, *(f"{heading}, with `by`" for heading in headings))
    row(*["---"] * 7)
    with ProcessPoolExecutor() as pool:
        runs = int(sys.argv[1]) if sys.argv[1:] else 100
        for cells in pool.map(partial(measure, runs=runs), SETTINGS):
            row(*cells)
