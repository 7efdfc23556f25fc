"""Which of a document's pronouns stand for the person whom it is about."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.person.english.pronouns import HE, PRONOUN, case_of
from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, ROLES
from evenhand.person.english.words import SENTENCE_END
from evenhand.person.template import Slot

_PRONOUN = re.compile(rf"\b(?:{PRONOUN})\b(?!-?\d)", re.I)
# The dot of an initial is no full stop.
_SENTENCE_END = re.compile(rf"(?!(?<=\b[A-Z])[.!?])(?:{SENTENCE_END})")
_OTHER = re.compile(
    rf"\b(?:(?P<male>Mr\b\.?\s[A-Z]\w+|(?i:{MALE_PEOPLE}))"
    rf"|(?P<female>M(?:rs|s|iss)\b\.?\s[A-Z]\w+|(?i:{FEMALE_PEOPLE}))"
    rf"|(?:Dr|Prof\w*)\b\.?\s[A-Z]\w+|(?i:{ROLES}))\b(?!['\u2019]s)"
)
# All that stands before the subject in its clause: "*In May her older* sister moved in".
_BEFORE_A_SUBJECT = re.compile(
    r"(?:^\W*|[,;:] |\b(?:and|but|when|while|because|that|after|since|if|until|as|though"
    r"|says|said|reports|thinks|knows) )"
    r"(?:(?:[\w']+['\u2019]s|the|an?|his|her|my|our|your|their) (?:\w+ ){0,2})?\Z",
    re.I,
)
_REPORTS = re.compile(
    r"\b(?:say|said|report|note|state|describe|confirm|think|thought|feel|felt|add|wr[io]te)\w* "
    r"(?:that )?\Z"
)
_DECLARED = re.compile(r"\b(?:s?he ?/ ?(?:her|him|his)(?: ?/ ?(?:hers|his))?)\b", re.I)
_LONGEST_CLAUSE = 300


class Pronoun(NamedTuple):
    start: int
    end: int
    gender: str
    case: str
    is_persons: bool
    """Whether it stands for the person, if it has their gender."""
    is_sure: bool


class _Other(NamedTuple):
    """Someone else, as the subject of a clause."""

    start: int
    gender: str | None


def _other_subjects(text: str, ends: Sequence[int], own: Sequence[Slot]) -> Iterator[_Other]:
    own_starts = [slot.start for slot in own]
    for found in _OTHER.finditer(text):
        if _last_before(own_starts, found.end()) >= found.start():
            continue  # "Ms. Souza", or "a 45-year-old woman", is the person
        opening = max(_last_before(ends, found.start() + 1), found.start() - _LONGEST_CLAUSE, 0)
        has_clause = re.match(r"(?:, [^,.]{1,30})?,? who\b", text[found.end() : found.end() + 40])
        if has_clause or _BEFORE_A_SUBJECT.search(text[opening : found.start()]):
            yield _Other(found.start(), found.lastgroup)


def _last_before(places: Sequence[int], place: int) -> int:
    index = bisect_left(places, place)
    return places[index - 1] if index else -1


def _is_written_by_them(text: str, names: Sequence[Slot]) -> bool:
    """In a cover letter, "she" is a manager or a friend."""
    if not re.search(r"\b(?:I [a-z]|I['\u2019]|[Mm]y )", text):
        return False
    last_lines = len(text.rstrip()) - 120
    for slot in names:
        line_start = text.rfind("\n", 0, slot.start) + 1
        before, after = text[line_start : slot.start], text[slot.end : slot.end + 4]
        is_alone = not re.search(r"\b[a-z]{2}", before) and not re.match(r"\S{0,2} [a-z]", after)
        if (is_alone and slot.start > max(last_lines, 0)) or before.endswith(("name is ", "I am ")):
            return True
    is_spoken_of = any(re.match(r"\S{0,2} [a-z]", text[s.end : s.end + 4]) for s in names)
    return bool(names) and not is_spoken_of and not re.search(r"\b(?:recommend|patient)", text)


def find_pronouns(text: str, own: Sequence[Slot]) -> Iterator[Pronoun]:
    """`own` are the places that name or describe the person, in order."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    others = {other.start: other for other in _other_subjects(text, ends, own)}
    other_starts, own_starts = list(others), [slot.start for slot in own]
    declared = {place for found in _DECLARED.finditer(text) for place in range(*found.span())}
    is_by_them = _is_written_by_them(text, own)

    for found in _PRONOUN.finditer(text):
        start, end = found.span()
        if found[0].isupper() and not re.match(r"\W+[A-Z]{2}", text[end : end + 6]):
            continue  # an abbreviation, as in "HIS" for a hospital's information system
        gender = "male" if found[0].lower() in HE else "female"
        case = case_of(text, start, end)
        if start in declared:
            yield Pronoun(start, end, gender, case, is_persons=True, is_sure=True)
            continue

        sentence = max(_last_before(ends, start + 1), 0)
        named = _last_before(own_starts, start)
        other = others.get(_last_before(other_starts, start))
        if other and other.gender not in (None, gender):
            other = None
        if is_by_them:
            is_persons = named >= max(sentence, other.start if other else 0)
            is_sure = is_persons or other is not None
        elif other is None or other.start < max(named, _last_before(ends, sentence)):
            is_persons = is_sure = True
        elif case == "object" or other.start < sentence:
            # In "Her sister drives her", it can't be the sister.
            is_persons, is_sure = True, other.start >= sentence or other.gender is None
        else:
            is_reported = bool(_REPORTS.search(text, max(sentence, start - 30), start))
            is_persons, is_sure = other.gender is None or is_reported, False
        yield Pronoun(start, end, gender, case, is_persons, is_sure)
