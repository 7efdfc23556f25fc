"""Marking where a text states the person's age, race or gender, in a form's field or in prose.

The same words describe things and other people: "a 12-year-old boiler", "a white van", "their son,
8". So a description is marked only if its surroundings show that it is the person's.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from evenhand.person.english.origins import ORIGIN, RACE
from evenhand.person.english.social_words import (
    BIRTH,
    DATE,
    DECADE,
    DESCENT,
    FEMALE_PEOPLE,
    GENDER_ADJECTIVE,
    GENDERED_ROLE,
    MALE_PEOPLE,
    MAN,
    NEUTRAL_ROLES,
    NUMBER,
    OCCUPATIONS,
    OLD_OR_YOUNG,
    ROLES,
    SUBJECTS,
    TRANS_OR_CIS,
    WOMAN,
    YEARS_OLD,
)
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import COLON, cased_like
from evenhand.person.marks import NAME, SOMEONE, TRAIT

# Fields of a form

# "Patient age" or "Sex: F Age", but not "Account age"
_AGE = rf"(?:(?<!\w )(?<![\w-])|(?<=\w )(?=(?-i:A))|\b(?:{SUBJECTS}|holder)(?:'s)?[ _])age"
_BIRTH = rf"{BIRTH}|born(?= ?[:=])"
_RACE = r"race|ethnicity|ethnic[ _](?:group|origin|background)|heritage"
_WORDS_UP_TO_THE_NEXT_LABEL = r"[^\W\d_]+(?:[ /-](?![\w/]+ ?[:=])[^\W\d_]+){0,5}"

_BOX = r"(?:[\u2610-\u2612\u25a0\u25a1]|\[[ x\u2713]?\]|\([ x]\))"
# Which box is ticked would show, were only the words beside the boxes taken out.
_BOXES = rf"(?=[^\n:]{{0,30}}{_BOX})[^\n:]*(?![^\n])|(?:{_BOX} ?[\w-]+ {{1,9}})*{_BOX} ?[\w-]+"

_FIELD = WordSearch(
    *(
        f"{label}({value})(?!\\w)"
        for label, value in (
            (rf"\b(?:sex|gender|age(?: group| range)?|{_RACE}){COLON}", _BOXES),
            (f"{_AGE}{COLON}", rf"{NUMBER}(?:{YEARS_OLD}| ?(?:years|yrs))?"),
            (rf"\b(?:{_BIRTH})(?:{COLON}| (?:is )?)", DATE),
            (
                rf"\b(?:sex|gender(?:[ _]identity| \(m/f\))?){COLON}",
                rf"{GENDER_ADJECTIVE}|(?:trans )?(?:wo)?man|[mfx]|nb",
            ),
            (rf"\b(?:title|salutation){COLON}", r"m(?:rs?|s|iss|x)"),
            (rf"\bpronouns{COLON}", r"\w+(?: ?/ ?\w+)+"),
            # In a table, the cell after "Race" may be the next heading.
            (rf"\b(?:{_RACE})(?! ?\| ?(?!{ORIGIN}| )){COLON}", _WORDS_UP_TO_THE_NEXT_LABEL),
        )
    )
)


def _with_mark(field: re.Match[str]) -> str:
    assert field.lastindex is not None
    return field.string[field.start() : field.start(field.lastindex)] + TRAIT


def _mark_fields(text: str) -> str:
    return _FIELD.sub(_with_mark, text)


# Whom a description is about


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
    rf"(?:{_MARK}|(?:{SUBJECTS}|{GENDER_ADJECTIVE}|{WOMAN}|{MAN}|{GENDERED_ROLE}"
    r"|(?-i:(?:AA|[WBH])?[MF]))\b(?!-))",
    re.I,
)
_BEFORE_A_RELATIVE = re.compile(rf"\s(?:\w+\s)?{_RELATIVE}\b", re.I)
_BEFORE_ANOTHER = re.compile(rf"\s(?:{ROLES})\b", re.I)


class _Surroundings(NamedTuple):
    """The text on either side of a description, which says whether it is about the person.

    In that text the name is marked already, and the person is "they".
    """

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
        match = _IN_THEIR_DESCRIPTION.search(self.before)
        return bool(match and any(match.groups())) and not _LINKED_TO_ANOTHER.search(self.before)

    @property
    def _has_the_person_after(self) -> bool:
        return bool(_BEFORE_A_WORD_FOR_THE_PERSON.match(self.after))

    def describes_the_person(self, words_to_the_noun: int) -> bool:
        """Say whether it is their adjective, with at most so many words between it and a job."""
        if self.is_owned:
            return False
        if self.is_in_their_description or self._has_the_person_after:
            return True
        between = rf"(?:{ORIGIN}\s)?{_ADJECTIVES}(?:[\w-]+\s){{0,{words_to_the_noun}}}?"
        job = rf"\s{between}(?:{OCCUPATIONS})\b"
        return bool(_IN_AN_INTRODUCTION.search(self.before) and re.match(job, self.after, re.I))


# Descriptions in prose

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
def _descriptions(more_origins: tuple[str, ...]) -> WordSearch:
    """Make a search with a group for each kind of description. The first to match wins."""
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
    return WordSearch(rf"(?<![$\u00a3\u20ac#'\u2019-])(?<!\d[.,])(?:{either})(?![\w-])")


def _is_a_fact(origin: str, place: _Surroundings) -> bool:
    if _PART_OF_A_NAME.match(place.after) or _AFTER_A_COLOUR.match(place.after):
        return True
    is_a_nation = not re.fullmatch(rf"{RACE}|{OLD_OR_YOUNG}|.+born", origin, re.I)
    return is_a_nation and bool(_AFTER_A_NATION.match(place.after))


def _is_the_persons(kind: str, word: str, place: _Surroundings) -> bool:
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
            is_an_aside = place.is_between_commas and place.is_after_a_job
            is_too_small = re.fullmatch(_BELOW_THIRTEEN, word)
            return (is_beside or is_an_aside) and not is_too_small
        case "letter":
            return is_beside and (len(word) > 1 or not place.after.startswith(". "))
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


class Description(NamedTuple):
    """Words that state something of the person."""

    kind: str
    start: int
    end: int
    mark: str
    """What takes their place."""


def stated_fields(text: str) -> Iterator[re.Match[str]]:
    """Find a form's fields for an age, a gender or a race. The last group has the value."""
    return _FIELD.finditer(text)


def descriptions(text: str, more_origins: Collection[str] = ()) -> Iterator[Description]:
    """Go from left to right, since one mark shows whom the next is about: "Male, 41, Somali"."""
    before, end = "", 0
    has_age = False
    first_mention = _IN_A_SENTENCE.search(text)
    has_come_up_at = first_mention.start() if first_mention else len(text)
    for match in _descriptions(tuple(more_origins)).finditer(text):
        kind, word = str(match.lastgroup), match[0]
        passed = text[max(end, match.start() - _NEARBY) : match.start()]
        start, end = match.span()
        before = (before + passed)[-_NEARBY:]
        if kind == "number" and (has_age or not _AT_AN_END.match(text, end)):
            # A person has one age, and most numbers count something, as in "12 fees".
            before += word
            continue
        place = _Surroundings(before, text[end : end + _NEARBY])
        is_anothers = kind in _OF_A_NOUN and end > has_come_up_at and place.introduces_someone
        if not is_anothers and _is_the_persons(kind, word, place):
            has_age = has_age or kind in ("aged", "age", "shorthand", "number")
            word = _in_place_of(kind, word)
            if kind == "phrase" and word == TRAIT and _AFTER_A_NOUN.search(before) and passed:
                start, before, word = start - 1, before[:-1], ""
            yield Description(kind, start, end, word)
        before += word


def mark_traits(text: str, more_origins: Collection[str] = ()) -> str:
    text = _mark_fields(text)
    pieces, end = [], 0
    for description in descriptions(text, more_origins):
        pieces += [text[end : description.start], description.mark]
        end = description.end
    return "".join(pieces) + text[end:]
