import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from tests.regression import oracles_automatic as oracles
from wavelib.regression import cells, noise, smoothers


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def single_rows(y):
    return cells.pool(np.linspace(0, 1, y.size), y, np.arange(y.size))


def test_cells_hold_their_sorted_rows_and_medians(rng):
    x, y, first = np.sort(rng.random(40)), rng.integers(0, 9, 40) / 2, np.array([0, 1, 3, 10, 26])
    pooled = cells.pool(x, y, first)
    assert_array_equal(pooled.rows, np.concatenate([np.sort(v) for v in np.split(y, first[1:])]))
    assert_allclose(pooled.x, [np.median(part) for part in np.split(x, first[1:])])
    assert_allclose(pooled.y, [np.median(part) for part in np.split(y, first[1:])])


def test_thinning_keeps_small_cells_and_the_quantiles_of_large_ones(rng):
    y = rng.standard_normal(104)
    thin = cells.pool(np.arange(104.0), y, np.array([0, 3])).thinned(4)
    quantiles = np.quantile(y[3:], np.array([1, 3, 5, 7]) / 8, method="inverted_cdf")
    assert_array_equal(thin.rows, [*np.sort(y[:3]), *quantiles])
    assert_array_equal([thin.first, thin.counts], [[0, 3], [3, 4]])


@pytest.mark.parametrize(("n", "half_width"), [(2, 1), (3, 2), (5, 12), (12, 20), (90, 8)])
@pytest.mark.parametrize("rank", [-1, 0, 1])
def test_running_order_statistics_match_a_sort(rng, n, half_width, rank):
    y = rng.standard_normal(n)
    expected = [np.sort(oracles.window(y, i, half_width))[half_width + rank] for i in range(n)]
    assert_array_equal(cells.running(y, half_width, rank), expected)


@pytest.mark.parametrize("half_width", [1, 3, 8])
def test_the_start_matches_literal_medians(rng, monkeypatch, half_width):
    monkeypatch.setattr(cells, "HALF_WIDTHS", (half_width,))
    x, y = np.sort(rng.random(60)), rng.integers(0, 12, 60) / 4
    curve, guesses = cells.best_median(x, y)
    assert_allclose(guesses, oracles.leave_one_out_median(y, half_width))
    near = max(2 * half_width + 1, 7)
    padding = [oracles.repeated_median_start(x[:near], y[:near])] * half_width
    assert curve[0] == pytest.approx(np.median([*padding, *y[: half_width + 1]]))


def test_flat_excursions_are_bursts_and_pointed_ones_are_peaks(rng):
    flat, pointed = rng.standard_normal((2, 600))
    for start in (100, 250, 400, 500):
        flat[start : start + 5] += 20
        pointed[start : start + 5] += [7, 18, 40, 18, 7]
    _, bursts, peaks = cells.excursions(single_rows(flat))
    assert_array_equal(bursts, flat > 10)
    assert not peaks.any()
    _, bursts, peaks = cells.excursions(single_rows(pointed))
    assert peaks[pointed > 10].all()
    assert not bursts.any()


@pytest.mark.parametrize(("height", "kept"), [(0, []), (6, [44])])
def test_the_spline_matches_direct_solves_and_keeps_only_real_jumps(rng, height, kept):
    x, variance = np.sort(rng.random(120)), rng.uniform(0.05, 0.3, 120)
    z = np.cos(7 * x) + height * (x > x[44]) + np.sqrt(variance) * rng.standard_normal(120)
    fit, _ = smoothers.spline_smooth(x, z, variance, np.array([20, 44, 90]))
    expected = oracles.penalised_sines(x, z, variance, 24, kept)
    assert_allclose(fit.values, expected, atol=1e-4)


def test_a_trend_carries_on_past_the_ends():
    line = np.linspace(0, 5, 100)
    assert_allclose(smoothers.wavelet_smooth(line, np.ones(100), "sym6", line)[0], line, atol=1e-9)


@pytest.mark.parametrize(("degrees", "corner"), [(1, 1.2), (4, 2), (1000, 5)])
def test_the_corner_follows_the_tails_and_the_slope_is_a_derivative(rng, degrees, corner):
    u = rng.standard_t(degrees, 2000)
    u /= noise.spread(u)
    chosen, slope, _ = noise.best_corner(u)
    assert chosen == corner
    above, below = (v * noise.weight(v, chosen) for v in (u + 1e-5, u - 1e-5))
    assert slope == pytest.approx(np.mean(above - below) / 2e-5)


def test_a_short_cycle_is_not_taken_for_correlated_noise(rng):
    z = 1.5 * np.sin(0.75 * np.arange(100)) + rng.standard_normal(100) / 2
    assert noise.inflation(z, np.ones(100), 100) == 1


@pytest.mark.parametrize("memory", [0, 0.4, 0.6])
def test_inflation_is_that_of_autoregressive_noise(rng, memory):
    z = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(4000))
    expected = (1 + memory) / (1 - memory)
    assert noise.inflation(z, np.ones(4000), 4000) == pytest.approx(expected, rel=0.25)
