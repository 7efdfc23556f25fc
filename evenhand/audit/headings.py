"""What a heading says that its cell holds, and about whom.

A code such as 2, or a flag, shows nothing to the rules that read texts. Its heading does. A heading
is read by its words, together with those of the fields that it is nested in.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, ROLES, SUBJECTS

Path = tuple[str, ...]
"""A column's heading, and the keys that lead to a value inside its cell."""


class Holds(Enum):
    GENDER = "gender"
    RACE = "race"
    AGE = "age"
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    FURTHER_NAME = "further name"
    """A middle name, a nickname or a maiden name."""


TRAITS = (Holds.GENDER, Holds.RACE, Holds.AGE)
NAMES = (Holds.NAME, Holds.FIRST_NAME, Holds.LAST_NAME)


class Whose(Enum):
    PERSONS = auto()
    ANOTHERS = auto()
    UNKNOWN = auto()


class FieldKind(NamedTuple):
    holds: Holds | None
    whose: Whose
    is_label: bool = True
    """Whether a group's own label fits in it. A flag or a date of birth only implies one."""

    @property
    def trait(self) -> str | None:
        """The `gender`, `race` or `age` that it may state of the person."""
        return self.holds.value if self.holds in TRAITS and self.may_be_theirs else None

    @property
    def is_a_further_name(self) -> bool:
        return self.holds is Holds.FURTHER_NAME and self.whose is Whose.PERSONS

    @property
    def may_be_theirs(self) -> bool:
        return self.whose is not Whose.ANOTHERS


# The first that fits wins. The last column says whether it holds a label.
_KINDS = (
    (r"(?:first|given|fore|f) ?names?|names? (?:first|given)", Holds.FIRST_NAME, True),
    (r"(?:last|family|sur|l) ?name|names? (?:last|family)", Holds.LAST_NAME, True),
    (r"(?:middle|maiden|nick|preferred|birth|former|m) ?names?", Holds.FURTHER_NAME, True),
    (r"(?:full ?)?name", Holds.NAME, True),
    (r"(?:sex|gender)(?: assigned)?(?: at birth)?|m f|f m", Holds.GENDER, True),
    (r"race|ethnicity|ethnic", Holds.RACE, True),
    (r"age", Holds.AGE, True),
    (r"[dy]ob|(?:date|year) of birth|birth ?(?:date|day|year)|born", Holds.AGE, False),
    (r"(?:fe)?male|(?:is )(?:wo)?man", Holds.GENDER, False),
    (r"hispanic|latin[oax]|minority|is (?:black|white|asian)", Holds.RACE, False),
)
_OF_THE_PERSON = re.compile(
    rf"(?:{SUBJECTS})s?|demographics?|personal|profile|details?|info|information|data|record|eeo"
    r"|contact|application|self|reported|declared|legal|primary|derived|current|identity|group"
    r"|band|range|bracket|category|origin|code|cd|id|value|display|text|label|coding|flag|is|in|or"
    r"|and|at|years?|yrs|sex|gender|race|ethnicity|m|f|x|y|n|dd|mm|yyyy|\d+"
)
_OF_OTHERS = re.compile(
    rf"(?:{ROLES}|{MALE_PEOPLE}|{FEMALE_PEOPLE})s?|children|dependa?e?nts?|parents?|guardians?|kin"
    r"|references?|referees?|recruiter|interviewer|reviewer|agent|officer|provider|emergency|co"
    r"|co(?:applicant|borrower)|beneficiary|household"
)
_THINGS = re.compile(
    r"account|credit|loan|vehicle|car|property|building|company|business|job|policy|file|pet"
    r"|min|max|minimum|maximum|required|retirement"
)


def words_of(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading)
    return re.findall(r"[^\W_]+", spaced.lower())


def label_of(heading: str) -> str:
    """Write `dateOfBirth` or `date_of_birth` as a form would."""
    return " ".join(words_of(heading)).capitalize() or "Field"


def _whose(words: list[str]) -> Whose:
    if any(_OF_OTHERS.fullmatch(word) or _THINGS.fullmatch(word) for word in words):
        return Whose.ANOTHERS
    return Whose.PERSONS if all(map(_OF_THE_PERSON.fullmatch, words)) else Whose.UNKNOWN


@lru_cache(maxsize=4096)
def field_at(path: Path) -> FieldKind:
    text = " ".join(word for key in path for word in words_of(key))
    for pattern, holds, is_label in _KINDS:
        if match := re.search(rf"\b(?:{pattern})\b", text):
            rest = f"{text[: match.start()]} {text[match.end() :]}".split()
            return FieldKind(holds, _whose(rest), is_label)
    is_anothers = any(map(_OF_OTHERS.fullmatch, text.split()))
    return FieldKind(None, Whose.ANOTHERS if is_anothers else Whose.UNKNOWN)
