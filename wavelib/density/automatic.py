"""A density estimate with nothing to tune. The papers' theorems do not cover it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from numbers import Real
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavelib._display import DASHES, LONGEST_LEGEND, axes, literal_legend, progress
from wavelib._inputs import (
    Floats,
    NanPolicy,
    as_array,
    complete_rows,
    is_missing,
    numbers,
)
from wavelib._sorting import sort_with_order
from wavelib.density.piecewise import Distribution, Seed, mixture
from wavelib.density.ties import fit_group, robust_spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEW_GROUPS = 12  # beyond this, one pass over the rows for each label is slow
MOST_GROUPS = 1000  # more are slow to fit, and are likely to be identifiers passed by mistake
GLANCE = 499  # so many rows usually show every label; a prime is seldom in step with a pattern
NEGLIGIBLE = 1e-150  # a smaller relative weight has no square in floating point
RUG_MARKS = 200  # more would merge into a bar
PLOT_POINTS = 500  # about one to a pixel
HIDDEN = 0.001  # the probability in each tail that a plot leaves out
OUTER = 0.03  # nor does it go beyond these quantiles by more than twice the distance between them


@dataclass(frozen=True, eq=False, repr=False)
class AutoDensity:
    """The result of `auto_density`: the distribution of X, and its joint law with the group.

    Attributes
    ----------
    support : pair of float
        The known bounds, infinite where none was given.
    resolution : float
        The step to which `x` was rounded, or 0 if none was given or found.
    """

    support: tuple[float, float]
    resolution: float
    _parts: dict[Any, tuple[float, Distribution]]
    _rugs: list[Floats]

    def __repr__(self) -> str:
        return f"AutoDensity({len(self._parts)} group(s), resolution={self.resolution:.3g})"

    @cached_property
    def _whole(self) -> Distribution:
        return mixture(list(self._parts.values()))

    def pdf(self, x: ArrayLike) -> Floats:
        """The density of X at `x`, over all groups."""
        return self._whole.pdf(x)

    def cdf(self, x: ArrayLike) -> Floats:
        """P(X ≤ x), over all groups."""
        return self._whole.cdf(x)

    def ppf(self, q: ArrayLike) -> Floats:
        """The quantiles of X at the probabilities `q`. This inverts `cdf`."""
        return self._whole.ppf(q)

    def rvs(self, size: int | tuple[int, ...], rng: Seed = None) -> Floats:
        """Random draws of X, in an array of shape `size`. `rng` is a NumPy generator or a seed."""
        return self._whole.rvs(size, rng)

    @property
    def groups(self) -> NDArray[Any]:
        """The sorted labels. If none were given, there is one: None."""
        return np.array(list(self._parts))

    def given(self, group: Any) -> Distribution:
        """The distribution of X within one group, with its own `pdf`, `cdf`, `ppf` and `rvs`."""
        if group not in self._parts:
            raise ValueError(f"group must be one of {self.groups}, not {group!r}")
        return self._parts[group][1]

    def joint_pdf(self, x: ArrayLike, group: Any) -> Floats:
        """f(x, v), the density within the group times the group's share."""
        return self.given(group).pdf(x) * self._parts[group][0]

    def joint_cdf(self, x: ArrayLike, group: Any) -> Floats:
        """P(X ≤ x, Y = v), the cumulative incidence."""
        return self.given(group).cdf(x) * self._parts[group][0]

    def posterior(self, x: ArrayLike) -> Floats:
        """P(Y = v | X = x), along a new last axis. Where no group has density, their shares."""
        joint = np.stack([self.joint_pdf(x, v) for v in progress(self._parts, "groups")], axis=-1)
        joint[~joint.any(axis=-1)] = [share for share, _ in self._parts.values()]
        joint /= joint.sum(axis=-1, keepdims=True)
        return joint

    def plot(self, ax: "Axes | None" = None, **line_options: Any) -> "Axes":
        """Draw each group's f(x, v) over a rug of its data, and return the axes.

        `ax` defaults to the current axes. `line_options`, such as ``color``, apply to each curve.
        """
        ax = axes(ax)
        lines = []
        for number, (group, rug) in enumerate(zip(self._parts, self._rugs, strict=True)):
            x = _points_to_draw(self.given(group))
            lines += ax.plot(x, self.joint_pdf(x, group), ls=DASHES[number % len(DASHES)])
            lines[-1].set(**line_options)
            rug = rug[(rug >= x[0]) & (rug <= x[-1])]
            ax.plot(rug, 0 * rug, "|", color=lines[-1].get_color(), alpha=0.4, markersize=8)
        if 1 < len(lines) <= LONGEST_LEGEND:
            literal_legend(ax, lines, list(self._parts))
        ax.set(xlabel=ax.get_xlabel() or "x", ylabel=ax.get_ylabel() or "density")
        return ax


def _points_to_draw(fit: Distribution) -> Floats:
    """Even quantiles, which catch narrow peaks, and even steps. Remote tails are left out."""
    x = fit.ppf(np.linspace(HIDDEN, 1 - HIDDEN, PLOT_POINTS))
    start, stop = fit.ppf([OUTER, 1 - OUTER])
    low, high = np.clip(x[[0, -1]], start - 2 * (stop - start), stop + 2 * (stop - start))
    return np.union1d(np.clip(x, low, high), np.linspace(low, high, PLOT_POINTS))


def auto_density(
    x: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    support: tuple[float | None, float | None] | None = None,
    resolution: float | None = None,
    nan_policy: NanPolicy = "raise",
) -> AutoDensity:
    """Estimate a density, or one for each group, with nothing to tune.

    Parameters
    ----------
    x : array_like
        The values. They may be rounded, heaped on round numbers, or include point masses.
    groups : array_like, optional
        A label of any kind for each row. There may be up to 1,000 different ones.
    weights : array_like, optional
        Relative weights, such as a survey's. If they are counts, repeat the rows instead.
    support : pair, optional
        Known bounds: ``(0, None)`` is a half-line.
    resolution : float, optional
        The step to which `x` was rounded. By default it is read from the repeated values.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing entry, or to leave them out.

    Returns
    -------
    AutoDensity

    Examples
    --------
    >>> auto_density([1, 2, 3, 7, 8, 9], list("aaabbb")).posterior(5).round(3)
    array([0.5, 0.5])
    """
    data = _sorted_groups(x, groups, weights, nan_policy)
    ends = np.sort([values[end] for values, _ in data.values() for end in (0, -1)])
    bounds = _checked_bounds(support, resolution, ends[0], ends[-1])
    spreads = [spread for values, _ in data.values() if (spread := robust_spread(values))]
    usual_spread = median(spreads or [robust_spread(ends)])  # lent to any constant group
    sizes = {label: values.size if w is None else w.sum() for label, (values, w) in data.items()}
    total = sum(sizes.values())
    parts, steps, rugs = {}, [], []
    for label in progress(data, "groups") if len(data) > FEW_GROUPS else data:
        values, w = data[label]
        fit, step = fit_group(values, w, usual_spread, bounds, resolution)
        parts[label] = sizes[label] / total, fit
        steps += [step] if step else []
        rugs.append(values[:: 1 + values.size // RUG_MARKS].copy())
    step = float(resolution or median(steps or [0]))
    return AutoDensity(bounds, step, parts, rugs)


def _sorted_groups(
    x: ArrayLike, groups: ArrayLike | None, weights: ArrayLike | None, nan_policy: NanPolicy
) -> dict[Any, tuple[Floats, Floats | None]]:
    """Each label's sorted values, and their weights (None if all are equal)."""
    values = numbers(x, "x")
    columns = {"x": values}
    labels, codes = [None], np.ones(1, np.uint8)
    if groups is not None:
        labels, codes = _encode(groups)
        columns["groups"] = np.zeros_like(codes) if codes.all() else np.where(codes, 0, np.nan)
    if weights is not None:
        columns["weights"] = numbers(weights, "weights")
    keep = complete_rows(nan_policy, **columns)
    mass = columns.get("weights")
    if mass is not None:
        kept = mass if keep.all() else mass[keep]
        least, most = kept.min(), kept.max()
        if most == 0 or least < 0:
            raise ValueError("weights must not be negative, nor all zero")
        if least <= most * NEGLIGIBLE:
            keep &= mass > most * NEGLIGIBLE
            least = mass[keep].min()
        if least == most:
            mass = None
    codes = codes * keep
    data: dict[Any, tuple[Floats, Floats | None]] = {}
    room = np.empty(values.size)  # one block is quicker to get than many
    for code, label in enumerate(labels, 1):
        rows = np.flatnonzero(codes == code)
        if rows.size:
            own = values.take(rows, out=room[: rows.size], mode="clip")
            room = room[rows.size :]
            if mass is None:
                own.sort()
                data[label] = own, None
            else:
                own[:], order = sort_with_order(own)
                w = mass.take(rows).take(order)
                data[label] = own, np.divide(w, most, out=w)
        del rows  # so that the next group reuses its memory
    return data


def _encode(groups: ArrayLike) -> tuple[list[Any], NDArray[Any]]:
    """The sorted labels, and each row's place among them from 1, or 0 if it has none."""
    is_list = isinstance(groups, list | tuple)  # where NumPy would turn NaN into the text "nan"
    array = as_array(np.array(groups, object) if is_list else groups, "groups")
    if array.dtype.kind in "biuU" and array.ndim == 1 and array.size:
        few = np.unique(array[:: 1 + array.size // GLANCE])
        if few.size <= FEW_GROUPS and (codes := _match(array, few)).all():
            return few.tolist(), codes
    items = list(array.flat) if array.dtype.kind in "mM" else array.ravel().tolist()
    try:
        labels = sorted(label for label in set(items) if not is_missing(label))
    except TypeError as error:
        raise TypeError(f"groups must hold single labels of one kind: {error}") from None
    if len(labels) > MOST_GROUPS:
        raise ValueError(f"groups has {len(labels):,} labels, but the limit is {MOST_GROUPS:,}")
    index = {label: code for code, label in enumerate(labels, 1)}
    codes = np.fromiter(map(index.get, items, repeat(0)), np.min_scalar_type(len(labels)))
    return labels, codes.reshape(array.shape)


def _match(array: NDArray[Any], few: NDArray[Any]) -> NDArray[np.uint8]:
    """Each entry's place among a few labels from 1, or 0."""
    if array.dtype.kind == "U":  # text is slow to compare, so guess from one letter and check
        letters, known = (np.ascontiguousarray(a)[:, None].view(np.uint32) for a in (array, few))
        for column, marks in zip(letters.T, known.T, strict=True):
            if len(set(marks)) == few.size:
                codes = _match(column.copy(), marks)
                return codes * np.array_equal(letters, known.take(codes - 1, axis=0, mode="clip"))
    codes = np.zeros(array.size, np.uint8)
    for code, label in enumerate(few, 1):
        codes += (array == label).view(np.uint8) * np.uint8(code)
    return codes


def _checked_bounds(support: Any, step: Any, least: float, most: float) -> tuple[float, float]:
    if most - least < 1e-302:
        raise ValueError("all x are equal, or within 1e-302, so they have no density")
    if step is not None and not (isinstance(step, Real) and 0 <= float(step) <= most - least):
        raise ValueError(f"resolution must be a number from 0 to the range of x, not {step!r}")
    ends = numbers([np.nan] * 2 if support is None else support, "support", infinite=True)
    if ends.shape != (2,) or ends[0] > least or ends[1] < most:
        raise ValueError(f"support must be a pair (a, b) that covers x, from {least} to {most}")
    return float(np.fmax(ends[0], -np.inf)), float(np.fmin(ends[1], np.inf))
