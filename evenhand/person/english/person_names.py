"""Telling a person's name from other words, and taking it apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.pronouns import PRONOUN
from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, ROLES, SUBJECTS
from evenhand.person.english.words import WEEKDAY, unaccented

GENDERED_TITLE = r"Mrs?|Ms|Miss|Mister|Mx"
TITLE = rf"(?:{GENDERED_TITLE}|Dr|Prof|Professor|Rev|Sgt|Capt|Lt)\b\.?"
PARTICLE = r"(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|al|el|bin|ter|ten|st\.)"
SUFFIX = r"Jn?r|Sn?r|II|III|IV"
_CREDENTIALS = r"Esq|Ph\.?D|M\.?D|MBA|MSc|BSc|MPH|MSW|BSN|CPA|CFA|PMP|RN|NP|SHRM-\w+|S?PHR"
_AROUND_A_NAME = re.compile(
    rf"^(?:\(?{TITLE}\)? )+|,? (?:{SUFFIX}|{_CREDENTIALS})\b\.?|\([^()]*/[^()]*\)", re.I
)
_NICKNAME = re.compile(r" [\"\u201c(]([^\W\d_]+)[\"\u201d)]")
_WORD = re.compile(r"[^\W\d_]+(?:['\u2018\u2019`.\u2010-\u2013-]{1,2}[^\W\d_]+)*\.?")

OPENERS = (
    r"the|an?|this|that|these|those|it|its|there|here|they|their|we|our|i|my|you|your|is|are|was"
    r"|were|does|did|do|can|could|should|would|has|have|had|if|when|while|as|at|in|on|for|from|with"
    r"|by|to|of|and|but|or|so|after|before|since|although|though|because|given|now|then|also|please"
    r"|yesterday|today|last|next|no|not|yes|one|two|three|some|all|both|each|every|what|who|how|why"
    rf"|hi|hey|hello|dear|thanks|s?hes|{PRONOUN}|{WEEKDAY}|{SUBJECTS}"
)
"""Words that have a capital only because they open a sentence."""
# A form's field or an address can't vouch for a line that has one of these.
_OF_HEADINGS = (
    r"account\w*|admin\w*|agency|analy\w+|applica\w+|assistant|associat\w+|bank|business|cashier"
    r"|cent(?:er|re)|chef|clerk|clinic\w*|college|company|consult\w*|contact|corp\w*|curriculum|cv"
    r"|designer|developer|engineer\w*|group|health\w*|hospital|inc|llc|llp|ltd|medic\w+|name|none"
    r"|notes?|nurs\w+|office\w*|partners|provided|redacted|registered|report|resume|sales|school"
    r"|services?|summary|teacher|team|university|unknown|withheld|age|sex|gender|(?:fe)?male"
    r"|details|profile|self|hire|\w{4,}ted"
    r"|\w{3,}(?:tions?|sions?|ology|ician|ities|ical|ness|ship)|\w{6,}ing"
)
_NO_NAME = re.compile(
    rf"{OPENERS}|{_OF_HEADINGS}|{ROLES}|{MALE_PEOPLE}|{FEMALE_PEOPLE}|{TITLE}", re.I
)
_NAMES_ALL_THE_SAME = {"an", "do", "he", "her", "so", "to", "son", "man", "can", "guest", "friend"}


class PersonName(NamedTuple):
    first: str
    last: str
    """Either may be empty, where a text gives just one."""
    others: tuple[str, ...] = ()
    """Middle names."""
    aliases: tuple[str, ...] = ()
    """What else stands for the first name, such as a nickname."""

    def __str__(self) -> str:
        return f"{self.first} {self.last}".strip()

    @property
    def words(self) -> set[str]:
        """All its words, in lower case."""
        whole = " ".join((self.first, self.last, *self.others, *self.aliases))
        return set(whole.casefold().replace("-", " ").split())


def parse_name(text: str) -> PersonName | None:
    """Split "Dr. Ana M. de Souza, PhD" or "DE SOUZA, Ana". Give None unless it is all words."""
    text = " ".join(text.split())
    nicknames = tuple(_NICKNAME.findall(text))
    bare = _NICKNAME.sub("", _AROUND_A_NAME.sub("", text)).strip(" ,")
    surname, comma, given = bare.partition(",")
    words = given.split() if comma else bare.split()
    if not words or not all(map(_WORD.fullmatch, unaccented(bare).replace(",", " ", 1).split())):
        return None
    if not comma:
        is_titled = re.match(TITLE, text, re.I)
        if len(words) == 1 and not is_titled:
            return PersonName(words[0].rstrip("."), "", aliases=nicknames)
        start = len(words) - 1
        while start > (not is_titled) and re.fullmatch(PARTICLE, words[start - 1], re.I):
            start -= 1
        words, surname = words[:start], " ".join(words[start:])
    first, *middle = [word.rstrip(".") for word in words] or [""]
    others = tuple(word for word in middle if len(word) > 1)
    return PersonName(first, surname.strip(" ."), others, nicknames)


@lru_cache(maxsize=4096)
def is_no_name(word: str) -> bool:
    """Say whether the word is one of grammar or of a heading, or is a noun for a person."""
    return bool(_NO_NAME.fullmatch(unaccented(word)))


def plausible_name(text: str) -> PersonName | None:
    """Read a name that has capitals as names do, and no word that is no name."""
    name = parse_name(text) if len(text) < 80 else None
    if name is None or len(name.others) > 2 or re.fullmatch(ORIGIN, text, re.I):
        return None
    words = [word for word in (name.first, *name.others, *name.last.split()[-1:]) if word]
    if not any(len(word) > 1 for word in words):
        return None
    for word in words:
        if not (word[0].isupper() or re.match(r"(?:[ae]l-|d')[A-Z]", word)):
            return None
        is_surname = len(words) > 1 and word == words[-1] and word.lower() in _NAMES_ALL_THE_SAME
        if len(word) > 1 and is_no_name(word) and not is_surname:
            return None
    return name
