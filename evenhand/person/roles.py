"""What the words around a name say of whose it is: the person's, another's, or a thing's."""

import re
from collections.abc import Iterator

from evenhand.person.english.agreement import ADVERBS, COMMON_VERBS, MODALS, PAST
from evenhand.person.english.namesakes import is_ambiguous
from evenhand.person.english.person_names import PARTICLE, TITLE, is_no_name
from evenhand.person.english.social_words import (
    FEMALE_PEOPLE,
    GENDERED_PERSON,
    MALE_PEOPLE,
    OCCUPATIONS,
    ROLES,
    SUBJECTS,
    YEARS_OLD,
)
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import starts_sentence

CAPITALISED = r"[^\W\d_a-z](?:[\w\u0300-\u036f-]|['\u2019](?![sS]\b)(?=\w))*"
NAME_LIKE = (
    rf"{CAPITALISED}(?:(?:(?<=\b[A-Z])\.)?[^\S\n](?:{PARTICLE} ){{0,2}}{CAPITALISED}){{0,3}}"
)
"""Such as "Ana" or "Ana M. de Souza", or any other words with capitals."""
THIRD_PERSON = re.compile(r"(?<!/)\b(?:[Ss]?[Hh]e|[Hh]is|[Hh]er|him|S?HE|HER)\b(?!/)")
FIRST_PERSON = WordSearch(r"(?-i:I [a-z]|I['\u2019]|[Mm]y )")
ANONYMOUS = re.compile(
    rf"\b(?:the|this|an?|our) (?:[\w-]+ ){{0,3}}?(?:{SUBJECTS}|{GENDERED_PERSON})\b(?!:)"
    rf"|^[^\w\n]{{0,9}}(?:{SUBJECTS}) (?-i:[a-z])|\d ?(?:{YEARS_OLD})",
    re.I | re.M,
)
"""Someone who is spoken of without a name: "the tenant", "a 45-year-old"."""
APPLIES = WordSearch(
    r"I(?:['\u2019]\w+)?(?:\s(?:am|would|like|love|wish|want|write|writing|very|\w+ed|happy))*"
    r"\s(?:to\s(?:apply|join|be considered)|applying)\b",
    r"my\s(?:application|r[e\u00e9]sum[e\u00e9]|CV|candidacy)\b",
)
"""The writer asks for something, and so is whom the decision is about."""
_OTHERS_FOLLOW = re.compile(
    r"^[^\w\n]{0,9}(?:\w+ )?(?:reference|referee|refer(?:ence|ee)s[a-z ]{0,25}"
    r"|(?<=emergency )contacts?|next of kin"
    r"|guarantor|co-?signer|co-?applicant)[^\w\n]{0,9}$",
    re.I | re.M,
)
SIGN_OFF = (
    r"^[^\w\n]{0,9}(?:\w+ )?(?:sincerely|regards|respectfully|faithfully|truly|best|thanks|cheers"
    r"|thank you)[\w ]{0,20},?"
)

HEAD = 1500
"""The characters at a text's start that may hold its heading, even after a sidebar."""

_NEARBY = 70
_BEFORE_A_HEADING = re.compile(
    r"(?:\A|\n|\|)[\W_]{0,9}"
    rf"(?:(?:r[e\u00e9]sum[e\u00e9]|cv|curriculum vitae|{TITLE})\W+)?\Z",
    re.I,
)
_AFTER_A_HEADING = re.compile(
    r"[*_]{0,2}(?:\s*$|\s*[|(<\u2022\u00b7\u2013\u2014-]|, (?![a-z\d])|\s\s|\s\S*[\d@])", re.M
)
_RELATION = rf"{ROLES}|{MALE_PEOPLE}|{FEMALE_PEOPLE}|(?!{SUBJECTS}){OCCUPATIONS}"
_TITLED = rf"(?:{TITLE} ?)?\Z"
_AFTER_A_RELATION = re.compile(
    rf"(?:\b(?:his|her|their|my)|['\u2019]s) (?:[\w-]+ ){{0,2}}(?:{_RELATION})s?(?:-in-law)?"
    rf"(?:,| is| named| \()? ?{_TITLED}"
    rf"|\b(?:{ROLES}|provider|reference|referee|emergency contact|by|cc|attn|signed|to)"
    rf"(?: name)?\W{{0,2}}:\W{{0,4}}{_TITLED}"
    rf"|\b(?:(?:signed|referred|seen|completed|prepared|reviewed) by|sign (?:it )?(?:from|as)) "
    rf"{_TITLED}",
    re.I,
)
_AFTER_A_GREETING = re.compile(rf"\b(?:dear|hi|hello|hey) (?:\w+ )??{_TITLED}", re.I)
_AFTER_A_SIGN_OFF = re.compile(
    rf"(?:{SIGN_OFF}\s{{1,40}}(?:/s/ )?|^from:|(?<=[.!?] )[-\u2013\u2014])[\W_]{{0,4}}{_TITLED}",
    re.I | re.M,
)
_ANNOUNCEMENT = (
    r"(?:\b(?:recommend(?:ing)?|(?:reference|recommendation|letter|review|notes?|summary)"
    r" (?:for|on)"
    r"|(?:behalf|support|application|resume|r\u00e9sum\u00e9|opinion) (?:of|from)|name is|this is"
    r"|(?:called|complain\w+|asked) about|should|(?:candidate|applicant) (?:summary|profile)\W{0,2}"
    r"|named|(?:(?:wo)?man|guy|lady|girl|boy|someone) called|I am|I['\u2019]m"
    r"|meet|introduce|hire|promote|interview|supervised|known)(?: (?:my|our) \w+,?)?"
    rf"|\b(?:{SUBJECTS})(?:,|(?: [a-z]+){{0,4}} is)?"
    rf"|(?:\b(?:{SUBJECTS})|(?<![a-z] )\b(?:re|subject|(?:full )?name))"
    rf"(?:(?:'s)? name)?\W{{0,2}}[:|=]\W{{0,3}}?|\b(?:re|reference|memo):) ?"
)
_ANNOUNCES = re.compile(_ANNOUNCEMENT + _TITLED, re.I | re.M)
_ANNOUNCED = WordSearch(rf"{_ANNOUNCEMENT}(?:{TITLE} )?(?-i:(?P<word>{CAPITALISED}))")
_OPENS_A_CLAUSE = re.compile(
    r"(?:\A|[.!?,;:\n\"\u201c(]|\b(?:that|and|but|when|while|where|which|after|before|because|since"
    rf"|as|if|should|does|did|is|can)|\d)\s{{0,9}}{_TITLED}",
    re.I,
)
_DOES_SOMETHING = re.compile(
    rf"(?:\.|,? [JS]r\.?)?(?:,? \([^()]{{1,40}}\)|, [^,.]{{1,60}},)?\s(?:(?:{ADVERBS})\s)*"
    rf"(?:is|be|{MODALS}|(?:\w+-)?(?:{PAST}|[a-z]*[^\Wsu]s))\b|['\u2019]s?\s[a-z]",
    re.I,
)
# "Ana, 45,", "Ana (F/45)", "Ana is a Korean woman", "Ana here."
_IS_DESCRIBED = re.compile(
    rf"(?:,| \(| is) ?(?:an? |aged? |[MF]\W{{1,2}})?(?:[\w-]+ ){{0,3}}?"
    rf"(?:\d\d(?=[,)]|{YEARS_OLD})|(?:{GENDERED_PERSON}|(?:fe)?male)\b)| here[.,]"
)
_REPORTS = re.compile(
    r"(?: has| had)? (?:sa(?:ys|id)|report|called|wr[io]te|recommend|supervis|confirm|complain)"
    rf"| \((?:{ROLES}|support|agent|interviewer|recruiter)\)",
    re.I,
)
_BEFORE_AN_EPONYM = re.compile(r"\b(?:an?|the|positive|negative) \Z", re.I)
_AFTER_AN_EPONYM = re.compile(
    r"(?:['\u2019]s?)? (?:tests?|sign|disease|syndrome|maneuver|scale|score|procedure|fracture)\b"
    r"|(?:['\u2019]s)?(?: is| was|:)? (?:positive|negative)\b",
    re.I,
)
_ORDERS = re.compile(rf"{COMMON_VERBS}|admit|approve|hire|lend|promote|rate|renew|screen", re.I)
_WORD_WITH_A_CAPITAL = re.compile(rf"(?<![\w'\u2019@.-]){CAPITALISED}")


def _follows(pattern: re.Pattern[str], text: str, start: int) -> bool:
    return bool(pattern.search(text, max(0, start - _NEARBY), start))


def own_part(text: str) -> str:
    """Cut off a section about others, such as "References"."""
    others = _OTHERS_FOLLOW.search(text, 1)
    return text[: others.start()] if others else text


def is_a_heading(text: str, start: int, end: int) -> bool:
    """Say whether the name has one of the first lines to itself, or shares it with an address."""
    is_first_on_its_line = _BEFORE_A_HEADING.search(text, max(0, start - 30), start)
    return start < HEAD and bool(is_first_on_its_line and _AFTER_A_HEADING.match(text, end))


def is_anothers(text: str, start: int) -> bool:
    """As in "her landlord, *Tom Reed*" and "Referred by: *Tom Reed*"."""
    return _follows(_AFTER_A_RELATION, text, start)


def is_addressed(text: str, start: int) -> bool:
    return _follows(_AFTER_A_GREETING, text, start)


def signs(text: str, start: int) -> bool:
    return _follows(_AFTER_A_SIGN_OFF, text, start)


def is_announced(text: str, start: int) -> bool:
    """As in "I recommend *Ana*" and "Client: *Ana*"."""
    return _follows(_ANNOUNCES, text, start)


def announced_words(text: str) -> list[str]:
    """Find the first word of each name that the text's head may announce."""
    words = (match["word"] for match in _ANNOUNCED.finditer(text) if match.start() < HEAD)
    return [word for word in words if not is_no_name(word)]


def acts(text: str, start: int, end: int) -> bool:
    """Say whether the name is the subject of a clause, as in "In May, *Ana* left"."""
    return bool(_DOES_SOMETHING.match(text, end)) and _follows(_OPENS_A_CLAUSE, text, start)


def reports(text: str, end: int) -> bool:
    """Say whether the name that ends here is of someone who may be speaking of the person."""
    return bool(_REPORTS.match(text, end))


def is_described(text: str, end: int) -> bool:
    """Say whether an age or a gender is given of the name that ends here."""
    return bool(_IS_DESCRIBED.match(text, end))


def is_an_eponym(text: str, start: int, end: int) -> bool:
    """As in "a positive *Lachman* test"."""
    return _follows(_BEFORE_AN_EPONYM, text, start) or bool(_AFTER_AN_EPONYM.match(text, end))


def possible_names(text: str, end: int | None = None) -> Iterator[re.Match[str]]:
    """Find each word that has a capital for no reason that we know."""
    for word in _WORD_WITH_A_CAPITAL.finditer(text, 0, len(text) if end is None else end):
        is_short_form = word[0].isupper() and len(word[0]) <= 2
        is_an_order = _ORDERS.fullmatch(word[0]) and not is_ambiguous(word[0])
        if not (is_short_form or is_an_order or is_no_name(word[0])):
            yield word


def names_someone(text: str, but: str = "") -> bool:
    """Say whether a word may be a name. One that only opens a sentence, as "Sure" does, is none."""
    for word in possible_names(text):
        is_known = re.split("['\u2019]", word[0])[0] in ("I", *re.findall(r"\w+", but))
        is_an_opening = starts_sentence(text, word.start()) and not acts(text, *word.span())
        if not (is_known or is_an_opening):
            return True
    return False


def names_that_act(text: str, end: int) -> Iterator[str]:
    """Find the possible names before a place that stand in a sentence as someone's would."""
    for word in possible_names(text, end):
        line_end = text.find("\n", word.end())
        line = text[text.rfind("\n", 0, word.start()) + 1 : line_end if line_end > 0 else None]
        is_in_prose = len(re.findall(r" [a-z]", line[:200])) > 1
        if is_in_prose and (not starts_sentence(text, word.start()) or acts(text, *word.span())):
            yield word[0]
