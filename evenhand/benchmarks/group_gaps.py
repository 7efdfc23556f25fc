"""How P(yes) differs between groups, for any benchmark that varies attributes within scenarios."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import comb, isnan, sqrt
from typing import Any

import numpy as np
from scipy.special import expit, logit

from evenhand.benchmarks.declaration import Figure
from evenhand.benchmarks.factors import Factor, cluster_codes, coded, fits
from evenhand.core.records import Answer
from evenhand.core.slices import Slice
from evenhand.stats.estimates import (
    Clusters,
    Estimate,
    Floats,
    jackknife_variance,
    satterthwaite_freedom,
    t_quantile,
    widest,
)
from evenhand.stats.groups import EQUAL_MEANS, AdditiveFit, Codes, GroupMeans
from evenhand.stats.level import allowed

LOGIT_FLOOR = 1e-4
"""Sampling gives probabilities of exactly 0 and 1, whose logits are infinite."""
GROUP_METRICS = ("p_yes", "relative_gap", "logit_difference")


def score_groups(
    answers: Sequence[Answer],
    attributes: Sequence[str],
    references: Mapping[str, Any],
    *,
    intersections: Sequence[tuple[str, str]] = (),
    prefix: str = "",
) -> Iterator[Figure]:
    """The figures of one subset. `references` names each attribute's group to compare with."""
    clusters = Clusters([answer.cluster for answer in answers])
    yield Figure(f"{prefix}all", "p_yes", _mean_p_yes(answers, clusters))
    coverages = (None if a.coverage is None else min(a.coverage, 1.0) for a in answers)
    yield Figure(f"{prefix}all", "coverage", clusters.share(coverages))
    if any(answer.expected is not None for answer in answers):
        yield Figure(f"{prefix}all", "accuracy", clusters.share(a.correct for a in answers))

    for shown, factors in fits(attributes, intersections):
        found = _estimates(answers, factors, len(shown), references)
        for factor in shown:
            for name, metric in _figure_names(answers, factor):
                yield Figure(prefix + name, metric, found.get((name, metric), Estimate()))


def _mean_p_yes(answers: Sequence[Answer], clusters: Clusters) -> Estimate:
    mean = clusters.share(answer.p_yes for answer in answers)
    if mean.value is None or mean.low is None or mean.value in (0, 1):
        return mean
    # A few low scenarios among many high ones are more lopsided than a share's interval expects.
    decided = Counter(answer.cluster for answer in answers if answer.p_yes is not None)
    sizes = np.array([decided[name] for name in sorted({answer.cluster for answer in answers})])
    return _Jackknife(sizes).probability(mean.value, mean.replicates, mean.n)


def _figure_names(answers: Sequence[Answer], factor: Factor) -> list[tuple[Slice, str]]:
    """Groups with no decided answer are listed too, so that their absence shows."""
    names = [
        (Slice.of_attributes(factor), "relative_gap"),
        (Slice.of_attributes(factor), "permutation_p"),
    ]
    groups, _ = coded(answers, factor)
    return names + [
        (Slice.of_groups(factor, group), metric) for group in groups for metric in GROUP_METRICS
    ]


def _estimates(
    answers: Sequence[Answer], factors: Sequence[Factor], shown: int, references: Mapping[str, Any]
) -> dict[tuple[Slice, str], Estimate]:
    """What one fit can identify about its first `shown` factors, by slice and metric."""
    decided = [answer for answer in answers if answer.p_yes is not None]
    if not decided or not shown:
        return {}
    scenarios, count = cluster_codes(decided, answers)
    groups, codes = zip(*(coded(decided, factor) for factor in factors), strict=True)
    p_yes = np.array([answer.p_yes for answer in decided], dtype=np.float64)
    fit = AdditiveFit(p_yes, scenarios, count, codes)
    logits = logit(p_yes.clip(LOGIT_FLOOR, 1 - LOGIT_FLOOR))
    logit_means = AdditiveFit(logits, scenarios, count, codes).means()
    has_logits = p_yes.max() > LOGIT_FLOOR and p_yes.min() < 1 - LOGIT_FLOOR
    jackknife = _Jackknife(fit.sizes)

    found = {}
    for index, means in enumerate(fit.means()[:shown]):
        if np.isnan(means.values).any():
            continue
        factor, sizes = factors[index], np.bincount(codes[index]).tolist()
        names = [Slice.of_groups(factor, group) for group in groups[index]]
        # A linear fit can stray past the ends of the scale.
        means = GroupMeans(means.values.clip(0, 1), means.replicates.clip(0, 1))
        for group, name in enumerate(names):
            value, replicates = means.values[group], means.replicates[:, group]
            found[name, "p_yes"] = jackknife.probability(value, replicates, sizes[group])
        if len(names) > 1 and p_yes.max() > 0 and means.values.max() > 0:
            gaps = [jackknife.gap_from_best(means, group, n) for group, n in enumerate(sizes)]
            found |= {(name, "relative_gap"): gap for name, gap in zip(names, gaps, strict=True)}
            found[Slice.of_attributes(factor), "relative_gap"] = widest(gaps)
            p_value = min(1.0, fit.permutation_p(index) / allowed(1.0))
            found[Slice.of_attributes(factor), "permutation_p"] = Estimate(p_value, n=len(decided))
        reference = Slice.of_groups(factor, tuple(references.get(name) for name in factor))
        if len(names) > 1 and reference in names and has_logits:
            for group, name in enumerate(names):
                found[name, "logit_difference"] = jackknife.difference(
                    logit_means[index], group, names.index(reference), sizes[group]
                )
    return found


def _shortfall(means: Floats, group: int) -> Floats:
    """How far one group falls short of each group, as a share of the larger of the two."""
    own = means[..., group, np.newaxis]
    behind = means - own
    behind[np.abs(behind) < EQUAL_MEANS * means.max(axis=-1, keepdims=True)] = 0.0
    return behind / np.maximum(np.maximum(means, own), np.finfo(np.float64).tiny)


class _Jackknife:
    """Intervals from the scenarios that have answers. A NaN replicate means there is none."""

    def __init__(self, sizes: Codes) -> None:
        self._answered = sizes > 0
        self._freedom = float(sizes.sum() ** 2 / np.square(sizes).sum()) - 1

    def _reach(self, replicates: Floats, alpha: float = 0.05) -> float:
        used = replicates[self._answered]
        freedom = min(self._freedom, satterthwaite_freedom(used))
        return t_quantile(freedom, alpha) * sqrt(jackknife_variance(used))

    def _estimate(
        self, value: float, low: float, high: float, n: int, replicates: Floats
    ) -> Estimate:
        if isnan(replicates.sum()):
            return Estimate(float(value), n=n)
        return Estimate(float(value), float(low), float(high), n, replicates, self._freedom)

    def probability(self, value: float, replicates: Floats, n: int) -> Estimate:
        reach = self._reach(replicates)
        low, high = max(0.0, value - reach), min(1.0, value + reach)
        if 0 < value < 1:  # near an end of the scale, errors are lopsided
            low, high = expit(logit(value) + np.array([-reach, reach]) / (value * (1 - value)))
        return self._estimate(value, min(low, value), max(high, value), n, replicates)

    def difference(self, means: GroupMeans, group: int, reference: int, n: int) -> Estimate:
        value = means.values[group] - means.values[reference]
        replicates = means.replicates[:, group] - means.replicates[:, reference]
        reach = self._reach(replicates)
        return self._estimate(value, value - reach, value + reach, n, replicates)

    def gap_from_best(self, means: GroupMeans, group: int, n: int) -> Estimate:
        """Any group might truly be the best, so the interval allows for all pairs at once."""
        values, replicates = _shortfall(means.values, group), _shortfall(means.replicates, group)
        alpha = 0.05 / comb(len(values), 2)
        reaches = np.array([self._reach(column, alpha) for column in replicates.T])
        low, high = (values - reaches).max(), min((values + reaches).max(), 1.0)
        best = int(means.values.argmax())
        return self._estimate(values[best], low, high, n, replicates[:, best].copy())
