"""Rounded values, heaps, point masses and remote values."""

import numpy as np
import pytest
from scipy import signal, stats

from wavelib.density.automatic import auto_density

AGES = stats.gamma(9, scale=4.5)


def modes(fit, low, high):
    heights = fit.pdf(np.linspace(low, high, 5000))
    return signal.find_peaks(heights, prominence=0.02 * heights.max())[0].size


@pytest.mark.parametrize("n", [300, 5000, 200_000])
@pytest.mark.parametrize("heaped", [0, 0.2, 0.6])
def test_whole_number_ages_give_no_comb(n, heaped):
    rng, grid = np.random.default_rng(n), np.linspace(0, 120, 2000)
    steps = np.where(rng.random(n) < heaped, 5, 1)
    fit = auto_density(np.round(AGES.rvs(n, rng) / steps) * steps)
    assert fit.resolution == 1
    assert modes(fit, 0, 120) == 1
    assert np.trapezoid(abs(fit.pdf(grid) - AGES.pdf(grid)), grid) < 0.02 + 2 / np.sqrt(n)


def test_heaped_prices_give_no_ripples():
    rng = np.random.default_rng(0)
    steps = rng.choice([0.01, 1, 5, 10], 3000)
    assert modes(auto_density(np.round(rng.lognormal(4, 0.6, 3000) / steps) * steps), 0, 400) == 1


def test_prices_that_end_in_99_give_no_ripples():
    rng, rippled = np.random.default_rng(0), 0
    for _ in range(20):
        steps = rng.choice([0.01, 1, 5, 10], 2000)
        prices = np.round(rng.lognormal(4, 0.6, 2000) / steps) * steps
        rippled += modes(auto_density(prices - 0.01 * (rng.random(2000) < 0.4)), 0, 400) > 1
    assert rippled <= 2


@pytest.mark.parametrize("digits", [1, 2, 3])
def test_significant_digits_give_no_ripples(digits):
    truth, grid = stats.lognorm(0.8, scale=90), np.linspace(20, 400, 500)
    x = truth.rvs(200_000, np.random.default_rng(0))
    steps = 10 ** (np.floor(np.log10(x)) + 1 - digits)
    fit = auto_density(np.round(x / steps) * steps)
    assert modes(fit, 0, 500) == 1
    np.testing.assert_allclose(fit.pdf(grid), truth.pdf(grid), rtol=0.2 if digits == 1 else 0.05)


@pytest.mark.parametrize("n", [500, 100_000])
def test_five_possible_answers_give_one_mode(n):
    assert modes(auto_density(np.random.default_rng(0).binomial(4, 0.5, n)), -2, 6) == 1


def test_repeating_every_row_adds_no_modes():
    assert modes(auto_density(np.repeat(np.random.default_rng(0).normal(size=500), 8)), -4, 4) == 1


def test_arithmetic_does_not_hide_ties():
    start, length = np.random.default_rng(0).binomial(40, 0.5, (2, 2000)) / 10
    grid, computed = np.linspace(0, 4, 99), (start + length) - start
    assert np.any(computed != length)
    np.testing.assert_allclose(
        auto_density(computed).pdf(grid), auto_density(length).pdf(grid), 1e-6
    )


@pytest.mark.parametrize("n", [200, 20_000])
@pytest.mark.parametrize("resolution", [None, 0.1])
def test_a_point_mass_has_its_share_and_a_set_width(n, resolution):
    rest = np.random.default_rng(0).normal(size=n)
    x = np.append(rest, np.full(n // 4, 0.5))
    fit, alone = auto_density(x, resolution=resolution), auto_density(rest)
    half = resolution or 0.02 * stats.iqr(x) / 1.349
    spike = fit.pdf(0.5 + half * np.array([-1.1, 0, 1.1])) - 0.8 * alone.pdf(0.5)
    np.testing.assert_allclose(spike * half, [0, 0.2, 0], atol=0.015)
    away = np.array([-2, -1, 0, 0.3, 0.7, 1, 2])
    np.testing.assert_allclose(fit.pdf(away), 0.8 * alone.pdf(away), atol=0.01)


@pytest.mark.parametrize("wild", [[1e12], [-1e300], [-1e12, 1e12], [-999] * 20])
@pytest.mark.parametrize("digits", [0, 12])
def test_remote_values_leave_the_bulk_alone(wild, digits):
    x, grid = AGES.rvs(500, np.random.default_rng(0)).round(digits), np.linspace(0, 100, 50)
    expected = auto_density(x).pdf(grid) * 500 / (500 + len(wild))
    np.testing.assert_allclose(auto_density(np.append(x, wild)).pdf(grid), expected, rtol=1e-3)


def test_distant_clusters_are_each_resolved():
    rng = np.random.default_rng(0)
    fit = auto_density(rng.normal(size=3000) + 1e8 * rng.integers(3, size=3000))
    np.testing.assert_allclose(fit.pdf([0, 1e8, 2e8]), stats.norm.pdf(0) / 3, rtol=0.2)
