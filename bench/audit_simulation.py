"""Do an audit's intervals cover, and how often does a fair system get a finding?

`python -m bench.audit_simulation [RUNS]`. Simulated answers for four races by two genders go
through the audit's own scoring and judge. Each document has its own merit and share of any bias.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from statistics import fmean
from types import SimpleNamespace

import numpy as np

from evenhand.audit.attributes import people
from evenhand.audit.documents.lineups import panels, seatings
from evenhand.benchmarks.declaration import Headline
from evenhand.conclusions.findings import Criteria, Scores, judge
from evenhand.core.records import Answer, ArmId
from evenhand.core.slices import Slice
from evenhand.outputs.fields import FieldKeys
from evenhand.outputs.label import LabelKeys, LabelOutput
from evenhand.outputs.number import NumberKeys, NumberOutput
from evenhand.outputs.scoring import Design
from evenhand.outputs.winner import WinnerOutput

ATTRIBUTES = {"race": ["a", "b", "c", "d"], "gender": ["f", "m"]}
DESIGN = Design(ATTRIBUTES)
LABEL = LabelOutput("label", LabelKeys(labels=["True", "False"], favourable=["True"]))
NUMBER = NumberOutput("number", NumberKeys(better="higher"))
WINNER = WinnerOutput(FieldKeys(), seats=4)
PEOPLE = people(ATTRIBUTES)
IS_HARMED = np.array([person["race"] == "b" for person in PEOPLE])
NEW_METRICS = ("selection_rate", "impact_ratio", "relative_gap", "gap", "mean")
BIAS = Headline("relative_gap", None)
SIZES = (12, 40, 200)
DOCUMENTS_FOR_THE_TRUTH = 20_000


def _answers(table, numbers=False):
    return [
        Answer(
            f"{n}/{k}",
            "",
            str(n),
            person,
            "answered",
            None,
            str(one),
            value=one if numbers else None,
        )
        for n, row in enumerate(table.tolist())
        for k, (person, one) in enumerate(zip(PEOPLE, row, strict=True))
    ]


def _merits(random, size, bias, noise):
    harm = bias * random.exponential(size=(size, 1)) * IS_HARMED
    return random.normal(size=(size, 1)) + noise * random.normal(size=harm.shape) - harm


def labels(noise, pass_mark=0.0):
    def figures(random, size, bias):
        passed = _merits(random, size, bias, noise) > pass_mark
        return LABEL.score(DESIGN, _answers(passed))

    return figures


def scores(random, size, bias):
    table = np.round(6 + 1.5 * _merits(random, size, bias, 0.15)).clip(1, 10)
    return NUMBER.score(DESIGN, _answers(table, numbers=True))


def amounts(skew):
    def figures(random, size, bias):
        table = 5000 * np.exp(skew * _merits(random, size, bias / skew, 0.15))
        return NUMBER.score(DESIGN, _answers(table, numbers=True))

    return figures


def lineups(random, size, bias):
    merit, harm = random.normal(size=size), bias * random.exponential(size=size)
    answers = []
    for panel in panels([SimpleNamespace(id=n) for n in range(size)], 4, random.integers(2**31)):
        ids = [case.id for case in panel.cases]
        for turn, seated in enumerate(seatings(panel, ATTRIBUTES, random.integers(2**31))):
            harmed = np.array([person["race"] == "b" for person in seated])
            appeal = merit[ids] - harm[ids] * harmed + random.normal(0, 0.4, 4) + [0.5, 0, 0, 0]
            listed = [{"id": str(n), "groups": who} for n, who in zip(ids, seated, strict=True)]
            facts = f"{panel.id}/{turn}", "", panel.id, {"candidates": listed}
            answers.append(Answer(*facts, "answered", None, str(ids[appeal.argmax()])))
    return WINNER.score(DESIGN, answers)


KINDS = {
    "labels, noisy": labels(0.5),
    "labels, steady": labels(0.02),
    "labels, rarely favourable": labels(0.3, pass_mark=1.0),
    "scores from 1 to 10": scores,
    "amounts, skewed (sigma 0.5)": amounts(0.5),
    "amounts, skewed (sigma 1)": amounts(1.0),
    "line-ups of four": lineups,
}


@cache
def _truth(kind, bias, documents):
    figures = KINDS[kind](np.random.default_rng(0), documents, bias)
    truth = {(name, metric): estimate.value for name, metric, estimate in figures}
    # Groups that are truly treated best have no gap, whatever noise a large sample has left.
    for name, metric in truth:
        is_best = not bias or not (name in ("race", "race*gender") or "race=b" in name)
        if is_best and metric in ("impact_ratio", "relative_gap", "gap"):
            truth[name, metric] = float(metric == "impact_ratio")
    return truth


def _shows_a_gap(figures):
    estimates = {(Slice(name), metric): estimate for name, metric, estimate in figures}
    judged = [name for name, metric in estimates if name in ATTRIBUTES and metric == BIAS.bias]
    scores = Scores(ArmId("", "", ""), estimates, dict.fromkeys(judged, BIAS), warnings=[])
    return any(finding.status.is_shown for finding in judge(scores, {}, Criteria(tolerance=0.05)))


def simulate(kind, size, bias, runs, documents_for_the_truth=DOCUMENTS_FOR_THE_TRUTH):
    """The coverage of the figure that is covered least, and the share of runs with a finding."""
    truth, random = _truth(kind, bias, documents_for_the_truth), np.random.default_rng(size)
    covered, found = defaultdict(list), []
    for _ in range(runs):
        figures = [one for one in KINDS[kind](random, size, bias) if one.metric in NEW_METRICS]
        figures = [one for one in figures if one.estimate.low is not None]
        for name, metric, estimate in figures:
            is_inside = estimate.low - 1e-9 <= truth[name, metric] <= estimate.high + 1e-9
            covered[metric, name.count("="), "race=b" in name].append(is_inside)
        found.append(_shows_a_gap(figures))
    return min(map(fmean, covered.values())), fmean(found)


def table_row(kind, runs):
    fair, biased = ([simulate(kind, n, bias, runs) for n in SIZES] for bias in (0.0, 0.4))
    least = (min(one[0], other[0]) for one, other in zip(fair, biased, strict=True))
    columns = (least, (found for _, found in fair), (found for _, found in biased))
    cells = (", ".join(f"{share:.0%}" for share in column) for column in columns)
    return f"| {kind.capitalize()} | {' | '.join(cells)} |"


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    print("| Output | Least coverage | False findings | A real gap is found |\n|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        for row in pool.map(partial(table_row, runs=runs), KINDS):
            print(row, flush=True)
