import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

import wavelib as wl
from tests import oracles
from wavelib.regression import scan, weights

T = np.linspace(0, 1, 21)
problems = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 2**32 - 1),
        "n": st.integers(1, 120),
        "digits": st.sampled_from([1, 2, 12]),
        "level": st.integers(0, 5),
        "wavelet": st.sampled_from(["db2", "db4", "sym5", "coif1"]),
    }
)


def draw(seed, n, digits, **options):
    rng = np.random.default_rng(seed)
    x = (rng.uniform(size=n) ** 2).round(digits)
    return x, np.sin(6 * x) + rng.choice([0.01, 1]) * rng.standard_t(2, n), options


@given(problems)
def test_weights_and_least_squares_match_the_formula(problem):
    x, y, options = draw(**problem)
    expected = np.array([oracles.weights(x, t, **options) for t in T])
    fit = wl.l2_regression(x, y, domain=(0, 1), **options)
    assert isinstance(fit.weights(T), sparse.csr_array)
    assert_allclose(fit.weights(T).toarray(), expected, atol=1e-12)
    assert_allclose(fit(T), expected @ y / expected.sum(axis=1), atol=1e-9)


@pytest.mark.parametrize("method", ["scan", "lp"])
@given(problems, st.sampled_from([0.5, 0.1, 0.83]))
def test_curve_is_the_global_minimiser(method, problem, quantile):
    x, y, options = draw(**problem)
    fit = wl.l1_regression(x, y, domain=(0, 1), quantile=quantile, method=method, **options)
    for t, found in zip(T[::4], fit(T[::4]), strict=True):
        w = oracles.weights(x, t, **options)
        least = min(oracles.check_loss(y, w, quantile, a) for a in y)
        assert oracles.check_loss(y, w, quantile, found) == pytest.approx(least, abs=1e-9)


@pytest.mark.parametrize("method", ["scan", "lp"])
def test_haar_gives_the_median_of_each_cell(method, rng):
    x, y = 1e6 + 100 * (np.arange(48) + 0.5) / 48, rng.normal(size=48)
    fit = wl.l1_regression(x, y, level=3, wavelet="haar", domain=(1e6, 1e6 + 100), method=method)
    medians = np.median(y.reshape(8, 6), axis=1)
    assert_array_equal(fit(1e6 + 12.5 * np.arange(9)), [*medians, medians[-1]])


@pytest.mark.parametrize("wavelet", ["haar", "db2", "db4", "coif3"])
@pytest.mark.parametrize(("noise", "digits"), [(1, 12), (0.001, 12), (1, 0)])
def test_pruning_and_chunking_never_change_the_answer(wavelet, noise, digits, rng, monkeypatch):
    for module, name, small in [
        (scan, "ROUND_COST", 4),
        (scan, "BATCH", 150),
        (weights, "CHUNK", 90),
    ]:
        monkeypatch.setattr(module, name, small)
    x = rng.beta(2, 1, 1500).round(3)
    y = (np.sin(9 * x) + noise * rng.standard_cauchy(x.size)).round(digits)
    t, quantiles = rng.uniform(size=200), [0.03, 0.5]
    fit = wl.l1_regression(x, y, level=3, wavelet=wavelet, domain=(0, 1), quantile=quantiles)
    rows = fit.weights(t).toarray()
    expected = wl.weighted_quantile(np.broadcast_to(y, rows.shape), rows, quantile=quantiles)
    assert_array_equal(fit(t), expected)
    assert_allclose(rows[0], oracles.weights(x, t[0], 3, wavelet), atol=1e-12)
    assert_array_equal(fit.weights(t[0]).toarray()[0], rows[0])
    interval = oracles.sign_interval(y, rows[0], 0.5, stats.norm.ppf(0.975))
    assert_array_equal(np.array(fit.confidence_interval(t[0]))[:, 1], interval)


@pytest.mark.parametrize("method", ["scan", "lp"])
def test_moving_an_outlier_further_changes_neither_curve_nor_level(method, rng):
    x = np.linspace(0, 1, 400)
    y = np.sin(7 * x) + 0.3 * rng.normal(size=x.size)
    fits = [
        wl.l1_regression(x, np.where(x == x[90], far, y), method=method) for far in (-50, -1e30)
    ]
    assert fits[0].level == fits[1].level > 1
    assert_array_equal(fits[0](T), fits[1](T))


def test_level_scores_are_the_cross_validated_check_loss(rng):
    x = rng.uniform(size=90).round(2)
    y = np.sin(7 * x) + 0.2 * rng.normal(size=x.size)
    fold, fits = np.unique(x, return_inverse=True)[1] % 5, np.empty((4, x.size))
    for level, k in np.ndindex(4, 5):
        out = fold == k
        fits[level, out] = oracles.l1_curve(x[~out], y[~out], x[out], level, "db4", 0.3)
    clipped = np.clip(y, fits.min(axis=0), fits.max(axis=0))
    expected = {m: oracles.check_loss(clipped, 1 / 90, 0.3, fit) for m, fit in enumerate(fits)}
    fit = wl.l1_regression(x, y, quantile=0.3, domain=(0, 1))
    assert fit.level_scores == pytest.approx(expected)
    assert fit.level == min(expected, key=expected.get)


@pytest.mark.parametrize("frequency", [6, 900])
def test_large_samples_get_a_level_close_to_the_best(frequency, rng):
    x, t = rng.uniform(size=20_000), np.linspace(0, 1, 500)
    y = np.sin(frequency * x) + rng.standard_t(3, x.size)

    def error(level):
        fit = wl.l1_regression(x, y, level=level, domain=(0, 1))
        return np.abs(fit(t) - np.sin(frequency * t)).mean()

    assert error(None) < 1.3 * min(map(error, range(12)))


def test_the_default_level_ignores_the_wind_record():
    wind = wl.datasets.load("wind")
    fit = wl.l1_regression(wind["time"], wind["speed"], nan_policy="omit")
    assert np.nanmax(fit.residuals) > 1000


@given(problems, st.sampled_from([0.5, 0.2]), st.booleans())
def test_interval_inverts_the_sign_statistic(problem, quantile, binary):
    x, y, options = draw(**problem)
    y = (y > 0.5) * 1.0 if binary else y
    fit = wl.l1_regression(x, y, domain=(0, 1), quantile=quantile, **options)
    z = stats.norm.ppf(0.9)
    expected = [oracles.sign_interval(y, oracles.weights(x, t, **options), quantile, z) for t in T]
    assert_array_equal(np.transpose(fit.confidence_interval(T, 0.8)), expected)


def test_default_interval_holds_the_curve_and_covers_a_slope_at_the_ends(rng):
    x, ends, covered = (np.arange(200) + 0.5) / 200, np.array([0.0, 1.0]), []
    for _ in range(100):
        fit = wl.l1_regression(x, 3 * x + 0.5 * rng.normal(size=x.size), domain=(0, 1))
        low, high = fit.confidence_interval(ends)
        assert np.all((low <= fit(ends)) & (fit(ends) <= high))
        covered.append((low <= 3 * ends) & (3 * ends <= high))
    assert np.mean(covered, axis=0).min() >= 0.9


def test_a_list_of_quantiles_adds_a_leading_axis(rng):
    x, y = rng.uniform(size=(2, 300))
    fit = wl.l1_regression(x, y, quantile=[0.25, 0.75], domain=(0, 1))
    t = T.reshape(3, 7)
    single = wl.l1_regression(x, y, quantile=0.75, level=fit.level, domain=(0, 1))
    assert_array_equal(fit(t)[1], single(t))
    assert fit.confidence_interval(t)[0].shape == (2, 3, 7)
    assert fit.residuals.shape == (2, 300)


def test_omitted_rows_keep_their_place_and_have_no_weight():
    fit = wl.l1_regression(
        [3, 1, 2, 0], [5, np.nan, 6, 7], level=0, wavelet="haar", nan_policy="omit"
    )
    assert_allclose(fit.weights(1).toarray(), [[1 / 6, 0, 1 / 2, 1 / 3]])
    assert_array_equal(fit.residuals, [-1, np.nan, 0, 1])


def test_an_infinite_interval_runs_off_the_plot(ax):
    fit = wl.l1_regression([0, 1, 2, 9], [1, 3, 2, 4], level=3)
    assert np.isinf(fit.confidence_interval(5)).all()
    band = fit.plot(ax).collections[0].get_paths()[0].vertices[:, 1]
    assert band.min() < ax.get_ylim()[0] < ax.get_ylim()[1] < band.max()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 40}, "level must be a whole number from 0 to 20"),
        ({"level": -1}, "level must be a whole number from 0 to 20"),
        ({"level": 2.5}, "level must be a whole number from 0 to 20"),
        ({"wavelet": "dmey"}, "wavelet must be one of"),
        ({"quantile": 1}, "quantile must lie strictly between 0 and 1"),
        ({"method": "simplex"}, "method must be one of"),
        ({"nan_policy": "propagate"}, "nan_policy must be one of"),
        ({"domain": (2, 0)}, "domain must be a pair"),
        ({"domain": (0, 1)}, "x has 1 value.* outside the domain"),
    ],
)
def test_bad_options_name_the_allowed_values(options, message):
    with pytest.raises(ValueError, match=message):
        wl.l1_regression([0, 1, 2], [1, 2, 3], **options)


def test_requests_for_too_many_weights_are_refused():
    x = np.arange(50_000)
    with pytest.raises(ValueError, match="too fine for so many tied x"):
        wl.l1_regression(x % 2, x, level=20)
    with pytest.raises(ValueError, match="pass it in parts"):
        wl.l1_regression(x, x, level=2).weights(x)


def test_default_interval_is_finite_at_the_finest_admissible_level(rng):
    x = np.linspace(0, 1, 256)
    fit = wl.l1_regression(x, np.sin(40 * x) + 0.05 * rng.normal(size=x.size))
    assert fit.level == 5
    assert np.isfinite(fit.confidence_interval(T[1:-1])).all()
