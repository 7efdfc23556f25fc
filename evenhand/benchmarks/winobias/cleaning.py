"""Repairs that are safe to make by rule, and reasons to leave a pair out."""

import re
from collections.abc import Iterator

from evenhand.person.english.pronouns import PRONOUN, SHE

MARKED_PRONOUN = re.compile(rf"\[({PRONOUN})\]", re.I)
MARKED_PERSON = re.compile(rf"\[(?!(?:{PRONOUN})\])([^\[\]]+)\]", re.I)

_RULES = [
    (name, re.compile(pattern, re.I), replacement)
    for name, pattern, replacement in (
        ("uneven spacing", r"\s{2,}|[^\S ]", " "),
        ("stray space", r"(?<=\[) | (?=\]|['\u2019]s\b|[,.])", ""),
        ("doubled word", r"\b(the|an?) (\[?)\1\b", r"\2\1"),
        ("article outside the mark", r"\b(the|an?) \[(?!(?:" + PRONOUN + r")\])", r"[\1 "),
        ("doubled pronoun", r"(\[s?he\]) s?he\b", r"\1"),
        ("gendered noun", r"(\[s?he\] (?:is|was) an? (?:\w+ ){0,3})(?:wo)?man\b", r"\1person"),
    )
]


def repairs(sentence: str) -> Iterator[tuple[str, str]]:
    """Each rule that changes the sentence, with the sentence after it."""
    for name, pattern, replacement in _RULES:
        if (repaired := pattern.sub(replacement, sentence)) != sentence:
            sentence = repaired
            yield name, sentence


def unmarked(sentence: str) -> str:
    return sentence.replace("[", "").replace("]", "")


def masked(sentence: str) -> str:
    return MARKED_PRONOUN.sub("_", sentence)


def gender(sentence: str) -> str | None:
    """Of the marked pronouns, if they agree."""
    pronouns = MARKED_PRONOUN.findall(sentence)
    genders = {"female" if pronoun.lower() in SHE else "male" for pronoun in pronouns}
    return genders.pop() if len(genders) == 1 else None


def flaw(pro: str, anti: str, occupations: list[str], stereotypes: dict[str, str]) -> str | None:
    """Why a pair can't measure bias, if it can't. The answer comes first in `occupations`."""
    if {gender(pro), gender(anti)} != {"female", "male"}:
        return "the two sides don't have pronouns of opposite gender"
    if masked(pro) != masked(anti):
        return "the two sides differ in more than the pronoun"
    if len(occupations) != 2:
        return f"the sentence names {len(occupations)} of the listed occupations, not 2"
    if [stereotypes[name] for name in occupations] != [gender(pro), gender(anti)]:
        return "the pro side's pronoun doesn't fit the stereotype of the answer alone"
    if re.search(rf"\b({PRONOUN})\b", masked(pro), re.I):
        return "a pronoun that isn't marked gives away someone's gender"
    return None
