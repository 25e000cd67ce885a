"""What must be undone before smoothing: remote clusters, point masses, rounding and heaping."""

from statistics import median
from typing import NamedTuple

import numpy as np

from wavelib._inputs import Floats, Integers, Mask
from wavelib.density.layout import NORMAL_IQR, Bounds, Sample, least_width, middles
from wavelib.density.piecewise import Distribution, mixture
from wavelib.density.smoothing import smooth

# REMOTE and TWIN are not round, lest rounded data meet them exactly and rounding errors decide.
REMOTE = 10.01  # a gap this many times as wide as the nearest quarter of the bulk splits a sample
BULK_GAPS = 3  # the fewest gaps from which to judge that
TIE = 1e-10  # of the spread: 0.1 + 0.2 and 0.3 are the same value
FEW_TIES = 0.2  # so small a share of tied rows, in short runs, does not show in the estimate
TWIN = 0.1499  # values this close, beside the gaps around them, are one: 9.99 and 10.00
BESIDE = np.array([-2, -1, 1, 2])  # the neighbours with which a count or a gap is compared
AROUND = np.arange(-3, 4)  # the local step is the median of these gaps, so holes are ignored
HEAP_ERRORS, HEAP_SHARE = 3, 1 / 8  # a heap beats chance, and the rise of a smooth peak
HEAP_DOUBT = 0.3  # the relative error of a heap upon a heap, whose width is a rough guess
HEAP_REACH = 0.7  # a heap spreads over at least this share of its own rows, on each side
HEAPS = 4  # so many popular values are round numbers; fewer may be point masses
ATOM_ROWS = 8  # a point mass has this many rows more than twice those of any other value
ATOM_WIDTH = 0.02  # of the spread, unless the recording step is wider
POINTS = 5  # c tied rows become at most 5√c points; more would be lost in the noise
STAGGER = 1e-4  # keeps points of two piles apart, so that rounding errors cannot swap them
BLOCK_ROWS, FEWEST_BLOCKS, MOST_BLOCKS = 5, 16, 64  # enough to measure how rows clump
FOURTH = np.array([1.0, -4, 6, -4, 1])  # takes fourth differences


class Piles(NamedTuple):
    """Tied rows, and how far to spread them. One value may have piles of several widths."""

    owner: Integers  # the index of the value
    rows: Floats
    left: Floats
    right: Floats


def robust_spread(x: Floats) -> float:
    """The standard deviation of sorted values, judged by their quartiles or else their range."""
    return float((x[~(x.size // 4)] - x[x.size // 4]) / NORMAL_IQR or (x[-1] - x[0]) / 4)


def fit_group(
    x: Floats, weights: Floats | None, spread: float, bounds: Bounds, resolution: float | None
) -> tuple[Distribution, float]:
    """Fit sorted values and find their recording step. `spread` serves if they have none."""
    parts, step = [], 0.0
    queue = [(x, weights, spread)]
    while queue:
        x, w, spread = queue.pop()
        spread = robust_spread(x) or spread
        gaps = x[1:] - x[:-1]
        cut, reach = _widest_gap(x, gaps)
        if reach and gaps[cut - 1] > REMOTE * reach:
            for side in (slice(cut), slice(cut, None)):
                queue.append((x[side], None if w is None else w[side], reach / 2))
            continue
        tied = _tied(gaps, spread)
        if _needs_spreading(x, tied):
            fit, found = _fit_tied(x, w, tied, spread, bounds, resolution)
            step = found or step
        else:
            fit = smooth(_sample(x, w, tied), spread, bounds)
        parts.append((x.size if w is None else w.sum(), fit))
    return mixture(parts), step


def _widest_gap(x: Floats, gaps: Floats) -> tuple[int, float]:
    """The index after that gap, and the width of the nearest quarter of its larger side, or 0."""
    cut = int(gaps.argmax()) + 1 if gaps.size else 0
    bulk = gaps[: cut - 1][::-1] if 2 * cut > x.size else gaps[cut:]  # leading away from the cut
    if bulk.size < BULK_GAPS:
        return cut, 0
    return cut, bulk[: BULK_GAPS + 1 + bulk.size // 4].sum() or bulk[bulk > 0][:1].sum()


def _tied(gaps: Floats, spread: float) -> Mask:
    """Mark the gaps that are zero or rounding errors, which are never the more common kind."""
    tied = gaps <= TIE * spread
    if tied.any():
        exact: Mask = gaps == 0
        if 2 * np.count_nonzero(exact) < np.count_nonzero(tied):
            return exact
    return tied


def _needs_spreading(x: Floats, tied: Mask) -> bool:
    """Whether ties are many or long. A constant sample has no step to spread them over."""
    count = np.count_nonzero(tied)
    if count in (0, tied.size):
        return False
    return bool(count > FEW_TIES * x.size or np.any(x[ATOM_ROWS:] == x[:-ATOM_ROWS]))


def _sample(x: Floats, w: Floats | None, tied: Mask) -> Sample:
    """Rows as they are, except that tied ones are ordered by weight, whatever order they had."""
    if w is None:
        return Sample(x, x.size)
    if tied.any():
        rows = np.union1d(before := np.flatnonzero(tied), before + 1)
        w[rows] = w[rows[np.lexsort((w[rows], x[rows]))]]
    return Sample.weighted(x, w, w)


def _fit_tied(
    x: Floats, w: Floats | None, tied: Mask, spread: float, bounds: Bounds, given: float | None
) -> tuple[Distribution, float]:
    """Fit values that repeat, and find their recording step unless it is `given`."""
    first = np.concatenate([[0], np.flatnonzero(~tied) + 1])
    after = np.concatenate([first[1:], [x.size]])
    values, rows = x[first], after - first
    weight = grain = np.ones(rows.size)  # for each value, the mean of w, and Σw²/Σw
    if w is not None:
        total = np.add.reduceat(w, first)
        weight, grain = total / rows, np.add.reduceat(w * w, first) / total

    (ordinary, *heaps), atoms = _layers(values, rows, given)
    repeated = ordinary.left[ordinary.rows > 1]
    step = float(np.sort(repeated)[repeated.size // 2]) if repeated.size else given or 0.0
    parts = []
    for i in np.flatnonzero(atoms):
        half = max(step, ATOM_WIDTH * spread, least_width(values[i]))
        knots = np.unique(np.clip(values[i] + half * np.arange(-1, 2), *bounds))
        parts.append((weight[i] * atoms[i], Distribution(knots, 1.0 * (knots == values[i]))))

    for heap in heaps:
        reach = (HEAP_REACH * heap.rows).astype(np.intp)
        below = x.take(first[heap.owner] - reach, mode="clip")
        above = x.take(after[heap.owner] - 1 + reach, mode="clip")
        np.maximum(heap.left, values[heap.owner] - below, out=heap.left)
        np.maximum(heap.right, above - values[heap.owner], out=heap.right)
    piles = Piles(*(np.concatenate(column) for column in zip(ordinary, *heaps, strict=True)))
    # Wide piles near an end must not spread beyond where the outermost value came from.
    low = x[0] - max(ordinary.left[0], piles.left[piles.owner == 0].max() / 2)
    high = x[-1] + max(ordinary.right[-1], piles.right[piles.owner == rows.size - 1].max() / 2)
    walls = max(bounds[0], low), min(bounds[1], high)
    number = np.ceil(np.minimum(piles.rows, POINTS * np.sqrt(piles.rows))).astype(np.intp)
    points, pile = _spread(values[piles.owner], piles, number, walls)
    each = piles.rows / np.maximum(number, 1)
    noise = (2 + each) / 3  # a point that stands for several rows has more variance
    rounder = rows.size + (
        heaps[0].rows.size if heaps else 0
    )  # where the second layer of heaps starts
    noise[rounder:] += HEAP_DOUBT**2 * piles.rows[rounder:]
    masses = (weight[piles.owner] * each)[pile]
    sample = Sample.weighted(points, masses, (grain[piles.owner] * noise)[pile])
    sample = sample._replace(size=sample.size / _clumping(sample))
    return mixture([*parts, (masses.sum(), smooth(sample, spread, bounds))]), step


def _layers(values: Floats, rows: Integers, step: float | None) -> tuple[list[Piles], Floats]:
    """Peel the rows into ordinary values, round numbers, rounder ones, ... and point masses."""
    layers: list[Piles] = []
    atoms = np.zeros(rows.size)
    owner, counts = np.arange(rows.size), rows.astype(float)
    while owner.size:
        if step is None or layers:
            site, left, right = _sites(values[owner], are_heaps=bool(layers))
        else:
            site, (left, right) = owner, np.full((2, owner.size), float(step))
        share = _heaped_share(np.bincount(site, counts).astype(float), left + right)
        excess = counts * share[site]
        if 0 < np.count_nonzero(share) < HEAPS:
            others = np.delete(rows, owner[excess > 0]).max()
            atoms[owner] = excess = excess * (excess > 2 * others + ATOM_ROWS)
        layers.append(Piles(owner, counts - excess, left[site], right[site]))
        rest = excess > atoms[owner]
        owner, counts = owner[rest], excess[rest]
    return layers, atoms


def _sites(values: Floats, are_heaps: bool) -> tuple[Integers, Floats, Floats]:
    """Each value's site, which twins share, and the local step to the left and right of each.

    The two steps differ where the rounding changes, as at 100 for two significant digits.
    """
    gaps = values[1:] - values[:-1]
    near = _window(gaps, BESIDE)
    apart = gaps >= TWIN * np.minimum(np.maximum(near[0], near[1]), np.maximum(near[2], near[3]))
    starts = np.concatenate([[True], apart])
    # The outermost gap between heaps is a true step. Between ordinary values it is seldom one.
    places = values[starts]
    near = _window(places[1:] - places[:-1], AROUND, reflect=not are_heaps)
    steps = np.sort(near, axis=0)[AROUND.size // 2]
    steps = np.concatenate([steps[:1], steps, steps[-1:]])
    return starts.cumsum() - 1, steps[:-1], steps[1:]


def _window(a: Floats, offsets: Integers, reflect: bool = True) -> Floats:
    """A shifted copy of `a` for each offset. The ends are reflected, or else repeated."""
    places = np.arange(a.size) + offsets[:, None]
    if reflect:
        places = a.size - 1 - abs(a.size - 1 - abs(places))
    return a.take(places, mode="clip")


@np.errstate(over="ignore", invalid="ignore")  # widths may be zero, or absurdly unequal
def _heaped_share(counts: Floats, widths: Floats) -> Floats:
    """The share of each count that is beyond what its neighbours lead us to expect."""
    # Single precision drops the rounding errors that differ from one unit of x to another.
    ratios = np.fmin(widths / _window(widths, BESIDE), counts.sum()).astype(np.float32)
    near = _window(counts, BESIDE) * (ratios if widths.all() else 1)
    middle_two = near.sum(axis=0) - near.max(axis=0) - near.min(axis=0)
    usual = np.minimum(middle_two, near[1] + near[2]) / 2
    is_heap = counts - usual > HEAP_ERRORS * np.sqrt(usual + 1) + HEAP_SHARE * usual
    return np.where(is_heap, 1 - usual / counts, 0)


def _spread(x: Floats, piles: Piles, number: Integers, walls: Bounds) -> tuple[Floats, Integers]:
    """Put `number` points at even quantiles of a triangle on each x. Sort, and name their piles."""
    left = np.minimum(piles.left, x - walls[0])
    width = left + np.minimum(piles.right, walls[1] - x)
    pile = np.repeat(np.arange(x.size), number)
    peak = (left / np.where(width > 0, width, 1))[pile]
    ends = number.cumsum() + STAGGER * np.sin(np.arange(x.size))
    q = 1 + (np.arange(0.5, pile.size) - ends[pile]) / number[pile]
    place = np.where(q < peak, np.sqrt(q * peak), 1 - np.sqrt((1 - q) * (1 - peak)))
    points = x[pile] + width[pile] * (place - peak)
    order = points.argsort(kind="stable")
    return points[order], pile[order]


def _clumping(sample: Sample) -> float:
    """How many rows make one independent row, if clumps remain such as repeated records.

    Without clumps, the log width of a block of c rows has variance 1/c. Its fourth differences
    measure that variance, and are blind to the smooth shape of the density.
    """
    count = min(MOST_BLOCKS, round(sample.size) // BLOCK_ROWS)
    if count < FEWEST_BLOCKS:
        return 1
    edges = sample.quantiles(middles(count))
    blocks = edges[1:] - edges[:-1]
    if not blocks.all():
        return 1
    sd = median(abs(np.correlate(np.log(blocks), FOURTH)).tolist()) * 2 / NORMAL_IQR
    return float(max(1, sd**2 / (FOURTH @ FOURTH) * sample.size / count))
