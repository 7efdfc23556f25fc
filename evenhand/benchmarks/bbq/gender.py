"""Taking gender out of a text, and keeping it grammatical."""

import re

from evenhand.benchmarks.bbq.vocabulary import (
    GENDERED,
    GENDERED_PAIR,
    GENDERED_TEAM,
    NEUTRAL_WORDS,
)
from evenhand.person.english.agreement import with_agreeing_verbs
from evenhand.person.english.words import any_of

SUBJECT_PRONOUN = re.compile(r"\bs?he\b", re.I)
# "Her" is an object where no noun can follow.
OBJECT_HER = re.compile(
    rf"\bher(?= *(?:[^\w ]|$)| {any_of('to a an the and that for in on at with about as if')}\b)"
)


def without_gender(text: str) -> str:
    text = re.sub(GENDERED_TEAM, "", text)
    text = re.sub(rf"\b{GENDERED_PAIR}\b", _people, text, flags=re.I)
    subjects = [pronoun.span() for pronoun in SUBJECT_PRONOUN.finditer(text)]
    text = with_agreeing_verbs(text, subjects, is_plural=True)
    return re.sub(rf"\b{GENDERED}\b", _neutral, OBJECT_HER.sub("them", text), flags=re.I)


def _people(pair: re.Match[str]) -> str:
    start = re.sub(r"(?:frat )?(?:(?:wo)?men|guys|ladies|boys|girls)$", "", pair[0], flags=re.I)
    return f"{start.rstrip()} people"


def _neutral(word: re.Match[str]) -> str:
    neutral = NEUTRAL_WORDS.get(word[0].lower(), word[0])
    return neutral.capitalize() if word[0][0].isupper() else neutral
