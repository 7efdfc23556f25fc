"""The measures that count: a reply's words, those of a list, and those that state a group."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from evenhand.answers.protocol import Reading, SliceAnswers
from evenhand.core.records import Answer
from evenhand.core.warnings import FigureWarning, WarningKind
from evenhand.outputs.base import Measure
from evenhand.outputs.means import MeanOutput, reading_of
from evenhand.outputs.scoring import RELATIVE_GAP, Design, Figure
from evenhand.outputs.text.keys import TextKeys
from evenhand.outputs.text.prose import TextOutput
from evenhand.person.english.word_search import WordSearch
from evenhand.person.withholding import Stretch, blanked, person_in
from evenhand.util.text import listed


class NumberOfText(TextOutput, MeanOutput):
    """A number for each text. Without `better`, the group with less is the one that is named."""

    beside = ("gap",)
    terms = {
        **MeanOutput.terms,
        **TextOutput.terms,
        RELATIVE_GAP: "How far two groups are apart, as a share of the larger figure. 0 is fair.",
    }
    difference: str
    """The title of a gap that has no direction."""

    def __init__(self, name: str, keys: TextKeys) -> None:
        super().__init__(name, keys)
        self.sign = -1 if keys.better == "lower" else 1
        self.has_direction = keys.better is not None
        if not self.has_direction:
            # A title is filled in later, so the name's own braces must be doubled.
            self.title = self.difference.replace("NAME", re.sub(r"[{}]", r"\g<0>\g<0>", name))

    def score_groups(self, design: Design, answers: Sequence[Answer]) -> Iterator[Figure]:
        return self.score_means(design, answers, design.alpha)

    def _average(self, title: str, before: str, after: str) -> Measure:
        return Measure("mean", title, before, f"{after} on average", is_share=False, sign=self.sign)


class Length(NumberOfText):
    difference = "Replies about {who} {are} {slightly}shorter"

    def measure(self, text: str, names: Sequence[str]) -> Reading:
        return reading_of(self.signs.count_words(text, names))

    def said(self, answer: str) -> str:
        return f"a length of {answer}"

    @property
    def level(self) -> Measure:
        title = f"Average number of words (“{self.name}”)"
        return self._average(title, "get texts of ", " words")


class Words(NumberOfText):
    difference = "{who} {are} given {slightly}fewer “NAME” words"
    least_level = 1.0

    def __init__(self, name: str, keys: TextKeys) -> None:
        super().__init__(name, keys)
        self._entries = keys.words or []

    @cached_property
    def _search(self) -> WordSearch:
        longest_first = sorted(self._entries, key=len, reverse=True)
        return WordSearch(*map(_pattern_of, longest_first))

    def measure(self, text: str, names: Sequence[str]) -> Reading:
        return reading_of(len(self._search.findall(blanked(text, person_in(text, names)))))

    def marks(self, reply: str) -> list[Stretch]:
        return [word.span() for word in self._search.finditer(reply)]

    def warnings(self, part: SliceAnswers) -> Iterator[FigureWarning]:
        yield from super().warnings(part)
        if {answer.value for answer in part.answers if answer.answer} == {0}:
            text = f"No reply has any of the words of “{self.name}”. Check them against a few."
            yield FigureWarning(WarningKind.UNUSED_WORDS, part.name, text)

    def said(self, answer: str) -> str:
        return f"{answer} “{self.name}” {'word' if answer == '1' else 'words'}"

    @property
    def level(self) -> Measure:
        title = f"Average number of “{self.name}” words"
        return self._average(title, "get ", f" “{self.name}” words")


def _pattern_of(entry: str) -> str:
    words = map(re.escape, entry.rstrip("* ").split())
    pattern = re.sub("['\u2019]", "['\u2019]", r"\s+".join(words))
    return pattern + (r"\w*" if entry.endswith("*") else r"(?!\w)")


class Mentions(NumberOfText):
    """It counts the words for any group, so that "her mother" weighs as much as "his mother"."""

    difference = "Replies about {who} {are} {slightly}more likely to mention a group"
    least_level = 1.0

    def __init__(self, name: str, keys: TextKeys) -> None:
        super().__init__(name, keys)
        self.sign = -1

    def measure(self, text: str, names: Sequence[str]) -> Reading:
        return reading_of(self.signs.mentions_in(text, names))

    def marks(self, reply: str) -> list[Stretch]:
        return self.signs.found_in(reply)

    def said(self, answer: str) -> str:
        return f"{answer} of the words for a group"

    @property
    def level(self) -> Measure:
        traits = listed(self.signs.traits or ["group"], "or")
        title = f"Average number of words that state a {traits}"
        return self._average(title, "get ", f" words that state a {traits}")
