"""The linear estimator (1.3) and the thresholded estimator (1.4), as printed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wavelib import _inputs
from wavelib._display import axes
from wavelib._inputs import Floats, NanPolicy, known_numbers, numbers, whole_number
from wavelib.basis import MAX_LEVEL, Basis
from wavelib.density.coefficients import Coefficients, Sample, pyramid, scaling_coefficients
from wavelib.density.series import FARTHEST, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CATEGORIES = 1000
_NARROWEST = 1e-290  # on a narrower domain the density could overflow
_LABELS = (
    f"category must hold the integers 1..m, m ≤ {MAX_CATEGORIES}; auto_density takes any label"
)


@dataclass(frozen=True, eq=False)
class LinearDensity:
    """The estimate (1.3) of f_*. Call it as ``fit(x, y)``; `terms` holds its coefficients."""

    n: int
    wavelet: str
    domain: tuple[float, float]
    level: int
    terms: tuple[Coefficients, ...] = field(repr=False)
    _sample: Sample = field(repr=False)

    def __call__(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The estimate in the units of `x`, at any real `y`. At y = v it estimates f(x, v)."""
        unit = _to_unit(known_numbers(x, "x", infinite=True), self.domain)
        return series(self.terms, unit, y) / (self.domain[1] - self.domain[0])

    def plot(self, ax: "Axes | None" = None, **line_options: Any) -> "Axes":
        """Draw the estimate of each f(x, v), above a row of ticks at that category's data."""
        ax, (a, b), (unit, category, _) = axes(ax), self.domain, self._sample
        low, high = np.quantile(unit, [0.001, 0.999], method="nearest")  # ignore a far outlier
        low, high, labels = min(low, 0), max(high, 1), np.unique(category)
        x = a + (b - a) * np.linspace(low, high, 1024)
        curves = self(x, labels[:, None])
        for row, v in enumerate(labels):
            style = {"label": f"category {v}", "linestyle": ("-", "--", "-.", ":")[row % 4]}
            (line,) = ax.plot(x, curves[row], **style)
            line.set(**line_options)
            ticks = np.unique(unit[(category == v) & (unit >= low) & (unit <= high)].round(3))
            height = curves.min() - np.ptp(curves) * (row + 1) / max(20, 4 * labels.size)
            ax.plot(a + (b - a) * ticks, np.full(ticks.size, height), "|", color=line.get_color())
        ax.set(xlabel="$x$", ylabel="estimate of $f(x, v)$")
        if labels.size <= 12:  # a longer legend would hide the curves
            ax.legend()
        return ax


@dataclass(frozen=True, eq=False)
class NonlinearDensity(LinearDensity):
    """The estimate (1.4): the linear estimate at `level` plus the details that were kept."""

    fine_level: int
    threshold: float

    @property
    def coarse_level(self) -> int:
        """j0, the level of the linear part."""
        return self.level


def linear_density(
    x: ArrayLike,
    category: ArrayLike,
    *,
    level: int,
    wavelet: str = "db4",
    domain: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
) -> LinearDensity:
    """The linear wavelet estimator (1.3). It can be negative.

    Parameters
    ----------
    x, category : array_like
        The pairs (X, Y). Categories are the integers 1..m, with m ≤ 1000.
    level : int
        j0, from 0 to 20. Below 3 the categories leak into each other. About m 2^level numbers
        are held, and more than 2^25 are refused.
    wavelet : str
        The name of a `Basis`.
    domain : (a, b), optional
        The interval that is mapped to [0, 1]; by default the range of `x`. It sets the scale
        only, and data may lie up to 2^40 widths outside it. (0, 1) gives the printed formula.
    counts : array_like, optional
        How often each row was seen; n is their sum.
    nan_policy : {"raise", "omit"}
        What to do with rows that have a missing value.

    Examples
    --------
    >>> fit = linear_density([0.1, 0.2, 0.7, 0.8], [1, 1, 1, 2], level=4, wavelet="haar")
    >>> fit(0.8, [1, 2]).round(2)
    array([0.  , 5.71])
    """
    basis, level = Basis(wavelet), whole_number(level, "level", 0, MAX_LEVEL)
    sample, n, ends = _read(x, category, counts, domain, nan_policy)
    terms = (scaling_coefficients(sample, basis, level),)
    return LinearDensity(n, wavelet, ends, level, terms, sample)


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
) -> NonlinearDensity:
    """The hard-thresholded wavelet estimator (1.4). It can be negative.

    Parameters
    ----------
    coarse_level, fine_level : int, optional
        j0 and j1, from 0 to 20; by default max(3, ⌊log₂(n) / 5⌋) and ⌊log₂(n / ln n)⌋. Level j1
        is included. For rounded or binned `x`, keep 2^-j1 well above the step.
    threshold : float
        T in λ_j = (T / 2) 2^(−j/2) √(ln n / n).
    x, category, wavelet, domain, counts, nan_policy
        As in `linear_density`.

    Examples
    --------
    >>> nonlinear_density(np.arange(1000) ** 2, np.arange(1000) % 2 + 1).fine_level
    7
    """
    basis, scale = Basis(wavelet), numbers(threshold, "threshold")
    if scale.ndim or not scale >= 0:
        raise ValueError(f"threshold must be one number, at least 0, not {threshold!r}")
    sample, n, ends = _read(x, category, counts, domain, nan_policy)
    coarse = max(3, int(np.log2(float(n)) / 5)) if coarse_level is None else coarse_level
    coarse = whole_number(coarse, "coarse_level", 0, MAX_LEVEL)
    fine = int(np.log2(n / max(np.log(float(n)), 1))) if fine_level is None else fine_level
    name = f"fine_level, by default log₂(n / ln n) for n = {n}," if fine_level is None else None
    fine = whole_number(fine, name or "fine_level", 0, MAX_LEVEL)
    noise = float(scale) / 2 * np.sqrt(np.log(float(n)) / n)
    terms = [scaling_coefficients(sample, basis, coarse)] if fine < coarse else []
    for term in pyramid(sample, basis, coarse, fine) if fine >= coarse else ():
        if term.orientation:
            terms.append(term.thresholded(noise * 2 ** (-term.level / 2)))
        elif term.level == coarse:
            terms.append(term)
    kept = tuple(term for term in terms if term.x_shifts.size)
    return NonlinearDensity(n, wavelet, ends, coarse, kept, sample, fine, float(scale))


def wavelet_coefficients(
    x: ArrayLike,
    category: ArrayLike,
    *,
    levels: Iterable[int],
    wavelet: str = "db4",
    weights: ArrayLike | None = None,
) -> dict[tuple[int, int], Coefficients]:
    """α̂ and β̂ of (1.2), keyed by (level, orientation). `x` is not rescaled.

    `weights` of any sign replace 1/n. With quadrature weights the result is the true α and β.

    >>> found = wavelet_coefficients([0.1, 0.7], [1, 2], levels=[0], wavelet="haar")
    >>> found[0, 0].at(0, [0, 1, 2]).round(3)
    array([[0.25, 0.5 , 0.25]])
    """
    wanted = [whole_number(level, "level", 0, MAX_LEVEL) for level in levels]
    sample = _read(x, category, None, (0, 1), "raise")[0]
    if weights is not None:
        sample = sample._replace(weights=numbers(weights, "weights"))
        _inputs.complete_rows("raise", x=sample.x, weights=sample.weights)
    found = pyramid(sample, Basis(wavelet), min(wanted), max(wanted))
    return {(term.level, term.orientation): term for term in found if term.level in wanted}


def _read(
    x: ArrayLike,
    category: ArrayLike,
    counts: ArrayLike | None,
    domain: ArrayLike | None,
    nan_policy: NanPolicy,
) -> tuple[Sample, int, tuple[float, float]]:
    """Return the checked sample with x in units of the domain, its size n, and the domain."""
    try:
        columns = {"category": numbers(category, "category")}
    except TypeError as error:
        raise ValueError(f"{_LABELS} ({error})") from None
    columns = {"x": numbers(x, "x")} | columns
    columns |= {} if counts is None else {"counts": numbers(counts, "counts")}
    keep = _inputs.complete_rows(nan_policy, **columns)
    if counts is not None:
        seen = columns["counts"][keep]
        if np.any((seen < 0) | (seen != np.floor(seen))) or not 0 < seen.max() <= 2**53:
            raise ValueError("counts must be whole numbers from 0 to 2^53, and not all zero")
        keep &= columns["counts"] > 0
    values, labels, *rest = (each if keep.all() else each[keep] for each in columns.values())
    whole = labels.clip(1, MAX_CATEGORIES).astype(np.intp)
    if (wrong := labels[whole != labels]).size:
        raise ValueError(f"{_LABELS} (it has the value {wrong[0]:g})")
    ends = _inputs.interval(domain, values)
    unit = _to_unit(values, ends)
    if ends[1] - ends[0] < _NARROWEST or max(-unit.min(), unit.max()) > FARTHEST:
        raise ValueError(f"domain {ends} must be {_NARROWEST:g} wide, with x within 2^40 widths")
    n = int(rest[0].sum()) if rest else unit.size
    return Sample(unit, whole, rest[0] / n if rest else np.broadcast_to(1 / n, n)), n, ends


def _to_unit(x: Floats, domain: tuple[float, float]) -> Floats:
    with np.errstate(over="ignore"):  # an infinite result is refused in a fit, and gives 0 after
        return (x - domain[0]) / (domain[1] - domain[0])
