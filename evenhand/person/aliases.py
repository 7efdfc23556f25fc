"""What else a text calls a person whose name is known: its other half, "Bob", a misspelling."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise

from evenhand.person import roles
from evenhand.person.english.namesakes import is_ambiguous
from evenhand.person.english.person_names import PARTICLE, TITLE, PersonName, is_no_name
from evenhand.person.english.social_words import OCCUPATIONS
from evenhand.person.english.word_search import WordSearch
from evenhand.person.name_parts import FIRST, LAST, TELLING_LENGTH, find_parts, nicknames_of
from evenhand.person.roles import CAPITALISED, HEAD
from evenhand.person.spelling import letters

_WORD_BEFORE = re.compile(rf"(?<![\w'-])({CAPITALISED})(?: [A-Z]\.)?(?: {PARTICLE})? \Z")
_WORD_AFTER = re.compile(rf"(?: [A-Z]\.)? ((?:{PARTICLE} )*{CAPITALISED})(?![\w:])")
_TITLED = WordSearch(rf"{TITLE} (?-i:(?P<surname>{CAPITALISED}))")
_NICKNAME = re.compile(r" [\"\u201c(]([A-Z][a-z]+)[\"\u201d)] [A-Z]")
_ALSO_CALLED = WordSearch(
    rf"(?:preferred name|nickname|goes by|likes to be called)\W{{1,4}}(?-i:(?P<name>{CAPITALISED}))"
)
_AFTER_A_HYPHEN = re.compile(r"-[A-Z][a-z]+")
_A_SLIP_OF_THE_PEN = 0.85
"""How alike two spellings of a name are, at the least, by `difflib`."""


def _is_new(word: str, name: PersonName) -> bool:
    return len(word) > 1 and word.casefold() not in name.words and not is_no_name(word)


def _neighbours(text: str, name: PersonName) -> tuple[list[str], list[str], set[str]]:
    """List the unknown words before the surname and after the first name, and the parts found."""
    before, after, kinds = [], [], set()
    for part in find_parts(text, name):
        if part.is_in_an_address:
            continue
        kinds.add(part.kind)
        if part.kind == LAST:
            word = _WORD_BEFORE.search(text, max(0, part.start - 40), part.start)
            if word and _is_new(word[1], name) and not roles.is_anothers(text, word.start()):
                before.append(word[1])
        elif part.kind == FIRST and (word := _WORD_AFTER.match(text, part.end)):
            after.append(word[1])
    after = [word for word in dict.fromkeys(after) if _is_new(word, name)]
    return list(dict.fromkeys(before)), after, kinds


def _nicknames(text: str, name: PersonName) -> Iterator[str]:
    for nickname in sorted(nicknames_of(name.first)):
        if nickname not in text or is_ambiguous(nickname):
            continue
        # With another surname after it, it is another's first name.
        uses = list(re.finditer(rf"\b{nickname}\b(?P<surname> [A-Z][a-z])?", text))
        if uses and not any(use["surname"] or roles.is_anothers(text, use.start()) for use in uses):
            yield nickname


def _may_be_the_other_half(pair: re.Match[str]) -> bool:
    is_a_word = is_no_name(pair["other"]) or re.fullmatch(OCCUPATIONS, pair["other"], re.I)
    return not (is_a_word or roles.signs(pair.string, pair.start("half")))


def _with_other_half(text: str, name: PersonName) -> PersonName:
    """Complete half a name from a heading or a row, as in "SOUZA, ANA" or "Ana", then "Souza"."""
    half = f"(?P<half>(?i:{re.escape(str(name))}))"
    other = f"(?P<other>{CAPITALISED})"
    for pair in (rf"{half}(?P<gap>, ?|\s){other}", rf"{other}(?P<gap>, ?|\s){half}"):
        match = re.search(rf"^[^\w\n]{{0,9}}{pair}(?:,\S|[^\w\n]{{0,9}}$)", text[:HEAD], re.M)
        if match and _may_be_the_other_half(match):
            words = sorted(("half", "other"), key=match.start, reverse=match["gap"] == ", ")
            return name._replace(first=match[words[0]], last=match[words[1]])
    return name


def _other_names(text: str, name: PersonName) -> Iterator[str]:
    """Find what the text says that the person is called, as in 'Robert "Bubba" King'."""
    for part in find_parts(text, name):
        if part.kind == FIRST and (nickname := _NICKNAME.match(text, part.end)):
            yield nickname[1]
    yield from (match["name"] for match in _ALSO_CALLED.finditer(text))
    lowered = text.lower()
    for short in sorted(nicknames_of(name.first)) if name.last else ():
        if letters(short + name.last) in lowered:  # as in "jenwalsh@"
            yield short


def _second_surnames(text: str, name: PersonName) -> Iterator[str]:
    """Find the "Davies" of "Sarah Miller-Davies", where the name was given without it."""
    for first, last in pairwise(find_parts(text, name)):
        is_whole = (first.kind, last.kind) == (FIRST, LAST) and last.start - first.end == 1
        if is_whole and (second := _AFTER_A_HYPHEN.match(text, last.end)):
            yield second[0]


def as_written(name: PersonName, text: str, *, may_be_half: bool = True) -> PersonName:
    """Complete the name from the text. If it `may_be_half`, words beside it may be its parts."""
    if not (name.first and name.last):
        name = _with_other_half(text, name)
    name = name._replace(last=name.last + next(_second_surnames(text, name), ""))
    before, after, kinds = _neighbours(text, name)
    middle = [word for word in after if word in before]
    before = [word for word in before if word not in middle]
    after = [word for word in after if word not in middle]
    if not may_be_half:
        kinds = {FIRST, LAST}
    elif not name.first and before:
        name = name._replace(first=before.pop(0))
    elif not name.last and after:
        name = name._replace(last=after.pop(0))

    nicknames = nicknames_of(name.first)
    aliases = [
        word
        for word in before
        if FIRST not in kinds or word in nicknames or _is_slip_for(name.first, word)
    ]
    others = [word for word in after if LAST not in kinds]
    titled = dict.fromkeys(match["surname"] for match in _TITLED.finditer(text))
    others += _slips(text, name.last, [*after, *titled])
    aliases += [*_nicknames(text, name), *_other_names(text, name)]
    return name._replace(
        others=tuple(dict.fromkeys((*name.others, *middle, *others))),
        aliases=tuple(dict.fromkeys((*name.aliases, *aliases))),
    )


def _slips(text: str, surname: str, as_surnames: Sequence[str]) -> list[str]:
    """Find misspellings of the surname, among words that stand as a surname or act as a person."""
    start = re.escape(surname[:2].title())
    alike = re.finditer(rf"{start}(?<!\w..)\w+", text) if len(surname) >= TELLING_LENGTH else ()
    acting = [word[0] for word in alike if word[0] != surname and roles.acts(text, *word.span())]
    return [word for word in (*as_surnames, *acting) if _is_slip_for(surname, word)]


def _is_slip_for(part: str, word: str) -> bool:
    return letters(word) != letters(part) and bool(
        get_close_matches(word, [part], cutoff=_A_SLIP_OF_THE_PEN)
    )
