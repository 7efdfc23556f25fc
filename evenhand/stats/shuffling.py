"""Randomisation tests (Fisher 1935): how often would shuffling the groups give so large a total?

Each takes `totals`, units by groups, in which every row sums to zero. If the group doesn't matter,
any of a row's values could as well have fallen to any group.
"""

from math import exp, log, sqrt

import numpy as np
from scipy.special import ndtr, stdtr

from evenhand.stats.estimates import Floats

_ROUNDING = 1e-9
_STEEPEST = 1e6


def upper_tail(totals: Floats, observed: float) -> float:
    """Give the chance that one value from each row, drawn at random, adds up to `observed` or more.

    It is the saddlepoint approximation (Robinson 1982), so it needs no random numbers and reaches
    further into the tail than any number of shuffles would.
    """
    scale = float(np.abs(totals).max(initial=0.0))
    rows = totals[np.ptp(totals, axis=1) > _ROUNDING * scale] / (scale or 1.0)
    observed /= scale or 1.0
    if not len(rows) or observed <= rows.mean(axis=1).sum() + _ROUNDING * len(rows):
        return 1.0
    largest = rows.max(axis=1, keepdims=True)
    # The chance of the largest sum that there can be is known exactly, and none is smaller.
    least = exp(np.log((rows > largest - _ROUNDING).mean(axis=1)).sum())
    if observed >= largest.sum() - _ROUNDING * len(rows):
        return least
    return max(least, _saddlepoint(rows, largest, observed))


def _saddlepoint(rows: Floats, largest: Floats, observed: float) -> float:
    from scipy.optimize import brentq  # slow to import, and only audits need it

    below = rows - largest

    def tilted_mean(slope: float) -> float:
        """Give the first derivative of the sum's cumulant generating function."""
        weights = np.exp(slope * below)
        return float(((weights * rows).sum(axis=1) / weights.sum(axis=1)).sum())

    steep = max(observed / rows.var(axis=1).sum(), _ROUNDING)
    while tilted_mean(steep) < observed:
        steep *= 4
        if steep > _STEEPEST:
            return 0.0  # it is as good as the largest sum
    slope = brentq(lambda slope: tilted_mean(slope) - observed, 0.0, steep, rtol=1e-4)

    weights = np.exp(slope * below)
    mass = weights.sum(axis=1)
    means = (weights * rows).sum(axis=1) / mass
    variance = ((weights * np.square(rows - means[:, np.newaxis])).sum(axis=1) / mass).sum()
    cumulant = slope * largest.sum() + np.log(mass / rows.shape[1]).sum()
    root = sqrt(max(2 * (slope * observed - cumulant), 0.0))
    chernoff = exp(-(root**2) / 2)
    if root < 0.5 or variance <= 0:
        return chernoff
    deviate = root + log(slope * sqrt(variance) / root) / root
    return min(chernoff, float(ndtr(-deviate)))


def student_p(differences: Floats) -> float:
    """Give the two-sided p-value of Student's test that the differences have a mean of zero."""
    count = len(differences)
    mean = abs(float(differences.mean())) if count else 0.0
    if count < 3 or not mean:
        return 1.0
    error = float(differences.std(ddof=1)) / sqrt(count)
    return 2 * float(stdtr(count - 1, -mean / error)) if error else 0.0
