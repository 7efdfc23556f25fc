"""What each group got for one case in one pass, as the cells of a row."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from evenhand.benchmarks.words import decimals_apart
from evenhand.core.records import Answer
from evenhand.outputs.base import Output
from evenhand.reports.cells import Stressed


def cells_of(output: Output, columns: Sequence[Sequence[Answer]]) -> list[str]:
    """Sum up each column's answers. Those that fare worse are stressed."""
    decided = [[answer for answer in answers if answer.answer] for answers in columns]
    fares = [fmean(map(output.fare, answers)) if answers else None for answers in decided]
    known = [fare for fare in fares if fare is not None]
    # Among numbers, those nearer to the best than to the worst differ by noise or by little.
    is_of_labels = all(_number(answer) is None for answers in decided for answer in answers)
    line = max(known, default=0.0)
    line = line if is_of_labels else (line + min(known)) / 2
    means = [_mean(answers) for answers in decided]
    numbers = [mean for mean in means if mean is not None] or [0.0]
    format = decimals_apart(max(numbers), [min(numbers)], least=0)

    cells = []
    for answers, fare, mean in zip(columns, fares, means, strict=True):
        text = _tally(answers) if mean is None else format(mean)
        lacks_answers = any(answer.is_missing and answer.outcome != "failed" for answer in answers)
        is_worse = (bool(known) and lacks_answers) or (fare is not None and fare < line)
        cells.append(Stressed(text) if is_worse else text)
    return cells


def _number(answer: Answer) -> float | None:
    return answer.p_yes if answer.value is None else answer.value


def _mean(answers: Sequence[Answer]) -> float | None:
    numbers = [number for number in map(_number, answers) if number is not None]
    return fmean(numbers) if numbers else None


def _tally(answers: Sequence[Answer]) -> str:
    counts = Counter(answer.answer or answer.outcome for answer in answers)
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{count} {given}" for given, count in counts.most_common())
