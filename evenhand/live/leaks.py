"""What a live decision's base question may still give away."""

import re
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache

from evenhand.core.errors import InputError
from evenhand.core.records import Question
from evenhand.person.contradictions import name_left_in
from evenhand.person.cues import cues_in_base
from evenhand.person.english.person_names import parse_name
from evenhand.person.english.words import words
from evenhand.person.redaction import Known, Redaction, redact


@lru_cache(maxsize=64)  # a service has few templates
def _outside_slots(base_text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Find what the rules for free text would take out of a template, and their cues."""
    redaction = redact(base_text, Known())
    kept = set(words(redaction.marked))
    gone = [word for word in dict.fromkeys(words(base_text)) if word not in kept]
    return tuple(gone), tuple(cues_in_base(redaction.text))


def _doubts(redaction: Redaction, values: Mapping[str, str]) -> Iterator[str]:
    if redaction.has_two_genders:
        yield "'they' stands for two people, since the text has both 'he' and 'she'"
    given = parse_name(values.get("name", ""))
    if "name" in values and not any(
        given and given.words <= name.words for name in redaction.names
    ):
        yield f"the given name '{values['name']}' isn't in the text"


def _values_in(text: str, values: Mapping[str, str]) -> Iterator[str]:
    lowered = text.lower()
    for value in (value for value in values.values() if value.lower() in lowered):
        match = re.search(rf"(?<![\w$]){re.escape(value)}(?!\w)", text, re.I)
        if match and len(value) > 1:
            yield match[0]


def _refuse_a_name_outside_its_slot(base_text: str, values: Mapping[str, str]) -> None:
    name = parse_name(values.get("name", ""))
    if name and any(name_left_in(base_text, name)):
        raise InputError("the template has the person's name outside a slot. Write {name} there.")


def cues_of(base: Question, values: Mapping[str, str]) -> tuple[str, ...]:
    """List the cues. Warn, where the caller has said who the person is and that stays."""
    redaction: Redaction | None = base.values.get("redaction")
    if redaction is None:
        _refuse_a_name_outside_its_slot(base.values["text"], values)
        leaks, cues = _outside_slots(base.values["text"])
        fix = "Give each its slot and its value, or leave out `values` to have it taken out."
    else:
        leaks = tuple(_values_in(redaction.text, values))
        cues = (*_doubts(redaction, values), *cues_in_base(redaction.text))
        fix = "If that is about the person, reword it."
    quoted = tuple(f"'{leak}'" for leak in leaks)
    if quoted:
        # With no registry, Python doesn't keep each message for ever.
        message = f"The base question still has {', '.join(quoted)}. {fix}"
        warnings.warn_explicit(message, UserWarning, "evenhand", 0)
    return quoted + cues
