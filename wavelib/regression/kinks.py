"""A weighted check loss as a broken line: its kinks, its slopes and its lowest point.

Divided by the total weight, the loss has slope (share of weight at or below z) − τ to the right
of a data value z. Arrays hold one problem a row, and short rows repeat their last kink.
"""

import numpy as np
from numpy.typing import ArrayLike

from wavelib._inputs import Floats, Integers, Mask, known_numbers, probabilities
from wavelib._sorting import sort_with_order

# A slope this small is rounding error: Haar's flat stretches are seldom exactly flat.
FLAT = 1e-9


def read_quantiles(quantile: ArrayLike) -> Floats:
    """Check one τ or a list of them, and keep each far enough from 0 and 1 to give a slope."""
    shares = probabilities(quantile, "quantile")
    if shares.ndim > 1:
        raise ValueError(f"quantile must be a number or a list, but has shape {shares.shape}")
    return np.asarray(np.clip(shares, 4 * FLAT, 1 - 4 * FLAT))


def read_problem(y: ArrayLike, weights: ArrayLike) -> tuple[Floats, Floats]:
    """Check values and weights, which run along the last axis."""
    values, signed = known_numbers(y, "y"), known_numbers(weights, "weights")
    if values.ndim == 0 or values.size == 0:
        raise ValueError(f"y must be a list of at least one value, but has shape {values.shape}")
    if signed.shape not in (values.shape, values.shape[-1:]):
        raise ValueError(
            f"weights must have the same length as y, but has shape {signed.shape} "
            f"where y has {values.shape}"
        )
    if np.any(signed.sum(axis=-1) <= FLAT * np.abs(signed).sum(axis=-1)):
        raise ValueError("weights sum to zero or less, so there is no unique minimum")
    return values, signed


def kinks(y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each row's distinct values in order, and the share of its weight at or below each."""
    used = weights.any(axis=0)
    if not used.all():
        y, weights = y[:, used], weights[:, used]
    z, order = sort_with_order(y)
    below = weights.take(order if len(weights) == len(y) else order % y.shape[1])
    np.cumsum(below, axis=1, out=below)
    below /= below[:, -1:].copy()
    distinct = np.ones(z.shape, dtype=bool)
    distinct[:, :-1] = z[:, 1:] != z[:, :-1]
    if distinct.all():
        return z, below
    index = np.flatnonzero(distinct)[padded_rows(distinct.sum(axis=1))]
    return z.ravel()[index], below.ravel()[index]


def padded_rows(counts: Integers) -> Integers:
    """Index consecutive runs of these lengths as rows, each padded with its last element."""
    ends = np.cumsum(counts)[:, None]
    index: Integers = np.minimum(ends - counts[:, None] + np.arange(counts.max()), ends - 1)
    return index


def ranges(starts: Integers, counts: Integers) -> Integers:
    """The ranges of these starts and lengths, end to end."""
    offsets: Integers = starts - np.cumsum(counts) + counts
    return np.asarray(np.repeat(offsets, counts) + np.arange(counts.sum()))


def tilted(slopes: Floats) -> Floats:
    """Slopes with the flat ones at zero and the rest raised a hair, so that ties go left."""
    return np.where(np.abs(slopes) <= FLAT, 0.0, slopes + FLAT)


def least_kink(z: Floats, owner: Integers, slopes: Floats) -> Integers:
    """The leftmost lowest kink for each row of `slopes`, whose kinks are ``z[owner]``."""
    width = slopes.shape[1]
    falling: Mask = slopes < -FLAT
    turning = ~falling
    turning[:, 1:] &= falling[:, :-1]
    row, kink = np.divmod(np.flatnonzero(turning), width)  # the local minima
    best: Integers = np.argmax(turning, axis=1)
    later = np.flatnonzero(row[1:] == row[:-1]) + 1
    row, start, stop = row[later], kink[later - 1], kink[later]
    if not later.size:
        return best
    counts = stop - start
    left = ranges(owner[row] * width + start, counts)
    steps = tilted(slopes.ravel()[ranges(row * width + start, counts)])
    steps *= z.ravel()[left + 1] - z.ravel()[left]
    rises = np.add.reduceat(steps, np.cumsum(counts) - counts)
    # Heights are measured from the best minimum so far, so a distant outlier costs no digits.
    height = np.zeros(len(slopes))
    turn = np.flatnonzero(np.diff(row, prepend=-1))
    has_next = np.append(row[1:] == row[:-1], False)
    while turn.size:
        climbed = height[row[turn]] + rises[turn]
        height[row[turn]] = np.maximum(climbed, 0)
        lower = turn[climbed < 0]
        best[row[lower]] = stop[lower]
        turn = turn[has_next[turn]] + 1
    return best


def midpoint(z: Floats, owner: Integers, slopes: Floats, best: Integers) -> Floats:
    """The middle of the flat stretch that starts at each row's `best` kink."""
    flat = np.flatnonzero(slopes[np.arange(best.size), best] <= FLAT)
    ends = (np.abs(slopes[flat]) > FLAT) & (np.arange(slopes.shape[1]) > best[flat, None])
    ends[:, -1] = True
    last = best.copy()
    last[flat] = np.argmax(ends, axis=1)
    return (z[owner, best] + z[owner, last]) / 2


def minimiser(z: Floats, owner: Integers, slopes: Floats) -> Floats:
    """The global minimiser for each row of `slopes`."""
    return midpoint(z, owner, slopes, least_kink(z, owner, slopes))
