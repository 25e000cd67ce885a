"""A robust smoother with nothing to tune. The papers' theorems do not cover it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wavelib._inputs import Floats, NanPolicy
from wavelib.regression import noise
from wavelib.regression.cells import ROUNDING, WIDE_GAP, Cells, first_curve, pool, running
from wavelib.regression.curve import Curve, shaped_like
from wavelib.regression.sample import Sample
from wavelib.regression.smoothers import blend

MAX_CELLS = 5000  # more distinct x than this are pooled, which bounds the cost of smoothing
MAX_ROWS = 2**20  # beyond this many, quantiles stand for the rows of a cell
STRAYS = 1 / 20  # the share of points that may lie off a noise-free curve
EDGE = 3  # in noise scales: a larger change within a few pooled cells is a jump
DOUBT = (0.1, 0.2, 0.2, 0.2, 0.2, 0.1)  # averages the six steps around a cell
PASSES = 3  # a fourth gains about 1%


@dataclass(frozen=True, eq=False, repr=False)
class AutoRegression(Curve):
    """The result of `auto_regression`. It is linear between neighbouring values of x."""

    _knots: Floats
    _values: Floats
    _scales: Floats

    def _at(self, u: Floats) -> Floats:
        return _between(u, self._knots, self._values)

    def scale(self, t: ArrayLike) -> Floats:
        """The noise scale at `t`: positive, and the standard deviation if the noise is Gaussian."""
        u = self._sample.to_unit(t)
        return shaped_like(u, _between(u.ravel(), self._knots, self._scales))

    def __repr__(self) -> str:
        return "AutoRegression(n={}, domain=({}, {}))".format(self._sample.y.size, *self.domain)


def auto_regression(
    x: ArrayLike, y: ArrayLike, *, nan_policy: NanPolicy = "raise"
) -> AutoRegression:
    """Estimate the typical y at each x, keeping jumps and peaks but ignoring outliers and bursts.

    A real event of a dozen rows or fewer may be taken for a burst, and left in the residuals.

    Parameters
    ----------
    x, y : array_like
        Rows in any order. x may hold numbers or datetimes, with ties and gaps.
    nan_policy : {"raise", "omit"}
        What to do with incomplete rows.

    Examples
    --------
    >>> fit = auto_regression(range(9), [0, 2, 4, 6, 800, 10, 12, 14, 16])
    >>> fit([4, 6.5]).round(6)
    array([ 8., 13.])
    >>> int(np.argmax(abs(fit.residuals) / fit.scale(range(9))))
    4
    """
    sample = Sample.read(x, y, None, nan_policy)
    centre = float(np.median(sample.y))
    sizes = np.abs(sample.y - centre)
    unit = max(float(np.median(sizes[sizes > 0])), 1e-305) if sizes.any() else 1.0
    # Both guards keep slopes and squares finite, and touch only the most extreme data.
    u, v = sample.u + 1e-100, np.clip(sample.y - centre, -1e100 * unit, 1e100 * unit) / unit
    ties = pool(u, v, np.flatnonzero(np.diff(u, prepend=-1)))
    values, scales = _noise_free(ties) or _pooled_fit(u, v, ties)
    values = np.clip(centre + unit * values, sample.y.min(), sample.y.max())
    return AutoRegression(sample, sample.u[ties.first], values, unit * scales)


def _between(u: Floats, knots: Floats, values: Floats) -> Floats:
    left = np.searchsorted(knots, u, "right") - 1  # np.interp would overflow on a steep slope
    right = np.minimum(left + 1, knots.size - 1)
    share = (u - knots[left]) / np.maximum(knots[right] - knots[left], 1e-300)
    return np.asarray(values[left] + share * (values[right] - values[left]))


def _noise_free(ties: Cells) -> tuple[Floats, Floats] | None:
    """Join the dots if nearly all of them lie, three at a time, on straight lines."""
    allowed = 1 + STRAYS * ties.x.size
    for stop in (MAX_CELLS + int(2 * allowed), None):  # the first few usually settle it
        x, y = ties.x[:stop], ties.y[:stop]
        chord = y[:-2] + (y[2:] - y[:-2]) * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
        straight = np.pad(np.abs(y[1:-1] - chord) < ROUNDING, 2)
        kept = straight[:-2] | straight[1:-1] | straight[2:]
        if np.sum(~kept) > allowed:
            return None
    if np.mean(ties.rows != ties.each_row(y)) > STRAYS:
        return None
    return np.interp(x, x[kept], y[kept]), np.full(x.size, ROUNDING)


def _pooled_fit(u: Floats, v: Floats, ties: Cells) -> tuple[Floats, Floats]:
    """Fit cells of `size` distinct x, or fewer where x is sparse and at the two ends."""
    if (size := -(-ties.x.size // MAX_CELLS)) == 1:
        return _fit(ties)
    cell = np.cumsum(np.clip(np.diff(ties.x, prepend=0) * 256 * size, 1, size)) // size
    cell[0], cell[-1] = -1, np.inf
    cells = pool(u, v, ties.first[np.diff(cell, prepend=-2) > 0])
    curve, scale = _fit(cells)
    values, scales = np.interp(ties.x, cells.x, curve), np.interp(ties.x, cells.x, scale)
    # Pooling blurs a jump over a few cells. There a short running median restores the edge.
    low, high = running(curve, 2, -2), running(curve, 2, 2)
    dense = running(cells.x, 2, 2) - running(cells.x, 2, -2) < WIDE_GAP
    near = np.flatnonzero(np.repeat(dense & (high - low > EDGE * scale), cells.counts)[ties.first])
    if near.size:
        home = np.searchsorted(cells.first, ties.first[near], "right") - 1
        edge = np.clip(running(ties.y[near], 2), low[home], high[home])
        blurred = np.abs(edge - values[near]) > EDGE * scales[near]
        values[near[blurred]] = edge[blurred]
    return values, scales


def _fit(cells: Cells) -> tuple[Floats, Floats]:
    """The curve and the noise scale in each cell."""
    sizes = cells.counts
    if cells.rows.size > MAX_ROWS:
        cells = cells.thinned(MAX_ROWS // sizes.size)
    rows, first, counts, each_row = cells.rows, cells.first, cells.counts, cells.each_row
    curve, errors, burst = first_curve(cells)
    scale, factor = np.ones(curve.size), np.inf
    for _ in range(PASSES):
        scale = np.maximum(scale * noise.local_scale(errors / each_row(scale), cells), ROUNDING)
        corner, slope, variance = noise.best_corner(errors / each_row(scale))
        # Where the curve moves fast it is itself in doubt, so a large residual is no outlier.
        steps = np.pad(np.abs(np.diff(curve)), 3)
        steps = np.minimum(steps, running(steps, 3, 2))  # a lone jump casts no doubt
        steps = np.convolve(steps, DOUBT, "valid")
        reach, errors = np.hypot(scale, 2 * steps / sizes), rows - each_row(curve)
        pull = np.add.reduceat(errors * noise.weight(errors / each_row(reach), corner), first)
        z = curve + ~burst * pull / counts * (1 + (scale / reach) ** 2 * (1 / slope - 1))
        variances = variance * scale**2 / sizes
        factor = noise.inflation(z, variances, sizes.sum()) if factor > 1 else 1
        curve, leverage = blend(cells.x, z, factor * variances)
        errors = (rows - each_row(curve)) / each_row(np.maximum(1 - leverage / sizes, 0.5))
    return curve + scale * noise.median_shift((rows - each_row(curve)) / each_row(scale)), scale
