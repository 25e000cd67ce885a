"""Where a sorted sample lies: its quantiles, the axis on which to smooth it, and its ends."""

import math
from typing import NamedTuple, cast

import numpy as np

from wavelib._inputs import Floats

Bounds = tuple[float, float]

NORMAL_IQR = 1.349
FAR = 1e100  # in units of the axis; points beyond it are clipped, so that nothing overflows
TINY = 1e-303  # the least width whose reciprocal leaves room for arithmetic

LINEAR = 6  # spreads from the median, beyond which the usual axis is logarithmic
POLE = 4  # in units of the spread, a peak this high is ten times that of a normal density
POLE_ROWS = 12  # fewer rows than this may crowd together by chance
SHAPE_ROWS = 80  # with fewer, a bell or two humps can pass for a flat or a skewed density
WAVES, FLAT = 6, 10.6  # Neyman's test of uniformity: its cosines, and the 10% point of its χ²
SKEW = 2.5  # one tail this many times as long as the other calls for a logarithmic axis,
JUMP = 5  # unless one gap between quantiles is this many times any other: a second cluster

DEPTH = 4.5  # the test for a cliff looks at this many times √n rows,
PROBES = 32  # through this many quantiles
CLIFF = 0.605  # their mean distance from the end is 1/2 of the last at a cliff, 2/3 on a slope
CAUTION = 3  # over the number of rows, this is taken off CLIFF, since few rows can mislead
HUMP = 1.6  # and up to this many times as much where they span that many spreads
NEAR = 5  # a known bound within this many spacings of a cliff is that cliff
ROOM = 0.4  # the share of the range that is left for a tail to die away in,
LEAST_ROOM, MOST_ROOM = 0.1, 1.5  # within these limits, in units of the axis


class Sample(NamedTuple):
    """Sorted values, their effective number, and their weights unless these are equal."""

    x: Floats
    size: float
    sums: Floats | None = None  # two columns of running sums from 0: of w, and of its variance

    @classmethod
    def weighted(cls, x: Floats, weights: Floats, grains: Floats) -> "Sample":
        """Weights that come in `grains` have variance weights × grains. The size is Kish's."""
        sums = np.empty((x.size + 1, 2))
        sums[0] = 0
        sums[1:, 0] = weights
        np.multiply(weights, grains, out=sums[1:, 1])
        pairs = sums.view(complex).ravel()  # so that one pass sums both columns
        pairs.cumsum(out=pairs)
        return cls(x, float(sums[-1, 0] ** 2 / sums[-1, 1]), sums)

    def quantiles(self, shares: Floats) -> Floats:
        """Interpolate between the values, each of which stands in the middle of its share."""
        if self.sums is None:
            place = shares * self.x.size - 0.5
        else:
            below = self.sums[:, 0]
            target = shares * below[-1]
            row = self.sums.view(complex).ravel().searchsorted(target) - 1  # saves a copy
            place = row - 0.5 + (target - below[row]) / (below[row + 1] - below[row])
        place = np.maximum(place, 0)
        row = place.astype(np.intp)
        left, right = self.x[row], self.x.take(row + 1, mode="clip")
        return cast(Floats, left + (place - row) * (right - left))

    def cumulative(self, edges: Floats) -> Floats:
        """Two rows: the count below each edge, and its variance. The outer edges hold all."""
        index = self.x.searchsorted(edges)
        index[0], index[-1] = 0, self.x.size
        if self.sums is None:
            return np.array([index, index], float)
        return np.transpose(self.sums.take(index, axis=0) / self.sums[-1] * self.size)


class Axis(NamedTuple):
    """u = asinh((x − centre) / unit): linear near the centre, and logarithmic far from it."""

    centre: float
    unit: float

    def to_u(self, x: Floats) -> Floats:
        return np.arcsinh(np.minimum(np.maximum((x - self.centre) / self.unit, -FAR), FAR))

    def to_x(self, u: Floats) -> Floats:
        return self.centre + self.unit * np.sinh(u)


class End(NamedTuple):
    """One end of a sample, on the axis u."""

    last: float  # the outermost row
    stop: float  # where the fit ends
    is_cliff: bool
    spacing: float = 0  # between rows at a cliff whose place is unknown; negative on the left


def middles(count: int) -> Floats:
    """The middles of `count` equal parts of [0, 1]."""
    return np.arange(0.5, count) / count


def least_width(x: float) -> float:
    """The narrowest shape that floating point can draw at x."""
    return max(8 * math.ulp(x), TINY)


def lay_out(sample: Sample, marks: Floats, spread: float, bounds: Bounds) -> tuple[Axis, End, End]:
    """Choose an axis on which even bins suit the sample, whose even quantiles are `marks`."""
    if axis := _pole_axis(sample, spread):
        return axis, *_ends(sample, axis, bounds)

    median = marks[marks.size // 2]
    axis = Axis(median, LINEAR * spread)
    if sample.size < SHAPE_ROWS or marks[0] == marks[-1]:
        return axis, *_ends(sample, axis, bounds)
    is_short = sample.x[-1] - sample.x[0] < LINEAR * spread  # a uniform range is under 4 spreads
    low, high = _ends(sample, axis, bounds, is_short and _is_flat(sample, marks))

    short, long = sorted([median - marks[0], marks[-1] - median])
    end, centre = (low, marks[0]) if short == median - marks[0] else (high, marks[-1])
    if long > SKEW * short and not end.is_cliff:
        second, widest = np.sort(marks[1:] - marks[:-1])[-2:]
        if widest < JUMP * second:  # the unit is the distance from a lognormal's origin
            axis = Axis(centre, max(short / long * short, least_width(centre), spread / FAR))
            low, high = _ends(sample, axis, bounds)
    return axis, low, high


def _pole_axis(sample: Sample, spread: float) -> Axis | None:
    """An axis that magnifies a lone sharp peak, as when the data span many decades."""
    steps = sample.quantiles(middles(2 + int(min(sample.size**0.5, sample.size / POLE_ROWS))))
    gaps = steps[1:] - steps[:-1]
    densest = gaps.argmin()
    if not 0 < POLE * steps.size * gaps[densest] < spread:
        return None
    centre = steps[densest] + gaps[densest] / 2
    axis = Axis(centre, max(gaps[densest], least_width(centre), spread / FAR))
    is_alone = POLE * steps.size * np.diff(axis.to_u(steps)).min() > 1
    return axis if is_alone else None


def _is_flat(sample: Sample, marks: Floats) -> bool:
    """Whether the whole sample could be uniform, which speaks for a cliff at both ends."""
    angles = (marks - sample.x[0]) * (np.pi / (sample.x[-1] - sample.x[0]))
    means = np.cos(np.arange(1, WAVES + 1)[:, None] * angles).sum(axis=1) / marks.size
    return bool(2 * sample.size * (means @ means) < FLAT)


def _ends(sample: Sample, axis: Axis, bounds: Bounds, is_flat: bool = False) -> tuple[End, End]:
    """Stop at a cliff, where the outermost rows do not thin out. Otherwise leave room."""
    depth = min(DEPTH * sample.size**0.5, sample.size / 2)
    shares = (0.5 + depth / PROBES * np.arange(1, PROBES + 1)) / max(sample.size, 2)
    probes = sample.quantiles(np.concatenate([shares, 1 - shares]))
    points = np.concatenate([[sample.x[0], sample.x[-1], *bounds], probes])
    least, most, floor, ceiling, *inside = axis.to_u(points).tolist()
    room = min(max(ROOM * (most - least), LEAST_ROOM), MOST_ROOM)

    def end(outward: int, last: float, bound: float, inner: list[float]) -> End:
        span, free = abs(last - inner[-1]), abs(bound - last)
        spacing = span / depth
        # Rows that span more than a spread may hold a whole hump, which can look even.
        cliff = CLIFF - CAUTION / depth * min(max(1, LINEAR * span), HUMP)
        is_even = all(
            abs(last - sum(inner[:k]) / k) < cliff * abs(last - inner[k])
            for k in (PROBES // 2 - 1, PROBES - 1)  # at half the depth, and at the whole
        )
        if not (is_even or is_flat):
            return End(last, last + outward * min(room, free), is_cliff=False)
        if free < NEAR * spacing:
            return End(last, bound, is_cliff=True)
        return End(last, last + outward * spacing, is_cliff=True, spacing=outward * spacing)

    return end(-1, least, floor, inside[:PROBES]), end(1, most, ceiling, inside[PROBES:])
