"""Looking through thousands of phrases at once, for the few that are worth an exact test."""

from dataclasses import dataclass
from functools import cached_property
from math import comb, log, sqrt

import numpy as np
from scipy.sparse import csc_array

from evenhand.stats.estimates import Floats
from evenhand.stats.groups import Codes
from evenhand.stats.ngrams import summing

_ENTRIES_AT_ONCE = 1_000_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Screen:
    table: csc_array
    """Texts by phrases."""
    rows: Codes
    """Rows by groups: the texts that differ in one attribute alone."""

    @property
    def groups(self) -> int:
        return int(self.rows.shape[1])

    def _of_texts(self, codes: Codes) -> Codes:
        """Turn a code for each place in the rows into one for each text, or -1."""
        of_texts = np.full(self.table.shape[0], -1, dtype=np.intp)
        of_texts[self.rows] = codes
        return of_texts

    def _squares(self, codes: Codes) -> Floats:
        """Count each phrase in the texts of each code, and add up the squares of the counts."""
        adding = summing(self._of_texts(codes)).tocsc()
        squares = np.zeros(self.table.shape[1])
        steps = np.arange(0, self.table.nnz, _ENTRIES_AT_ONCE)
        starts = np.searchsorted(self.table.indptr, steps).tolist()
        for start, end in zip(starts, [*starts[1:], len(squares)], strict=False):
            counts = (adding @ self.table[:, start:end]).astype(np.float64)
            squares[start:end] = counts.power(2).sum(axis=0)
        return squares

    @cached_property
    def counts(self) -> Floats:
        """Groups by phrases."""
        by_group = summing(self._of_texts(np.arange(self.groups)))
        return np.asarray(by_group.toarray() @ self.table, dtype=np.float64)

    def variances(self, units: Codes) -> Floats:
        """Give that of a group's count, were the groups shuffled within each unit of rows."""
        of_rows = units[:, np.newaxis]
        by_group = self._squares(of_rows * self.groups + np.arange(self.groups))
        return np.maximum(by_group - self._squares(of_rows) / self.groups, 0.0) / self.groups

    @cached_property
    def noise(self) -> Floats:
        """The variances, with each row a unit."""
        of_rows = self._squares(np.arange(len(self.rows))[:, np.newaxis])
        return np.asarray((self.counts.sum(axis=0) - of_rows / self.groups) / self.groups)

    @cached_property
    def deviates(self) -> Floats:
        """How far each phrase's oddest group is from the rest, in standard deviations of noise."""
        distances = np.abs(self.counts - self.counts.mean(axis=0)).max(axis=0)
        return np.asarray(distances / np.sqrt(np.maximum(self.noise, _ROUNDING)))

    @cached_property
    def gaps(self) -> Floats:
        """The widest difference between two groups' shares."""
        return np.asarray(np.ptp(self.counts, axis=0) / len(self.rows))

    def errors(self, variances: Floats) -> Floats:
        """Give the standard errors of the gaps."""
        of_difference = 2 * variances * self.groups / (self.groups - 1)
        return np.asarray(np.sqrt(of_difference) / len(self.rows))

    @cached_property
    def fingerprints(self) -> Floats:
        """Phrases that stand in the very same texts have the same."""
        weights = np.random.default_rng(0).random(self.table.shape[0])
        return np.asarray(weights @ self.table)

    @cached_property
    def _distinct(self) -> Codes:
        """One of each lot of such phrases, less those in which no row differs."""
        _, firsts = np.unique(self.fingerprints, return_index=True)
        return firsts[self.noise[firsts] > _ROUNDING]

    @property
    def tried(self) -> int:
        return max(len(self._distinct), 1)

    @property
    def widest_beyond_chance(self) -> float:
        """The widest gap, once each has lost what the luckiest of so many would owe to chance."""
        luckiest = sqrt(2 * log(2 * self.tried * comb(self.groups, 2)))
        return float((self.gaps - luckiest * self.errors(self.noise)).max(initial=0.0))

    def rivals(self, phrase: int, variances: Floats) -> float:
        """Count the phrases that shuffling the units could take as far as this one, by their odds.

        It is the step-down test of Westfall and Young (1993), with a normal tail for the shuffles.
        A phrase that varies only with noise is no rival to one that divides whole sets of names.
        """
        deviate = self.deviates[phrase]
        others = self._distinct[self.deviates[self._distinct] <= deviate + _ROUNDING]

        def surprise(phrases: Codes | int) -> Floats:
            spread = np.maximum(variances[phrases], _ROUNDING) / self.noise[phrases]
            return np.asarray(deviate**2 / (2 * spread))

        odds = np.exp(np.minimum(surprise(phrase) - surprise(others), log(self.tried)))
        return float(np.clip(odds.sum(), 1, self.tried))
