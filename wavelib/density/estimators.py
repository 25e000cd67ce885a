"""The linear estimator (1.3) and the thresholded estimator (1.4), as printed."""

from dataclasses import dataclass, field
from math import log, log2, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wavelib._display import axes
from wavelib._inputs import Floats, NanPolicy, complete_rows, interval, numbers, whole_number
from wavelib.basis import MAX_LEVEL
from wavelib.density.coefficients import LABEL_RULE, Coefficients, wavelet_coefficients
from wavelib.density.series import series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NARROWEST = 1e-290  # on a narrower domain the density could overflow


@dataclass(frozen=True, eq=False)
class DensityFit:
    """An estimate of f_*, made of `terms`. ``fit(x, y)`` takes any real y; at v it is f(x, v)."""

    n: int
    wavelet: str
    domain: tuple[float, float]
    terms: tuple[Coefficients, ...] = field(repr=False)
    _data: tuple[Floats, Floats] = field(repr=False)
    level: int
    fine_level: int | None = None
    threshold: float | None = None

    @property
    def coarse_level(self) -> int:
        """j0, which is also the `level`."""
        return self.level

    def __call__(self, x: ArrayLike, y: ArrayLike) -> Floats:
        unit = _to_unit(numbers(x, "x", infinite=True), self.domain)
        return series(self.terms, unit, y) / (self.domain[1] - self.domain[0])

    def plot(self, ax: "Axes | None" = None, **line_options: Any) -> "Axes":
        """Draw the estimate of each f(x, v), above a row of ticks at that category's data."""
        ax, (a, b), (unit, category) = axes(ax), self.domain, self._data
        low, high = np.quantile(unit, [0.001, 0.999], method="nearest")  # ignore a far outlier
        grid, labels = np.linspace(min(low, 0), max(high, 1), 1024), np.unique(category)
        curves, shown = self(a + (b - a) * grid, labels[:, None]), unit == unit.clip(*grid[[0, -1]])
        for row, v in enumerate(labels):
            dashes = ("-", "--", "-.", ":")[row % 4]
            (line,) = ax.plot(a + (b - a) * grid, curves[row], dashes, label=f"category {v:g}")
            line.set(**line_options)
            ticks = a + (b - a) * np.unique(unit[shown & (category == v)].round(3))
            height = curves.min() - np.ptp(curves) * (row + 1) / max(20, 4 * labels.size)
            ax.plot(ticks, np.full(ticks.size, height), "|", color=line.get_color())
        ax.set(xlabel="$x$", ylabel="estimate of $f(x, v)$")
        ax.legend().set_visible(labels.size <= 12)  # a longer legend would hide the curves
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
    unit, labels, weights, n, ends = _read(x, category, counts, domain, nan_policy)
    found = wavelet_coefficients(unit, labels, levels=[level], wavelet=wavelet, weights=weights)
    return DensityFit(n, wavelet, ends, (found[level, 0],), (unit, labels), int(level))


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
    if (scale := numbers(threshold, "threshold")).ndim or not scale >= 0:
        raise ValueError(f"threshold must be one number, at least 0, not {threshold!r}")
    unit, labels, weights, n, ends = _read(x, category, counts, domain, nan_policy)
    j0 = max(3, int(log2(n) / 5)) if coarse_level is None else coarse_level
    j1 = int(log2(n / max(log(n), 1))) if fine_level is None else fine_level
    j0 = whole_number(j0, "coarse_level", 0, MAX_LEVEL)
    j1 = whole_number(j1, "fine_level, by default log₂(n / ln n),", 0, MAX_LEVEL)
    levels, cutoff = range(j0, max(j0, j1) + 1), float(scale) / 2 * sqrt(log(n) / n)
    found = wavelet_coefficients(unit, labels, levels=levels, wavelet=wavelet, weights=weights)
    details = [found[j, i].thresholded(cutoff / 2 ** (j / 2)) for j, i in found if i and j <= j1]
    terms = (found[j0, 0], *(term for term in details if term.x_shifts.size))
    return DensityFit(n, wavelet, ends, terms, (unit, labels), j0, j1, float(scale))


def _read(
    x: ArrayLike, category: ArrayLike, counts: Any, domain: Any, nan_policy: NanPolicy
) -> tuple[Floats, Floats, Floats | None, int, tuple[float, float]]:
    """x in units of the domain, the categories, counts / n, the sample size n and the domain."""
    columns = {"x": numbers(x, "x")} | (
        {} if counts is None else {"counts": numbers(counts, "counts")}
    )
    try:
        columns["category"] = numbers(category, "category")
    except TypeError:
        raise ValueError(LABEL_RULE) from None
    keep, weights = complete_rows(nan_policy, **columns), None
    n = int(np.count_nonzero(keep))
    if counts is not None:
        keep &= columns["counts"] != 0
        seen = columns["counts"][keep]
        if not seen.size or np.any(seen != seen.round().clip(1, 2**53)):
            raise ValueError("counts must be whole numbers from 0 to 2^53, and not all zero")
        n, weights = int(seen.sum()), seen / seen.sum()
    rows = slice(None) if keep.all() else keep
    ends = interval(domain, values := columns["x"][rows])
    if ends[1] - ends[0] < _NARROWEST:
        raise ValueError(f"the domain of x must be at least {_NARROWEST:g} wide, but is {ends}")
    return _to_unit(values, ends), columns["category"][rows].copy(), weights, n, ends


def _to_unit(x: Floats, domain: tuple[float, float]) -> Floats:
    with np.errstate(over="ignore"):  # an infinite result is refused in a fit, and gives 0 after
        return (x - domain[0]) / (domain[1] - domain[0])
