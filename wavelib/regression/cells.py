"""The first steps of `auto_regression`: pool rows, drop bursts and take a running median."""

from typing import NamedTuple

import numpy as np

from wavelib._inputs import Floats, Integers, Mask

ROUNDING = 1e-9  # in units of the spread of y, anything smaller is zero
LONGEST_BURST = 12  # in rows; a longer excursion is part of the curve
BT, AB = 3.5, 0.55
HALF_WIDTHS = (1, 2, 3, 5, 8, 13, 21, 40, 80)


class Cells(NamedTuple):
    """Runs of rows that count as sharing one x, with their median x and y."""

    x: Floats
    y: Floats
    rows: Floats  # every y, sorted within each cell
    first: Integers
    counts: Integers

    def each_row(self, values: Floats) -> Floats:
        return np.repeat(values, self.counts)


def pool(x: Floats, y: Floats, first: Integers) -> Cells:
    """Make the cells that begin at the rows `first`."""
    counts = np.diff(first, append=y.size)
    if first.size == y.size:
        return Cells(x, y, y, first, counts)
    order = np.argsort(y)  # two plain sorts are several times faster than np.lexsort
    rows = y[order][np.sort(np.repeat(first * y.size, counts)[order] + np.arange(y.size)) % y.size]
    low, high = first + (counts - 1) // 2, first + counts // 2
    return Cells((x[low] + x[high]) / 2, (rows[low] + rows[high]) / 2, rows, first, counts)


def running(y: Floats, half_width: int, rank: int = 0) -> Floats:
    """The running median, or the value `rank` places above it."""
    from scipy.ndimage import rank_filter

    return rank_filter(y, half_width + rank, 2 * half_width + 1, mode="mirror")


def excursions(cells: Cells) -> tuple[Floats, Mask, Mask]:
    """A rough level, and which of the short excursions from it are bursts and which are peaks."""
    y, n = cells.y, cells.y.size
    trend = np.convolve(
        np.pad(running(y, 2 * LONGEST_BURST if n > 2000 else LONGEST_BURST), 6, "edge"),
        np.full(13, 1 / 13),
        "valid",
    )
    level = trend + running(y - trend, LONGEST_BURST)
    bends = 0.605 * np.abs(np.diff(np.pad(y, 1, "reflect"), 2))  # their median estimates σ
    noise = np.maximum(np.median(bends), running(bends, 20)) + ROUNDING
    side = np.sign(y - level) * (np.abs(y - level) > BT * noise)
    edges = np.flatnonzero(np.diff(side)) + 1
    rows = np.diff(cells.first[edges])
    short = (side[edges[:-1]] != 0) & (np.diff(edges) > 1) & (rows <= LONGEST_BURST) & (n >= 40)
    a, b, voters = edges[:-1][short], edges[1:][short], rows[short] > 2
    total = np.cumsum(np.pad(np.minimum(np.abs(y - level), 1e6), (7, 6)))
    before, height, after = np.diff(total[[a, a + 6, b + 6, b + 12]], axis=0)
    height /= b - a
    # A burst leaves abruptly and returns to where it was. A peak has shoulders. The majority wins.
    abrupt = np.minimum(side[a] * (y[a] - y[a - 1]), side[a] * (y[b - 1] - y[b])) > AB * height
    burst = (
        abrupt & (np.abs(y[b] - y[a - 1]) < 4 * noise[a] + height / 10) & (b - a <= max(5, n / 100))
    )
    burst &= 2 * np.sum(burst & voters) >= voters.sum()
    peak = ~abrupt & voters & (np.sum(~abrupt & voters) >= max(3, voters.sum() / 2))
    # In a long record whose level moves far more, any narrow and lone excursion is a burst.
    if height**2 @ (b - a) < n * (np.ptp(np.quantile(level, [0.25, 0.75])) / 1.349) ** 2:
        burst |= (b - a <= n / 300) & (np.maximum(before, after) < 12 * np.median(bends))
    bursts, peaks = (
        np.searchsorted(np.ravel([a[k], b[k]], "F"), np.arange(n), "right") % 2 == 1
        for k in (burst, peak & ~burst)
    )
    return level, bursts, peaks


def best_median(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The running median that best predicts each y from the others, and those predictions."""
    widths, guesses = [h for h in HALF_WIDTHS if h <= max(y.size / 6, 1)], []
    for h in widths:
        low, mid, high = (running(y, h, rank) for rank in (-1, 0, 1))
        guesses.append((np.where(y < mid, mid, low) + np.where(y > mid, mid, high)) / 2)
    # The cap stops one wild value from choosing the width.
    cap = 10 * np.quantile(np.abs(y - guesses[0]), 0.75) + 1e-3
    errors = np.minimum(np.abs(y - np.array(guesses)), cap).mean(axis=1)
    best = np.argmin((errors + ROUNDING) * np.power(widths, 0.03))  # near ties go to the narrower
    h = widths[best]
    ends = _end_value(x, y, h), _end_value(x[::-1], y[::-1], h)
    return running(np.pad(y, h, constant_values=ends), h)[h:-h], guesses[best]


def _end_value(x: Floats, y: Floats, half_width: int) -> float:
    """The value at x[0] of Siegel's repeated-median line through the nearest points."""
    x, y = (column[: max(2 * half_width + 1, 7)] for column in (x - x[0], y))
    few = np.arange(0, x.size, 1 + x.size // 24)
    others = few[(np.arange(1, few.size)[:, None] + np.arange(few.size)) % few.size]
    slope = np.median(np.median((y[others] - y[few]) / (x[others] - x[few]), axis=0))
    return float(np.median(y - slope * x))
