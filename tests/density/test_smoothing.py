"""The pieces of the smooth fit against slow, literal versions."""

import numpy as np
import pytest
from scipy import stats

from tests.benchmarks.density_suites import TUNED, mean_squared_error, samples, scott
from wavelib.density.automatic import auto_density
from wavelib.density.layout import Sample, middles
from wavelib.density.smoothing import _roughness


def test_the_bands_are_those_of_the_third_derivative_penalty():
    rng = np.random.default_rng(0)
    u, weights = np.cumsum(0.5 + rng.random(12)), rng.random(12)
    dense = np.zeros((12, 12))
    for i in range(9):  # the third derivative of the cubic through four neighbouring points
        row = np.zeros(12)
        row[i : i + 4] = 6 * np.polyfit(u[i : i + 4], np.eye(4), 3)[0]
        dense += weights[i + 1 : i + 3].mean() * np.outer(row, row)
    for k, band in enumerate(_roughness(u, weights)):
        np.testing.assert_allclose(band[: 12 - k], np.diag(dense, -k), atol=1e-8)


def test_counts_and_variances_are_weighted_histograms():
    rng = np.random.default_rng(0)
    x, w, edges = np.sort(rng.normal(size=300)), rng.random(300), np.linspace(-2, 2, 21)
    found = np.diff(Sample.weighted(x, w, w).cumulative(edges))
    w *= w.sum() / (w @ w)  # now both Σw and Σw² are the effective size
    expected = [np.histogram(x.clip(-2, 2), edges, weights=v)[0] for v in (w, w**2)]
    np.testing.assert_allclose(found, expected)


def test_quantiles_are_hazens_and_follow_the_weights():
    x, shares = np.sort(np.random.default_rng(0).normal(size=30)), middles(200)
    expected, ones = np.quantile(x, shares, method="hazen"), np.ones(30)
    np.testing.assert_allclose(Sample(x, 30).quantiles(shares), expected)
    np.testing.assert_allclose(Sample.weighted(x, ones, ones).quantiles(shares), expected)
    w = np.arange(1.0, 31)
    np.testing.assert_allclose(Sample.weighted(x, w, w).quantiles((w.cumsum() - w / 2) / 465), x)


def test_a_tiny_sample_gets_a_kernel_estimate():
    x, grid = np.array([10.0, 20, 30, 40, 50]), np.linspace(-10, 70, 200)
    spread = min(1.05 * x.std(), 20 / 1.349)
    widths = 0.85 * 5**-0.2 * np.hypot(spread, (x - 30) / 4)
    expected = stats.t.pdf(grid[:, None], 7, x, widths).mean(axis=1)
    np.testing.assert_allclose(auto_density(x).pdf(grid), expected, rtol=0.02)


@pytest.mark.parametrize("n", [50, 100, 200])
@pytest.mark.parametrize("separation", [0, 4])
def test_smooth_samples_seldom_get_a_cliff(n, separation):
    rng, grid, cliffs = np.random.default_rng(n), np.linspace(-5, 9, 140), 0
    for _ in range(100):
        heights = auto_density(rng.normal(size=n) + separation * rng.integers(2, size=n)).pdf(grid)
        cliffs += abs(np.diff(heights)).max() > 0.2 * heights.max()
    assert cliffs <= (8 if separation else 2)


@pytest.mark.parametrize("n", [150, 2000])
def test_uniform_samples_seldom_get_a_bump(n):
    rng, grid = np.random.default_rng(n), np.linspace(0.1, 0.9, 99)
    assert sum(np.ptp(auto_density(rng.random(n)).pdf(grid)) > 0.1 for _ in range(50)) <= 8


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("truth", [stats.loguniform(1, 1e12), stats.lognorm(4), stats.gamma(0.1)])
def test_every_one_of_many_decades_is_resolved(truth, sign):
    fit = auto_density(sign * truth.rvs(20_000, np.random.default_rng(0)))
    grid = truth.ppf(np.linspace(0.05, 0.95, 50))
    np.testing.assert_allclose(fit.pdf(sign * grid), truth.pdf(grid), rtol=0.15)


def test_a_true_cliff_is_kept():
    fit = auto_density(np.random.default_rng(0).exponential(size=3000))
    assert fit.pdf(-0.01) < 0.02
    assert fit.pdf(0.01) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("name", "n", "most"),
    [("normal", 30, 1.15), ("normal", 2000, 0.7), ("claw", 2000, 0.15), ("exponential", 2000, 0.1)],
)
def test_error_against_scotts_rule(name, n, most):
    data = samples(name, TUNED[name], n, 40 if n < 100 else 8)
    ours = mean_squared_error(lambda x, grid: auto_density(x).pdf(grid), TUNED[name], data)
    assert ours < most * mean_squared_error(scott, TUNED[name], data)
