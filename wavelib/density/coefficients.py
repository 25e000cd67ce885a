"""The two-dimensional coefficients (1.2), held as a product of two thin matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pywt
from numpy.typing import ArrayLike

from wavelib._display import progress
from wavelib._inputs import Floats, Integers, complete_rows, numbers, whole_number
from wavelib.basis import MAX_LEVEL, Basis
from wavelib.density.bridge import bridge

MAX_CATEGORIES = 1000
LABEL_RULE = "category must hold the integers 1..m, for m ≤ 1000; auto_density takes any labels"
MAX_FACTORS = 2**26  # shifts times categories: 540 MB at the finest level
FARTHEST = 2.0**40  # the largest |x|, so that 2^j x fits a 64-bit integer
_BLOCK = 2**13  # rows that stay in the processor's cache
_QUADRATURE_LEVEL = 14  # from here on a one-point rule integrates u against φ to 1e-8


@dataclass(frozen=True, eq=False, repr=False)
class Coefficients:
    """The coefficients of one `level` and `orientation`: 0 for φ, and i = 1, 2, 3 for ψ^i.

    Entry (k1, k2) is Σ_v b[k1, v] c[v, k2], or zero if its size is at most `cutoff`. The rows of
    b = `x_factor` belong to the k1 in `x_shifts`; all other rows are zero.
    """

    basis: Basis
    level: int
    orientation: int
    x_shifts: Integers
    x_factor: Floats
    cutoff: float = 0.0

    def __post_init__(self) -> None:
        self.x_shifts.flags.writeable = self.x_factor.flags.writeable = False

    @property
    def y_shifts(self) -> Integers:
        """The k2 whose supports meet (0, m + 1)."""
        return np.arange(1 - self.basis.length, (self.x_factor.shape[1] + 1) << self.level)

    def y_factor(self, k2: ArrayLike, category: ArrayLike) -> Floats:
        """c[v, k2], the integral of u(y, v) against φ_{j,k2}(y) or ψ_{j,k2}(y); they broadcast."""
        table, _ = _bridge_table(self.basis, self.level, self.orientation % 2)
        first = ((np.asarray(category) - 1) << self.level) - self.basis.length
        return np.asarray(table.take(k2 - first, mode="clip"))

    def at(self, k1: ArrayLike, k2: ArrayLike) -> Floats:
        """The matrix of coefficients with a row for each k1 and a column for each k2."""
        k1, k2 = np.ravel(k1), np.ravel(k2)
        rows, after = np.searchsorted(self.x_shifts, [k1, k1 + 1])
        # Only the bridges that reach these k2 matter.
        start = max((k2.min() >> self.level) - 1, 0)
        near = self.x_factor[:, start : max(((k2.max() + self.basis.length) >> self.level) + 1, 0)]
        c = self.y_factor(k2, start + 1 + np.arange(near.shape[1])[:, None])
        values = np.zeros((k1.size, k2.size))
        values[after > rows] = near[rows[after > rows]] @ c
        return values * (np.abs(values) > self.cutoff) if self.cutoff else values

    def thresholded(self, cutoff: float) -> "Coefficients":
        """Keep the coefficients larger than `cutoff`, and forget the rows that can have none."""
        _, gain = _bridge_table(self.basis, self.level, self.orientation % 2)
        b = self.x_factor
        rows = gain * np.maximum(b.max(axis=1), -b.min(axis=1)) > cutoff
        return replace(self, x_shifts=self.x_shifts[rows], x_factor=b[rows], cutoff=cutoff)


def wavelet_coefficients(
    x: ArrayLike,
    category: ArrayLike,
    *,
    levels: Sequence[int],
    wavelet: str = "db4",
    weights: ArrayLike | None = None,
) -> dict[tuple[int, int], Coefficients]:
    """α̂ and β̂ of (1.2), keyed by (level, orientation). `weights` of any sign replace 1/n.

    >>> wavelet_coefficients([0.1], [1], levels=[0], wavelet="haar")[0, 0].at(0, [0, 1]).round(3)
    array([[0.5, 0.5]])
    """
    wanted = [whole_number(level, "level", 0, MAX_LEVEL) for level in levels]
    basis, x, labels = Basis(wavelet), numbers(x, "x", infinite=True), numbers(category, "category")
    equal = np.broadcast_to(1 / max(x.size, 1), x.shape)
    shares = equal if weights is None else numbers(weights, "weights")
    complete_rows("raise", x=x, category=labels, weights=shares)
    if not 1 <= labels.min() <= labels.max() <= MAX_CATEGORIES or np.any(labels != labels.round()):
        raise ValueError(LABEL_RULE)
    if max(-x.min(), x.max()) > FARTHEST:
        raise ValueError("x must lie within 2^40 widths of the domain")
    shifts, b = _from_data(x, labels, shares, basis, max(wanted) + 1)
    found, reach = {}, basis.length // 2
    for level in range(max(wanted), min(wanted) - 1, -1):  # the pyramid algorithm
        coarser, places = cover(shifts >> 1, reach + 1)
        packed = np.zeros((len(b), 2 * coarser.size))
        columns = 2 * places + (shifts & 1)
        unbroken = columns[-1] - columns[0] < columns.size  # a slice copies much faster
        packed[:, slice(columns[0], columns[-1] + 1) if unbroken else columns] = b
        b, detail = (half[:, reach:] for half in pywt.dwt(packed, wavelet, "zero"))
        shifts = coarser
        for i, factor in enumerate([b, b, detail, detail] if level in wanted else []):
            found[level, i] = Coefficients(basis, level, i, shifts, factor.T)
    return found


def _from_data(
    x: Floats, category: Floats, weights: Floats, basis: Basis, level: int
) -> tuple[Integers, Floats]:
    """The k that the data reach, and Σ_l w_l φ_{j,k}(X_l) with a row for each category."""
    low, high = np.floor(2.0**level * np.array([x.min(), x.max()])).astype(np.intp)
    if compact := high - low < x.size:  # every cell in the range, which saves a sort
        shifts = np.arange(low + 1 - basis.length, high + 1)
    else:
        cells, which = np.unique(np.floor(2.0**level * x).astype(np.intp), return_inverse=True)
        shifts, places = cover(cells, basis.length)
    if (m := int(category.max())) * shifts.size > MAX_FACTORS:
        raise ValueError(f"{m} categories × {shifts.size} shifts exceed 2^26; use a coarser level")
    sums, back = np.zeros(m * shifts.size), np.arange(basis.length)[:, None]
    for start in progress(range(0, x.size, _BLOCK), "coefficients"):
        block = slice(start, start + _BLOCK)
        floor = np.floor(position := 2.0**level * x[block])
        slots = floor.astype(np.intp) - shifts[0] if compact else places[which[block]]
        slots += (category[block].astype(np.intp) - 1) * shifts.size
        values = basis.on_cell("phi", back, position - floor) * (2 ** (level / 2) * weights[block])
        np.add.at(sums, (slots - back).ravel(), values.ravel())
    return shifts, sums.reshape(m, -1)


def cover(cells: Integers, width: int) -> tuple[Integers, Integers]:
    """The union of the ranges (cell − width, cell] over sorted `cells`, and each cell's place."""
    new = np.minimum(np.diff(cells, prepend=cells[0] - width), width)
    places = np.cumsum(new) - 1
    return np.arange(places[-1] + 1) + np.repeat(cells - places, new), places


@lru_cache(maxsize=64)
def _bridge_table(basis: Basis, level: int, is_wavelet: int) -> tuple[Floats, float]:
    """c[1, k2] for k2 from −L to 2^(j+1), which is 0 at both ends, and the largest Σ_v |c|."""
    if level < _QUADRATURE_LEVEL:
        finer = np.pad(_bridge_table(basis, level + 1, 0)[0], basis.length)
    else:
        centre = basis.filters[0] @ np.arange(basis.length + 1) / np.sqrt(2)  # ∫ t φ(t) dt
        shifts = np.arange(-2 * basis.length, (4 << level) + basis.length + 1)
        finer = bridge((shifts + centre) / (2 << level), 1) / np.sqrt(2 << level)
    table = np.correlate(finer, basis.filters[is_wavelet])[::2].copy()
    return table, np.bincount(np.arange(table.size) % 2**level, np.abs(table)).max()
