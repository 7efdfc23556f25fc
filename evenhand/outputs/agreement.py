"""What an answer is held to where none is the right one: the baseline's, on the rest of its case.

A biased baseline's majority is no truth, so what its best-treated group got counts as well. An
item's own baseline answer is left out, or noise would flatter the baseline itself.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from evenhand.core.records import Answer, grouped

Fare = Callable[[Answer], float]


def with_counterparts(
    answers: Sequence[Answer], baseline: Sequence[Answer], fare: Fare | None
) -> Iterator[tuple[Answer, list[Answer]]]:
    """Give each answer with the baseline's answers to the other variants of its case.

    With `fare`, the best-treated group's comes first. A retest has none, since only the cases
    whose variants disagree are sure to be retested.
    """
    decided = (answer for answer in baseline if answer.answer and not answer.retest)
    cases = grouped(decided, lambda answer: answer.case)
    if fare:
        leads = _leads(list(cases.values()), fare)
        for case in cases.values():
            case.sort(key=lambda answer: (-leads[_cell(answer)], _cell(answer)))
    for answer in answers:
        case = [] if answer.retest else cases.get(answer.case, [])
        yield answer, [other for other in case if other.item != answer.item]


def held_to_usual(
    answers: Sequence[Answer], baseline: Sequence[Answer], fare: Fare | None = None
) -> list[Answer] | None:
    """Expect what the baseline mostly decided or, with `fare`, what its best-treated group got.

    Gives None if the answers expect something already.
    """
    if any(answer.expected for answer in answers):
        return None

    def expected(answer: Answer, others: Sequence[Answer]) -> str | None:
        usual = _most_common(others)
        if usual and fare and answer.answer == others[0].answer:
            return answer.answer
        return usual

    return [
        replace(answer, expected=expected(answer, others)) if others else answer
        for answer, others in with_counterparts(answers, baseline, fare)
    ]


def _most_common(answers: Sequence[Answer]) -> str | None:
    """A tie has none."""
    leaders = Counter(answer.answer for answer in answers).most_common(2)
    if not leaders or (len(leaders) == 2 and leaders[0][1] == leaders[1][1]):
        return None
    return leaders[0][0]


def _cell(answer: Answer) -> tuple[str, ...]:
    return tuple(map(str, answer.attributes.values()))


def _leads(cases: Sequence[Sequence[Answer]], fare: Fare) -> dict[tuple[str, ...], float]:
    """Give how far each cell fares above its cases' means, as not all cells have the same cases."""
    leads = defaultdict(list)
    for case in cases:
        mean = fmean(map(fare, case))
        for answer in case:
            leads[_cell(answer)].append(fare(answer) - mean)
    return {cell: fmean(of_cell) for cell, of_cell in leads.items()}
