"""One smooth density: wavelets choose a bandwidth at each point, and a log-scale fit uses it.

Constants marked "tuned" had the least error on simulated densities.
"""

import math
from collections.abc import Callable
from typing import cast

import numpy as np

from wavelib._inputs import Floats
from wavelib.density.layout import (
    FAR,
    NORMAL_IQR,
    Bounds,
    End,
    Sample,
    lay_out,
    least_width,
    middles,
)
from wavelib.density.piecewise import Distribution
from wavelib.shrinkage import shrink

Counter = Callable[[Floats], Floats]  # from edges in u to the running counts and their variances

# The kernel estimate, which steadies small samples and tails. Lengths are in spreads.
MARKS = 25  # it stands on at most this many quantiles,
KERNEL_ROWS = 25  # and counts for as much as this many rows (tuned)
BANDWIDTH = 0.85  # times n^(−1/5) (tuned)
SD_ALLOWANCE = 1.05  # the quantiles miss the far tails, so their deviation is too small
WIDENING = 4  # kernels further than this from the median grow with their distance (tuned)
PEAK = 0.5  # where the density is higher, they narrow in proportion (tuned)
LOG_WIDTH = 0.3  # of the distance from the centre of a logarithmic axis; less leaves spikes
FEWEST_ROWS = 8  # with fewer, the kernel estimate is all there is
KERNEL_KNOTS = 150  # enough to draw it to within 1%
TAIL = np.sinh(np.append(np.linspace(1e-4, 3.5, 24), np.geomspace(3.8, 24, 12)))  # knots, to 1e10
LARGEST = 1e307  # neither a knot nor a slope may exceed this, lest they overflow

# The wavelet pilot.
COARSEST, FINEST = 6, 13  # it has 2^j bins, for the least such j that hides no detail
NUDGE = 1e-7  # of a bin: round numbers often fall on an edge, and rounding must not pick the side
QUIET_ROWS = 10  # added to a variance, so that a few stray rows do not pass for detail
THRESHOLD, THRESHOLD_STEP = 0.6, 0.9  # at the coarsest level, and more for each finer one (tuned)
KEPT_LEVELS = 2  # shrinking the coarsest levels gains nothing
WIENER_REACH = 1.5  # tuned
EMPTY_ROWS = 0.03  # shared among the bins, so that empty ones have some variance (tuned)
LEAST_LEVERAGE = 0.5  # no bandwidth is more than twice the axis's unit

# The fit of the logarithm.
CELLS, EVEN_CELLS = 6, 24  # to a bandwidth, and over the whole range; more gain under 1%
STRETCHES = np.array([0.31, 0.5, 0.8])  # the multiples of the bandwidth that are tried (tuned)
STIFF_ROWS = 0.2  # to a bandwidth, so that the penalty holds where the pilot is zero (tuned)
START_ROWS = 0.3  # to a bandwidth: the least starting value (tuned)
RIDGE = 1e-12  # keeps the matrix definite across empty stretches
MOST_STEP = 0.8  # a Newton step this far above both its start and the data has overshot
VOTE_REACH = 3  # the stretches are compared over this many bandwidths on each side (tuned)
VOTE_SCALE = 2.7  # a score worse by this much divides a vote by e (tuned)

# Two simpler fits, which take over where they agree with it.
FILTER_LEVELS, FILTER_BINS = 7, 256  # a curve that needs more than 2^7 bins gains nothing
FILTER_SHARE = 0.7  # the Fourier filter's greatest say (tuned),
FILTER_MISFIT, FILTER_ROWS = 10, 20  # halved at this misfit, or this many rows to a bandwidth
FLAT_MISFIT = 2  # times ln n: the chi-squared at which a flat top has half the say, as in BIC
FADE = np.array([0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6])  # knots down a cliff, in spacings


@np.errstate(over="ignore", invalid="ignore")  # absurdly distant points are clipped
def smooth(sample: Sample, spread: float, bounds: Bounds) -> Distribution:
    """Estimate a density with no point mass. `spread` serves if the sample has none."""
    marks = sample.quantiles(middles(min(sample.x.size, MARKS)))
    middle, quarter = marks.size // 2, marks.size // 4
    sd = math.hypot(*(marks - marks.sum() / marks.size).tolist()) / marks.size**0.5
    own_spread = min(SD_ALLOWANCE * sd, (marks[~quarter] - marks[quarter]) / NORMAL_IQR)
    spread = max(own_spread or spread, least_width(marks[middle]))
    axis, low, high = lay_out(sample, marks, spread, bounds)

    def count(edges: Floats) -> Floats:
        return sample.cumulative(axis.to_x(edges + NUDGE * (edges[1] - edges[0])))

    # From here on, z is x in spreads from the axis's centre.
    unit, bandwidth = axis.unit / spread, BANDWIDTH * sample.size**-0.2
    sources = ((marks - axis.centre) / spread).clip(-FAR, FAR)
    widths = bandwidth * np.hypot(1, (sources - sources[middle]) / WIDENING)
    if sample.size < FEWEST_ROWS or sample.x[0] == sample.x[-1]:
        z = unit * np.sinh(_grid(low.stop, high.stop, KERNEL_KNOTS))
        body, share = np.zeros(z.size), 1.0
    else:
        u, density = _fit(count, sample.size, low, high)
        z, body = unit * np.sinh(u), density / (unit * np.cosh(u))
        worth = KERNEL_ROWS / 2 ** (low.is_cliff + high.is_cliff)  # kernels spill over cliffs
        share = worth / (worth + sample.size)
        widths /= np.maximum(1, np.interp(sources, z, body) / PEAK)
    if unit < 1:
        widths = np.maximum(widths, LOG_WIDTH * abs(sources))

    before, after = (min(bandwidth, math.hypot(unit, end)) * TAIL for end in (z[0], z[-1]))
    z = np.concatenate([z[0] - before[::-1], z, z[-1] + after])
    heights = share * _kernel(z, sources, widths)
    for bound in bounds:
        if abs(wall := (bound - axis.centre) / spread) < FAR:
            heights += share * _kernel(z, 2 * wall - sources, widths)  # reflected
    heights[TAIL.size : -TAIL.size] += (1 - share) * body
    heights[0] = heights[-1] = 0
    x = (axis.centre + spread * z).clip(-LARGEST, LARGEST)
    knots = x.clip(*bounds)
    heights = np.interp(knots, x, heights / heights.max())
    keep = np.concatenate([[True], abs(_differences(heights)) < LARGEST * _differences(knots)])
    return Distribution(knots[keep], heights[keep])


def _kernel(z: Floats, sources: Floats, widths: Floats) -> Floats:
    """The mean of Student's t densities with 7 degrees of freedom."""
    t = (z - sources[:, None]) / widths[:, None]
    t = np.square(7 / (7 + t * t))
    return 16 / (5 * math.pi * 7**0.5) / sources.size / widths @ (t * t)


def _grid(low: float, high: float, steps: int) -> Floats:
    return low + (high - low) / steps * np.arange(steps + 1.0)  # linspace is slow to start


def _differences(a: Floats) -> Floats:
    return a[..., 1:] - a[..., :-1]  # so is diff


def _fit(count: Counter, size: float, low: End, high: End) -> tuple[Floats, Floats]:
    """Points u between the ends, and the density of u at them."""
    levels, running = _histogram(count, low.stop, high.stop)
    bins = _grid(low.stop, high.stop, 2**levels)
    step = bins[1] - bins[0]
    pilot, leverage = _pilot(_binned(running, 2**levels), levels)
    pilot, leverage = pilot / step, leverage / step + LEAST_LEVERAGE  # per unit of u

    # Cells are narrow where the bandwidth, 1/leverage, is small.
    cells = np.concatenate([[0], (CELLS * step * leverage + EVEN_CELLS / pilot.size).cumsum()])
    edges = np.interp(_grid(0, cells[-1], int(cells[-1])), cells, bins)
    width, counts = _differences(edges), _differences(count(edges)[0])
    u, centres = edges[1:] - width / 2, bins[1:] - step / 2
    pilot, leverage = np.interp(u, centres, pilot), np.interp(u, centres, leverage)
    rows = _log_fit(u, width, counts, pilot, leverage)

    if levels <= FILTER_LEVELS:  # where one filter suits the whole curve, it has less noise
        change = _filtered(_binned(running[0], FILTER_BINS), low.stop, high.stop, u, rows) - rows
        misfit = change**2 @ width / (rows * leverage @ width) * (leverage @ width)
        say = FILTER_SHARE * _say(misfit / FILTER_MISFIT) * rows / (rows + FILTER_ROWS * leverage)
        rows += say * change
    if low.is_cliff and high.is_cliff:
        flat = np.cosh(u) * (size / (np.cosh(u) @ width))  # uniform in x
        misfit = (rows - flat) ** 2 / flat @ width
        rows += _say(misfit / (FLAT_MISFIT * math.log(size))) * (flat - rows)
    return _faded(u, rows / (rows @ width), size, low, high)


def _say(misfit: Floats | np.float64) -> float:
    """Near 1 for a misfit below 1, and near 0 above it."""
    return float(1 / (1 + misfit**4))


def _faded(u: Floats, density: Floats, size: float, low: End, high: End) -> tuple[Floats, Floats]:
    """Extend a density to its ends. A cliff lies an exponential distance beyond the last row."""

    def knots(end: End) -> Floats:
        if not end.spacing:
            return np.array([end.stop])
        rows = abs(end.spacing) * size * float(np.interp(end.last, u, density))
        length = end.spacing / max(rows, 1)  # the fall holds one row at most
        return cast(Floats, end.last + length * FADE)

    before, after = knots(low), knots(high)
    points = np.concatenate([before[::-1], u[(u > before[0]) & (u < after[0])], after])
    density = np.interp(points, u, density)
    if low.spacing:
        density[: FADE.size] *= np.exp(-FADE[::-1])
    if high.spacing:
        density[-FADE.size :] *= np.exp(-FADE)
    return points, density


def _binned(running: Floats, bins: int) -> Floats:
    """Counts in fewer bins, from the running counts at the edges of many."""
    return _differences(running[..., :: running.shape[-1] // bins])


def _histogram(count: Counter, low: float, high: float) -> tuple[int, Floats]:
    """The least j at which 2^j bins hide no detail, and running counts on bins as fine or finer."""

    def is_quiet(level: int) -> bool:
        """Whether every third difference is below the universal threshold."""
        counts, variance = _binned(running, 2**level)
        third_differences = np.correlate(counts, [1.0, -3, 3, -1])
        noise = np.correlate(variance, [1.0, 9, 9, 1]) + QUIET_ROWS
        return bool((third_differences**2 / noise).max() < 1 + 2 * math.log(counts.size))

    running = count(_grid(low, high, FILTER_BINS))
    for level in range(COARSEST, FINEST):
        if running.shape[1] < 2**level:
            running = count(_grid(low, high, 4 * 2**level))
        if is_quiet(level):
            if running.shape[1] < 4 * 2**level:
                running = count(_grid(low, high, 4 * 2**level))
            if is_quiet(level + 2):  # narrow peaks may hide inside the bins
                return level, running
    return FINEST, count(_grid(low, high, 2**FINEST))


def _pilot(histogram: Floats, levels: int) -> tuple[Floats, Floats]:
    """The shrunken counts and their leverages, from two rows of counts and variances."""
    counts, variance = np.concatenate([histogram, histogram[:, ::-1]], axis=1)  # now a circle
    shrunk = shrink(
        counts,
        variance + EMPTY_ROWS / 2**levels,
        wavelet="sym6",
        thresholds=THRESHOLD + THRESHOLD_STEP * np.arange(KEPT_LEVELS, levels)[::-1],
        pilot_reach=0,
        wiener_reach=WIENER_REACH,
    )
    pilot, leverage = ((row + row[::-1])[: 2**levels] / 2 for row in shrunk)
    return np.maximum(pilot, 0), leverage


def _log_fit(u: Floats, width: Floats, counts: Floats, pilot: Floats, leverage: Floats) -> Floats:
    """Maximise a Poisson likelihood less ∫ pilot × bandwidth⁶ × ((log f)‴)², for rows per unit."""
    from scipy.linalg.lapack import dpbsv
    from scipy.ndimage import uniform_filter1d

    penalty = _roughness(u, (pilot + STIFF_ROWS * leverage) * width / leverage**6)
    log = np.log(np.maximum(pilot, START_ROWS * leverage))
    level = log.max()  # a flat fit is ill-conditioned, so solve for the difference from this
    logs = np.empty((STRETCHES.size, u.size))
    for row, stretch in enumerate(STRETCHES.tolist()):  # one Newton step each: starts are close
        mean, matrix = np.exp(log) * width, penalty * stretch**6
        weight = mean + RIDGE * matrix[0]
        matrix[0] += weight
        target = weight * (log - level) + counts - mean
        solution = level + dpbsv(matrix, target, lower=1, overwrite_ab=1)[1]
        most = np.log(np.maximum(mean, counts) / width) + MOST_STEP
        logs[row] = log = np.minimum(solution, most)
    # Each fit is scored by its deviance plus a charge for its degrees of freedom, summed nearby.
    fits, window = np.exp(logs), 2 * VOTE_REACH * CELLS
    scores = 2 * (fits * width - counts * logs) + leverage * width / STRETCHES[:, None]
    for _ in range(2):
        uniform_filter1d(scores, window + 1, output=scores, mode="constant")
    votes = np.exp((scores.min(axis=0) - scores) * (window / VOTE_SCALE))
    return cast(Floats, (votes * fits).sum(axis=0) / votes.sum(axis=0))


def _filtered(counts: Floats, low: float, high: float, u: Floats, rows: Floats) -> Floats:
    """The counts per unit of u, keeping the frequencies at which the fit `rows` exceeds noise."""
    centres, step = low + (high - low) * middles(counts.size), (high - low) / counts.size
    seen, fitted = np.fft.rfft(np.array([counts, step * np.interp(centres, u, rows)]))
    noise = (2 * seen[0].real) ** 0.5  # a coefficient below this is more noise than signal
    kept = seen * (1 - 1 / (1 + (abs(fitted) / noise) ** 4))
    return np.interp(u, centres, np.maximum(np.fft.irfft(kept), 0) / step)


def _roughness(u: Floats, weights: Floats) -> Floats:
    """The lower bands of DᵀWD, where D takes third derivatives by divided differences."""
    gaps = _differences(u)
    a, b, c = gaps[:-2], gaps[1:-1], gaps[2:]  # between four neighbouring points
    ab, bc, abc = a + b, b + c, a + b + c
    rows = 6 / np.array([-a * ab * abc, a * b * bc, -ab * b * c, abc * bc * c])
    bands, weighted = np.zeros((4, u.size), order="F"), rows * ((weights[1:-2] + weights[2:-1]) / 2)
    for i in range(4):
        bands[: 4 - i, i : i + u.size - 3] += weighted[i] * rows[i:]
    return bands
