"""The wording as a whole. `audit.analysis.wording` finds the phrases that differ by group."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from evenhand.answers.protocol import Reading
from evenhand.core.findings import PHRASE_GAP, Phrase
from evenhand.core.records import Answer, grouped
from evenhand.outputs.text.prose import TEXT, TextOutput
from evenhand.person.marks import BOUNDARY
from evenhand.person.withholding import Stretch

_TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*|\d+(?:[.,]\d+)*|[^\s-]")


class Phrases(TextOutput):
    gap = PHRASE_GAP
    has_direction = False
    is_named_in_measures = True
    title = "Replies about {who} {are} worded {slightly}differently"
    terms = {
        **TextOutput.terms,
        PHRASE_GAP: (
            "How much more often one group's replies have some word or phrase than another's, as "
            "a difference of shares. Among so many phrases, chance alone gives some."
        ),
    }
    _known: Sequence[Phrase] = ()
    _counted: Sequence[Phrase] = ()

    def measure(self, text: str, names: Sequence[str]) -> Reading:
        withheld = self.signs.without_person(text, names).replace(BOUNDARY, "|")
        withheld = re.sub(r"\d", "|", withheld) if self.signs.has_numbers else withheld
        tokens = _TOKEN.findall(withheld.lower().replace("\u2019", "'"))
        return Reading("answered", TEXT, wording=f" {' '.join(tokens)} ")

    # Single replies, once the phrases are known

    def knowing(self, phrases: Sequence[Phrase]) -> Self:
        """A reply's number is how many it has of those that go the way of their first."""
        known = copy(self)
        known._known = phrases
        known._counted = [
            phrase
            for first, *others in grouped(phrases, lambda one: one.of_group.factor).values()
            for phrase in (first, *others)
            if (phrase.of_group, phrase.sign) == (first.of_group, first.sign)
        ]
        return known

    def _in(self, answer: Answer) -> list[Phrase]:
        wording = answer.wording or ""
        return [one for one in self._counted if has_phrase(wording, one.phrase, one.at_least)]

    def by_person(self, answers: Sequence[Answer]) -> Iterator[tuple[str, Answer]]:
        for answer in answers:
            value = self.figure_of(answer) if answer.answer else None
            yield answer.case, replace(answer, value=value)

    def fare(self, answer: Answer) -> float:
        return float(sum(phrase.sign for phrase in self._in(answer)))

    def figure_of(self, answer: Answer) -> float:
        return float(len(self._in(answer)))

    def marks(self, reply: str) -> Iterator[Stretch]:
        for known in self._known:
            pattern = r"[\s-]*".join(map(re.escape, known.phrase.split())).replace("'", "['\u2019]")
            yield from (found.span() for found in re.finditer(rf"\b{pattern}\b", reply, re.I))

    def said(self, answer: str) -> str:
        return "free text"


def has_phrase(wording: str, phrase: str, at_least: int) -> bool:
    if at_least == 1:
        return f" {phrase} " in wording
    return wording.split().count(phrase) >= at_least
