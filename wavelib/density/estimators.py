"""The linear estimator (1.3) and the thresholded estimator (1.4), as printed."""

from dataclasses import dataclass
from itertools import product
from math import log, log2, sqrt
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wavelib._display import DASHES, LONGEST_LEGEND, axes
from wavelib._inputs import Floats, NanPolicy, complete_rows, interval, numbers, whole_number
from wavelib.basis import MAX_LEVEL
from wavelib.density.coefficients import LABEL_RULE, Coefficients, wavelet_coefficients
from wavelib.density.series import series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NARROWEST = 1e-290  # on a narrower domain the density could overflow


class Rows(NamedTuple):
    """The checked data, with x in units of the domain."""

    x: Floats
    category: Floats
    shares: Floats | None  # counts / n
    n: int
    domain: tuple[float, float]

    def coefficients(self, levels: range, wavelet: str) -> dict[tuple[int, int], Coefficients]:
        return wavelet_coefficients(
            self.x, self.category, levels=levels, wavelet=wavelet, weights=self.shares
        )


@dataclass(frozen=True, eq=False, repr=False)
class DensityFit:
    """An estimate of f_*: the sum of its `terms`, with the options that it used as attributes."""

    _rows: Rows
    terms: tuple[Coefficients, ...]
    wavelet: str
    level: int
    fine_level: int | None = None
    threshold: float | None = None

    def __repr__(self) -> str:
        details = f", fine_level={self.fine_level}, threshold={self.threshold}"
        options = f"level={self.level}{'' if self.threshold is None else details}"
        return f"DensityFit(n={self.n}, {options}, wavelet={self.wavelet!r})"

    @property
    def n(self) -> int:
        """The sample size."""
        return self._rows.n

    @property
    def domain(self) -> tuple[float, float]:
        """The interval that was mapped to [0, 1]."""
        return self._rows.domain

    @property
    def coarse_level(self) -> int:
        """j0, which is also the `level`."""
        return self.level

    def __call__(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The estimate at any real `x` and `y`, which broadcast. At y = v it estimates f(x, v)."""
        unit = _to_unit(numbers(x, "x", infinite=True), self.domain)
        return series(self.terms, unit, y) / (self.domain[1] - self.domain[0])

    def plot(self, ax: "Axes | None" = None, **line_options: Any) -> "Axes":
        """Draw the estimate of each f(x, v), above a row of ticks at that category's data."""
        ax, rows = axes(ax), self._rows
        start, width = self.domain[0], self.domain[1] - self.domain[0]
        low, high = np.quantile(rows.x, [0.001, 0.999], method="nearest")  # skip a far outlier
        low, high = min(low, 0), max(high, 1)
        x, categories = start + width * np.linspace(low, high, 1024), np.unique(rows.category)
        curves = self(x, categories[:, None])
        shown, spacing = (rows.x >= low) & (rows.x <= high), 1 / max(20, 4 * categories.size)
        for row, v in enumerate(categories):
            (line,) = ax.plot(x, curves[row], DASHES[row % len(DASHES)], label=f"category {v:g}")
            line.set(**line_options)
            ticks = start + width * np.unique(rows.x[shown & (rows.category == v)].round(3))
            height = curves.min() - np.ptp(curves) * spacing * (row + 1)
            ax.plot(ticks, np.full(ticks.size, height), "|", color=line.get_color())
        ax.set(xlabel="$x$", ylabel="estimate of $f(x, v)$")
        ax.legend().set_visible(categories.size <= LONGEST_LEGEND)
        return ax


def linear_density(
    x: ArrayLike,
    category: ArrayLike,
    *,
    level: int,
    wavelet: str = "db4",
    domain: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> DensityFit:
    """The linear wavelet estimator (1.3). It can be negative.

    Parameters
    ----------
    x, category : array_like
        The pairs (X, Y). Categories are the integers 1..m, with m ≤ 1000.
    level : int
        j0, from 0 to 20, with m 2^j0 below 2^25. Under level 3 the categories leak into each other.
    wavelet, nan_policy : str
        The name of a `Basis`; "raise" or "omit" for rows with a missing value.
    domain : (a, b), optional
        The interval that is mapped to [0, 1]; by default the range of `x`. It sets the scale
        only, and data may lie up to 2^40 widths outside it. (0, 1) gives the printed formula.
    counts : array_like, optional
        How often each row was seen; n is their sum.

    Examples
    --------
    >>> linear_density([0, 0.2, 0.8, 1], [1, 1, 2, 1], level=4, wavelet="haar")(0.8, [1, 2]).round()
    array([0., 4.])
    """
    level = whole_number(level, "level", 0, MAX_LEVEL)
    rows = _read(x, category, counts, domain, nan_policy)
    found = rows.coefficients(range(level, level + 1), wavelet)
    return DensityFit(rows, (found[level, 0],), wavelet, level)


def nonlinear_density(
    x: ArrayLike,
    category: ArrayLike,
    *,
    coarse_level: int | None = None,
    fine_level: int | None = None,
    threshold: float = 3.0,
    wavelet: str = "db4",
    domain: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> DensityFit:
    """The hard-thresholded wavelet estimator (1.4). Other arguments are as in `linear_density`.

    Parameters
    ----------
    coarse_level, fine_level : int, optional
        j0 and j1, from 0 to 20; by default max(3, ⌊log₂(n) / 5⌋) and ⌊log₂(n / ln n)⌋. Level j1
        is included. For rounded or binned `x`, keep 2^-j1 well above the step.
    threshold : float
        T in λ_j = (T / 2) 2^(−j/2) √(ln n / n).

    Examples
    --------
    >>> nonlinear_density(np.arange(1000) ** 2, np.arange(1000) % 2 + 1).fine_level
    7
    """
    constant = numbers(threshold, "threshold")
    if constant.ndim or not constant >= 0:
        raise ValueError(f"threshold must be one number, at least 0, not {threshold!r}")
    rows = _read(x, category, counts, domain, nan_policy)
    n = rows.n
    j0 = max(3, int(log2(n) / 5)) if coarse_level is None else coarse_level
    j1 = int(log2(n / max(log(n), 1))) if fine_level is None else fine_level
    j0 = whole_number(j0, "coarse_level", 0, MAX_LEVEL)
    j1 = whole_number(j1, "fine_level, by default log₂(n / ln n),", 0, MAX_LEVEL)
    found = rows.coefficients(range(j0, max(j0, j1) + 1), wavelet)
    terms = [found[j0, 0]]
    for j, orientation in product(range(j0, j1 + 1), (1, 2, 3)):
        cutoff = float(constant) / 2 * 2 ** (-j / 2) * sqrt(log(n) / n)
        if (kept := found[j, orientation].thresholded(cutoff)).x_shifts.size:
            terms.append(kept)
    return DensityFit(rows, tuple(terms), wavelet, j0, j1, float(constant))


def _read(
    x: ArrayLike, category: ArrayLike, counts: Any, domain: Any, nan_policy: NanPolicy
) -> Rows:
    columns = {"x": numbers(x, "x")}
    try:
        columns["category"] = numbers(category, "category")
    except TypeError:
        raise ValueError(LABEL_RULE) from None
    if counts is not None:
        columns["counts"] = numbers(counts, "counts")
    keep = complete_rows(nan_policy, **columns)
    n, shares = int(np.count_nonzero(keep)), None
    if counts is not None:
        keep &= columns["counts"] != 0
        seen = columns["counts"][keep]
        if not seen.size or np.any(seen != seen.round().clip(1, 2**53)):
            raise ValueError("counts must be whole numbers from 0 to 2^53, and not all zero")
        n, shares = int(seen.sum()), seen / seen.sum()
    values = columns["x"] if keep.all() else columns["x"][keep]
    ends = interval(domain, values)
    if ends[1] - ends[0] < _NARROWEST:
        raise ValueError(f"the domain of x must be at least {_NARROWEST:g} wide, but is {ends}")
    return Rows(_to_unit(values, ends), columns["category"][keep], shares, n, ends)


def _to_unit(x: Floats, domain: tuple[float, float]) -> Floats:
    with np.errstate(over="ignore"):  # an infinite result is refused in a fit, and gives 0 after
        return (x - domain[0]) / (domain[1] - domain[0])
