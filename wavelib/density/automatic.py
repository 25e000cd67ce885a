"""A density estimate with nothing to tune. The papers' theorems do not cover it."""

from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavelib._display import axes, literal_legend, progress
from wavelib._inputs import Floats, NanPolicy, as_array, complete_rows, is_missing, numbers
from wavelib.density.piecewise import Distribution, mixture
from wavelib.density.ties import fit_group, robust_spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEW_GROUPS = 12  # beyond this, a legend is unreadable and one pass for each label is slow


@dataclass(frozen=True, eq=False, repr=False)
class AutoDensity(Distribution):
    """The result of `auto_density`: the distribution of X, and its joint law with the group."""

    support: tuple[float, float]
    resolution: float
    _parts: dict[Any, tuple[float, Distribution]]
    _rugs: list[Floats]

    def __repr__(self) -> str:
        return f"AutoDensity({len(self._parts)} group(s), resolution={self.resolution:.3g})"

    @property
    def groups(self) -> NDArray[Any]:
        """The sorted labels. If none were given, there is one: None."""
        return np.array(list(self._parts))

    def given(self, group: Any) -> Distribution:
        """The distribution of X within one group."""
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
        """Draw each group's f(x, v) over a rug of its data. Remote tails are left out."""
        ax, lines = axes(ax), []
        for number, (group, rug) in enumerate(zip(self._parts, self._rugs, strict=True)):
            x = self.given(group).ppf(np.linspace(0.001, 0.999, 500))
            low, high = np.clip(x[[0, -1]], 3 * x[15] - 2 * x[-16], 3 * x[-16] - 2 * x[15])
            x = np.union1d(np.clip(x, low, high), np.linspace(low, high, 500))
            lines += ax.plot(x, self.joint_pdf(x, group), ls=("-", "--", ":", "-.")[number % 4])
            lines[-1].set(**line_options)
            rug = rug[(rug >= low) & (rug <= high)]
            ax.plot(rug, 0 * rug, "|", color=lines[-1].get_color(), alpha=0.4, markersize=8)
        if 1 < len(lines) <= FEW_GROUPS:
            literal_legend(ax, lines, list(self._parts))
        ax.set(xlabel=ax.get_xlabel() or "x", ylabel=ax.get_ylabel() or "density")
        return ax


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
    x, groups, weights : array_like
        Values, labels of any kind, and relative weights. For counts, repeat the rows instead.
    support : pair, optional
        Known bounds: ``(0, None)`` is a half-line.
    resolution : float, optional
        The step to which `x` was rounded. By default it is read from the repeated values.

    Examples
    --------
    >>> auto_density([1, 2, 3, 7, 8, 9], list("aaabbb")).posterior(5).round(3)
    array([0.5, 0.5])
    """
    data = _sorted_groups(x, groups, weights, nan_policy)
    ends = np.sort([v[end] for v, _ in data.values() for end in (0, -1)])
    bounds = _checked_bounds(support, resolution, ends[0], ends[-1])
    spreads = [s for v, _ in data.values() if (s := robust_spread(v))] or [robust_spread(ends)]
    sizes = {label: v.size if w is None else w.sum() for label, (v, w) in data.items()}
    usual, total, parts, steps = median(spreads), sum(sizes.values()), {}, []
    for label, (v, w) in progress(data.items(), "groups") if len(data) > 4 else data.items():
        fit, step = fit_group(v, w, usual, bounds, resolution)
        parts[label] = sizes[label] / total, fit
        steps += [step] if step else []
    rugs = [v[:: 1 + v.size // 200].copy() for v, _ in data.values()]
    whole, step = mixture(list(parts.values())), float(resolution or median(steps or [0]))
    return AutoDensity(whole._knots, whole._heights, bounds, step, parts, rugs)


def _sorted_groups(x: Any, groups: Any, weights: Any, nan_policy: NanPolicy) -> dict[Any, Any]:
    """Each label's sorted values, and their weights (None if all are equal)."""
    values, mass = numbers(x, "x"), None if weights is None else numbers(weights, "weights")
    labels, codes, blanks = ([None], np.uint8(1), None) if groups is None else _encode(groups)
    columns = {"x": values, "groups": blanks, "weights": mass}
    keep = complete_rows(nan_policy, **{k: v for k, v in columns.items() if v is not None})
    if mass is not None:
        if mass[keep].min() < 0 or mass[keep].max() == 0:
            raise ValueError("weights must not be negative, nor all zero")
        mass = np.where(keep, mass, 0) / mass[keep].max()
        keep, mass = mass > 0, None if np.isin(mass, [0, 1]).all() else mass
    codes, room, data = codes * keep, np.empty(values.size), {}  # one block is quicker than many
    for code, label in enumerate(labels, 1):
        if (rows := np.flatnonzero(codes == code)).size:
            v, room = values.take(rows, out=room[: rows.size], mode="clip"), room[rows.size :]
            data[label] = v, None if mass is None else mass[rows[v.argsort()]]
            v.sort()
        del rows  # so that the next group reuses its memory
    return data


def _encode(groups: Any) -> tuple[list[Any], NDArray[Any], Floats]:
    """The sorted labels, each row's place among them from 1, and a column with NaN for none."""
    is_list = isinstance(groups, list | tuple)  # where NumPy would turn NaN into the text "nan"
    array = as_array(np.array(groups, object) if is_list else groups, "groups")
    if array.dtype.kind in "biuU":  # quick, if a few rows show every label
        few = np.unique(array.flat[:: 1 + array.size // 499]).tolist()[:FEW_GROUPS]
        if np.all(codes := sum((array == v) * np.uint8(k) for k, v in enumerate(few, 1))):
            return few, np.asarray(codes), np.broadcast_to(0.0, array.shape)
    items = list(array.flat) if array.dtype.kind in "mM" else array.ravel().tolist()
    try:
        labels = sorted(label for label in set(items) if not is_missing(label))
    except TypeError as error:
        raise TypeError(f"groups must hold single labels of one kind: {error}") from None
    index = {label: code for code, label in enumerate(labels, 1)}
    places = np.fromiter(map(index.get, items, repeat(0)), np.min_scalar_type(len(labels)))
    return labels, places, np.where(places, 0, np.nan).reshape(array.shape)


def _checked_bounds(support: Any, step: Any, least: float, most: float) -> tuple[float, float]:
    if most - least < 1e-302:
        raise ValueError("all x are equal, or within 1e-302, so they have no density")
    if step is not None and not (isinstance(step, Real) and 0 <= float(step) <= most - least):
        raise ValueError(f"resolution must be a number from 0 to the range of x, not {step!r}")
    ends = numbers([np.nan] * 2 if support is None else support, "support", infinite=True)
    if ends.shape != (2,) or ends[0] > least or ends[1] < most:
        raise ValueError(f"support must be a pair (a, b) that covers x, from {least} to {most}")
    return float(np.fmax(ends[0], -np.inf)), float(np.fmin(ends[1], np.inf))
