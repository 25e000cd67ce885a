import numpy as np
import pytest

import wavelib as wl
from wavelib.experiments import monte_carlo
from wavelib.experiments.monte_carlo import simulate
from wavelib.experiments.signals import NOISES, Noise, even_design, sine

GAUSSIAN = NOISES["gaussian"]


@pytest.mark.parametrize("wavelet", ["haar", "db2", "db4"])
def test_a_batch_equals_one_fit_at_a_time(wavelet, rng):
    x, t = rng.permutation(even_design(128) ** 1.5), np.linspace(0, 1, 17)
    errors, options = rng.standard_cauchy((5, 128)), {"level": 3, "wavelet": wavelet}
    run = simulate(sine, Noise(lambda rng, size: errors, 0.25), x, t, replications=5, **options)
    for row, y in enumerate(sine(x) + errors):
        fit = wl.l1_regression(x, y, domain=(0, 1), **options)
        squares = wl.l2_regression(x, y, domain=(0, 1), **options)
        w = fit.weights(t).toarray()
        np.testing.assert_allclose(run.l1[row], fit(t) - sine(t))
        np.testing.assert_allclose(run.l2[row], squares(t) - sine(t))
        np.testing.assert_allclose(run.linear[row], 2 * w @ np.sign(errors[row]) / w.sum(axis=1))


def test_rows_without_weight_are_skipped_without_changing_the_fit():
    x = even_design(1024)
    run = simulate(sine, lambda rng, size: np.ones(size), x, 0.3, level=6, replications=2)
    fit = wl.l1_regression(x, sine(x) + 1, level=6, domain=(0, 1))
    np.testing.assert_allclose(run.l1, fit(0.3) - sine(0.3))


def test_the_batch_size_does_not_matter(monkeypatch):
    arguments = sine, GAUSSIAN, even_design(64), [0, 0.3]
    whole = simulate(*arguments, level=3, replications=7, rng=1)
    monkeypatch.setattr(monte_carlo, "BATCH", 200)
    np.testing.assert_allclose(simulate(*arguments, level=3, replications=7, rng=1), whole)


@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
def test_results_keep_the_shape_of_t(shape):
    run = simulate(sine, GAUSSIAN, even_design(32), np.full(shape, 0.4), level=2, replications=3)
    assert [part.shape for part in run] == [(3, *shape)] * 3


def test_a_bare_sampler_has_no_linear_term():
    bare, full = (
        simulate(sine, noise, even_design(32), 0.5, level=2, rng=0)
        for noise in (GAUSSIAN.draw, GAUSSIAN)
    )
    np.testing.assert_array_equal(bare.l1, full.l1)
    assert np.isnan(bare.linear).all()


def test_a_constant_curve_may_return_one_number():
    number, array = (
        simulate(g, GAUSSIAN, even_design(32), [0, 0.5], level=2, rng=0)
        for g in (lambda t: 0, np.zeros_like)
    )
    np.testing.assert_array_equal(number, array)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"noise": lambda rng, size: rng.standard_normal(size[1])}, "must have that shape"),
        ({"noise": lambda rng, size: np.full(size, np.nan)}, "noise has"),
        ({"g": lambda t: t * np.nan}, r"g\(design\) has"),
        ({"replications": 0}, "replications"),
        ({"replications": 10**12}, "replications"),
        ({"design": 100}, "even_design"),
        ({"design": [0.5, 2]}, r"design must be a list of points in \[0, 1\]"),
        ({"t": 2}, "outside the domain"),
    ],
)
def test_mistakes_are_named(change, message):
    arguments = {"g": sine, "noise": GAUSSIAN, "design": even_design(32), "t": 0.5, "level": 2}
    with pytest.raises(ValueError, match=message):
        simulate(**arguments | change)
