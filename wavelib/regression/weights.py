"""The weights of (2.1): w_i(t) = Σ_k φ(2^m t − k) ∫ φ(v − k) dv over 2^m A_i, for all integers k.

A *cell* is a dyadic interval of length 2^-m. Cutting each A_i at the ends of the cells gives
*pieces*, and only L translates of φ are non-zero on a piece.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from wavelib._display import progress
from wavelib._inputs import Floats, Integers
from wavelib.basis import Basis
from wavelib.regression.kinks import ranges

Pieces = tuple[Integers, Integers, Floats]

MAX_WEIGHTS = 200_000_000  # 1.6 GB of floats
EDGE = 1e-9  # in cells: a change of units must not push t back across a jump of Haar's φ
CHUNK = 8192  # pieces treated together: few enough to stay in the processor's cache


class Weights:
    """The weights at one level, for a sorted design `u` in [0, 1]."""

    def __init__(self, u: Floats, basis: Basis, level: int) -> None:
        self.u, self.basis, self.cells = u, basis, 2**level
        self.shifts = self.cells + basis.length - 1  # the translates that meet [0, 1]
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

    def pieces(self, near: Floats | None = None) -> Iterator[Pieces]:
        """Whole cells at a time: the cell, the row and ∫ φ(v − cell + j) dv for each j and piece.

        Tied rows each get a copy of their interval's pieces, with an equal share of the integral.
        Given the points `near`, cells that are far from all of them may be left out.
        """
        j = np.arange(self.basis.length)[:, None]
        chunk = (self.starts[self._openers[:-1]] + np.arange(self.cells)) // CHUNK
        bounds = np.flatnonzero(np.diff(chunk, prepend=-1, append=-1))
        spans = np.column_stack([bounds[:-1], bounds[1:]])
        if near is not None:
            reach = spans + np.array([-j.size, j.size])
            spans = spans[np.diff(np.searchsorted(np.sort(self.cell_of(near)), reach))[:, 0] > 0]
        for first, stop in progress(spans, "Integrating the kernel"):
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

    def matrix(self, t: Floats) -> sparse.csr_array:
        """The weights, with a row for each t and a column for each row of the data."""
        if self.window_sizes(self.cell_of(t)).sum() > MAX_WEIGHTS:
            raise ValueError(f"t asks for more than {MAX_WEIGHTS:,} weights; pass it in parts")
        integrals = self._integral_matrix(self.pieces(near=t if t.size else None))
        return sparse.csr_array(self._at_points(t) @ integrals)

    def project(self, values: Floats) -> Floats:
        """Two columns of coefficients on the translates: those of `values`, and those of 1."""
        sums = np.zeros((2, self.shifts))
        for cell, rows, integrals in self.pieces():
            _add_by_translate(sums[0], cell, integrals * values[rows])
            _add_by_translate(sums[1], cell, integrals)
        return sums.T

    def average(self, projection: Floats, t: Floats) -> Floats:
        """Σ w_i(t) values_i / Σ w_i(t), from the projection of the values."""
        weighted_sum, total = (self._at_points(t) @ projection).T
        return np.asarray(weighted_sum / total)

    def centres(self, t: Floats) -> Floats:
        """The weighted mean of the design, which is t itself unless the weights are lopsided."""
        return self.average(self._design_projection, t)

    def squared_norms(self, t: Floats) -> Floats:
        """Σ_i w_i(t)², without forming the weights."""
        (cell, phi), total = self.translates(t), np.zeros(t.size)
        for lag, band in enumerate(self._gram_bands):
            products = phi[:, lag:] * phi[:, : self.basis.length - lag]
            products *= band[cell[:, None] + np.arange(products.shape[1])]
            total += (2 if lag else 1) * products.sum(axis=1)
        return total

    @cached_property
    def _design_projection(self) -> Floats:
        return self.project(self.u)

    @cached_property
    def _gram_bands(self) -> Floats:
        """For each lag below L and each k, Σ_i (row i's integral of k) (that of k + lag)."""
        length, openers = self.basis.length, np.unique(self._openers[1:-1])
        is_cut = np.zeros(self.u.size, dtype=bool)  # rows that have more than one piece
        is_cut[ranges(self.starts[openers], self.starts[openers + 1] - self.starts[openers])] = True
        bands, cut_pieces = np.zeros((length, self.shifts)), []
        for cell, rows, integrals in self.pieces():
            cut = is_cut[rows]
            cut_pieces.append((cell[cut], rows[cut], integrals[:, cut]))
            integrals[:, cut] = 0
            for lag, band in enumerate(bands):
                _add_by_translate(band, cell, integrals[lag:] * integrals[: length - lag])
        joined = self._integral_matrix(cut_pieces)
        for lag, band in enumerate(bands):
            band[: self.shifts - lag] += (joined[lag:] * joined[: self.shifts - lag]).sum(axis=1)
        return bands

    def _at_points(self, t: Floats) -> sparse.csr_array:
        """φ(2^m t − k), with a row for each t and a column for each k."""
        cell, phi = self.translates(t)
        return self._banded(cell, phi)

    def _integral_matrix(self, pieces: Iterable[Pieces]) -> sparse.csr_array:
        """∫ φ(v − k) dv, with a row for each k and a column for each row of the data."""
        cell, rows, integrals = (
            np.concatenate(part, axis=-1) for part in zip(*pieces, strict=True)
        )
        layout = np.ones(rows.size), rows, np.arange(rows.size + 1)
        owners = sparse.csr_array(layout, shape=(rows.size, self.u.size))
        return sparse.csr_array(self._banded(cell, integrals[::-1].T).T.tocsr() @ owners)

    def _banded(self, cell: Integers, values: Floats) -> sparse.csr_array:
        """Each row of `values` placed at the L translates of its cell."""
        columns = np.add.outer(cell, np.arange(self.basis.length), dtype=np.int32)
        starts = np.arange(0, values.size + 1, self.basis.length, dtype=np.int32)
        layout = values.ravel(), columns.ravel(), starts
        return sparse.csr_array(layout, shape=(cell.size, self.shifts))

    def _row_counts(self, cell: Integers, reach: int) -> Integers:
        first = self._openers[np.maximum(cell - reach + 1, 0)]
        last = self._openers[np.minimum(cell + reach, self.cells)]
        return np.asarray(self.starts[last + 1] - self.starts[first])


def _add_by_translate(sums: Floats, cell: Integers, values: Floats) -> None:
    """Add each piece's column of `values`, last entry first, to `sums` from its cell onwards."""
    by_cell = np.add.reduceat(values, np.flatnonzero(np.diff(cell, prepend=-1)), axis=1)
    for offset, row in enumerate(by_cell[::-1]):
        sums[cell[0] + offset : cell[-1] + offset + 1] += row
