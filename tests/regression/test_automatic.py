import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import wavelib as wl
from wavelib.experiments import signals

DESIGNS = {
    "even": lambda rng, n: np.linspace(0, 1, n),
    "random": lambda rng, n: np.sort(rng.random(n)),
    "gap": lambda rng, n: np.linspace(0, 0.7, n) + 0.3 * (np.arange(n) >= n // 2),
    "skewed": lambda rng, n: np.sort(rng.random(n) ** 4).round(8),
    "tied": lambda rng, n: np.sort(rng.integers(0, n // 3, n)) / (n // 3),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=DESIGNS)
def design(request, rng):
    return lambda n: DESIGNS[request.param](rng, n)


def error(x, truth, noise):
    return np.sqrt(np.mean((wl.auto_regression(x, truth + noise)(x) - truth) ** 2))


def test_two_tied_groups_get_their_own_centres_in_any_order(rng):
    x, y = np.repeat([0, 1], 4), np.array([1, 2, 3, 4, 11, 12, 13, 14])
    for order in [rng.permutation(8) for _ in range(5)]:
        assert_allclose(wl.auto_regression(x[order], y[order])([0, 1]), [2.5, 12.5], atol=0.5)


@pytest.mark.parametrize("rows", [4, 30, 3000])
def test_tied_groups_may_zigzag(rng, rows):
    x = np.repeat(np.arange(7), rows)
    assert error(x, 20 * (x % 2), rng.standard_normal(x.size)) < 2 / np.sqrt(rows)


@pytest.mark.parametrize("n", [12, 200, 12_000])
@pytest.mark.parametrize(
    "curve", [lambda x: 3 - 2 * x, lambda x: 0 * x + 7, lambda x: 1.0 * (x > np.median(x))]
)
def test_noise_free_lines_constants_and_steps_are_returned(design, n, curve):
    x = design(n)
    assert_allclose(wl.auto_regression(x, curve(x))(x), curve(x), atol=1e-8)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 8])
def test_a_short_noise_free_line_is_returned(n):
    x = np.arange(n) ** 1.5
    assert_allclose(wl.auto_regression(x, 1 + 2 * x)(x), 1 + 2 * x, atol=1e-8)


@pytest.mark.parametrize("n", [50, 500])
def test_a_noise_free_wave_is_followed_closely(design, n):
    x = design(n)
    assert error(x, signals.sine(x), 0) < 2 / n


@pytest.mark.parametrize("n", [300, 12_000])
@pytest.mark.parametrize("digits", [0, 9])
def test_units_and_row_order_change_nothing(rng, design, n, digits):
    x = design(n)
    y = np.round(signals.heavisine(x) + rng.standard_t(2, n), digits)
    fit, order = wl.auto_regression(x, y), rng.permutation(n)
    moved = wl.auto_regression(100 * x[order] + 1e6, 50 - 0.003 * y[order])
    assert_allclose(moved.residuals / -0.003, fit.residuals[order], atol=1e-3)
    assert_allclose(moved.scale(100 * x + 1e6) / 0.003, fit.scale(x), rtol=1e-3)


@pytest.mark.parametrize("factor", [1e-300, 1e298])
def test_extreme_magnitudes_change_nothing(rng, factor):
    x, y = rng.random(100), rng.standard_normal(100)
    scaled = wl.auto_regression(factor * x, factor * y)(factor * x)
    assert_allclose(scaled / factor, wl.auto_regression(x, y)(x), atol=1e-6)


@pytest.mark.parametrize("n", [40, 400, 12_000])
@pytest.mark.parametrize("place", ["first", "before the gap", "after the gap", "last"])
@pytest.mark.parametrize("wild", [30, -1e30])
def test_one_wild_value_does_not_drag_the_curve(rng, n, place, wild):
    x = DESIGNS["gap"](rng, n)
    y = 10 * x + rng.standard_normal(n)
    row = {"first": 0, "before the gap": n // 2 - 1, "after the gap": n // 2, "last": n - 1}[place]
    clean = wl.auto_regression(x, y)
    y[row] += wild
    fit = wl.auto_regression(x, y)
    assert_allclose(fit(x), clean(x), atol=1)
    assert np.argmax(np.abs(fit.residuals) / fit.scale(x)) == row


def test_one_far_off_x_leaves_the_bulk_alone(rng):
    x = np.linspace(0, 1, 500)
    y = signals.heavisine(x) + 0.3 * rng.standard_normal(500)
    fit = wl.auto_regression(np.append(x, 1e12), np.append(y, 0))
    assert np.std(fit(x) - signals.heavisine(x)) < 0.15


def test_one_sided_outliers_leave_no_bias(rng, design):
    x = design(2000)
    noise = rng.standard_normal(2000) + 12 * (rng.random(2000) < 0.15)
    assert error(x, 3 * signals.sine(x), noise) < 0.14  # the plain median is 0.22 too high


def test_chance_clusters_of_outliers_leave_no_spike(rng):
    x, noise = np.linspace(0, 1, 3000), rng.standard_normal(3000) + 10 * (rng.random(3000) < 0.2)
    truth = 15 * signals.sine(2 * x)
    assert np.abs(wl.auto_regression(x, truth + noise)(x) - truth).max() < 1


def test_an_outlier_between_the_levels_on_either_side_of_a_gap_is_ignored(rng):
    x = DESIGNS["gap"](rng, 400)
    y = 100 * x + rng.standard_normal(400)
    y[199] += 15
    assert wl.auto_regression(x, y)(x[199]) == pytest.approx(100 * x[199], abs=1)


def test_skewed_noise_is_centred_on_its_median(rng):
    x = np.linspace(0, 1, 4000)
    assert error(x, signals.sine(x), rng.exponential(size=4000) - np.log(2)) < 0.08


@pytest.mark.parametrize(("n", "length"), [(150, 5), (1000, 5), (4000, 10), (20_000, 10)])
def test_bursts_go_and_jumps_stay(rng, n, length):
    x, noise = np.linspace(0, 1, n), rng.standard_normal(n)
    noise[n // 4 : n // 4 + length] += 15
    truth = 10 * (x > 0.6)
    assert np.abs(wl.auto_regression(x, truth + noise)(x) - truth).max() < 3.5


def test_a_burst_goes_from_a_steep_curve(rng):
    x, noise = np.sort(rng.random(120)), rng.standard_normal(120)
    noise[50:54] += 30
    assert error(x, 30 * signals.sine(3 * x), noise) < 1.5


def test_bursts_go_from_a_jumpy_curve(rng):
    x, noise = np.linspace(0, 1, 400), rng.standard_normal(400)
    for start in (40, 105, 190, 300):
        noise[start : start + 5] -= 20
    assert error(x, 40 * (3.4 * x % 1), noise) < 0.6


def test_a_plateau_of_three_rows_stays_on_a_curve_full_of_jumps(rng):
    x = signals.even_design(100)
    assert error(x, 10 * signals.blocks(x), rng.standard_normal(100)) < 1.5


def test_a_far_pair_of_tied_rows_stays_if_all_pairs_agree(rng):
    x = np.repeat(np.arange(50), 2)
    assert error(x, 30.0 * (x == 20), rng.standard_normal(100)) < 1


def test_a_duplicated_wild_row_is_still_an_outlier(rng):
    noise = rng.standard_normal(50) + 30 * (np.arange(50) == 20)
    assert error(np.repeat(np.arange(50), 2), np.zeros(100), np.repeat(noise, 2)) < 1


def test_a_peak_over_a_few_tied_groups_stays(rng):
    x = np.repeat(np.arange(140), 5)
    assert error(x, 40 * np.exp(-((x - 70.5) ** 2) / 2), rng.laplace(size=700)) < 0.7


def test_correlated_noise_is_smoothed_away(rng):
    x, noise = np.linspace(0, 1, 2000), lfilter([0.8], [1, -0.6], rng.standard_normal(2000))
    assert error(x, 3 * signals.sine(x), noise) < 0.17


def test_narrow_peaks_survive(rng):
    x = signals.even_design(2048)
    assert error(x, 10 * signals.bumps(x), rng.standard_normal(2048)) < 0.7


def test_jumps_stay_sharp_when_rows_are_pooled(rng):
    x = signals.even_design(100_000)
    assert error(x, 10 * signals.blocks(x), rng.standard_normal(x.size)) < 0.07


def test_the_scale_follows_the_noise(rng):
    x = np.linspace(0, 1, 4000)
    fit = wl.auto_regression(x, np.where(x < 0.5, 0.1, 3) * rng.standard_normal(4000))
    assert_allclose(fit.scale([0.2, 0.8]), [0.1, 3], rtol=0.15)


def test_the_motorcycle_has_no_cliff_and_the_nile_has_one():
    time, acceleration = wl.datasets.load("motorcycle").values()
    assert np.abs(np.diff(wl.auto_regression(time, acceleration)(time)) / np.diff(time)).max() < 40
    year, flow = wl.datasets.load("nile").values()
    assert -np.diff(wl.auto_regression(year, flow)([1897, 1900])) > 150


@settings(max_examples=60, deadline=None)
@given(st.lists(st.floats(-1e300, 1e300), max_size=6), st.integers(2, 80), st.integers(0, 99))
def test_any_finite_data_give_a_finite_curve_within_their_range(odd_values, n, seed):
    x, y = np.random.default_rng(seed).choice([*odd_values, *range(seed % 40 + 1)], (2, n))
    x[:2] = 0, 1
    fit = wl.auto_regression(x, y)
    assert np.all((y.min() <= fit(x)) & (fit(x) <= y.max()))
    assert np.all(np.isfinite(fit.scale(x)) & (fit.scale(x) > 0))


def test_evaluation_keeps_order_and_shape():
    fit = wl.auto_regression([0, 1, 2, 9], [0, 2, 4, 18])
    assert_allclose(fit([3, 1, 2]), [6, 2, 4])
    for method in (fit, fit.scale):
        shapes = [np.shape(method(t)) for t in (1, [], [[1, 2], [3, 4]])]
        assert shapes == [(), (0,), (2, 2)]
        with pytest.raises(ValueError, match=r"outside the domain \[0.0, 9.0\]"):
            method(10)


def test_the_fit_is_immutable_picklable_and_apart_from_its_inputs(rng):
    x, y = np.arange(50.0), rng.standard_normal(50)
    original = y.copy()
    fit = wl.auto_regression(x, y)
    assert_array_equal(y, original)
    x[:], y[:] = 0, 0
    assert_allclose(pickle.loads(pickle.dumps(fit)).residuals, original - fit(range(50)))
    assert repr(fit) == "AutoRegression(n=50, domain=(0.0, 49.0))"
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit._values = y


def test_dates_and_nullable_columns_match_plain_numbers(rng):
    days, y = pd.date_range("2020-01-01", periods=60), rng.integers(0, 50, 60)
    fit = wl.auto_regression(days, pd.Series(y, dtype="Int64"))
    assert_allclose(fit(days), wl.auto_regression(range(60), y.astype("float32"))(range(60)))
    assert fit.plot(Figure().subplots(), color="red").lines[-1].get_color() == "red"


@pytest.mark.parametrize(
    "y",
    [
        *([0, 1, missing, 3, 4] for missing in (np.nan, None, pd.NA)),
        np.ma.masked_equal([0, 1, 9, 3, 4], 9),
    ],
)
def test_missing_values_are_refused_or_omitted(y):
    with pytest.raises(ValueError, match=r'y has 1 missing.*nan_policy="omit"'):
        wl.auto_regression(range(5), y)
    residuals = wl.auto_regression(range(5), y, nan_policy="omit").residuals
    assert_allclose(residuals, [0, 0, np.nan, 0, 0], atol=1e-9)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 1, 1], [1, 2, 3], "all x are equal"),
        ([1], [1], "all x are equal"),
        ([1, 2], [1, np.inf], "y has 1 .*infinite"),
        (["1,5", "2"], [1, 2], "x must hold real numbers.*1,5"),
        ([1, 2], [1j, 2], "y must hold real numbers"),
        ([1, 2, 3], [1, 2], "same length"),
        ([], [], "no rows"),
    ],
)
def test_unusable_data_are_refused_with_the_cause(x, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        wl.auto_regression(x, y)
