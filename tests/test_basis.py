import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose

import wavelib as wl
from tests import oracles

WAVELETS = ["haar", *(name for family in ("db", "sym", "coif") for name in pywt.wavelist(family))]
SOME = ["db2", "db4", "db10", "sym4", "sym8", "coif1", "coif3"]


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_every_wavelet_satisfies_its_defining_identities(wavelet, rng):
    basis = wl.Basis(wavelet)
    low, high = np.sqrt(2) * np.array(basis.filters)
    x = rng.integers(0, basis.length * 2**14, 50) / 2**14
    doubled = 2 * x[:, None] - np.arange(low.size)
    shifted = x[:, None] - np.arange(-basis.length, basis.length)
    assert_allclose(basis.phi(x), basis.phi(doubled) @ low, atol=1e-9, rtol=0)
    assert_allclose(basis.psi(x), basis.phi(doubled) @ high, atol=1e-9, rtol=0)
    assert_allclose(basis.phi_integral(x), basis.phi_integral(doubled) @ low / 2, atol=1e-9, rtol=0)
    assert_allclose(basis.phi(shifted).sum(axis=1), 1, atol=1e-9, rtol=0)


@pytest.mark.parametrize("wavelet", SOME)
def test_phi_matches_the_recursion_at_dyadic_points(wavelet, rng):
    basis = wl.Basis(wavelet)
    x = rng.integers(0, basis.length * 2**14, 10) / 2**14
    expected = [oracles.phi_by_recursion(wavelet, point) for point in x]
    assert_allclose(basis.phi(x), expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize(("wavelet", "error"), [("db2", 4e-3), ("coif1", 8e-3), ("db4", 1e-6)])
def test_interpolation_error_is_as_the_book_states(wavelet, error, rng):
    x = (rng.integers(0, 3 * 2**14, 300) + 0.5) / 2**14
    expected = [oracles.phi_by_recursion(wavelet, point) for point in x]
    assert_allclose(wl.Basis(wavelet).phi(x), expected, atol=error, rtol=0)


@pytest.mark.parametrize("wavelet", SOME)
def test_translates_are_orthonormal_and_phi_integrates_to_its_integral(wavelet):
    basis, step = wl.Basis(wavelet), 2.0**-14
    x = np.arange(0, basis.length, step)
    functions = np.array([basis.phi(x), basis.phi(x - 1), basis.psi(x), basis.psi(x - 1)])
    assert_allclose(functions[[0, 2]] @ functions.T * step, np.eye(4)[[0, 2]], atol=1e-4)
    assert_allclose(np.cumsum(functions[0]) * step, basis.phi_integral(x), atol=2e-4)


def test_known_values():
    assert wl.Basis("db2").phi(1) == pytest.approx((1 + np.sqrt(3)) / 2, abs=1e-14)
    haar = wl.Basis("haar")
    assert haar.phi([-1e-9, 0, 1 - 1e-9, 1, np.inf]).tolist() == [0, 1, 1, 0, 0]
    assert haar.psi([0, 0.5 - 1e-9, 0.5, 1]).tolist() == [1, 1, -1, 0]
    assert haar.phi_integral([-np.inf, 0.3, 5]) == pytest.approx([0, 0.3, 1])


def test_kernel_is_the_sum_over_all_translates(rng):
    basis, t, s = wl.Basis("db3"), rng.uniform(-1, 2, (9, 1)), rng.uniform(-1, 2, 7)
    expected = 4 * sum(basis.phi(4 * t - k) * basis.phi(4 * s - k) for k in range(-20, 20))
    assert_allclose(basis.kernel(t, s, 2), expected, atol=1e-12)


@pytest.mark.parametrize("wavelet", ["bior2.2", "dmey", "db0", "", 4, None])
def test_other_wavelets_are_refused_with_the_allowed_ones(wavelet):
    with pytest.raises(ValueError, match="wavelet must be one of haar, db1 to db38"):
        wl.Basis(wavelet)
