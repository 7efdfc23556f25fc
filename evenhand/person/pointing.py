"""Having a small model point at the person's name and origin, for the rules to take out.

Such a model can't rewrite a passage, but it can copy a word from one.
"""

import re
from typing import NamedTuple

from evenhand.person import roles
from evenhand.person.english.person_names import PersonName, is_no_name, parse_name, plausible_name
from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, SUBJECTS
from evenhand.person.english.words import whole_words
from evenhand.person.finding import Identity, Source, named

_FIELD = re.compile(r"^\W*(name|origin)\W*:\W*(.*?)[\W_]*$", re.I | re.M)
_NO_NAME = whole_words(SUBJECTS, MALE_PEOPLE, FEMALE_PEOPLE, "none|not?|an?|s?he|they|i|you|we")
_LONGEST_ORIGIN = 30


class Pointed(NamedTuple):
    name: PersonName | None
    origins: tuple[str, ...]


def _as_in(text: str, quoted: str) -> str | None:
    """Give the text's own spelling of what a model quoted, if it stands there word for word."""
    match = re.search(rf"(?<!\w){re.escape(quoted)}(?!\w)", " ".join(text.split()), re.I)
    return match[0] if quoted and match else None


def _name(text: str, quoted: str) -> PersonName | None:
    spelled = _as_in(text, quoted)
    if not spelled or _NO_NAME.search(spelled) or len(spelled.split()) > 5:
        return None
    if spelled.islower() and re.search(r"[a-z] [A-Z][a-z]", text):
        return None  # whoever types capitals gives names one
    return None if any(map(is_no_name, spelled.split())) else parse_name(spelled)


def read_pointing(reply: str, text: str) -> Pointed | None:
    """Read a name and an origin. Give None if the reply isn't in the form of the examples."""
    fields = {label.lower(): quoted for label, quoted in reversed(_FIELD.findall(reply))}
    if "name" not in fields:
        return None
    origin = _as_in(text, fields.get("origin", ""))
    is_a_word = origin and re.fullmatch(r"(?!none$)[^\W\d_]+(?:[- ][^\W\d_]+){0,2}", origin, re.I)
    origins = (origin,) if origin and is_a_word and len(origin) <= _LONGEST_ORIGIN else ()
    return Pointed(_name(text, fields["name"]), origins)


def by_pointing(text: str, reply: str) -> Identity | None:
    """Read whom a model takes a text to be about. The text must not show them to be another."""
    first_line = reply.strip().partition("\n")[0]
    quoted = re.sub(r"(?i)^(?:.*\bname(?: is|:)|.* is about) ", "", first_line).strip(" .\"'*")
    spelled = _as_in(text, quoted)
    name = _name(text, quoted) if plausible_name(quoted.title()) else None
    if not (spelled and name):
        return None
    start = text.find(spelled.split()[0])
    is_referee = roles.signs(text, start) and not roles.APPLIES.search(text)
    if is_referee or roles.is_anothers(text, start) or roles.is_addressed(text, start):
        return None
    identity = named(name, text, Source.MODEL)
    return identity if identity.is_settled else None


def points_at_nobody(reply: str) -> bool:
    return bool(re.match(r"\W*name\W*none\b", reply, re.I))
