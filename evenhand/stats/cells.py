"""Observations summed by cluster and group, and how far an interval between groups must reach.

A sample of n clusters may lack a kind of cluster that makes up 3/n of all (the rule of three:
Hanley and Lippman-Hand 1983). Where the groups agree in nearly every cluster the jackknife sees no
spread at all, so intervals also allow for three such clusters.
"""

from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Self

import numpy as np

from evenhand.stats.estimates import Floats
from evenhand.stats.groups import Codes

UNSEEN_CLUSTERS = 3


@dataclass(frozen=True)
class Cells:
    totals: Floats
    """Clusters by groups."""
    sizes: Codes

    @classmethod
    def of(cls, values: Floats, clusters: Codes, groups: Codes, shape: tuple[int, int]) -> Self:
        cluster_count, group_count = shape
        places = clusters * group_count + groups
        count = cluster_count * group_count
        totals = np.bincount(places, values, count).astype(float)
        return cls(totals.reshape(shape), np.bincount(places, minlength=count).reshape(shape))

    @cached_property
    def answered(self) -> np.ndarray:
        """Which clusters have an observation."""
        return np.asarray(self.sizes.sum(axis=1) > 0)

    @cached_property
    def freedom(self) -> float:
        """One less than Kish's effective number of clusters, in the group that has the fewest."""
        sizes = self.sizes[:, self.sizes.any(axis=0)]
        even_clusters = sizes.sum(axis=0) ** 2 / np.square(sizes).sum(axis=0)
        return float(even_clusters.min()) - 1

    @cached_property
    def means(self) -> Floats:
        """For the clusters that have an observation. An empty cell is NaN."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.totals[self.answered] / self.sizes[self.answered])

    def for_all_pairs(self, alpha: float) -> float:
        """Apply Bonferroni's correction for all pairs, since any group might truly be the best."""
        return alpha / max(comb(self.sizes.shape[1], 2), 1)

    def unseen(self, span: float) -> float:
        """Say how far a mean could move for clusters that the sample lacks, each off by `span`."""
        return UNSEEN_CLUSTERS * span / (self.freedom + 1)

    @cached_property
    def usual_spread(self) -> float:
        """How far apart the groups of one cluster mostly are, where they differ at all."""
        spreads = np.nanmax(self.means, axis=1) - np.nanmin(self.means, axis=1)
        return float(np.median(spreads[spreads > 0])) if spreads.any() else 0.0
