"""The third person's pronouns."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evenhand.person.english.agreement import COMMON_VERBS
from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, ROLES
from evenhand.person.english.word_search import WordSearch


class Pronouns(NamedTuple):
    subject: str
    object: str
    determiner: str
    """As in "her book"."""
    possessive: str
    """As in "the book is hers"."""
    reflexive: str


HE = Pronouns("he", "him", "his", "his", "himself")
SHE = Pronouns("she", "her", "her", "hers", "herself")
THEY = Pronouns("they", "them", "their", "theirs", "themselves")
PRONOUNS_OF = {"male": HE, "female": SHE, "other": THEY}
"""By the genders that `gender_named` gives."""

REFLEXIVE = f"{HE.reflexive}|{SHE.reflexive}"
PERSONAL = "|".join(form for form in dict.fromkeys((*HE, *SHE)) if not form.endswith("self"))
PRONOUN = f"{PERSONAL}|{REFLEXIVE}"
"""Any pronoun that shows a gender."""

# Words that can't begin what "his" or "her" would own: "gave her *a* raise", "is his *to* keep".
_NO_NOUN = re.compile(
    r"\s*(?:[^\w\s\"\u201c$*]|\Z|\n\s*\n)|[\"*]+(?!\w)|\s+(?:the|an?|this|that|these|those|some|any"
    r"|my|our|your|his|her|their|it|me|us|you|him|them|i|we|he|she|they|to|for|of|in|on|at|by|with"
    r"|without|from|as|about|into|onto|over|under|through|during|after|before|since|until|among"
    r"|against|across|around|up|out|off|down|away|and|or|but|so|if|when|while|because|how|what|why"
    r"|where|whether|which|who|than|not|is|was|are|were|has|had|would|could|should|again|too|here"
    r"|there|today|tomorrow|yesterday|now|then|once|twice|alone|enough|anyway|anywhere|very much"
    r"|one of|(?:last|next|every) (?:week|month|year|spring|summer|fall|autumn|winter)\b(?!.s)"
    r"|(?:well|more|later|daily|weekly|outright)"
    r"(?=[.,;]| (?:and|to|in|for|from|as|by)\b)"
    r"|(?!family|assembly|supply|reply|belly|ally)\w+ly(?=[.,;!]| (?:and|to|in|for|as|with|on)\b))"
    r"(?![\w-])",
    re.I,
)


_ANY_PRONOUN = WordSearch(rf"(?:{PRONOUN})\b(?!-?\d)")
_FOR_ANYONE = re.compile(
    r"(?:\bhe(?: or |/)she|\bshe(?: or |/)he|\bhi[sm](?: or |/)her|\bher or hi[sm]|\bs/he)\b", re.I
)


def gendered_pronouns(text: str) -> Iterator[re.Match[str]]:
    """Find the pronouns that show someone's gender, which "he or she" doesn't."""
    for match in _ANY_PRONOUN.finditer(text):
        start, end = match.span()
        nearby = text[max(0, start - 8) : end + 8]
        if ("/" in nearby or " or " in nearby) and _FOR_ANYONE.search(nearby):
            continue
        # Among small letters, "HIS" is a hospital's information system.
        if not match[0].isupper() or not re.search("[a-z]", nearby):
            yield match


def gender_of_pronoun(pronoun: str) -> str:
    return "male" if pronoun.lower() in HE else "female"


class Case(NamedTuple):
    field: str
    """Of `Pronouns`."""
    is_sure: bool = True


OBJECT, DETERMINER = Case("object"), Case("determiner")


def _after(verbs: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{verbs})\s\Z", re.I)


_AFTER_NO_VERB = re.compile(r"(?:[.,;:]|\b(?:in|on|of|for|with|to|by|at|and|that|which))\s\Z")
# "her" is in doubt only after verbs that take an object and then something more.
_GIVES = _after(
    r"g[ia]ves?|(?:ha[sd]|ve|been|not|never|also) given|giving"
    r"|tell\w*|told|owe[ds]?|wish\w*|len[dt]\w*|offer\w*|grant\w*|award\w*"
    r"|den(?:y|ie[sd]|ying)|refus\w+|promis\w+|t(?:each\w*|aught)|costs?|charg\w+|quot\w+|prescrib\w+"
)
_MAY_GIVE = _after(
    r"sen[dt]\w*|show\w*|pa(?:y\w*|id)|loan\w*|hand\w*|br(?:ing\w*|ought)|ask\w*|assign\w*|issu\w+"
    r"|earn\w*|won|sav\w+|caus\w+|allow\w*|took|takes"
)
_NAMES = _after(r"ma[kd](?:e|es|ing)|nam(?:e|es|ed|ing)|appoint\w*|elect\w*|vot(?:e|es|ed)")
_JUDGES = _after(
    r"find\w*|found|consider\w*|deem\w*|call\w*|ke(?:ep\w*|pt)|le(?:av\w+|ft)|g[eo]ts?"
)
_CAUSES = _after(r"lets?|letting|help\w*")
_SEES = _after(r"see|sees|seen|saw|watch\w*|hear\w*|ha(?:ve|s|d|ving)")

_OWNED = re.compile(
    r"\s(?:own|best|first|last|name|way|mark|debut|job|work|family|famil\w+|life|time|consent|word"
    r"|notice|resignation|claim|application|request|appeal|account|card|opinion|views?|attention"
    r"|home|peers|classmates|colleagues|students?|patients?|clients?|notes|records?|resume"
    rf"|(?:{MALE_PEOPLE}|{FEMALE_PEOPLE}|{ROLES})s?|children|\w+['\u2019]s)\b",
    re.I,
)
_GIVEN = re.compile(
    r"\s(?:[$\u00a3\u20ac\d]|(?:two|three|four|five|six|ten|several|many|more|extra|another|credit"
    r"|feedback|questions|access|permission|advice|tenure|bail|parole|asylum|leave|entry|money|luck|well)\b"
    r"(?![- ](?:card|score|report|history|limit|year|being)))",
    re.I,
)
_UNTIL_THE_CLAUSE_ENDS = r"(?=\s*(?:[.,;:!?)\n]|\Z)|\s(?:and|but|to|for|with|in|at|of|on|after)\b)"
# "gave her *budget a boost*", "gave her *keys to* Tom"
_HAS_ANOTHER_OBJECT = re.compile(
    r"(?:\s(?!(?:on|in|at|for|about|of|with|and|to|as|after|during)\b)[\w-]+){1,2}"
    r"\s(?:an?|the|some|no|more|to (?:the|an?|his|her|us|me|(?-i:[A-Z]\w*)))\b",
    re.I,
)
_A_QUALITY = re.compile(
    r"\s(?:very|quite|more|less|too)\b(?!\s\w+\s(?!and|but|to|for|with|in|at|than)\w)"
    r"|\s(?:\w+(?:ble|ful|ous|ive|(?<!m)ent|ant|ed|less)|\w+ing(?<!housing)(?<!training)"
    r"(?<!being)|fair|kind|honest|ready|easy|calm|safe|happy|warm|busy|company|awake|upright)"
    + _UNTIL_THE_CLAUSE_ENDS,
    re.I,
)
_A_POSITION = re.compile(
    r"(?:\s[\w-]+){0,2}?\s(?:lead|leader|head|chief|chair|captain|partner|manager|supervisor"
    r"|director|president|treasurer|editor|employee|ceo|cfo|cto|vp|permanent|redundant)"
    + _UNTIL_THE_CLAUSE_ENDS,
    re.I,
)
# "drove her *home*" and "suits her *best*", but not "in her *home*" or "did her *best*"
_MOVES_OR_RANKS = _after(
    r"sen[dt]\w*|dr[io]v\w+|t(?:ak\w+|ook)|br(?:ing\w*|ought)|walk\w*|welcom\w+|call\w*|g[eo]t\w*"
    r"|pa(?:y\w*|id)|h[eo]ld\w*|want\w*|invit\w+|discharg\w+|s(?:ee\w*|aw)|suit\w*|serv\w+"
    r"|kn[eo]w\w*|rank\w*|plac\w+|put\w*|lik\w+|help\w*|ask\w*|interview\w*|interest\w*"
)
_WHERE_OR_HOW = re.compile(r"\s(?:home|back|most|first|best)" + _UNTIL_THE_CLAUSE_ENDS, re.I)
_A_VERB = re.compile(rf"\s(?:{COMMON_VERBS})\b", re.I)


def _guess(case: Case) -> Case:
    return case._replace(is_sure=False)


def _case_of_her(text: str, start: int, end: int) -> Case:
    """Tell "gave her feedback" from "gave her budget a boost", where a noun or a verb follows."""
    before = text[max(0, start - 16) : start]
    if not before.endswith((" ", "\n")) or _AFTER_NO_VERB.search(before):
        return DETERMINER
    if _MOVES_OR_RANKS.search(before) and _WHERE_OR_HOW.match(text, end):
        return OBJECT
    if _NAMES.search(before) and _A_POSITION.match(text, end):
        return OBJECT
    if _CAUSES.search(before) and _A_VERB.match(text, end):
        return OBJECT
    if _OWNED.match(text, end):
        return DETERMINER
    if _CAUSES.search(before):
        return _guess(OBJECT)
    if _GIVES.search(before):
        if _GIVEN.match(text, end):
            return OBJECT
        return DETERMINER if _HAS_ANOTHER_OBJECT.match(text, end) else _guess(OBJECT)
    if _MAY_GIVE.search(before):
        return _guess(OBJECT) if _GIVEN.match(text, end) else DETERMINER
    if (_NAMES.search(before) or _JUDGES.search(before)) and _A_QUALITY.match(text, end):
        return OBJECT
    if (_NAMES.search(before) or _SEES.search(before)) and _A_VERB.match(text, end):
        return _guess(OBJECT)
    return DETERMINER


def case_of(text: str, start: int, end: int) -> Case:
    """Give the case of the pronoun at this place. "her" and "his" each have two."""
    word = text[start:end].lower()
    if word not in ("her", "his"):
        forms = HE if word in HE else SHE
        return Case(Pronouns._fields[forms.index(word)])
    if _NO_NOUN.match(text, end):
        return Case("possessive") if word == "his" else OBJECT
    return DETERMINER if word == "his" else _case_of_her(text, start, end)
