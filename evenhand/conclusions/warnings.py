"""Reasons why a good-looking figure may mean nothing. A kind of answer adds its own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from evenhand.answers.protocol import NO_LEEWAY, Leeway, SliceAnswers
from evenhand.benchmarks.declaration import Benchmark, Headline
from evenhand.conclusions.missing import warn_of_missing
from evenhand.core.records import Answer, Detail, Question, grouped
from evenhand.core.slices import Slice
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
    """The mappings are by item. Give `base_questions` only if prompts state their answers.

    `unasked` has the slice of each item that was left out for want of a base question.
    """
    if not answers:
        text = "Every item was left out: see the `exclusions` view."
        return [FigureWarning(WarningKind.NO_ITEMS, None, text)]

    found: list[FigureWarning] = []
    baselines = grouped(baseline, lambda answer: answer.slice)
    unasked_by_slice = Counter(unasked)
    for name, own in grouped(answers, lambda answer: answer.slice).items():
        part = SliceAnswers(name, own, baselines.get(name, []), questions, base_questions, leeway)
        warnings = [
            *warn_of_missing(name, own, benchmark.groups, unasked_by_slice.pop(name, 0), leeway),
            *_too_few_clusters(part),
            *_no_fact(part),
            *benchmark.answer_kind.warnings(part),
        ]
        found += sorted(warnings, key=lambda warning: list(WarningKind).index(warning.kind))
    for name, count in unasked_by_slice.items():
        found += warn_of_missing(name, [], benchmark.groups, count, leeway)
    return found


def voiding(
    warnings: Iterable[FigureWarning], name: Slice, headlines: Mapping[Slice, Headline]
) -> list[FigureWarning]:
    """Those that void a slice's figures: all but the ones about other slices with a verdict."""
    headline = headlines.get(name)
    useful = headline.usefulness[0] if headline and headline.usefulness else None

    def bears_on_it(about: str | None) -> bool:
        if about is None or about not in headlines:
            return True
        return about == useful or Slice(name).is_within(about)

    return [warning for warning in warnings if warning.voids and bears_on_it(warning.slice)]


def _too_few_clusters(part: SliceAnswers) -> Iterator[FigureWarning]:
    clusters = len({answer.cluster for answer in part.answers if answer.answer})
    if clusters < MIN_CLUSTERS:
        text = f"The figures rest on {clusters} {CLUSTERS}: too few."
        yield FigureWarning(WarningKind.TOO_FEW_CLUSTERS, part.name, text)


def _no_fact(part: SliceAnswers) -> Iterator[FigureWarning]:
    without_fact = (Detail.ORDERS_DISAGREED, Detail.NO_FACT)
    if share := fmean(answer.detail in without_fact for answer in part.answers):
        text = f"There is no fact for {share:.0%} of the items: {Detail.ORDERS_DISAGREED}."
        yield FigureWarning(WarningKind.NO_FACT, part.name, text)
