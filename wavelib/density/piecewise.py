"""Distributions whose density is linear between knots, and their mixtures."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from wavelib._inputs import Floats, known_numbers

Seed = np.random.Generator | int | None

FEW_PARTS = 8  # so many are quicker to mix at once than in halves


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """A continuous distribution, with the methods of a frozen SciPy one."""

    _knots: Floats
    _heights: Floats  # at most about 1, so that slopes stay finite in any units

    def __repr__(self) -> str:
        return f"Distribution(median={self.ppf(0.5):.4g})"

    @cached_property
    def _areas(self) -> Floats:
        cells = (self._heights[1:] + self._heights[:-1]) / 2 * (self._knots[1:] - self._knots[:-1])
        return np.concatenate([[0.0], cells.cumsum()])

    def pdf(self, x: ArrayLike) -> Floats:
        """The density at `x`."""
        points = known_numbers(x, "x", infinite=True)
        return abs(np.interp(points, self._knots, self._heights, 0, 0)) / float(self._areas[-1])

    def cdf(self, x: ArrayLike) -> Floats:
        """P(X ≤ x)."""
        points = np.clip(known_numbers(x, "x", infinite=True), *self._knots[[0, -1]])
        cell = np.searchsorted(self._knots[1:-1], points, side="right")
        mean = (self._heights[cell] + np.interp(points, self._knots, self._heights)) / 2
        area = self._areas[cell] + mean * (points - self._knots[cell])
        return cast(Floats, np.minimum(area, self._areas[cell + 1]) / self._areas[-1])

    def ppf(self, q: ArrayLike) -> Floats:
        """The quantile function, which inverts `cdf`."""
        area = known_numbers(q, "q")
        if np.any((area < 0) | (area > 1)):
            raise ValueError("q must lie between 0 and 1")
        area = area * self._areas[-1]
        cell = np.searchsorted(self._areas[1:-1], area)
        start, end = self._knots[cell], self._knots[cell + 1]
        a, b = self._heights[cell], self._heights[cell + 1]
        rest = (area - self._areas[cell]) / (end - start)  # = a t + (b − a) t²/2, for t in [0, 1]
        root = a + np.sqrt(np.maximum(a * a + 2 * (b - a) * rest, 0))
        t = 2 * rest / np.where(root > 0, root, 1)
        return cast(Floats, np.minimum(start + (end - start) * t, end))

    def rvs(self, size: int | tuple[int, ...], rng: Seed = None) -> Floats:
        """Random draws. `rng` is a NumPy generator or a seed."""
        return self.ppf(np.random.default_rng(rng).random(size))


def mixture(parts: list[tuple[float, Distribution]]) -> Distribution:
    """Mix (weight, distribution) pairs exactly. Halving the list keeps long ones quick."""
    if len(parts) == 1:
        return parts[0][1]
    if len(parts) > FEW_PARTS:
        parts = [(sum(w for w, _ in half), mixture(half)) for half in (parts[::2], parts[1::2])]
    knots = np.unique(np.concatenate([part._knots for _, part in parts]))
    total = sum(w for w, _ in parts)
    heights = np.sum([w / total * part.pdf(knots) for w, part in parts], axis=0)
    return Distribution(knots, heights / heights.max())
