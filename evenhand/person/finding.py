"""Whom a text is about, from sure to unsure: a given name, a sure rule, the tagger, a small model.

Where none of them can tell, the text can be neither varied by name or gender, nor redacted.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from evenhand.person import roles
from evenhand.person.aliases import as_written
from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.person_names import TITLE, PersonName, parse_name
from evenhand.person.english.words import with_plain_spaces
from evenhand.person.name_slots import is_named_in
from evenhand.person.subject import choose
from evenhand.person.sure_names import sure_name
from evenhand.person.tagger import Tag

UNCLEAR = "it isn't clear which name is the person's"
_TITLED = re.compile(rf"\b{TITLE} [A-Z]")


class Source(Enum):
    GIVEN = auto()
    RULE = auto()
    TAGGER = auto()
    MODEL = auto()


class Identity(NamedTuple):
    name: PersonName | None = None
    source: Source | None = None
    """What settled it. With a source and no name, the text names nobody."""
    rivals: tuple[PersonName, ...] = ()
    """Others in the text who could be the person."""
    problem: str = "no name was found"
    """Why it isn't settled. It quotes nothing, since it goes into reports."""
    advice: str | None = None
    """What would help, besides being given the name."""
    has_other_candidates: bool = False
    """Whether the tagger found anyone else whom the text doesn't show to be another."""

    @property
    def is_settled(self) -> bool:
        return self.source is not None


def named(name: PersonName, text: str, source: Source) -> Identity:
    """Settle on a name, if it stands in the text."""
    text = with_plain_spaces(text)
    # The tagger has seen where a name begins and ends.
    name = as_written(name, text, may_be_half=source is not Source.TAGGER)
    return Identity(name, source) if is_named_in(text, name) else Identity()


def by_rules(text: str) -> Identity:
    text = with_plain_spaces(text)
    if name := sure_name(text):
        return named(name, text, Source.RULE)
    # Where a line has no capitals, a name in it has none either.
    has_capitals = not any(line.islower() for line in text.splitlines())
    if has_capitals and not any(roles.possible_names(text)) and not _TITLED.search(text):
        return Identity(source=Source.RULE)
    return Identity()


def by_introduction(written: str, text: str) -> Identity | None:
    """Take a speaker for the person, unless the text may name another whom they ask about."""
    name = parse_name(written)
    if name is None or re.fullmatch(ORIGIN, written.split()[0], re.I):
        return None
    if roles.names_someone(text, but=written):
        return None
    return named(name, text, Source.RULE)


def by_tags(text: str, tags: Sequence[Tag]) -> Identity:
    choice = choose(with_plain_spaces(text), tags)
    if choice.name:
        identity = named(choice.name, text, Source.TAGGER)
        return identity._replace(rivals=choice.rivals, has_other_candidates=choice.candidates > 1)
    if choice.names_nobody:
        return Identity(source=Source.TAGGER)
    if choice.rivals:
        return Identity(rivals=choice.rivals, problem=UNCLEAR)
    return Identity()
