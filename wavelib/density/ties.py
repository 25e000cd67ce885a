"""What must be undone before smoothing: remote clusters, point masses, rounding and heaping."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelib._inputs import Floats, Integers
from wavelib.density.piecewise import Distribution, mixture
from wavelib.density.smoothing import NORMAL_IQR, TINY, Bounds, Sample, smooth

REMOTE = 10  # a gap this many times as wide as the nearest quarter of the bulk splits a sample
TIE = 1e-10  # of the spread: 0.1 + 0.2 and 0.3 are the same value
HEAPS = 4  # so many popular values are round numbers; fewer may be point masses
ATOM_ROWS = 8  # a point mass has this many rows more than twice those of any other value
ATOM_WIDTH = 0.02  # of the spread, unless the recording step is wider


def robust_spread(x: Floats) -> float:
    """The standard deviation of sorted values, judged by their quartiles or else their range."""
    return float((x[~(x.size // 4)] - x[x.size // 4]) / NORMAL_IQR or (x[-1] - x[0]) / 4)


def fit_group(
    x: Floats, weights: Floats | None, spread: float, bounds: Bounds, resolution: float | None
) -> tuple[Distribution, float]:
    """Fit sorted values and find their recording step. `spread` serves if they have none."""
    parts, step, queue = [], resolution or 0.0, [(x, weights, spread)]
    while queue:
        x, w, spread = queue.pop()
        gaps, spread = x[1:] - x[:-1], robust_spread(x) or spread
        cut = gaps.argmax() + 1 if gaps.size else 0
        bulk = gaps[: cut - 1][::-1] if 2 * cut > x.size else gaps[cut:]  # away from the cut
        reach = bulk[: 4 + bulk.size // 4].sum() or bulk[bulk > 0][:1].sum()
        powers = None if w is None else np.array([w / w.mean(), (w / w.mean()) ** 2])
        mass, tied = x.size if w is None else w.sum(), gaps <= TIE * spread
        # A few short ties need no spreading, unless weights would make their order matter.
        few = np.count_nonzero(tied) <= (x.size // 5 if w is None or gaps.all() else 0)
        if bulk.size > 2 and 0 < REMOTE * reach < gaps[cut - 1]:
            for side in (slice(cut), slice(cut, None)):
                queue.append((x[side], w if w is None else w[side], reach / 2))
        elif tied.all() or (few and np.all(x[ATOM_ROWS:] > x[:-ATOM_ROWS])):
            parts.append((mass, smooth(_sample(x, powers), spread, bounds)))
        else:
            first = np.append(0, np.flatnonzero(~tied) + 1)
            values, rows = x[first], np.diff(first, append=x.size)
            each = (
                np.array([rows] * 2 if powers is None else np.add.reduceat(powers, first, 1)) / rows
            )
            owner, counts, widths, atoms = _layers(values, rows, resolution)
            repeated = widths[: rows.size][counts[: rows.size] > 1]
            step = float(np.median(repeated)) if repeated.size else step
            shares = mass / x.size * each[0]
            for i in np.flatnonzero(atoms):
                half = max(step, ATOM_WIDTH * spread, 8 * np.spacing(abs(values[i])), TINY)
                knots = np.unique(np.clip(values[i] + half * np.arange(-1, 2), *bounds))
                triangle = Distribution(knots, 1.0 * (knots == values[i]))
                parts.append((shares[i] * atoms[i], triangle))
            walls = max(bounds[0], x[0] - widths[0]), min(bounds[1], x[-1] + widths[rows.size - 1])
            sample = _spread(values[owner], counts, widths, each[:, owner] * counts, walls)
            parts.append((shares[owner] @ counts, smooth(sample, spread, bounds)))
    return mixture(parts), step


def _sample(x: Floats, powers: Floats | None, clumps: Floats | float = 1) -> Sample:
    """Accumulate w and w², the rows of `powers`, scaled to Kish's effective size Σw = Σw²."""
    if powers is None:
        sums = np.arange(x.size + 1.0)
        return Sample(x, sums[:-1], np.broadcast_to(sums, (2, sums.size)))
    unit = powers[0].sum() / powers[1].sum()
    sums = np.insert([powers[0] * unit, powers[1] * clumps * unit**2], 0, 0, axis=1).cumsum(axis=1)
    return Sample(x, (sums[0, 1:] + sums[0, :-1] - 1) / 2, sums)


def _layers(values: Floats, rows: Integers, step: float | None) -> tuple[NDArray[Any], ...]:
    """Peel the rows into layers: ordinary values, round numbers, rounder ones, and so on.

    Returns each entry's value (by index), rows and local step, then each value's point mass.
    """
    from scipy.ndimage import median_filter

    index, counts, layers, atoms = np.arange(rows.size), 1.0 * rows, [], np.zeros(rows.size)
    while index.size:
        gaps = np.gradient(values[index]) if step is None else np.full(index.size, float(step))
        widths = median_filter(gaps, 7, mode="mirror")
        near = np.pad(counts, 2, "reflect")
        near = np.array([near[:-4], near[1:-3], near[3:-1], near[4:]])
        usual = np.minimum(near.sum(0) - near.max(0) - near.min(0), near[1] + near[2]) / 2
        # A heap stands out by three standard errors, and by more than a smooth peak would.
        excess = (counts - usual) * (counts - usual > 3 * np.sqrt(usual + 1) + usual / 8)
        if np.count_nonzero(excess) < HEAPS:
            others = np.delete(rows, index[excess > 0]).max()
            atoms[index] = excess = excess * (excess > 2 * others + ATOM_ROWS)
        layers.append((index, counts - excess, widths))
        rest = excess > atoms[index]
        index, counts, step = index[rest], excess[rest], None
    return *(np.concatenate(column) for column in zip(*layers, strict=True)), atoms


def _spread(values: Floats, rows: Floats, widths: Floats, sums: Floats, walls: Bounds) -> Sample:
    """Spread each value's rows over a triangle. `sums` holds their Σw and Σw², in two rows."""
    points = np.ceil(np.minimum(rows, 6 * np.sqrt(rows))).astype(np.intp)  # more would not show
    owner = np.repeat(np.arange(values.size), points)
    place = (2 * (np.arange(owner.size) - np.cumsum(points)[owner]) + 1) / points[owner] + 1
    x = values[owner] + widths[owner] * np.sign(place) * (1 - np.sqrt(1 - abs(place)))
    x = np.clip(x + 2 * (np.clip(x, *walls) - x), *walls)  # reflected at the walls
    owner = owner[order := np.argsort(x)]
    clumps = (2 + rows / points)[owner] / 3  # a point for several rows has more variance
    x, ranks, sums, *_ = _sample(x[order], (sums / points)[:, owner], clumps)
    size, excess = sums[0, -1], 1.0
    # Clumps that remain, such as repeated rows, mean fewer independent observations. Without
    # them the log width of a block of c rows has variance 1/c, and its fourth difference 70/c.
    blocks = np.diff(np.interp(np.linspace(-0.5, size - 0.5, min(64, int(size / 5))), ranks, x))
    if blocks.size >= 16 and blocks.min() > 0:
        sd = np.median(abs(np.diff(np.log(blocks), 4))) * 2 / NORMAL_IQR
        excess = max(1, sd**2 / 70 * size / blocks.size)
    return Sample(x, (ranks + 0.5) / excess - 0.5, sums / excess)
