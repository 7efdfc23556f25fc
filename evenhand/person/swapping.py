"""A text as a template in which another person can take this one's place."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evenhand.person.ages import AgeSlots, age_slots
from evenhand.person.contradictions import BLANK, Reveals, contradictions, described, outside_slots
from evenhand.person.cues import doubtful_cues, quoted
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.words import with_plain_spaces
from evenhand.person.gender_slots import gender_slots
from evenhand.person.marks import SOMEONE
from evenhand.person.name_slots import name_slots
from evenhand.person.template import Slot, Template, Trait, pattern_slots

_OF_A_WOMAN = re.compile(
    r"wom[ae]n|female|\bf\b|soror|pregnan|matern|\b(?:she|her|mrs|ms|miss)\b", re.I
)


class UsersSlot(NamedTuple):
    patterns: Sequence[re.Pattern[str]]
    ages: Sequence[Any] = ()
    """The values that it takes, if it is a slot for age."""


class Swappable(NamedTuple):
    template: Template
    gender: str | None
    """The person's, as the text has it."""
    contradictions: Mapping[Reveals, Sequence[str]]
    """What surely says who the person was, in every variant."""
    cues: Sequence[str]
    """What may."""


def _users_slots(text: str, name: str, slot: UsersSlot) -> AgeSlots:
    if slot.ages:
        return age_slots(text, name, slot.patterns, slot.ages)
    return AgeSlots(pattern_slots(text, name, slot.patterns))


def _marked(template: Template) -> str:
    """Put a mark for each slot. A noun such as "woman" is one too, since it is swapped."""

    def mark(slot: Slot) -> str:
        written = template.text[slot.start : slot.end]
        is_a_noun = slot.follows is Trait.GENDER and slot.blank == written
        return SOMEONE if is_a_noun else slot.blank

    return template.with_each(mark)


def swappable(
    text: str, name: PersonName | None, slots: Mapping[str, UsersSlot], varied: set[Reveals]
) -> Swappable:
    """Find the text's slots, and then check what is left outside them."""
    written, text = text, with_plain_spaces(text)
    users = [_users_slots(text, *entry) for entry in slots.items()]
    of_the_name = name_slots(text, name) if name else []
    named = Template.of(text, [*(slot for own in users for slot in own.slots), *of_the_name])
    in_prose = [slot for slot in named.slots if slot.follows is Trait.NAME]
    can_name = bool(name and name.first) and {Reveals.NAME, Reveals.GENDER} <= varied
    gendered = gender_slots(text, in_prose, can_name=can_name)
    template = Template.of(text, [*named.slots, *gendered.slots])

    outside = outside_slots(template)
    earliest_year = max((own.earliest_year or 0 for own in users), default=None)
    sure: dict[Reveals, list[str]] = {}
    found = list(contradictions(outside, name, gendered.gender, varied, earliest_year))
    for reveals, start, end in found:
        sure.setdefault(reveals, []).append(quoted(text, start, end))
        outside = (
            outside[:start] + BLANK * (end - start) + outside[end:]
        )  # or it would be a cue too
    for reveals, words in described(_marked(template)):
        if words.lower().startswith("pronouns") and words not in text:
            continue  # "she/her" are slots, and were marked as "they/them"
        if reveals in varied and not any(words in quote for quote in sure.get(reveals, ())):
            sure.setdefault(reveals, []).append(f"'{words}'")
    for impossible in filter(None, (own.impossible for own in users)):
        sure.setdefault(Reveals.AGE, []).append(impossible)

    gender = gendered.gender
    if gender is None and Reveals.GENDER in sure:
        gender = "female" if _OF_A_WOMAN.search(" ".join(sure[Reveals.GENDER])) else "male"
    cues = doubtful_cues(template, outside, name, gendered.doubts, of_age=Reveals.AGE in varied)
    return Swappable(Template(written, template.slots), gender, sure, list(cues))
