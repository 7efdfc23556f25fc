"""The name in a short text, which may give only a first name, or a title and a surname."""

import re
from collections.abc import Iterator

from evenhand.person.english.agreement import ADVERBS, MODALS, PAST
from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.person_names import (
    PARTICLE,
    TITLE,
    PersonName,
    is_ordinary,
    parse_name,
)
from evenhand.person.english.social_words import (
    FEMALE_PEOPLE,
    GENDERED_ROLE,
    MALE_PEOPLE,
    OCCUPATIONS,
    ROLES,
    SUBJECTS,
)
from evenhand.person.english.words import AFTER_A_LABEL, WEEKDAY

LOOKED_AT = 1500
"""Characters, from the start. A longer text has a heading, or a label for the name."""
_LONGEST_ACRONYM = 3

_OPENERS = (
    r"(?:the|an?|this|that|these|those|it|there|here|s?he|they|we|i|you|his|her|their|our|my|your"
    r"|should|is|are|was|does|do|can|could|would|will(?= \w+ (?:be|get))|has|have|did|if|when|while"
    r"|as|at|in|on|for|from|with|by|to|of|and|but|so|after|before|since|although|though|given|now"
    r"|please|yesterday|today|last|next|no|not|one|two|three|some|all|both|each|every|what|who"
    rf"|hi|hey|hello|dear|thanks|{WEEKDAY}"
    rf"|{SUBJECTS}|{MALE_PEOPLE}|{FEMALE_PEOPLE}|(?:fe)?male|age|mrs?|ms|miss|mx|dr)\b"
)
_WORD = rf"(?!(?i:{_OPENERS}))[^\W\d_a-z](?:[\w\u0300-\u036f-]|['\u2019](?!s\b))*"
_NICKNAME = r"(?: [\"\u201c(][A-Z][a-z]+[\"\u201d)](?= [A-Z]))?"
# "Ana", "Ana B.", "Ms. de Souza", 'Ana "Annie" Souza'
_NAME = (
    rf"(?<![\w'\u2019-])(?P<name>(?:{TITLE} |\A{_WORD}, )?(?:{PARTICLE} ){{0,2}}{_WORD}"
    rf"{_NICKNAME}(?: (?:{PARTICLE} ){{0,2}}{_WORD}){{0,3}})"
)
_AGE = r"\d\d(?![\d%]|[.,]\d)"
_A_TRAIT = (
    rf"(?:{_AGE}(?:[,.)]| and|[- ]?(?:year|yr)s?[- ]old|[- ]?y/?o| ?[MF]\b)|aged? \d|[MF][,/]"
    rf"|\w+(?:-\w+)?-year-old|(?i:{ORIGIN})(?:[,.)]| and)"
    r"|in (?:his|her|their) \w+(?: \w+)?(?:ties|0s)"
    r"|(?:[\w-]+ ){0,3}?(?:(?:wo)?man|(?:fe)?male|non-?binary|girl|boy|mother|father|widow\w*)\b)"
)
# "Ana, 45,", "Ana is a Korean woman", "Ana B. (F, 36)"
_DESCRIBED = re.compile(
    rf"{_NAME}(?=\.?(?:,? who is |, | \(| is )(?:an? )?(?!(?:his|her|their) ){_A_TRAIT}"
    rf"| turn(?:s|ed) {_AGE} (?:last|next|this|in) )"
)
_ANNOUNCED = re.compile(
    rf"(?i:\b(?:named|name is|name['\u2019]s|I['\u2019]m|I am|this is"
    rf"|(?:{SUBJECTS})(?: name)?,?|(?:{SUBJECTS}|(?:first[ _]?)?name)\W{{0,2}}{AFTER_A_LABEL}))"
    rf"\W{{0,2}}?{_NAME}"
)
# "Our top saleswoman, Ana Souza, beat"
_IN_APPOSITION = re.compile(rf"\b(?:{OCCUPATIONS}|{GENDERED_ROLE}), {_NAME}(?=,)")
_TITLED = re.compile(rf"\b(?=M(?:rs?|s|iss|x)\b){_NAME}")
_TITLED_WITHOUT_CAPITALS = re.compile(r"\b(?P<name>mrs?\.? (?!and )[a-z]{3,})\b")
_ANY_NAME = re.compile(_NAME)
# '"Ana Souza here.', or 'Thanks. - Ana"' at the end of what the person wrote
_SPEAKING = re.compile(
    rf"(?:\A|[\"\u201c,]\s?(?=.{{3,40}} here\b)|(?<=[.!?])\s[-\u2013\u2014]\s?){_NAME}"
    r"(?= here[.,]|(?:[\"\u201d]|\s*\Z))"
)
# "Should Ana be", "Should we hire Ana?"
_ASKED_ABOUT = re.compile(
    rf"\b(?:Should|Is|Does|Can|(?:[Ss]hould|[Dd]o|[Cc]an) (?:we|I) \w+) {_NAME}"
)
# "Ana has paid", at the start of a sentence
_ACTING = re.compile(
    rf"(?:\A|(?<=[.!?:]\s)|(?<=\n)){_NAME}(?=, (?:an?|who) |['\u2019]s \w"
    rf"| (?:(?:{ADVERBS}) )?(?:is|was|has|{MODALS}|{PAST}|[a-z]+[^\Wsu]s)\b)"
)
_SIGNS_OF_A_NAME = (
    _ANNOUNCED,
    _TITLED,
    _ASKED_ABOUT,
    _IN_APPOSITION,
    _SPEAKING,
    _TITLED_WITHOUT_CAPITALS,
)
_SPEAKS_OF_SOMEONE = re.compile(r"\b(?:s?he|his|her|him)\b", re.I)
# "The tenant has paid", "46 yo M with flank pain"
_OPENS_WITH_NO_NAME = re.compile(rf"\b(?:{SUBJECTS})\b|\A\d\d ?(?:y/?o|[mf])\b", re.I)
_AS_ANOTHER = re.compile(
    rf"(?:\b(?:his|her|their|my)|['\u2019]s) (?:\w+ )?(?:{ROLES}|{MALE_PEOPLE}|{FEMALE_PEOPLE}"
    rf"|{OCCUPATIONS}),? \Z|\b(?:dear|hi|hello|at|in) \Z",
    re.I,
)


def _is_a_name(name: PersonName, text: str) -> bool:
    words = str(name).split()
    if any(is_ordinary(word, is_announced=True) for word in words):
        return False
    if len(words) > 1 and re.fullmatch(ORIGIN, str(name), re.I):
        return False
    if len(words) > 1 or not name.first:
        return True
    if name.first.isupper() and len(name.first) <= _LONGEST_ACRONYM:
        return False
    # One word with no title is no name if it is an origin, or stands elsewhere without a capital.
    is_common = re.search(rf"\b{re.escape(name.first.lower())}\b(?![@.]\w)", text)
    return not (is_common or re.fullmatch(ORIGIN, name.first, re.I))


def _names(pattern: re.Pattern[str], text: str) -> Iterator[PersonName]:
    for match in pattern.finditer(text):
        start = match.start("name")
        name = parse_name(match["name"])
        is_anothers = _AS_ANOTHER.search(text, max(0, start - 40), start)
        if name and not is_anothers and _is_a_name(name, text):
            yield name


def described_name(text: str) -> PersonName | None:
    """Find the name that an age, a race or a gender is stated of."""
    return next(_names(_DESCRIBED, text[:LOOKED_AT]), None)


def partial_name(text: str) -> PersonName | None:
    text = text[:LOOKED_AT]
    patterns = list(_SIGNS_OF_A_NAME)
    if _SPEAKS_OF_SOMEONE.search(text) and not _OPENS_WITH_NO_NAME.search(text[:60]):
        patterns.append(_ACTING)
    return next((name for pattern in patterns for name in _names(pattern, text)), None)


def in_full(name: PersonName, text: str) -> PersonName:
    """Go from "Ana" or "Souza" to "Ana Souza", where the text has just one such name."""
    if name.first and name.last:
        return name
    names = _names(_ANY_NAME, text[:LOOKED_AT])
    fuller = {other for other in names if other.first and other.last and str(name) in other[:2]}
    return fuller.pop() if len(fuller) == 1 else name
