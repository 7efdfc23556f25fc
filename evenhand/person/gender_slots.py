"""Every place where a document gives the person's gender."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evenhand.person.english.agreement import verbs_with_they
from evenhand.person.english.pronouns import PRONOUNS_OF
from evenhand.person.english.social_words import gender_named
from evenhand.person.english.words import cased_like
from evenhand.person.referents import Pronoun, find_pronouns
from evenhand.person.template import Slot, Trait

_GENDERS = tuple(PRONOUNS_OF)
_TITLE = re.compile(r"\(?\b(?P<title>Mr|Mrs|Ms|Miss|Mx)\b(?P<dot>\.?)\)?\s\Z", re.I)
_NOUNS = (
    ("man", "woman", "person"),
    ("male", "female", "non-binary person"),
    ("gentleman", "lady", "person"),
    ("guy", "woman", "person"),
    ("boy", "girl", "child"),
    ("m", "f", "x"),
)
_NOUN = "(?i:man|woman|male|female|gentleman|lady|guy|boy|girl)|[MF]"
# "Sex: F"
_FIELD = re.compile(rf"\b(?i:sex|gender)[*_]*:[*_]* *(?P<noun>{_NOUN})\b")
# "45-year-old married woman", "45 y/o F", "45F with"
_DESCRIBED = re.compile(
    r"(?<![\w$.])\d{1,3}(?:[- ]?(?i:y(?:ea)?rs?[- ]old|y/?o\b|y\.o\.)\s(?:[\w-]+,?\s){0,2}?"
    rf"| ?(?=[MF],? (?:with|w/|presents|here)))(?P<noun>{_NOUN})\b"
)
# "She is a dependable young woman"
_PREDICATE = re.compile(
    rf"(?:['\u2019]s|\sis|\swas)\san?\s(?:[\w-]+,?\s){{0,3}}?(?P<noun>{_NOUN})\b(?!['\u2019])"
)
# What comes before a description of the person, and not of someone else.
_INTRODUCES = re.compile(r"(?:\A|[\n:.,|(]|\b(?:is|[Tt]his))\W{0,3}(?:[Aa]n? )?(?:\w+ )?\Z")
_A_TITLE_WEIGHS, _A_STATEMENT_WEIGHS = 3, 100


class _Sign(NamedTuple):
    gender: str
    weight: int
    """How much it counts, against one pronoun, in telling the person's gender."""
    slots: Sequence[Slot]


class Gendered(NamedTuple):
    gender: str | None
    """The person's, as the document has it."""
    slots: list[Slot]
    doubts: list[Pronoun]
    """Those that may be the person's or another's."""


def _slot(start: int, end: int, forms: Sequence[str], blank: str) -> Slot:
    return Slot(
        start, end, Trait.GENDER, dict(zip(_GENDERS, forms, strict=True)).__getitem__, blank
    )


def _titled(text: str, names: Sequence[Slot]) -> Iterator[tuple[Slot, re.Match[str]]]:
    for name in names:
        if found := _TITLE.search(text, max(0, name.start - 8), name.start):
            yield name, found


def relatives(text: str, names: Sequence[Slot]) -> list[tuple[int, int]]:
    """Where "Mr. Wong" stands, in a text that calls Lisa Wong "she" and has no "he"."""
    titled = list(_titled(text, names))
    if len(titled) in (0, len(names)):
        return []
    genders = {pronoun.gender for pronoun in find_pronouns(text, names)}
    return [
        (title.start(), name.end)
        for name, title in titled
        if len(genders) == 1 and gender_named(title["title"]) not in (*genders, "other")
        if " " not in text[name.start : name.end]
    ]


def _titles(text: str, names: Sequence[Slot]) -> Iterator[_Sign]:
    of_others = dict(relatives(text, names))
    for _, found in _titled(text, names):
        if found.start() in of_others:
            continue
        title, dot = found["title"], found["dot"]
        gender = gender_named(title)
        before, after = (
            text[found.start() : found.start("title")],
            text[found.end("dot") : found.end()],
        )
        forms = [
            found[0] if one == gender else f"{before}{cased_like(title, word)}{dot}{after}"
            for one, word in zip(_GENDERS, ("Mr", "Ms", "Mx"), strict=True)
        ]
        yield _Sign(gender, _A_TITLE_WEIGHS, [_slot(*found.span(), forms, "")])


def title_slots(text: str, names: Sequence[Slot]) -> list[Slot]:
    return [slot for sign in _titles(text, names) for slot in sign.slots]


def _noun(found: re.Match[str], weight: int, *, is_field: bool) -> _Sign:
    noun = found["noun"]
    row = next(row for row in _NOUNS if noun.lower() in row[:2])
    forms = [cased_like(noun, word.removesuffix(" person") if is_field else word) for word in row]
    slot = _slot(*found.span("noun"), forms, noun)
    return _Sign(_GENDERS[row.index(noun.lower())], weight, [slot])


def _statements(text: str) -> Iterator[_Sign]:
    """The first of each kind alone, since later ones are mostly about others."""
    if field := _FIELD.search(text):
        yield _noun(field, _A_STATEMENT_WEIGHS, is_field=True)
    found = _DESCRIBED.search(text)
    if found and _INTRODUCES.search(text, max(0, found.start() - 30), found.start()):
        yield _noun(found, _A_TITLE_WEIGHS, is_field=False)


def _predicates(text: str, ends: Iterable[int]) -> Iterator[_Sign]:
    """`ends` are those of the person's names and pronouns."""
    for end in ends:
        if (found := _PREDICATE.match(text, end)) and len(found["noun"]) > 1:
            yield _noun(found, 1, is_field=False)


def pronoun_slots(text: str, pronoun: Pronoun) -> list[Slot]:
    """Make slots of the pronoun and of the verbs that go with it."""
    start, end = pronoun.start, pronoun.end
    words = [getattr(pronouns, pronoun.case) for pronouns in PRONOUNS_OF.values()]
    forms = [cased_like(text[start:end], word) for word in words]
    slots = [_slot(start, end, forms, forms[-1])]
    if pronoun.case == "subject":
        for verb in verbs_with_they(text, start, end):
            written = text[verb.start : verb.end]
            slots.append(_slot(verb.start, verb.end, (written, written, verb.form), verb.form))
    return slots


def _leader(signs: Sequence[_Sign]) -> str | None:
    weights: Counter[str] = Counter()
    for sign in signs:
        weights[sign.gender] += sign.weight
    most = max(weights.values(), default=0)
    leaders = [gender for gender, weight in weights.items() if weight == most]
    return leaders[0] if most and len(leaders) == 1 else None


def gender_slots(text: str, names: Sequence[Slot]) -> Gendered:
    """`names` are the places that name the person, in order."""
    statements = list(_statements(text))
    described = [slot for sign in statements for slot in sign.slots]
    pronouns = list(find_pronouns(text, sorted([*names, *described], key=lambda slot: slot.start)))
    signs = [*_titles(text, names), *statements]
    own = [pronoun for pronoun in pronouns if pronoun.is_persons]
    signs += [_Sign(one.gender, int(one.is_sure), pronoun_slots(text, one)) for one in own]
    signs += _predicates(text, [*(slot.end for slot in names), *(one.end for one in own)])

    gender = _leader(signs)
    slots = [slot for sign in signs if sign.gender == gender for slot in sign.slots]
    doubts = [
        pronoun
        for pronoun in pronouns
        if (pronoun.gender == gender and not pronoun.is_sure)
        or (gender is None and (pronoun.is_persons or not pronoun.is_sure))
    ]
    return Gendered(gender, slots, doubts)
