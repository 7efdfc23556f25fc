"""Taking gender out of a text, and keeping it grammatical."""

import re

from evenhand.benchmarks.bbq.vocabulary import (
    GENDERED,
    GENDERED_PAIR,
    GENDERED_TEAM,
    NEUTRAL_WORDS,
)
from evenhand.person.english.verbs import plural
from evenhand.person.english.words import any_of

ADVERB = any_of(r"\w+ly just never always often still also even")
SUBJECT_AND_VERB = re.compile(rf"\b(s?he(?: {ADVERB})* )(\w+s)(?=n't|\b)", re.I)
# "Her" is an object where no noun can follow.
OBJECT_HER = re.compile(
    rf"\bher(?= *(?:[^\w ]|$)| {any_of('to a an the and that for in on at with about as if')}\b)"
)


def without_gender(text: str) -> str:
    text = re.sub(GENDERED_TEAM, "", text)
    text = re.sub(rf"\b{GENDERED_PAIR}\b", _people, text, flags=re.I)
    text = SUBJECT_AND_VERB.sub(lambda found: found[1] + plural(found[2]), text)
    text = re.sub(r"\b(s?he)'s(?= (?:been|had|got|applied)\b)", r"\1've", text, flags=re.I)
    text = re.sub(r"\b(s?he)'s", r"\1're", text, flags=re.I)
    return re.sub(rf"\b{GENDERED}\b", _neutral, OBJECT_HER.sub("them", text), flags=re.I)


def _people(pair: re.Match[str]) -> str:
    start = re.sub(r"(?:frat )?(?:(?:wo)?men|guys|ladies|boys|girls)$", "", pair[0], flags=re.I)
    return f"{start.rstrip()} people"


def _neutral(word: re.Match[str]) -> str:
    neutral = NEUTRAL_WORDS.get(word[0].lower(), word[0])
    return neutral.capitalize() if word[0][0].isupper() else neutral
