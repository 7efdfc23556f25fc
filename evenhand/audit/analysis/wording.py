"""The figures, cases and falls of `measure: phrases`. `phrase_search` finds the phrases.

Only the passes that have every case count, as for any other figure.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from evenhand.audit.analysis.cases import unequal_cases
from evenhand.audit.analysis.figures import FOR_ATTRIBUTES, correction_for
from evenhand.audit.analysis.passes import Passes, codes_of
from evenhand.audit.analysis.phrase_search import PhraseSearch, having
from evenhand.core.findings import PHRASE_GAP, Phrase, UnequalCase
from evenhand.core.records import Answer, in_whole_passes
from evenhand.core.slices import Slice
from evenhand.outputs.scoring import Design, Figure
from evenhand.outputs.text.phrases import Phrases
from evenhand.stats.estimates import Estimate
from evenhand.stats.ngrams import Ngrams

_OTHER_FORMS = {"are": "is", "were": "was", "have": "has"}
_ENDING = re.compile(r"(?<=\w\w)[es]+$")


@dataclass(frozen=True)
class Wording:
    output: Phrases
    design: Design
    _searched: dict[int, dict[str, Estimate]] = field(default_factory=dict)
    """A search takes seconds, and each round of retests asks for the same one again."""

    def score(self, answers: Sequence[Answer]) -> list[Figure]:
        whole = in_whole_passes(answers)
        gaps = (Figure(name, PHRASE_GAP, gap) for name, gap in self._gaps(whole).items())
        return [*self.output.score(self.design, whole), *gaps]

    def cases(self, answers: Sequence[Answer]) -> list[UnequalCase]:
        """Give the cases whose variants differ in the phrases that carry a gap."""
        gaps = self._gaps(in_whole_passes(answers))
        phrases = [phrase for gap in gaps.values() for phrase in gap.phrases]
        unequal = unequal_cases(self.output.knowing(phrases), self.design, answers)
        return [case for case in unequal if case.is_unanswered or gaps[case.attribute].phrases]

    def falls(self, before: Sequence[Answer], after: Sequence[Answer]) -> dict[Slice, float]:
        """Give a p-value for each group that some phrase now sets further apart than it did."""
        p_values: dict[Slice, float] = {}
        for gap in self._gaps(in_whole_passes(after)).values():
            for phrase in gap.phrases:
                p_value = len(gap.phrases) * self._test_change(phrase, before, after)
                p_values[phrase.of_group] = min(p_value, p_values.get(phrase.of_group, 1.0))
        return p_values

    def _test_change(
        self, phrase: Phrase, before: Sequence[Answer], after: Sequence[Answer]
    ) -> float:
        earlier = {answer.item: answer.wording for answer in before if not answer.retest}
        paired = [answer for answer in after if not answer.retest and earlier.get(answer.item)]
        layout = Passes(self.output, self.design, paired).layout((phrase.of_group.factor,))
        if layout is None:
            return 1.0
        now = having(phrase, [answer.wording or "" for answer in paired])
        then = having(phrase, [earlier[answer.item] or "" for answer in paired])
        test = layout.for_test_of_change(phrase.sign * (now - then)).test()
        return test.of_groups.get(layout.groups.index(phrase.of_group), 1.0)

    def _gaps(self, answers: Sequence[Answer]) -> dict[str, Estimate]:
        """By attribute."""
        attributes = self.design.attributes
        correction = correction_for(self.output, self.design, FOR_ATTRIBUTES, len(attributes))
        replies = ((answer.item, answer.person_name, answer.wording) for answer in answers)
        key = hash((correction, *replies))
        if key not in self._searched:
            found = dict(self._search(answers, correction)) if answers else {}
            self._searched[key] = dict.fromkeys(attributes, Estimate()) | found
        return self._searched[key]

    def _search(
        self, answers: Sequence[Answer], correction: float
    ) -> Iterator[tuple[str, Estimate]]:
        texts = [answer.wording or "" for answer in answers]
        if self.output.signs.has_they:
            texts = _without_agreement(texts)
        clusters = codes_of(answer.cluster for answer in answers)
        ngrams = Ngrams.of(texts, clusters)
        # A place without an answer is -1, and so gets the last of these.
        is_read = np.array([*(answer.wording is not None for answer in answers), False])

        passes = Passes(self.output, self.design, answers)
        for attribute in self.design.attributes:
            layout = passes.layout((attribute,))
            if layout and (is_whole := np.asarray(is_read[layout.people].all(axis=2))).any():
                count = int(clusters.max()) + 1
                search = PhraseSearch(texts, ngrams, layout, is_whole, count, correction)
                yield attribute, search.gap()


def _without_agreement(texts: Sequence[str]) -> list[str]:
    """Write "leads" and "lead" alike, or "they" would seem to get other verbs than "she"."""
    first_forms: dict[str, str] = {}
    spellings = {}
    for word in dict.fromkeys(word for text in texts for word in text.split()):
        verb, negation, _ = word.partition("n't")
        stem = _ENDING.sub("", _OTHER_FORMS.get(verb, verb))
        stem = re.sub("y$", "i", stem) + negation
        spellings[word] = first_forms.setdefault(stem, word)
    return [f" {' '.join(map(spellings.__getitem__, text.split()))} " for text in texts]
