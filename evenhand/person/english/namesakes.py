"""A word that merely equals a person's name, as in "May 2019" and "Brown University"."""

import re

from evenhand.person.english.agreement import ADVERBS, MODALS, PAST
from evenhand.person.english.words import WEEKDAY, starts_sentence, whole_words

_NEARBY = 40
_MONTHS = {"april", "may", "june", "august", "jan", "march"}
_ADJECTIVES = "young|long|little|short|small|strong|good|best|white|black|rich"
# Names that also open sentences as ordinary words: "Will follow up", "Grant writing".
_ORDINARY = whole_words(
    "will|may|grant|mark|bill|page|hope|faith|chase|rose|drew|pat|sue|rob|art|ray|dawn|joy|summer",
    f"{_ADJECTIVES}|brown|green|gr[ae]y|price",
    "cook|baker|carpenter|porter|hunter|mason|fields?|park|hall|bell|wood|stone|law|love|read",
    "he|do|an|so|can|man|day|march|case|cash|key|low|west|north|south|east|major",
)
_BEFORE_A_MONTH = re.compile(
    r"(?:\d(?:st|nd|rd|th)?(?: of)?|\b(?:in|since|until|till|last|next|this|every|early|late|mid"
    r"|through|during|before|after|by|from|(?:end|start|as) of))[ -]\Z",
    re.I,
)
_AFTER_A_MONTH = re.compile(r"\.?,?[ /-]['\u2019]?\d| ?(?:to|and|-|\u2013) ?[A-Z][a-z]+ \d")
# What may stand beside a name with a capital, and not be part of a longer one.
_BESIDE_A_NAME = re.compile(
    r"(?:i|i.m|dear|hi|hello|thanks|patient|pt|applicant|candidate|borrower|client|name|resume|cv|page"
    rf"|dob|mrn|age|jr|sr|re|{WEEKDAY}|today|yesterday|and|but|so"
    r"|when|while|if|as|since|after|before|although|because|for|with|to|in|per|then|now|also|both"
    r"|later|once|unlike|under|has|is|was|does|did|can|should|what|how|why|call|ask|tell|meet|hire"
    r"|contact|\w+ed|\w+ing|\w+ly)",
    re.I,
)
_WORD_BEFORE = re.compile(r"([A-Z][\w'\u2019]*) (of |& )?\Z")
_WORD_AFTER = re.compile(r"(?:['\u2019]s)? (?:& )?([A-Z]\w*)(?![\w:])")
# "J.P. *Morgan*", "University of Texas at *Austin*"
_AFTER_A_NAMES_START = re.compile(r"\b[A-Z]\. ?[A-Z]\. \Z|\bof [A-Z]\w+(?: at|,) \Z")
# "Skills: Python, *Ruby*, Go"
_BEFORE_IN_A_LIST = re.compile(r"(?:(?i:skills|languages|tools): |[A-Z][\w+#]*, )\Z")
_AFTER_IN_A_LIST = re.compile(r", (?:and )?[A-Z]| on [A-Z]| and [A-Z][\w+#]*\.?$", re.M)
# "Young engineers look up to him"
_DESCRIBES_PEOPLE = re.compile(rf"(?:{_ADJECTIVES}) \w+(?:eers|ors|ents) \w", re.I)
_STATE = re.compile(r", (?:[A-Z]{2}|D\.C\.)(?!\w)")
# "Seattle, *Washington*"
_STATES = whole_words("washington|georgia|virginia|montana|indiana")
_AFTER_A_TOWN = re.compile(r"\b[A-Z][a-z]+, \Z")
# "Engineer at *Ford*", "5 years of *Ruby*"
_BEFORE_A_FIRM_OR_SKILL = re.compile(
    r"\b(?:(?:\w+(?:er|or|ist|ian|ant|yst)|intern|work\w*|years?|job) at|years? of"
    r"|(?:experience|skilled|proficient|fluent) in) \Z",
    re.I,
)
_PREDICATE = re.compile(
    rf"['\u2019]s?\b|\s*(?:[,.:;!?)*]|$)"
    rf"|\s(?:(?:{ADVERBS}) )*(?:and|{MODALS}|{PAST}"
    r"|(?!this|\w+(?:tions|ments|als|ss)\b)\w+s(?!\s(?:are|were|have)\b))(?:n.t)?\b",
    re.M,
)


def is_namesake(text: str, start: int, end: int, *, is_first: bool) -> bool:
    """Say whether the first or last name that stands alone at this place means something else."""
    word = text[start:end]
    before = text[max(0, start - _NEARBY) : start]
    after = text[end : end + _NEARBY]
    is_month = _BEFORE_A_MONTH.search(before) or _AFTER_A_MONTH.match(after)
    if (word.lower() in _MONTHS and is_month) or _STATE.match(after):
        return True
    if _STATES.fullmatch(word) and _AFTER_A_TOWN.search(before) and not re.match(" [a-z]", after):
        return True
    if _BEFORE_A_FIRM_OR_SKILL.search(before) and not after.startswith(("'", "\u2019")):
        return True
    if (later := _WORD_AFTER.match(after)) and not _is_loose_after(later[1]):
        return True
    if earlier := _WORD_BEFORE.search(before):
        # "Tom Brown called" has a namesake, and "Send Ana the forms" hasn't.
        opens = is_first and earlier[1].istitle() and starts_sentence(text, start - len(earlier[0]))
        if _is_joined(earlier) and not opens:
            return True
    if word in ("He", "She", "His", "Her") or _AFTER_A_NAMES_START.search(before):
        return True
    if _BEFORE_IN_A_LIST.search(before) and _AFTER_IN_A_LIST.match(after):
        return True
    if before.endswith(("at ", "from ")) and re.search(rf"{re.escape(word)} (?:Univ|Coll)", text):
        return True
    is_first_word = starts_sentence(text, start) or before.endswith((": ", "| ", "; ", "\n"))
    if is_first_word and _DESCRIBES_PEOPLE.match(word + after):
        return True
    return bool(_ORDINARY.fullmatch(word)) and is_first_word and not _PREDICATE.match(after)


def _is_loose_after(word: str) -> bool:
    """Say whether the word is no part of a name. "Engineering" after a name makes a firm."""
    return bool(_BESIDE_A_NAME.fullmatch(word)) and not word.endswith(("ing", "ed", "ly"))


def _is_joined(earlier: re.Match[str]) -> bool:
    if earlier[2] == "of ":
        return earlier[1] in ("University", "College", "State", "City", "Bank", "Port")
    return not _BESIDE_A_NAME.fullmatch(earlier[1])
