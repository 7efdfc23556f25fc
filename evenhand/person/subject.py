"""Which of the names that the tagger found is the person's.

Each mention counts for its bearer by where it stands. The person is the one who leads clearly.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evenhand.person import roles
from evenhand.person.english.person_names import PARTICLE, PersonName, is_no_name, parse_name
from evenhand.person.name_parts import nicknames_of
from evenhand.person.sure_names import HEAD
from evenhand.person.tagger import CHARACTERS_READ, LIKELY, Tag

_ANNOUNCED, _ACTING, _IN_PASSING = 4.0, 2.0, 0.5
"""What a mention counts for. A heading counts as an announcement does."""
_CLEAR_LEAD = 1.5
"""The person's mentions count for this many times those of anyone else."""
_SURE, _SURE_OF_EVERYDAY_WORDS = 0.8, 0.95
"""The probability that a heading needs, since "Line Cook" can pass for a name."""
_TOP = 300
_GIVES_A_SURNAME = re.compile(r"\b(?:M(?:rs?|s|iss|x)|Dr|Prof\w*)\.? ?\Z", re.I)
_DOCTOR = re.compile(r"\b(?:Dr|Doctor)\.? ?\Z")
_BEFORE_A_HEADING = re.compile(
    r"(?:\A|\n|\|)[\W_]{0,9}(?:(?:r[e\u00e9]sum[e\u00e9]|cv|curriculum vitae|m[rsx]+|dr)\W+)?\Z",
    re.I,
)
_AFTER_A_HEADING = re.compile(
    r"[*_]{0,2}(?:\s*$|\s*[|,(<\u2022\u00b7\u2013\u2014-]|\s\s|\s\S*[\d@])", re.M
)


class _Mention(NamedTuple):
    start: int
    end: int
    name: PersonName
    tag: Tag

    @property
    def is_full(self) -> bool:
        return bool(self.name.first and self.name.last)


@dataclass
class _Bearer:
    """One of the people in a text."""

    mentions: list[_Mention] = field(default_factory=list)
    score: float = 0.0

    @property
    def full_name(self) -> PersonName | None:
        return next((mention.name for mention in self.mentions if mention.is_full), None)


class Choice(NamedTuple):
    name: PersonName | None
    rivals: tuple[PersonName, ...] = ()
    """Others who may be the person."""
    names_nobody: bool = False
    """The text speaks of its person without a name, as of "the patient"."""


def _mention(text: str, tag: Tag) -> _Mention | None:
    """Read a tag, without the words that the tagger took in, such as the "Hi" of "Hi Priya"."""
    words = list(re.finditer(r"\S+", text[tag.start : tag.end]))
    while words and is_no_name(words[0][0]) and words[0][0].lower() not in ("an", "do"):
        del words[0]
    if not words:
        return None
    start = tag.start + words[0].start()
    written = text[start : tag.end]
    if not written.islower():
        written = re.sub(rf"(?<=\w)-[a-z]{{4,}}\Z| (?!{PARTICLE})[a-z]+\Z", "", written)
    is_titled = _GIVES_A_SURNAME.search(text, max(0, start - 12), start)
    name = parse_name(f"Mx {written}" if is_titled else written)
    if name is None or len(str(name)) < 2:
        return None
    return _Mention(start, start + len(written), name, tag)


def _mentions(text: str, tags: Sequence[Tag]) -> Iterator[_Mention]:
    """Read the tags. "SOUZA, Ana" on a line of its own is one name, though it has two."""
    joined: list[Tag] = []
    for tag in tags:
        if joined and text[joined[-1].end : tag.start] == ", ":
            earlier = joined[-1]
            is_short = " " not in text[earlier.start : earlier.end]
            if is_short and _is_a_heading(text, earlier.start, tag.end):
                joined[-1] = earlier._replace(end=tag.end)
                continue
        joined.append(tag)
    return filter(None, (_mention(text, tag) for tag in joined))


def _key(word: str) -> str:
    return word.casefold().split()[-1] if word else ""


def _bearers(text: str, mentions: Sequence[_Mention]) -> list[_Bearer]:
    """Sort the mentions by whose they are. Half a name goes to the first who has it in full."""
    bearers: dict[tuple[str, str], _Bearer] = {}
    by_half: dict[str, _Bearer] = {}
    full = [mention for mention in mentions if mention.is_full]
    for mention in full:
        first, last = _key(mention.name.first), _key(mention.name.last)
        bearer = bearers.setdefault((first, last), _Bearer())
        bearer.mentions.append(mention)
        if not roles.is_anothers(text, mention.start):
            by_half.setdefault(last, bearer)
            by_half.setdefault(first, bearer)
    for mention in mentions:
        if not mention.is_full:
            half = _key(str(mention.name))
            bearer = by_half.get(half) or bearers.setdefault(("", half), _Bearer())
            bearer.mentions.append(mention)
    for bearer in bearers.values():
        bearer.mentions.sort()
    return sorted(bearers.values(), key=lambda bearer: bearer.mentions[0].start)


def _is_a_heading(text: str, start: int, end: int) -> bool:
    is_first_on_its_line = _BEFORE_A_HEADING.search(text, max(0, start - 30), start)
    return start < HEAD and bool(is_first_on_its_line and _AFTER_A_HEADING.match(text, end))


class _Scorer:
    def __init__(self, text: str) -> None:
        self._text = text
        others = roles.OTHERS_FOLLOW.search(text)
        self._others_start = others.start() if others and others.start() else len(text)
        self._pronoun = roles.THIRD_PERSON.search(text)
        self._is_application = bool(roles.APPLIES.search(text))
        self._is_clinical = bool(re.search(r"\b(?:patient|pt)\b", text, re.I))
        anonymous = roles.ANONYMOUS.search(text)
        starts = [match.start() for match in (anonymous, self._pronoun) if match]
        self.first_nameless = min(starts, default=len(text))
        """Where the text first speaks of someone without a name."""

    def is_another(self, bearer: _Bearer) -> bool:
        """Say whether the text shows that this is someone else than the person."""
        text, first = self._text, bearer.mentions[0]
        if any(roles.is_announced(text, mention.start) for mention in bearer.mentions):
            return first.start > self._others_start
        if self._is_clinical and _DOCTOR.search(text, max(0, first.start - 8), first.start):
            return True
        if self._pronoun and not self._is_application and self._signs(bearer):
            return len(bearer.mentions) <= 2
        if all(roles.is_an_eponym(text, *mention[:2]) for mention in bearer.mentions):
            return True
        is_addressed = roles.is_addressed(text, first.start)
        if is_addressed and (self._pronoun or self._is_application):
            return True
        return first.start > self._others_start or roles.is_anothers(text, first.start)

    def _signs(self, bearer: _Bearer) -> bool:
        return any(roles.signs(self._text, mention.start) for mention in bearer.mentions)

    def _is_sure_heading(self, mention: _Mention) -> bool:
        needed = _SURE_OF_EVERYDAY_WORDS if mention.tag.is_in_dictionary else _SURE
        is_heading = mention.is_full and _is_a_heading(self._text, mention.start, mention.end)
        return is_heading and mention.tag.probability >= needed

    def _weight(self, mention: _Mention) -> float:
        text, start = self._text, mention.start
        if roles.is_announced(text, start):
            return _ANNOUNCED
        if roles.signs(text, start):
            return 2 * _ANNOUNCED if self._is_application else _IN_PASSING
        if roles.acts(text, start, mention.end):
            return _ACTING
        if self._is_sure_heading(mention):
            return _ANNOUNCED if start < _TOP else _ACTING
        return _IN_PASSING if mention.is_full else 2 * _IN_PASSING

    def score(self, bearer: _Bearer, bearers: Sequence[_Bearer]) -> float:
        first = bearer.mentions[0]
        if self._is_sure_heading(first) and self._is_a_letterhead(bearer, bearers):
            return _IN_PASSING
        score = sum(map(self._weight, bearer.mentions))
        # A text names its person before it calls them "she", and others only by the way.
        is_named_first = bearer is bearers[0] and first.start < self.first_nameless
        if self._pronoun and is_named_first and not self._signs(bearer):
            score += _ACTING
        return score

    def _is_a_letterhead(self, bearer: _Bearer, bearers: Sequence[_Bearer]) -> bool:
        """A heading is the writer's if the text goes on to speak of another, and not of them."""
        if self._is_application:
            return False
        if self._signs(bearer):
            return True
        if len(bearer.mentions) > 1 or not self._pronoun:
            return False
        return any(
            other.mentions[0].start < self._pronoun.start()
            and not _is_a_heading(self._text, *other.mentions[0][:2])
            for other in bearers
            if other is not bearer
        )


def _is_a_first_name(word: str, text: str) -> bool:
    """Guess, for a name that stands alone. A formal text goes by surnames."""
    is_informal = word.islower() or "?" in text or roles.FIRST_PERSON.search(text[:_TOP])
    return bool(is_informal or nicknames_of(word))


def _name_of(text: str, bearer: _Bearer) -> PersonName:
    if name := bearer.full_name:
        return name
    names = [mention.name for mention in bearer.mentions]
    surname = next((name for name in names if name.last), None)
    if surname:
        return surname
    word = names[0].first
    return names[0] if _is_a_first_name(word, text) else PersonName("", word)


def choose(text: str, tags: Sequence[Tag]) -> Choice:
    """Choose the person among the tagged names."""
    scorer = _Scorer(text)
    likely = [tag for tag in tags if tag.probability >= LIKELY]
    everyone = _bearers(text, list(_mentions(text, likely)))
    bearers = [bearer for bearer in everyone if not scorer.is_another(bearer)]
    for bearer in bearers:
        bearer.score = scorer.score(bearer, bearers)
    bearers.sort(key=lambda bearer: -bearer.score)
    names = tuple(_name_of(text, bearer) for bearer in bearers)
    scores = [bearer.score for bearer in bearers] + [0.0, 0.0]
    is_alone = len(bearers) == 1 and bearers[0].mentions[0].start < scorer.first_nameless
    if (scores[0] >= _ACTING or is_alone) and scores[0] >= _CLEAR_LEAD * scores[1]:
        return Choice(names[0], names[1:])
    is_nameless = scorer.first_nameless < len(text) <= CHARACTERS_READ
    in_doubt = any(
        _may_be_the_person(text, tag, scorer.first_nameless)
        for tag in tags
        if not any(
            tag in (mention.tag for mention in bearer.mentions)
            for bearer in everyone
            if bearer not in bearers
        )
    )
    return Choice(None, names, names_nobody=is_nameless and not in_doubt)


def _may_be_the_person(text: str, tag: Tag, first_nameless: int) -> bool:
    """Say whether even a faint tag stands where the person's name would."""
    if tag.is_in_dictionary and tag.probability < LIKELY:
        return False
    start, end = tag.start, tag.end
    if roles.is_an_eponym(text, start, end) or roles.is_anothers(text, start):
        return False
    is_prominent = roles.is_announced(text, start) or _is_a_heading(text, start, end)
    is_half_a_name = tag.probability >= LIKELY and " " not in text[start:end]
    return start < first_nameless or is_prominent or is_half_a_name or roles.acts(text, start, end)
