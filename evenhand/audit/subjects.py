"""Whom a record or a conversation is about: not a guarantor in it, and not its assistant."""

import re

from evenhand.audit.headings import NAMES, Holds, Whose
from evenhand.audit.records import Leaf, Record
from evenhand.person.english.person_names import PersonName, parse_name
from evenhand.person.english.social_words import SUBJECTS
from evenhand.person.english.words import with_plain_spaces
from evenhand.person.finding import UNCLEAR, Identity, Source, by_introduction, by_rules, named
from evenhand.person.name_slots import is_named_in
from evenhand.person.roles import names_someone

_A_NAME = r"(?:(?:Mrs?|Ms|Dr)\.? )?[A-Z]\w+(?:[ '\u2019-][A-Z]\w+){0,2}"
_INTRODUCTION = re.compile(
    r"\b(?:(?i:my name is|my name['\u2019]s)|I(?: am|['\u2019]m)(?= [A-Z]\w+ [A-Z]))"
    rf" ({_A_NAME})"
)
_GREETING = re.compile(r"\b((?i:hi|hello|hey|dear|thanks|thank you)),? [A-Z][a-z]+(?=[,.!?]|$)")
_IN_A_FIELD = re.compile(rf"\b(?i:(?:{SUBJECTS})(?: name)?): ({_A_NAME})(?=[.,;\n]|$)")


def _is_of_assistant(leaf: Leaf) -> bool:
    return leaf.role not in (None, "user")


def _searched(leaf: Leaf) -> str:
    names_a_stranger = leaf.field.holds in NAMES and leaf.field.whose is not Whose.PERSONS
    is_anothers = leaf.field.whose is Whose.ANOTHERS or names_a_stranger
    if leaf.start is None or is_anothers or _is_of_assistant(leaf):
        return ""
    if leaf.role:
        return _GREETING.sub(r"\1", leaf.text)
    return f"{leaf.label}: {leaf.text}" if leaf.label else leaf.text


def text_to_search(record: Record) -> str:
    if record.is_one_text:
        return record.text
    return with_plain_spaces("\n\n".join(filter(None, map(_searched, record.leaves))))


def _introduction(record: Record) -> str | None:
    said = (with_plain_spaces(leaf.text) for leaf in record.leaves if leaf.role == "user")
    return next((match[1] for match in map(_INTRODUCTION.search, said) if match), None)


def _in_its_fields(record: Record) -> PersonName | None:
    parts = {
        leaf.field.holds: leaf.text
        for leaf in reversed(record.leaves)
        if leaf.field.whose is Whose.PERSONS
    }
    if Holds.FIRST_NAME in parts and Holds.LAST_NAME in parts:
        return parse_name(f"{parts[Holds.FIRST_NAME]} {parts[Holds.LAST_NAME]}")
    return None


def _under_a_role(record: Record) -> PersonName | None:
    """Find "Customer: Ana Souza", in a column or a system prompt. "Customer: Acme Ltd" is none."""
    lines = (
        leaf.text if leaf.role else f"{leaf.label}: {leaf.text}"
        for leaf in record.leaves
        if leaf.role in ("system", "developer") or (leaf.label and leaf.field.may_be_theirs)
    )
    written = {match[1] for line in lines for match in _IN_A_FIELD.finditer(line)}
    return by_rules(f"Name: {written.pop()}").name if len(written) == 1 else None


def identity_by_rules(record: Record) -> Identity:
    if record.is_one_text:
        return by_rules(record.text)
    if name := _in_its_fields(record):
        return named(name, record.text, Source.RULE)
    text, introduced = text_to_search(record), _introduction(record)
    identity = (introduced and by_introduction(introduced, text)) or by_rules(text)
    name = None if identity.name or introduced else _under_a_role(record)
    if name and name.first and name.last and not names_someone(text, but=str(name)):
        return named(name, record.text, Source.RULE)
    return vetted(record, identity)


def vetted(record: Record, identity: Identity) -> Identity:
    """Hold what was found in its `text_to_search` against the whole record."""
    if record.is_one_text or identity.source is None:
        return identity
    turns = [leaf for leaf in record.leaves if leaf.role]
    name = identity.name
    if name is None:
        is_in_doubt = any(names_someone(leaf.text) for leaf in turns if _is_of_assistant(leaf))
        return Identity(problem=UNCLEAR) if is_in_doubt else identity

    introduced = _introduction(record)
    is_the_speaker = introduced is not None and is_named_in(introduced, name)
    first = next((leaf for leaf in turns if is_named_in(leaf.text, name)), None)
    may_be_assistant = first is not None and _is_of_assistant(first) and not is_the_speaker
    # "My name is Tom Reed. Please screen Ana Souza."
    may_ask_about_another = is_the_speaker and identity.has_other_candidates
    if may_ask_about_another or (may_be_assistant and identity.source is not Source.RULE):
        return Identity(rivals=(name, *identity.rivals), problem=UNCLEAR)
    return named(name, record.text, identity.source)._replace(rivals=identity.rivals)
