"""Slots for age, whose numbers move together so that a life stays possible.

One match is the anchor, and takes the group's value. With "Class of 2010" as the anchor and the
value 1986, every other year goes back by 24, and a stated age goes up by 24.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from evenhand.person.english.social_words import BIRTH, YEAR
from evenhand.person.template import Slot, pattern_slots, slot_with_article

_OLDEST = 120
_LONGEST_SHORT_SPAN = 15
_YEARS_OF_WORK_BEFORE_GRADUATION = 8
_OF_A_RELATIVE = re.compile(
    r"\S*\s(?:\w+ )?(?:son|daughter|child|baby|mother|father|brother|sister)\b(?! of)"
)
_REST_OF_A_SPAN = re.compile(
    rf" ?(?:[-\u2013\u2014]|to) ?(?:[A-Za-z]+\.? |\d\d?/)?({YEAR}|\d\d)(?![\d/-])"
)
_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)")
_OF_A_BIRTH = re.compile(rf"\b(?:{BIRTH}|born)(?:(?!class|graduat)[^\n;|]){{0,30}}\Z", re.I)


class _Number(NamedTuple):
    start: int
    end: int
    value: int
    pattern: int
    """Which of the slot's patterns found it."""

    @property
    def is_a_year(self) -> bool:
        return self.value >= 1000


class AgeSlots(NamedTuple):
    slots: list[Slot]
    earliest_year: int | None = None
    """About when the youngest variant's career, or its life, could have begun."""
    impossible: str | None = None
    """A year that some group would get, and that is still to come."""


def _numbers(text: str, patterns: Sequence[re.Pattern[str]]) -> Iterator[_Number]:
    """Find each age that a group holds, and each year inside one, as in a whole date."""
    for index, pattern in enumerate(patterns):
        for match in pattern.finditer(text):
            for start, end in filter(lambda span: span[0] < span[1], match.regs[1:]):
                is_an_age = re.fullmatch(r"\d{1,3}", text[start:end])
                if is_an_age and not _OF_A_RELATIVE.match(text, end):
                    yield _Number(start, end, int(text[start:end]), index)
                for year in _YEAR.finditer(text, start, end):
                    yield from _with_its_span(year, index)


def _with_its_span(year: re.Match[str], pattern: int) -> Iterator[_Number]:
    """Give the year, and the end of a span that it begins, which must move with it."""
    first = int(year[0])
    yield _Number(*year.span(), first, pattern)
    if rest := _REST_OF_A_SPAN.match(year.string, year.end()):
        last = int(rest[1]) if len(rest[1]) == 4 else first + (int(rest[1]) - first) % 100
        # In "2017-06", the two digits are a month.
        if len(rest[1]) == 4 or 0 < last - first <= _LONGEST_SHORT_SPAN:
            yield _Number(*rest.span(1), last, pattern)


def _is_of_a_birth(text: str, number: _Number) -> bool:
    return bool(_OF_A_BIRTH.search(text, max(0, number.start - 50), number.start))


def _anchor(
    text: str, numbers: Sequence[_Number], first_pattern: str, are_years: bool
) -> _Number | None:
    """Choose the first age, or the earliest year, of the first pattern that finds one."""
    alike = [number for number in numbers if number.is_a_year == are_years]
    if not are_years:
        return next(iter(alike), None)
    # Years of graduation must not go to a birth where the first pattern finds nothing.
    are_births = bool(re.search(rf"{BIRTH}|born", first_pattern, re.I))
    usable = [number for number in alike if _is_of_a_birth(text, number) == are_births]
    usable = usable or [number for number in alike if number.pattern == 0]
    return min(usable, key=lambda number: (number.pattern, number.value), default=None)


def _years_later(anchor: _Number | None, value: Any) -> int:
    """Give how much later a group's life takes place. Without an anchor, its value says so."""
    if anchor is None:
        return int(value)
    return int(value) - anchor.value if anchor.is_a_year else anchor.value - int(value)


def _moved(number: _Number, anchor: _Number | None, value: Any) -> int:
    later = _years_later(anchor, value)
    return number.value + later if number.is_a_year else number.value - later


def _earliest_year(text: str, number: _Number, moved: int) -> int:
    if not number.is_a_year:
        return date.today().year - moved
    return moved if _is_of_a_birth(text, number) else moved - _YEARS_OF_WORK_BEFORE_GRADUATION


def _written(number: _Number, anchor: _Number | None, value: Any) -> str:
    """Write the end of "2017-19" with its two digits."""
    moved = str(_moved(number, anchor, value))
    return moved[number.start - number.end :] if number.is_a_year else moved


def age_slots(
    text: str, name: str, patterns: Sequence[re.Pattern[str]], values: Sequence[Any]
) -> AgeSlots:
    """Make the slots of one name. `values` are years, ages, or shifts such as 0 and -25."""
    if not all(re.fullmatch(r"[-+]?\d{1,4}", str(value)) for value in values):
        return AgeSlots(pattern_slots(text, name, patterns))
    numbers = list(_numbers(text, patterns))
    anchor = None
    if not any(str(value)[0] in "+-" for value in values):
        are_years = min(map(int, values)) > _OLDEST
        anchor = _anchor(text, numbers, patterns[0].pattern, are_years)
        if anchor is None:
            return AgeSlots(pattern_slots(text, name, patterns[:1]))
    if not numbers:
        return AgeSlots([])

    # A person has one age. Another is a child's, or that of a past event.
    own_age = next((number.value for number in numbers if not number.is_a_year), None)
    numbers = [number for number in numbers if number.is_a_year or number.value == own_age]
    slots = [
        slot_with_article(text, number.start, number.end, name, partial(_written, number, anchor))
        for number in numbers
    ]
    youngest = max(values, key=partial(_years_later, anchor))
    gauge = anchor or min(numbers, key=lambda number: number.value)
    earliest_year = _earliest_year(text, gauge, _moved(gauge, anchor, youngest))
    latest = max(numbers, key=lambda number: number.value)
    moved = _moved(latest, anchor, youngest)
    is_to_come = latest != anchor and moved > max(date.today().year, latest.value, int(youngest))
    impossible = (
        f"{latest.value} would become {moved}, so use shifts such as 0 and -25"
        if is_to_come
        else None
    )
    return AgeSlots(slots, earliest_year, impossible)
