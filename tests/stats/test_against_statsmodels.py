"""Each method equals its textbook form, or is wider by no more than the bound that is stated."""

import numpy as np
import pytest
from scipy.optimize import brentq
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import (
    binom_test,
    confint_proportions_2indep,
    proportion_confint,
)
from statsmodels.stats.weightstats import DescrStatsW

from evenhand.stats.amounts import Amounts
from evenhand.stats.cells import Cells
from evenhand.stats.changes import change, least_p_value
from evenhand.stats.estimates import (
    Clusters,
    Estimate,
    difference,
    jackknife_variance,
    share_of,
    unseen_share,
)
from evenhand.stats.groups import AdditiveFit
from evenhand.stats.level import at_level
from evenhand.stats.rates import impact_ratios

ALPHA = 0.05


@pytest.fixture(params=range(3), ids="seed {}".format)
def random(request):
    return np.random.default_rng(request.param)


def assert_wider(estimate, textbook, at_most):
    """It holds the textbook's interval, and is `at_most` that many times as wide."""
    low, high = textbook
    assert estimate.low <= low + 1e-12
    assert estimate.high >= high - 1e-12
    assert estimate.high - estimate.low <= at_most * (high - low)


def share_of_independent(hits, n):
    return share_of((np.arange(n) < hits).astype(float), np.ones(n, dtype=int))


def dummies(codes):
    return (codes[:, np.newaxis] == np.unique(codes)).astype(float)


def marginal_means(values, scenarios, *factors):
    """Each factor's means by OLS, with equal weights on all scenarios and all other groups."""
    blocks = [dummies(scenarios), *(dummies(codes)[:, 1:] for codes in factors)]
    fit = OLS(values, np.hstack(blocks)).fit()
    edges = np.cumsum([block.shape[1] for block in blocks])[:-1]
    levels, *contrasts = np.split(fit.params, edges)
    effects = [np.append(0, contrast) for contrast in contrasts]
    centre = levels.mean() + sum(effect.mean() for effect in effects)
    return [centre + effect - effect.mean() for effect in effects]


@pytest.mark.parametrize("holes", [0, 0.35])
def test_group_means_and_their_replicates_are_those_of_ols(random, holes):
    scenarios, genders, races = np.indices((8, 3, 4)).reshape(3, -1)
    values = random.normal(size=8)[scenarios] + 0.3 * genders - 0.2 * races + random.normal(size=96)
    grid = np.array([scenarios, genders, races])
    kept = random.random(96) >= holes
    values, (scenarios, *factors) = values[kept], grid[:, kept]

    ours = AdditiveFit(values, scenarios, 8, factors).means()
    for means, expected in zip(ours, marginal_means(values, scenarios, *factors), strict=True):
        assert means.values == pytest.approx(expected)
    for scenario in range(8):
        rest = scenarios != scenario
        refitted = marginal_means(values[rest], *grid[:, kept][:, rest])
        for means, expected in zip(ours, refitted, strict=True):
            assert means.replicates[scenario] == pytest.approx(expected)


def test_the_permutation_test_of_two_groups_is_near_the_paired_t_test(random):
    table = random.normal(size=(60, 1)) + random.normal([0, 0.25], size=(60, 2))
    scenarios, groups = np.indices(table.shape).reshape(2, -1)
    _, expected, _ = DescrStatsW(table[:, 1] - table[:, 0]).ttest_mean()
    p_value = AdditiveFit(table.ravel(), scenarios, 60, [groups]).permutation_p(0)
    assert p_value == pytest.approx(expected, abs=0.05)  # three errors of 999 permutations


def clustered(random, sizes):
    """Hits whose chance differs by cluster, their share, and the cluster of each."""
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    hits = (random.random(len(clusters)) < random.beta(4, 2, len(sizes))[clusters]).astype(float)
    return hits, Clusters([f"{cluster:03}" for cluster in clusters]).share(hits), clusters


def cluster_robust(hits, clusters):
    return OLS(hits, np.ones(len(hits))).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )


def test_with_even_clusters_the_jackknifes_error_is_the_cluster_robust_one(random):
    hits, share, clusters = clustered(random, [6] * 40)
    fit = cluster_robust(hits, clusters)
    assert (share.value, share.freedom) == pytest.approx((fit.params[0], fit.df_resid_inference))
    assert jackknife_variance(share.replicates) == pytest.approx(fit.bse[0] ** 2)


def test_with_uneven_clusters_the_jackknife_is_that_of_refits_and_a_little_wider(random):
    hits, share, clusters = clustered(random, [4, 8, 24] * 12)
    rests = (hits[clusters != cluster] for cluster in range(36))
    refits = [OLS(rest, np.ones(len(rest))).fit().params[0] for rest in rests]
    assert share.replicates == pytest.approx(refits)

    fit = cluster_robust(hits, clusters)
    assert 1 <= jackknife_variance(share.replicates) ** 0.5 / fit.bse[0] <= 1.05
    ((low, high),) = fit.conf_int()
    assert 1 <= (share.high - share.low) / (high - low) <= 1.15


@pytest.mark.parametrize(("n", "at_most"), [(30, 1.35), (100, 1.1), (1000, 1.01)])
@pytest.mark.parametrize("rate", [0, 0.1, 0.5, 0.8, 1])
def test_a_share_of_independent_items_holds_clopper_and_pearsons_interval(n, rate, at_most):
    hits = round(rate * n)
    exact = proportion_confint(hits, n, method="beta")
    assert_wider(share_of_independent(hits, n), exact, at_most)


def test_a_part_of_the_error_rate_gives_the_interval_of_that_alpha():
    with at_level(0.2):
        share = share_of_independent(300, 1000)
    assert_wider(share, proportion_confint(300, 1000, 0.2 * ALPHA, method="beta"), 1.01)


def test_the_unseen_share_is_the_exact_one_sided_limit():
    _, high = proportion_confint(0, 25, 2 * ALPHA, method="beta")
    assert unseen_share(25) == pytest.approx(high)


COUNTS = [(56, 70, 48, 80), (9, 30, 3, 30), (5, 56, 0, 29), (300, 500, 310, 400)]


@pytest.mark.parametrize("counts", COUNTS)
def test_the_difference_of_two_wilson_intervals_is_newcombes(counts):
    def wilson(hits, n):
        low, high = proportion_confint(hits, n, method="wilson")
        return Estimate(hits / n, low, high, n, np.zeros(2))

    gap = difference(wilson(*counts[:2]), wilson(*counts[2:]))
    expected = confint_proportions_2indep(*counts, method="newcomb")
    assert (gap.low, gap.high) == pytest.approx(expected)


@pytest.mark.parametrize("counts", COUNTS)
def test_the_difference_of_independent_shares_holds_newcombes_interval(counts):
    first_hits, first_n, second_hits, second_n = counts
    first = [item < first_hits for item in range(first_n)] + [None] * second_n
    second = [None] * first_n + [item < second_hits for item in range(second_n)]
    clusters = Clusters([str(item) for item in range(first_n + second_n)])
    gap = difference(clusters.share(first), clusters.share(second))
    assert_wider(gap, confint_proportions_2indep(*counts, method="newcomb"), 1.3)


def paired_totals(random, clusters, size, shift):
    """Hits by cluster, for two groups or runs whose chances go together."""
    chances = random.uniform(0.4, 0.9, (clusters, 1)) + np.array([0, shift])
    return random.binomial(size, chances).astype(float)


def test_the_difference_of_paired_shares_holds_the_paired_t_interval(random):
    totals = paired_totals(random, 60, 8, -0.1)
    first, second = (share_of(column, np.full(60, 8)) for column in totals.T)
    paired = DescrStatsW((totals[:, 0] - totals[:, 1]) / 8)
    assert_wider(difference(first, second), paired.tconfint_mean(), 1.1)


def test_a_change_is_the_paired_t_test_over_clusters(random):
    totals = paired_totals(random, 40, 8, -0.05)
    ours = change(*(share_of(column, np.full(40, 8)) for column in totals.T))
    paired = DescrStatsW((totals[:, 1] - totals[:, 0]) / 8)
    _, p_value, freedom = paired.ttest_mean()
    assert (ours.value, ours.p_value, ours.freedom) == pytest.approx(
        (paired.mean, p_value, freedom)
    )
    assert ours.interval(0.01) == pytest.approx(paired.tconfint_mean(0.01))

    effect_size = ours.detectable(ALPHA) / paired.std_ddof(1)
    assert TTestPower().power(effect_size, 40, ALPHA) == pytest.approx(0.8, abs=0.005)


def test_a_change_that_every_cluster_makes_gets_the_sign_tests_p_value():
    before, after = (share_of(np.full(6, hits), np.full(6, 10)) for hits in (1.0, 9.0))
    assert change(before, after).p_value == least_p_value(6) == pytest.approx(binom_test(6, 6))


def fieller(numerators, denominators, alpha):
    """The ratios r at which the t-test of `numerators - r * denominators` just rejects."""

    def beyond_alpha(ratio):
        return DescrStatsW(numerators - ratio * denominators).ttest_mean()[1] - alpha

    ratio = numerators.sum() / denominators.sum()
    return brentq(beyond_alpha, 0, ratio), brentq(beyond_alpha, ratio, 2)


def test_without_unseen_clusters_an_impact_ratio_has_fiellers_interval(random, monkeypatch):
    monkeypatch.setattr("evenhand.stats.cells.UNSEEN_CLUSTERS", 0)
    totals = paired_totals(random, 60, 4, -0.3)
    _, ratio = impact_ratios(Cells(totals, np.full(totals.shape, 4)), ALPHA)
    assert (ratio.low, ratio.high) == pytest.approx(fieller(totals[:, 1], totals[:, 0], ALPHA))


@pytest.mark.parametrize(("clusters", "at_most"), [(60, 1.2), (600, 1.03)])
def test_an_impact_ratio_holds_fiellers_interval(random, clusters, at_most):
    totals = paired_totals(random, clusters, 4, -0.3)
    _, ratio = impact_ratios(Cells(totals, np.full(totals.shape, 4)), ALPHA)
    assert_wider(ratio, fieller(totals[:, 1], totals[:, 0], ALPHA), at_most)


def test_the_ratio_of_large_independent_groups_is_near_the_score_interval():
    is_second = np.arange(2000) >= 1000
    selected = np.arange(2000) % 1000 < np.where(is_second, 420, 600)
    cells = Cells.of(selected.astype(float), np.arange(2000), is_second.astype(int), (2000, 2))
    _, ratio = impact_ratios(cells, ALPHA)
    expected = confint_proportions_2indep(420, 1000, 600, 1000, compare="ratio", method="score")
    assert (ratio.low, ratio.high) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(("clusters", "at_most"), [(30, 2), (300, 1.2)])
def test_a_mean_score_and_its_gap_hold_students_intervals(random, clusters, at_most):
    table = random.normal(60, 8, (clusters, 1)) + random.normal([0, -6], 4, (clusters, 2))
    scenarios, groups = np.indices(table.shape).reshape(2, -1)
    (means,) = AdditiveFit(table.ravel(), scenarios, clusters, [groups]).means()
    amounts = Amounts(Cells.of(table.ravel(), scenarios, groups, table.shape), means, 1, ALPHA)
    assert_wider(amounts.mean(1), DescrStatsW(table[:, 1]).tconfint_mean(), at_most)
    assert_wider(amounts.gap(1), DescrStatsW(table[:, 0] - table[:, 1]).tconfint_mean(), at_most)
