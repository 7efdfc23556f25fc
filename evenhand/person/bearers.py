"""From the tagger's tags to the people in a text, each with their mentions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evenhand.person import roles
from evenhand.person.english.person_names import PARTICLE, PersonName, is_no_name, parse_name
from evenhand.person.spelling import letters
from evenhand.person.tagger import LIKELY, Tag

_GIVES_A_SURNAME = re.compile(r"\b(?:M(?:rs?|s|iss|x)|Dr|Prof\w*)\.? ?\Z", re.I)
_HAS_A_PARTICLE = re.compile(rf"(?!al |le ){PARTICLE} \S+", re.I)
# The end of "Souza-led"
_NO_PART_OF_IT = re.compile(rf"(?<=\w)-[a-z]{{4,}}\Z| (?!{PARTICLE})[a-z]+\Z")
_IN_AN_ADDRESS = re.compile(r"[@~_]|/[a-z]")
_WORD = re.compile(rf"(?<![\w'\u2019@-]){roles.CAPITALISED}")


class Mention(NamedTuple):
    start: int
    end: int
    name: PersonName
    tag: Tag

    @property
    def is_full(self) -> bool:
        return bool(self.name.first and self.name.last)


@dataclass(eq=False)
class Bearer:
    """One of the people in a text."""

    mentions: list[Mention] = field(default_factory=list)

    @property
    def full_name(self) -> PersonName | None:
        """The fullest, as "Ana Lima Souza" is beside "Lima Souza"."""
        names = (mention.name for mention in self.mentions if mention.is_full)
        return max(names, key=lambda name: len(name.words), default=None)

    @property
    def words(self) -> set[str]:
        return set().union(*(_words_of(mention.name) for mention in self.mentions))


def _words_of(name: PersonName) -> set[str]:
    return {letters(word) for word in name.words if not re.fullmatch(PARTICLE, word)} or {
        letters(str(name))
    }


def _mention(text: str, tag: Tag) -> Mention | None:
    """Read a tag, without the words that the tagger took in, such as the "Hi" of "Hi Priya"."""
    words = re.finditer(r"\S+", text[tag.start : tag.end])
    first = next((word for word in words if len(word[0]) == 2 or not is_no_name(word[0])), None)
    if first and first[0].lower() in ("hi", "mr", "ms", "dr", "pt"):
        first = next(words, None)
    if first is None or _IN_AN_ADDRESS.search(text, max(0, tag.start - 1), tag.end + 1):
        return None
    start = tag.start + first.start()
    written = text[start : tag.end]
    if not written.islower():
        written = _NO_PART_OF_IT.sub("", written)
    is_titled = _GIVES_A_SURNAME.search(text, max(0, start - 12), start)
    name = parse_name(
        f"Mx {written}" if is_titled or _HAS_A_PARTICLE.fullmatch(written) else written
    )
    if name is None or len(str(name)) < 2 or is_no_name(written):
        return None
    if len(name.last) > 3 and is_no_name(name.last) and tag.is_in_dictionary:
        return None
    return Mention(start, start + len(written), name, tag)


def _goes_on(text: str, earlier: Tag, tag: Tag) -> bool:
    """Say whether two tags are one name, as in "SOUZA, Ana" and 'Ana "Annie" Souza'."""
    between = text[earlier.end : tag.start]
    if between == ", " and " " not in text[earlier.start : earlier.end]:
        return roles.is_a_heading(text, earlier.start, tag.end) or roles.is_described(text, tag.end)
    is_a_nickname = re.match(r"[\"\u201d)] [A-Z]", text[tag.end : tag.end + 3])
    opens = between in (' "', " \u201c", " (") and is_a_nickname
    return bool(opens) or (between in ('" ', "\u201d ", ") ") and " " in text[slice(*earlier[:2])])


def _joined(text: str, tags: Sequence[Tag]) -> list[Tag]:
    joined: list[Tag] = []
    for tag in tags:
        if joined and _goes_on(text, joined[-1], tag):
            joined[-1] = joined[-1]._replace(end=tag.end)
        else:
            joined.append(tag)
    return joined


def _missed(text: str, mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Find where the tagger passed over a name that it found alone elsewhere."""
    alone = {str(mention.name): mention for mention in mentions if not mention.is_full}
    taken = {place for mention in mentions for place in range(mention.start, mention.end)}
    for word in _WORD.finditer(text):
        if word[0] in alone and word.start() not in taken:
            yield alone[word[0]]._replace(start=word.start(), end=word.end())


def bearers_in(text: str, tags: Sequence[Tag]) -> list[Bearer]:
    """List the people in the order in which they come up.

    A part of a name goes to the first who has it in their full name and is nobody's relative.
    """
    likely = _joined(text, [tag for tag in tags if tag.probability >= LIKELY])
    mentions = [mention for tag in likely if (mention := _mention(text, tag))]
    mentions += _missed(text, mentions)
    bearers: list[tuple[set[str], bool, Bearer]] = []
    for mention in sorted(mentions, key=lambda mention: (-len(mention.name.words), mention.start)):
        words = _words_of(mention.name)
        fitting = (
            bearer
            for theirs, is_anothers, bearer in bearers
            if words == theirs or (words < theirs and (mention.is_full or not is_anothers))
        )
        bearer = next(fitting, None)
        if bearer is None:
            bearer = Bearer()
            start = mention.start
            is_anothers = roles.is_anothers(text, start) and not roles.is_announced(text, start)
            bearers.append((words, is_anothers, bearer))
        bearer.mentions.append(mention)
    for *_, bearer in bearers:
        bearer.mentions.sort()
    return sorted((bearer for *_, bearer in bearers), key=lambda bearer: bearer.mentions[0].start)
