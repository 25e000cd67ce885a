"""The estimator (2.1) and its relatives, as a reader calls them, beside their peers."""

import subprocess
import sys
from functools import partial

import numpy as np
import pywt
from scipy.optimize import linprog

import wavelib as wl
from tests.benchmarks.problems import LEVELS, grid, lowess, regression_sample


def curve(x, y, **options):
    return wl.l1_regression(x, y, **options)(grid(x))


def awkward_samples(n):
    x, y = regression_sample(n)
    yield "clustered x", np.exp(8 * x), y
    yield "100 values of x", x.round(2), y
    yield "whole-number y", x, y.round()
    yield "no noise", x, np.sin(4 * np.pi * x)


def textbook_programs(x, y, level):
    """SciPy on the dual of the printed program, which only clipped weights make solvable."""
    for row in wl.l1_regression(x, y, level=level).weights(grid(x)[::16]):
        w = row.data.clip(0)
        linprog(-y[row.indices], A_eq=[np.ones(w.size)], b_eq=[0], bounds=np.column_stack([-w, w]))


def load(module):
    subprocess.run([sys.executable, "-c", f"import {module}"], check=True)


def fit_cases(n):
    x, y = regression_sample(n)
    level, size = LEVELS[n], f"n = {n:,}"
    peer = "LOWESS", partial(lowess, x, y, level)
    fit = partial(wl.l1_regression, x, y, level=level)
    target = 2 if n in (10**3, 10**5, 10**6) else None
    yield f"level {level}, {size}", partial(curve, x, y, level=level), *peer, target
    yield f"level chosen, {size}", partial(curve, x, y), *peer, 0.1
    if n in (10**3, 10**6):
        yield f"residuals, {size}", lambda: fit().residuals, *peer, None
        yield f"intervals, {size}", lambda: fit().confidence_interval(grid(x)), *peer, None
        yield (
            f"l2_regression, {size}",
            lambda: wl.l2_regression(x, y, level=level)(grid(x)),
            *peer,
            None,
        )


def cases():
    for n in (100, 10**3, 10**4, 10**5, 10**6):
        yield from fit_cases(n)
    for name, x, y in awkward_samples(10**5):
        peer = "LOWESS", partial(lowess, x, y, 7)
        yield f"{name}, level 7", partial(curve, x, y, level=7), *peer, None
        yield f"{name}, level chosen", partial(curve, x, y), *peer, 0.1
    x, y = regression_sample(10**5)
    for wavelet, level in [("db10", 7), ("coif3", 7), ("db4", 0), ("db4", 20)]:
        ours = partial(curve, x, y, level=level, wavelet=wavelet)
        yield (
            f"{wavelet}, level {level}",
            ours,
            "LOWESS",
            partial(lowess, x, y, min(level, 13)),
            None,
        )

    weights = np.abs(x)
    peer = partial(np.quantile, y, 0.5, weights=weights, method="inverted_cdf")
    yield "weighted_quantile", partial(wl.weighted_quantile, y, weights), "np.quantile", peer, None
    phi, _, knots = pywt.Wavelet("db4").wavefun(14)
    peer = partial(np.interp, 7 * x, knots, phi)
    yield "Basis.phi", partial(wl.Basis("db4").phi, 7 * x), "np.interp", peer, None

    x, y = regression_sample(1000)
    fit, peer = wl.l1_regression(x, y, level=4, method="lp"), partial(textbook_programs, x, y, 4)
    yield 'method="lp", n = 1,000, 64 points', partial(fit, grid(x)[::16]), "linprog", peer, None
    peer = partial(load, "statsmodels.nonparametric.smoothers_lowess")
    yield "import wavelib", partial(load, "wavelib"), "import LOWESS", peer, None
