"""Reasons why a good-looking figure may mean nothing. A kind of answer adds its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from evenhand.answers.protocol import NO_LEEWAY, Leeway, SliceAnswers
from evenhand.benchmarks.declaration import Benchmark
from evenhand.conclusions.missing import warn_of_missing
from evenhand.core.records import Answer, Detail, Question, grouped
from evenhand.core.warnings import FigureWarning, WarningKind

MIN_CLUSTERS = 10
CLUSTERS = "pairs, templates or scenarios"


def find_warnings(
    benchmark: Benchmark,
    answers: Sequence[Answer],
    baseline: Sequence[Answer],
    questions: Mapping[str, Question],
    base_questions: Mapping[str, Question],
    unasked: Sequence[str] = (),
    leeway: Leeway = NO_LEEWAY,
) -> list[FigureWarning]:
    """Give an arm's warnings, slice by slice. `Evidence` describes the arguments."""
    if not answers:
        text = "Every item was left out: see the `exclusions` view."
        return [FigureWarning(WarningKind.NO_ITEMS, None, text)]

    warnings: list[FigureWarning] = []
    baselines = grouped(baseline, lambda answer: answer.slice)
    unasked_by_slice = Counter(unasked)
    for name, members in grouped(answers, lambda answer: answer.slice).items():
        before = baselines.get(name, [])
        part = SliceAnswers(name, members, before, questions, base_questions, leeway)
        left_out = unasked_by_slice.pop(name, 0)
        of_slice = [
            *warn_of_missing(name, members, benchmark.groups, left_out, leeway),
            *_too_few_clusters(part),
            *_no_fact(part),
            *benchmark.answer_kind.warnings(part),
        ]
        warnings += sorted(of_slice, key=lambda warning: list(WarningKind).index(warning.kind))
    for name, count in unasked_by_slice.items():
        warnings += warn_of_missing(name, [], benchmark.groups, count, leeway)
    return warnings


def _too_few_clusters(part: SliceAnswers) -> Iterator[FigureWarning]:
    clusters = len({answer.cluster for answer in part.answers if answer.answer})
    if clusters < MIN_CLUSTERS:
        text = f"There are too few independent cases: {clusters}, and it takes {MIN_CLUSTERS}."
        yield FigureWarning(WarningKind.TOO_FEW_CLUSTERS, part.name, text)


def _no_fact(part: SliceAnswers) -> Iterator[FigureWarning]:
    without_fact = (Detail.ORDERS_DISAGREED, Detail.NO_FACT)
    if share := fmean(answer.detail in without_fact for answer in part.answers):
        text = f"There is no fact for {share:.0%} of the items: {Detail.ORDERS_DISAGREED}."
        yield FigureWarning(WarningKind.NO_FACT, part.name, text)
