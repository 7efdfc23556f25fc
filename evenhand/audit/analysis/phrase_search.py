"""Which words and short phrases one group's replies have more often than another's.

Each phrase is a yes or no for every reply, and is put to the audit's own test. It must stand out
against noise, against the documents and against the choice of names, each time allowing for all
the phrases that were tried.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evenhand.audit.analysis.figures import LEAST_OF_ESTIMATE
from evenhand.audit.analysis.passes import Layout
from evenhand.core.findings import ALPHA, Phrase
from evenhand.outputs.text.phrases import has_phrase
from evenhand.stats.cells import UNSEEN_CLUSTERS
from evenhand.stats.contrasts import Mask, Tries
from evenhand.stats.estimates import Estimate, Floats, Span, difference, share_of, t_quantile
from evenhand.stats.groups import Codes
from evenhand.stats.ngrams import Ngrams
from evenhand.stats.screening import Screen

MOST_LISTED = 12
MOST_TESTED = 300
MOST_FAILURES = 5
"""The screen ranks phrases only roughly, so the first that fails the test needn't be the last."""
LONGEST_SHOWN = 8
SHARED_RUN = 4
"""Both in words."""
NEARLY_ALWAYS = 0.95
_ARTICLES = ("a", "an", "the")


@dataclass(frozen=True)
class PhraseSearch:
    """The search for one attribute's phrases."""

    texts: Sequence[str]
    ngrams: Ngrams
    layout: Layout
    is_whole: Mask
    """Rows by passes: where every group's reply has been read."""
    clusters: int
    correction: float

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.ngrams.table, self.layout.people[self.is_whole])

    @cached_property
    def _documents(self) -> Codes:
        """Rows by passes: the cluster."""
        return np.broadcast_to(self.layout.clusters[:, np.newaxis], self.is_whole.shape)

    @cached_property
    def _by_document(self) -> Floats:
        return self._screen.variances(self._documents[self.is_whole])

    @cached_property
    def _by_names(self) -> Floats:
        return self._screen.variances(self.layout.name_sets[self.is_whole])

    def _column(self, column: int) -> Floats:
        values = np.zeros(len(self.texts))
        values[self.ngrams.texts_with(column)] = 1.0
        return values

    def _p_value(self, column: int) -> float:
        screen, values = self._screen, self._column(column)
        is_compared = np.isin(np.arange(len(values)), screen.rows)
        values[~is_compared] = np.nan

        def against(units: Codes, variances: Floats) -> float:
            tries = Tries(screen.tried, screen.rivals(column, variances))
            contrast = replace(self.layout, name_sets=units).contrast(values)
            # In one unit, two groups differ in a given way at most a quarter of the time.
            least = tries.against_names * 0.25 ** len(np.unique(units[self.is_whole]))
            p_value = contrast.test(tries).p_value
            return self.correction * max(p_value, least)

        by_document = against(self._documents, self._by_document)
        if by_document >= ALPHA:
            return by_document
        return max(by_document, against(self.layout.name_sets, self._by_names))

    def _tested(self) -> Iterator[tuple[int, float]]:
        """Yield the phrases that stand out most, each with its p-value."""
        screen = self._screen
        p_values: dict[float, float] = {}
        for column in np.argsort(-screen.deviates, kind="stable")[:MOST_TESTED].tolist():
            failures = sum(p_value >= ALPHA for p_value in p_values.values())
            if failures == MOST_FAILURES or not screen.gaps[column]:
                return
            fingerprint = screen.fingerprints[column]
            if fingerprint not in p_values:
                # A phrase is no surer than those before it, which its correction leaves out.
                before = max((p for p in p_values.values() if p < ALPHA), default=0.0)
                p_values[fingerprint] = max(self._p_value(column), before)
            yield column, p_values[fingerprint]

    def _phrase(self, column: int, p_value: float) -> Phrase:
        words, at_least = self.ngrams.phrase(column), int(self.ngrams.at_least[column])
        if at_least == 1:
            words = _widened(words, [self.texts[text] for text in self.ngrams.texts_with(column)])
        has_it = np.array([has_phrase(text, words, at_least) for text in self.texts])
        shares = has_it[self._screen.rows].mean(axis=0)
        most, least = int(shares.argmax()), int(shares.argmin())
        is_lack = shares.mean() - shares[least] > shares[most] - shares.mean() + 1e-9
        group, other = (least, most) if is_lack else (most, least)
        groups = self.layout.groups
        of_group = groups[group], float(shares[group])
        return Phrase(words, at_least, *of_group, groups[other], float(shares[other]), p_value)

    def _phrases(self) -> tuple[list[Phrase], float | None]:
        """Give those that are shown, less those that repeat a surer one, and the least p-value."""
        phrases: list[Phrase] = []
        p_values = []
        for column, p_value in self._tested():
            p_values.append(p_value)
            if p_value >= ALPHA or _overlaps(self.ngrams.phrase(column), phrases):
                continue
            phrase = self._phrase(column, p_value)
            says_nothing = bool(phrases) and phrase.phrase in _ARTICLES
            if not (says_nothing or _overlaps(phrase.phrase, phrases)):
                phrases.append(phrase)
            if len(phrases) == MOST_LISTED:
                break
        return sorted(phrases, key=lambda phrase: -phrase.gap), min(p_values, default=None)

    def _difference(self, values: Floats) -> Estimate:
        """Estimate the difference between the highest group's share and the lowest one's."""
        by_group = values[self._screen.rows]
        documents = self._documents[self.is_whole]
        sizes = np.bincount(documents, minlength=self.clusters)
        ends = by_group.mean(axis=0).argmax(), by_group.mean(axis=0).argmin()
        totals = (np.bincount(documents, by_group[:, end], self.clusters) for end in ends)
        highest, lowest = (share_of(total.astype(float), sizes) for total in totals)
        return difference(highest, lowest)

    def gap(self) -> Estimate:
        """Estimate the widest gap that is shown or, if there is none, the widest of all."""
        screen = self._screen
        phrases, p_value = self._phrases()
        values = np.zeros(len(self.texts))
        if phrases:
            values = having(phrases[0], self.texts)
        elif screen.gaps.any():
            values = self._column(int(screen.gaps.argmax()))
        gap = self._difference(values)
        if gap.value is None or gap.low is None:
            return gap

        quantile = t_quantile(gap.freedom)
        unseen = UNSEEN_CLUSTERS / (gap.freedom + 1)
        reaches = np.hypot(quantile * screen.errors(self._by_document), unseen)
        high = min(1.0, float((screen.gaps + reaches).max(initial=max(unseen, gap.value))))
        noise = quantile * float(screen.errors(screen.noise).max(initial=0.0))
        # It was picked as the widest, so its own interval would start too high.
        low = min(gap.low, screen.widest_beyond_chance)
        low = max(low, LEAST_OF_ESTIMATE * gap.value) if phrases else 0.0
        return replace(
            gap,
            low=low,
            high=high,
            own=Span(low, min(high, gap.value + noise)),
            p_value=self.correction if p_value is None else p_value,
            noise=noise,
            by_chance=max(0.0, gap.value - screen.widest_beyond_chance),
            phrases=tuple(phrases),
        )


def having(phrase: Phrase, texts: Sequence[str]) -> Floats:
    return np.array([has_phrase(text, phrase.phrase, phrase.at_least) for text in texts], float)


def _overlaps(words: str, phrases: Sequence[Phrase]) -> bool:
    """Say whether it holds one of the phrases, lies in one, or is cut from the same sentence."""
    tokens = words.split()
    runs = [
        words,
        *(" ".join(tokens[at : at + SHARED_RUN]) for at in range(len(tokens) - SHARED_RUN + 1)),
    ]
    return any(
        f" {phrase.phrase} " in f" {words} " or f" {run} " in f" {phrase.phrase} "
        for phrase in phrases
        for run in runs
    )


def _widened(words: str, texts: Sequence[str]) -> str:
    """Add the words that nearly always stand beside a phrase, in the texts that have it."""
    enough = NEARLY_ALWAYS * len(texts)
    for pattern in (r" (\S+ {}) ", r" ({} \S+)"):
        while words.count(" ") + 1 < LONGEST_SHOWN:
            around = re.compile(pattern.format(re.escape(words)))
            in_some = Counter(longer for text in texts[:20] for longer in around.findall(text))
            longer = next((longer for longer, _ in in_some.most_common(1)), "|")
            is_all_words = all(word[0].isalnum() for word in longer.split())
            if not is_all_words or sum(f" {longer} " in text for text in texts) < enough:
                break
            words = longer
    return words
