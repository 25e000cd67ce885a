"""The weights of (2.1): w_i(t) = Σ_k φ(2^m t − k) ∫ φ(v − k) dv over 2^m A_i, for all integers k.

A *cell* is a dyadic interval of length 2^-m. Cutting each A_i at the ends of the cells gives
*pieces*, and only L translates of φ are non-zero on a piece.
"""

import numpy as np
from scipy import sparse

from wavelib._inputs import Floats, Integers
from wavelib.basis import Basis

MAX_WEIGHTS = 200_000_000  # 1.6 GB of floats
EDGE = 1e-9  # in cells: a change of units must not push t back across a jump of Haar's φ


class Weights:
    """The weights at one level, for a sorted design `u` in [0, 1]."""

    def __init__(self, u: Floats, basis: Basis, level: int) -> None:
        self.basis, self.cells = basis, 2**level
        # Rows with equal x share one interval.
        self.first_row = np.flatnonzero(np.diff(u, prepend=-1.0))
        self.ties = np.diff(self.first_row, append=u.size)
        distinct = u[self.first_row]
        right = np.append((distinct[1:] + distinct[:-1]) * (self.cells / 2), self.cells)
        cuts = np.arange(1, self.cells)
        cut = np.searchsorted(right, cuts, side="right")
        if self.ties[cut].sum() * basis.length > MAX_WEIGHTS:
            raise ValueError(
                f"level={level} is too fine for so many tied x: it needs more than "
                f"{MAX_WEIGHTS:,} weights; choose a coarser level"
            )
        self._openers = np.append(0, cut + cuts)  # the first piece of each cell
        self.interval = np.insert(np.arange(right.size), cut, cut)
        self.cell = np.repeat(np.arange(self.cells), np.diff(self._openers, append=self.size))
        self._right = np.insert(right, cut, cuts) - self.cell

    @property
    def size(self) -> int:
        """The number of pieces."""
        return self.interval.size

    def integrals(self, j: int) -> Floats:
        """∫ φ(v − k) dv over each piece, for k = (the piece's cell) − j."""
        upto = self.basis.on_cell("phi_integral", j, self._right)
        integrals = np.empty(self.size)
        np.subtract(upto[1:], upto[:-1], out=integrals[1:])
        integrals[self._openers] = upto[self._openers] - self.basis.table("phi_integral")[j, 0]
        return integrals

    def cell_of(self, t: Floats) -> Integers:
        """The cell of each t. The last cell is closed, so t = 1 takes the limit from the left."""
        return np.minimum((t * self.cells + EDGE).astype(np.intp), self.cells - 1)

    def translates(self, t: Floats) -> tuple[Integers, Floats]:
        """The cell of each t, and φ(2^m t − k) for k = cell − L + 1, …, cell."""
        cell = self.cell_of(t)
        fraction = np.maximum(t * self.cells - cell, 0)[:, None]
        return cell, self.basis.on_cell("phi", np.arange(self.basis.length)[::-1], fraction)

    def point_matrix(self, t: Floats) -> sparse.csr_array:
        """φ(2^m t − k), with a row for each t and a column for each k."""
        cell, phi = self.translates(t)
        return self._banded(phi, cell, np.arange(t.size + 1))

    def interval_matrix(self) -> sparse.csr_array:
        """∫ φ(v − k) dv, with a row for each interval and a column for each k."""
        integrals = np.empty((self.size, self.basis.length))
        for j in range(self.basis.length):
            integrals[:, -1 - j] = self.integrals(j)
        starts = np.flatnonzero(np.diff(self.interval, prepend=-1, append=-1))
        return self._banded(integrals, self.cell, starts)

    def squared_norms(self, t: Floats) -> Floats:
        """Σ_i w_i(t)², without forming the weights."""
        intervals, points = self.interval_matrix(), self.point_matrix(t)
        gram = intervals.T @ (sparse.diags_array(1.0 / self.ties) @ intervals)
        return np.asarray(((points @ gram) * points).sum(axis=1))

    def window_sizes(self, cell: Integers) -> Integers:
        """How many rows can carry weight at the points of each cell."""
        reach, ends = self.basis.length, np.append(self._openers, self.size)
        first = self.interval[ends[np.maximum(cell - reach + 1, 0)]]
        last = self.interval[ends[np.minimum(cell + reach, self.cells)] - 1]
        return np.asarray(self.first_row[last] + self.ties[last] - self.first_row[first])

    def _banded(self, values: Floats, cell: Integers, starts: Integers) -> sparse.csr_array:
        length = self.basis.length
        columns = cell[:, None] + np.arange(length)
        shape = (starts.size - 1, self.cells + length - 1)
        return sparse.csr_array((values.ravel(), columns.ravel(), starts * length), shape=shape)
