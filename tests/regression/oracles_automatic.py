"""Slow, literal versions of the fast steps in `auto_regression`."""

import numpy as np


def window(y, centre, half_width):
    """The values around `centre`, reflected about the first and last one."""
    places = np.abs(np.arange(centre - half_width, centre + half_width + 1)) % (2 * y.size - 2)
    return y[np.minimum(places, 2 * y.size - 2 - places)]


def leave_one_out_median(y, half_width):
    windows = (window(y, centre, half_width) for centre in range(y.size))
    return np.array([np.median(np.delete(values, half_width)) for values in windows])


def repeated_median_start(x, y):
    """The value at x[0] of Siegel's line."""
    rows = range(x.size)
    slopes = [np.median([(y[j] - y[i]) / (x[j] - x[i]) for j in rows if j != i]) for i in rows]
    return np.median(y - np.median(slopes) * (x - x[0]))


def penalised_sines(x, z, variance, sines, jumps):
    """Solve the ridge regression afresh for each penalty, and average the fits by their risks."""
    k = np.arange(1, sines + 1)
    columns = [x**0, x, *(x > x[jump] for jump in jumps), *(np.sin(np.pi * j * x) for j in k)]
    design = np.column_stack(columns)
    penalty = np.diag(np.append(np.zeros(2 + len(jumps)), (k / 6) ** 7)) * np.sum(1 / variance)
    weighted, fits, risks = design.T / variance, [], []
    for strength in np.logspace(-9, 6, 46):
        hat = design @ np.linalg.solve(weighted @ design + strength * penalty, weighted)
        fits.append(hat @ z)
        risks.append(np.sum((z - hat @ z) ** 2 / variance) + 3 * np.trace(hat))
    return np.average(fits, axis=0, weights=np.exp((min(risks) - np.array(risks)) / 2))
