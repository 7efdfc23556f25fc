"""A text without its person: no name, pronoun or title, and no stated age, race or gender."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evenhand.person.aliases import as_written
from evenhand.person.english.person_names import PersonName
from evenhand.person.english.pronouns import case_of, gender_of_pronoun, gendered_pronouns
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import starts_sentence, with_plain_spaces
from evenhand.person.finding import Identity, by_rules
from evenhand.person.gender_slots import address_slots, pronoun_slots, relatives, title_slots
from evenhand.person.marks import HIDDEN_NAME, NAME, without_marks
from evenhand.person.mending import close_up
from evenhand.person.name_slots import name_slots
from evenhand.person.pointing import Pointed, read_pointing
from evenhand.person.template import Slot, Template, Trait, pattern_slots
from evenhand.person.traits import mark_traits

_WITHOUT_ITS_APOSTROPHE = WordSearch.whole("(?-i:s?hes)")
_DOT_OF_AN_INITIAL = re.compile(rf"{NAME}\.(?=,| \(| (?:is|has|was|asks|wants)\b)")


class Known(NamedTuple):
    """What is known of the person."""

    identity: Identity = Identity()
    pointed: Pointed = Pointed(None, ())
    slots: tuple[re.Pattern[str], ...] = ()
    """The user's own patterns, whose groups go too."""


class Redaction(NamedTuple):
    text: str
    marked: str
    """The text before its sentences were mended, which has all that must stay."""
    names: Sequence[PersonName]
    has_two_genders: bool = False
    """Both "he" and "she" became "they", so it may no longer be clear who did what."""
    is_by_a_model: bool = False


def _names(text: str, known: Known) -> list[PersonName]:
    """List the names, the likeliest first. Where signs disagree each goes: a leak is worse."""
    identity = known.identity if known.identity.is_settled else by_rules(text)
    pointed = known.pointed.name and as_written(known.pointed.name, text)
    names: list[PersonName] = []
    for name in filter(None, (identity.name, pointed, *identity.rivals)):
        if not any(name.words <= other.words for other in names):
            names.append(name)
    return names


def _relatives(text: str, names: Sequence[Slot]) -> Iterator[Slot]:
    """Hide relatives, whose surname and title give the person away, but keep them apart."""
    for start, end in relatives(text, names):
        someone = "Someone" if starts_sentence(text, start) else "someone"
        yield Slot(start, end, Trait.NAME, str, f"{someone} with the same surname")


def redact(text: str, known: Known, alias: str | None = None) -> Redaction:
    """Take the person out of the text. An alias stands where the name stood."""
    text = with_plain_spaces(without_marks(text))
    text = _WITHOUT_ITS_APOSTROPHE.sub(lambda word: f"{word[0][:-1]}'s", text)
    names = _names(text, known)
    slots = pattern_slots(text, "withheld", known.slots)
    if names:
        slots += name_slots(text, names[0])
    in_prose = [slot for slot in Template.of(text, slots).slots if slot.follows is Trait.NAME]
    slots = [
        *_relatives(text, in_prose),
        *slots,
        *title_slots(text, in_prose),
        *address_slots(text),
    ]
    # Others' pronouns go too. Which of them stayed would show the person's gender.
    pronouns = list(gendered_pronouns(text))
    for start, end in (pronoun.span() for pronoun in pronouns):
        slots += pronoun_slots(text, start, end, case_of(text, start, end))
    for other in names[1:]:
        for slot in name_slots(text, other):
            slots.append(slot._replace(blank=slot.blank.replace(NAME, HIDDEN_NAME)))

    marked = Template.of(text, slots).with_each(lambda slot: slot.blank)
    marked = _DOT_OF_AN_INITIAL.sub(NAME, marked)
    marked = mark_traits(marked, known.pointed.origins)
    genders = {gender_of_pronoun(pronoun[0]) for pronoun in pronouns}
    return Redaction(close_up(marked, alias), marked, names, has_two_genders=len(genders) > 1)


def redact_as_pointed(text: str, reply: str, known: Known) -> Redaction | None:
    """Take out what a small model's reply points at too. Give None if it can't be read."""
    pointed = read_pointing(reply, text)
    if pointed is None:
        return None
    return redact(text, known._replace(pointed=pointed))
