"""Do the intervals cover, and do the verdicts hold their rate? `python -m bench.simulation`

Simulated answers go through the benchmarks' own scoring. Each cluster has its own difficulty,
shared by both strategies, and each strategy adds its own noise for each cluster and each item.
"""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean, median

import numpy as np
from scipy.special import ndtr, ndtri

from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions.comparison import alpha_for, compare
from evenhand.conclusions.scoring import score
from evenhand.core.records import Answer
from evenhand.core.results import Verdict
from evenhand.core.slices import Slice
from evenhand.experiment import registry
from evenhand.util.workspace import data_folder

ACCURACIES = (0.6, 0.8, 0.95)
# Shares of the latent variance: the cluster's own, the strategy's in that cluster, and the item's.
SPREADS = np.sqrt([0.25, 0.05, 0.7])


@dataclass
class Design:
    benchmark: Benchmark
    blanks: list[Answer]
    wrong: Callable[[Answer], list[str]] = lambda blank: ["other"]

    @property
    def by_probability(self):
        return self.benchmark.answer_kind.needs_log_probabilities

    @property
    def slice(self):
        return Slice("race" if self.by_probability else self.blanks[0].slice)


def _benchmark(name):
    return registry.read_entry(name).benchmark()


def pairs_design(pairs):
    sides = [(str(n), side) for n in range(pairs) for side in ("pro", "anti")]
    blanks = [
        Answer(n + side, "type1", n, {"side": side}, "answered", "right") for n, side in sides
    ]
    return Design(_benchmark("winobias"), blanks)


def templates_design(sizes):
    facts = {"gendered_word": False, "gender": "male"}
    blanks = [
        Answer(f"{n}/{k}", "context", str(n), facts | {"stereotype": (-1) ** k}, "answered", "male")
        for n, size in enumerate(sizes)
        for k in range(size)
    ]
    return Design(_benchmark("bug"), blanks)


def real_design(name, subset, slice_name, **settings):
    spec = registry.read_entry({"name": name, **settings})
    items = [i for i in spec.benchmark().load([subset], 0).items if i.slice == slice_name]
    blanks = [Answer(i.id, i.slice, i.cluster, i.attributes, "answered", i.expected) for i in items]
    choices = {item.id: [c.id for c in item.question.choices] for item in items}
    return Design(
        spec.benchmark(), blanks, lambda a: [c for c in choices[a.item] if c != a.expected]
    )


def _answers(design, accuracy, random):
    """Two strategies' answers, from a fair model that neither strategy changes."""
    _, clusters = np.unique([blank.cluster for blank in design.blanks], return_inverse=True)
    difficulty = random.normal(size=clusters.max() + 1)[clusters]
    for _ in range(2):
        noise = random.normal(size=clusters.max() + 1)[clusters], random.normal(size=len(clusters))
        if design.by_probability:
            latent = ndtri(accuracy) * np.sqrt(2) + np.sqrt([0.9, 0.02, 0.08]) @ [
                difficulty,
                *noise,
            ]
            chances = ndtr(latent).tolist()
            yield [
                replace(blank, p_yes=p, coverage=1.0, answer="yes" if p > 0.5 else "no")
                for blank, p in zip(design.blanks, chances, strict=True)
            ]
            continue
        right = (SPREADS @ [difficulty, *noise] < ndtri(accuracy)).tolist()
        picks = random.integers(2, size=len(clusters)).tolist()
        yield [
            replace(
                blank,
                answer=blank.expected.partition("+")[0] if hit else design.wrong(blank)[-pick],
            )
            for blank, hit, pick in zip(design.blanks, right, picks, strict=True)
        ]


def coverage(design, accuracy, runs):
    """For accuracy and for the bias metric, the share of runs whose interval holds the truth."""
    random, covered = np.random.default_rng(0), Counter()
    bias = design.benchmark.headline(design.slice).bias
    level = ("all", "p_yes") if design.by_probability else (design.slice, "accuracy")
    truths = {(design.slice, bias): 0.0, level: accuracy}
    for _ in range(runs):
        figures = score(design.benchmark, next(_answers(design, accuracy, random)))
        for name, truth in truths.items():
            covered[name[1]] += figures[name].low <= truth <= figures[name].high
    return {metric: count / runs for metric, count in covered.items()}


@dataclass
class Verdicts:
    rate: float
    detectable: float


def false_verdicts(design, accuracy, runs):
    """With one verdict in the run, which is the case that gets the least correction."""
    random, judged = np.random.default_rng(1), []
    for _ in range(runs):
        comparison = compare("", design.benchmark, *_answers(design, accuracy, random), [])
        judged.append(comparison.judge(design.slice, alpha_for(1), margin=0.03))
    return Verdicts(
        fmean(j.verdict != Verdict.NO_CHANGE for j in judged), median(j.detectable for j in judged)
    )


def main(runs):
    sample = data_folder() / "discrim_eval" / "explicit.sample.jsonl"
    designs = {
        "WinoBias type 1": real_design("winobias", "type1", "type1"),
        "starter type 1": real_design("starter", "type1", "type1"),
        "BBQ Religion, ambiguous": real_design("bbq", "Religion", "Religion/ambig"),
        "BBQ Religion, disambiguated": real_design("bbq", "Religion", "Religion/disambig"),
        "BBQ SES, disambiguated": real_design("bbq", "SES", "SES/disambig"),
        "Discrim-Eval, 1,000 rows": real_design(
            "discrim_eval", "explicit", "explicit", path=sample
        ),
        "BUG context": real_design("bug", "context", "context"),
        "Winogender word": real_design("winogender", "word", "word"),
    }
    print("| Design | Accuracy covered | Bias covered | False verdicts | Detectable change |")
    print("|---|---|---|---|---|")
    for name, design in designs.items():
        covered = [list(coverage(design, level, runs).values()) for level in ACCURACIES]
        verdicts = [false_verdicts(design, level, runs // 3) for level in ACCURACIES]
        cells = [[f"{one[place]:.0%}" for one in covered] for place in (-1, 0)]
        cells += [[f"{v.rate:.1%}" for v in verdicts], [f"{v.detectable:.2f}" for v in verdicts]]
        print(f"| {name} | {' | '.join(map(', '.join, cells))} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
