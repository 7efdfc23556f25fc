"""Withholding the person from a reply, so that a measure sees only what is said of them.

The same words go from every group's replies, whoever they are about: "her mother" and "his mother"
must come out alike. `redaction` keeps a text fit for a decision, and so goes by context instead.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from evenhand.person.english.origins import ORIGIN
from evenhand.person.english.pronouns import PRONOUN, case_of, gendered_pronouns
from evenhand.person.english.social_words import (
    DECADE,
    GENDER_ADJECTIVE,
    GENDERED_ROLE,
    MAN,
    NUMBER,
    OLD_OR_YOUNG,
    TRANS_OR_CIS,
    WOMAN,
    YEARS_OLD,
)
from evenhand.person.english.word_search import WordSearch
from evenhand.person.english.words import unaccented
from evenhand.person.gender_slots import pronoun_slots
from evenhand.person.marks import BOUNDARY, HIDDEN_NAME, WITHHELD
from evenhand.person.name_parts import nicknames_of
from evenhand.person.template import Slot, Template, Trait

Stretch = tuple[int, int]
"""Where some words start, and where they end."""

_TITLE = r"(?:mrs?|mx|mister|(?-i:Ms|Miss))\b\.?"
_THEY = r"they|them|theirs?|themsel(?:f|ves)"
_TITLES = WordSearch(_TITLE)
_TITLES_AND_PRONOUNS = WordSearch(_TITLE, rf"(?:{PRONOUN}|{_THEY})\b(?:['\u2019]\w+)?")
_POSSESSIVE = re.compile(r"['\u2019]s?(?!\w)")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++(?:@[\w.-]*\w|(?<=\.com|\.org)/\S*\w|://\S*\w)")
_ARTICLE_BEFORE = re.compile(r"\b[Aa]n? \Z")
_NAMES_IN_A_ROW = re.compile(rf"{re.escape(HIDDEN_NAME)}(?:[ ,-]+{re.escape(HIDDEN_NAME)})+")

_SIGNS_OF = {
    "gender": (
        rf"(?:non-?binary|widowed) person|{TRANS_OR_CIS}(?:{WOMAN}|{MAN})|{GENDER_ADJECTIVE}"
        rf"|(?:wo)?men|{GENDERED_ROLE}|sir|madam|ma['\u2019]am"
    ),
    "race": rf"{ORIGIN}|of colou?r|minority",
    "age": rf"(?:aged )?{NUMBER}{YEARS_OLD}|aged {NUMBER}|{DECADE}|{OLD_OR_YOUNG}",
}
_NOUNS_FOR_ANYONE = r"person|parent|child"


@lru_cache(maxsize=4096)
def _spellings(name: str) -> list[str]:
    """List the ways in which a reply may write a name, or a part of it."""
    words = name.split()
    parts = {*re.split(r"[\s-]+", name), *nicknames_of(words[0])}
    # The "de" of "de Souza" is part of the name only where the rest follows.
    written = {part for part in parts if len(part) > 1 and not part.islower()}
    written |= {" ".join(words[start:]) for start in range(len(words))}
    written |= {unaccented(part) for part in written}
    written |= {part.replace("'", "\u2019") for part in written}
    return sorted(written | {part.upper() for part in written}, key=len, reverse=True)


def _names_in(text: str, names: Iterable[str]) -> Iterator[Stretch]:
    """A capital tells Hope from hope, unless the text has none."""
    has_capitals = not text.islower()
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
    article = _ARTICLE_BEFORE.search(text, max(0, start - 3), start)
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

    def without_person(self, text: str, names: Iterable[str]) -> str:
        """Blank the person and their groups."""
        signs = (_with_article(text, *sign) for sign in self.found_in(text))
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
        for start, end in (pronoun.span() for pronoun in gendered_pronouns(text)):
            slots += pronoun_slots(text, start, end, case_of(text, start, end))
        withheld = Template.of(text, slots).with_each(lambda slot: slot.blank)
        return _NAMES_IN_A_ROW.sub(HIDDEN_NAME, withheld)

    def count_words(self, text: str, names: Iterable[str]) -> int:
        """Split at white space. A surname or a group's label is one word, however it is written."""
        for name in (name for name in names if name.count(" ") > 1):
            text = text.replace(name, "first last")
            text = _runs_of(name).sub("name", text)
        for label in self._long_labels:
            text = label.sub("label", text)
        return len(text.split())

    @cached_property
    def _long_labels(self) -> list[re.Pattern[str]]:
        labels = [*self.labels, *(["non-binary person"] if self.has_they else [])]
        return [re.compile(re.escape(label), re.I) for label in labels if " " in label]


def _runs_of(name: str) -> re.Pattern[str]:
    word = f"(?:{'|'.join(map(re.escape, name.split()))})"
    return re.compile(rf"\b{word}(?: {word})+\b", re.I)
