"""The regression problem and the peer that the speed benchmarks share."""

import numpy as np
from statsmodels.nonparametric.smoothers_lowess import lowess as statsmodels_lowess

LEVELS = {100: 2, 10**3: 4, 10**4: 5, 10**5: 7, 10**6: 8, 10**7: 9}


def regression_sample(n):
    """Two periods of a sine at unsorted uniform x, under Student's t noise with 3 degrees."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=n)
    return x, 2 * np.sin(4 * np.pi * x) + rng.standard_t(3, size=n)


def grid(x):
    return np.linspace(x.min(), x.max(), 1024)


def lowess(x, y, level):
    """One robust LOWESS fit with a window of two cells, read off at 1,024 points."""
    fitted = statsmodels_lowess(y, x, it=3, frac=min(1, 2 / 2**level), delta=np.ptp(x) / 512)
    return np.interp(grid(x), *fitted.T)
