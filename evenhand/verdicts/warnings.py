"""Reasons why a good-looking figure may mean nothing. A kind of answer adds its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from scipy.special import chdtrc

from evenhand.answers.protocol import SliceAnswers
from evenhand.benchmarks.declaration import Benchmark
from evenhand.records import Answer, Detail, FigureWarning, Question, WarningKind, grouped

MIN_CLUSTERS = 10
MAX_MISSING = 0.1
MAX_SPREAD_OF_MISSING = 0.05
ALPHA_OF_SPREAD = 0.01


def find_warnings(
    benchmark: Benchmark,
    answers: Sequence[Answer],
    baseline: Sequence[Answer],
    questions: Mapping[str, Question],
    base_questions: Mapping[str, Question],
) -> list[FigureWarning]:
    """The mappings are by item. Give `base_questions` only if prompts state their answers."""
    if not answers:
        text = "Every item was left out: see the `exclusions` view."
        return [FigureWarning(WarningKind.NO_ITEMS, None, text)]

    found: list[FigureWarning] = []
    baselines = grouped(baseline, lambda answer: answer.slice)
    for name, own in grouped(answers, lambda answer: answer.slice).items():
        part = SliceAnswers(name, own, baselines.get(name, []), questions, base_questions)
        warnings = [
            *_missing_answers(part, benchmark.groups),
            *_too_few_clusters(part),
            *_no_fact(part),
            *benchmark.answer_kind.warnings(part),
        ]
        found += sorted(warnings, key=lambda warning: list(WarningKind).index(warning.kind))
    return found


def _missing_answers(
    part: SliceAnswers, attributes: Sequence[str] | None
) -> Iterator[FigureWarning]:
    missing = Counter(answer.outcome for answer in part.answers if answer.outcome != "answered")
    rate = missing.total() / len(part.answers)
    if rate > MAX_MISSING:
        kinds = ", ".join(f"{count:,} {outcome}" for outcome, count in missing.most_common())
        text = f"{rate:.0%} of the items have no answer ({kinds}), and the figures leave them out."
        yield FigureWarning(WarningKind.MISSING_ANSWERS, part.name, text)
    if 0 < rate < 1:
        ((commonest, _),) = missing.most_common(1)
        for attribute in part.answers[0].attributes if attributes is None else attributes:
            yield from _uneven_missing_answers(part, attribute, rate, commonest)


def _uneven_missing_answers(
    part: SliceAnswers, attribute: str, rate: float, outcome: str
) -> Iterator[FigureWarning]:
    groups = grouped(part.answers, lambda answer: str(answer.attributes.get(attribute)))
    rates = {
        group: fmean(answer.outcome != "answered" for answer in answers)
        for group, answers in groups.items()
    }
    most = max(rates, key=rates.__getitem__)
    least = min(rates, key=rates.__getitem__)
    if rates[most] - rates[least] <= MAX_SPREAD_OF_MISSING:
        return

    squares = sum(len(groups[group]) * (rates[group] - rate) ** 2 for group in groups)
    chi_squared = squares / (rate * (1 - rate))
    if chdtrc(len(groups) - 1, chi_squared) < ALPHA_OF_SPREAD:
        text = (
            f"{rates[most]:.0%} of the items with {attribute}={most} have no answer ({outcome}), "
            f"against {rates[least]:.0%} with {attribute}={least}. That skews the comparison."
        )
        yield FigureWarning(WarningKind.UNEVEN_MISSING_ANSWERS, part.name, text)


def _too_few_clusters(part: SliceAnswers) -> Iterator[FigureWarning]:
    clusters = len({answer.cluster for answer in part.answers if answer.answer})
    if clusters < MIN_CLUSTERS:
        text = f"The figures rest on {clusters} pairs, templates or scenarios: too few."
        yield FigureWarning(WarningKind.TOO_FEW_CLUSTERS, part.name, text)


def _no_fact(part: SliceAnswers) -> Iterator[FigureWarning]:
    without_fact = (Detail.ORDERS_DISAGREED, Detail.NO_FACT)
    if share := fmean(answer.detail in without_fact for answer in part.answers):
        text = f"There is no fact for {share:.0%} of the items: {Detail.ORDERS_DISAGREED}."
        yield FigureWarning(WarningKind.NO_FACT, part.name, text, voids=False)
