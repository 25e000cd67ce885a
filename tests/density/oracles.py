"""(1.2) to (1.4) written out literally, with every integral over y done by quadrature."""

import numpy as np

from wavelib import Basis

NODES_PER_CELL = 2**11


def printed_bridge(y, v):
    """u(y, v) exactly as printed. It is NaN just above v, where the exponential overflows."""
    t = np.asarray(y, dtype=float) - v
    with np.errstate(all="ignore"):
        left = 1 / (1 + np.exp(1 / t + 1 / (t + 1)))
        right = np.exp(1 / t + 1 / (t - 1)) / (1 + np.exp(1 / t + 1 / (t - 1)))
    return np.select([(t > -1) & (t < 0), t == 0, (t > 0) & (t < 1)], [left, 1.0, right])


def tensor_function(basis, level, orientation, k1, k2, x, y):
    """φ_{j,k}(x, y) for orientation 0, and ψ^i_{j,k}(x, y) for i = 1, 2, 3."""
    phi, psi = basis.phi, basis.psi
    in_x, in_y = [(phi, phi), (phi, psi), (psi, phi), (psi, psi)][orientation]
    return 2**level * in_x(2**level * x - k1) * in_y(2**level * y - k2)


def coefficient_array(x, category, wavelet, level, orientation):
    """The shifts k1 and k2, and the full array (1.2), for x in [0, 1]."""
    basis = Basis(wavelet)
    k1 = np.arange(-basis.length, 2**level + 1)
    k2 = np.arange(-basis.length, (max(category) + 1) * 2**level + 1)
    array = np.zeros((k1.size, k2.size))
    offsets = (np.arange(basis.length * NODES_PER_CELL) + 0.5) / NODES_PER_CELL
    for column, k in enumerate(k2):
        y = (k + offsets) / 2**level
        for point, v in zip(x, category, strict=True):
            values = tensor_function(basis, level, orientation, k1[:, None], k, point, y)
            array[:, column] += values @ np.nan_to_num(printed_bridge(y, v), nan=1.0)
    return k1, k2, array / (len(x) * NODES_PER_CELL * 2**level)


def estimate(x, category, wavelet, coarse, fine, threshold, at_x, at_y):
    """(1.4) at paired points, which is (1.3) if fine < coarse, and the share of details kept."""
    n, total, kept = len(x), np.zeros(len(at_x)), []
    details = [(level, i) for level in range(coarse, fine + 1) for i in (1, 2, 3)]
    for level, orientation in [(coarse, 0), *details]:
        k1, k2, array = coefficient_array(x, category, wavelet, level, orientation)
        if orientation:
            large = np.abs(array) > threshold / 2 * 2 ** (-level / 2) * np.sqrt(np.log(n) / n)
            kept.append(large.mean())
            array = array * large
        for index, point in enumerate(zip(at_x, at_y, strict=True)):
            functions = tensor_function(Basis(wavelet), level, orientation, k1[:, None], k2, *point)
            total[index] += np.sum(array * functions)
    return total, np.array(kept)
