"""Pointwise confidence intervals for (2.1), by inverting the weighted sign statistic."""

from statistics import NormalDist

import numpy as np

from wavelib._inputs import Floats, Integers
from wavelib.regression.kinks import FLAT
from wavelib.regression.scan import Scan


def sign_interval(scan: Scan, t: Floats, quantiles: Floats, confidence: float) -> Floats:
    """The hull of the a at which Σ w_i (τ − 1{y_i ≤ a}) is within z √(τ(1 − τ)) ‖w‖₂ of zero.

    The statistic counts as taking every value that it jumps across, so the hull is never empty.
    The result has shape (2, quantiles, points).
    """
    z = -NormalDist().inv_cdf((1 - confidence) / 2)
    spread = z * np.sqrt(scan.weights.squared_norms(t)) / scan.totals(t)
    ends = np.empty((2, quantiles.size, t.size))
    for row, quantile in enumerate(quantiles):
        for end, sign, pick in zip(ends[:, row], (-1, 1), (_first, _last), strict=True):
            shares = quantile + sign * np.sqrt(quantile * (1 - quantile)) * spread
            finite = np.abs(shares - 0.5) < 0.5 - 4 * FLAT
            end[:] = sign * np.inf
            end[finite] = scan(t[finite], shares[finite], pick)
    return ends


def _first(z: Floats, owner: Integers, slopes: Floats) -> Floats:
    return np.asarray(z[owner, np.argmax(slopes >= -FLAT, axis=1)])


def _last(z: Floats, owner: Integers, slopes: Floats) -> Floats:
    rising_to_the_end = np.logical_and.accumulate(slopes[:, ::-1] > FLAT, axis=1)
    return np.asarray(z[owner, slopes.shape[1] - rising_to_the_end.sum(axis=1)])
