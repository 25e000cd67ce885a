"""One smooth density: wavelets choose a bandwidth at each point, and a log-scale fit uses it.

Factors that are given no other reason had the least error on simulated densities.
"""

import math
from typing import NamedTuple

import numpy as np

from wavelib._inputs import Floats
from wavelib.density.piecewise import Distribution
from wavelib.shrinkage import shrink

Bounds = tuple[float, float]

NORMAL_IQR = 1.349
LINEAR = 6  # spreads from the median, beyond which the axis is logarithmic
FAR, TINY = 1e100, 1e-304  # the most spreads and the least spread that cannot overflow
CELLS = 8  # to a bandwidth; more change nothing
STRETCHES = np.array([0.31, 0.5, 0.8])  # the multiples of the bandwidth that are tried
KERNEL_ROWS = 25  # the worth of a plain kernel estimate, which steadies small samples and tails
TAIL = np.sinh(np.append(np.linspace(1e-4, 3.5, 24), np.geomspace(3.8, 24, 12)))  # to 1e10


class Sample(NamedTuple):
    """Sorted values, with weights that add up to the effective sample size."""

    x: Floats
    ranks: Floats  # 0, 1, 2, ... if the weights are equal
    sums: Floats  # two rows of running sums from 0: of the weights, and of their squares
    centre: float = 0  # with `unit`, this sets the axis u = asinh((x − centre) / unit)
    unit: float = 1


@np.errstate(over="ignore", invalid="ignore")  # absurdly distant points are clipped
def smooth(sample: Sample, spread: float, bounds: Bounds) -> Distribution:
    """Estimate a density with no point mass. `spread` serves if the sample has none."""
    size, number = sample.sums[0, -1], min(sample.x.size, 25)
    marks = np.interp((np.arange(number) + 0.5) * size / number - 0.5, sample.ranks, sample.x)
    centre, iqr = marks[number // 2], marks[~(number // 4)] - marks[number // 4]
    sd = 1.05 * math.hypot(*(marks - marks.sum() / number).tolist()) / number**0.5
    spread = max(min(sd, iqr / NORMAL_IQR) or spread, 8 * math.ulp(centre), TINY)
    marks, limits = ((np.subtract(x, centre) / spread).clip(-FAR, FAR) for x in (marks, bounds))
    sample, bandwidth = sample._replace(centre=centre, unit=LINEAR * spread), 0.85 * size**-0.2
    widths, (low, high) = bandwidth * np.hypot(1, marks / 4), _ends(sample, bounds)
    if size < 8 or sample.x[0] == sample.x[-1]:  # too little for anything but the kernel
        z, body, share = LINEAR * np.sinh(_grid(low, high, 150)), np.zeros(151), 1.0
    else:
        u, body = _log_fit(sample, *_pilot(sample, low, high))
        z, body = LINEAR * np.sinh(u), body / np.cosh(u) / LINEAR
        share = KERNEL_ROWS / (KERNEL_ROWS + size)
        widths /= np.maximum(1, 2 * np.interp(marks, z, body))  # narrower on sharp peaks
    z = np.concatenate([z[0] - bandwidth * TAIL[::-1], z, z[-1] + bandwidth * TAIL])
    heights = np.concatenate([0 * TAIL, (1 - share) * body, 0 * TAIL])
    for sources in [marks] + [2 * end - marks for end in limits if abs(end) < FAR]:  # reflected
        t = 7 / (7 + ((z[:, None] - sources) / widths) ** 2)
        heights += (t * t) ** 2 @ (0.385 * share / number / widths)  # Student's t, 7 degrees
    heights[[0, -1]] = 0
    x = (centre + spread * z).clip(-1e307, 1e307)
    knots = np.unique(x.clip(*bounds))
    return Distribution(knots, np.interp(knots, x, heights / heights.max()))


def _grid(low: float, high: float, steps: int) -> Floats:
    return low + (high - low) / steps * np.arange(steps + 1.0)  # linspace is slow to start


def _counts(sample: Sample, edges: Floats) -> Floats:
    """Two rows: each bin's count and its variance. The outer bins take all beyond them."""
    # Round numbers often fall on an edge. The nudge keeps rounding from choosing their bin.
    nudged = edges + 1e-5 * (edges[1] - edges[0])
    index = sample.x.searchsorted(sample.centre + sample.unit * np.sinh(nudged))
    index[0], index[-1] = 0, sample.x.size
    sums = sample.sums[:, index]
    return sums[:, 1:] - sums[:, :-1]


def _ends(sample: Sample, bounds: Bounds) -> list[float]:
    """Stop at a hard edge, where the outermost rows do not thin out. Otherwise leave room."""
    size, outward = sample.sums[0, -1], np.array([-1, 1])
    depth = min(4.5 * size**0.5, size / 2)
    ranks = depth / 32 * np.arange(1, 33)
    inner = np.interp(np.array([ranks, size - 1 - ranks]).T, sample.ranks, sample.x)
    z = (np.concatenate([inner, [sample.x[[0, -1]], bounds]]) - sample.centre) / sample.unit
    u = outward * np.arcsinh(z.clip(-FAR, FAR))
    last, limit, span = u[-2], u[-1], u[-2] - u[-3]
    # The rows' mean distance from the end is span/2 at a cliff, and 2 span/3 or more on a slope.
    cliff = 0.605 - 3 / depth  # stricter for few rows, and checked at half the depth too
    half, whole = (last - u[:k].sum(axis=0) / k < cliff * (last - u[k]) for k in (15, 31))
    edge = np.where(limit < last + 5 * span / depth, limit, last + span / depth)
    room = np.minimum(last + max(0.4 * last.sum(), 0.1), limit)
    return list(outward * np.where(half & whole, edge, room))


def _pilot(sample: Sample, low: float, high: float) -> tuple[Floats, Floats, Floats]:
    """Bin edges, then the shrunken counts and their leverages (1/bandwidth) per unit of u."""

    def quiet(levels: int) -> bool:
        counts, variance = _counts(sample, _grid(low, high, 2**levels))
        noise = np.correlate(variance, [1, 9, 9, 1]) + 10
        scores = np.correlate(counts, [1, -3, 3, -1]) ** 2 / noise
        return bool(scores.max() < 1 + 2 * math.log(counts.size))

    levels = next((j for j in range(6, 13) if quiet(j) and quiet(j + 2)), 13)  # no finer detail
    edges = _grid(low, high, 2**levels)
    counts, variance = np.concatenate([binned := _counts(sample, edges), binned[:, ::-1]], 1)
    shrunk = shrink(
        counts,
        lambda mean: np.maximum(mean + variance - counts, 0) + 0.03 / 2**levels,
        wavelet="sym6",
        thresholds=0.8 + 0.9 * np.arange(levels)[::-1],  # growing as the log of a level's size
        pilot_reach=0,
        wiener_reach=1.5,
    )
    pilot, leverage = ((row + row[::-1])[: 2**levels] / 2 / (edges[1] - low) for row in shrunk)
    return edges, np.maximum(pilot, 0), leverage + 0.5


def _log_fit(sample: Sample, bins: Floats, pilot: Floats, leverage: Floats) -> tuple[Floats, ...]:
    """Maximise a Poisson likelihood less ∫ pilot × bandwidth⁶ × ((log f)‴)², on fitted cells."""
    from scipy.linalg.lapack import dpbsv
    from scipy.ndimage import uniform_filter1d

    cells = np.append(0, np.cumsum(CELLS * leverage * (bins[1] - bins[0]) + 32 / pilot.size))
    edges = np.interp(_grid(0, cells[-1], int(cells[-1])), cells, bins)
    counts, width, u = _counts(sample, edges)[0], np.diff(edges), (edges[1:] + edges[:-1]) / 2
    pilot, leverage = (np.interp(u, (bins[1:] + bins[:-1]) / 2, row) for row in (pilot, leverage))
    penalty = _roughness(u, (pilot + 0.2 * leverage) * width / leverage**6)
    log, logs = np.log(np.maximum(pilot, 0.3 * leverage)), np.empty((STRETCHES.size, u.size))
    for row, stretch in enumerate(STRETCHES):  # one Newton step each, as every start is close
        mean, matrix = np.exp(log) * width, penalty * stretch**6
        weight = mean + 1e-12 * matrix[0]  # keeps the matrix definite across empty stretches
        matrix[0] += weight
        step = dpbsv(matrix, weight * log + counts - mean, lower=1)[1]
        logs[row] = log = np.minimum(step, log + 2)
    # Each fit's say is its deviance plus three times its degrees of freedom, summed nearby.
    scores = 2 * (np.exp(logs) * width - counts * logs) + leverage * width / STRETCHES[:, None]
    for _ in range(2):
        scores = uniform_filter1d(scores, 6 * CELLS + 1, mode="constant")
    votes = np.exp((scores.min(axis=0) - scores) * 6 * CELLS / 2.7)
    density = (votes * np.exp(logs)).sum(axis=0) / votes.sum(axis=0)
    # Where one Fourier filter suits the whole curve and rows are plenty, it has less noise.
    change = _filtered(sample, bins[0], bins[-1], u, density) - density
    misfit = change**2 @ width / (density * leverage @ width) * (leverage @ width) / 8
    density += 0.7 / (1 + misfit**4) * density / (density + 20 * leverage) * change
    points = np.concatenate([edges[:1], u, edges[-1:]])
    return points, np.interp(points, u, density / (density @ width))


def _filtered(sample: Sample, low: float, high: float, u: Floats, density: Floats) -> Floats:
    """The counts per unit of u, keeping the frequencies at which `density` exceeds the noise."""
    edges, step = _grid(low, high, 256), (high - low) / 256
    middles = edges[1:] - step / 2
    seen, fitted = np.fft.rfft([_counts(sample, edges)[0], step * np.interp(middles, u, density)])
    kept = seen * (1 - 1 / (1 + (abs(fitted) ** 2 / (2 * seen[0].real)) ** 2))
    return np.interp(u, middles, np.maximum(np.fft.irfft(kept), 0) / step)


def _roughness(u: Floats, weights: Floats) -> Floats:
    """The lower bands of DᵀWD, where D takes third derivatives by divided differences."""
    rows = np.ones((1, u.size))
    for order in (1, 2, 3):
        taps = np.zeros((order + 1, u.size - order))
        taps[1:] = rows[:, 1:]
        taps[:-1] -= rows[:, :-1]
        rows = taps * (order / (u[order:] - u[:-order]))
    bands, weighted = np.zeros((4, u.size)), rows * (weights[1:-2] + weights[2:-1]) / 2
    for i in range(4):
        bands[: 4 - i, i : i + u.size - 3] += weighted[i] * rows[i:]
    return bands
