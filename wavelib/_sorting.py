"""Sort and rank long columns several times faster than ``np.argsort`` and ``np.unique``."""

import numpy as np

from wavelib._inputs import Floats, Integers


def sort_with_order(values: Floats) -> tuple[Floats, Integers]:
    """The values sorted along the last axis, and their flat positions in that order.

    NumPy sorts values much faster than indices, so each value carries its position in its
    lowest bits. A stable sort, quick on nearly sorted data, then mends what those bits decided.
    """
    low_bits = (1 << values.size.bit_length()) - 1
    keys = values - values[..., :1]  # an offset would use up the leading bits
    order = keys.view(np.int64)
    order &= ~low_bits
    order |= np.arange(values.size).reshape(values.shape)
    keys.sort()
    order &= low_bits
    ordered = values.take(order)
    if np.any(ordered[..., 1:] < ordered[..., :-1]):
        mend = np.argsort(ordered, kind="stable")
        return np.take_along_axis(ordered, mend, -1), np.take_along_axis(order, mend, -1)
    return ordered, order


def ranked(values: Floats) -> tuple[Floats, Integers]:
    """The distinct values in increasing order, and the place of each value among them."""
    ordered, order = sort_with_order(values)
    is_new = np.append(True, ordered[1:] != ordered[:-1])
    ranks = np.empty_like(order)
    ranks[order] = np.cumsum(is_new) - 1
    return ordered[is_new], ranks
