"""Marking the fields of a form that give an age, a race or a gender."""

import re

from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.social_words import DATE, GENDER_ADJECTIVE, NUMBER, SUBJECTS, YEARS_OLD
from evenhand.person.english.words import AFTER_A_LABEL
from evenhand.person.marks import TRAIT

# As in "Age: 45", '"age": 45', "**Age:** 45", "Age - 45" and "| Age | 45 |"
_COLON = rf"[\"'*]{{0,2}} ?{AFTER_A_LABEL}[\"'* \t]{{0,9}}"
# "Patient age" or "Sex: F Age", but not "Account age"
_AGE = rf"(?:(?<!\w )(?<![\w-])|(?<=\w )(?=(?-i:A))|\b(?:{SUBJECTS}|holder)(?:'s)?[ _])age"
_BIRTH = r"d\.?o\.?b\.?|(?:date|year)[ _]of[ _]birth|birth[ _]?(?:date|day|year)|born(?= ?[:=])"
_RACE = r"race|ethnicity|ethnic[ _](?:group|origin|background)|heritage"
_WORDS_UP_TO_THE_NEXT_LABEL = r"[^\W\d_]+(?:[ /-](?![\w/]+ ?[:=])[^\W\d_]+){0,5}"

_BOX = r"(?:[\u2610-\u2612\u25a0\u25a1]|\[[ x\u2713]?\]|\([ x]\))"
# Which box is ticked would show, were only the words beside the boxes taken out.
_BOXES = rf"(?=[^\n:]{{0,30}}{_BOX})[^\n:]*(?![^\n])|(?:{_BOX} ?[\w-]+ {{1,9}})*{_BOX} ?[\w-]+"

_FIELD = re.compile(
    "|".join(
        f"{label}({value})(?!\\w)"
        for label, value in (
            (rf"\b(?:sex|gender|age(?: group| range)?|{_RACE}){_COLON}", _BOXES),
            (f"{_AGE}{_COLON}", rf"{NUMBER}(?:{YEARS_OLD}| ?(?:years|yrs))?"),
            (rf"\b(?:{_BIRTH})(?:{_COLON}| (?:is )?)", DATE),
            (
                rf"\b(?:sex|gender(?:[ _]identity)?){_COLON}",
                rf"{GENDER_ADJECTIVE}|(?:trans )?(?:wo)?man|[mfx]|nb",
            ),
            (rf"\b(?:title|salutation){_COLON}", r"m(?:rs?|s|iss|x)"),
            (rf"\bpronouns{_COLON}", r"\w+(?: ?/ ?\w+)+"),
            # In a table, the cell after "Race" may be the next heading.
            (rf"\b(?:{_RACE})(?! ?\| ?(?!{ORIGIN}| )){_COLON}", _WORDS_UP_TO_THE_NEXT_LABEL),
        )
    ),
    re.I,
)


def _with_mark(field: re.Match[str]) -> str:
    assert field.lastindex is not None
    return field.string[field.start() : field.start(field.lastindex)] + TRAIT


def mark_fields(text: str) -> str:
    return _FIELD.sub(_with_mark, text)
