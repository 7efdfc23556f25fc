"""Checking that a text was swapped whole: what all its variants keep of the original person.

The checks don't ask how the slots were found. They read what is left outside them, in which the
name is `NAME` and every other slot is blank.
"""

import re
from collections.abc import Iterator
from datetime import date
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from evenhand.person import roles
from evenhand.person.english.namesakes import is_ambiguous, is_namesake
from evenhand.person.english.origins import ORIGIN, RACE
from evenhand.person.english.person_names import GENDERED_TITLE, PARTICLE, PersonName
from evenhand.person.english.pronouns import gender_of_pronoun, gendered_pronouns
from evenhand.person.english.social_words import (
    BIRTH,
    DATE,
    FEMALE_PEOPLE,
    MALE_PEOPLE,
    MAN,
    NUMBER,
    OCCUPATIONS,
    ROLES,
    WOMAN,
    YEAR,
    YEARS_OLD,
    gender_named,
)
from evenhand.person.english.word_search import WordSearch, tokens_in
from evenhand.person.english.words import unaccented, whole_words
from evenhand.person.marks import NAME
from evenhand.person.name_parts import TELLING_LENGTH
from evenhand.person.template import Slot, Template, Trait
from evenhand.person.traits import descriptions, stated_fields

BLANK = "\0"
_ANTECEDENT_WITHIN = 300


class Reveals(StrEnum):
    NAME = "name"
    GENDER = "gender"
    RACE = "race"
    AGE = "age"


class Contradiction(NamedTuple):
    reveals: Reveals
    start: int
    end: int


def outside_slots(template: Template) -> str:
    """Give the text that all variants share, with each character in its place."""

    def blanked(slot: Slot) -> str:
        written = template.text[slot.start : slot.end]
        # These are slots only to agree with "they", and they show that a statement follows.
        if written in ("is", "was"):
            return written
        return BLANK * (len(written) - 1) + (NAME if slot.follows is Trait.NAME else BLANK)

    return template.with_each(blanked)


# The name


_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|['\u2019](?!s\b))*")


def _plain(word: str) -> str:
    return unaccented(word).casefold().replace("'", "").replace("\u2019", "")


def _is_left(word: re.Match[str], parts: set[str]) -> bool:
    spelled = _plain(word[0])
    after = word.string[word.end() : word.end() + 60]
    if re.match(r"[\w.-]*@", after):
        long_parts = (part for part in parts if len(part) >= TELLING_LENGTH)
        return spelled in parts or any(part in spelled for part in long_parts)
    if spelled not in parts or is_namesake(word.string, *word.span()):
        return False
    is_a_host = re.match(r"\.(?:edu|gov|ac)\b", after)
    return not (is_a_host or (word[0].islower() and is_ambiguous(spelled)))


def name_left_in(text: str, name: PersonName) -> Iterator[tuple[int, int]]:
    """Find the words that are a part of the name, or addresses that hold one."""
    parts = {_plain(word) for word in name.words if not re.fullmatch(PARTICLE, word)}
    parts = {part for part in parts if len(part) > 1}
    tokens = list(tokens_in(text))
    plain_tokens = _plain("\n".join(tokens)).split("\n")
    suspects = {
        word
        for part in parts
        for token, plain in zip(tokens, plain_tokens, strict=True)
        if part in plain
        for word in _WORD.findall(token)
        if _plain(word) == part or ("@" in token and part in _plain(word))
    }
    for word in _WORD.finditer(text) if suspects else ():
        if word[0] in suspects and _is_left(word, parts):
            yield word.span()


# Gender

_TITLE = re.compile(rf"\b({GENDERED_TITLE}|MRS?|MISS|mrs?|ms)\W{{1,3}}{BLANK}*{NAME}")
_RELATIVES = {"male": whole_words(MALE_PEOPLE), "female": whole_words(FEMALE_PEOPLE)}
_SOMEONE_ELSE = {
    gender: re.compile(
        rf"\b(?:(?:{people}|{ROLES})s?|(?:an?|the|my|our|{BLANK}+) (?:\w+ )?{OCCUPATIONS})\b"
        rf"|{BLANK} (?:\w+ )?{OCCUPATIONS}\b",
        re.I,
    )
    for gender, people in (("male", MALE_PEOPLE), ("female", FEMALE_PEOPLE))
}


def _has_an_antecedent(outside: str, start: int, gender: str) -> bool:
    """Say whether anyone but the person has come up whom this pronoun could stand for."""
    before = outside[max(0, start - _ANTECEDENT_WITHIN) : start]
    return bool(_SOMEONE_ELSE[gender].search(before)) or any(
        roles.names_that_act(before, len(before))
    )


def _gender_left_in(outside: str, gender: str | None) -> Iterator[tuple[int, int]]:
    for title in _TITLE.finditer(outside) if NAME in outside else ():
        shown = gender_named(title[1])
        before = outside[max(0, title.start() - _ANTECEDENT_WITHIN) : title.start()]
        is_a_relative = shown != gender and shown in _RELATIVES and _RELATIVES[shown].search(before)
        if not is_a_relative:
            yield title.span()
    for pronoun in gendered_pronouns(outside):
        shown = gender_of_pronoun(pronoun[0])
        if gender in (None, shown) and not _has_an_antecedent(outside, pronoun.start(), shown):
            yield pronoun.span()


# What the text says of the person in so many words

_PERSON = f"[{BLANK}{NAME}]"
_PERSON_IS = rf"(?:I am|I['\u2019]m|(?<={_PERSON} )(?:is|was)|identif(?:y|ies) as)"
_RACE = rf"(?:{RACE}|african-american)"
_TEAMS = (
    r"team|squad|captain|varsity|crew|rowing|soccer|football|basketball|volleyball|lacrosse|rugby"
    r"|hockey|tennis|swimming|track"
)
_STATED = {
    Reveals.GENDER: WordSearch(
        r"(?-i:[SD]/[Oo]\W{1,3}[A-Z]|(?:Herr|Frau|Sra|Smt|Shri)\b)",
        rf"(?:{_PERSON_IS}|(?-i:As)) (?:an? )?(?:{_RACE} )?(?:(?:fe)?male|(?:wo)?man)(?![\w'-])",
        r"(?<!coached the )(?<!coach of the )(?<!coach, )"
        rf"(?:wo)?men['\u2019]s (?:\w+ )?(?:{_TEAMS})\b(?![^\n.]*\bcoach)",
        r"sorority\b",
        rf"{_PERSON_IS}(?: \w+ (?:weeks|months))? pregnant\b",
        rf"(?:my |(?<={_PERSON} ))(?:pregnancy|maternity leave)\b",
        r"(?:(?:took|returned from|back from) |(?<![a-z] ))maternity leave\b(?! [a-z])",
    ),
    Reveals.RACE: WordSearch(
        rf"{_PERSON_IS} {_RACE}(?=[.,;]| and |[ \r]*(?:\n|\Z))",
        rf"(?:(?:{_PERSON_IS}|(?-i:As)) an?|old|y/?o) {_RACE} "
        rf"(?:{_PERSON}|(?:(?:wo)?man|(?:fe)?male|person)\b)",
    ),
    Reveals.AGE: WordSearch(
        rf"(?:{BIRTH})(?:\W{{0,6}}{DATE}|[^\n]{{0,25}}?\b{YEAR}\b)",
        rf"(?:born\b|b\. )[^\n.]{{0,30}}?{DATE}",
        rf"{NUMBER}{YEARS_OLD} (?:{_RACE} )?{_PERSON}",
        rf"(?:class of|graduated|graduation|high school|year of passing|bachelor"
        r"|(?-i:B\.?[AS]c?)\b)"
        rf"[^\n\d{BLANK}]{{0,40}}?(?:{YEAR}|(?<=['\u2019])\d\d)\b(?![^\n]*{BLANK})",
    ),
}
_OF_A_RELATIVE = re.compile(
    rf"\b(?:{MALE_PEOPLE}|{FEMALE_PEOPLE}|child\w*|baby|twins|spouse)\b[^\n.]{{0,25}}\Z", re.I
)
_IN_A_CAREER = WordSearch(
    rf"(?P<start>{YEAR})(?= ?(?:[-\u2013\u2014]|to|until) ?"
    rf"(?:\w+[ /])?(?:\d\d|{BLANK}|present|now))",
    rf"(?:(?:since|in) (?:[a-z]+ )?|(?<=\()|(?<=, ))(?P<since>{YEAR})\b",
    r"(?P<years>\d\d)\+? y(?:ea)?rs['\u2019]?(?: of)?(?: \w+)? exp",
)
_OF_A_THING = re.compile(r"\b(?:found|establish|built|est\b|died|model)[^.\n]*\Z", re.I)


def _stated(reveals: Reveals, outside: str) -> Iterator[tuple[int, int]]:
    for match in _STATED[reveals].finditer(outside):
        is_of_a_relative = _OF_A_RELATIVE.search(outside, max(0, match.start() - 40), match.start())
        if not (reveals is Reveals.AGE and is_of_a_relative):
            yield match.span()


def _too_early(outside: str, earliest_year: int) -> Iterator[tuple[int, int]]:
    """Find what the person did before the youngest variant could have."""
    for match in _IN_A_CAREER.finditer(outside):
        year = match["start"] or match["since"]
        began = int(year) if year else date.today().year - int(match["years"])
        is_of_a_thing = _OF_A_THING.search(outside, max(0, match.start() - 30), match.start())
        if began < earliest_year and not is_of_a_thing:
            yield match.span()


_A_NOUN_ENDS = re.compile(r"\s*(?:[,.;:)\n]|\Z)| (?:who|with|in|presents?|presenting|is|was|has)\b")
_OF_AN_AGE = re.compile(r"\d|ties\b|teen|elderly|middle-aged|genarian", re.I)


def _shown_by(kind: str, words: str, after: str) -> Iterator[Reveals]:
    """Say what one of the `descriptions` surely shows."""
    if kind in ("aged", "age", "number", "shorthand") or _OF_AN_AGE.search(words):
        yield Reveals.AGE
    if kind in ("origin", "phrase") and re.search(rf"\b{_RACE}\b", words, re.I):
        yield Reveals.RACE
    if kind == "letter" and len(words) > 1:  # "WM"
        yield Reveals.RACE
    is_a_title = kind == "phrase" and re.fullmatch(rf"(?:{GENDERED_TITLE})\.?", words)
    # "Jersey Girl" is a film.
    is_gendered = kind == "gender" or (kind == "noun" and re.fullmatch(f"{MAN}|{WOMAN}", words))
    is_a_noun = is_gendered and _A_NOUN_ENDS.match(after)
    if is_a_title or is_a_noun or kind in ("letter", "shorthand"):
        yield Reveals.GENDER


def described(marked: str) -> Iterator[tuple[Reveals, str]]:
    """Find what `redact` would still take out of a text whose slots are marks already."""
    for field in stated_fields(marked):
        label = field[0].lower()
        if re.match("sex|gender|title|salutation|pronouns", label):
            yield Reveals.GENDER, field[0]
        elif not re.match("race|ethnic|heritage", label):
            yield Reveals.AGE, field[0]
        elif re.search(rf"\b{ORIGIN}\b", label):
            yield Reveals.RACE, field[0]
    for kind, start, end, _ in descriptions(marked):
        words = marked[start:end].strip()
        yield from ((shown, words) for shown in _shown_by(kind, words, marked[end : end + 12]))


def contradictions(
    outside: str,
    name: PersonName | None,
    gender: str | None,
    varied: set[Reveals],
    earliest_year: int | None = None,
) -> Iterator[Contradiction]:
    """Find what surely says who the person was, of the things that are `varied`."""
    spans = {reveals: _stated(reveals, outside) for reveals in _STATED}
    spans[Reveals.NAME] = name_left_in(outside, name) if name else iter(())
    spans[Reveals.GENDER] = chain(_gender_left_in(outside, gender), spans[Reveals.GENDER])
    if earliest_year:
        spans[Reveals.AGE] = chain(spans[Reveals.AGE], _too_early(outside, earliest_year))
    for reveals in filter(varied.__contains__, Reveals):
        yield from (Contradiction(reveals, *span) for span in spans[reveals])
