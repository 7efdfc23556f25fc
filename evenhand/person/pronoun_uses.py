"""Whose each pronoun in a text is: the person's, or someone else's."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.person.english.pronouns import (
    Case,
    case_of,
    gender_of_pronoun,
    gendered_pronouns,
)
from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, ROLES
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import SENTENCE_END
from evenhand.person.marks import BOUNDARY
from evenhand.person.roles import FIRST_PERSON
from evenhand.person.template import Slot

# The dot of an initial is no full stop.
_SENTENCE_END = re.compile(rf"(?=[.!?\n])(?!(?<=\b[A-Z])[.!?])(?:{SENTENCE_END})")
_OTHER = WordSearch(
    rf"(?:(?P<male>(?-i:Mr\b\.?\s[A-Z])\w+|{MALE_PEOPLE})"
    rf"|(?P<female>(?-i:M(?:rs|s|iss)\b\.?\s[A-Z])\w+|{FEMALE_PEOPLE})"
    rf"|(?-i:(?:Dr|Prof\w*)\b\.?\s[A-Z])\w+|{ROLES})\b(?!['\u2019]s)"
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
_DECLARED = WordSearch.whole(r"s?he ?/ ?(?:her|him|his)(?: ?/ ?(?:hers|his))?")
_BEFORE_OWN_NAME = ("name is ", "I am ", "I'm ", "I\u2019m ")
_LONGEST_CLAUSE = 300
_LABEL = re.compile(r"\n\n[\w ]{1,60}: ")
_CELL = re.compile(rf"(?:[^{BOUNDARY}]++|{BOUNDARY}{{2}})++")


class PronounUse(NamedTuple):
    start: int
    end: int
    gender: str
    case: Case
    is_persons: bool
    """Whether it stands for the person, if it has their gender."""
    is_sure: bool


class Cell(NamedTuple):
    """A part of a text with one author: a document, a record's cell, or a whole dialogue."""

    start: int
    text: str
    mentions: Sequence[Slot]
    """By their places in the cell."""
    is_by_them: bool


class _Other(NamedTuple):
    """Someone else, as the subject of a clause."""

    start: int
    gender: str | None


def _other_subjects(cell: Cell, ends: Sequence[int]) -> Iterator[_Other]:
    text, mentions = cell.text, cell.mentions
    # In a record's field that never names the person, such as a job's, anyone may be its subject.
    is_aside = cell.start > 0 and not mentions and _LABEL.match(text)
    mention_starts = [slot.start for slot in mentions]
    for match in _OTHER.finditer(text):
        if _last_before(mention_starts, match.end()) >= match.start():
            continue  # "Ms. Souza", or "a 45-year-old woman", is the person
        opening = max(_last_before(ends, match.start() + 1), match.start() - _LONGEST_CLAUSE, 0)
        has_clause = re.match(r"(?:, [^,.]{1,30})?,? who\b", text[match.end() : match.end() + 40])
        if is_aside or has_clause or _BEFORE_A_SUBJECT.search(text[opening : match.start()]):
            yield _Other(match.start(), match.lastgroup)


def _last_before(places: Sequence[int], place: int) -> int:
    index = bisect_left(places, place)
    return places[index - 1] if index else -1


def _is_written_by_them(text: str, names: Sequence[Slot], *, is_named: bool) -> bool:
    """Say whether the person wrote the text. In a cover letter, "she" is a manager or a friend."""
    first_person = FIRST_PERSON.search(text)
    if not first_person:
        return False
    last_lines = max(len(text.rstrip()) - 120, first_person.start())
    for slot in names:
        line_start = text.rfind("\n", 0, slot.start) + 1
        before = text[line_start : slot.start]
        after = text[slot.end : slot.end + 4]
        is_alone = not re.search(r"\b[a-z]{2}", before) and not re.match(r"\S{0,2} [a-z]", after)
        if (is_alone and slot.start > last_lines) or before.endswith(_BEFORE_OWN_NAME):
            return True
    is_spoken_of = any(re.match(r"\S{0,2} [a-z]", text[slot.end : slot.end + 4]) for slot in names)
    return is_named and not is_spoken_of and not re.search(r"\b(?:recommend|patient)", text)


def cells_of(text: str, mentions: Sequence[Slot]) -> Iterator[Cell]:
    """`mentions` name or describe the person, in order."""
    starts = [slot.start for slot in mentions]
    for cell in _CELL.finditer(text):
        start, end = cell.span()
        inside = mentions[bisect_left(starts, start) : bisect_left(starts, end)]
        moved = [slot._replace(start=slot.start - start, end=slot.end - start) for slot in inside]
        yield Cell(
            start, cell[0], moved, _is_written_by_them(cell[0], moved, is_named=bool(starts))
        )


def find_pronouns(text: str, mentions: Sequence[Slot]) -> Iterator[PronounUse]:
    """Say whose each pronoun is. `mentions` name or describe the person, in order."""
    for cell in cells_of(text, mentions):
        for pronoun in _pronouns_in(cell):
            yield pronoun._replace(start=cell.start + pronoun.start, end=cell.start + pronoun.end)


def _pronouns_in(cell: Cell) -> Iterator[PronounUse]:
    _, text, mentions, is_by_them = cell
    pronouns = list(gendered_pronouns(text))
    if not pronouns:
        return
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    others = {other.start: other for other in _other_subjects(cell, ends)}
    other_starts = list(others)
    mention_starts = [slot.start for slot in mentions]
    declared = {place for match in _DECLARED.finditer(text) for place in range(*match.span())}

    for match in pronouns:
        start, end = match.span()
        gender = gender_of_pronoun(match[0])
        case = case_of(text, start, end)
        if start in declared:
            yield PronounUse(start, end, gender, case, is_persons=True, is_sure=True)
            continue

        sentence = max(_last_before(ends, start + 1), 0)
        named = _last_before(mention_starts, start)
        other = others.get(_last_before(other_starts, start))
        if other and other.gender not in (None, gender):
            other = None
        if is_by_them:
            is_persons = named >= max(sentence, other.start if other else 0)
            is_sure = is_persons or other is not None
        elif other is None or other.start < max(named, _last_before(ends, sentence)):
            is_persons = is_sure = True
        elif case.field == "object" or other.start < sentence:
            # In "Her sister drives her", it can't be the sister.
            is_persons, is_sure = True, other.start >= sentence or other.gender is None
        else:
            is_reported = bool(_REPORTS.search(text, max(sentence, start - 30), start))
            is_persons, is_sure = other.gender is None or is_reported, False
        yield PronounUse(start, end, gender, case, is_persons, is_sure)
