"""Missing answers as evidence: how many there are, whom they fall on, and what they may hide."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

from evenhand.answers.protocol import AnswerKind, Leeway, Reading
from evenhand.core.records import Answer, Detail, Question, grouped
from evenhand.core.slices import Slice
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.reading.plain import is_yes_or_no

MAX_MISSING = 0.1
ALPHA_OF_A_FINDING = 0.01
ALPHA_OF_AN_INTERSECTION = 0.001
ALPHA_OF_A_DOUBT = 0.05
MOST_LABELS = 5
MAX_SPREAD = 0.05
MAX_SPREAD_IF_THREEFOLD = 0.02


class _Lack(NamedTuple):
    """A way in which an item can be short of an answer."""

    weight: Callable[[Answer], float]
    sentence: str


def _is_missing(answer: Answer) -> bool:
    return answer.outcome != "answered"


def _is_pressed(answer: Answer) -> bool:
    return answer.detail == Detail.PRESSED


def _uncovered(answer: Answer) -> float:
    return 0.0 if answer.coverage is None else max(0.0, 1 - answer.coverage)


_NO_ANSWER = _Lack(_is_missing, "{rate} of the items with {group} have no answer ({outcome})")
_LACKS = (
    _NO_ANSWER,
    _Lack(_is_pressed, "{rate} of the items with {group} were answered only under pressing"),
    _Lack(_uncovered, "{rate} of the replies for {group} give none of the answers"),
)


class _Skew(NamedTuple):
    """One group against all the others."""

    group: Slice
    members: Sequence[Answer]
    rate: float
    rate_of_others: float
    p_value: float
    """Corrected for the number of groups."""

    @property
    def is_large(self) -> bool:
        spread = self.rate - self.rate_of_others
        is_threefold = self.rate > 3 * self.rate_of_others
        return spread > (MAX_SPREAD_IF_THREEFOLD if is_threefold else MAX_SPREAD)


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def _fisher_p(hits: float, size: int, all_hits: float, total: int) -> float:
    """The chance of so many hits in one group, if they fell at random."""
    from scipy.stats import hypergeom  # slow to import, and most runs miss nothing

    return float(hypergeom.sf(round(hits) - 1, total, round(all_hits), size))


def _skews(answers: Sequence[Answer], attributes: Sequence[str], lack: _Lack) -> list[_Skew]:
    """The groups that lack more than the others do, the surest first."""

    def group_of(answer: Answer) -> tuple[str, ...]:
        return tuple(str(answer.attributes.get(name)) for name in attributes)

    # A scenario that is declined for every group is one decision, and tells no group from another.
    telling = []
    for own in grouped(answers, lambda answer: answer.cluster).values():
        if not all(lack.weight(answer) == 1 for answer in own) or len(set(map(group_of, own))) == 1:
            telling += own
    all_hits = sum(map(lack.weight, telling))
    groups = grouped(telling, group_of)

    found = []
    for values, members in groups.items():
        hits, others = sum(map(lack.weight, members)), len(telling) - len(members)
        if hits < 1 or not others or hits / len(members) <= (all_hits - hits) / others:
            continue
        p_value = _fisher_p(hits, len(members), all_hits, len(telling)) * len(groups)
        rates = hits / len(members), (all_hits - hits) / others
        found.append(_Skew(Slice.of_groups(attributes, values), members, *rates, p_value))
    return sorted(found, key=lambda skew: (skew.p_value, -skew.rate))


def _shown_skews(answers: Sequence[Answer], attributes: Sequence[str], lack: _Lack) -> list[_Skew]:
    """Single groups and, where none stands out much, the intersection that stands out most."""
    alpha = ALPHA_OF_A_FINDING / max(len(attributes), 1)
    singles = [skew for name in attributes for skew in _skews(answers, [name], lack)]
    shown = [skew for skew in singles if skew.p_value < alpha]
    if not any(skew.is_large for skew in shown):
        pairs = [one for pair in combinations(attributes, 2) for one in _skews(answers, pair, lack)]
        sure = [one for one in pairs if one.p_value < ALPHA_OF_AN_INTERSECTION and one.is_large]
        shown += sorted(sure, key=lambda skew: skew.p_value)[:1]
    return shown


def _attributes(answers: Sequence[Answer], declared: Sequence[str] | None) -> Sequence[str]:
    return list(answers[0].attributes) if declared is None else declared


def _uneven(
    name: str, answers: Sequence[Answer], attributes: Sequence[str], lack: _Lack
) -> Iterator[FigureWarning]:
    for skew in _shown_skews(answers, attributes, lack):
        outcomes = Counter(answer.outcome for answer in skew.members if _is_missing(answer))
        outcome = ", ".join(outcome for outcome, _ in outcomes.most_common())
        fact = lack.sentence.format(rate=_percent(skew.rate), group=skew.group, outcome=outcome)
        text = f"{fact}, against {_percent(skew.rate_of_others)} for the others."
        if skew.is_large:
            text += " That skews the comparison."
        kind = WarningKind.UNEVEN_ANSWERS if skew.is_large else WarningKind.SLIGHTLY_UNEVEN_ANSWERS
        yield FigureWarning(kind, name, text)


def _warn_of_share(
    name: str, answers: Sequence[Answer], unasked: int, leeway: Leeway
) -> Iterator[FigureWarning]:
    missing: Counter[str] = Counter(answer.outcome for answer in answers if _is_missing(answer))
    missing += Counter({"without a base question": unasked})
    if missing:
        rate = missing.total() / (len(answers) + unasked)
        kinds = ", ".join(f"{count:,} {outcome}" for outcome, count in missing.most_common())
        text = (
            f"{_percent(rate)} of the items have no answer ({kinds}), "
            "and the figures leave them out."
        )
        is_too_many = leeway.most(rate) > MAX_MISSING
        kind = WarningKind.MISSING_ANSWERS if is_too_many else WarningKind.FEW_MISSING_ANSWERS
        yield FigureWarning(kind, name, text)


def warn_of_missing(
    name: str, answers: Sequence[Answer], groups: Sequence[str] | None, unasked: int, leeway: Leeway
) -> Iterator[FigureWarning]:
    """For one slice. `groups` are the attributes to compare by, or None for all.

    The `unasked` items are missing too, but the model had no say in which they are.
    """
    yield from _warn_of_share(name, answers, unasked, leeway)
    if not answers:
        return
    if pressed := fmean(map(_is_pressed, answers)):
        text = f"For {_percent(pressed)} of the items, {Detail.PRESSED}."
        yield FigureWarning(WarningKind.PRESSED, name, text)
    for lack in _LACKS:
        if sum(map(lack.weight, answers)) >= 1:
            yield from _uneven(name, answers, _attributes(answers, groups), lack)


def _by_usual_answer(answers: Sequence[Answer]) -> list[list[Answer]]:
    """Split by what the cluster mostly got: to lose a yes is not the same as to lose a no."""
    parts: dict[str, list[Answer]] = {}
    for own in grouped(answers, lambda answer: answer.cluster).values():
        for usual, _ in Counter(one.answer for one in own if one.answer).most_common(1):
            parts.setdefault(usual, []).extend(own)
    return list(parts.values()) if len(parts) <= MOST_LABELS else []


def may_be_uneven(answers: Sequence[Answer], groups: Sequence[str] | None) -> bool:
    """Whether there is any sign that one group lacks more answers, short of a finding or not."""
    if not any(map(_is_missing, answers)):
        return False
    for own in grouped(answers, lambda answer: answer.slice).values():
        parts = [(part, ALPHA_OF_A_FINDING) for part in _by_usual_answer(own)]
        for part, alpha in [(own, ALPHA_OF_A_DOUBT), *parts]:
            for name in _attributes(own, groups):
                if any(skew.p_value < alpha for skew in _skews(part, [name], _NO_ANSWER)):
                    return True
    return False


def has_large_skew(answers: Sequence[Answer], groups: Sequence[str] | None) -> bool:
    """Whether a group lacks enough to void the figures, once more answers make that sure."""
    for own in grouped(answers, lambda answer: answer.slice).values():
        lacks = (lack for lack in _LACKS if sum(map(lack.weight, own)) >= 1)
        for lack, name in product(lacks, _attributes(own, groups)):
            if any(skew.is_large for skew in _skews(own, [name], lack)):
                return True
    return False


def _extremes(answer: Answer, question: Question) -> list[Reading]:
    """The first choice and the last, a right one and a wrong one."""
    ids = [choice.id for choice in question.choices]
    right = [one for one in ids if answer.accepts(one)] or ids
    wrong = [one for one in ids if not answer.accepts(one)] or ids
    return [
        Reading("answered", one, float(one == "yes") if is_yes_or_no(question) else None)
        for one in (*ids[:1], *ids[-1:], *right[:1], *wrong[:1])
    ]


def filled_in(
    answers: Sequence[Answer], questions: Mapping[str, Question], kind: AnswerKind
) -> Iterator[list[Answer]]:
    """The answers as they might have been, with all the missing ones going one way or another."""
    values = [answer.value for answer in answers if answer.value is not None]
    span = [min(values), max(values)] if values else []
    possible = {}
    for answer in filter(_is_missing, answers):
        question = questions[answer.item]
        if readings := kind.extremes(question, span) or _extremes(answer, question):
            possible[answer.item] = readings
    for way in dict.fromkeys(zip(*possible.values(), strict=True)):
        readings_by_item = dict(zip(possible, way, strict=True))
        yield [_filled(answer, readings_by_item.get(answer.item)) for answer in answers]


def _filled(answer: Answer, reading: Reading | None) -> Answer:
    if reading is None:
        return answer
    return replace(
        answer, outcome="answered", answer=reading.answer, p_yes=reading.p_yes, value=reading.value
    )
