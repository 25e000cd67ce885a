"""The first steps of `auto_regression`: pool rows, drop bursts and take a running median."""

from typing import NamedTuple

import numpy as np

from wavelib._inputs import Floats, Integers, Mask

ROUNDING = 1e-9  # in units of the spread of y, anything smaller is zero
LONGEST_BURST = 12  # in rows; a longer excursion is part of the curve
SHORT_BURST = 5  # the limit in small samples, where a few more rows make a real plateau
FEWEST_CELLS = 40  # with fewer, no excursion can be judged
NARROW = 1 / 300  # as a share of the cells
LEAP = 5  # in noise scales: a step that noise alone seldom makes
PAIRED_SHARE = 0.4  # if fewer of the leaps pair off, the curve itself is jumpy
ABRUPT = 0.6  # the share of its height that an excursion without shoulders gains in one step
STEEP = 0.45  # following the slopes must cut the residuals to this share
CLASHES = 0.04  # the share of tied cells that may disagree with a running median by chance
RARE = 0.06  # a share of lone outliers that the narrowest median withstands
WIDTH_PRICE = 0.06  # a median twice as wide must predict 4% better
AWAY = 0.3  # a burst stands at least this share of its leap away from the rough level
TIED = 0.25  # the share of cells with several rows that makes a design a tied one
QUORUM = 5  # without ties, votes count as if there were at least this many excursions
BURST_SHARE = 0.04  # if excursions fill more of the rows than this, they are the curve
MISMATCH = 4  # in noise scales: how far from its start a burst may come back
OFF_LEVEL, WILD = 3, 6  # an excursion in noise scales, and a lone outlier in typical errors
WIDE_GAP = 0.02  # as a share of the range of x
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

    def thinned(self, most: int) -> "Cells":
        """Let `most` evenly spaced quantiles stand for the rows of each larger cell."""
        counts = np.minimum(self.counts, most)
        first = np.cumsum(counts) - counts
        cell = np.repeat(np.arange(counts.size), counts)
        places = (np.arange(cell.size) - first[cell] + 0.5) * (self.counts / counts)[cell]
        rows = self.rows[self.first[cell] + places.astype(int)]
        return Cells(self.x, self.y, rows, first, counts)


def pool(x: Floats, y: Floats, first: Integers) -> Cells:
    """Make the cells that begin at the rows `first`."""
    counts = np.diff(first, append=y.size)
    if first.size == y.size:
        return Cells(x, y, y, first, counts)
    rows = y.copy()
    for start, count in zip(first[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True):
        rows[start : start + count].sort()  # short sorts stay in the cache, unlike np.lexsort
    low, high = first + (counts - 1) // 2, first + counts // 2
    return Cells((x[low] + x[high]) / 2, (rows[low] + rows[high]) / 2, rows, first, counts)


def running(y: Floats, half_width: int, rank: int = 0) -> Floats:
    """The running median, or the value `rank` places above it."""
    from scipy.ndimage import rank_filter

    return rank_filter(y, half_width + rank, 2 * half_width + 1, mode="mirror")


def first_curve(cells: Cells) -> tuple[Floats, Floats, Mask]:
    """A rough but robust curve, each row's error when left out of it, and the bursts."""
    rows, first, counts, several = cells.rows, cells.first, cells.counts, cells.counts > 2
    level, burst, peak = excursions(cells)
    curve, guess = best_median(cells.x, np.where(burst, level, cells.y))
    curve = np.where(peak & ~several, running(cells.y, 1), curve)
    # Stay in a confidence interval for each cell's median. Small cells must object in numbers.
    margin = np.maximum(counts // 2 - np.sqrt(counts).astype(int) - 1, 0)
    own = np.clip(curve, rows[first + margin], rows[first + counts - 1 - margin])
    widths = (rows[first + counts * 3 // 4] - rows[first + counts // 4])[several]
    clash = np.mean(several & (np.abs(own - curve) > 2 * np.median(np.append(widths, 0)))) > CLASHES
    curve = np.where(several & (clash | peak | (counts > LONGEST_BURST)), own, curve)
    # A cell that lies twice as far off as any tied rows differ is no outlier: it is the curve.
    ranges = rows[first + counts - 1] - rows[first]
    sure = (ranges > 0) & (np.abs(cells.y - curve) > 2 * ranges.max())
    sure &= np.mean(ranges > 0) > TIED
    curve, burst, several = np.where(sure, cells.y, curve), burst & ~sure, several | sure
    return curve, rows - cells.each_row(np.where(several, curve, guess)), burst


def excursions(cells: Cells) -> tuple[Floats, Mask, Mask]:
    """A rough level, and which of the short excursions from it are bursts and which are peaks."""
    y, flat, n = cells.y, cells.y, cells.y.size
    trend = np.pad(running(y, 24 if n > 2000 else 12), 6, "edge")
    trend = np.convolve(trend, np.full(13, 1 / 13), "valid")
    level = trend + running(y - trend, LONGEST_BURST)
    # Medians lag on a steep curve. There it is better to take out the sum of robust slopes first.
    slopes = running(np.gradient(y) / np.gradient(cells.x), 4)
    climb = np.append(
        0, np.cumsum(np.clip((slopes[1:] + slopes[:-1]) / 2 * np.diff(cells.x), -1e3, 1e3))
    )
    steep = climb + running(y - climb, 6)
    if np.quantile(np.abs(y - steep), 0.75) < STEEP * np.quantile(np.abs(y - level), 0.75):
        level, flat = steep, y - climb
    bends = 0.605 * np.abs(np.diff(np.pad(y, 1, "reflect"), 2))  # their median estimates σ
    noise = np.maximum(np.median(bends), running(bends, 20)) + ROUNDING
    side = np.sign(y - level) * (np.abs(y - level) > OFF_LEVEL * noise)
    edges = np.flatnonzero(np.diff(side)) + 1
    span, rows = np.diff(edges), np.diff(cells.first[edges])
    short = (side[edges[:-1]] != 0) & (span > 1) & (span <= LONGEST_BURST) & (n >= FEWEST_CELLS)
    a, b, rows = edges[:-1][short], edges[1:][short], rows[short]
    total = np.cumsum(np.pad(np.minimum(np.abs(y - level), 1e6), (7, 6)))
    before, area, after = np.diff(total[[a, a + 6, b + 6, b + 12]], axis=0)
    # A burst leaves abruptly and returns to where it was. A peak has shoulders. The majority wins.
    height, brief = area / (b - a), rows <= LONGEST_BURST
    voters = brief & (rows > 2)
    abrupt = np.minimum(side[a] * (y[a] - y[a - 1]), side[a] * (y[b - 1] - y[b])) > ABRUPT * height
    burst = abrupt & (np.abs(flat[b] - flat[a - 1]) < MISMATCH * noise[a] + height / 10)
    burst &= (b - a <= max(SHORT_BURST, n / 100)) & (rows <= max(8, cells.rows.size / 100))
    quorum = 1 if np.mean(cells.counts > 1) > TIED else QUORUM
    burst &= 2 * np.sum(burst & voters) >= max(quorum, voters.sum())
    burst &= rows[burst].sum() <= SHORT_BURST + BURST_SHARE * cells.rows.size
    peak = ~abrupt & voters & (np.sum(~abrupt & voters) >= max(2, voters.sum() / 2))
    # In a long record whose level moves far more, any narrow and lone excursion is a burst.
    if height @ area < n * (np.ptp(np.quantile(level, [0.25, 0.75])) / 1.349) ** 2:
        burst |= (b - a <= n * NARROW) & (np.maximum(before, after) < 12 * np.median(bends))
    inside = (np.arange(n) >= a[:, None]) & (np.arange(n) < b[:, None])
    burst, peak = (inside[runs].any(axis=0) for runs in (burst & brief, peak & ~burst | ~brief))
    for run, shift in _shifted_runs(cells, level, climb, noise) if n >= FEWEST_CELLS else ():
        burst[run], level[run] = True, y[run] - shift
    return level, burst, peak & ~burst


def _shifted_runs(
    cells: Cells, level: Floats, climb: Floats, noise: Floats
) -> list[tuple[slice, float]]:
    """Short runs between a leap and an equal leap back, unless most leaps have no such partner."""
    first, counts = cells.first, cells.counts
    y = np.clip(level, cells.rows[first + (counts - 1) // 2], cells.rows[first + counts // 2])
    steps = np.diff(y - climb, prepend=y[0])
    leaps = np.flatnonzero(np.abs(steps) > LEAP * noise)
    a, b = leaps[:-1], leaps[1:]
    shift, rows = (steps[a] - steps[b]) / 2, first[b] - first[a]
    paired = np.abs(steps[a] + steps[b]) < MISMATCH * noise[a] + np.abs(shift) / 10
    paired &= (rows > 2) & (rows <= max(SHORT_BURST, min(cells.rows.size / 100, LONGEST_BURST)))
    paired &= (y[a] - level[a]) * shift > AWAY * shift**2  # the lull between two bursts is none
    paired &= 2 * paired.sum() >= PAIRED_SHARE * leaps.size
    return [(slice(a[k], b[k]), shift[k]) for k in np.flatnonzero(paired)]


def best_median(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The running median that best predicts each y from the others, and those predictions."""
    widths, guesses = [h for h in HALF_WIDTHS if h <= max(y.size / 6, 1)], []
    for h in widths:
        low, mid, high = (running(y, h, rank) for rank in (-1, 0, 1))
        guesses.append((np.where(y < mid, mid, low) + np.where(y > mid, mid, high)) / 2)
    # Clipping and the cap stop wild values from choosing the width. Near ties go to the narrower.
    errors = np.abs(guesses - np.clip(y, np.min(guesses, axis=0), np.max(guesses, axis=0)))
    typical, usual = np.quantile(np.abs(y - guesses[0]), [0.3, 0.75])
    errors = np.clip(errors, ROUNDING, 10 * usual + 1e-3).mean(axis=1)
    # Where lone outliers are common, allow for the chance that they outvote a narrow window.
    lone = y - running(y, 1)
    share = np.clip(
        2 * max(np.mean(side * lone > WILD * typical) for side in (-1, 1)) - RARE, 0, 0.3
    )
    errors += 10 * usual * (4 * share * (1 - share)) ** np.add(widths, 0.5)
    best = np.argmin(errors * np.power(widths, WIDTH_PRICE))
    # A median must not reach across a wide gap, unless too few points lie on one side.
    cuts = np.flatnonzero(np.diff(x) > np.maximum(20 * running(np.diff(x), 10), WIDE_GAP)) + 1
    lengths = np.diff(cuts, prepend=0, append=y.size)
    cuts, h, parts = cuts[np.minimum(lengths[:-1], lengths[1:]) >= 7], widths[best], []
    for t, v in zip(np.split(x, cuts), np.split(y, cuts), strict=True):
        ends = _end_value(t, v, h), _end_value(t[::-1], v[::-1], h)
        parts.append(running(np.pad(v, h, constant_values=ends), h)[h:-h])
    return np.concatenate(parts), guesses[best]


def _end_value(x: Floats, y: Floats, half_width: int) -> float:
    """The value at x[0] of Siegel's repeated-median line through the nearest points."""
    x, y = (column[: max(2 * half_width + 1, 7)] for column in (x, y))
    few = np.arange(0, x.size, 1 + x.size // 24)
    others = few[(np.arange(1, few.size)[:, None] + np.arange(few.size)) % few.size]
    slope = np.median(np.median((y[others] - y[few]) / (x[others] - x[few]), axis=0))
    return float(np.median(y - slope * (x - x[0])))
