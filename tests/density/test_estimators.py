import dataclasses
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wavelib as wl
from tests.density.oracles import estimate

GRID = np.linspace(-0.2, 1.2, 57)[:, None], np.array([0.4, 1, 1.5, 2, 3])
X, CATEGORY = [0.0, 0.3, 0.4, 1.0], [1, 2, 1, 2]


@pytest.fixture(params=["linear", "nonlinear"])
def estimator(request):
    if request.param == "linear":
        return partial(wl.linear_density, level=4)
    return partial(wl.nonlinear_density, threshold=1)


@pytest.fixture
def data(rng):
    return rng.beta(2, 5, 400), rng.integers(1, 4, 400)


@pytest.mark.parametrize("wavelet", ["haar", "db4", "sym5"])
@pytest.mark.parametrize(("coarse", "fine"), [(0, 2), (2, 1)])
def test_fits_equal_the_printed_formulas(rng, wavelet, coarse, fine):
    x, category = rng.random(6), [1, 2, 3, 1, 1, 3]
    points = rng.uniform(-0.5, 1.5, 30), rng.uniform(-1, 5, 30)
    expected, kept = estimate(x, category, wavelet, coarse, fine, 0.2, *points)
    options = {"wavelet": wavelet, "domain": (0, 1)}
    fit = wl.nonlinear_density(
        x, category, coarse_level=coarse, fine_level=fine, threshold=0.2, **options
    )
    assert_allclose(fit(*points), expected, atol=1e-6)
    if fine < coarse:
        linear = wl.linear_density(x, category, level=coarse, **options)
        assert_allclose(linear(*points), expected, atol=1e-6)
    else:  # the comparison must exercise the threshold in every orientation
        assert np.all((kept[:3] > 0) & (kept[:3] < 1))


def test_a_threshold_of_zero_gives_the_next_linear_estimate(data):
    fit = wl.nonlinear_density(*data, coarse_level=0, fine_level=5, threshold=0)
    assert_allclose(fit(*GRID), wl.linear_density(*data, level=6)(*GRID), atol=1e-5)


@pytest.mark.parametrize(("n", "levels"), [(1, (3, 0)), (1000, (3, 7)), (2**20, (4, 16))])
def test_default_levels_follow_the_sample_size(n, levels):
    fit = wl.nonlinear_density([0.5], [1], counts=[n], domain=(0, 1))
    assert (fit.n, fit.coarse_level, fit.fine_level, fit.threshold) == (n, *levels, 3)


def test_mass_is_one_in_the_units_of_x(estimator, data):
    fit = estimator(50 * data[0], data[1])
    x, y = np.linspace(-40, 90, 4001), np.linspace(-1, 5, 301)
    assert np.trapezoid(np.trapezoid(fit(x[:, None], y), y), x) == pytest.approx(1, abs=1e-3)


def test_row_order_does_not_matter(estimator, data, rng):
    order = rng.permutation(400)
    shuffled = estimator(data[0][order], data[1][order])
    assert_allclose(shuffled(*GRID), estimator(*data)(*GRID), atol=1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(100, 1e6), (1e-280, 0), (1e299, 0)])
def test_units_do_not_matter(estimator, data, scale, offset):
    fit = estimator(scale * data[0] + offset, data[1])
    moved = scale * fit(scale * GRID[0] + offset, GRID[1])
    assert_allclose(moved, estimator(*data)(*GRID), atol=1e-7)


def test_counts_equal_repeated_rows(estimator, data, rng):
    counts = rng.integers(0, 4, 400)
    counts[data[0].argmax()] = 0  # an unseen row must not widen the domain
    repeated = estimator(*(np.repeat(column, counts) for column in data))
    assert_allclose(estimator(*data, counts=counts)(*GRID), repeated(*GRID), atol=1e-12)


@pytest.mark.parametrize("far", [-1e12, 1e12])
def test_a_far_outlier_changes_nothing_in_the_domain(estimator, data, far):
    fits = [estimator([*data[0], x], [*data[1], 1], domain=(0, 1)) for x in (4, far)]
    assert_allclose(fits[1](*GRID), fits[0](*GRID), atol=1e-12)
    assert fits[1](far, 1) == pytest.approx(fits[0](4, 1))


def test_many_categories_are_each_estimated_in_place(rng):
    x, category = rng.random(3000), np.arange(3000) % 1000 + 1
    fit = wl.linear_density(x, category, level=6, domain=(0, 1))
    alone = wl.linear_density(x[999::1000], [1, 1, 1], level=6, domain=(0, 1))
    assert_allclose(1000 * fit(GRID[0], 1000), alone(GRID[0], 1), atol=1e-6)


@pytest.mark.parametrize("size", [1000, 70_000])
@pytest.mark.parametrize("whole", [True, False])
def test_evaluation_in_pieces_equals_evaluation_at_once(estimator, data, rng, size, whole):
    fit, x, y = estimator(*data), rng.random((size, 1)), rng.uniform(0, 4, (size, 1))
    y = y.round() if whole else y
    rows = rng.choice(size, 20)
    assert_allclose(fit(x, y)[rows], [fit(x[row], y[row]) for row in rows], atol=1e-12)


def test_a_fine_grid_equals_its_lines(data):
    fit, t = wl.linear_density(*data, level=12), np.linspace(0.01, 0.7, 1500)
    assert_allclose(fit(t[:, None], 4 * t)[:, [400, 1499]], fit(t[:, None], 4 * t[[400, 1499]]))


def test_evaluation_keeps_the_shape_and_is_zero_far_away(estimator, data):
    fit = estimator(*data)
    assert isinstance(fit(0.3, 1), float)
    assert fit([], 1).shape == fit(0.3, []).shape == (0,)
    assert fit(np.zeros((2, 1, 3)), np.ones((4, 1))).shape == (2, 4, 3)
    far = [-np.inf, -1e300, 1e300, np.inf]
    assert_array_equal([fit(far, 1), fit(0.3, far)], 0)
    with pytest.raises(ValueError, match="y has 1 missing"):
        fit(0.3, np.nan)


def test_fits_are_immutable_picklable_and_independent_of_their_inputs(estimator, data, ax):
    x, category = data[0], data[1].astype(float)
    original = x.copy()
    fit = estimator(x, category, domain=(0, 1))
    assert_array_equal(x, original)
    before = fit(*GRID)
    x[:], category[:] = 0, 1
    assert_array_equal(pickle.loads(pickle.dumps(fit))(*GRID), before)
    assert len(fit.plot(ax).lines) == 6
    assert "\n" not in repr(fit)
    assert not fit.terms[0].x_factor.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.level = 2


@pytest.mark.parametrize("kind", ["float32", "Float64", "object", "string"])
def test_pandas_columns_are_read_by_position(estimator, kind):
    x = pd.Series([0, 0.25, None, 1], index=[3, 2, 1, 0]).astype(kind)
    fit = estimator(x, pd.Categorical(CATEGORY), nan_policy="omit")
    assert_array_equal(fit(*GRID), estimator([0, 0.25, 1], [1, 2, 2])(*GRID))


@pytest.mark.parametrize("n", [1, 2, 3])
def test_tiny_samples_give_finite_answers(estimator, n):
    assert np.isfinite(estimator(X[:n], CATEGORY[:n], domain=(0, 1))(*GRID)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"category": list("abab")}, r"1\.\.m.*auto_density"),
        ({"category": [0, 1, 0, 1]}, r"1\.\.m.*auto_density"),
        ({"category": [1, 1, 1, 1001]}, "m ≤ 1000"),
        ({"category": [1, 1, 1.5, 2]}, "integers"),
        ({"category": [1, None, 1, 2]}, "category has 1 missing.*omit"),
        ({"category": [1, 2]}, "same length"),
        ({"x": [], "category": []}, "no rows"),
        ({"x": [1, 1, 1, 1]}, "all x are equal"),
        ({"x": [0, 1, 2, np.inf]}, "x has 1 .* infinite"),
        ({"x": [0, 0, 0, 1e-300]}, "at least 1e-290 wide"),
        ({"x": [0, 0, 1, 1e13], "domain": (0, 1)}, r"2\^40 widths"),
        ({"x": [0, 0, 1, 1e300], "domain": (0, 1e-100)}, r"2\^40 widths"),
        ({"domain": (1, 0)}, "a < b"),
        ({"counts": [1, -1, 1, 1]}, "counts must be whole"),
        ({"counts": [1, 0.5, 1, 1]}, "counts must be whole"),
        ({"counts": [0, 0, 0, 0]}, "not all zero"),
        ({"wavelet": "dmey"}, "wavelet must be one of"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, change, message):
    with pytest.raises(ValueError, match=message):
        estimator(**{"x": X, "category": CATEGORY} | change)


@pytest.mark.parametrize("name", ["level", "coarse_level", "fine_level"])
@pytest.mark.parametrize("level", [-1, 2.5, 21, 40])
def test_bad_levels_are_refused(name, level):
    estimator = wl.linear_density if name == "level" else wl.nonlinear_density
    with pytest.raises(ValueError, match=f"{name}.* from 0 to 20"):
        estimator(X, CATEGORY, **{name: level})


@pytest.mark.parametrize("threshold", [-1, np.nan, [1, 2]])
def test_bad_thresholds_are_refused(threshold):
    with pytest.raises(ValueError, match="threshold"):
        wl.nonlinear_density(X, CATEGORY, threshold=threshold)


def test_sizes_past_the_limits_are_refused(rng):
    with pytest.raises(ValueError, match="fine_level, by default"):
        wl.nonlinear_density(X, CATEGORY, counts=[2**34] * 4)
    with pytest.raises(ValueError, match="coarser level"):
        wl.linear_density(rng.random(20_000), np.full(20_000, 1000), level=20)


def test_plot_draws_each_category_and_its_data(estimator, ax):
    fit = estimator([10, 13, 14, 20], CATEGORY)
    assert fit.plot(ax, lw=3, ls=":") is ax
    curve, ticks = ax.lines[2:]
    assert_allclose(curve.get_ydata(), fit(curve.get_xdata(), 2), atol=1e-12)
    assert_allclose(ticks.get_xdata(), [13, 20])
    assert (curve.get_label(), curve.get_lw(), curve.get_ls()) == ("category 2", 3, ":")
