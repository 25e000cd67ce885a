"""The pieces of the smooth fit against slow, literal versions."""

import numpy as np
import pytest
from scipy import stats

from tests.benchmarks.density_suites import TUNED, mean_squared_error, samples, scott
from wavelib.density.automatic import auto_density
from wavelib.density.smoothing import Sample, _counts, _roughness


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
    sums = np.cumsum([np.append(0, w), np.append(0, w**2)], axis=1)
    found = _counts(Sample(x, sums[0, :-1], sums, centre=0.3, unit=0.5), edges)
    u = np.clip(np.arcsinh((x - 0.3) / 0.5), -2, 2)
    np.testing.assert_allclose(found, [np.histogram(u, edges, weights=v)[0] for v in (w, w**2)])


def test_a_tiny_sample_gets_a_kernel_estimate():
    x, grid = np.array([10.0, 20, 30, 40, 50]), np.linspace(-10, 70, 200)
    spread = min(1.05 * x.std(), 20 / 1.349)
    widths = 0.85 * 5**-0.2 * np.hypot(spread, (x - 30) / 4)
    expected = stats.t.pdf(grid[:, None], 7, x, widths).mean(axis=1)
    np.testing.assert_allclose(auto_density(x).pdf(grid), expected, rtol=0.02)


@pytest.mark.parametrize("n", [50, 200])
@pytest.mark.parametrize("separation", [0, 4])
def test_smooth_samples_seldom_get_a_cliff(n, separation):
    rng, grid, cliffs = np.random.default_rng(n), np.linspace(-5, 9, 4000), 0
    for _ in range(100):
        heights = auto_density(rng.normal(size=n) + separation * rng.integers(2, size=n)).pdf(grid)
        cliffs += abs(np.diff(heights)).max() > 0.1 * heights.max()
    assert cliffs <= (15 if separation else 3)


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
