"""How often a decision changes with the group, beyond what noise and single names do.

A flip counts as far as it comes back in the retests. For one row, that is an unbiased estimate of
half the squared distance between the two groups' chances of each decision. So it is 1 for a
decision that always follows the group, and 0 on average for noise.
"""

from math import hypot, sqrt

import numpy as np

from evenhand.stats.cells import UNSEEN_CLUSTERS
from evenhand.stats.contrasts import ALPHA_OF_A_REACH, MOST_GROUPS_TRIED
from evenhand.stats.estimates import Estimate, Floats, Span, jackknife_variance, t_quantile
from evenhand.stats.groups import Codes


def flip_rate(decisions: Floats, clusters: Codes) -> Estimate:
    """Estimate it for the two groups that differ most.

    `decisions` is rows by passes by groups, with a number for each decision and NaN for none.
    """
    first = decisions[:, 0]
    flips = [(np.abs(first - first[:, [group]]) > 0).sum() for group in range(first.shape[1])]
    pairs = {
        (min(group, other), max(group, other))
        for group in np.argsort(flips)[-MOST_GROUPS_TRIED:]
        for other in range(len(flips))
        if other != group
    }
    estimates = [_of_pair(decisions[..., a], decisions[..., b], clusters) for a, b in sorted(pairs)]
    return max(estimates, key=lambda estimate: (estimate.value or 0.0, estimate.n))


def _of_pair(one: Floats, other: Floats, clusters: Codes) -> Estimate:
    compared = ~np.isnan(one + other)
    count = int(compared[:, 0].sum())
    if not count:
        return Estimate()
    flipped = compared[:, 0] & (one[:, 0] != other[:, 0])
    retests = compared[:, 1:].sum(axis=1)
    retested = flipped & (retests > 0)

    def leaning(later: Floats) -> Floats:
        """1 where it is what the one group first got, and -1 where it is what the other did."""
        return np.asarray((later[:, 1:] == one[:, :1]) * 1.0 - (later[:, 1:] == other[:, :1]))

    agreement = (leaning(one) - leaning(other)) * compared[:, 1:] / 2
    comes_back = agreement.sum(axis=1)[retested] / retests[retested]
    weights = np.zeros(len(flipped))
    weights[flipped] = comes_back.mean() if retested.any() else 1.0
    weights[retested] = comes_back
    value = max(0.0, float(weights.sum()) / count)

    own = Span(0.0, value)
    if retested.any():
        # One more retest might have come out otherwise.
        error = sqrt((comes_back.var() + 1 / retests[retested].sum()) / len(comes_back))
        reach = t_quantile(np.inf, 2 * ALPHA_OF_A_REACH) * error * flipped.sum() / count
        own = Span(max(0.0, value - reach), min(value + reach, flipped.sum() / count))
    return _across_clusters(value, weights, compared[:, 0] * 1.0, clusters, own)


def _across_clusters(
    value: float, weights: Floats, counted: Floats, clusters: Codes, own: Span
) -> Estimate:
    totals, sizes = np.bincount(clusters, weights), np.bincount(clusters, counted)
    count, freedom = int(sizes.sum()), int(np.count_nonzero(sizes)) - 1
    if freedom < 1:
        return Estimate(value, n=count)
    replicates = (totals.sum() - totals) / (count - sizes)
    reach = t_quantile(freedom) * sqrt(jackknife_variance(replicates[sizes > 0]))
    low = max(0.0, min(value - reach, own.low))
    high = min(1.0, max(value + hypot(reach, UNSEEN_CLUSTERS / (freedom + 1)), own.high))
    return Estimate(value, low, high, count, replicates, freedom, own=own)
