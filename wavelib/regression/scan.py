"""The fast route to (2.1) along a whole curve.

The loss at t has slope Σ_k φ(2^m t − k) C_k(a) − τ, where C_k(a) sums the integrals of the kth
translate over the rows with y ≤ a. One table of running sums gives every C_k. Its values at a few
trial ranks bound the slope, and only the ranks where the slope can change sign are scanned.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wavelib._display import progress
from wavelib._inputs import Floats, Integers
from wavelib.basis import TABLE_STEPS, Basis
from wavelib.regression.kinks import FLAT, padded_rows, ranges
from wavelib.regression.weights import Weights

Pick = Callable[[Floats, Integers, Floats], Floats]

# These affect speed and memory, never the answer.
TRIALS = 24  # blocks of ranks tried in a round
ROUND_COST = 150  # a round of narrowing, against scanning one entry for one point
SPLIT_COST = 4  # splitting a group, in rounds
BATCH = 8192  # points treated together
SCAN_FLOATS = 2**17  # slopes held at once: few enough to stay in the processor's cache
PARTS = 64  # parts of a cell on which the kernel is bounded


class Points(NamedTuple):
    """Sorted points t. Their `phi` and `depth` are divided by the total weight."""

    cell: Integers
    phi: Floats
    depth: Floats  # how far the kernel dips below zero on each nearby cell
    share: Floats


class Scan:
    """Running sums of the weights, with the pieces in order of cell and then of y.

    `values` are the distinct y in increasing order, and `ranks` place each row among them.
    """

    def __init__(self, weights: Weights, values: Floats, ranks: Integers) -> None:
        self.weights, self.values, self.length = weights, values, weights.basis.length
        keys, running = np.empty(weights.size, np.intp), np.zeros((self.length, weights.size + 1))
        done = 0
        for cell, rows, integrals in weights.pieces():
            key = cell * values.size + ranks.take(rows)
            order = np.argsort(key)
            key = key.take(order)
            last = _last_of_runs(key)  # equal values in a cell become one entry
            start, done = done, done + last.size
            keys[start:done] = key.take(last)
            for sums, column in zip(running, integrals, strict=True):
                np.cumsum(column.take(order), out=column)
                distinct = column if last.size == key.size else column.take(last)
                np.add(distinct, sums[start], out=sums[start + 1 : done + 1])
        self.keys, self.running = keys[:done], np.ascontiguousarray(running[:, : done + 1])
        self.running_length = self.running.sum(axis=0)  # the translates of φ sum to 1

    def totals(self, t: Floats) -> Floats:
        """S(t), the sum of the weights."""
        cell, phi = self.weights.translates(t)
        cells, which = np.unique(cell, return_inverse=True)
        sums = self._sums(self._find(cells, np.array([[0, self.values.size]])))
        return np.asarray(np.einsum("tk,tk->t", phi, sums[which, :, 0]))

    def __call__(self, t: Floats, shares: Floats | float, pick: Pick) -> Floats:
        """Apply `pick` to the kinks and slopes at each t, where τ is the matching share."""
        answers, shares = np.empty(t.size), np.broadcast_to(shares, t.shape)
        order = np.argsort(t)
        for start in progress(range(0, t.size, BATCH), "Scanning"):
            batch = order[start : start + BATCH]
            points = self._points(t[batch], shares[batch])
            for group, low, high in self._narrowed(points):
                z, sums = self._merge(points.cell[group[:, 0]], low, high)
                slopes = points.phi[group] @ sums
                slopes -= points.share[group]
                owner = np.repeat(np.arange(len(group)), group.shape[1])
                answers[batch[group.ravel()]] = pick(z, owner, slopes.reshape(group.size, -1))
        return answers

    def _points(self, t: Floats, shares: Floats) -> Points:
        (cell, phi), totals = self.weights.translates(t), self.totals(t)[:, None]
        part = np.minimum(PARTS * (t * self.weights.cells - cell), PARTS - 1).astype(np.intp)
        depth = _kernel_depths(self.weights.basis)[part]
        return Points(cell, phi / totals, depth / totals, shares[:, None])

    def _find(self, cell: Integers, ranks: Integers) -> Integers:
        """Where each rank falls in each of the 2L − 1 cells around `cell`."""
        nearby = cell[:, None] + np.arange(1 - self.length, self.length)
        return np.searchsorted(self.keys, (nearby * self.values.size)[..., None] + ranks[:, None])

    def _sums(self, found: Integers) -> Floats:
        """C_k between the first rank found and each later one, for the L translates of a cell."""
        sums = self.running[0].take(found[:, : self.length])
        for j in range(1, self.length):
            sums += self.running[j].take(found[:, j : j + self.length])
        return np.asarray(sums[..., 1:] - sums[..., :1])

    def _narrowed(self, points: Points) -> Iterator[tuple[Integers, Integers, Integers]]:
        """Groups of points in one cell, each with ranks [low, high) that hold every sign change.

        A long range is narrowed while that helps. A group is split when its points need
        different parts of the range.
        """
        low, high = np.zeros_like(points.cell), np.full_like(points.cell, self.values.size)
        group = _groups(points.cell)
        while group.size:
            ready, spread, earlier_width = [], [], np.full(len(group), np.inf)
            round_cost = ROUND_COST * (16 * self.length + group.shape[1])
            while group.size:
                ends = np.column_stack([low[group].min(axis=1), high[group].max(axis=1)])
                sizes = np.diff(self._find(points.cell[group[:, 0]], ends)).sum(axis=(1, 2))
                width = ends[:, 1] - ends[:, 0]
                rounds = sizes * (group.shape[1] + 4 * self.length) / round_cost
                apart = 2 * (high - low)[group].max(axis=1) < width
                split = apart & (rounds > SPLIT_COST)
                again = ~apart & (rounds > 1) & (width < 0.8 * earlier_width)
                ready.append(np.column_stack([sizes, ends, group])[~split & ~again])
                spread.append(group[split])
                group, earlier_width = group[again], width[again]
                if group.size:
                    low[group], high[group] = self._bound(points, group, ends[again])
            jobs = np.concatenate(ready)
            jobs = jobs[np.argsort(-jobs[:, 0])]  # like sizes together, to pad little
            while jobs.size:
                count = 1 + SCAN_FLOATS // (jobs[0, 0] * (group.shape[1] + self.length))
                yield jobs[:count, 3:], jobs[:count, 1], jobs[:count, 2]
                jobs = jobs[count:]
            group = np.concatenate(spread).reshape(-1, max(1, group.shape[1] // 4))
            group = group[group[:, 0] != np.append(-1, group[:-1, -1])]  # drop pure padding

    def _bound(self, points: Points, group: Integers, ends: Integers) -> tuple[Integers, Integers]:
        """Cut ranks into blocks, and drop those at each end whose slope has a certain sign."""
        trials = ends[:, :1] + np.diff(ends) * np.arange(TRIALS + 1) // TRIALS
        found = self._find(points.cell[group[:, 0]], np.pad(trials, [(0, 0), (1, 0)]))
        slopes = points.phi[group] @ self._sums(found) - points.share[group]
        # Within a block, only negative weight can take the slope beyond its two end values.
        doubt = points.depth[group] @ np.diff(self.running_length.take(found[..., 1:])) + 2 * FLAT
        first = np.argmax(slopes[..., 1:] >= -doubt, axis=2)
        last = TRIALS - np.argmax((slopes[..., :-1] <= doubt)[..., ::-1], axis=2)
        each = np.arange(len(group))[:, None]
        return trials[each, first], trials[each, last]

    def _merge(self, cell: Integers, low: Integers, high: Integers) -> tuple[Floats, Floats]:
        """The distinct values with ranks in [low, high) around each cell, and C_k at each."""
        found = self._find(cell, np.column_stack([np.zeros_like(low), low, high]))
        counts = (found[..., 2] - found[..., 1]).ravel()
        entry = ranges(found[..., 1].ravel(), counts)
        job, nearby = (np.repeat(axis.ravel(), counts) for axis in np.indices(found.shape[:2]))
        rank = self.keys[entry] - (cell[job] + nearby - self.length + 1) * self.values.size
        keys = job * self.values.size + rank
        order = np.argsort(keys)
        entry, nearby = entry[order], nearby[order]
        # Row j of the table belongs to translate k when j + k is the place of the entry's cell.
        j = np.arange(2 * self.length - 1) - np.arange(self.length)[:, None]
        index = (np.clip(j, 0, self.length - 1) * self.running.shape[1]).take(nearby, 1)
        index += entry
        flat = self.running.ravel()
        steps = flat[1:].take(index)
        steps -= flat.take(index)
        steps *= ((j >= 0) & (j < self.length)).take(nearby, 1)
        first = np.searchsorted(job, np.arange(cell.size))
        before = self._sums(found[..., :2])[..., 0].T
        after = before + np.add.reduceat(steps, first, axis=1)
        before[:, 1:] -= after[:, :-1]
        steps[:, first] += before  # so that one running sum serves all the jobs
        last = _last_of_runs(keys[order])
        kink = last[padded_rows(np.bincount(job[last]))]
        sums = np.cumsum(steps, axis=1, out=steps).take(kink, axis=1)
        return self.values[rank[order[kink]]], sums.transpose(1, 0, 2)


def _last_of_runs(keys: Integers) -> Integers:
    return np.flatnonzero(np.append(keys[1:] != keys[:-1], True))


def _groups(cell: Integers) -> Integers:
    """Rows of neighbouring points that share a cell, padded to one power of two."""
    ends = _last_of_runs(cell) + 1
    counts = np.diff(ends, prepend=0)
    size = min(256, 2 ** int(np.ceil(np.log2(counts.mean()))))
    groups = -(-counts // size)
    starts = np.repeat(ends - counts, groups) + size * ranges(np.zeros_like(groups), groups)
    last = np.repeat(ends - 1, groups)
    return np.asarray(np.minimum(starts[:, None] + np.arange(size), last[:, None]))


@lru_cache(maxsize=16)
def _kernel_depths(basis: Basis) -> Floats:
    """A bound on −E_0(t, s) for t in each part of a cell, and s in each of the cells around it."""
    phi, mean_phi = basis.table("phi"), np.diff(basis.table("phi_integral")) * TABLE_STEPS
    # Enclose φ on each part, as the table gives it at t and as its integral gives it at s.
    parts = np.stack([phi[:, :-1], phi[:, 1:], mean_phi], axis=-1).reshape(len(phi), PARTS, -1)
    middle, radius = (parts.max(axis=2) + parts.min(axis=2)) / 2, np.ptp(parts, axis=2) / 2
    depths = []
    for offset in range(1 - len(phi), len(phi)):
        shift = np.eye(len(phi), k=offset)
        outer = np.abs(middle) + radius
        slack = outer.T @ shift @ outer - np.abs(middle).T @ shift @ np.abs(middle)
        depths.append((slack - middle.T @ shift @ middle).max(axis=1, initial=0))
    return np.transpose(depths)
