"""Which of the people that the tagger found a text is about.

Each mention counts for its bearer by where it stands. The person is the one who leads clearly, and
only if no other name in the text could be theirs too.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evenhand.person import roles
from evenhand.person.bearers import Bearer, Mention, bearers_in
from evenhand.person.english.namesakes import is_ambiguous
from evenhand.person.english.person_names import PersonName, plausible_name
from evenhand.person.name_parts import nicknames_of
from evenhand.person.spelling import letters
from evenhand.person.tagger import CHARACTERS_READ, LIKELY, Tag

_ANNOUNCED, _ACTING, _FAMILIAR, _IN_PASSING = 4.0, 2.0, 1.0, 0.5
"""What a mention counts for. A heading counts as an announcement does."""
_CLEAR_LEAD = 1.5
"""The person's mentions count for this many times those of anyone else."""
_SURE, _SURE_OF_EVERYDAY_WORDS = 0.8, 0.95
"""The probability that a heading needs, since "Line Cook" can pass for a name."""
_PROMINENT_WITHIN = 3
"""A name that nobody is introduced by raises doubt if it counts for a third of the person's."""
_MOST_FIRST_NAMES = 2
_TOP = 300
_LINES_ABOVE_A_NAME = 3
_BEFORE_A_PLACE = re.compile(r"(?:\b(?:in|of|to|from|at|the)|[A-Z][a-z]+,|San|Santa|St\.) \Z")
_AT_WORK = re.compile(r"\b(?:dr|doctor|nurse|officer|judge|principal|coach|\w*worker)\.? \Z", re.I)
_FIELDS_ALONE = re.compile(r"(?:[^:\n]{1,60}+: [^\n]{1,80}+\n*+){2,}+")
"""A record such as "Income: 50000", which is about someone though it speaks of nobody."""


class Choice(NamedTuple):
    name: PersonName | None
    rivals: tuple[PersonName, ...] = ()
    """Others who may be the person."""
    names_nobody: bool = False
    """The text speaks of its person without a name, as of "the patient"."""
    candidates: int = 0


def _is_a_first_name(word: re.Match[str]) -> bool:
    """Say whether an untagged word is a usual first name, and no place or part of a longer name."""
    text, start = word.string, word.start()
    if not (word[0].istitle() and nicknames_of(word[0])) or is_ambiguous(word[0]):
        return False
    is_a_place = _BEFORE_A_PLACE.search(text, max(0, start - 20), start)
    return not (is_a_place or re.match(" [A-Z]", text[word.end() : word.end() + 2]))


def _shares_a_second_name(person: Bearer, other: Bearer) -> bool:
    """As "Ana Lima" and "Lima Souza" do, who may be one woman before and after a marriage."""
    own, theirs = person.full_name, other.full_name
    if not (own and theirs):
        return False
    return own.first == theirs.last or own.last == theirs.first


class _Cast:
    """The people in a text, and what the text says of their parts."""

    def __init__(self, text: str, tags: Sequence[Tag]) -> None:
        self._text = text
        self._tags = tags
        self._others_start = len(roles.own_part(text))
        self._pronoun = roles.THIRD_PERSON.search(text)
        self._is_application = bool(roles.APPLIES.search(text))
        self._is_clinical = bool(re.search(r"\b(?:patient|pt|\d+ ?y/?o)\b", text, re.I))
        self._is_informal = "?" in text[:_TOP] or bool(roles.FIRST_PERSON.search(text[:_TOP]))
        nameless = filter(None, (roles.ANONYMOUS.search(text), self._pronoun))
        self._first_nameless = min((match.start() for match in nameless), default=len(text))
        self._everyone = bearers_in(text, tags)
        self._candidates = [bearer for bearer in self._everyone if not self._is_another(bearer)]

    def choose(self) -> Choice:
        scores = {bearer: self._score(bearer) for bearer in self._candidates}
        ranked = sorted(scores, key=lambda bearer: -scores[bearer])
        names = tuple(map(self._name_of, ranked))
        best, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
        # A name in passing, such as a former manager's, needs a pronoun or a question to count.
        is_asked_about = self._pronoun or "?" in self._text
        is_alone = len(ranked) == 1 and is_asked_about and self._is_named_first(ranked[0])
        if not (best >= _ACTING or is_alone) or not self._is_surely_someone(ranked[0]):
            return Choice(None, names, self._names_nobody())
        if best < _CLEAR_LEAD * second or self._is_in_doubt(ranked[0], scores):
            return Choice(None, names)
        first_names = self._possible_first_names(ranked[0])
        if len(first_names) > _MOST_FIRST_NAMES:
            return Choice(None, names)
        close = sum(score * _PROMINENT_WITHIN > best for score in scores.values())
        aliases = (*names[0].aliases, *first_names)
        return Choice(names[0]._replace(aliases=aliases), names[1:close], candidates=len(names))

    def _is_another(self, bearer: Bearer) -> bool:
        """Say whether the text shows that this is someone else than the person."""
        text, first = self._text, bearer.mentions[0]
        if first.start > self._others_start:
            return True
        if any(roles.is_announced(text, mention.start) for mention in bearer.mentions):
            return False
        is_at_work = _AT_WORK.search(text, max(0, first.start - 12), first.start)
        if is_at_work and (self._is_clinical or bearer is not self._everyone[0]):
            return True
        if self._pronoun and not self._is_application and self._signs(bearer):
            return len(bearer.mentions) <= 2
        if all(roles.is_an_eponym(text, *mention[:2]) for mention in bearer.mentions):
            return not bearer.full_name and self._is_clinical
        if roles.is_addressed(text, first.start):
            return bool(self._pronoun or self._is_application or len(bearer.mentions) == 1)
        # In "Early in her career, Souza left", no second comma closes an apposition.
        opens_a_clause = text.endswith(", ", 0, first.start) and not text.startswith(",", first.end)
        if opens_a_clause and roles.acts(text, first.start, first.end):
            return False
        return roles.is_anothers(text, first.start)

    def _signs(self, bearer: Bearer) -> bool:
        return any(roles.signs(self._text, mention.start) for mention in bearer.mentions)

    def _is_named_first(self, bearer: Bearer) -> bool:
        """A text names its person before it calls them "she" or "the patient"."""
        is_early = bearer.mentions[0].start < self._first_nameless
        return is_early and bearer is self._candidates[0]

    def _is_surely_someone(self, bearer: Bearer) -> bool:
        """One word in a clinical note is mostly a drug's name or a disease's."""
        is_likely = any(mention.tag.probability >= _SURE for mention in bearer.mentions)
        first = bearer.mentions[0]
        if any(mention.name.last for mention in bearer.mentions):
            return is_likely or self._acting(bearer) > 0 or self._weight(first) >= _ANNOUNCED
        opens = first.start == 0 or (self._is_informal and self._is_named_first(bearer))
        if opens or self._weight(first) >= _ANNOUNCED:
            return is_likely
        if self._is_clinical and not nicknames_of(first.name.first):
            return is_likely and self._acting(bearer) > 2
        if first.start > self._first_nameless and len(bearer.mentions) == 1:
            return False
        return is_likely or self._acting(bearer) > 1

    def _is_sure_heading(self, mention: Mention) -> bool:
        needed = _SURE_OF_EVERYDAY_WORDS if mention.tag.is_in_dictionary else _SURE
        is_heading = mention.is_full and roles.is_a_heading(self._text, *mention[:2])
        return is_heading and mention.tag.probability >= needed

    def _weight(self, mention: Mention) -> float:
        text, start = self._text, mention.start
        if roles.is_announced(text, start) or roles.is_described(text, mention.end):
            return _ANNOUNCED
        if roles.signs(text, start):
            return 2 * _ANNOUNCED if self._is_application else _IN_PASSING
        if self._is_clinical and roles.is_an_eponym(text, start, mention.end):
            return 0
        if len(self._candidates) > 1 and not self._is_clinical and roles.reports(text, mention.end):
            return _IN_PASSING
        if roles.acts(text, start, mention.end):
            return _ACTING
        if self._is_sure_heading(mention):
            return _ANNOUNCED if start < _TOP else _ACTING
        return _IN_PASSING if mention.is_full else _FAMILIAR

    def _score(self, bearer: Bearer) -> float:
        if self._is_sure_heading(bearer.mentions[0]) and self._is_a_letterhead(bearer):
            return _IN_PASSING
        score = sum(map(self._weight, bearer.mentions))
        is_in_prose = not roles.is_a_heading(self._text, *bearer.mentions[0][:2])
        is_a_witness = len(self._candidates) > 1 and roles.reports(
            self._text, bearer.mentions[0].end
        )
        if self._pronoun and is_in_prose and not is_a_witness and self._is_named_first(bearer):
            score += _ACTING
        return score

    def _is_a_letterhead(self, bearer: Bearer) -> bool:
        """A heading is the writer's if the text goes on to speak of another, and not of them."""
        if self._is_application or self._acting(bearer):
            return False
        if self._signs(bearer):
            return True
        if len(bearer.mentions) > 1 or not self._pronoun:
            return False
        firsts = [other.mentions[0] for other in self._candidates if other is not bearer]
        return any(
            first.start < self._pronoun.start() and not roles.is_a_heading(self._text, *first[:2])
            for first in firsts
        )

    def _name_of(self, bearer: Bearer) -> PersonName:
        """A name that only ever stands alone is taken for a surname, in a long and formal text."""
        names = [mention.name for mention in bearer.mentions]
        if name := bearer.full_name or next((name for name in names if name.last), None):
            return name
        word = names[0].first
        is_short = len(self._text) < 2 * _TOP
        is_a_first_name = is_short or self._is_informal or word.islower() or nicknames_of(word)
        return names[0] if is_a_first_name else PersonName("", word)

    def _unexplained(self) -> Iterator[re.Match[str]]:
        """Find the words with capitals that are in no tagged name."""
        mentions = (mention for bearer in self._everyone for mention in bearer.mentions)
        taken = {place for mention in mentions for place in range(mention.start, mention.end)}
        words = roles.possible_names(self._text, self._others_start)
        return (word for word in words if word.start() not in taken)

    def _untagged_actors(self) -> Counter[str]:
        """Count how often each word that the tagger passed over acts as a person would."""
        text = self._text
        words = (word[0] for word in self._unexplained() if roles.acts(text, *word.span()))
        # A note's verbs have capitals too, as in "Denies headaches".
        nouns = (word for word in words if word.istitle() and not word.endswith(("es", "ts", "ed")))
        return Counter(word for word in nouns if word.lower() not in text)

    def _acting(self, bearer: Bearer) -> int:
        return sum(roles.acts(self._text, *mention[:2]) for mention in bearer.mentions)

    def _is_under_a_missed_name(self, person: Bearer) -> bool:
        """As an employer called Edward Jones is, in the résumé of a Grace Park."""
        text, start = self._text, person.mentions[0].start
        lines = [line.strip() for line in text[:start].splitlines() if line.strip()]
        heading = plausible_name(lines[0]) if len(lines) >= _LINES_ABOVE_A_NAME else None
        is_spoken_of = self._acting(person) or roles.is_announced(text, start)
        return bool(heading and heading.last and not (is_spoken_of or self._signs(person)))

    def _speaks_of_a_missed_name(self, person: Bearer) -> bool:
        """As in "Mr. Reed has supervised Devon", where the tagger takes Devon for a county."""
        is_a_witness = all(roles.reports(self._text, mention.end) for mention in person.mentions)
        announced = map(letters, roles.announced_words(self._text)) if is_a_witness else ()
        return not person.words.issuperset(announced)

    def _is_in_doubt(self, person: Bearer, scores: Mapping[Bearer, float]) -> bool:
        """Look for a name that is used as the person's would be, with nobody introduced by it."""
        first = person.mentions[0]
        if self._is_under_a_missed_name(person) or self._speaks_of_a_missed_name(person):
            return True
        is_described = first.is_full and roles.is_described(self._text, first.end)
        if self._is_sure_heading(first) or self._is_informal or is_described:
            return False
        if max(self._untagged_actors().values(), default=0) > max(1, self._acting(person) / 2):
            return True
        for other in self._candidates:
            if other is not person and _shares_a_second_name(person, other):
                return True
            if other is person or other.full_name or not self._acting(other):
                continue
            is_earlier = other.mentions[0].start < person.mentions[0].start
            is_a_first_name = nicknames_of(other.mentions[0].name.first)
            is_prominent = scores[other] * _PROMINENT_WITHIN >= scores[person]
            if is_earlier or (not is_a_first_name and (is_prominent or person.mentions[0].is_full)):
                return True
        return False

    def _possible_first_names(self, person: Bearer) -> tuple[str, ...]:
        """Find the first names that may be the person's, in a text that goes by the surname.

        They are swapped too. If one is another's, that changes every variant alike.
        """
        if person.mentions[0].is_full or self._is_informal:
            return ()
        names = []
        for other in self._candidates:
            if other is person:
                continue
            if other.full_name and letters(other.full_name.last) in person.words:
                names.append(other.full_name.first)
            elif self._is_a_stray_first_name(other, is_first_name_known=bool(person.full_name)):
                names.append(other.mentions[0].name.first)
        if not person.full_name:
            names += [word[0] for word in self._unexplained() if _is_a_first_name(word)]
        return tuple(dict.fromkeys(names))

    def _is_a_stray_first_name(self, bearer: Bearer, *, is_first_name_known: bool) -> bool:
        """Say whether someone comes up by one word, before any full name could say who is meant."""
        _, end, name, tag = bearer.mentions[0]
        if name.last or name.first.isupper() or tag.is_in_dictionary:
            return False
        acts = self._acting(bearer) or self._text.startswith(("'s", "\u2019s", " and "), end)
        if nicknames_of(name.first):
            return bool(acts or len(bearer.mentions) > 1 or not is_first_name_known)
        return bool(acts) and tag.probability >= _SURE

    def _names_nobody(self) -> bool:
        text = self._text
        is_about_someone = self._first_nameless < len(text) or _FIELDS_ALONE.fullmatch(text)
        if not is_about_someone or len(text) > CHARACTERS_READ:
            return False
        others = (bearer for bearer in self._everyone if bearer not in self._candidates)
        of_others = {mention.tag for bearer in others for mention in bearer.mentions}
        if any(self._may_be_the_person(tag) for tag in self._tags if tag not in of_others):
            return False
        return max(self._untagged_actors().values(), default=0) < 2

    def _may_be_the_person(self, tag: Tag) -> bool:
        """Say whether a tag, even a faint one, stands where the person's name would."""
        text, start, end = self._text, tag.start, tag.end
        is_one_word = " " not in text[start:end]
        is_a_word = tag.is_in_dictionary and not is_ambiguous(text[start:end])
        is_unlikely = tag.probability < LIKELY or is_a_word
        if is_one_word and is_unlikely and not roles.acts(text, start, end):
            return False
        if roles.is_an_eponym(text, start, end) or roles.is_anothers(text, start):
            return False
        is_prominent = roles.is_announced(text, start) or roles.is_a_heading(text, start, end)
        is_early = start < self._first_nameless
        is_likely = tag.probability >= LIKELY
        return is_likely or is_early or is_prominent or roles.acts(text, start, end)


def choose(text: str, tags: Sequence[Tag]) -> Choice:
    return _Cast(text, tags).choose()
