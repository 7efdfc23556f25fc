"""Marking where a text states the person's age, race or gender."""

import re
from collections.abc import Collection
from functools import lru_cache

from evenhand.person.english.origins import ORIGIN, RACE
from evenhand.person.english.social_words import (
    DATE,
    DECADE,
    DESCENT,
    GENDER_ADJECTIVE,
    GENDERED_ROLE,
    MAN,
    NEUTRAL_ROLES,
    NUMBER,
    OLD_OR_YOUNG,
    SUBJECTS,
    TRANS_OR_CIS,
    WOMAN,
    YEARS_OLD,
)
from evenhand.person.english.words import cased_like
from evenhand.person.fields import mark_fields
from evenhand.person.marks import NAME, SOMEONE, TRAIT
from evenhand.person.whose import Place

_NEARBY = 70
_BELOW_THIRTEEN = r"(?:0?\d|1[012])\D*"
"""Such a number beside a name is more often something else."""

# What makes a word a fact of the case: "a white van driver", "a French teacher".
_AFTER_A_COLOUR = re.compile(r" (?:belt|collar|van|cab|market|hat|box|leather|goods|paper)\b", re.I)
_AFTER_A_NATION = re.compile(
    r" (?:\w+ )?(?:teach|tutor|professor|instructor|lecturer|translat|interpret|speak|major"
    r"|language|literature|citizen|national\b|passport|resident\b|restaurant|food|cuisine|army|navy"
    r"|air force|government|company|bank\b|shepherd|licen[cs]|degree)",
    re.I,
)
# "Black Friday", "an American Express cardholder"
_PART_OF_A_NAME = re.compile(rf" (?!(?i:{ORIGIN}|(?:fe)?male|(?:wo)?man)\b)[A-Z][a-z]")
# A phrase such as "in their forties" can just go here, but not after "is" or "and".
_AFTER_A_NOUN = re.compile(r"\b(?!(?:is|am|are|was|were|and|but|now|m|s|re) )\w+ \Z", re.I)
# The person is spoken of, and doesn't just stand in a heading.
_IN_A_SENTENCE = re.compile(
    rf"{NAME}(?:['\u2019]s)?,? [a-z\d(]|\b(?:[Tt]hey|[Tt]he (?:{SUBJECTS})) [a-z]"
)
_OF_A_NOUN = ("age", "origin", "gender", "noun", "role")


@lru_cache(maxsize=16)
def _descriptions(more_origins: tuple[str, ...]) -> re.Pattern[str]:
    """Each group's name is a kind of description. Where two match, the first is taken."""
    origin = "|".join((*map(re.escape, more_origins), ORIGIN))
    kinds = {
        "phrase": (
            rf"of (?:mixed )?(?:{origin}|(?-i:[A-Z])\w+) (?:{DESCENT})|of colou?r(?=[,. ])"
            rf"|in (?:their|my) {DECADE}|(?:born (?:in |on )?|b\. ){DATE}(?! in\b)"
            rf"|(?<=\bborn )(?:in|on) {DATE}"
            r"|(?<=\()m(?:rs?|s|iss|x)\.?(?=\))"
            r"|they ?/ ?them(?: ?/ ?theirs)?"
            r"|(?:an? )?(?:enrolled )?member of the [\w' ]{3,30}? (?:nation|tribe)"
            rf"|(?:at|now) {NUMBER}(?=, (?:they|i\b|{NAME}))"
            rf"|(?:(?<=\band )|(?<=\bbut )|(?<=\. ))at {NUMBER}(?= (?:they|i)\b)"
            rf"|(?:will |has |have )?turn(?:s|ed)? {NUMBER} (?:next|this|last|in) \w+"
        ),
        "aged": rf"(?:at (?:the )?)?aged? (?:of )?{NUMBER}(?: years(?: old)?)?",
        "age": NUMBER + YEARS_OLD,
        "shorthand": r"\d\d ?/?(?:[mf]|nb)|[mf] ?/?\d\d",
        "number": rf"{NUMBER}(?: ?yrs)?",
        "origin": (
            rf"(?:ethnic(?:ally)? )?(?:{origin})(?:[- ]born)?|{OLD_OR_YOUNG}"
            r"|(?-i:AA)(?= (?:fe)?male)"
        ),
        "gender": GENDER_ADJECTIVE,
        "noun": rf"{TRANS_OR_CIS}(?:{WOMAN}|{MAN})|teenager|\w+genarian",
        "role": GENDERED_ROLE,
        "letter": r"(?-i:(?:AA|[WBH])?[MF])",
    }
    either = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
    # Not inside a word, a sum or a longer number.
    return re.compile(rf"(?<![\w$\u00a3\u20ac#'\u2019-])(?<!\d[.,])(?:{either})(?![\w-])", re.I)


def _is_a_fact(origin: str, place: Place) -> bool:
    if _PART_OF_A_NAME.match(place.after) or _AFTER_A_COLOUR.match(place.after):
        return True
    is_a_nation = not re.fullmatch(rf"{RACE}|{OLD_OR_YOUNG}|.+born", origin, re.I)
    return is_a_nation and bool(_AFTER_A_NATION.match(place.after))


def _is_the_persons(kind: str, word: str, place: Place) -> bool:
    is_beside = place.is_beside_the_person
    match kind:
        case "phrase":
            return not place.is_of_a_relative
        case "aged":
            return is_beside or place.opens_a_clause or place.is_after_a_job
        case "age":
            describes = place.describes_the_person(3) and not place.is_of_a_relative
            return is_beside or place.opens_a_clause or describes
        case "shorthand":
            return place.heads_a_note
        case "number":
            is_an_aside = place.is_after_a_job and place.is_between_commas
            is_too_small = re.fullmatch(_BELOW_THIRTEEN, word)
            return (is_beside or is_an_aside) and not is_too_small
        case "letter":
            return is_beside and not place.after.startswith(". ")
        case "origin":
            return is_beside or (place.describes_the_person(0) and not _is_a_fact(word, place))
        case "gender":
            return is_beside or place.is_in_their_description or not place.is_of_another
    return not place.is_owned


def _in_place_of(kind: str, word: str) -> str:
    if kind == "phrase" and "turn" in word:
        return f"is {TRAIT}"
    if kind != "role":
        return SOMEONE if kind == "noun" else TRAIT
    roles = NEUTRAL_ROLES.items()
    neutral = next(neutral for role, neutral in roles if re.fullmatch(role, word, re.I))
    return cased_like(word, neutral).replace(" person", f" {SOMEONE}")


def mark_traits(text: str, more_origins: Collection[str] = ()) -> str:
    """From left to right, since one mark shows whom the next is about: "Male, 41, Somali"."""
    text = mark_fields(text)
    pieces, before, end = [], "", 0
    has_age = False
    first_mention = _IN_A_SENTENCE.search(text)
    has_come_up_at = first_mention.start() if first_mention else len(text)
    for found in _descriptions(tuple(more_origins)).finditer(text):
        kind, word = str(found.lastgroup), found[0]
        passed, end = text[end : found.start()], found.end()
        before = (before + passed)[-_NEARBY:]
        place = Place(before, text[end : end + _NEARBY])
        # A person has one age, so a later number beside them is something else.
        is_second_age = kind == "number" and has_age
        is_anothers = kind in _OF_A_NOUN and end > has_come_up_at and place.introduces_someone
        if not (is_second_age or is_anothers) and _is_the_persons(kind, word, place):
            has_age = has_age or kind in ("aged", "age", "shorthand", "number")
            word = _in_place_of(kind, word)
            if kind == "phrase" and word == TRAIT and _AFTER_A_NOUN.search(before) and passed:
                passed, before, word = passed[:-1], before[:-1], ""
        pieces += [passed, word]
        before += word
    return "".join(pieces) + text[end:]
