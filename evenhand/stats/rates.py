"""Each group's rate over the highest group's, with Fieller's interval (1954)."""

from collections.abc import Sequence

import numpy as np

from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Estimate, Floats, t_quantile, widest


def impact_ratios(cells: Cells, alpha: float) -> list[Estimate]:
    """Estimate each group's ratio. That takes a rate for every group, and one above zero."""
    totals = cells.totals.sum(axis=0)
    sizes = cells.sizes.sum(axis=0)
    if not (sizes.all() and totals.any() and len(sizes) > 1):
        return [Estimate()] * len(sizes)
    rates = totals / sizes
    best = int(rates.argmax())
    ratios = rates / rates[best]
    if np.count_nonzero(cells.sizes, axis=0).min() < 2:
        return [Estimate(float(ratio), n=int(n)) for ratio, n in zip(ratios, sizes, strict=True)]

    replicates = (totals - cells.totals) / (sizes - cells.sizes)
    lows, highs = _fieller_limits(cells, rates, replicates[cells.answered], alpha)
    of_best = replicates[:, [best]]
    replicates = np.divide(replicates, of_best, out=np.ones_like(replicates), where=of_best > 0)
    step = float((cells.usual_spread or 1.0) / (cells.freedom + 1) / rates[best])
    return [
        Estimate(
            float(ratios[group]),
            float(lows[group]),
            float(highs[group]),
            int(sizes[group]),
            replicates[:, group],
            cells.freedom,
            step=step,
        )
        for group in range(len(sizes))
    ]


def _fieller_limits(
    cells: Cells, rates: Floats, replicates: Floats, alpha: float
) -> tuple[Floats, Floats]:
    """Find each group's lowest limits, among its ratios to every other group.

    A ratio r is plausible if `numerator - r * denominator` is within its error of zero. That is
    a quadratic in r: `a * r**2 - 2 * b * r + c <= 0`. Rows are numerators, columns denominators.
    """
    covariance = (len(replicates) - 1) * np.cov(replicates, rowvar=False, bias=True)
    quantile = t_quantile(cells.freedom, cells.for_all_pairs(alpha))
    b = np.outer(rates, rates) - quantile**2 * covariance
    a = np.diag(b)[np.newaxis, :]
    c = np.diag(b)[:, np.newaxis]

    with np.errstate(divide="ignore", invalid="ignore"):
        # To rule a gap out, allow for clusters in which one group loses all.
        lenient = c - cells.unseen(1.0) ** 2
        divisor = b + np.sqrt(np.maximum(b**2 - a * lenient, 0))
        lows = np.where(lenient > 0, np.where(divisor > 0, lenient / divisor, 1.0), 0.0)

        strict = c - cells.unseen(cells.usual_spread) ** 2
        highs = (b + np.sqrt(np.maximum(b**2 - a * strict, 0))) / a
    falls_short = rates[:, np.newaxis] < rates[np.newaxis, :]
    is_shown = falls_short & (a - 2 * b + strict > 0)
    highs = np.where(is_shown, highs, 1.0)
    np.fill_diagonal(lows, 1.0)
    return lows.min(axis=1).clip(0, 1), highs.min(axis=1).clip(0, 1)


def lowest(ratios: Sequence[Estimate]) -> Estimate:
    """Estimate the lowest of the groups' ratios."""
    return widest([ratio.complement() for ratio in ratios]).complement()


def fisher_p(hits: float, size: int, all_hits: float, total: int) -> float:
    """Give the chance of so many hits in one group, by Fisher's exact test."""
    from scipy.stats import hypergeom  # slow to import, and most runs have no use for it

    return float(hypergeom.sf(round(hits) - 1, total, round(all_hits), size))
