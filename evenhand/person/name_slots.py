"""Every place where a text gives the person's name, and how another name is written there.

Parts of the name that stand together are one mention. Its form, such as "{last}, {f}", can be
filled by any other name.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from evenhand.person.english.namesakes import is_ambiguous, is_namesake
from evenhand.person.english.person_names import PARTICLE, SUFFIX, TITLE, PersonName
from evenhand.person.english.social_words import OCCUPATIONS
from evenhand.person.marks import NAME
from evenhand.person.name_parts import FIRST, LAST, Part, find_parts, halves
from evenhand.person.spelling import letters
from evenhand.person.template import Slot, Trait

_SPACE = r"[^\S\n]{1,3}|[^\S\n]{0,2}\n[^\S\n]{0,8}"
_UNKNOWN_MIDDLE = rf"[\"\u201c(]?[A-Z][\w'\u2019-]*\.?[\"\u201d)]?|[a-z]\.|{PARTICLE}"
_FIRST_TO_LAST = re.compile(
    rf"[\"\u201d)]?({_SPACE})(?:(?:{_UNKNOWN_MIDDLE})\s){{0,2}}|([-._]?)(?:[A-Za-z][-._]?)?"
)
_LAST_TO_FIRST = re.compile(r"(,?[^\S\n]?|[-._])")
_WITHIN_A_PART = re.compile(r"[^\S\n][\"\u201c(]?|[-._]?")

_AFTER_A_TITLE = re.compile(rf"\b{TITLE}\)?\s{{0,2}}\Z", re.I)
# "A. Souza", "J.-L. Roux", "asouza"
_INITIALS_BEFORE = re.compile(r"(?<![^\W_])([^\W\d_])(?:\.?-[A-Z]|\. ?[A-Z]){0,2}(\. ?| )\Z")
_INITIALS_BEFORE_IN_A_HANDLE = re.compile(r"(?<![a-z])([a-z])[a-z]??([-._]?)\Z", re.I)
_NICKNAME_IN_A_HANDLE = re.compile(r"(?<![\w.])([a-z]{2,})([._])\Z", re.I)
# "Ana S.", "Souza, A.M.", "ana_s"
_INITIAL_AFTER = re.compile(r"(,? )([A-Z])(?:\.?-[A-Z]|\. ?[A-Z](?=\.))?(?=\.|\s*$)", re.M)
_INITIAL_AFTER_IN_A_HANDLE = re.compile(r"([-._]?)([a-z])(?![a-z])", re.I)
_MIDDLE_INITIALS = re.compile(r"(?: [A-Z](?:\.|(?=\s*$|\s\s|\t)))+", re.M)
# "Jr.", but not "Sr. Analyst" or "IV fluids". Its dot stays where it also ends the sentence.
_SUFFIX = re.compile(
    rf",? (?!IV [a-z])(?i:{SUFFIX})\b(?!\.? (?:[A-Z]\w+ ){{0,2}}(?=[A-Z])(?i:{OCCUPATIONS})\b)"
    r"(?:\.(?! [A-Z]))?"
)
_POSSESSIVE = re.compile(r"(?<=[sS])['\u2019](?= \w)")
_DOTTED_INITIALS = re.compile(r"[A-Z](?<![\w.][A-Z])\.(?:-?[A-Z]\.){1,2}")
_ABBREVIATIONS = re.compile(r"[abm][asd]|[ap]m|u[sk]|usa|dc|jd|la|ny|ps|po|rn|[bm][bf]a")
_OF_AN_INSTITUTION = re.compile(r"\.(?:edu|gov|ac)\b")


def _styles(part: str) -> dict[str, str]:
    bare = letters(part)
    return {
        "plain": part,
        "upper": part.upper(),
        "lower": part.lower(),
        "bare_plain": bare.capitalize(),
        "bare_upper": bare.upper(),
        "bare_lower": bare,
    }


@lru_cache(maxsize=1024)
def _fillings(name: PersonName) -> dict[str, dict[str, str]]:
    parts = {FIRST: name.first, LAST: name.last, "f": name.first[:1], "l": name.last[:1]}
    return {kind: _styles(part) for kind, part in parts.items()}


@lru_cache(maxsize=1024)
def _writer(form: str) -> Callable[[PersonName], str]:
    return lambda name: form.format_map(_fillings(name))


def _field(kind: str, written: str, is_bare: bool) -> str:
    """Make a form's field for a part, in the letter case that the text has it in."""
    style = "upper" if written.isupper() else "lower" if written.islower() else "plain"
    return f"{{{kind}[{'bare_' if is_bare else ''}{style}]}}"


def _joint(text: str, before: Part, after: Part) -> re.Match[str] | None:
    if (before.kind == LAST) != (after.kind == LAST):
        pattern = _FIRST_TO_LAST if after.kind == LAST else _LAST_TO_FIRST
        return pattern.fullmatch(text, before.end, after.start)
    if text[before.start : before.end] == text[after.start : after.end]:
        return None
    return _WITHIN_A_PART.fullmatch(text, before.end, after.start)


def _mentions(text: str, parts: Sequence[Part]) -> list[list[Part]]:
    """Put parts together. A mention turns once at most from given names to surnames, or back."""
    mentions: list[list[Part]] = []
    for part in parts:
        if mentions:
            head, tail = mentions[-1][0], mentions[-1][-1]
            turns_back = (head.kind == LAST) == (part.kind == LAST) != (tail.kind == LAST)
            is_alike = tail.is_in_an_address == part.is_in_an_address
            if is_alike and not turns_back and _joint(text, tail, part):
                mentions[-1].append(part)
                continue
        mentions.append([part])
    return mentions


class _Form:
    """A mention's stretch of the text and its form, which grow to take in what belongs to it."""

    def __init__(self, text: str, name: PersonName, parts: Sequence[Part], earliest: int) -> None:
        self._text = text
        self._name = name
        self._earliest = earliest
        """Where the mention before this one ends."""
        self.start, self.end = parts[0].start, parts[-1].end
        self._is_in_an_address = parts[0].is_in_an_address
        self._is_bare = self._is_in_an_address or self._letter_at(self.start - 1)
        self._is_titled = bool(_AFTER_A_TITLE.search(text, max(0, self.start - 12), self.start))
        self.is_sure = self._is_titled or len(parts) > 1
        """Whether it can't be a word that merely equals the name."""
        self._form = self._of_parts(parts)

    def _letter_at(self, place: int) -> bool:
        return place >= 0 and self._text[place : place + 1].isalpha()

    def _field(self, kind: str, part: Part) -> str:
        return _field(kind, self._text[part.start : part.end], self._is_bare)

    def _of_parts(self, parts: Sequence[Part]) -> str:
        given = [part for part in parts if part.kind != LAST]
        surnames = [part for part in parts if part.kind == LAST]
        if not surnames and given[0].kind == FIRST and given[-1].kind != FIRST:
            # The first of two surnames looks like a middle name.
            gap = "" if given[0].end == given[1].start else self._text[given[0].end]
            return self._field(FIRST, given[0]) + gap + self._field(LAST, given[-1])
        if not surnames:
            # What follows a title is a surname, wherever it stands in the whole name.
            form = self._field(LAST if self._is_titled else FIRST, given[0])
            return self._with_initial_after(form, "l", self._name.last)
        if not given:
            return self._with_initials(self._field(LAST, surnames[0]))
        if given[0].start < surnames[0].start and given[0].kind != FIRST:
            return self._without_suffix(self._field(LAST, surnames[0]))
        return self._in_full(given, surnames)

    def _in_full(self, given: Sequence[Part], surnames: Sequence[Part]) -> str:
        is_in_order = given[0].start < surnames[0].start
        earlier, later = (given, surnames) if is_in_order else (surnames, given)
        joint = _joint(self._text, earlier[-1], later[0])
        assert joint and joint.lastindex
        gap = joint[joint.lastindex]
        self._is_bare = self._is_bare or not gap
        first, last = self._field(FIRST, given[0]), self._field(LAST, surnames[0])
        if is_in_order:
            return self._without_suffix(first + gap + last)
        if initials := _MIDDLE_INITIALS.match(self._text, self.end):
            self.end = initials.end()
        # "Morgan Chase" may be a bank, in the text of a Chase Morgan.
        self.is_sure = self._is_titled or "," in gap or not is_ambiguous(self._name.last)
        return last + gap + first

    def _with_initials(self, last: str) -> str:
        """Take in the initials beside a surname."""
        pattern = _INITIALS_BEFORE_IN_A_HANDLE if self._is_bare else _INITIALS_BEFORE
        nearby = max(self._earliest, self.start - 20)
        initials = pattern.search(self._text, nearby, self.start)
        if initials and self._is_own_initial(initials):
            kind = "f"
        elif self._text[self.end : self.end + 5].lstrip("0123456789").startswith("@") and (
            initials := _NICKNAME_IN_A_HANDLE.search(self._text, nearby, self.start)
        ):
            kind = FIRST
        else:
            return self._without_suffix(self._with_initial_after(last, "f", self._name.first))
        self.start, self.is_sure = initials.start(), True
        first = _field(kind, initials[1], self._is_bare)
        return self._without_suffix(first + initials[2] + last)

    def _is_own_initial(self, initials: re.Match[str]) -> bool:
        if initials[2] == " " and (initials[1] in "AI" or initials[1].islower()):
            return False  # a word
        if not self._name.first:
            return initials[1].isupper() and not self._is_bare
        return letters(initials[1]) == letters(self._name.first)[:1]

    def _with_initial_after(self, form: str, kind: str, part: str) -> str:
        pattern = _INITIAL_AFTER_IN_A_HANDLE if self._is_in_an_address else _INITIAL_AFTER
        initial = pattern.match(self._text, self.end)
        if not initial or letters(initial[2]) != letters(part or initial[2])[:1]:
            return form
        if not part and (self._is_in_an_address or initial[2] == "I"):
            return form
        self.end, self.is_sure = initial.end(), True
        return form + initial[1] + _field(kind, initial[2], self._is_bare)

    def _without_suffix(self, form: str) -> str:
        """Take in a "Jr.", which fits no woman, so that no variant has it."""
        if suffix := _SUFFIX.match(self._text, self.end):
            self.end = suffix.end()
        return form

    def is_namesake(self) -> bool:
        text, start, end = self._text, self.start, self.end
        if self.is_sure:
            return False
        if not self._is_in_an_address:
            return is_namesake(text, start, end)
        is_host = text[end : end + 1] == "." and not re.match(r"\S*@", text[end : end + 60])
        is_a_word = is_ambiguous(text[start:end]) and not self._letter_at(start - 1)
        return is_host and (is_a_word or bool(_OF_AN_INSTITUTION.match(text, end)))

    def slot(self) -> Slot:
        if self._is_bare:
            return Slot(self.start, self.end, Trait.HANDLE, _writer(self._form), "name")
        if _POSSESSIVE.match(self._text, self.end):  # "James' car"
            ending = f"{self._text[self.end]}s"
            write = _writer(self._form + ending)
            return Slot(self.start, self.end + 1, Trait.NAME, write, NAME + ending)
        return Slot(self.start, self.end, Trait.NAME, _writer(self._form), NAME)


def _initials_slots(text: str, name: PersonName) -> Iterator[Slot]:
    """Find initials that stand alone, such as "J.-L." or "A.S."."""
    first, last = (
        "".join(letters(half)[:1] for half in halves(part)[1:] or halves(part))
        for part in (name.first, name.last)
    )
    middle = "".join(letters(other)[:1] for other in name.others)
    forms = {first: "{f[upper]}."}
    if first and last:
        whole = (first[0] + last[0], first + last, first + middle + last)
        forms |= dict.fromkeys(whole, "{f[upper]}.{l[upper]}.")
    for match in _DOTTED_INITIALS.finditer(text):
        initials = letters(match[0])
        is_abbreviation = "-" not in match[0] and _ABBREVIATIONS.fullmatch(initials)
        is_anothers = re.match(r" [A-Z]\w", text[match.end() : match.end() + 3]) and (
            "-" not in match[0]
        )
        if initials in forms and not (is_abbreviation or is_anothers):
            yield Slot(*match.span(), Trait.NAME, _writer(forms[initials]), NAME)


def _forms(text: str, name: PersonName) -> Iterator[_Form]:
    end = 0
    for parts in _mentions(text, find_parts(text, name)):
        form = _Form(text, name, parts, end)
        if not form.is_namesake():
            end = form.end
            yield form


def is_named_in(text: str, name: PersonName) -> bool:
    return any(_forms(text, name))


def name_slots(text: str, name: PersonName) -> list[Slot]:
    """Find the name's slots. They may overlap, and the first is then the right one."""
    slots = [form.slot() for form in _forms(text, name)]
    return [*slots, *_initials_slots(text, name)] if slots else []
