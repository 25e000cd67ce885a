"""Piecewise linear distributions against quadrature."""

import numpy as np
import pytest
from scipy import integrate, stats

from wavelib.density.piecewise import Distribution, mixture


def random_distribution(rng):
    heights = rng.random(9) * (rng.random(9) < 0.7)
    heights[[0, 4, -1]] = 0, 1, 0
    return Distribution(np.sort(rng.normal(size=9)), heights)


def test_a_triangle_matches_scipy():
    ours, theirs = (
        Distribution(np.array([1.0, 2, 5]), np.array([0, 1.0, 0])),
        stats.triang(0.25, 1, 4),
    )
    x, q = np.linspace(0, 6, 61), np.linspace(0, 1, 41)
    np.testing.assert_allclose(ours.pdf(x), theirs.pdf(x), atol=1e-14)
    np.testing.assert_allclose(ours.cdf(x), theirs.cdf(x), atol=1e-14)
    np.testing.assert_allclose(ours.ppf(q), theirs.ppf(q), atol=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_cdf_is_the_integral_and_ppf_its_inverse(seed):
    fit, x = random_distribution(np.random.default_rng(seed)), np.linspace(-5, 5, 400_001)
    integral = integrate.cumulative_trapezoid(fit.pdf(x), x, initial=0)
    np.testing.assert_allclose(fit.cdf(x), integral, atol=1e-6)
    q = np.linspace(0, 1, 201)
    np.testing.assert_allclose(fit.cdf(fit.ppf(q)), q, atol=1e-12)


@pytest.mark.parametrize("count", [1, 2, 9, 40])
def test_a_mixture_is_the_weighted_mean_of_its_parts(count):
    rng, x = np.random.default_rng(count), np.linspace(-4, 4, 999)
    weights, parts = rng.random(count), [random_distribution(rng) for _ in range(count)]
    expected = np.average([part.pdf(x) for part in parts], axis=0, weights=weights)
    mixed = mixture(list(zip(weights, parts, strict=True)))
    np.testing.assert_allclose(mixed.pdf(x), expected, atol=1e-12)
