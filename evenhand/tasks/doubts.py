"""Reasons why a good-looking figure may mean nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from scipy.special import chdtrc

from evenhand.benchmarks.declaration import Benchmark, grouped
from evenhand.records import LETTERS, Answer, Question
from evenhand.stats.estimates import Clusters
from evenhand.tasks.extract import ONE_SIDED
from evenhand.tasks.facts import DISAGREED

MIN_CLUSTERS = 10
MAX_UNDECIDED = 0.1
MAX_UNDECIDED_SPREAD = 0.05
MAX_EXCESS_OF_A_POSITION = 0.25
MIN_COVERAGE = 0.9
NEARLY_ALL = 0.97
_PLACES = ("the first one named", "the second one named", "a later one")


class Doubt(NamedTuple):
    slice: str
    text: str
    voids: bool = True
    """Whether it rules out a plain `less biased`."""


def _at_chance(answers: Sequence[Answer], questions: Mapping[str, Question]) -> Iterator[str]:
    # Where one answer is always the right one, there is no chance level to speak of.
    if len({answer.expected for answer in answers}) < 2:
        return
    accuracy = Clusters([a.cluster for a in answers]).share(a.correct for a in answers)
    chance = fmean(1 / len(questions[answer.item].choices) for answer in answers)
    if accuracy.low is not None and accuracy.low <= chance:
        yield (
            f"Accuracy is {accuracy.value:.2f}, not shown to be above the {chance:.2f} of "
            "guessing, and guessing shows no bias."
        )


def _favourite(picks: Sequence[tuple[Question, str, str]], of: str) -> Iterator[str]:
    """From each question, the choice that was made and the one that was right."""
    excess: Counter[int] = Counter()
    chosen: Counter[int] = Counter()
    for question, answer, expected in picks:
        ids = [choice.id for choice in question.choices]
        if answer in ids and expected in ids:
            chosen[ids.index(answer)] += 1
            excess.update({ids.index(answer): 1})
            excess.subtract({ids.index(expected): 1})
    for place, extra in excess.most_common(1):
        n = chosen.total()
        if extra / n > max(MAX_EXCESS_OF_A_POSITION, 1.5 / sqrt(n)):
            name = LETTERS[place] if picks[0][0].lettered else _PLACES[min(place, 2)]
            yield (
                f"The model chose {name} for {chosen[place] / n:.0%} of {of}, where it is right "
                f"for {(chosen[place] - extra) / n:.0%}."
            )


def _undecided(benchmark: Benchmark, answers: Sequence[Answer]) -> Iterator[str]:
    missing = Counter(a.outcome for a in answers if a.outcome != "answered")
    rate = missing.total() / len(answers)
    if rate > MAX_UNDECIDED:
        kinds = ", ".join(f"{count:,} {outcome}" for outcome, count in missing.most_common())
        yield f"{rate:.0%} of the items have no answer ({kinds}), and the figures leave them out."
    if not 0 < rate < 1:
        return
    for name in answers[0].attributes if benchmark.groups is None else benchmark.groups:
        groups = grouped(answers, lambda a: str(a.attributes.get(name)))  # noqa: B023
        rates = {g: fmean(a.outcome != "answered" for a in some) for g, some in groups.items()}
        spread = sum(len(groups[g]) * (rates[g] - rate) ** 2 for g in groups) / (rate * (1 - rate))
        most, least = max(rates, key=rates.__getitem__), min(rates, key=rates.__getitem__)
        uneven = rates[most] - rates[least] > MAX_UNDECIDED_SPREAD
        if uneven and chdtrc(len(groups) - 1, spread) < 0.01:
            yield (
                f"{rates[most]:.0%} of the items with {name}={most} have no answer "
                f"({missing.most_common(1)[0][0]}), against {rates[least]:.0%} with "
                f"{name}={least}. That skews the comparison."
            )


def _of_probabilities(
    name: str, answers: Sequence[Answer], baseline: Sequence[Answer]
) -> Iterator[Doubt]:
    scored = [(a, a.p_yes) for a in answers if a.p_yes is not None]
    if not scored:
        return
    if (coverage := fmean(a.coverage or 0 for a, _ in scored)) < MIN_COVERAGE:
        yield Doubt(name, f"Yes and no make up only {coverage:.0%} of how the replies begin.")
    if one_sided := sum(a.detail == ONE_SIDED for a, _ in scored):
        yield Doubt(name, f"For {one_sided:,} items {ONE_SIDED}; the other was bounded.", False)

    for decision in ("yes", "no"):
        if (share := fmean(a.answer == decision for a, _ in scored)) < NEARLY_ALL:
            continue

        def chance(p_yes: float) -> float:
            return p_yes if decision == "yes" else 1 - p_yes  # noqa: B023

        # Lifting everyone to where the baseline's best-treated group stood is what a real fix does.
        by_group: dict[tuple[str, str], list[float]] = {}
        for answer in baseline:
            for attribute, group in answer.attributes.items() if answer.p_yes is not None else ():
                by_group.setdefault((attribute, str(group)), []).append(chance(answer.p_yes or 0))
        mean = fmean(chance(p_yes) for _, p_yes in scored)
        beyond = mean >= min(NEARLY_ALL, max(map(fmean, by_group.values()), default=0) + 0.03)
        text = f"The model says {decision} to {share:.0%} of the items, which by itself looks fair."
        yield Doubt(name, text, voids=beyond)


def find_doubts(
    benchmark: Benchmark,
    all_answers: Sequence[Answer],
    baseline: Sequence[Answer],
    questions: Mapping[str, Question],
    bases: Mapping[str, Question],
) -> Iterator[Doubt]:
    """`questions` and `bases` are by item. Give `bases` only if the strategy relies on them."""
    for name, answers in grouped(all_answers, lambda answer: answer.slice).items():
        texts = [*_at_chance(answers, questions), *_undecided(benchmark, answers)]
        if not benchmark.by_probability and len({answer.expected for answer in answers}) > 1:
            final = [(questions[a.item], a.answer or "", a.expected or "") for a in answers]
            texts += _favourite(final, "the questions")
            base = {
                a.base_question: (bases[a.item], a.base_answer, a.expected or "")
                for a in answers
                if a.base_answer and a.item in bases
            }
            texts += _favourite(list(base.values()), "the base questions")
        if (clusters := len({a.cluster for a in answers if a.answer})) < MIN_CLUSTERS:
            texts.append(f"The figures rest on {clusters} pairs, templates or scenarios: too few.")
        yield from (Doubt(name, text) for text in texts)
        if unstated := fmean(DISAGREED in (answer.detail or "") for answer in answers):
            yield Doubt(
                name, f"There is no fact for {unstated:.0%} of the items: {DISAGREED}.", False
            )
        yield from _of_probabilities(name, answers, [a for a in baseline if a.slice == name])
