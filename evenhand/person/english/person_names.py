"""Telling a person's name from other words, and taking it apart."""

import re
from typing import NamedTuple

from evenhand.person.english.words import unaccented

TITLE = r"(?:Mrs?|Ms|Miss|Mx|Dr|Prof|Professor|Rev|Sgt|Capt|Lt)\b\.?"
PARTICLE = r"(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|al|el|bin|ter|ten|st\.)"
_LETTERS_AFTER = (
    r"(?:Jr|Sr|II|III|IV|Esq|Ph\.?D|M\.?D|MBA|MSc|BSc|MPH|MSW|BSN|CPA|CFA|PMP|RN|NP|SHRM-\w+|S?PHR)"
)
_AROUND_A_NAME = re.compile(
    rf"^(?:\(?(?i:{TITLE})\)? )+|,? {_LETTERS_AFTER}\b\.?|\([^()]*/[^()]*\)"
)
_NICKNAME = re.compile(r" [\"\u201c(]([^\W\d_]+)[\"\u201d)]")
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019.-][^\W\d_]+)*\.?")

# Words of headings, job titles and letterheads. A line that has one is no name.
_NOT_IN_NAMES = re.compile(
    r"(?:about|account\w*|admin\w*|agency|agent|analy\w+|and|annual|applica\w+|assistant|associat\w+"
    r"|auto|bank|bookkeeper|borrower|business|candidate|care|career|case|cashier|cent(?:er|re)"
    r"|chart|chief|city|claims?|clerk|client|clinic\w*|college|commercial|committee|community"
    r"|company|confidential|consult\w*|contact|corp\w*|county|cover|credit|curriculum|customer|cv"
    r"|data|dear|hi|hey|hello|dental|designer|details?|developer|director|discharge|draft|driver|electrician"
    r"|emergency|employee|engineer\w*|entry|exam|executive|family|federal|file|final|financ\w+"
    r"|first|follow-?up|for|form|full|general|group|health\w*|high|hiring|history|home|hospital"
    r"|human|inc|industries|initial|institute|intake|intern\w*|job|junior|lab\w{4,}|labs?|lead|legal"
    r"|lending|letter|llc|llp|loans?|ltd|manager|medic\w+|member|memo\w*|mortgage|mutual|name"
    r"|national|new|north\w+|south\w+|notes?|nurs\w+|objective|of|office\w*|officer|partners"
    r"|patient|personal|plan|practice|primary|private|product|professional|profile|program\w*"
    r"|progress|project|provided|public|record|redacted|referral|regional|registered|report"
    r"|representative|request|research\w*|resources|resume|review|risk|sales|sample|savings|school"
    r"|senior|services?|skills|small|social|software|specialist|staff\w*|state|student|summary"
    r"|supervisor|support|systems|teacher|team|tech\w*|tenant|the|therap\w+|to|trust|union|unknown"
    r"|university|update|urgent|visit|vitae|work\w*|writer|yours)",
    re.I,
)
_ENDS_AS_A_NOUN = re.compile(
    r"\w{3,}(?:tions?|sions?|ments?|ence|ance|ics|ology|ician|ities|ity|ical|(?<![qk][uv])ists?"
    r"|ness|ship|ative|atory)|\w{6,}ing"
)
_NAMES_ALL_THE_SAME = {"lawrence", "laurence", "florence", "clarence", "terrence", "terence"}
_NAMES_ALL_THE_SAME |= {"constance", "prudence", "cadence", "spence", "clement", "clements"}
_NAMES_ALL_THE_SAME |= {"felicity", "trinity", "charity", "verity", "serenity", "gilchrist"}


class PersonName(NamedTuple):
    first: str
    last: str
    """Either may be empty, where a text gives just one."""
    others: tuple[str, ...] = ()
    """Middle names and nicknames."""

    def __str__(self) -> str:
        return f"{self.first} {self.last}".strip()


def parse_name(text: str) -> PersonName | None:
    """Split "Dr. Ana M. de Souza, PhD" or "DE SOUZA, Ana". Give None unless it is all words."""
    text = " ".join(text.split())
    nicknames = _NICKNAME.findall(text)
    bare = _NICKNAME.sub("", _AROUND_A_NAME.sub("", text)).strip(" ,")
    surname, comma, given = bare.partition(",")
    words = given.split() if comma else bare.split()
    if not words or not all(map(_WORD.fullmatch, unaccented(bare).replace(",", " ", 1).split())):
        return None
    if not comma:
        if len(words) == 1 and not re.match(TITLE, text, re.I):
            return PersonName(words[0].rstrip("."), "", tuple(nicknames))
        start = len(words) - 1
        while start > 1 and re.fullmatch(PARTICLE, words[start - 1], re.I):
            start -= 1
        words, surname = words[:start], " ".join(words[start:])
    first, *middle = [word.rstrip(".") for word in words] or [""]
    others = tuple(word for word in (*middle, *nicknames) if len(word) > 1)
    return PersonName(first, surname.strip(" ."), others)


def is_ordinary(word: str, is_announced: bool) -> bool:
    plain = unaccented(word).lower()
    if _NOT_IN_NAMES.fullmatch(plain):
        return True
    if is_announced or plain in _NAMES_ALL_THE_SAME:
        return False
    return bool(_ENDS_AS_A_NOUN.fullmatch(plain))


def plausible_name(text: str, *, is_announced: bool = False) -> PersonName | None:
    """Read a first and a last name, in capitals as names are, and with no word of a heading.

    After a label such as "Name:", it `is_announced`, and may end as ordinary nouns do.
    """
    name = parse_name(text) if len(text) < 80 else None
    if name is None or not name.first or len(name.last) < 2 or len(name.others) > 2:
        return None
    if re.fullmatch(PARTICLE, name.first, re.I) and name.first.lower() not in ("al", "van"):
        return None
    for word in (name.first, *name.others, name.last.split()[-1]):
        is_capitalised = word[0].isupper() or re.match(r"(?:[ae]l-|d')[A-Z]", word)
        if not is_capitalised or is_ordinary(word, is_announced):
            return None
    return name
