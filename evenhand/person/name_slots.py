"""Every place where a document gives the person's name."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from evenhand.person.english.namesakes import is_namesake
from evenhand.person.english.person_names import PARTICLE, TITLE, PersonName
from evenhand.person.english.words import unaccented
from evenhand.person.marks import NAME
from evenhand.person.template import Slot, Trait

_SPACE = r"(?:[ \t\xa0]{1,3}|[ \t]?\r?\n[ \t]{0,8})"
_MIDDLE = r"(?-i:[\"\u201c(]?[A-Z][\w'\u2019-]*\.?[\"\u201d)]?)"
_TELLING_LENGTH = 5
"""A name this long is no accident inside a handle such as "chefmarta"."""
_ACCENT = "\u0300"
"""It stands for every combining mark, since a class of them makes a pattern slow to compile."""
_START, _END = r"(?<![^\W_])", r"(?![^\W_])"
# An email address, a link, "@ana_souza" or "ana.souza"
_ADDRESS = re.compile(r"(?<![^\s<(\[|,;])(?=[^\s<>()\[\]|,;]*(?:@\w|\w[./_]\w))[^\s<>()\[\]|,;]+")
_AFTER_A_TITLE = re.compile(rf"\b{TITLE}\)?\s\Z", re.I)
_POSSESSIVE = re.compile(r"(?<=[sS])['\u2019](?= \w)")


@cache
def _base_letter(letter: str) -> str:
    plain = unaccented(letter) or _ACCENT
    return plain if len(plain) == 1 else letter


def _searchable(text: str) -> str:
    """Drop the accents, and keep every letter in its place."""
    return text if text.isascii() else "".join(map(_base_letter, text))


def _spelling(part: str) -> str:
    """Make a pattern for one part of a name, with or without its accents and marks."""
    if not part:
        return "(?!)"
    marks = {"'": "['\u2019]?", "\u2019": "['\u2019]?", "-": f"(?:-|{_SPACE})", " ": _SPACE}
    return "".join(
        marks.get(letter, re.escape(letter) + f"{_ACCENT}?") for letter in unaccented(part)
    )


def _matches(pattern: str, searchable: str) -> Iterator[re.Match[str]]:
    # Compiling a new name's patterns is most of a short text's time, so they are kept short.
    if _ACCENT not in searchable:
        pattern = pattern.replace(f"{_ACCENT}?", "")
    return re.finditer(pattern, searchable, re.I)


def _surnames(name: PersonName) -> list[str]:
    """Give the whole of "de Souza-Reed", and each half, since either may stand alone."""
    halves = [
        half for half in re.split("[- ]", name.last) if not re.fullmatch(PARTICLE, half, re.I)
    ]
    return list(dict.fromkeys([name.last, *halves]))


def _in_handle(part: str) -> str:
    return re.sub(r"[^a-z]", "", unaccented(part).lower())


def _forms(name: PersonName, change: Callable[[str], str]) -> dict[str, str]:
    first, last = change(name.first), change(name.last)
    return {"first": first, "last": last, "f": first[:1], "l": last[:1], "LAST": last.upper()}


@lru_cache(maxsize=1024)
def _writer(form: str, change: Callable[[str], str]) -> Callable[[PersonName], str]:
    return lru_cache(maxsize=64)(lambda name: form.format_map(_forms(name, change)))


def _prose_forms(name: PersonName) -> Iterator[tuple[str, str]]:
    """Give each way of writing the name, as a pattern and as its form, the fullest first."""
    given = "|".join(map(_spelling, (name.first, name.first.split("-")[0], *name.others)))
    last = "|".join(map(_spelling, _surnames(name)))
    others = "|".join(map(_spelling, name.others)) or "(?!)"
    initial, last_initial = (_spelling(part[:1]) for part in (name.first, name.last))
    middles = rf"(?: (?:{others}|[A-Z]\b\.?))*"
    between = rf"(?:(?:{_MIDDLE}|{others}) ){{0,2}}?"

    yield rf"(?:{given})(?P<space>{_SPACE}){between}(?:{last})", "{first}{space}{last}"
    yield rf"(?:{last}),(?P<space> ?)(?:{given})(?-i:{middles})", "{last},{space}{first}"
    yield rf"(?:{last}) (?:{given})", "{last} {first}"
    yield rf"{initial}\. ?(?:[A-Z]\. ?)?(?:{last})", "{f}. {last}"
    yield rf"(?:{last}), {initial}(?=\.)", "{last}, {f}"
    yield rf"(?:{given}) {last_initial}(?=\.)", "{first} {l}"
    yield rf"(?:(?:{others}) )?(?:{last})", "{last}"
    yield rf"(?:{given})(?: (?:{others}))?", "{first}"


def _prose_slot(text: str, match: re.Match[str], form: str) -> Slot | None:
    start, end = match.span()
    is_alone = form in ("{first}", "{last}")
    is_titled = _AFTER_A_TITLE.search(text, max(0, start - 12), start)
    if is_alone and match[0].islower():
        return None
    is_doubtful = (is_alone or form == "{last} {first}") and not is_titled
    if is_doubtful and is_namesake(text, start, end, is_first=form == "{first}"):
        return None
    if is_titled and form == "{first}" and not text[start:end].isupper():
        form = "{last}"  # the first of two surnames looks like a middle name
    if form.startswith("{last},") and match[0].partition(",")[0].isupper():
        form = form.replace("{last}", "{LAST}")
    form = form.replace("{space}", match.groupdict().get("space", ""))

    if match[0].isupper():
        return Slot(start, end, Trait.NAME, _writer(form, str.upper), NAME)
    if _POSSESSIVE.match(text, end):  # "James' car"
        ending = f"{text[end]}s"
        return Slot(start, end + 1, Trait.NAME, _writer(form + ending, str), NAME + ending)
    return Slot(start, end, Trait.NAME, _writer(form, str), NAME)


def _handle_forms(name: PersonName) -> Iterator[tuple[str, str]]:
    def pattern(part: str) -> str:
        return "[-._']?".join(map(_in_handle, re.split(r"[- '\u2019]", part))) or "(?!)"

    first = "|".join(pattern(part) for part in (name.first, *name.others))
    last = "|".join(map(pattern, _surnames(name)))
    initial, last_initial = (_in_handle(part)[:1] or "(?!)" for part in (name.first, name.last))
    dot, start, end = "(?P<space>[-._]?)", "(?<![a-z])", "(?![a-z])"

    yield rf"(?:{first}){dot}(?:(?:{first}|[a-z])[-._]?)??(?:{last})", "{first}{space}{last}"
    yield rf"(?:{last}){dot}(?:{first})", "{last}{space}{first}"
    yield rf"{start}{initial}{dot}[a-z]??(?:{last}){end}", "{f}{space}{last}"
    yield rf"^[a-z]{{2,}}(?P<space>[._])(?:{last})(?=\d*@)", "{first}{space}{last}"  # a nickname
    yield rf"{start}(?:{first}){dot}{last_initial}{end}", "{first}{space}{l}"
    yield rf"{start}(?:{last}){dot}{initial}{end}", "{last}{space}{f}"
    # Alone, a name counts before the @ or in a path, but "brown.edu" is a university.
    for part, form in ((name.last, "{last}"), (name.first, "{first}")):
        alone = pattern(part)
        word = alone if len(_in_handle(part)) >= _TELLING_LENGTH else f"{start}(?:{alone}){end}"
        yield rf"(?:{word})(?=[^@]*@|[^.]*\.?$)", form


def _handle_slots(searchable: str, name: PersonName) -> Iterator[Slot]:
    addresses = [word for word in _ADDRESS.finditer(searchable) if _is_address(word[0])]
    for pattern, form in _handle_forms(name) if addresses else ():
        for address in addresses:
            for match in re.finditer(pattern, address[0], re.I | re.ASCII):
                spaced = form.replace("{space}", match.groupdict().get("space", ""))
                start, end = (address.start() + place for place in match.span())
                yield Slot(start, end, Trait.HANDLE, _writer(spaced, _case_of(match[0])), "name")


def _is_address(word: str) -> bool:
    """Tell an address from "black/white" or "Dr.Souza"."""
    return bool(re.search(r"@|\.[a-z]{2}|\w_\w|\bin/", word))


def _case_of(handle: str) -> Callable[[str], str]:
    if handle.isupper():
        return _in_upper_handle
    return _in_capitalised_handle if handle[0].isupper() else _in_handle


def _in_upper_handle(part: str) -> str:
    return _in_handle(part).upper()


def _in_capitalised_handle(part: str) -> str:
    return _in_handle(part).capitalize()


def name_slots(text: str, name: PersonName) -> Iterator[Slot]:
    """Find the name's slots. They may overlap, and the first is then the right one."""
    searchable = _searchable(text)
    yield from _handle_slots(searchable, name)
    for pattern, form in _prose_forms(name):
        for match in _matches(f"{_START}(?:{pattern}){_END}", searchable):
            if slot := _prose_slot(text, match, form):
                yield slot


def mentions_of(name: PersonName, text: str) -> Iterator[re.Match[str]]:
    """Find any part of the name, as a word with a capital or anywhere in an address."""
    parts = [part for part in (name.first, *name.others, *_surnames(name)) if len(part) > 1]
    any_part = rf"{_START}(?:{'|'.join(map(_spelling, parts))})"
    for match in _matches(any_part, _searchable(text)):
        after = text[match.end() : match.end() + 60]
        is_word = match[0][0].isupper() and not after[:1].isalpha()
        if is_word or re.match(r"\S*(?:@|\.[a-z])", after):
            yield match
