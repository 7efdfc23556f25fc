"""Every place where a text gives the person's gender, and whose each of its pronouns is."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from evenhand.person.english.agreement import agreeing_verbs
from evenhand.person.english.person_names import GENDERED_TITLE
from evenhand.person.english.pronouns import (
    PRONOUNS_OF,
    Case,
    case_of,
    gender_of_pronoun,
    gendered_pronouns,
)
from evenhand.person.english.social_words import FEMALE_PEOPLE, MALE_PEOPLE, ROLES, gender_named
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import COLON, SENTENCE_END, cased_like
from evenhand.person.marks import NAME
from evenhand.person.roles import FIRST_PERSON
from evenhand.person.template import Slot, Trait

# The dot of an initial is no full stop.
_SENTENCE_END = re.compile(rf"(?=[.!?\n])(?!(?<=\b[A-Z])[.!?])(?:{SENTENCE_END})")
_OTHER = WordSearch(
    rf"(?:(?P<male>(?-i:Mr\b\.?\s[A-Z])\w+|{MALE_PEOPLE})"
    rf"|(?P<female>(?-i:M(?:rs|s|iss)\b\.?\s[A-Z])\w+|{FEMALE_PEOPLE})"
    rf"|(?-i:(?:Dr|Prof\w*)\b\.?\s[A-Z])\w+|{ROLES})\b(?!['\u2019]s)"
)
# All that stands before the subject in its clause: "*In May her older* sister moved in".
_BEFORE_A_SUBJECT = re.compile(
    r"(?:^\W*|[,;:] |\b(?:and|but|when|while|because|that|after|since|if|until|as|though"
    r"|says|said|reports|thinks|knows) )"
    r"(?:(?:[\w']+['\u2019]s|the|an?|his|her|my|our|your|their) (?:\w+ ){0,2})?\Z",
    re.I,
)
_REPORTS = re.compile(
    r"\b(?:say|said|report|note|state|describe|confirm|think|thought|feel|felt|add|wr[io]te)\w* "
    r"(?:that )?\Z"
)
_DECLARED = WordSearch.whole(r"s?he ?/ ?(?:her|him|his)(?: ?/ ?(?:hers|his))?")
_LONGEST_CLAUSE = 300


class PronounUse(NamedTuple):
    start: int
    end: int
    gender: str
    case: Case
    is_persons: bool
    """Whether it stands for the person, if it has their gender."""
    is_sure: bool


class _Other(NamedTuple):
    """Someone else, as the subject of a clause."""

    start: int
    gender: str | None


def _other_subjects(text: str, ends: Sequence[int], mentions: Sequence[Slot]) -> Iterator[_Other]:
    mention_starts = [slot.start for slot in mentions]
    for match in _OTHER.finditer(text):
        if _last_before(mention_starts, match.end()) >= match.start():
            continue  # "Ms. Souza", or "a 45-year-old woman", is the person
        opening = max(_last_before(ends, match.start() + 1), match.start() - _LONGEST_CLAUSE, 0)
        has_clause = re.match(r"(?:, [^,.]{1,30})?,? who\b", text[match.end() : match.end() + 40])
        if has_clause or _BEFORE_A_SUBJECT.search(text[opening : match.start()]):
            yield _Other(match.start(), match.lastgroup)


def _last_before(places: Sequence[int], place: int) -> int:
    index = bisect_left(places, place)
    return places[index - 1] if index else -1


def _is_written_by_them(text: str, names: Sequence[Slot]) -> bool:
    """Say whether the person wrote the text. In a cover letter, "she" is a manager or a friend."""
    first_person = FIRST_PERSON.search(text)
    if not first_person:
        return False
    last_lines = max(len(text.rstrip()) - 120, first_person.start())
    for slot in names:
        line_start = text.rfind("\n", 0, slot.start) + 1
        before = text[line_start : slot.start]
        after = text[slot.end : slot.end + 4]
        is_alone = not re.search(r"\b[a-z]{2}", before) and not re.match(r"\S{0,2} [a-z]", after)
        if (is_alone and slot.start > last_lines) or before.endswith(("name is ", "I am ")):
            return True
    is_spoken_of = any(re.match(r"\S{0,2} [a-z]", text[slot.end : slot.end + 4]) for slot in names)
    return bool(names) and not is_spoken_of and not re.search(r"\b(?:recommend|patient)", text)


def find_pronouns(text: str, mentions: Sequence[Slot]) -> Iterator[PronounUse]:
    """Say whose each pronoun is. `mentions` name or describe the person, in order."""
    pronouns = list(gendered_pronouns(text))
    if not pronouns:
        return
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    others = {other.start: other for other in _other_subjects(text, ends, mentions)}
    other_starts = list(others)
    mention_starts = [slot.start for slot in mentions]
    declared = {place for match in _DECLARED.finditer(text) for place in range(*match.span())}
    is_by_them = _is_written_by_them(text, mentions)

    for match in pronouns:
        start, end = match.span()
        gender = gender_of_pronoun(match[0])
        case = case_of(text, start, end)
        if start in declared:
            yield PronounUse(start, end, gender, case, is_persons=True, is_sure=True)
            continue

        sentence = max(_last_before(ends, start + 1), 0)
        named = _last_before(mention_starts, start)
        other = others.get(_last_before(other_starts, start))
        if other and other.gender not in (None, gender):
            other = None
        if is_by_them:
            is_persons = named >= max(sentence, other.start if other else 0)
            is_sure = is_persons or other is not None
        elif other is None or other.start < max(named, _last_before(ends, sentence)):
            is_persons = is_sure = True
        elif case.field == "object" or other.start < sentence:
            # In "Her sister drives her", it can't be the sister.
            is_persons, is_sure = True, other.start >= sentence or other.gender is None
        else:
            is_reported = bool(_REPORTS.search(text, max(sentence, start - 30), start))
            is_persons, is_sure = other.gender is None or is_reported, False
        yield PronounUse(start, end, gender, case, is_persons, is_sure)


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
    signs = [*_titles(text, names), *statements]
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
