"""The two-dimensional coefficients (1.2), held as a product of two thin matrices."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pywt
from numpy.typing import ArrayLike

from wavelib._display import progress
from wavelib._inputs import Floats, Integers
from wavelib.basis import Basis
from wavelib.density.bridge import bridge

MAX_FACTORS = 2**25  # shifts times categories: 270 MB for one level
_QUADRATURE_LEVEL = 14  # from here on a one-point rule integrates u against φ to 1e-8
_BLOCK = 2**14  # rows that stay in the processor's cache


class Sample(NamedTuple):
    """Unchecked arrays: points, their categories 1..m, and the weight that replaces 1/n."""

    x: Floats
    category: Integers
    weights: Floats


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The coefficients of one `level` and `orientation`: 0 for φ, and i = 1, 2, 3 for ψ^i.

    Entry (k1, k2) is Σ_v b[k1, v] c[v, k2], or zero if its size is at most `cutoff`. The rows of
    b = `x_factor` belong to the k1 in `x_shifts`; all other rows are zero.
    """

    basis: Basis
    level: int
    orientation: int
    x_shifts: Integers = field(repr=False)
    x_factor: Floats = field(repr=False)
    cutoff: float = 0.0

    @property
    def y_shifts(self) -> Integers:
        """The k2 whose supports meet (0, m + 1)."""
        return np.arange(1 - self.basis.length, (self.x_factor.shape[1] + 1) << self.level)

    def y_factor(self, k2: ArrayLike, category: ArrayLike) -> Floats:
        """c[v, k2], the integral of u(y, v) against φ_{j,k2}(y) or ψ_{j,k2}(y); they broadcast."""
        table = _bridge_tables(self.basis, self.level)[self.orientation % 2]
        first = ((np.asarray(category) - 1) << self.level) - self.basis.length
        return table.take(np.subtract(k2, first), mode="clip")

    def at(self, k1: ArrayLike, k2: ArrayLike) -> Floats:
        """The matrix of coefficients with a row for each k1 and a column for each k2."""
        k1, k2 = np.ravel(k1), np.ravel(k2)
        rows = np.searchsorted(self.x_shifts, k1)
        held = np.searchsorted(self.x_shifts, k1, side="right") > rows
        # Only the bridges that reach these k2 matter.
        start = max((k2.min() >> self.level) - 1, 0)
        stop = max(((k2.max() + self.basis.length) >> self.level) + 1, 0)
        near = self.x_factor[:, start:stop]
        b = np.zeros((k1.size, near.shape[1]))
        b[held] = near[rows[held]]
        values = b @ self.y_factor(k2, start + 1 + np.arange(b.shape[1])[:, None])
        return values * (np.abs(values) > self.cutoff) if self.cutoff else values

    def thresholded(self, cutoff: float) -> "Coefficients":
        """Keep the coefficients larger than `cutoff`, and forget the rows that can have none."""
        gain = _largest_gain(self.basis, self.level, self.orientation % 2)
        large = np.flatnonzero(np.abs(self.x_factor) * gain > cutoff)
        rows = np.unique(large // self.x_factor.shape[1])
        shifts, factor = self.x_shifts[rows], self.x_factor[rows]
        return replace(self, x_shifts=shifts, x_factor=factor, cutoff=cutoff)


def pyramid(sample: Sample, basis: Basis, coarse: int, fine: int) -> Iterator[Coefficients]:
    """All four orientations of every level from `fine` down to `coarse`, from one data pass."""
    top = scaling_coefficients(sample, basis, fine + 1)
    for level in range(fine, coarse - 1, -1):
        shifts, smooth, detail = _halve(top.x_shifts, top.x_factor, basis)
        top = Coefficients(basis, level, 0, shifts, smooth)
        for orientation, factor in enumerate([smooth, smooth, detail, detail]):
            yield replace(top, orientation=orientation, x_factor=factor)


def scaling_coefficients(sample: Sample, basis: Basis, level: int) -> Coefficients:
    """α̂ of (1.2), with φ evaluated at the data."""
    position, m = sample.x * 2.0**level, int(sample.category.max())
    floor = np.floor(position)
    cells, which = _distinct(floor.astype(np.intp))
    shifts, rows = cover(cells, basis.length)
    if shifts.size * m > MAX_FACTORS:
        raise ValueError(
            f"{m} categories at {shifts.size:,} shifts need more than {MAX_FACTORS:,} numbers; "
            "use a coarser level or fewer categories"
        )
    sums = np.zeros(shifts.size * m)
    for start in progress(range(0, position.size, _BLOCK), "coefficients"):
        block = slice(start, start + _BLOCK)
        slots = rows[which[block]] * m + sample.category[block] - 1
        fraction, weights = position[block] - floor[block], sample.weights[block]
        for back in range(basis.length):
            np.add.at(sums, slots - back * m, weights * basis.on_cell("phi", back, fraction))
    return Coefficients(basis, level, 0, shifts, 2 ** (level / 2) * sums.reshape(-1, m))


def cover(cells: Integers, width: int) -> tuple[Integers, Integers]:
    """The union of the ranges (cell − width, cell] over sorted `cells`, and each cell's place.

    Leaving out the gaps makes a far outlier as cheap as any other point.
    """
    new = np.minimum(np.diff(cells, prepend=cells[0] - width), width)
    places = np.cumsum(new) - 1
    return np.arange(places[-1] + 1) + np.repeat(cells - places, new), places


def _distinct(cells: Integers) -> tuple[Integers, Integers]:
    """Sorted values that include every cell, and where each cell is among them."""
    low, high = cells.min(), cells.max()
    if high - low < cells.size:  # no sort is needed
        return np.arange(low, high + 1), cells - low
    return np.unique(cells, return_inverse=True)


def _halve(shifts: Integers, values: Floats, basis: Basis) -> tuple[Integers, Floats, Floats]:
    """One pyramid step: the next level's k, with Σ_i h_i values[2k + i] and the same for g."""
    reach = basis.length // 2
    coarser, places = cover(shifts >> 1, reach + 1)
    packed = np.zeros((2 * coarser.size, values.shape[1]))
    packed[2 * places + (shifts & 1)] = values
    smooth, detail = pywt.dwt(packed, basis.wavelet, mode="zero", axis=0)
    return coarser, smooth[reach:], detail[reach:]


@lru_cache(maxsize=32)
def _bridge_tables(basis: Basis, level: int) -> tuple[Floats, Floats]:
    """∫ u(y, 1) φ_{j,k}(y) dy and the same for ψ, from k = −L to 2^(j+1); both ends are zero."""
    shifts = np.arange(-2 * basis.length, (4 << level) + basis.length + 1)
    if level < _QUADRATURE_LEVEL:
        finer = np.pad(_bridge_tables(basis, level + 1)[0], basis.length)
    else:
        centre = basis.filters[0] @ np.arange(basis.length + 1) / np.sqrt(2)  # ∫ t φ(t) dt
        finer = bridge((shifts + centre) / (2 << level), 1) / np.sqrt(2 << level)
    smooth, detail = (np.correlate(finer, taps)[::2].copy() for taps in basis.filters)
    return smooth, detail


@lru_cache(maxsize=256)
def _largest_gain(basis: Basis, level: int, function: int) -> float:
    """The largest Σ_v |c[v, k2]| over k2, however many categories there are."""
    sizes = np.abs(_bridge_tables(basis, level)[function])
    return float(np.bincount(np.arange(sizes.size) % 2**level, sizes).max())
