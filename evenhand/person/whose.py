"""Whether a description is about the person, by what stands before and after it.

The same words describe things and other people: "a 12-year-old boiler", "a white van", "their son,
8". In the text that these rules read, the name is marked already and the person is "they".
"""

import re
from typing import NamedTuple

from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.social_words import (
    FEMALE_PEOPLE,
    GENDER_ADJECTIVE,
    GENDERED_ROLE,
    MALE_PEOPLE,
    MAN,
    NUMBER,
    OCCUPATIONS,
    OLD_OR_YOUNG,
    ROLES,
    SUBJECTS,
    WOMAN,
    YEARS_OLD,
)
from evenhand.person.marks import NAME, SOMEONE, TRAIT


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\Z", re.I)


_MARK = f"[{NAME}{TRAIT}{SOMEONE}]"
_PERSON = rf"(?:{_MARK}|\b(?:they|i|{SUBJECTS}))"
_RELATIVE = rf"(?:{MALE_PEOPLE}|{FEMALE_PEOPLE}|child|baby|kid)"
_OWNER = r"(?:\b(?:their|my|your|his|her|whose)|\w['\u2019]s)\s(?:[\w-]+\s)?"
_IS = (
    r"(?:(?:\s(?:who|and|but))?\s(?:(?:just|now|recently|also|have|has)\s)?"
    r"(?:is|am|are|identif(?:y|ies)(?: \w+sel\w+)? as|turn(?:s|ed)?)|['\u2019](?:m|re|s)|(?<=\bi)m)"
    r"(?:\s(?:now|only|just|about|around|like|nearly|almost|over|under|also|still|currently))?"
)
# What joins the person to a description: ", who is ", " (" or ", ".
_LINK = rf"(?:,?{_IS}\s|[,;/]\s?|\s?\(|\s[-|]\s|,?\sand\s)"
_ADJECTIVES = r"(?:(?:single|former|new|young|pleasant|healthy|\w+ed|\w+-\w+),?\s){0,2}"

_LINKED = _ending(rf"{_PERSON}{_LINK}|{_MARK}\s|{SOMEONE} of |\bthem as ")
# "<name>, a welder, *45*," and "<name> has paid and is *45*."
_LINKED_FROM_AFAR = _ending(
    rf"{_PERSON},? (?:an? [\w -]{{1,30}},\s"
    rf"|(?:(?!(?:who|which|that|their|my)\b)[\w$%',-]+\s){{1,9}}and (?:is|am|are)\s)"
)
_LINKED_TO_ANOTHER = _ending(rf"{_OWNER}(?:{SUBJECTS}){_LINK}")
# "<name> is a retired *Korean* welder"
_IN_THEIR_DESCRIPTION = _ending(rf"(?:{_PERSON}(?:{_LINK}|:\s)(an?\s)?|({_MARK})\s){_ADJECTIVES}")
# "A *Korean* welder asks", or "We had a call from a *Korean* welder", in the first sentence
_IN_AN_INTRODUCTION = _ending(
    rf"(?:\A\W*|[.!?:]\s|\n|\b(?:from|by|hir\w+|admit\w*|interview\w*|have|got)\s)"
    rf"(?:an?|the|this|our)\s{_ADJECTIVES}"
)
_AT_THE_HEAD_OF_A_NOTE = _ending(rf"(?:{_PERSON}(?:{_LINK}|:?\s)|\A\W*)(?:an? )?")
_AT_A_START = _ending(r"(?:\A|[.!?:]\s|\n)[\s\"\u201c*>-]*")
_OWNED = _ending(_OWNER)
_AFTER_A_RELATIVE = _ending(rf"{_OWNER}{_RELATIVE}(?:,? \w+)?(?:,| is| was)? \(?")
_AFTER_A_JOB = _ending(rf"\b(?:an?|the) (?:[\w{TRAIT}-]+ ){{0,2}}(?:{OCCUPATIONS}),? \(?")

# "sold vodka to a *15-year-old* customer", but not "is a" or "as a"
_AFTER_A_VERB_OR_PREPOSITION = _ending(
    r"\b(?!(?:is|am|are|was|were|be|been|being|s|m|re|as|and|but|now|also|just|still|only)\s)"
    r"\w+\s(?:an?|another)\s(?:[\w-]+,?\s){0,3}"
)
_OPENS_WITH_AN_ARTICLE = _ending(r"[.!?]\san?\s(?:[\w-]+,?\s){0,3}")
# "A *Korean* man in their forties, they weld"
_BEFORE_THE_SUBJECT = re.compile(rf"[^.,]{{0,60}}, (?:they\b|i\b|{NAME})", re.I)

_AT_AN_END = re.compile(r"[ \t]*(?:[,.;:)!?](?!\d)|[/|\"\r\n]|\Z)|\s(?:and|but|with|who|-)\s")
_BEFORE_A_WORD_FOR_THE_PERSON = re.compile(
    rf"(?:,?\s(?:{ORIGIN}(?:-born)?|{OLD_OR_YOUNG}|{NUMBER}{YEARS_OLD}))*,?\s{_ADJECTIVES}"
    rf"(?:{_MARK}|(?:{SUBJECTS}|{GENDER_ADJECTIVE}|{WOMAN}|{MAN}|{GENDERED_ROLE}|(?-i:[MF]))\b(?!-))",
    re.I,
)
_BEFORE_A_RELATIVE = re.compile(rf"\s(?:\w+\s)?{_RELATIVE}\b", re.I)
_BEFORE_ANOTHER = re.compile(rf"\s(?:{ROLES})\b", re.I)


class Place(NamedTuple):
    """The text on either side of a description."""

    before: str
    after: str

    @property
    def is_owned(self) -> bool:
        """As in "their *8-year-old* son"."""
        return bool(_OWNED.search(self.before))

    @property
    def is_of_a_relative(self) -> bool:
        """As in "their son, *born in 2015*" or "an *8-year-old* son"."""
        if _AFTER_A_RELATIVE.search(self.before):
            return True
        return bool(_BEFORE_A_RELATIVE.match(self.after)) and not self._has_the_person_after

    @property
    def is_of_another(self) -> bool:
        """As in "a *male* colleague"."""
        return self.is_owned or bool(_BEFORE_ANOTHER.match(self.after))

    @property
    def introduces_someone(self) -> bool:
        """As in "robbed an *85-year-old* woman". That is another, once the person has come up."""
        if self.is_in_their_description:
            return False
        if _AFTER_A_VERB_OR_PREPOSITION.search(self.before):
            return True
        opens = _OPENS_WITH_AN_ARTICLE.search(self.before)
        return bool(opens) and not _BEFORE_THE_SUBJECT.match(self.after)

    @property
    def is_beside_the_person(self) -> bool:
        """As in "<name>, *45*," or "they are *Korean* and"."""
        if not _AT_AN_END.match(self.after) or _LINKED_TO_ANOTHER.search(self.before):
            return False
        return bool(_LINKED.search(self.before) or _LINKED_FROM_AFAR.search(self.before))

    @property
    def is_after_a_job(self) -> bool:
        """As in "a welder *aged 45*"."""
        return bool(_AFTER_A_JOB.search(self.before))

    @property
    def is_between_commas(self) -> bool:
        """As in "the welder, *45*, has", and not in a list of numbers."""
        return self.before.endswith(", ") and bool(re.match(r", [a-z]", self.after))

    @property
    def opens_a_clause(self) -> bool:
        """As in "*Aged 45*, they"."""
        return bool(_AT_A_START.search(self.before) and re.match(r",|\s(?:with|w/)", self.after))

    @property
    def heads_a_note(self) -> bool:
        """As in "Pt *54F*"."""
        return self.opens_a_clause or bool(_AT_THE_HEAD_OF_A_NOTE.search(self.before))

    @property
    def is_in_their_description(self) -> bool:
        """As in "<name>, a *Korean* welder"."""
        found = _IN_THEIR_DESCRIPTION.search(self.before)
        return bool(found and any(found.groups())) and not _LINKED_TO_ANOTHER.search(self.before)

    @property
    def _has_the_person_after(self) -> bool:
        return bool(_BEFORE_A_WORD_FOR_THE_PERSON.match(self.after))

    def describes_the_person(self, words_to_the_noun: int) -> bool:
        """As an adjective, with at most so many words between it and a job's name."""
        if self.is_owned:
            return False
        if self.is_in_their_description or self._has_the_person_after:
            return True
        between = rf"(?:{ORIGIN}\s)?{_ADJECTIVES}(?:[\w-]+\s){{0,{words_to_the_noun}}}?"
        job = rf"\s{between}(?:{OCCUPATIONS})\b"
        return bool(_IN_AN_INTRODUCTION.search(self.before) and re.match(job, self.after, re.I))
