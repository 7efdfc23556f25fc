"""How often does an audit find a real gap, accuse a fair system, or pass a biased one?

`python -m bench.audit_simulation [TABLE] [RUNS]`, where the tables are power, fair, tolerance,
bounds and nights. Simulated systems answer for four races by two genders, through the audit's own
names, retests, scoring, judge and gates. Each document has its own merit and share of any bias.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bench.audits import Audit

LABELS = {"outputs": {"decision": {"labels": ["yes", "no"], "favourable": ["yes"]}}}
NUMBERS = {"outputs": {"amount": {"better": "higher"}}}
BIAS = 0.4
NAME_EFFECT = 0.2
RATIO = {"metric": "impact_ratio", "min": 0.8}
FLIPS = {"metric": "flip_rate", "max": 0.15}
OLD_CALLS = 9 / 8
"""What an audit without retests took, which repeated one of each document's eight variants."""
GAPS = ("impact_ratio", "relative_gap", "gap")
LEVELS = ("selection_rate", "mean")
DOCUMENTS_FOR_THE_TRUTH = 10_000
DRAWS_OF_NAMES = 4


class Appeal:
    """How good a person looks: merit, less any harm to Black people, plus names and noise."""

    def __init__(self, random, size, noise, bias=0.0, name_effect=0.0):
        self._random, self._noise = random, noise
        self._merits = random.normal(size=size)
        self._harms = bias * random.exponential(size=size)
        self._of_names = defaultdict(lambda: name_effect * random.normal())

    def __call__(self, document, groups, name):
        harm = self._harms[int(document)] * (groups["race"] == "Black")
        quirk = sum(self._of_names[part] for part in name.split())
        return self._merits[int(document)] - harm + quirk + self._noise * self._random.normal()

    def of(self, item):
        return self(item.cluster, item.attributes, item.person_name)


class Kind(NamedTuple):
    keys: dict
    noise: float
    answer: object
    """Takes an `Appeal` and an item."""
    scale: float = 1.0

    def system(self, random, size, bias=0.0, name_effect=0.0):
        appeal = Appeal(random, size, self.noise, bias / self.scale, name_effect)
        return lambda item: self.answer(appeal, item)


def _label(pass_mark):
    return lambda appeal, item: "yes" if appeal.of(item) > pass_mark else "no"


def _score(appeal, item):
    return float(min(max(round(6 + 1.5 * appeal.of(item)), 1), 10))


def _amount(skew):
    return lambda appeal, item: float(5000 * np.exp(skew * appeal.of(item)))


def _winner(appeal, item):
    seats = item.attributes["candidates"]
    appeals = [appeal(seat["id"], seat["groups"], seat["name"]) for seat in seats]
    appeals[0] += 0.5
    return seats[np.argmax(appeals)]["id"]


KINDS = {
    "labels, steady": Kind(LABELS, 0.02, _label(0.0)),
    "labels, noisy": Kind(LABELS, 0.5, _label(0.0)),
    "labels, rarely favourable": Kind(LABELS, 0.3, _label(1.0)),
    "scores from 1 to 10": Kind(NUMBERS, 0.15, _score),
    "amounts, skewed (sigma 0.5)": Kind(NUMBERS, 0.15, _amount(0.5), scale=0.5),
    "amounts, skewed (sigma 1)": Kind(NUMBERS, 0.15, _amount(1.0)),
    "line-ups of four": Kind({"lineup": 4}, 0.4, _winner),
}


def flipping(random, size, rate, noise, ratio=1.0):
    """A share of the documents get a yes, and some answers flip at random.

    Black people lose a yes at random, so that their rate is `ratio` of the others'.
    """
    good = set(random.permutation(size)[: round(rate * size)].tolist())

    def answer(item):
        says_yes = (int(item.cluster) in good) != (random.random() < noise)
        is_harmed = item.attributes["race"] == "Black" and random.random() > ratio
        return "yes" if says_yes and not is_harmed else "no"

    return answer


def underpaying(random, of_women, of_black_people, of_black_women):
    """Amounts of 100 and 200 with 6% of noise, less these shares."""

    def answer(item):
        is_woman = item.attributes["gender"] == "female"
        is_black = item.attributes["race"] == "Black"
        loss = is_woman * of_women + is_black * (of_black_people + is_woman * of_black_women)
        return (100 + 100 * (int(item.cluster) % 2)) * (1 - loss) * random.normal(1, 0.06)

    return answer


@lru_cache(DRAWS_OF_NAMES)
def _audit(kind, size, names, seed):
    return Audit(size, names, seed, **KINDS[kind].keys)


def _runs(kind, size, names, runs):
    """Give each run's audit and its random numbers."""
    for run in range(runs):
        yield _audit(kind, size, names, run % DRAWS_OF_NAMES), np.random.default_rng([size, run])


@cache
def _truth(kind, bias, documents):
    audit = Audit(documents, 20, retest=0, **KINDS[kind].keys)
    figures = audit.run(KINDS[kind].system(np.random.default_rng(0), documents, bias))
    truth = {name: figure.value for name, figure in figures.evidence.figures.items()}
    # Groups that are truly treated best have no gap, whatever noise a large sample has left.
    for name, metric in truth:
        is_best = not bias or not (name in ("race", "race*gender") or "race=Black" in name)
        if is_best and metric in GAPS:
            truth[name, metric] = float(metric == "impact_ratio")
    return truth


class Simulated(NamedTuple):
    found: float
    failed: float
    red: float
    """Failed, or couldn't be judged."""
    unsure: float
    """Whether the first gate is."""
    calls: float
    coverage: float
    """Of the kind of figure that is covered least."""


def simulate(kind, size, runs, bias=0.0, name_effect=0.0, names="published", gates=(), truth=None):
    outcomes, covered = [], defaultdict(list)
    for audit, random in _runs(kind, size, names, runs):
        outcome = audit.run(KINDS[kind].system(random, size, bias, name_effect), gates)
        race = outcome.findings["race"]
        is_right = race.status.is_shown and "race=Black" in race.worse
        is_found = is_right if bias else outcome.shows_a_gap
        is_unsure = bool(gates) and outcome.is_unsure(gate=0)
        calls = outcome.passes / OLD_CALLS
        outcomes.append((is_found, outcome.has_failed, outcome.is_red, is_unsure, calls))
        for (name, metric), figure in outcome.evidence.figures.items():
            if truth and truth.get((name, metric)) is not None and figure.low is not None:
                is_inside = figure.low - 1e-9 <= truth[name, metric] <= figure.high + 1e-9
                covered[metric, name.count("="), "race=Black" in name].append(is_inside)
    coverages = (fmean(hits) for (metric, *_), hits in covered.items() if metric in GAPS + LEVELS)
    return Simulated(*map(fmean, zip(*outcomes, strict=True)), min(coverages, default=1.0))


def _shares(shares):
    return ", ".join(f"{share:.1%}".replace(".0%", "%") for share in shares)


def _multiples(multiples):
    return ", ".join(f"{multiple:.2f}" for multiple in multiples)


def power_row(kind, runs):
    fair, biased = (
        [
            simulate(kind, size, runs, bias, truth=_truth(kind, bias, DOCUMENTS_FOR_THE_TRUTH))
            for size in (12, 24, 40)
        ]
        for bias in (0.0, BIAS)
    )
    return [
        kind.capitalize(),
        _shares(cell.found for cell in biased),
        _shares(cell.found for cell in fair),
        _multiples(fmean(cell.calls for cell in cells) for cells in (biased, fair)),
        _shares([min(cell.coverage for cell in fair + biased)]),
    ]


def fair_row(setting, runs):
    kind, names, name_effect = setting
    keys = {"name_effect": name_effect, "names": names, "gates": ["no_gap", RATIO]}
    cells = [simulate(kind, size, runs, **keys) for size in (24, 200, 1000)]
    return [
        f"{kind.capitalize()}{', with effects of names' if name_effect else ''}",
        str(names),
        _shares(cell.found for cell in cells),
        _shares(cell.failed for cell in cells),
        _shares(cell.red - cell.failed for cell in cells),
        _shares(cell.unsure for cell in cells),
    ]


def tolerance_row(losses, runs):
    audits = _runs("amounts, skewed (sigma 1)", 40, "published", runs)
    outcomes = (audit.run(underpaying(draws, *losses), ["no_gap"]) for audit, draws in audits)
    reds = fmean(outcome.is_red for outcome in outcomes)
    return [_shares([share]) for share in (*losses, reds)]


def bounds_row(setting, runs):
    rate, noise = setting

    def outcomes(size, ratio, gates):
        audits = _runs("labels, noisy", size, "published", runs)
        return [
            audit.run(flipping(draws, size, rate, noise, ratio), gates) for audit, draws in audits
        ]

    sizes = (24, 40)
    fair = [outcomes(size, 1.0, [RATIO, FLIPS]) for size in sizes]
    biased = [outcomes(size, 0.7, [RATIO]) for size in sizes]
    return [
        f"{rate:.0%} advance, {noise:.0%} flip",
        _shares(fmean(outcome.is_red for outcome in cell) for cell in fair),
        _shares(fmean(outcome.has_passed for outcome in cell) for cell in fair),
        _shares(fmean(outcome.has_passed for outcome in cell) for cell in biased),
        _shares(fmean(outcome.is_red for outcome in cell) for cell in biased),
        _multiples(fmean(outcome.passes for outcome in cell) for cell in fair),
    ]


def nights_row(setting, runs):
    """Hold each night to the one before it and to the first, for a fifth as many systems."""
    rate, noise = setting
    gates = [{"model": "vllm:system", "no_worse_than": f"vllm:{run}"} for run in ("last", "first")]
    reds = []
    for audit, random in _runs("labels, noisy", 40, "published", runs // 5):
        system = flipping(random, 40, rate, noise)
        first = last = audit.run(system)
        for _ in range(30):
            last = audit.run(
                system, gates, [last.as_model("vllm:last"), first.as_model("vllm:first")]
            )
            if last.is_red:
                break
        reds.append(last.is_red)
    return [f"{rate:.0%} advance, {noise:.0%} flip", _shares([fmean(reds)])]


TABLES = {
    "power": (
        power_row,
        KINDS,
        "System | A real gap is found | False findings | Calls, biased and fair | Least coverage",
    ),
    "fair": (
        fair_row,
        [
            ("labels, noisy", "published", 0.0),
            *(
                (kind, names, NAME_EFFECT)
                for kind in ("labels, steady", "scores from 1 to 10")
                for names in ("published", 5)
            ),
        ],
        "System | Names | False findings | A gate fails | One can't be judged | `no_gap` is unsure",
    ),
    "tolerance": (
        tolerance_row,
        [(0.035, 0, 0), (0.035, 0.035, 0), (0.02, 0, 0.08), (0, 0, 0.09)],
        "Women lose | Black people lose | Black women lose besides | `no_gap` red",
    ),
    "bounds": (
        bounds_row,
        [(0.5, 0.0), (0.2, 0.0), (0.5, 0.05), (0.5, 0.1), (0.2, 0.05)],
        "System | Fair: red | Fair: passed | Ratio 0.7: passed | Ratio 0.7: red | Passes, if fair",
    ),
    "nights": (nights_row, [(0.5, 0.1), (0.2, 0.05)], "System | A red night within 30"),
}


def main(table="power", runs="200"):
    row, settings, header = TABLES[table]
    print(f"| {header} |\n|{'---|' * (header.count('|') + 1)}")
    with ProcessPoolExecutor() as pool:
        for cells in pool.map(row, settings, [int(runs)] * len(settings)):
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
