"""Slow, literal versions of the basis and of (2.1). They share no shortcut with the library."""

from fractions import Fraction
from functools import cache

import numpy as np
import pywt

import wavelib as wl


@cache
def phi_by_recursion(wavelet, x):
    """φ at a dyadic x: the refinement equation, followed down to an eigenvector."""
    taps = np.sqrt(2) * np.array(pywt.Wavelet(wavelet).rec_lo)
    length = taps.size - 1
    if not 0 < x < length:
        return 0.0
    if x != int(x):
        return sum(tap * phi_by_recursion(wavelet, 2 * x - k) for k, tap in enumerate(taps))
    return _phi_at_integers(tuple(taps))[int(x) - 1]


@cache
def _phi_at_integers(taps):
    inner = range(1, len(taps) - 1)
    matrix = [[taps[2 * i - j] if 0 <= 2 * i - j < len(taps) else 0 for j in inner] for i in inner]
    eigenvalues, vectors = np.linalg.eig(matrix)
    vector = vectors[:, np.argmin(np.abs(eigenvalues - 1))].real
    return vector / vector.sum()


def weights(x, t, level, wavelet):
    """w_i(t) on the domain [0, 1], one translate at a time."""
    basis, cells = wl.Basis(wavelet), 2**level
    distinct, interval, ties = np.unique(x, return_inverse=True, return_counts=True)
    s = np.concatenate([[0], (distinct[1:] + distinct[:-1]) / 2, [1]])
    if t == 1 and wavelet == "haar":
        t = 1 - 0.5 / cells
    total = sum(
        basis.phi(cells * t - k) * np.diff(basis.phi_integral(cells * s - k))
        for k in range(-basis.length, cells + 1)
    )
    return (total / ties)[interval]


def check_loss(y, weights, quantile, a):
    errors = np.subtract(y, a)
    return np.sum(weights * errors * (quantile - (errors < 0)))


def exact_quantile(y, weights, quantile=0.5):
    """Try every data value in exact arithmetic; take the middle of the leftmost least stretch."""
    y, weights = (np.array([Fraction(float(v)) for v in column]) for column in (y, weights))
    values = sorted(set(y))
    losses = [check_loss(y, weights, Fraction(quantile), a) for a in values]
    first = last = losses.index(min(losses))
    while last + 1 < len(values) and losses[last + 1] == losses[first]:
        last += 1
    return float((values[first] + values[last]) / 2)


def l1_curve(x, y, t, level, wavelet, quantile=0.5):
    """Try every data value at each t. For data whose minimiser is unique."""
    errors = y[:, None] - y
    losses = errors * (quantile - (errors < 0))
    return np.array([y[np.argmin(weights(x, point, level, wavelet) @ losses)] for point in t])


def sign_interval(y, weights, quantile, z):
    limit = z * np.sqrt(quantile * (1 - quantile)) * np.linalg.norm(weights)
    kept = []
    for a in [-np.inf, *y, np.inf]:
        sums = weights @ (quantile - (y <= a)), weights @ (quantile - (y < a))
        if min(sums) <= limit and max(sums) >= -limit:
            kept.append(a)
    return min(kept), max(kept)
