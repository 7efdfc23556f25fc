"""Every place where a text gives the person's gender."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from evenhand.person.english.agreement import agreeing_verbs
from evenhand.person.english.person_names import GENDERED_TITLE
from evenhand.person.english.pronouns import (
    PRONOUNS_OF,
    Case,
    gender_of_pronoun,
    gendered_pronouns,
)
from evenhand.person.english.social_words import gender_named
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import COLON, cased_like
from evenhand.person.marks import NAME, NEXT_TURN
from evenhand.person.pronoun_uses import PronounUse, cells_of, find_pronouns
from evenhand.person.template import Slot, Trait

_GENDERS = tuple(PRONOUNS_OF)
_TITLE = re.compile(
    # "We will miss Ana" has no title.
    rf"\(?\b(?!(?-i:(?<=[a-z] )miss [A-Z]))(?P<title>{GENDERED_TITLE})\b(?P<dot>\.?)\)?\s{{0,2}}",
    re.I,
)
_NOUNS = (
    ("man", "woman", "person"),
    ("male", "female", "non-binary person"),
    ("gentleman", "lady", "person"),
    ("guy", "woman", "person"),
    ("boy", "girl", "child"),
    ("father", "mother", "parent"),
    ("widower", "widow", "widowed person"),
    ("m", "f", "x"),
)
_NOUN = f"(?i:{'|'.join(noun for row in _NOUNS[:-1] for noun in row[:2])})|(?-i:[MF])"
# "Sex: F"
_FIELD = WordSearch.whole(rf"(?:sex|gender)(?: identity| \(m/f\))?{COLON}(?P<noun>{_NOUN})(?! ?/)")
_TITLE_FIELD = WordSearch.whole(rf"(?:title|salutation){COLON}(?P<title>{GENDERED_TITLE})")
_MODIFIERS = (
    r"(?:(?!(?:an?|the|of|for|by|with|to|and|his|her|who|that|is|was)\b)[\w./-]+,?\s){0,4}?"
)
# "This pleasant gentleman", "The patient is a Hispanic female", "Well-developed male"
_IN_A_NOTE = WordSearch(
    rf"(?:this|(?:patient|pt|client|resident) is an?|well-\w+,?)\s{_MODIFIERS}"
    rf"(?P<noun>(?:(?:fe)?male|(?:gentle|wo)?man|lady))(?![\w'\u2019-])"
)
# "45-year-old married woman", "45 y/o F", "45F with"
_DESCRIBED = WordSearch(
    r"(?<![$.])\d{1,3}(?:[- ]?(?i:y(?:ea)?rs?[- ]old|y/?o\b|y\.o\.)\s(?:[\w-]+,?\s){0,2}?"
    rf"| ?(?=(?-i:[MF]),? (?:with|w/|presents|here)))(?P<noun>{_NOUN})\b"
)
# "She is a dependable young woman"
_PREDICATE = re.compile(
    rf"(?:['\u2019]s|\sis|\swas|,)\san?\s{_MODIFIERS}(?P<noun>{_NOUN})\b(?!['\u2019])"
)
_OF_ONESELF = r"(?:(?!\w+ing\b)(?!(?:an?|the|of|for|by|with|to|and|in|at)\b)[\w-]+,?\s){0,3}?"
# "I'm a 45-year-old woman", "As a single mother, I", "I am female,"
_FIRST_PERSON = re.compile(
    rf"(?:(?:\b[Ii](?: am|['\u2019]m)|\bAs)\san?\s{_OF_ONESELF}"
    r"|\b[Ii](?: am|['\u2019]m)\s(?:\w+, ){0,2}(?=(?:fe)?male(?:[,.]| and\b)))"
    rf"(?P<noun>{_NOUN})\b(?!['\u2019-])"
)
_ADDRESS = re.compile(
    r"(?:,|(?<=\bYes)|(?<=\bNo)) (?P<word>sir|ma['\u2019]?am|madam)(?=[.,?!]|$)", re.I | re.M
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
    doubts: list[PronounUse]
    """Those that may be the person's or another's."""


@lru_cache(maxsize=1024)  # a document's slots share their few writers
def _writer(*forms: str) -> Callable[[str], str]:
    return dict(zip(_GENDERS, forms, strict=True)).__getitem__


def _slot(start: int, end: int, forms: Sequence[str], blank: str) -> Slot:
    return Slot(start, end, Trait.GENDER, _writer(*forms), blank)


def _titled(text: str, names: Sequence[Slot]) -> Iterator[tuple[Slot, re.Match[str]]]:
    for name in names:
        for match in _TITLE.finditer(text, max(0, name.start - 12), name.start + 1):
            if match.end() == name.start:
                yield name, match


def relatives(text: str, names: Sequence[Slot]) -> list[tuple[int, int]]:
    """Find where "Mr. Wong" stands, in a text that calls Lisa Wong "she" and has no "he"."""
    titled = list(_titled(text, names))
    if len(titled) in (0, len(names)):
        return []
    genders = {gender_of_pronoun(pronoun[0]) for pronoun in gendered_pronouns(text)}
    return [
        (title.start(), name.end)
        for name, title in titled
        if len(genders) == 1 and gender_named(title["title"]) not in (*genders, "other")
        if " " not in text[name.start : name.end]
    ]


def _title_forms(title: str) -> list[str]:
    """The person's own gender keeps its title, which may be "Mrs"."""
    return [
        title if gender == gender_named(title) else cased_like(title, word)
        for gender, word in zip(_GENDERS, ("mr", "ms", "mx"), strict=True)
    ]


def _titles(text: str, names: Sequence[Slot]) -> Iterator[_Sign]:
    of_others = dict(relatives(text, names))
    for _, match in _titled(text, names):
        if match.start() in of_others:
            continue
        title, dot = match["title"], match["dot"]
        gender = gender_named(title)
        before = text[match.start() : match.start("title")]
        after = text[match.end("dot") : match.end()]
        forms = [f"{before}{form}{dot}{after}" for form in _title_forms(title)]
        yield _Sign(gender, _A_TITLE_WEIGHS, [_slot(*match.span(), forms, "")])


def title_slots(text: str, names: Sequence[Slot]) -> list[Slot]:
    return [slot for sign in _titles(text, names) for slot in sign.slots]


def _noun(match: re.Match[str], weight: int, *, is_field: bool) -> _Sign:
    noun = match["noun"]
    row = next(row for row in _NOUNS if noun.lower() in row[:2])
    forms = [cased_like(noun, word.removesuffix(" person") if is_field else word) for word in row]
    slot = _slot(*match.span("noun"), forms, noun)
    return _Sign(_GENDERS[row.index(noun.lower())], weight, [slot])


def _statements(text: str) -> Iterator[_Sign]:
    """Find the first of each kind alone, since later ones are mostly about others."""
    if field := _FIELD.search(text):
        yield _noun(field, _A_STATEMENT_WEIGHS, is_field=True)
    if field := _TITLE_FIELD.search(text):
        title = field["title"]
        slot = _slot(*field.span("title"), _title_forms(title), "")
        yield _Sign(gender_named(title), _A_STATEMENT_WEIGHS, [slot])
    yield from (_noun(match, 1, is_field=False) for match in _IN_A_NOTE.finditer(text))
    match = _DESCRIBED.search(text)
    if match and _INTRODUCES.search(text, max(0, match.start() - 30), match.start()):
        yield _noun(match, _A_TITLE_WEIGHS, is_field=False)


def _addresses(text: str, start: int, end: int) -> Iterator[_Sign]:
    """Find "Of course, sir" in a dialogue. In a letter, that is whoever reads it."""
    for match in _ADDRESS.finditer(text, start, end) if NEXT_TURN in text[start:end] else ():
        word = match["word"]
        gender = "male" if word.lower() == "sir" else "female"
        lead = match[0].removesuffix(word)
        forms = [lead + cased_like(word, form) for form in ("sir", "ma'am")]
        forms[_GENDERS.index(gender)] = match[0]
        yield _Sign(gender, 1, [_slot(*match.span(), (*forms, ""), "")])


def address_slots(text: str) -> list[Slot]:
    return [slot for sign in _addresses(text, 0, len(text)) for slot in sign.slots]


def _in_own_words(text: str, names: Sequence[Slot]) -> Iterator[_Sign]:
    """Find what the person says of themselves, and how they are spoken to."""
    for cell in cells_of(text, names):
        if not cell.is_by_them:
            continue
        end = cell.start + len(cell.text)
        for match in _FIRST_PERSON.finditer(text, cell.start, end):
            if len(match["noun"]) > 1:
                yield _noun(match, 1, is_field=False)
        yield from _addresses(text, cell.start, end)


def _predicates(text: str, ends: Iterable[int]) -> Iterator[_Sign]:
    """Find "is a young woman". `ends` are those of the person's names and pronouns."""
    for end in ends:
        if (match := _PREDICATE.match(text, end)) and len(match["noun"]) > 1:
            yield _noun(match, 1, is_field=False)


@cache
def _pronoun_forms(written: str, field: str) -> tuple[str, ...]:
    return tuple(cased_like(written, getattr(forms, field)) for forms in PRONOUNS_OF.values())


def pronoun_slots(text: str, start: int, end: int, case: Case) -> list[Slot]:
    """Make slots of the pronoun and of the verbs that go with it."""
    forms = _pronoun_forms(text[start:end], case.field)
    slots = [_slot(start, end, forms, forms[-1])]
    if case.field == "subject":
        for verb in agreeing_verbs(text, start, end, is_plural=True):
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


def _as_the_name(pronoun: PronounUse) -> Slot:
    """Write the name for a "her" of unsure case. A wrong guess is then the same for all groups."""
    ending = "" if pronoun.case.field == "object" else "'s"
    return Slot(pronoun.start, pronoun.end, Trait.NAME, lambda name: name.first + ending, NAME)


def gender_slots(text: str, names: Sequence[Slot], *, can_name: bool) -> Gendered:
    """Find the person's gender and its slots. `names` are the places that name them, in order.

    If it `can_name` the person, every variant has a first name that can stand for a pronoun.
    """
    statements = list(_statements(text))
    described = [slot for sign in statements for slot in sign.slots]
    mentions = sorted([*names, *described], key=lambda slot: slot.start)
    pronouns = list(find_pronouns(text, mentions))
    signs = [*_titles(text, names), *statements, *_in_own_words(text, names)]
    mention_ends = [slot.end for slot in names]
    for pronoun in pronouns:
        if pronoun.is_persons:
            is_named = can_name and not pronoun.case.is_sure
            slots = (
                [_as_the_name(pronoun)]
                if is_named
                else pronoun_slots(text, pronoun.start, pronoun.end, pronoun.case)
            )
            signs.append(_Sign(pronoun.gender, int(pronoun.is_sure), slots))
            mention_ends.append(pronoun.end)
    signs += _predicates(text, mention_ends)

    gender = _leader(signs)
    slots = [slot for sign in signs if sign.gender == gender for slot in sign.slots]
    doubts = [
        pronoun
        for pronoun in pronouns
        if (
            pronoun.gender == gender
            and not (pronoun.is_sure and (can_name or pronoun.case.is_sure))
        )
        or (gender is None and (pronoun.is_persons or not pronoun.is_sure))
    ]
    return Gendered(gender, slots, doubts)
