"""What `auto_regression` learns from residuals: their scale, tails, skewness and correlation."""

import numpy as np

from wavelib._inputs import Floats
from wavelib.regression.cells import ROUNDING, Cells
from wavelib.regression.smoothers import wavelet_smooth

CORNERS = np.array([[1.2], [2], [5]])  # they suit Cauchy, Student and Gaussian tails
CUT_OFF = 9  # in noise scales: a value much further out counts for nothing
INLIER = 3.5  # in noise scales: beyond this a row has no say in the median
LOG_VARIANCE = 0.6  # of the logarithm of one residual's clipped size
ECHO = -0.25  # a correlation below this, a few rows apart, is the mark of a cycle
MISFIT, KEPT = 0.1, 0.75  # misfit adds to the residuals' correlation; fitting keeps a share of it
MAX_MEMORY = 0.7  # a slower wander is treated as part of the curve
SHIFT_EVIDENCE = 0.6  # a squared median below this, over the number of rows, is ignored
LEAST_SLOPE, LEAST_VARIANCE = 0.3, 0.1  # floors for when the scale is still far out
ROUGH = 1 / 20  # degrees of freedom a cell


def spread(residuals: Floats) -> float:
    """The median size of the non-zero residuals, scaled to a Gaussian standard deviation."""
    sizes = np.abs(residuals)
    middle = sizes.size - 1 - (count := np.count_nonzero(sizes > ROUNDING)) // 2
    return np.partition(sizes, middle)[middle] / 0.6745 if 4 * count > sizes.size else ROUNDING


def local_scale(residuals: Floats, cells: Cells) -> Floats:
    """The spread in each cell, by Haar shrinkage of the mean log size in up to 256 blocks."""
    n, rows, shape = residuals.size, max(8, residuals.size // 256), np.ones(cells.x.size)
    first = cells.first[np.diff(np.minimum(cells.first, n - rows) // rows, prepend=-1) > 0]
    if first.size > 3:
        logs = np.log(np.clip(np.abs(residuals) / (0.6745 * spread(residuals)), 1 / 4, 4))
        counts = np.diff(first, append=n)
        means = np.add.reduceat(logs, first) / counts
        means = wavelet_smooth(means, LOG_VARIANCE / counts, "haar").values
        shape = np.exp(np.interp(cells.first + cells.counts / 2, first + counts / 2, means))
    return shape * spread(residuals / cells.each_row(shape))


def weight(u: Floats, corner: Floats) -> Floats:
    """ψ(u)/u: Cauchy's weight, cut off smoothly."""
    squares = np.minimum(np.abs(u), 3 * CUT_OFF) ** 2
    return np.asarray(np.exp(-((squares / CUT_OFF**2) ** 2)) / (1 + squares / corner**2))


def best_corner(u: Floats) -> tuple[Floats, float, float]:
    """The corner with the least variance E ψ²/(E ψ′)², then E ψ′ and that variance."""
    step = 1 + u.size // 2048
    u = np.sort(np.minimum(np.abs(u), 3 * CUT_OFF))[step // 2 :: step]
    weights = weight(u, CORNERS)
    slopes = weights * (1 - 2 * u**2 / (CORNERS**2 + u**2) - 4 * (u / CUT_OFF) ** 4)
    slope = np.maximum(slopes.mean(axis=1), LEAST_SLOPE)
    variance = np.maximum(np.mean((weights * u) ** 2, axis=1) / slope**2, LEAST_VARIANCE)
    best = np.argmin(variance)
    return CORNERS[best], slope[best], variance[best]


def inflation(z: Floats, variance: Floats, rows: int) -> float:
    """The factor (1 + ρ)/(1 − ρ) by which AR(1) noise raises the variance of a long average."""
    if z.size < 64:
        return 1
    smooth, leverage = wavelet_smooth(z, 3 * variance, "sym6")
    if leverage.sum() > 4 + ROUGH * z.size + np.log2(rows / z.size):
        return 1  # even a cautious fit is rough, so the wander is the curve's
    errors = (z - smooth) / np.sqrt(variance)
    errors = np.clip(errors, -2 * spread(errors), 2 * spread(errors))
    power, slack = np.mean(errors**2) + ROUNDING, z.size**-0.5
    lagged = [errors[lag:] @ errors[:-lag] / (power * (z.size - lag)) for lag in range(1, 9)]
    if min(lagged[1:]) < ECHO - slack:
        return 1
    memory = np.clip((lagged[0] - MISFIT - slack) / KEPT, 0, MAX_MEMORY)
    return float((power if power > 1 + 4 * slack else 1) * (1 + memory) / (1 - memory))


def median_shift(u: Floats) -> float:
    """The median of the residuals that are not outliers, shrunk against its standard error."""
    inliers = np.append(u[np.abs(u) < INLIER], 0)
    middle = float(np.median(inliers))
    return middle * max(0, 1 - SHIFT_EVIDENCE / (inliers.size * middle**2 + ROUNDING))
