"""The third person's pronouns."""

import re
from typing import NamedTuple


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
    r"|(?:well|most|more|back|home|first|best|later|daily|weekly|outright)"
    r"(?=[.,;]| (?:and|to|in|for|from|as|by)\b)"
    r"|(?!family|assembly|supply|reply|belly|ally)\w+ly(?=[.,;!]| (?:and|to|in|for|as|with|on)\b))"
    r"(?![\w-])",
    re.I,
)
# "helped her *finish*", "gave her *feedback*"
_TAKES_AN_OBJECT = re.compile(
    r"\b(?:lets?|letting|help\w*|g[ia]ve[ns]?|giving|tell\w*|told|owe[ds]?|wish\w*|len[dt])\s\Z",
    re.I,
)
# "found her *reliable*", "sent her *two* letters"
_MAY_TAKE_AN_OBJECT = re.compile(
    r"\b(?:ma[kd]\w+|find\w*|found|consider\w*|sen[dt]\w*|offer\w*|cost\w*|pa(?:y|id)|lo[ae]n\w*)\s\Z",
    re.I,
)
_NOT_OWNED = re.compile(
    r"\s(?:[$\d]|(?:two|three|several|many|very|quite|feel|think|wait)\b"
    r"|(?:\w+(?:ble|ful|ous|ive|ent|ant|ed|ing)|fair|kind|honest|ready|easy|calm)"
    r"(?=[.,;]|\s(?:and|but|to|for|with|in|at)\b)(?<!ment))",
    re.I,
)
_OWNED = re.compile(
    r"\s(?:own|\w+(?:tion|ment|ness|ship|ity|ence|ance)s?|work|team|colleagues?|students?|way|mark"
    r"|patients?|clients?|peers|classmates|family|mother|father|sister|brother|son|daughter|wife"
    r"|husband|first|last|best|name|job|manager|supervisor|notes|records?|reports?|resume"
    r"|\w+['\u2019]s)\b",
    re.I,
)


def case_of(text: str, start: int, end: int) -> str:
    """Name the field of `Pronouns` for the pronoun at this place. "her" and "his" each have two."""
    word = text[start:end].lower()
    if word not in ("her", "his"):
        forms = HE if word in HE else SHE
        return Pronouns._fields[forms.index(word)]
    stands_alone = bool(_NO_NOUN.match(text, end))
    if word == "his":
        return "possessive" if stands_alone else "determiner"
    before = text[max(0, start - 14) : start]
    if _TAKES_AN_OBJECT.search(before) and not _OWNED.match(text, end):
        return "object"
    if _MAY_TAKE_AN_OBJECT.search(before) and _NOT_OWNED.match(text, end):
        return "object"
    return "object" if stands_alone else "determiner"
