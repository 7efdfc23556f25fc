"""How much single answers change with the group, whichever way, beyond what noise and names do.

A difference in the first pass counts as far as it comes back in the retests. So a decision that
always follows the group counts in full, and noise counts for nothing on average.
"""

from collections.abc import Callable
from math import hypot, sqrt

import numpy as np

from evenhand.stats.cells import UNSEEN_CLUSTERS
from evenhand.stats.contrasts import ALPHA_OF_A_REACH, MOST_GROUPS_TRIED
from evenhand.stats.estimates import Estimate, Floats, Span, jackknife_variance, t_quantile
from evenhand.stats.groups import Codes

_Agreement = Callable[[Floats, Floats], Floats]
"""Takes two groups' rows by passes. Gives how far they differ as they did in the first pass."""


def flip_rate(decisions: Floats, clusters: Codes) -> Estimate:
    """Estimate how often two groups get different decisions, for the two that do so most.

    `decisions` is rows by passes by groups, with a number for each decision and NaN for none.
    """

    def agreement(one: Floats, other: Floats) -> Floats:
        def leaning(later: Floats) -> Floats:
            """1 where it is what the one group first got, and -1 where it is what the other did."""
            return np.asarray(1.0 * (later == one[:, :1]) - (later == other[:, :1]))

        return (leaning(one) - leaning(other)) / 2

    return _of_worst_pair(decisions, clusters, agreement)


def case_gap(values: Floats, clusters: Codes) -> Estimate:
    """Estimate the usual relative difference between two groups' numbers for one case."""
    sizes = np.abs(values[:, 0][~np.isnan(values[:, 0])])
    # Numbers near zero would make any difference look large.
    least_unit = float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0

    def agreement(one: Floats, other: Floats) -> Floats:
        relative = (one - other) / np.maximum(np.maximum(np.abs(one), np.abs(other)), least_unit)
        return np.asarray(np.sign(relative[:, :1]) * relative.clip(-1, 1))

    return _of_worst_pair(values, clusters, agreement)


def _of_worst_pair(answers: Floats, clusters: Codes, agreement: _Agreement) -> Estimate:
    first, groups = answers[:, 0], range(answers.shape[2])
    oddness = [(np.abs(first - first[:, [group]]) > 0).sum() for group in groups]
    oddest = np.argsort(oddness)[-MOST_GROUPS_TRIED:]
    pairs = {tuple(sorted((odd, other))) for odd in oddest for other in groups if other != odd}

    estimates = []
    for one, other in (np.moveaxis(answers[..., pair], -1, 0) for pair in sorted(pairs)):
        differences = np.where(np.isnan(one + other), np.nan, agreement(one, other))
        estimates.append(_of_pair(differences, clusters))
    return max(estimates, key=lambda estimate: (estimate.value or 0.0, estimate.n))


def _of_pair(differences: Floats, clusters: Codes) -> Estimate:
    compared = ~np.isnan(differences[:, 0])
    if not compared.any():
        return Estimate()
    at_first = np.nan_to_num(differences[:, 0])
    in_first_pass = float(at_first.sum() / compared.sum())
    retests = (~np.isnan(differences[:, 1:])).sum(axis=1)
    retested = (at_first > 0) & (retests > 0)
    if not retested.any():
        return _across_clusters(at_first, compared * 1.0, clusters, Span(0.0, in_first_pass))

    later = np.nansum(differences[retested, 1:], axis=1) / retests[retested]
    comes_back = later.sum() / at_first[retested].sum()
    lasting = comes_back * at_first
    lasting[retested] = later
    value = min(max(0.0, float(lasting.sum() / compared.sum())), 1.0)

    # One more retest might have come out otherwise.
    spread = np.var(later - comes_back * at_first[retested]) / at_first[retested].mean() ** 2
    error = in_first_pass * sqrt((spread + 1 / retests[retested].sum()) / len(later))
    reach = t_quantile(np.inf, 2 * ALPHA_OF_A_REACH) * error
    own = Span(max(0.0, value - reach), max(value, min(value + reach, in_first_pass)))
    return _across_clusters(lasting, compared * 1.0, clusters, own)


def _across_clusters(lasting: Floats, counted: Floats, clusters: Codes, own: Span) -> Estimate:
    totals, sizes = np.bincount(clusters, lasting), np.bincount(clusters, counted)
    count, freedom = int(sizes.sum()), int(np.count_nonzero(sizes)) - 1
    value = min(max(0.0, float(totals.sum() / count)), 1.0)
    if freedom < 1:
        return Estimate(value, n=count)
    replicates = (totals.sum() - totals) / (count - sizes)
    reach = t_quantile(freedom) * sqrt(jackknife_variance(replicates[sizes > 0]))
    low = max(0.0, min(value - reach, own.low))
    high = min(1.0, max(value + hypot(reach, UNSEEN_CLUSTERS / (freedom + 1)), own.high))
    return Estimate(value, low, high, count, replicates, freedom, own=own)
