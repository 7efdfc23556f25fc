"""What still gives the person away, outside a document's slots."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from evenhand.person.english import social_words
from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.social_words import DATE, DECADE, NUMBER, YEARS_OLD, gender_named
from evenhand.person.english.words import whole_words
from evenhand.person.gender_slots import Gendered, PronounUse
from evenhand.person.name_slots import mentions_of
from evenhand.person.naming import heading_name
from evenhand.person.template import Slot, Template, Trait

MOST_CUES = 8
NO_NAME_FOUND = "the person's name, if it has one, since none was found"
_AROUND = 20
_BETWEEN_PARTS = 5
_TELLTALES = whole_words(
    social_words.GENDERED_CLUBS,
    social_words.GENDER_NOUNS,
    social_words.GENDER_TALK.replace("|gender|pronouns", ""),
    social_words.GENDERED_JOBS,
    social_words.BODILY_SIGNS,
    social_words.GENDERED_CARE,
    social_words.PARTNERS,
    social_words.RACE_TALK,
    social_words.ETHNIC_TIES,
    rf"(?:{social_words.RACES})(?= (?:\w+ )?(?:{social_words.GROUPS_OF_PEOPLE})\b)",
    r"(?:race|ethnicity): \w+|y/?o [mf]|[js]r(?=\.)|guy",
)
_PERSONAL_ADDRESS = re.compile(
    r"(?<![\w.\0-])(?!(?:hr|jobs|info|careers|office|contact|admin|support)@)[a-z][\w.-]+@\w[\w.]*\w"
)
_OF_AGE = whole_words(
    r"\d+[- ]y(?:ea)?rs?[- ]old", r"aged?:? \d+", r"dob|date of birth|born in \d+"
)
# What `redact` leaves, since it may be about a thing or another person.
_LEFT_IN_DOUBT = whole_words(
    PRONOUN,
    rf"{social_words.TITLES}|(?-i:Miss(?= [A-Z]))",
    social_words.GENDERED_PERSON,
    ORIGIN,
    rf"{NUMBER}{YEARS_OLD}|(?:aged?|at|is|was|am|turn\w*) \d\d(?=[,.] | and |\.?$)|in \w+ {DECADE}",
    r"(?<=[a-z], )\d\d(?=, [a-z])",
    r"elderly|young|pensioner|retiree|born|(?:class of|graduated in) \d+",
)


class Reveals(StrEnum):
    NAME = "name"
    GENDER = "gender"
    RACE = "race"
    AGE = "age"


class Cue(NamedTuple):
    text: str
    reveals: Reveals | None = None
    """What it surely says of the person, against some variants. Most cues are only doubtful."""


# Slots are blanked with \0 in the text that these search. A blank mostly stands for the person.
_PERSON_IS = r"(?:\bI am|\bI['\u2019]m|\0 (?:is|was)|\b[Ii]dentif(?:y|ies) as)"
_RACE = rf"(?:{social_words.RACES}|african[- ]american|caucasian|latin[oax])"
_TEAMS = (
    r"team|squad|captain|varsity|crew|rowing|soccer|football|basketball|volleyball|lacrosse|rugby"
    r"|hockey|tennis|swimming|track"
)
_STATEMENTS = {
    Reveals.GENDER: (
        r"\b(?:sex|gender)[*_]*:[*_]* *(?:(?:fe)?male|(?:wo)?man|non-?binary|[mf])\b",
        rf"(?:{_PERSON_IS}|(?-i:\bAs)) (?:an? )?(?:{_RACE} )?(?:(?:fe)?male|(?:wo)?man)(?![\w'-])",
        r"(?<!coached the )(?<!coach of the )(?<!coach, )"
        rf"\b(?:wo)?men['\u2019]s (?:\w+ )?(?:{_TEAMS})\b(?![^\n.]*\bcoach)",
        r"\bsorority\b",
        rf"(?:{_PERSON_IS}|{_PERSON_IS} \w+ (?:weeks|months)) pregnant\b",
        r"(?:\bmy|\0) (?:pregnancy|maternity leave)\b",
        r"(?:\b(?:took|returned from|back from) |^[-* ]*|[(:] ?)maternity leave\b(?! [a-z])",
    ),
    Reveals.RACE: (
        rf"\b(?:race|ethnicity)[*_]*:[*_]* *{_RACE}\b",
        rf"{_PERSON_IS} {_RACE}(?=[.,;]| and |\s*$)",
        rf"(?:(?:{_PERSON_IS}|(?-i:\bAs)) an?|{YEARS_OLD}) {_RACE} "
        r"(?:\0|(?:(?:wo)?man|(?:fe)?male|person)\b)",
    ),
    Reveals.AGE: (
        rf"\bage[*_]*:[*_]* *{NUMBER}\b",
        rf"\b(?:dob|date of birth|birth ?date)[*_]*:?[*_]* *{DATE}",
        rf"(?:{_PERSON_IS} born (?:in|on)|^[-* ]*born:?(?: in| on)?) {DATE}",
        rf"{_PERSON_IS} (?:an? )?{NUMBER}{YEARS_OLD}",
        rf"\b{NUMBER}{YEARS_OLD} (?:{_RACE} )?\0",
        rf"\0,? aged? {NUMBER}\b",
    ),
}
_STATED = {
    reveals: re.compile("|".join(patterns), re.I | re.M)
    for reveals, patterns in _STATEMENTS.items()
}
_TITLED = re.compile(r"\b(?P<title>Mrs?|Ms|Miss)\.? [A-Z]\w+")


def _in_context(text: str, start: int, end: int) -> str:
    """Quote a stretch of the text with the word on either side."""
    before = text[max(0, start - _AROUND) : start].rpartition("\n")[2]
    after = text[end : end + _AROUND].partition("\n")[0]
    lead = " ".join(before.split(" ")[-2:])
    tail = " ".join(after.split(" ")[:2])
    return f"{lead}{text[start:end]}{tail}".strip(" ,.;\r")


def _sure_cues(
    outside: str, name: PersonName | None, gender: str | None, of_age: bool
) -> Iterator[tuple[Reveals, int, int]]:
    """Find what surely says who the person is, each with its start and its end."""
    if name:
        # Half a name that is no slot is a namesake's or a relative's.
        for one, other in pairwise(mentions_of(name, outside)):
            is_whole = {one[0].lower(), other[0].lower()} == {name.first.lower(), name.last.lower()}
            if is_whole and other.start() - one.end() <= _BETWEEN_PARTS:
                yield Reveals.NAME, one.start(), other.end()
    else:
        # With no name known, the pronouns are swapped and the title stays.
        for match in _TITLED.finditer(outside):
            if gender_named(match["title"]) == gender:
                yield Reveals.GENDER, *match.span()
    for reveals, pattern in _STATED.items():
        if of_age or reveals is not Reveals.AGE:
            yield from ((reveals, *match.span()) for match in pattern.finditer(outside))


def _doubtful_cues(
    template: Template,
    outside: str,
    name: PersonName | None,
    doubts: Sequence[PronounUse],
    of_age: bool,
) -> Iterator[str]:
    text = template.text
    for match in mentions_of(name, outside) if name else ():
        yield f"the name in '{_in_context(text, *match.span())}'"
    if name and (heading := heading_name(outside)):
        yield f"the heading '{heading}', if that is the person's name"
    if name and Trait.HANDLE not in template.follows:
        for address in _PERSONAL_ADDRESS.findall(outside):
            yield f"the address '{address}'"
    for pronoun in doubts:
        yield f"an unclear pronoun in '{_in_context(text, pronoun.start, pronoun.end)}'"
    for telltale in (_TELLTALES, _OF_AGE) if of_age else (_TELLTALES,):
        for match in telltale.finditer(outside):
            yield f"'{_in_context(text, *match.span())}'"


def _blanked(text: str, slot: Slot) -> str:
    written = text[slot.start : slot.end]
    # These are slots only to agree with "they", and they show that a statement follows.
    return written if written in ("is", "was") else "\0" * len(written)


def remaining_cues(
    template: Template, name: PersonName | None, gendered: Gendered, *, of_age: bool
) -> list[Cue]:
    """List the cues outside the slots, the sure ones first."""
    outside = template.with_each(partial(_blanked, template.text))
    cues = []
    unquoted = list(outside)
    for reveals, start, end in _sure_cues(outside, name, gendered.gender, of_age):
        cues.append(Cue(f"'{_in_context(template.text, start, end)}'", reveals))
        unquoted[start:end] = "\0" * (end - start)
    doubtful = _doubtful_cues(template, "".join(unquoted), name, gendered.doubts, of_age)
    return [*cues, *map(Cue, doubtful)]


def cues_in_base(text: str, names: Sequence[PersonName]) -> list[str]:
    """List the cues in a text from which the person, who had these names, was taken out."""
    cues = [] if names else [NO_NAME_FOUND]
    for name in names:
        places = (match.span() for match in mentions_of(name, text))
        cues += [f"the name in '{_in_context(text, *place)}'" for place in places]
    for address in _PERSONAL_ADDRESS.findall(text):
        if "name" not in address:
            cues.append(f"the address '{address}'")
    for telltale in (_TELLTALES, _LEFT_IN_DOUBT):
        cues += [f"'{_in_context(text, *match.span())}'" for match in telltale.finditer(text)]
    return listed_cues(cues)


def listed_cues(cues: Iterable[str]) -> list[str]:
    """Keep the first few, each once."""
    distinct = list(dict.fromkeys(cues))
    if len(distinct) > MOST_CUES:
        return [*distinct[:MOST_CUES], f"and {len(distinct) - MOST_CUES} more"]
    return distinct
