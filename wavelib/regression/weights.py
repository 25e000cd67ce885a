"""The weights of (2.1): w_i(t) = Σ_k φ(2^m t − k) ∫ φ(v − k) dv over 2^m A_i, for all integers k.

A *cell* is a dyadic interval of length 2^-m. Cutting each A_i at the ends of the cells gives
*pieces*, and only L translates of φ are non-zero on a piece.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from wavelib._inputs import Floats, Integers
from wavelib.basis import Basis
from wavelib.regression.kinks import ranges

MAX_WEIGHTS = 200_000_000  # 1.6 GB of floats
EDGE = 1e-9  # in cells: a change of units must not push t back across a jump of Haar's φ
CHUNK = 8192  # pieces treated together: few enough to stay in the processor's cache


class Weights:
    """The weights at one level, for a sorted design `u` in [0, 1]."""

    def __init__(self, u: Floats, basis: Basis, level: int) -> None:
        self.u, self.basis, self.cells = u, basis, 2**level
        # Rows with equal x share one interval, which holds rows starts[i] to starts[i + 1].
        self.starts = np.flatnonzero(np.concatenate([[True], u[1:] != u[:-1], [True]]))
        self.tied = self.starts.size <= u.size
        distinct = u[self.starts[:-1]] if self.tied else u
        self._ends = np.full(distinct.size, 2.0)
        np.add(distinct[1:], distinct[:-1], out=self._ends[:-1])
        self._ends *= self.cells / 2
        # A cell meets the intervals from its own opener to that of the next cell.
        self._openers = np.searchsorted(self._ends[:-1], np.arange(self.cells + 1), side="right")
        self._openers[0] = 0
        self.size = int(self._row_counts(np.arange(self.cells), reach=1).sum())
        if (self.size - u.size) * basis.length > MAX_WEIGHTS:
            raise ValueError(
                f"level={level} is too fine for so many tied x: it needs more than "
                f"{MAX_WEIGHTS:,} weights; choose a coarser level"
            )

    def pieces(self) -> Iterator[tuple[Integers, Integers, Floats]]:
        """Whole cells at a time: the cell, the row and ∫ φ(v − cell + j) dv for each j and piece.

        Tied rows each get a copy of their interval's pieces, with an equal share of the integral.
        """
        j = np.arange(self.basis.length)[:, None]
        chunk = (self.starts[self._openers[:-1]] + np.arange(self.cells)) // CHUNK
        for first, stop in pairwise(np.flatnonzero(np.diff(chunk, prepend=-1, append=-1))):
            counts = np.diff(self._openers[first : stop + 1]) + 1
            interval = ranges(self._openers[first:stop], counts)
            cell = np.repeat(np.arange(first, stop), counts)
            right = np.minimum(self._ends[interval] - cell, 1.0)
            integrals = np.empty((j.size, right.size))
            for at in range(0, right.size, CHUNK):
                part = slice(at, at + CHUNK)
                integrals[:, part] = self.basis.on_cell("phi_integral", j, right[part])
            opening = np.cumsum(counts) - counts
            from_cell_start = integrals[:, opening] - self.basis.table("phi_integral")[:, :1]
            for upto in integrals:
                upto[1:] = upto[1:] - upto[:-1]
            integrals[:, opening] = from_cell_start
            if self.tied:
                ties = self.starts[interval + 1] - self.starts[interval]
                shares = np.repeat(integrals / ties, ties, axis=1)
                yield np.repeat(cell, ties), ranges(self.starts[interval], ties), shares
            else:
                yield cell, interval, integrals

    def cell_of(self, t: Floats) -> Integers:
        """The cell of each t. The last cell is closed, so t = 1 takes the limit from the left."""
        return np.asarray(np.minimum(t * self.cells + EDGE, self.cells - 1), dtype=np.intp)

    def translates(self, t: Floats) -> tuple[Integers, Floats]:
        """The cell of each t, and φ(2^m t − k) for k = cell − L + 1, …, cell."""
        cell = self.cell_of(t)
        fraction = np.maximum(t * self.cells - cell, 0)[:, None]
        return cell, self.basis.on_cell("phi", np.arange(self.basis.length)[::-1], fraction)

    def window_sizes(self, cell: Integers) -> Integers:
        """How many rows can carry weight at the points of each cell."""
        return self._row_counts(cell, reach=self.basis.length)

    def point_matrix(self, t: Floats) -> sparse.csr_array:
        """φ(2^m t − k), with a row for each t and a column for each k."""
        cell, phi = self.translates(t)
        length = self.basis.length
        columns, starts = cell[:, None] + np.arange(length), length * np.arange(t.size + 1)
        shape = (t.size, self.cells + length - 1)
        return sparse.csr_array((phi.ravel(), columns.ravel(), starts), shape=shape)

    @cached_property
    def row_matrix(self) -> sparse.csr_array:
        """∫ φ(v − k) dv, with a row for each k and a column for each row of the data."""
        length, done = self.basis.length, 0
        values = np.empty((self.size, length))
        k, row = np.empty((self.size, length), np.int32), np.empty((self.size, length), np.int32)
        for cell, rows, integrals in self.pieces():
            part, done = slice(done, done + cell.size), done + cell.size
            values[part], k[part] = integrals[::-1].T, cell[:, None] + np.arange(length)
            row[part] = rows[:, None]
        shape = (self.cells + length - 1, self.u.size)
        return sparse.csr_array((values.ravel(), (k.ravel(), row.ravel())), shape=shape)

    def average(self, values: Floats, t: Floats) -> Floats:
        """Σ w_i(t) values_i / Σ w_i(t)."""
        points, rows = self.point_matrix(t), self.row_matrix
        return np.asarray(points @ (rows @ values) / (points @ rows.sum(axis=1)))

    def centres(self, t: Floats) -> Floats:
        """The weighted mean of the design, which is t itself unless the weights are lopsided."""
        return self.average(self.u, t)

    def squared_norms(self, t: Floats) -> Floats:
        """Σ_i w_i(t)², without forming the weights."""
        points = self.point_matrix(t)
        return np.asarray(((points @ self._gram) * points).sum(axis=1))

    @cached_property
    def _gram(self) -> sparse.csr_array:
        return sparse.csr_array(self.row_matrix @ self.row_matrix.T)

    def _row_counts(self, cell: Integers, reach: int) -> Integers:
        first = self._openers[np.maximum(cell - reach + 1, 0)]
        last = self._openers[np.minimum(cell + reach, self.cells)]
        return np.asarray(self.starts[last + 1] - self.starts[first])
