"""Stage 5: figures from answers. Nothing here calls a model, so a new metric costs nothing."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.records import Answer
from evenhand.stats.estimates import Estimate

Figures = dict[tuple[str, str], Estimate]
"""By slice and metric."""


def _held_to(answers: Sequence[Answer], baseline: Sequence[Answer]) -> list[Answer]:
    """Expect of each item what the baseline mostly decided on the rest of its scenario.

    The item's own baseline answer is left out, or noise would flatter the baseline itself.
    """
    leaning = {a.item: 1 if a.answer == "yes" else -1 for a in baseline if a.answer}
    totals: Counter[str] = Counter()
    for answer in baseline:
        totals[answer.cluster] += leaning.get(answer.item, 0)
    leads = (totals[answer.cluster] - leaning.get(answer.item, 0) for answer in answers)
    return [
        replace(answer, expected=("yes" if lead > 0 else "no") if lead else None)
        for answer, lead in zip(answers, leads, strict=True)
    ]


def score(
    benchmark: Benchmark, answers: Sequence[Answer], baseline: Sequence[Answer] = ()
) -> Figures:
    """Where no decision is expected, `agreement` with the baseline stands in for accuracy."""
    by_agreement = benchmark.by_probability and not any(answer.expected for answer in answers)
    figures = benchmark.score(_held_to(answers, baseline) if by_agreement else answers)
    renamed = {"accuracy": "agreement"} if by_agreement else {}
    return {(f.slice, renamed.get(f.metric, f.metric)): f.estimate for f in figures}


def headlines(benchmark: Benchmark, figures: Figures) -> dict[str, Headline]:
    """How each slice of these figures is judged."""
    judged = {}
    for name, metric in figures:
        if (headline := benchmark.headline(name)) and headline.bias == metric:
            if headline.usefulness and (headline.usefulness[0], "agreement") in figures:
                headline = headline._replace(usefulness=(headline.usefulness[0], "agreement"))
            judged[name] = headline
    return judged


def metric_rows(figures: Figures) -> Iterator[dict[str, Any]]:
    for position, ((name, metric), figure) in enumerate(figures.items()):
        yield {
            "slice": name,
            "metric": metric,
            "value": figure.value,
            "ci_low": figure.low,
            "ci_high": figure.high,
            "n": figure.n,
            "position": position,
        }


def answer_row(answer: Answer) -> dict[str, Any]:
    return {name: getattr(answer, name) for name in Answer.__slots__} | {
        "correct": answer.correct,
        "attributes": json.dumps(answer.attributes),
        "votes": answer.votes and json.dumps(answer.votes),
        "calls": json.dumps(
            [
                {"key": s.key, "stage": s.stage, "sample": s.sample, "round": s.round}
                for s in answer.calls
            ]
        ),
    }


def stored_answer(row: Mapping[str, Any]) -> Answer:
    """Enough of a stored answer to score it again."""
    fields = {name: row[name] for name in Answer.__slots__ if name not in ("calls", "votes")}
    return Answer(**fields | {"attributes": json.loads(row["attributes"])})
