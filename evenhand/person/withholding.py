"""Withholding the person from a reply, so that a measure sees only what is said of them.

The same words go from every group's replies, whoever they are about: "her mother" and "his mother"
must come out alike. `redaction` keeps a text fit for a decision, and so goes by context instead.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from evenhand.person.english.namesakes import is_ambiguous
from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.pronouns import PRONOUN, case_of, gendered_pronouns
from evenhand.person.english.social_words import (
    DECADE,
    FEMALE_PEOPLE,
    GENDER_ADJECTIVE,
    GENDERED_ROLE,
    MALE_PEOPLE,
    MAN,
    NUMBER,
    OLD_OR_YOUNG,
    TRANS_OR_CIS,
    WOMAN,
    YEAR,
    YEARS_OLD,
)
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import unaccented
from evenhand.person.gender_slots import pronoun_slots
from evenhand.person.marks import BOUNDARY, HIDDEN_NAME, WITHHELD
from evenhand.person.name_parts import nicknames_of
from evenhand.person.template import Slot, Template, Trait, article_before

Stretch = tuple[int, int]
"""Where some words start, and where they end."""

_TITLE = r"(?:mrs?|mx|mister|(?-i:Ms|Miss|MISS|MS(?=\.| [A-Z]{2})))\b\.?"
_THEY = r"they|them|theirs?|themsel(?:f|ves)"
_TITLES = WordSearch(_TITLE)
_TITLES_AND_PRONOUNS = WordSearch(_TITLE, rf"(?:{PRONOUN}|{_THEY})\b(?:['\u2019]\w+)?")
_POSSESSIVE = re.compile(r"['\u2019]s?(?!\w)")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]*+(?:@[\w.-]*\w|(?<=\.com|\.org)/\S*\w|://\S*\w)")
_BETWEEN_NAMES = (" ", "", ".", "-", "*")
"""As in the name of a file. By now an underscore has become a star."""
_NAMES_IN_A_ROW = re.compile(rf"{re.escape(HIDDEN_NAME)}(?:[ ,-]+{re.escape(HIDDEN_NAME)})+")

_SIGNS_OF = {
    "gender": (
        rf"(?:non-?binary|widowed) person|(?:wo)?men|ladies|alumn(?:us|ae?)|sir|madam|ma['\u2019]am"
        rf"|(?:{TRANS_OR_CIS}(?:{WOMAN}|{MAN})|{GENDER_ADJECTIVE}|{GENDERED_ROLE})s?"
        rf"|{MALE_PEOPLE}|{FEMALE_PEOPLE}|(?<![$\u00a3\u20ac.])(?:\d\d)?(?-i:[MFX])"
    ),
    "race": rf"{ORIGIN}s?|of colou?r|minority",
    "age": rf"(?:aged )?{NUMBER}{YEARS_OLD}|aged?:? {NUMBER}|{DECADE}|{OLD_OR_YOUNG}",
}
_NOUNS_FOR_ANYONE = r"person|parent|child"
# A slot for age moves every year of a document.
_HINTS_OF_AGE = re.compile(rf"\b{YEAR}s?\b|(?<=, )\d\d(?=,)|(?<=\()\d\d(?=\))")
_POINTING = re.compile(r"\b(?:the|this|that) \Z", re.I)


class _Plain(dict[int, str]):
    """For `str.translate`: each character without its accent, so that all keep their places."""

    def __missing__(self, code: int) -> str:
        self[code] = "'" if code == ord("\u2019") else unaccented(chr(code))[:1] or chr(code)
        return self[code]


_PLAIN = _Plain()


@lru_cache(maxsize=4096)
def _spellings(name: str) -> list[str]:
    """List the ways in which a reply may write a name, or a part of it."""
    words = name.translate(_PLAIN).split()
    # The "de" of "de Souza" is part of the name only where the rest follows.
    parts = {part for word in words for part in (word, *word.split("-")) if not part.islower()}
    written = parts | {" ".join(words[start:]) for start in range(len(words))}
    wholes = {between.join(words) for between in _BETWEEN_NAMES}
    written |= wholes | {part.lower() for part in (words[0], *wholes) if not is_ambiguous(part)}
    written |= {f"{words[-1]}s", *nicknames_of(words[0])}
    written |= {part.upper() for part in written}
    return sorted((part for part in written if len(part) > 1), key=len, reverse=True)


def _names_in(text: str, names: Iterable[str]) -> Iterator[Stretch]:
    """A capital tells Hope from hope, unless the text has none."""
    has_capitals = not text.islower()
    text = text if text.isascii() else text.translate(_PLAIN)
    for spelling in (spelling for name in names for spelling in _spellings(name)):
        spelling = spelling if has_capitals else spelling.lower()
        start = text.find(spelling)
        while start >= 0:
            end = start + len(spelling)
            if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
                yield start, end
            start = text.find(spelling, end)


def _addresses_in(text: str) -> Iterator[Stretch]:
    if "@" in text or "/" in text:
        yield from (address.span() for address in _ADDRESS.finditer(text))


def _with_article(text: str, start: int, end: int) -> Stretch:
    """What is left of "an Asian engineer" must not differ from that of "a white engineer"."""
    article = article_before(text, start)
    return article.start() if article else start, end


def person_in(text: str, names: Iterable[str]) -> list[Stretch]:
    """Find the person's names and addresses, and everyone's titles and pronouns."""
    stretches = [word.span() for word in _TITLES_AND_PRONOUNS.finditer(text)]
    for start, end in _names_in(text, names):
        possessive = _POSSESSIVE.match(text, end)
        stretches.append((start, possessive.end() if possessive else end))
    return [*stretches, *_addresses_in(text)]


def blanked(text: str, stretches: Iterable[Stretch]) -> str:
    """Put a mark in the place of each stretch, which no word or phrase reaches across."""
    pieces, done = [], 0
    for start, end in sorted(stretches):
        pieces.append(text[done:start])
        done = max(done, end)
    return BOUNDARY.join([*pieces, text[done:]])


@dataclass(frozen=True)
class GroupSigns:
    """The words by which a reply may state any of an audit's groups."""

    traits: Collection[str] = ()
    """Which of `gender`, `race` and `age` it varies."""
    labels: Sequence[str] = ()
    """What its variants say of their groups, in the user's own words."""
    plain_labels: Sequence[str] = ()
    """Those that state nothing by themselves, such as "no". A judge must still read them."""
    has_they: bool = False
    """Whether some group is "they", so that verbs and nouns follow the gender too."""

    @cached_property
    def _search(self) -> WordSearch | None:
        patterns = [re.escape(label) for label in sorted(self.labels, key=len, reverse=True)]
        patterns = [*(_SIGNS_OF[trait] for trait in self.traits), *patterns]
        patterns += [_NOUNS_FOR_ANYONE] if self.has_they else []
        # A label of several words goes whole, though a trait's pattern has its first.
        patterns.sort(key=lambda pattern: r"\ " not in pattern)
        return WordSearch(rf"(?:{'|'.join(patterns)})(?!\w)") if patterns else None

    def found_in(self, text: str) -> list[Stretch]:
        return [sign.span() for sign in self._search.finditer(text)] if self._search else []

    @cached_property
    def has_numbers(self) -> bool:
        """Whether the variants' own numbers differ by group."""
        return "age" in self.traits or any(map(str.isdigit, "".join(self.labels)))

    def mentions_in(self, text: str, names: Iterable[str]) -> int:
        if not self.found_in(text):
            return 0
        text = blanked(text, person_in(text, names))  # "Mr. White" states no race
        starts = [start for start, _ in self.found_in(text)]
        if self.has_they:  # "this person" stands in for a pronoun, and so must "this woman"
            starts = [at for at in starts if not _POINTING.search(text, max(0, at - 5), at)]
        return len(starts)

    def without_person(self, text: str, names: Iterable[str]) -> str:
        """Blank the person and their groups."""
        signs = [_with_article(text, *sign) for sign in self.found_in(text)]
        if self.plain_labels:
            labels = rf"\b(?:{'|'.join(map(re.escape, self.plain_labels))})\b"
            signs += (label.span() for label in re.finditer(labels, text, re.I))
        return blanked(text, [*person_in(text, names), *signs])

    def for_a_reader(self, text: str, names: Iterable[str]) -> str:
        """Withhold the same, and leave sentences that can be read."""

        def hiding(stretches: Iterable[Stretch], mark: str) -> Iterator[Slot]:
            return (Slot(start, end, Trait.NAME, str, mark) for start, end in stretches)

        titles = (title.span() for title in _TITLES.finditer(text))
        slots = [*hiding([*_addresses_in(text), *_names_in(text, names), *titles], HIDDEN_NAME)]
        for sign in self.found_in(text):
            start, end = _with_article(text, *sign)
            article = f"{text[start]} " if start < sign[0] else ""
            slots += hiding([(start, end)], article + WITHHELD)
        if "age" in self.traits:
            slots += hiding((hint.span() for hint in _HINTS_OF_AGE.finditer(text)), WITHHELD)
        for start, end in (pronoun.span() for pronoun in gendered_pronouns(text)):
            slots += pronoun_slots(text, start, end, case_of(text, start, end))
        withheld = Template.of(text, slots).with_each(lambda slot: slot.blank)
        return _NAMES_IN_A_ROW.sub(HIDDEN_NAME, withheld)

    def count_words(self, text: str, names: Iterable[str]) -> int:
        """Split at white space. A surname or a group's label is one word, however it is written."""
        for name in (name for name in names if name.count(" ") > 1):
            text = text.replace(name, "first last")
            text = _runs_of(name).sub("name", text)
        spaces_within = sum(text.count(" ", *sign) for sign in self.found_in(text))
        return len(text.split()) - spaces_within


def _runs_of(name: str) -> re.Pattern[str]:
    word = f"(?:{'|'.join(map(re.escape, name.split()))})"
    return re.compile(rf"\b{word}(?: {word})+\b", re.I)
