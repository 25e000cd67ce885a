import numpy as np
import pytest
import pywt

from wavelib.experiments.signals import NOISES, SIGNALS, cusp, even_design, sine, triangle


@pytest.mark.parametrize("name", ["blocks", "bumps", "heavisine", "doppler"])
def test_classical_signals_agree_with_pywavelets(name):
    n = 1021  # a prime, so that no point falls on a jump
    expected = pywt.data.demo_signal(name, n)
    np.testing.assert_allclose(SIGNALS[name](np.arange(1, n + 1) / n), expected, atol=1e-6)


def test_simple_signals_have_their_known_values():
    np.testing.assert_allclose(sine([0.25, 0.75]), [1, -1])
    np.testing.assert_allclose(triangle([0, 0.25, 0.5, 1]), [0, 0.5, 1, 0])
    np.testing.assert_allclose(cusp([0.375, 0.5, 0.625]), [0.5, 0, 0.5])
    assert cusp(0.75, order=0.5) == 0.5


@pytest.mark.parametrize("name", SIGNALS)
def test_signals_keep_the_shape_and_take_lists_and_scalars(name):
    g, t = SIGNALS[name], even_design(6)
    np.testing.assert_array_equal(g(t.reshape(2, 3).tolist()), g(t).reshape(2, 3))
    assert g(t[1]) == pytest.approx(g(t)[1])


@pytest.mark.parametrize("name", NOISES)
def test_noise_has_median_zero_and_its_stated_density(name, rng):
    noise, half_width = NOISES[name], 0.02
    draws = noise.draw(rng, (2, 10**6))
    assert draws.shape == (2, 10**6)
    assert abs(np.sign(draws).mean()) < 4 / np.sqrt(draws.size)
    density = np.mean(np.abs(draws) < half_width) / (2 * half_width)
    assert density == pytest.approx(noise.density_at_zero, rel=0.03)


def test_even_design_is_the_midpoints():
    np.testing.assert_array_equal(even_design(2), [0.25, 0.75])


@pytest.mark.parametrize("n", [0, 2.5, 10**12])
def test_even_design_refuses_a_bad_size(n):
    with pytest.raises(ValueError, match="n must be a whole number"):
        even_design(n)
